"""Large problems: growth with a document's length, time limits on awkward shapes, and the gap on linked records.

usage: python benchmarks/scaling.py [--sizes 5000 50000] [--solvers exact beam] [--seed 0]
       python benchmarks/scaling.py --limits [SHAPE ...] [--solvers ...] [--anchors]
       python benchmarks/scaling.py --records PROBLEMS
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import random
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from typing import Any

import coref_opt as co
from coref_opt.api.compiling import compile_ahead

WINDOW = 12  # mentions; about three sentences
REPEATS = 3
LEAVES, CHAIN, SIDE, DENSE, LONE = 60_000, 100_000, 300, 1000, 1_000_000
ALL_SOLVERS = (
    *("exact", "balas", "ilp", "ilp-full", "ilp-full:backend=cp-sat", "local-search", "beam", "beam-strict"),
    *("balas-first", "left-to-right", "aggressive-merge", "best-first", "closest-first"),
)


def long_document(mentions: int, seed: int) -> co.Problem:
    """A text whose entities come and go, scored within a window by a classifier that errs now and then."""
    draw = random.Random(seed)
    entity_of: list[int] = []
    gender_of: list[str] = []
    genders, pairs, exclusive = [], [], []
    for j in range(mentions):
        if j and draw.random() < 0.7:
            entity_of.append(entity_of[max(0, j - 1 - int(draw.expovariate(1 / 5)))])
        else:
            entity_of.append(len(gender_of))
            gender_of.append(draw.choice(["Masc", "Fem", "Neut"]))
        genders.append(gender_of[entity_of[j]] if draw.random() < 0.7 else None)
        for i in range(max(0, j - WINDOW), j):
            corefer = entity_of[i] == entity_of[j]
            if not corefer and i // 3 == j // 3:  # the same clause
                exclusive.append((i, j))
            elif None in (genders[i], genders[j]) or genders[i] == genders[j]:
                pairs.append((i, j, round(draw.betavariate(4, 2) if corefer else draw.betavariate(1, 6), 3)))
    return co.Problem(mentions, pairs=pairs, exclusive=exclusive, agree={"gender": genders})


def measure(mentions: int, seed: int, solver: str, objective: str) -> tuple[str, float, float]:
    """Return the status, the best time of a few runs, and this process's peak memory in MB."""
    problem = long_document(mentions, seed).with_objective(objective)
    results = [co.solve(problem, solver) for _ in range(REPEATS)]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return results[0].status, min(result.seconds for result in results), megabytes


def growth(sizes: list[int], solvers: list[str], seed: int) -> None:
    print("| solver | objective | mentions | status | seconds | growth | peak MB | growth |\n" + "| --- " * 8 + "|")
    for solver in solvers:
        for objective in ("positive", "all"):
            first = None
            for size in sizes:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    status, seconds, memory = fresh.submit(measure, size, seed, solver, objective).result()
                first = first or (seconds, memory)
                cells = f"{seconds:.3f} | {seconds / first[0]:.1f} | {memory:.0f} | {memory / first[1]:.1f}"
                print(f"| {solver} | {objective} | {size:,} | {status} | {cells} |", flush=True)


def linked(draw: random.Random, pairs: list[tuple[int, int]], least: float, **constraints: Any) -> co.Problem:
    scored = [(i, j, round(draw.uniform(least, 1), 4)) for i, j in pairs]
    return co.Problem(max(map(max, pairs)) + 1, pairs=scored, objective="all", **constraints)


def random_genders(draw: random.Random, mentions: int) -> dict[str, list[str | None]]:
    return {"gender": [None, *draw.choices(["Masc", "Fem", None], k=mentions - 1)]}


def sources(draw: random.Random, count: int) -> dict[str, list[int | None]]:
    return {"source": [draw.randrange(count) if draw.random() < 0.7 else None for _ in range(LEAVES + 1)]}


def spokes() -> list[tuple[int, int]]:
    return [(0, leaf + 1) for leaf in range(LEAVES)]


def grid() -> list[tuple[int, int]]:
    return [(i, i + 1) for i in range(SIDE**2) if (i + 1) % SIDE] + [(i, i + SIDE) for i in range(SIDE**2 - SIDE)]


SHAPES: dict[str, Callable[[random.Random], co.Problem]] = {
    "hub-agree": lambda draw: linked(draw, spokes(), 0.5, agree=random_genders(draw, LEAVES + 1)),
    "hub-distinct": lambda draw: linked(draw, spokes(), 0.5, distinct=sources(draw, 3)),
    "hub-many-sources": lambda draw: linked(draw, spokes(), 0.5, distinct=sources(draw, LEAVES)),
    "chain": lambda draw: linked(draw, [(i, i + 1) for i in range(CHAIN - 1)], 0.5, agree=random_genders(draw, CHAIN)),
    "grid": lambda draw: linked(draw, grid(), 0.2, agree=random_genders(draw, SIDE**2)),
    "dense": lambda draw: linked(draw, list(combinations(range(DENSE), 2)), 0),
    "lone": lambda draw: linked(draw, [(0, LONE - 1)], 0.5),
}


def limits(shapes: list[str], solvers: list[str], seed: int, with_anchors: bool) -> None:
    """Print the seconds of the whole call to `solve` under a limit of 1 s, which makes them ratios to that limit."""
    print("| shape | " + " | ".join(solvers) + " |\n" + "| --- " * (len(solvers) + 1) + "|")
    for shape in shapes:
        problem, cells = SHAPES[shape](random.Random(seed)), []
        if with_anchors:
            problem = problem.replace(need_anchor=[mention for mention in range(problem.mentions) if mention % 3 < 2])
        for solver in solvers:
            co.solve(long_document(50, seed), solver)
            start = time.perf_counter()
            status = co.solve(problem, solver, time_limit=1).status
            cells.append(f"{time.perf_counter() - start:.1f} {status}")
        print(f"| {shape} | {' | '.join(cells)} |", flush=True)


def records(path: str) -> None:
    """Solve a problem that has `distinct` for 30 s, as it is and with that rule written as `agree`."""
    problem = next(iter(co.read_problems(path)))
    # An attribute for each source, in which no two of its records agree.
    agree = {
        f"{name} {source}": [record if own == source else None for record, own in enumerate(column)]
        for name, column in problem.distinct.items()
        for source in dict.fromkeys(column)
        if source is not None
    }
    print("| rule | status | seconds | cost | bound | cost ÷ bound | local-search ÷ bound |\n" + "| --- " * 7 + "|")
    for rule, stated in (("distinct", problem), ("agree", problem.replace(distinct=None, agree=agree))):
        best, quick = co.solve(stated, time_limit=30), co.solve(stated, "local-search", time_limit=30)
        ratios = " | ".join(f"{(found.cost or math.nan) / (best.bound or math.nan):.6f}" for found in (best, quick))
        print(f"| {rule} | {best.status} | {best.seconds:.1f} | {best.cost} | {best.bound} | {ratios} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 50_000])
    parser.add_argument("--solvers", nargs="+", default=[])
    parser.add_argument("--limits", nargs="*", choices=SHAPES, metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--anchors", action="store_true", help="with --limits: two mentions in three need an anchor")
    parser.add_argument("--records", metavar="PROBLEMS")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    compile_ahead()
    if arguments.limits is not None:
        limits(
            arguments.limits or list(SHAPES), arguments.solvers or list(ALL_SOLVERS), arguments.seed, arguments.anchors
        )
    elif arguments.records:
        records(arguments.records)
    else:
        growth(arguments.sizes, arguments.solvers or ["exact", "beam"], arguments.seed)


if __name__ == "__main__":
    main()
