"""`coref-opt score`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from coref_opt.cli.help import Heading, option, switch
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import stem

if TYPE_CHECKING:
    from coref_opt.api.scoring import CorpusScores

_KEY = (
    "The correct clusters. Give an annotated corpus, a label table (with the columns id and cluster), "
    "or a problem file that has a key."
)
_RESPONSE = "A system's output. Its documents are matched with the key's by id, or else by their text."
_OTHERS = "The outputs of more systems, each of which is tested against the first. Write NAME=FILE to name one."
_MATCH = (
    "When a mention counts as one of the key's. 'exact' needs the same span. 'partial' needs a part of the span "
    "that includes its head. 'head' needs the same head."
)
_SINGLETONS = "Whether clusters of one mention count. This applies to the key and the response alike."
_ZEROS = "Match zero mentions, such as dropped pronouns, by their dependencies or by their position in the sentence."
_COLUMNS = (
    "Say which column of a label table is the id, cluster, source or document. The standard name goes on the left "
    "and yours on the right, as in id=record,cluster=person."
)
_PER_DOCUMENT = "Print each document's scores too."
_JSON = "Print JSON, with unrounded scores and the counts behind them."
_LATEX = "Print a LaTeX table with a row for each system."


def score(
    key: Annotated[Path, typer.Argument(metavar="KEY", help=_KEY)],
    response: Annotated[str, typer.Argument(metavar="RESPONSE", help=_RESPONSE)],
    others: Annotated[list[str] | None, typer.Argument(metavar="MORE", help=_OTHERS)] = None,
    match: Annotated[
        Literal["exact", "partial", "head"], option("exact|partial|head", _MATCH, Heading.EVALUATION)
    ] = "exact",
    singletons: Annotated[Literal["keep", "drop"], option("keep|drop", _SINGLETONS, Heading.EVALUATION)] = "keep",
    zeros: Annotated[
        Literal["dependent", "linear"], option("dependent|linear", _ZEROS, Heading.EVALUATION)
    ] = "dependent",
    columns: Annotated[str | None, option("NAME=YOURS,...", _COLUMNS, Heading.TABLES)] = None,
    per_document: Annotated[bool, switch("--per-document", _PER_DOCUMENT, Heading.OUTPUT)] = False,
    as_json: Annotated[bool, switch("--json", _JSON, Heading.OUTPUT)] = False,
    as_latex: Annotated[bool, switch("--latex", _LATEX, Heading.OUTPUT)] = False,
) -> None:
    """Score a system's clusters against the correct ones with MUC, B-cubed, CEAF, BLANC and LEA.

    The defaults are those of the CoNLL scorer, scorer.pl. To score as the CorefUD scorer does, add --match head
    and --singletons drop.

    \b
    Examples:
      coref-opt score key.conllu response.conllu
      coref-opt score key.csv old=baseline.csv new=clusters.csv
    """
    from coref_opt.api.scoring import score_each
    from coref_opt.evaluation import tables
    from coref_opt.evaluation.scoring import Rules
    from coref_opt.metrics.scores import listed_metrics
    from coref_opt.tabular.columns import parse_columns

    if as_latex and (as_json or per_document):
        raise InputError("--latex cannot be used with --json or --per-document")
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
