"""`coref-opt score`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Literal

import typer


def score(
    key: Annotated[Path, typer.Argument(help="The correct coreference: a corpus file or a folder.")],
    response: Annotated[Path, typer.Argument(help="A system's output. Documents are matched by id.")],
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
    per_document: Annotated[bool, typer.Option("--per-document", help="Give each document's scores too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, unrounded and with counts.")] = False,
) -> None:
    """Score a response against a key with MUC, B-cubed, CEAF, BLANC and LEA.

    The defaults are those of scorer.pl. For the CorefUD scorer's, add --match head --singletons drop.
    """
    from coref_opt.evaluation import scoring, tables

    scores = scoring.score(key, response, match=match, singletons=singletons, zeros=zeros)
    if as_json:
        fields = scores.to_dict()
        if per_document:
            fields["documents"] = {name: each.to_dict() for name, each in scores.documents.items()}
        print(json.dumps(fields))
        return
    if per_document:
        print(tables.document_table(scores.documents), end="\n\n")
    print(f"documents: {len(scores.documents)}, match: {match}, singletons: {singletons}, zeros: {zeros}")
    print(tables.metric_table(scores))
