"""`coref-opt convert`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.outputs import protect_inputs


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A corpus file or folder, or a result folder.")],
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
    """Convert a corpus between CoNLL-U, CoNLL-2012 and jsonlines.

    Of a result folder, each document's cheapest consistent clustering is written, in the problem's own sentences.
    """
    from coref_opt.corpus.conllu.writer import with_named_heads
    from coref_opt.corpus.files import read_corpus, write_corpus
    from coref_opt.storage.corpus_file import holds_only_results, result_documents

    protect_inputs(target, source)
    documents = result_documents(source) if holds_only_results(source) else read_corpus(source, predicted=predicted)
    write_corpus(map(with_named_heads, documents) if name_heads else documents, target, format=format)
