"""The first answer from an empty cache against one from a full cache, and the time to compile everything.

usage: python benchmarks/startup.py [--rounds N]

Every figure is of a whole process.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = ["-c", "from coref_opt.cli.app import main; main()"]
EXAMPLE = """
import coref_opt as co
problem = co.Problem(4, pairs=[(0, 1, 1.0), (1, 2, 0.9), (1, 3, 0.9), (2, 3, 0.8)], exclusive=[(0, 2), (0, 3)])
co.solve(problem), co.solve(problem, "beam", width=1)
"""
FIRST_ANSWERS = {"solving four mentions": ["-c", EXAMPLE], "`compare` on the sample": [*COMMAND, "compare"]}


class Seconds(NamedTuple):
    wall: float
    cpu: float


def run(arguments: list[str], cache: str | None = None) -> Seconds:
    """Run Python in an empty folder, and with an empty cache unless one is given."""
    with tempfile.TemporaryDirectory() as folder:
        variables = {"NUMBA_CACHE_DIR": cache or folder, "PYTHONPATH": str(CHECKOUT), "COREF_OPT_COMPILE": "auto"}
        start, before = time.perf_counter(), os.times()
        done = subprocess.run([sys.executable, *arguments], cwd=folder, env=os.environ | variables, capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Seconds(time.perf_counter() - start, cpu)


def median(runs: list[Seconds]) -> Seconds:
    return Seconds(*map(statistics.median, zip(*runs, strict=True)))


def print_row(label: str, measured: Seconds, yardstick: Seconds) -> None:
    cells = (f"{own:.1f} | {other:.1f} | {own / other:.2f}" for own, other in zip(measured, yardstick, strict=True))
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3, help="how often to time the first answers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as full:
        compiling = run([*COMMAND, "compile"], full)
        print(f"Compiling everything takes {compiling.wall:.1f} s, and {compiling.cpu:.1f} s of CPU.\n")
        print("| measure | s | against | ratio | CPU s | against | ratio |\n" + "| --- " * 7 + "|", flush=True)
        for label, program in FIRST_ANSWERS.items():
            rounds = [(run(program), run(program, full)) for _ in range(arguments.rounds)]
            print_row(f"{label}, empty cache against full", *map(median, zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
