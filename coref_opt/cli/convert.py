"""`coref-opt convert`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.outputs import protect_inputs


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A corpus file, or a folder of them.")],
    target: Annotated[Path, typer.Argument(metavar="OUTPUT", help="The file to write; gzipped if it ends in .gz.")],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="conllu|conll|jsonlines", help="By default OUTPUT's extension tells, else INPUT's format."
        ),
    ] = None,
    predicted: Annotated[
        bool,
        typer.Option("--predicted", help="From jsonlines, take predicted_clusters in place of clusters."),
    ] = False,
    name_heads: Annotated[
        bool,
        typer.Option("--name-heads", help="In CoNLL-U, write each mention's head, even if INPUT names none."),
    ] = False,
) -> None:
    """Convert a corpus between CoNLL-U, CoNLL-2012 and jsonlines."""
    from coref_opt.corpus.conllu.writer import with_named_heads
    from coref_opt.corpus.files import read_corpus, write_corpus

    protect_inputs(target, source)
    documents = read_corpus(source, predicted=predicted)
    write_corpus(map(with_named_heads, documents) if name_heads else documents, target, format=format)
