"""`coref-opt build`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.help import Heading, option
from coref_opt.cli.outputs import protect_inputs
from coref_opt.cli.setup_options import (
    ColumnsOption,
    GoldOption,
    ModelOption,
    OnePerSourceOption,
    SetupFlags,
    load_model,
    with_setup_options,
)
from coref_opt.plumbing.errors import InputError

_INPUTS = (
    "Annotated corpora, tables of scores (such as a CSV file with the columns id1,id2,probability), "
    "or folders of these."
)
_OUT = "The problem file to write. Add .gz to its name to compress it."
_JOBS = "How many processes train the models of the cross-validation at once."


@with_setup_options
def build(
    corpus: Annotated[list[Path], typer.Argument(metavar="INPUT", help=_INPUTS)],
    out: Annotated[Path, option("PROBLEMS", _OUT, Heading.OUTPUT)],
    gold: GoldOption = None,
    model: ModelOption = None,
    one_per_source: OnePerSourceOption = False,
    columns: ColumnsOption = None,
    jobs: Annotated[int, option("N", _JOBS, Heading.WORKERS, least=1)] = 1,
    *,
    flags: SetupFlags,
) -> None:
    """Turn a corpus, tables of scores, or both into a problem file.

    The file holds each document's mentions, scores and constraints, ready for compare, solve and certify.
    A corpus alone is scored by cross-validation, or by the model that you name. A corpus with a table takes its
    scores from the table, and adds the text, the constraints and the key.

    \b
    Examples:
      coref-opt build corpus.conllu --scorer ib1 --out problems.jsonl
      coref-opt build pairs.csv --gold key.csv --out problems.jsonl
    """
    from coref_opt.inputs.files import InputFiles
    from coref_opt.inputs.kinds import Kind, kind_of_found
    from coref_opt.problem.files import write_problems
    from coref_opt.storage.folder import is_result_file
    from coref_opt.tabular.columns import parse_columns
    from coref_opt.workers.dispatch import Workers
    from coref_opt.workers.progress import tracked

    protect_inputs(out, model, gold, *filter(Path.is_file, corpus))
    # Not every file in a corpus's folder is protected: problems may lie there, and be built again.
    if out.is_file() and kind_of_found(out, parse_columns(columns)) in (Kind.CORPUS, Kind.SCORES):
        raise InputError("this is a corpus or a table of scores, which the problems would replace", out)
    for path in filter(Path.is_file, corpus):
        if gold is None and kind_of_found(path) is Kind.PROBLEMS:
            raise InputError("expected a corpus or a table of scores, but this holds problems already", path)
    trained = load_model(model)
    inputs = InputFiles(
        corpus,
        None,
        0.5,
        is_no_input=lambda file: is_result_file(file) or kind_of_found(file) is Kind.PROBLEMS,
        setup=flags.setup(trained) if flags.given or trained else None,
        model=(trained, model) if trained and model else None,
        one_per_source=one_per_source,
        columns=columns,
        gold=gold,
    )
    write_problems(tracked(inputs.problems(Workers(jobs)), "Building"), out)
