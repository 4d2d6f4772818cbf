"""`coref-opt build`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.outputs import protect_inputs
from coref_opt.cli.setup_options import ModelOption, SetupFlags, load_model, with_setup_options
from coref_opt.errors import InputError


@with_setup_options
def build(
    corpus: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Corpus files or folders.")],
    out: Annotated[Path, typer.Option(metavar="PROBLEMS", help="The file to write; gzipped if named .gz.")],
    model: ModelOption = None,
    *,
    flags: SetupFlags,
) -> None:
    """Turn a corpus into a problem file, by cross-validation or with a trained model."""
    from coref_opt.corpus.files import corpus_format, read_corpus
    from coref_opt.pipeline.building import build_problems
    from coref_opt.problem.files import write_problems
    from coref_opt.workers.progress import tracked

    protect_inputs(out, model)
    # Not every file in a corpus's folder is protected: problems may lie there, and be built again.
    if out.is_file() and corpus_format(out):
        raise InputError("this is a corpus, which the problems would replace", out)
    trained = load_model(model)
    problems = build_problems(read_corpus(*corpus), flags.setup(trained), model=trained)
    write_problems(tracked(problems, "Building"), out)
