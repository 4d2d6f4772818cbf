"""`coref-opt convert`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.help import option, switch
from coref_opt.cli.outputs import protect_inputs

_SOURCE = "A corpus file, a folder of them, or a folder of results."
_TARGET = "The file to write. Add .gz to its name to compress it."
_FORMAT = "The format to write. [default: the one that OUTPUT's extension names, or else that of INPUT]"
_PREDICTED = "In jsonlines, read the field predicted_clusters instead of clusters."
_NAME_HEADS = "In CoNLL-U, write each mention's head, even if INPUT names no heads."


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help=_SOURCE)],
    target: Annotated[Path, typer.Argument(metavar="OUTPUT", help=_TARGET)],
    format: Annotated[str | None, option("conllu|conll|jsonlines", _FORMAT)] = None,
    predicted: Annotated[bool, switch("--predicted", _PREDICTED)] = False,
    name_heads: Annotated[bool, switch("--name-heads", _NAME_HEADS)] = False,
) -> None:
    """Convert a corpus between CoNLL-U, CoNLL-2012 and jsonlines.

    INPUT may also be a folder of results that compare wrote. Each document is then written with the clustering of
    lowest cost that breaks no constraint.

    \b
    Example:
      coref-opt convert corpus.conllu corpus.jsonlines
    """
    from coref_opt.corpus.conllu.writer import with_named_heads
    from coref_opt.corpus.files import read_corpus, write_corpus
    from coref_opt.storage.corpus_file import holds_only_results, result_documents

    protect_inputs(target, source)
    documents = result_documents(source) if holds_only_results(source) else read_corpus(source, predicted=predicted)
    write_corpus(map(with_named_heads, documents) if name_heads else documents, target, format=format)
