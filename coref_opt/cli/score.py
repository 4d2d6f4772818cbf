"""`coref-opt score`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import stem

if TYPE_CHECKING:
    from coref_opt.api.scoring import CorpusScores

_COLUMNS = "Which column of a label table is which: id, cluster, source or document."


def score(
    key: Annotated[Path, typer.Argument(help="The correct coreference: a corpus, a label table, or problems.")],
    response: Annotated[str, typer.Argument(help="A system's output. Documents are matched by id, or by text.")],
    others: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RESPONSE]...", help="More systems, to test against the first. NAME=FILE names one."),
    ] = None,
    match: Annotated[
        Literal["exact", "partial", "head"],
        typer.Option(help="When two mentions are the same: equal spans, a part with the head, or equal heads."),
    ] = "exact",
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="Whether entities of one mention count, on both sides.")
    ] = "keep",
    zeros: Annotated[
        Literal["dependent", "linear"],
        typer.Option(help="Match zero mentions by their dependencies, or by their position."),
    ] = "dependent",
    columns: Annotated[str | None, typer.Option(metavar="id=A,cluster=B", help=_COLUMNS)] = None,
    per_document: Annotated[bool, typer.Option("--per-document", help="Give each document's scores too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, unrounded and with counts.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", help="Print a LaTeX table, a row for each system.")] = False,
) -> None:
    """Score one or more responses against a key with MUC, B-cubed, CEAF, BLANC and LEA.

    The defaults are those of scorer.pl. For the CorefUD scorer's, add --match head --singletons drop.
    """
    from coref_opt.api.scoring import score_each
    from coref_opt.evaluation import tables
    from coref_opt.evaluation.scoring import Rules
    from coref_opt.metrics.scores import listed_metrics
    from coref_opt.tabular.columns import parse_columns

    if as_latex and (as_json or per_document):
        raise InputError("--latex goes with neither --json nor --per-document")
    files = _named_files([response, *(others or ())])
    scored = score_each(key, files.values(), Rules(match, singletons, zeros), parse_columns(columns))
    systems = dict(zip(files, scored, strict=True))
    first = next(iter(systems.values()))
    if len({len(scores.documents) for scores in systems.values()}) > 1:
        raise InputError("some responses are divided into documents and some are not, so they cannot be compared")
    metrics = listed_metrics(first.has_names)
    terms = f"documents: {len(first.documents)}, match: {match}, singletons: {singletons}, zeros: {zeros}"
    if per_document and not as_json:
        for name, scores in systems.items():
            print(tables.document_table(scores.documents, name if others else "", metrics), end="\n\n")
    if others or as_latex:
        _print_contest(systems, terms, metrics, as_json=as_json, as_latex=as_latex, per_document=per_document)
    elif as_json:
        print(json.dumps(_fields(first, per_document)))
    else:
        print(terms, tables.metric_table(first, metrics), sep="\n")


def _named_files(arguments: list[str]) -> dict[str, Path]:
    """Name each system as `NAME=FILE` says, or else after its file, in full where two have one stem."""
    plain = [text for text in arguments if not all(text.partition("=")) or Path(text).exists()]
    stems = [stem(text) for text in plain]
    files: dict[str, Path] = {}
    for argument in arguments:
        name, _, file = argument.partition("=")
        if argument in plain:
            name, file = (stems.count(stem(argument)) == 1 and stem(argument)) or argument, argument
        if name in files:
            raise InputError(f"two systems are called {name!r}: tell them apart with NAME=FILE")
        files[name] = Path(file)
    return files


def _print_contest(
    systems: dict[str, CorpusScores],
    terms: str,
    metrics: list[str],
    *,
    as_json: bool,
    as_latex: bool,
    per_document: bool,
) -> None:
    from coref_opt.analysis.systems import compare_systems
    from coref_opt.report import systems as shown

    contest = compare_systems({name: list(scores.documents.values()) for name, scores in systems.items()})
    if as_json:
        print(json.dumps(contest.to_dict({name: _fields(scores, per_document) for name, scores in systems.items()})))
    else:
        print((shown.systems_latex if as_latex else shown.systems_text)(contest, terms, metrics))


def _fields(scores: CorpusScores, per_document: bool) -> dict[str, Any]:
    documents = {name: each.to_dict() for name, each in scores.documents.items()}
    return scores.to_dict() | ({"documents": documents} if per_document else {})
