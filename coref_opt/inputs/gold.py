"""A key that comes in a file of its own, `--gold`, put into the problems."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from os import PathLike
from typing import Any

from coref_opt.answers.answers import Answers
from coref_opt.answers.doubts import doubts_about_counting, doubts_about_text
from coref_opt.answers.label_table import read_label_table
from coref_opt.answers.labels import Labels, LabelTable, warn_of_unlabelled
from coref_opt.answers.matching import match_document, match_listing, unmatched_in
from coref_opt.corpus.document import Document
from coref_opt.evaluation.alignment import Aligner
from coref_opt.evaluation.pairing import ById, name_documents
from coref_opt.evaluation.responses import Response, read_response
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.conversion import order_of_ids
from coref_opt.tabular.columns import Columns

_NO_KEY: dict[str, Any] = {"gold": None, "unlabelled": (), "missed_spans": None}


def with_gold(
    problems: Iterable[Problem], gold: Response, columns: Columns | None = None, files: Iterable[AnyPath] = ()
) -> Iterator[Problem]:
    """Yield the problems with the key that `gold` has, in place of any of their own.

    A document that only the key has becomes a problem without pairs, so that its mentions count against recall.
    `files` are those that the problems come from.
    """
    table = read_label_table(gold, columns)
    key = _CorpusKey(gold) if table is None else _TableKey(table)
    remaining = iter(problems)
    first_two = list(islice(remaining, 2))
    if not first_two:
        return
    key.prepare(first_two, files)

    keyless = []
    has_match = False
    for problem in chain(first_two, remaining):
        keyed = key.put_into(problem)
        if keyed is None:
            keyless.append(problem.id)
            yield problem.replace(**_NO_KEY)
        else:
            has_match = True
            yield keyed

    unscored = key.unused()
    if not has_match:
        example = f", the key with {unscored[0]!r}" if unscored else ""
        raise InputError(f"no document id in common: the problems begin with {keyless[0]!r}{example}", key.path)
    if keyless:
        warn(f"no key, and so no F-scores, for {name_documents(keyless)}", key.path)
    if unscored:
        warn(f"no scores, and so no links, for {name_documents(unscored)}, which counts against recall", key.path)
    for name in unscored:
        yield key.put_into(_empty_like(first_two[0], name)) or _empty_like(first_two[0], name)
    key.warn_at_end()


class _TableKey:
    """A label table. It knows mentions by their names or, in a problem without any, by their numbers."""

    def __init__(self, table: LabelTable) -> None:
        if not any(table.labels):
            raise InputError("no id has a cluster, so this table cannot be the key", table.path)
        self.path = table.path
        self._table = table
        self._unused: ById[Labels] = ById()
        self._unlabelled: list[str] = []

    def prepare(self, first_two: list[Problem], files: Iterable[AnyPath]) -> None:
        first = first_two[0]
        if len(first_two) > 1:
            self._table.check_has_documents("problems")
        elif self._table.stands_for(first.id, first.names):
            self._unused[first.id] = self._table.as_one_like(first.names)
            return
        self._table.doubt_clusters_across_documents()
        self._unused = self._table.by_document()

    def put_into(self, problem: Problem) -> Problem | None:
        labels = self._unused.take([problem.id]).get(problem.id)
        if labels is None:
            return None
        keyed = _with_labels(problem, labels)
        self._unlabelled += [keyed.names[mention] if keyed.names else str(mention) for mention in keyed.unlabelled]
        return keyed

    def unused(self) -> list[str]:
        return list(self._unused)

    def warn_at_end(self) -> None:
        warn_of_unlabelled(self._unlabelled, self.path)


class _CorpusKey:
    """A corpus, or clusters in JSON. Its documents and mentions are matched to the problems as an answer's are."""

    def __init__(self, source: Response) -> None:
        self.path = source if isinstance(source, str | PathLike) else None
        self._documents = Answers(self.path, read_response(source, predicted=False))
        self._aligner = Aligner("problem")

    def prepare(self, first_two: list[Problem], files: Iterable[AnyPath]) -> None:
        self._documents.pair_lone([problem.id for problem in first_two], files)

    def put_into(self, problem: Problem) -> Problem | None:
        document = self._documents.document_for(problem)
        if document is None:
            return None
        bare = problem.replace(**_NO_KEY)
        with naming_document(problem.id, self.path, None):
            if isinstance(document, Document):
                if bare.spans is None:
                    raise InputError("the problem has no spans to find in a corpus: give its key as a label table")
                match = match_document(document, bare, self._aligner)
                numbered = match.clusters
                missed = match.unmatched
                doubts = list(doubts_about_text(document, match, bare))
            else:
                numbered = match_listing(document, bare)
                missed = unmatched_in(document, numbered)
                doubts = []
            for doubt in chain(doubts, doubts_about_counting(numbered, missed, bare)):
                warn(f"document {problem.id}: {doubt}", self.path)
            new_numbers = count(bare.mentions)
            gold = [[next(new_numbers) if mention is None else mention for mention in entity] for entity in numbered]
            return bare.replace(gold=gold, missed_spans=missed if missed and all(missed) else None)

    def unused(self) -> list[str]:
        return self._documents.unused()

    def warn_at_end(self) -> None:
        self._aligner.warn()


def _with_labels(problem: Problem, labels: Labels) -> Problem:
    """Return the problem with this key. The ids that only the key has become mentions that are in no pair."""
    if problem.names is None:
        added = []
        number_of = labels.numbers(problem.id)
    else:
        labels.check_overlap(problem.names, "problem")
        only_in_key = list(labels.label_of.keys() - problem.names)
        added = [only_in_key[place] for place in order_of_ids(only_in_key)]
        number_of = {name: number for number, name in enumerate(chain(problem.names, added))}

    changes = dict(_NO_KEY)
    mentions = problem.mentions
    # Where mentions have spans, one without any cannot be added. It stays a key mention that the system missed.
    if not problem.spans:
        mentions = max(mentions, max(number_of.values(), default=-1) + 1)
        changes |= _room_for(problem, mentions, added)
    gold = sorted(sorted(number_of[name] for name in cluster) for cluster in labels.clusters())
    changes["gold"] = gold
    changes["unlabelled"] = set(range(mentions)).difference(chain.from_iterable(gold))
    return problem.replace(**changes)


def _room_for(problem: Problem, mentions: int, added_names: list[str]) -> dict[str, Any]:
    """Return the fields that have an entry for each mention, lengthened to so many. No constraint is added."""
    more = mentions - problem.mentions
    return {
        "mentions": mentions,
        "names": None if problem.names is None else [*problem.names, *added_names],
        "texts": None if problem.texts is None else [*problem.texts, *(added_names or [""] * more)],
        "spans": None,
        "agree": {name: [*column, *[None] * more] for name, column in problem.agree.items()},
        "distinct": {name: [*column, *[None] * more] for name, column in problem.distinct.items()},
    }


def _empty_like(problem: Problem, problem_id: str) -> Problem:
    """Return a problem without mentions that is priced, and knows its mentions, as this one does."""
    scores: dict[str, Any] = {problem.scores.field: []}
    return Problem(
        0,
        **scores,
        id=problem_id,
        names=None if problem.names is None else [],
        spans=None if problem.spans is None else [],
        default_objective=problem.default_objective,
        objective=problem.objective,
        threshold=problem.threshold,
    )
