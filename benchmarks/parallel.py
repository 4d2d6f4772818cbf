"""What a second job buys, and how peak memory grows with ten times the documents.

usage: python benchmarks/parallel.py PROBLEMS
       python benchmarks/parallel.py CORPUS --only folds

Every figure is of the whole command, from its start to the written report.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import coref_opt as co
from coref_opt.api.compiling import compile_ahead
from coref_opt.problem.files import problem_line

COMMAND = [sys.executable, "-c", "from coref_opt.cli.app import main; main()", "compare"]
# A wide beam does the same large amount of work on every copy of a document.
HEAVY_SOLVERS = "beam:width=4096,exact"
SECONDS_OF_WORK = 40
SAMPLING_SECONDS = 0.05


class Measured(NamedTuple):
    seconds: float
    main_megabytes: float
    all_megabytes: float


def measure(problems: Sequence[co.Problem], copies: int, *options: str) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "problems.jsonl")
        co.write_problems((p.replace(id=f"{p.id}-{copy}") for copy in range(copies) for p in problems), file)
        return watch(file, Path(folder, "out"), *options)


def watch(source: Path, out: Path, *options: str) -> Measured:
    """Run `compare`, and sample the resident memory of its processes."""
    start, main, total = time.perf_counter(), 0, 0
    process = psutil.Popen([*COMMAND, source, "--out", out, *options], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            sizes = [member.memory_info().rss for member in (process, *process.children())]
            main, total = max(main, sizes[0]), max(total, sum(sizes))
        time.sleep(SAMPLING_SECONDS)
    if process.returncode:
        sys.exit("compare failed")
    return Measured(time.perf_counter() - start, main / 1e6, total / 1e6)


def time_folds(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        one, two = (watch(corpus, Path(folder, jobs), "--jobs", jobs) for jobs in "12")
        first, second = (co.read_results(Path(folder, jobs)).problems.values() for jobs in "12")
        are_same = list(map(problem_line, first)) == list(map(problem_line, second))
    print(f"One job {one.seconds:.1f} s, two jobs {two.seconds:.1f} s, ratio {two.seconds / one.seconds:.2f}")
    print(f"Peak memory of all processes {one.all_megabytes:.0f} MB and {two.all_megabytes:.0f} MB")
    print(f"The problems {'are the same' if are_same else 'DIFFER'}")


def time_jobs(problems: Sequence[co.Problem], rounds: int) -> None:
    typical = sorted(problems, key=lambda problem: problem.mentions)[len(problems) // 2]
    seconds_each = sum(row.seconds for row in co.compare([typical], HEAVY_SOLVERS))
    copies = 2 * max(1, round(SECONDS_OF_WORK / seconds_each / 2))
    print(f"{copies} copies of {typical.id} ({typical.mentions} mentions), {HEAVY_SOLVERS}")
    ratios = []
    for _ in range(rounds):
        one, two = (measure([typical], copies, "--solvers", HEAVY_SOLVERS, "--jobs", n).seconds for n in "12")
        ratios.append(one / two)
        print(f"  one job {one:.1f} s, two jobs {two:.1f} s")
    print(f"  two jobs are {statistics.median(ratios):.2f} times as fast (median of {rounds})")


def weigh_documents(problems: Sequence[co.Problem]) -> None:
    few, many = measure(problems, 1), measure(problems, 10)
    print(f"Peak memory for {len(problems)} and {10 * len(problems)} documents, default solvers")
    for label, field in (("main process", "main_megabytes"), ("with its worker", "all_megabytes")):
        before, after = getattr(few, field), getattr(many, field)
        print(f"  {label}: {before:.0f} MB and {after:.0f} MB, ratio {after / before:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path, help="a problem file; for the folds, a corpus")
    parser.add_argument("--only", choices=["jobs", "memory", "folds"])
    parser.add_argument("--rounds", type=int, default=3, help="how often to time the jobs")
    arguments = parser.parse_args()
    compile_ahead()
    if arguments.only == "folds":
        time_folds(arguments.source)
        return
    problems = list(co.read_problems(arguments.source))
    if arguments.only != "memory":
        time_jobs(problems, arguments.rounds)
    if arguments.only != "jobs":
        weigh_documents(problems)


if __name__ == "__main__":
    main()
