"""A user's own scores laid over a corpus, which gives the constraints, the key and the text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from coref_opt.corpus.document import Document, Mention, Spans, is_named
from coref_opt.evaluation.pairing import ById, name_documents
from coref_opt.linguistics.constraints import restrictions
from coref_opt.linguistics.discourse import describe
from coref_opt.pipeline.assembly import unscored_problem
from coref_opt.pipeline.checks import checked
from coref_opt.pipeline.forcing import needs_of
from coref_opt.pipeline.setup import Setup
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.arrays import Ints
from coref_opt.problem.miscounting import miscounting
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.conversion import problem_of
from coref_opt.score_tables.rows import Table
from coref_opt.scorers.protocols import ScoredPairs


def over_corpus(
    tables: ById[Table], corpus: Iterable[Document], setup: Setup, one_per_source: bool
) -> Iterator[Problem]:
    """Yield each document's problem, with a table's scores in place of a scorer's."""
    documents = list(checked(corpus))
    first = next(iter(tables.values()))
    table_of = tables.take(document.id for document in documents)
    if len(tables) == len(documents) == 1 and not table_of and not (first.is_named and is_named(documents[0])):
        table_of = {documents[0].id: tables.pop(first.id)}
    if not table_of:
        example = f", whose first is {documents[0].id!r}" if documents else ""
        raise InputError(
            f"neither {first.id!r} nor any other document is in the corpus{example}", first.path, first.line
        )
    if tables:
        warn(f"scores left out, as the corpus lacks {name_documents(list(tables))}")
    if unscored := [document.id for document in documents if document.id not in table_of]:
        warn(f"no scores, and so no links, for {name_documents(unscored)}, which counts against recall")
    is_annotated = any(document.entities for document in documents)
    for document in documents:
        if table := table_of.get(document.id):
            problem = _over_document(table, document, setup, one_per_source)
        else:
            problem = unscored_problem(document, setup, [] if first.spans else None)
        yield problem if is_annotated else problem.replace(gold=None)


def with_document(problem: Problem, document: Document, setup: Setup | None = None) -> Problem:
    """Return `problem` with the constraints, the key and the text of a corpus's `document`.

    The problem's `spans` say where its mentions are: tokens count from 0 through the document, and a span includes
    its last one. Mentions keep their numbers. The scores, the objective and the problem's own constraints stay,
    and so does its key if the document has none. Of `setup`, the flags for constraints and key apply, such as
    `Setup(constraints="II")`. A problem without spans, or with one beyond the text, raises `InputError`.
    """
    [document] = checked([document])
    if problem.spans is None:
        raise InputError("the problem needs spans, to find its mentions in the document")
    _check_tokens(problem.spans, document)
    joined = _joined(problem, unscored_problem(document, setup or Setup(), problem.spans), document, setup or Setup())
    _doubt_spans(joined)
    return joined if document.entities else joined.replace(gold=problem.gold, missed_spans=problem.missed_spans)


def _over_document(table: Table, document: Document, setup: Setup, one_per_source: bool) -> Problem:
    if table.naming is str:
        cause = "ids cannot be found in a corpus: name the mentions by span, such as 3-5, or by number"
        raise InputError(cause, table.path, table.line)
    _check_tokens(table.spans, document, table)
    unscored = unscored_problem(document, setup, table.spans or None)
    for name, line in table.line_of.items():
        if isinstance(name, int) and name >= unscored.mentions:
            cause = f"mention {name} is out of range: document {table.id} has {unscored.mentions}, from 0"
            raise InputError(cause, table.path, line)
    scored = problem_of(table, one_per_source, unscored.mentions).replace(id=document.id, spans=unscored.spans)
    problem = _joined(scored, unscored, document, setup)
    _doubt_spans(problem, table.path, table.line)
    return problem


def _check_tokens(mentions: Iterable[Spans], document: Document, table: Table | None = None) -> None:
    for mention in mentions:
        if (last := max(end for _, end in mention)) >= len(document.tokens):
            cause = f"token {last} is out of range: document {document.id} has {len(document.tokens)}, from 0"
            raise InputError(cause, table.path, table.line_of[mention]) if table else InputError(cause)


def _doubt_spans(problem: Problem, path: AnyPath | None = None, line: int | None = None) -> None:
    spans = (*(problem.spans or ()), *(problem.missed_spans or ()))
    key = [spans[mention] for entity in problem.gold or () for mention in entity if mention < len(spans)]
    cause = miscounting([(key, problem.spans or ())])
    if problem.gold and not any(min(entity) < problem.mentions for entity in problem.gold):
        cause = "no mention is in the key; tokens count from 0, and spans include their end"
    if cause:
        warn(f"document {problem.id}: {cause}", path, line)


def _joined(scored: Problem, unscored: Problem, document: Document, setup: Setup) -> Problem:
    """Add `unscored`, whose mentions are in text order, to `scored`, whose order is its model's and must stay."""
    place_of = {spans: place for place, spans in enumerate(unscored.spans or ())}
    places = [place_of[spans] for spans in scored.spans or ()]
    # Some models pad with copies of a span: the first is the mention. The key's missed mentions come after all.
    missed = np.arange(len(unscored.missed_spans or ())) + scored.mentions
    number_at: list[int] = np.append(np.unique(places, return_index=True)[1], missed).tolist()

    def numbered(mentions: Iterable[int]) -> list[int]:
        return [number_at[place] for place in mentions]

    needs = [] if setup.force == "none" else _needs(scored, np.array(places, np.int64), document, setup)
    agree = {name: [column[place] for place in places] for name, column in unscored.agree.items()}
    own = {f"own {name}" if name in agree else name: column for name, column in scored.agree.items()}
    return scored.replace(
        id=scored.id or document.id,
        exclusive=[*scored.exclusive, *map(numbered, unscored.exclusive)],
        agree=agree | own,
        needs=[*scored.needs, *((number_at[place], numbered(candidates)) for place, candidates in needs)],
        need_anchor=sorted({*scored.need_anchor, *numbered(unscored.need_anchor)}),
        gold=map(numbered, unscored.gold or ()),
        texts=[(unscored.texts or ())[place] for place in places],
        sentences=unscored.sentences,
        missed_spans=unscored.missed_spans,
    )


def _needs(scored: Problem, places: Ints, document: Document, setup: Setup) -> list[tuple[int, list[int]]]:
    """Return the needs over the mentions' places in the text."""
    discourse = describe(document, (Mention(spans, spans[0][0]) for spans in scored.spans or ()), setup.language)
    scores = scored.scores
    counts = np.isin([scores.left, scores.right], np.unique(places, return_index=True)[1]).all(axis=0)
    left, right = np.sort([places[scores.left[counts]], places[scores.right[counts]]], axis=0)
    pairs = ScoredPairs(left, right, scores.is_link(0.5)[counts].astype(np.float64))
    return needs_of(discourse, pairs, restrictions(discourse, setup.constraints), setup.force)
