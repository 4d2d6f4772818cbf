"""Seeded problems, and ways to watch a run from outside."""

import json
import random
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import combinations

import psutil

from coref_opt import Problem

COMMAND = [sys.executable, "-c", "from coref_opt.cli.app import main; main()"]

# Joining 1 with 2 and 3 costs 1 + 0.1 + 0.1 + 0.2 = 1.4. A greedy search takes the link 0-1 first, and
# pays 0.9 + 0.9 + 0.2 = 2.0. Joining all costs 0.4, but breaks both constraints.
TRAP = Problem(
    4,
    pairs=[(0, 1, 1.0), (1, 2, 0.9), (1, 3, 0.9), (2, 3, 0.8)],
    exclusive=[(0, 2), (0, 3)],
    gold=[[0], [1, 2, 3]],
    id="trap",
)
INFEASIBLE = Problem(2, pairs=[(0, 1, 0.9)], exclusive=[(0, 1)], must_link=[(0, 1)], id="infeasible")


def random_problems(count, mentions=8, seed=0):
    rng = random.Random(seed)
    for number in range(count):
        pairs = [(i, j) for i, j in combinations(range(mentions), 2) if j - i <= 3]
        entities = [rng.randrange(3) for _ in range(mentions)]
        yield Problem(
            mentions,
            pairs=[(i, j, round(rng.random(), 3)) for i, j in pairs],
            exclusive=rng.sample(pairs, mentions // 2),
            gold=[[m for m in range(mentions) if entities[m] == entity] for entity in set(entities)],
            id=f"doc-{number}",
        )


def hard_problem(mentions=60):
    """Dense random weights, which no solver proves within the time of a test."""
    rng = random.Random(0)
    weights = [(i, j, rng.choice([-1, 1])) for i, j in combinations(range(mentions), 2)]
    return Problem(mentions, weights=weights, id="hard")


def timeless(rows):
    return [(row if isinstance(row, dict) else row.to_dict()) | {"seconds": None, "uncompiled": None} for row in rows]


def stored_rows(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def lines_written(folder):
    try:
        return (folder / "results.jsonl").read_bytes().count(b"\n")
    except FileNotFoundError:
        return 0


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_until(condition, seconds=240):
    """Wait for `condition` to hold. The limit allows for compilation on a busy machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.005)
    return value


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def started(*command, **options):
    """Start a process, and leave neither it nor its children behind."""
    with psutil.Popen([str(word) for word in command], **{"stdout": subprocess.DEVNULL, **options}) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
