"""`coref-opt train`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.help import Heading, option
from coref_opt.cli.setup_options import SetupFlags, with_setup_options

_CORPUS = "Corpus files with coreference annotation, or folders of them."
_OUT = "The model file to write. Add .gz to its name to compress it."


@with_setup_options
def train(
    corpus: Annotated[list[Path], typer.Argument(metavar="CORPUS", help=_CORPUS)],
    out: Annotated[Path, option("MODEL", _OUT, Heading.OUTPUT)],
    *,
    flags: SetupFlags,
) -> None:
    """Train a model on an annotated corpus.

    Give the model to resolve, or to any other command that has --model. It remembers the options given here.

    \b
    Example:
      coref-opt train corpus.conllu --out model.json.gz
    """
    from coref_opt.corpus.files import read_corpus
    from coref_opt.pipeline.model import train as train_model
    from coref_opt.pipeline.model_file import check_destination

    setup = flags.setup()
    check_destination(out)
    documents = list(read_corpus(*corpus))
    if sys.stderr.isatty():
        print("Training; a corpus of some hundred documents takes minutes.", file=sys.stderr)
    model = train_model(documents, setup)
    model.save(out)
    mentions = "true and detected" if model.for_detected else setup.mentions
    print(f"{out}: {setup.scorer}, for {mentions} mentions, trained on {len(documents):,} document(s)")
