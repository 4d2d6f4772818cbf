"""`coref-opt combine`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.number_lists import numbers_of
from coref_opt.cli.outputs import protect_inputs, summary_stream
from coref_opt.cli.setup_options import ColumnsOption

_INPUTS = "A file or folder for each system: its problems, its table of scores, or its output."
_WEIGHTS = "How much each system counts. [default: all the same]"


def combine(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help=_INPUTS)],
    out: Annotated[Path, typer.Option(metavar="PROBLEMS", help="The file to write; gzipped if named .gz.")],
    weights: Annotated[str | None, typer.Option(metavar="W,X", help=_WEIGHTS)] = None,
    columns: ColumnsOption = None,
) -> None:
    """Make one problem for each document from several systems' chances that its mentions corefer.

    It prints how well the outputs and annotations among them agree, each with each.
    A document may have up to 5,000 mentions.
    """
    from coref_opt.inputs.agreement import Agreement
    from coref_opt.inputs.systems import combined_problems
    from coref_opt.problem.files import write_problems
    from coref_opt.tabular.columns import parse_columns
    from coref_opt.workers.progress import tracked

    protect_inputs(out, *inputs)
    agreement = Agreement(inputs)
    problems = combined_problems(inputs, numbers_of("--weights", weights), agreement, parse_columns(columns))
    write_problems(tracked(problems, "Combining"), out)
    if agreement:
        print(agreement, file=summary_stream(out))
