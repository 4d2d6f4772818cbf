"""`coref-opt certify`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coref_opt.cli.help import Heading, option
from coref_opt.cli.outputs import protect_inputs
from coref_opt.cli.run_options import (
    INPUTS_HELP,
    THRESHOLD_HELP,
    DecisionsOption,
    decided,
)
from coref_opt.cli.setup_options import (
    ColumnsOption,
    ModelOption,
    OnePerSourceOption,
    SetupFlags,
    load_model,
    with_setup_options,
)
from coref_opt.plumbing.errors import InputError, warn

if TYPE_CHECKING:
    from coref_opt.problem.problem import Problem

_INPUTS = f"{INPUTS_HELP} Or give one folder of results that compare wrote."
_OUT = "The folder for the proofs, certificates.jsonl.gz, and for the program that checks them, verify.py."
_OBJECTIVE = (
    "How the cost of a clustering is counted: positive, all, log-odds, average or consensus, as in compare. "
    "There are no certificates for ranking. [default: that of the results or the problems, or else positive]"
)
_THRESHOLD = f"{THRESHOLD_HELP} [default: that of the results, or else 0.5]"
_TIME_LIMIT = (
    "How long to spend on solving and proving each document. If the time runs out, the certificate proves a "
    "lower bound on the cost, and not the optimum."
)


@with_setup_options
def certify(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT", help=_INPUTS)],
    out: Annotated[Path, option("DIR", _OUT, Heading.OUTPUT)],
    objective: Annotated[str | None, option("NAME", _OBJECTIVE, Heading.SOLVING)] = None,
    threshold: Annotated[float | None, option("T", _THRESHOLD, Heading.SOLVING)] = None,
    time_limit: Annotated[float, option("SECONDS", _TIME_LIMIT, Heading.SOLVING)] = 60,
    decisions: DecisionsOption = None,
    model: ModelOption = None,
    one_per_source: OnePerSourceOption = False,
    columns: ColumnsOption = None,
    *,
    flags: SetupFlags,
) -> None:
    """Write proofs of the optima that anyone can check without coref-opt.

    Each document gets a certificate, which holds its problem, its best clustering and the proof. The program that
    checks them is written beside them, and needs only Python.

    \b
    Examples:
      coref-opt certify run --out proofs
      coref-opt certify pairs.csv --objective average --out proofs
    """
    from coref_opt.certificates import prover
    from coref_opt.certificates.folder import CERTIFICATES, CHECKER, write_certificates
    from coref_opt.comparison.disk_mapping import DiskMapping
    from coref_opt.inputs.files import InputFiles
    from coref_opt.plumbing.writing import check_writable
    from coref_opt.solvers.registry import check_time_limit
    from coref_opt.storage.folder import ResultFolder, is_result_file
    from coref_opt.workers.dispatch import Workers
    from coref_opt.workers.progress import tracked

    check_time_limit(time_limit)
    outputs = [out / CERTIFICATES, out / CHECKER]
    for output in outputs:
        check_writable(output)
        protect_inputs(output, *filter(Path.is_file, inputs))  # Within a folder, ours are passed over.

    is_table_without_objective = False
    if len(inputs) == 1 and ResultFolder(inputs[0]).is_ours():
        if flags.given or model or one_per_source or columns or decisions:
            raise InputError(
                (
                    "holds finished problems, so the options for making them do not apply: "
                    "give only --out, --objective, --threshold or --time-limit"
                ),
                inputs[0],
            )
        source = _problems_of_results(inputs[0], objective, threshold)
    else:
        trained = load_model(model)
        passed_over = [file.resolve() for file in (*outputs, *(decisions or ()))]
        files = InputFiles(
            inputs,
            objective,
            0.5 if threshold is None else threshold,
            is_no_input=lambda file: is_result_file(file) or file.name == CERTIFICATES or file.resolve() in passed_over,
            setup=flags.setup(trained) if flags.given or trained else None,
            model=(trained, model) if trained and model else None,
            one_per_source=one_per_source,
            columns=columns,
        )
        is_table_without_objective = files.has_tables and objective is None
        source = decided(files, decisions).problems(Workers(1))

    # All are read first, so that a fault in a late one wastes no proof.
    problems: DiskMapping[Problem] = DiskMapping()
    for problem in source:
        prover.check_certifiable(problem)
        problems[problem.id] = problem
    if is_table_without_objective and any(not problem.has_weights for problem in problems.values()):
        warn(f"a table sets no objective, so {files.objective} is certified: name another with --objective")
    certificates = (prover.certify(problem, time_limit=time_limit) for problem in problems.values())
    claims = write_certificates(tracked(certificates, "Certifying", len(problems)), out)

    print("Certified:", ", ".join(f"{count} {claim}" for claim, count in claims.most_common()))
    print("Check with:", shlex.join(["python", "-I", "-S", str(out / CHECKER), str(out / CERTIFICATES)]))


def _problems_of_results(path: Path, objective: str | None, threshold: float | None) -> Iterator[Problem]:
    """Yield the problems that `compare` saved, priced as in that run unless the user says otherwise."""
    from coref_opt.storage.folder import ResultFolder

    folder = ResultFolder(path)
    settings, _ = folder.read_finished()
    for problem in folder.read_problems(settings):
        yield problem.with_objective(objective, threshold)
