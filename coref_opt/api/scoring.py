"""`score`, for every kind of key."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from coref_opt.answers.label_scoring import as_label_table, paired_clusters
from coref_opt.answers.label_table import check_columns_are_used, read_label_table
from coref_opt.answers.labels import LabelTable
from coref_opt.corpus.document import Document
from coref_opt.evaluation.matching import MATCHES, ZEROS
from coref_opt.evaluation.pairing import name_documents
from coref_opt.evaluation.responses import Response, plain_clusters
from coref_opt.evaluation.scoring import Key, Rules
from coref_opt.metrics.scores import SINGLETONS, DivisibleScores, Scores, figures_of, score_clusters
from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.plumbing.jsonlines import first_object, starts_json
from coref_opt.plumbing.textfile import AnyPath, first_line
from coref_opt.tabular.columns import Columns, parse_columns
from coref_opt.tabular.frames import is_frame, is_parquet

Scorable: TypeAlias = Response | Iterable[Iterable[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class CorpusScores(Scores):
    """The sum of the scores in `documents`, which are by id."""

    documents: Mapping[str, Scores] = field(default_factory=dict)
    has_names: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Return what `coref-opt score --json` prints."""
        fields = super().to_dict()
        if self.has_names:
            fields["pairs"] = figures_of(self.pairs)
        return fields


def score(
    key: Scorable,
    response: Scorable,
    *,
    match: str = "exact",
    singletons: str = "keep",
    zeros: str = "dependent",
    columns: str | Columns | None = None,
) -> CorpusScores:
    """Score `response` against `key`. Each is a file, a folder, documents or `{id: clusters}`, or both are clusters.

    Documents are paired by id or, without one, by their text. A cluster lists its mentions, as numbers, spans or any
    values that can be equal; against a corpus, as inclusive token spans. A problem file with `gold` is a key too.
    Either side may be a label table, as a file or a data frame, with the columns `id` and `cluster`.

    - `match`: a response mention is a key mention if it has the same tokens ("exact"), lies within it and holds its
      head ("partial"), or has the same head ("head").
    - `singletons`: "keep" or "drop" entities of one mention, on both sides.
    - `zeros`: mentions on empty nodes match by their parents ("dependent"), or by position ("linear").
    - `columns`: which column of a label table is which, as in `{"id": "record", "cluster": "group"}`.

    The defaults give scorer.pl's figures; `match="head", singletons="drop"` gives the CorefUD scorer's.

    The result has `muc`, `bcub`, `ceafm`, `ceafe`, `blanc`, `lea`, `mentions` and `pairs`, each with `recall`,
    `precision` and `f1` as fractions; `conll`, a mean of F-scores; `to_dict()`; and `documents`, with the same
    for each id.

    >>> score([[0, 1, 2], [3, 4]], [[0, 1, 2, 3, 4]]).muc.precision
    0.75
    """
    check_choice("match", match, MATCHES)
    check_choice("singletons", singletons, SINGLETONS)
    check_choice("zeros", zeros, ZEROS)
    rules = Rules(match, singletons, zeros)
    key, response = _held("key", key), _held("response", response)
    kinds = {_is_clusters(side) for side in (key, response) if is_frame(side) or side != []}
    if kinds == {False}:
        return next(score_each(key, [response], rules, parse_columns(columns)))
    if False in kinds:
        cause = "key and response must both be files or documents, or both be clusters"
        raise InputError(f"{cause}; to mix them, give the clusters as {{id: clusters}}")
    rules.check_without_heads()
    ours = plain_clusters(key)
    _doubt_nesting([mention for cluster in ours for mention in cluster if isinstance(mention, tuple)])
    return _summed({"": score_clusters(ours, plain_clusters(response), singletons=singletons)})


def score_each(key: Any, responses: Collection[Any], rules: Rules, columns: Columns) -> Iterator[CorpusScores]:
    """Score several responses against a key that is read once."""
    if _is_problem_file(key):
        yield from _against_problems(key, responses, rules, columns)
        return
    key_table = read_label_table(key, columns)
    corpus_key = None if key_table else Key(key, rules)
    tables = [read_label_table(response, columns) for response in responses]
    check_columns_are_used(columns, filter(None, [key_table, *tables]))
    for response, table in zip(responses, tables, strict=True):
        if key_table:
            yield _of_tables(key_table, table or as_label_table(response, key_table, is_key=False), rules)
        elif table:
            yield _of_tables(as_label_table(key, table, is_key=True), table, rules)
        elif corpus_key:
            yield _summed(corpus_key.score(response))


def _of_tables(key: LabelTable, response: LabelTable, rules: Rules) -> CorpusScores:
    rules.check_without_heads()
    sides = paired_clusters(key, response)
    scores = {name: score_clusters(*both, singletons=rules.singletons) for name, both in sides.items()}
    if len(sides) == 1:
        [(name, (ours, theirs))] = sides.items()
        scores[name] = DivisibleScores.of(scores[name], ours, theirs, rules.singletons)
    return _summed(scores, has_names=True)


def _summed(documents: dict[str, Scores], has_names: bool = False) -> CorpusScores:
    return CorpusScores(**vars(sum(documents.values(), Scores())), documents=documents, has_names=has_names)


def _held(side: str, source: Any) -> Any:
    """Return what can be gone through more than once."""
    if isinstance(source, str | PathLike | Document | Mapping) or is_frame(source):
        return source
    if not isinstance(source, Iterable):
        raise InputError(f"the {side} must be a path, documents or clusters, not {type(source).__name__}")
    return list(source)


def _is_clusters(source: object) -> bool:
    return isinstance(source, list) and not any(isinstance(member, str | PathLike | Document) for member in source)


def _doubt_nesting(mentions: list[tuple[Any, ...]]) -> None:
    """A list of documents' clusters passes for one document's, with whole clusters as its mentions."""
    lengths = {len(mention) for mention in mentions if all(isinstance(part, int) for part in mention)}
    discontinuous = sum(len(mention) > 1 and isinstance(mention[0], tuple) for mention in mentions)
    if len(lengths) > 1 or 2 * discontinuous > len(mentions):
        warn("the key is read as one document, but its mentions look like clusters: give several as {id: clusters}")


def _is_problem_file(key: object) -> bool:
    if not isinstance(key, str | PathLike) or not Path(key).is_file() or is_parquet(key):
        return False
    if not starts_json(first_line(key)[1]):
        return False
    return isinstance(first_object(key).get("mentions"), int)


def _against_problems(
    path: AnyPath, responses: Iterable[Response], rules: Rules, columns: Columns
) -> Iterator[CorpusScores]:
    """Score as `compare` does."""
    from coref_opt.answers.reading import read_answers
    from coref_opt.problem.files import read_problems

    rules.check_without_heads()
    golds = {problem.id: problem.gold for problem in read_problems(path)}
    keyless = [name for name, gold in golds.items() if gold is None]
    if len(keyless) == len(golds):
        raise InputError("no problem has gold, so this file cannot be the key", path)
    if keyless:
        warn(f"not scored, for lack of gold: {name_documents(keyless)}", path)
    for response in responses:
        answers = read_answers(response, columns)
        answers.pair_lone(golds, [path])
        if len(answers) and not any(map(answers.document_for, read_problems(path))):
            cause = f"the key begins with {next(iter(golds))!r}, the response with {answers.unused()[0]!r}"
            raise InputError(f"no document id in common: {cause}", answers.path)
        scores = {}
        has_names = False
        for problem in read_problems(path):
            has_names |= problem.names is not None
            if problem.gold is not None:
                answer = answers.for_problem(problem)
                clusters = problem.labelled(answer.response) if answer else []
                scores[problem.id] = score_clusters(problem.gold, clusters, singletons=rules.singletons)
                if has_names and len(golds) == 1:
                    scores[problem.id] = DivisibleScores.of(
                        scores[problem.id], problem.gold, clusters, rules.singletons
                    )
        answers.warn_of_unused(golds)
        yield _summed(scores, has_names)
