"""Large problems: growth with a document's length, time limits on awkward shapes, and the gap on linked records.

usage: python benchmarks/scaling.py [--sizes 5000 50000] [--solvers exact beam] [--seed 0]
       python benchmarks/scaling.py --limits [SHAPE ...] [--solvers ...] [--anchors]
       python benchmarks/scaling.py --alternatives [--sizes 5000 50000]
       python benchmarks/scaling.py --records PROBLEMS
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import random
import resource
import time
from concurrent.futures import ProcessPoolExecutor

from shapes import SHAPES, novel

import coref_opt as co
from coref_opt.api.compiling import compile_ahead

WINDOW = 12  # mentions; about three sentences
REPEATS = 3
BEST = 16  # the k of `k_best`
ALL_SOLVERS = (
    *("exact", "balas", "ilp", "ilp-full", "ilp-full:backend=cp-sat", "local-search", "beam", "beam-strict"),
    *("balas-first", "left-to-right", "average-link", "aggressive-merge", "best-first", "closest-first"),
    *("k_best", "margins"),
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


def attempt(problem: co.Problem, solver: str, time_limit: float) -> str:
    """Run a solver, `k_best` or `margins`, and say how far it came."""
    try:
        if solver == "k_best":
            return f"{len(co.k_best(problem, BEST, time_limit=time_limit))} listed"
        if solver == "margins":
            margins = co.margins(problem, time_limit=time_limit)
            return f"{len(margins) - len(margins.unproved):,} of {len(margins):,} proved"
        return co.solve(problem, solver, time_limit=time_limit).status
    except co.InputError:
        return "refused"


def alternatives(sizes: list[int], seed: int) -> None:
    """Print how the CPU time of `k_best` and `margins` grows with the length of a novel."""
    print("| call | mentions | result | seconds | growth |\n" + "| --- " * 5 + "|")
    for call in ("k_best", "margins"):
        attempt(novel(1000, seed), call, math.inf)
        first = None
        for size in sizes:
            problem = novel(size, seed)
            start = time.process_time()
            result = attempt(problem, call, math.inf)
            seconds = time.process_time() - start
            first = first or seconds
            print(f"| {call} | {size:,} | {result} | {seconds:.2f} | {seconds / first:.1f} |", flush=True)


def limits(shapes: list[str], solvers: list[str], seed: int, with_anchors: bool) -> None:
    """Print the seconds of the whole call under a limit of 1 s, which makes them ratios to that limit."""
    print("| shape | " + " | ".join(solvers) + " |\n" + "| --- " * (len(solvers) + 1) + "|")
    for shape in shapes:
        problem, cells = SHAPES[shape](random.Random(seed)), []
        if with_anchors:
            problem = problem.replace(need_anchor=[mention for mention in range(problem.mentions) if mention % 3 < 2])
        for solver in solvers:
            attempt(long_document(50, seed), solver, 1)
            start = time.perf_counter()
            status = attempt(problem, solver, 1)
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
    parser.add_argument("--alternatives", action="store_true", help="time k_best and margins on novels of --sizes")
    parser.add_argument("--records", metavar="PROBLEMS")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    compile_ahead()
    if arguments.limits is not None:
        limits(
            arguments.limits or list(SHAPES), arguments.solvers or list(ALL_SOLVERS), arguments.seed, arguments.anchors
        )
    elif arguments.alternatives:
        alternatives(arguments.sizes, arguments.seed)
    elif arguments.records:
        records(arguments.records)
    else:
        growth(arguments.sizes, arguments.solvers or ["exact", "beam"], arguments.seed)


if __name__ == "__main__":
    main()
