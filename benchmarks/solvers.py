"""All solvers side by side on one core, with two outside peers, and what each part of `balas` and `exact` buys.

usage: python benchmarks/solvers.py PROBLEMS... [--objectives positive all] [--ingredients] [--methods] [--out DIR]

PROBLEMS is a problem file, or a folder of CP-Lib files or PACE graphs. The peers are in peers.py, and
`kernighan-lin` needs `pip install '.[benchmarks]'`.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

from peers import PEERS

import coref_opt as co
from coref_opt.api.compiling import compile_ahead
from coref_opt.compiling.kernels import timed
from coref_opt.solvers.exact import METHODS, balas, exact
from coref_opt.solvers.graphs.branch_and_bound import Ingredients
from coref_opt.solvers.registry import judged

SOLVERS = ["exact", "balas", "ilp", "local-search", *PEERS, "beam", "beam-strict", "balas-first"]


def solve(problem: co.Problem, solver: str, time_limit: float) -> co.Result:
    return PEERS[solver](problem, time_limit) if solver in PEERS else co.solve(problem, solver, time_limit=time_limit)


def print_comparison(results: dict[str, dict[str, co.Result]]) -> None:
    ids = list(results["exact"])
    best = {
        name: min(r[name].cost for r in results.values() if r[name].status in ("optimal", "feasible")) for name in ids
    }
    reference = sum(results["exact"][name].seconds for name in ids)
    print(
        "| solver | proved | at best cost | above best | total s | ÷ exact | median ms | slowest s |\n"
        + "| --- " * 8
        + "|"
    )
    for solver, by_id in results.items():
        solved = [name for name in ids if by_id[name].status in ("optimal", "feasible")]
        seconds = [by_id[name].seconds for name in ids]
        proved = sum(by_id[name].status == "optimal" for name in ids)
        hits = sum(by_id[name].cost < best[name] + 1e-6 for name in solved)
        excess = sum(by_id[name].cost - best[name] for name in solved) / (sum(best[name] for name in solved) or 1)
        times = f"{sum(seconds):.2f} | {sum(seconds) / reference:.1f} | {1e3 * statistics.median(seconds):.2f}"
        print(f"| {solver} | {proved} | {hits} of {len(ids)} | {excess:.2%} | {times} | {max(seconds):.2f} |")
    for name, result in results["exact"].items():
        if result.status != "optimal":
            print(f"{name}: exact is {result.status} at {result.cost}, bound {result.bound}, {result.seconds:.2f} s")


def print_ingredients(problems: list[co.Problem], limit: float) -> None:
    variants = {"nothing": balas}
    for name, default in Ingredients._field_defaults.items():
        switched_off = type(default)(0)
        variants[name] = partial(balas, uses=Ingredients(**{name: switched_off}))
    print_variants("balas without", variants, problems, limit)


def print_methods(problems: list[co.Problem], limit: float) -> None:
    variants = {"nothing": exact}
    for name in METHODS:
        variants[name] = partial(exact, methods=[method for method in METHODS if method != name])
    print_variants("exact without", variants, problems, limit)


def print_variants(title: str, variants: dict[str, Callable], problems: list[co.Problem], limit: float) -> None:
    """Each variant is a function of a problem and a deadline. The first is the yardstick."""
    print(f"\n| {title} | proved | total s | ÷ full | total cost | total bound |\n" + "| --- " * 6 + "|")
    full = None
    for name, solver in variants.items():
        results = []
        for problem in problems:
            outcome, timing = timed(partial(solver, problem), limit, may_repeat=True)
            results.append(judged(problem, outcome, timing.seconds))
        proved = sum(result.status == "optimal" for result in results)
        seconds = sum(result.seconds for result in results)
        cost = sum(math.inf if result.cost is None else result.cost for result in results)
        bound = sum(result.bound or 0 for result in results)
        full = full or seconds
        print(f"| {name} | {proved} | {seconds:.2f} | {seconds / full:.1f} | {cost:.2f} | {bound:.2f} |", flush=True)


def save(results: dict[str, dict[str, co.Result]], objective: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for solver, by_id in results.items():
            for name, result in by_id.items():
                row = {"id": name, "solver": solver, "objective": objective, **dataclasses.asdict(result)}
                print(json.dumps(row), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="+", metavar="PROBLEMS")
    parser.add_argument("--objectives", nargs="+", default=["positive", "all"])
    parser.add_argument("--solvers", nargs="*", default=SOLVERS, help="exact always runs, as the yardstick")
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--ingredients", type=float, nargs="?", const=1.0, metavar="SECONDS", help="limit for each")
    parser.add_argument("--methods", type=float, nargs="?", const=5.0, metavar="SECONDS", help="limit for each")
    parser.add_argument("--out", type=Path, help="a folder for the rows")
    arguments = parser.parse_args()
    compile_ahead()
    for source in arguments.sources:
        for objective in arguments.objectives:
            files = sorted([*source.glob("*.txt"), *source.glob("*.gr")]) if source.is_dir() else [source]
            problems = [problem for file in files for problem in co.read_problems(file, objective=objective)]
            results = {
                solver: {problem.id: solve(problem, solver, arguments.time_limit) for problem in problems}
                for solver in dict.fromkeys(["exact", *arguments.solvers])
            }
            print(f"\n## {source.name}, {objective}\n")
            print_comparison(results)
            if arguments.ingredients:
                print_ingredients(problems, arguments.ingredients)
            if arguments.methods:
                print_methods(problems, arguments.methods)
            if arguments.out:
                save(results, objective, arguments.out / f"{source.name.split('.')[0]}-{objective}.jsonl")


if __name__ == "__main__":
    main()
