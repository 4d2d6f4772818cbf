"""Tables of scores laid over a corpus, which gives the constraints, the key and the text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from coref_opt.corpus.document import Document, Mention
from coref_opt.errors import InputError, warn
from coref_opt.evaluation.pairing import ById, name_documents
from coref_opt.inputs.score_rows import Table
from coref_opt.linguistics.constraints import restrictions
from coref_opt.linguistics.discourse import describe
from coref_opt.pipeline.assembly import unscored_problem
from coref_opt.pipeline.checks import checked
from coref_opt.pipeline.forcing import needs_of
from coref_opt.pipeline.setup import Setup
from coref_opt.problem.problem import Problem
from coref_opt.scorers.protocols import ScoredPairs


def over_corpus(tables: ById[Table], corpus: Iterable[Document], setup: Setup) -> Iterator[Problem]:
    """Yield each document's problem, with a table's scores in place of a scorer's."""
    documents = list(checked(corpus))
    first = next(iter(tables.values()))
    table_of = tables.take(document.id for document in documents)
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
            problem = _over_document(table, document, setup)
        else:
            problem = unscored_problem(document, setup, [] if first.spans else None)
        yield problem if is_annotated else problem.replace(gold=None)


def _over_document(table: Table, document: Document, setup: Setup) -> Problem:
    spans = table.spans
    for mention in spans:
        if (last := max(end for _, end in mention)) >= len(document.tokens):
            cause = f"token {last} is out of range: document {document.id} has {len(document.tokens)}, from 0"
            raise InputError(cause, table.path, table.line_of[mention])
    problem = table.laid_over(unscored_problem(document, setup, spans or None))
    if problem.gold and not any(min(entity) < problem.mentions for entity in problem.gold):
        cause = "no mention is in the key; tokens count from 0, and spans include their end"
        warn(f"document {document.id}: {cause}", table.path, table.line)
    return problem if setup.force == "none" else _with_needs(problem, document, setup)


def _with_needs(problem: Problem, document: Document, setup: Setup) -> Problem:
    discourse = describe(document, (Mention(spans, spans[0][0]) for spans in problem.spans or ()), setup.language)
    edges = problem.edges
    pairs = ScoredPairs(edges.left, edges.right, edges.is_link.astype(np.float64))
    return problem.replace(needs=needs_of(discourse, pairs, restrictions(discourse, setup.constraints), setup.force))
