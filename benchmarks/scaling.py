"""How time and memory grow with the length of one document.

usage: python benchmarks/scaling.py [--sizes 5000 50000] [--solvers exact beam] [--seed 0]
"""

from __future__ import annotations

import argparse
import multiprocessing
import random
import resource
from concurrent.futures import ProcessPoolExecutor

import coref_opt as co
from coref_opt.api.compiling import compile_ahead

WINDOW = 12  # mentions; about three sentences
REPEATS = 3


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 50_000])
    parser.add_argument("--solvers", nargs="+", default=["exact", "beam"])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    compile_ahead()
    print("| solver | objective | mentions | status | seconds | growth | peak MB | growth |\n" + "| --- " * 8 + "|")
    for solver in arguments.solvers:
        for objective in ("positive", "all"):
            first = None
            for size in arguments.sizes:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    status, seconds, memory = fresh.submit(measure, size, arguments.seed, solver, objective).result()
                first = first or (seconds, memory)
                growth = f"{seconds:.3f} | {seconds / first[0]:.1f} | {memory:.0f} | {memory / first[1]:.1f}"
                print(f"| {solver} | {objective} | {size:,} | {status} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
