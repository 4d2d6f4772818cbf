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
from coref_opt.score_tables.table import Table
from coref_opt.scorers.protocols import ScoredPairs


def over_corpus(
    tables: ById[Table], corpus: Iterable[Document], setup: Setup, one_per_source: bool
) -> Iterator[Problem]:
    """Yield each document's problem, with a table's scores in place of a scorer's."""
    documents = list(checked(corpus))
    tables_have_spans = bool(next(iter(tables.values())).spans)
    table_of = _take_tables(tables, documents)
    is_annotated = any(document.entities for document in documents)
    for document in documents:
        if table := table_of.get(document.id):
            problem = _over_document(table, document, setup, one_per_source)
        else:
            # Tables with spans bring their own mentions, so without a table there are none.
            problem = unscored_problem(document, setup, [] if tables_have_spans else None)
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
    setup = setup or Setup()
    unscored = unscored_problem(document, setup, problem.spans)
    joined = _joined(problem, unscored, document, setup)
    _doubt_spans(joined)
    if document.entities:
        return joined
    return joined.replace(gold=problem.gold, unlabelled=problem.unlabelled, missed_spans=problem.missed_spans)


def _take_tables(tables: ById[Table], documents: list[Document]) -> dict[str, Table]:
    """Take each document's table out of `tables`, and warn of what is left over on either side."""
    first = next(iter(tables.values()))
    table_of = tables.take(document.id for document in documents)
    if not table_of and len(tables) == len(documents) == 1:
        # One table and one document belong together, unless each has an id of its own.
        [document] = documents
        if not (first.is_named and is_named(document)):
            table_of[document.id] = tables.pop(first.id)
    if not table_of:
        example = f", whose first is {documents[0].id!r}" if documents else ""
        cause = f"neither {first.id!r} nor any other document is in the corpus{example}"
        raise InputError(cause, first.path, first.line)
    if tables:
        warn(f"scores left out, as the corpus lacks {name_documents(list(tables))}")
    if unscored := [document.id for document in documents if document.id not in table_of]:
        warn(f"no scores, and so no links, for {name_documents(unscored)}, which counts against recall")
    return table_of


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
    """Refuse a mention that reaches beyond the text. If it comes from a `table`, name its line."""
    for mention in mentions:
        last = max(end for _, end in mention)
        if last >= len(document.tokens):
            cause = f"token {last} is out of range: document {document.id} has {len(document.tokens)}, from 0"
            if table is None:
                raise InputError(cause)
            raise InputError(cause, table.path, table.line_of[mention])


def _doubt_spans(problem: Problem, path: AnyPath | None = None, line: int | None = None) -> None:
    """Warn if the mentions seem to count their tokens otherwise than the key does."""
    spans = (*(problem.spans or ()), *(problem.missed_spans or ()))
    in_key = [mention for entity in problem.gold or () for mention in entity]
    cause: str | None
    if in_key and min(in_key) >= problem.mentions:
        cause = "no mention is in the key; tokens count from 0, and spans include their end"
    else:
        key_spans = [spans[mention] for mention in in_key if mention < len(spans)]
        cause = miscounting([(key_spans, problem.spans or ())])
    if cause:
        warn(f"document {problem.id}: {cause}", path, line)


def _joined(scored: Problem, unscored: Problem, document: Document, setup: Setup) -> Problem:
    """Add the constraints, key and text of `unscored` to `scored`.

    The two count their mentions differently. A mention's *number* is that in `scored`, whose order is its model's and
    must stay. Its *place* is that in `unscored`, which is in text order.
    """
    place_of = {spans: place for place, spans in enumerate(unscored.spans or ())}
    places = np.array([place_of[spans] for spans in scored.spans or ()], np.int64)
    missed = len(unscored.missed_spans or ())  # These are in the key alone, and come after all others.
    number_at: list[int] = [*_first_at_each_place(places).tolist(), *range(scored.mentions, scored.mentions + missed)]

    def numbered(some_places: Iterable[int]) -> list[int]:
        return [number_at[place] for place in some_places]

    needs = [(number_at[place], numbered(candidates)) for place, candidates in _needs(scored, places, document, setup)]
    agree = {name: [column[place] for place in places] for name, column in unscored.agree.items()}
    own_agree = {f"own {name}" if name in agree else name: column for name, column in scored.agree.items()}
    texts = unscored.texts or ()
    return scored.replace(
        id=scored.id or document.id,
        exclusive=[*scored.exclusive, *map(numbered, unscored.exclusive)],
        agree=agree | own_agree,
        needs=[*scored.needs, *needs],
        need_anchor=sorted({*scored.need_anchor, *numbered(unscored.need_anchor)}),
        gold=map(numbered, unscored.gold or ()),
        unlabelled=(),
        texts=[texts[place] for place in places],
        sentences=unscored.sentences,
        missed_spans=unscored.missed_spans,
    )


def _first_at_each_place(places: Ints) -> Ints:
    """Return the number of the mention at each place. Some models pad with copies of a span, and the first counts."""
    _, first = np.unique(places, return_index=True)
    return first


def _needs(scored: Problem, places: Ints, document: Document, setup: Setup) -> list[tuple[int, list[int]]]:
    """Return, by place, the mentions that `setup` forces to have an antecedent, each with its candidates."""
    if setup.force == "none":
        return []
    mentions = (Mention(spans, spans[0][0]) for spans in scored.spans or ())
    discourse = describe(document, mentions, setup.language)
    links = _links_by_place(scored, places)
    return needs_of(discourse, links, restrictions(discourse, setup.constraints), setup.force)


def _links_by_place(scored: Problem, places: Ints) -> ScoredPairs:
    """Return the scored pairs, earlier place first, with 1 for a link and else 0. Copies of spans are left out."""
    scores = scored.scores
    originals = _first_at_each_place(places)
    is_kept = np.isin(scores.left, originals) & np.isin(scores.right, originals)
    one = places[scores.left[is_kept]]
    other = places[scores.right[is_kept]]
    is_link = scores.is_link(0.5)[is_kept]
    return ScoredPairs(np.minimum(one, other), np.maximum(one, other), is_link.astype(np.float64))
