"""`coref-opt resolve`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.outputs import protect_inputs
from coref_opt.cli.setup_options import OBJECTIVE_HELP, SetupFlags, with_setup_options

_OUT = "The corpus file to write; its extension chooses the format."
_SOLVER = "Options follow colons, as in beam:width=4. [default: exact; for link-type, closest-first]"
_OBJECTIVE = f"{OBJECTIVE_HELP} [default: by scorer]"
_THRESHOLD = "The probability at which a link starts. [default: by scorer]"


@with_setup_options
def resolve(
    corpus: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Parsed files or folders.")],
    model: Annotated[Path, typer.Option("--model", metavar="MODEL", help="A model written by `train`.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help=_OUT)],
    solver: Annotated[str | None, typer.Option(metavar="S", help=_SOLVER)] = None,
    objective: Annotated[str | None, typer.Option(metavar="NAME", help=_OBJECTIVE)] = None,
    threshold: Annotated[float | None, typer.Option(metavar="T", help=_THRESHOLD)] = None,
    time_limit: Annotated[float, typer.Option(metavar="S", help="Seconds per document.")] = 60,
    singletons: Annotated[str, typer.Option(metavar="drop|keep", help="Mentions that stay alone.")] = "drop",
    *,
    flags: SetupFlags,
) -> None:
    """Write a corpus again with a model's coreference.

    Mentions are detected in text without coreference. In annotated text, a model of true mentions takes
    them from the key, unless it is given --mentions detected.
    """
    from coref_opt.corpus.files import read_corpus, write_corpus
    from coref_opt.pipeline.model import Model
    from coref_opt.pipeline.resolving import Resolver
    from coref_opt.workers.progress import tracked

    protect_inputs(out, *corpus, model)
    trained = Model.load(model)
    trained = trained.with_setup(flags.setup(trained))
    if flags.given.get("mentions") == "true":
        trained = replace(trained, for_detected=None)
    resolver = Resolver(trained, solver, objective, threshold, time_limit, singletons)
    write_corpus(tracked(resolver.resolve(read_corpus(*corpus)), "Resolving"), out)
