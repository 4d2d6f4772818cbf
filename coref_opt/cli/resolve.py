"""`coref-opt resolve`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.help import Heading, option
from coref_opt.cli.outputs import protect_inputs
from coref_opt.cli.run_options import THRESHOLD_HELP, objective_help, solver_help
from coref_opt.cli.setup_options import SetupFlags, with_setup_options

_CORPUS = "Corpus files with syntax trees, or folders of them."
_MODEL = "The model that scores the pairs, as train wrote it."
_OUT = "The corpus file to write. Its extension chooses the format."
_SOLVER = solver_help("The solver to run.", "[default: exact; for a link-type model, closest-first]")
_OBJECTIVE = objective_help("[default: all for a boosted model, ranking for a ranker, and otherwise positive]")
_THRESHOLD = f"{THRESHOLD_HELP} [default: 0.3 for a boosted model, and otherwise 0.5]"
_TIME_LIMIT = "How long the solver may work on each document."
_SINGLETONS = "Whether to write the mentions that are alone in their cluster."


@with_setup_options
def resolve(
    corpus: Annotated[list[Path], typer.Argument(metavar="CORPUS", help=_CORPUS)],
    model: Annotated[Path, typer.Option("--model", metavar="MODEL", help=_MODEL, rich_help_panel=Heading.SOLVING)],
    out: Annotated[Path, option("FILE", _OUT, Heading.OUTPUT)],
    solver: Annotated[str | None, option("NAME", _SOLVER, Heading.SOLVING)] = None,
    objective: Annotated[str | None, option("NAME", _OBJECTIVE, Heading.SOLVING)] = None,
    threshold: Annotated[float | None, option("T", _THRESHOLD, Heading.SOLVING)] = None,
    time_limit: Annotated[float, option("SECONDS", _TIME_LIMIT, Heading.SOLVING)] = 60,
    singletons: Annotated[str, option("drop|keep", _SINGLETONS, Heading.OUTPUT)] = "drop",
    *,
    flags: SetupFlags,
) -> None:
    """Find coreference with a trained model, and write it into a copy of the corpus.

    In text without coreference, the model detects the mentions. In annotated text, a model that was trained on true
    mentions takes them from the annotation, unless you give --mentions detected.

    The options for scoring, mentions and constraints take their defaults from the model. Training has fixed
    --semantic and the options for scoring, so those cannot be changed here.

    \b
    Example:
      coref-opt resolve text.conllu --model model.json.gz --out resolved.conllu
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
