"""Certify sets of problems, and check each certificate with `verify.py`, in a process that sees none of our code.

python benchmarks/certificates.py INPUT... [--objective NAME] [--threshold T] [--time-limit S] [--only ID...]

It prints a line for each problem that is not certified as optimal, or with --each for all, and then the totals.
Times are CPU time. That of a check includes starting Python. Sizes are those of gzipped lines.
"""

from __future__ import annotations

import argparse
import gzip
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import coref_opt as co
from coref_opt.certificates.folder import CERTIFICATES, CHECKER, write_certificates
from coref_opt.compiling.kernels import compiling
from coref_opt.inputs.files import InputFiles
from coref_opt.problem.files import problem_line


class Measurement(NamedTuple):
    verdict: str  # the checker's line
    cost: float
    proving: float
    checking: float
    certificate_bytes: int
    problem_bytes: int

    @property
    def is_optimal(self) -> bool:
        return self.verdict.split("\t")[1] == "optimal"


def measure(problem: co.Problem, time_limit: float, folder: Path) -> Measurement:
    start = time.process_time()
    certificate = co.certify(problem, time_limit=time_limit)
    proving = time.process_time() - start
    write_certificates([certificate], folder)

    start = seconds_of_children()
    command = [sys.executable, "-I", "-S", folder / CHECKER, folder / CERTIFICATES]
    verdict = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    checking = seconds_of_children() - start
    problem_bytes = len(gzip.compress(problem_line(problem).encode(), 6))
    certificate_bytes = (folder / CERTIFICATES).stat().st_size
    return Measurement(verdict, certificate["cost"] or 0, proving, checking, certificate_bytes, problem_bytes)


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_totals(measurements: list[Measurement]) -> None:
    optima = [one.cost for one in measurements if one.is_optimal]
    print(f"{len(optima)} of {len(measurements)} certified as optimal, at a total cost of {sum(optima):.6f}")
    for stage in ("proving", "checking"):
        seconds = [getattr(one, stage) for one in measurements]
        print(f"{stage}: total {sum(seconds):.1f} s, median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")
    certificates = sum(one.certificate_bytes for one in measurements)
    problems = sum(one.problem_bytes for one in measurements)
    print(f"size: {certificates / 1e6:.2f} MB, {certificates / problems:.2f} times the problems")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--objective")
    parser.add_argument("--threshold", type=float, default=0.5)
    parser.add_argument("--time-limit", type=float, default=20)
    parser.add_argument("--only", nargs="+", metavar="ID")
    parser.add_argument("--each", action="store_true")
    options = parser.parse_args()

    inputs = InputFiles(options.inputs, options.objective, options.threshold, is_no_input=lambda file: False)
    measurements = []
    with tempfile.TemporaryDirectory() as folder, compiling("always"):
        for problem in inputs.problems():
            if options.only and problem.id not in options.only:
                continue
            one = measure(problem, options.time_limit, Path(folder))
            measurements.append(one)
            if options.each or not one.is_optimal:
                figures = f"proving {one.proving:.2f} s, checking {one.checking:.2f} s, {one.certificate_bytes:,} bytes"
                print(one.verdict, figures, sep="\t", flush=True)
    print_totals(measurements)


if __name__ == "__main__":
    main()
