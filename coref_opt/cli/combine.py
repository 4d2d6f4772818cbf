"""`coref-opt combine`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.help import Heading, option
from coref_opt.cli.number_lists import numbers_of
from coref_opt.cli.outputs import protect_inputs, summary_stream
from coref_opt.cli.setup_options import ColumnsOption
from coref_opt.plumbing.errors import warn

_INPUTS = (
    "One file or folder for each system or annotator. It holds their clusters, table of scores, or problems. "
    "A folder counts as one system, so name each file if a folder holds several."
)
_OUT = "The problem file to write. Add .gz to its name to compress it."
_WEIGHTS = "How much each input counts, in the order of the inputs, as in 2,1,1. [default: all count the same]"


def combine(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT", help=_INPUTS)],
    out: Annotated[Path, option("PROBLEMS", _OUT, Heading.OUTPUT)],
    weights: Annotated[str | None, option("W,X,...", _WEIGHTS)] = None,
    columns: ColumnsOption = None,
) -> None:
    """Merge the scores or clusters of several systems or annotators into a problem file.

    Each pair of mentions gets the mean of the inputs' probabilities that it corefers. An input that holds clusters
    votes with 1 or 0, and the command prints how well such inputs agree with each other. Run solve on the file to
    get the merged clusters. A document may have up to 5,000 mentions.

    \b
    Example:
      coref-opt combine first.conllu second.conllu --out votes.jsonl
    """
    from coref_opt.inputs.agreement import Agreement
    from coref_opt.inputs.systems import combined_problems
    from coref_opt.problem.files import write_problems
    from coref_opt.tabular.columns import parse_columns
    from coref_opt.workers.progress import tracked

    protect_inputs(out, *inputs)
    if len(inputs) == 1 and inputs[0].is_dir():
        warn("a folder counts as one system: to combine the files in it, name each of them", inputs[0])
    agreement = Agreement(inputs)
    problems = combined_problems(inputs, numbers_of("--weights", weights), agreement, parse_columns(columns))
    write_problems(tracked(problems, "Combining"), out)
    if agreement:
        print(agreement, file=summary_stream(out))
