"""All solvers side by side on one core, with an outside peer, and what each ingredient of `balas` buys.

usage: python benchmarks/solvers.py PROBLEMS... [--objectives positive all] [--ingredients] [--out DIR]

PROBLEMS is a problem file, or a folder of CP-Lib files. The peer needs `pip install '.[benchmarks]'`.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import statistics
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np

import coref_opt as co
from coref_opt.api.compiling import compile_ahead
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.result import judge
from coref_opt.solvers.exact import balas
from coref_opt.solvers.graphs.branch_and_bound import Ingredients

SOLVERS = ["exact", "balas", "ilp", "local-search", "peer", "beam", "beam-strict", "balas-first"]


def peer(problem: co.Problem) -> co.Result:
    """Run bioimage-cpp's greedy contraction plus Kernighan–Lin.

    It knows no constraints, so an exclusive pair gets a weight that nothing outweighs. To be fair to it, that
    is done outside its time, and only within components of links.
    """
    from bioimage_cpp.graph import UndirectedGraph, multicut

    edges, size = problem.edges, problem.mentions
    weights = np.zeros((size, size))
    weights[edges.left, edges.right] = (edges.apart - edges.together) / 1e6
    exclusive, barrier = set(problem.exclusive), -1 - weights.clip(min=0).sum()
    within = [pair for group in co.solve(problem, "aggressive-merge").clusters for pair in combinations(group, 2)]
    for i, j in within:
        if (i, j) in exclusive or any(c[i] and c[j] and set(c[i]).isdisjoint(c[j]) for c in problem.agree.values()):
            weights[i, j] = barrier
    ends = np.array([pair for pair in within if weights[pair]], np.uint64).reshape(-1, 2)
    costs = weights[ends[:, 0], ends[:, 1]]
    method = multicut.ChainedMulticutSolvers([multicut.GreedyAdditiveMulticut(), multicut.KernighanLinMulticut()])
    start = time.perf_counter()
    labels = method.optimize(multicut.MulticutObjective(UndirectedGraph.from_edges(size, ends), costs))
    return judge(problem, clusters_of(labels), seconds=time.perf_counter() - start)


def run_baseline(script: Path, source: Path, objective: str, limit: float) -> dict[str, co.Result]:
    output = subprocess.check_output([sys.executable, script, source, objective, str(limit)], text=True)
    rows = map(json.loads, output.splitlines())
    return {r["id"]: co.Result(r["status"], r["clusters"], r["cost"], r["bound"], r["seconds"]) for r in rows}


def print_comparison(results: dict[str, dict[str, co.Result]], left_out: list[str]) -> None:
    ids = [name for name in results["exact"] if name not in left_out]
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
        if name in left_out or result.status != "optimal":
            print(f"{name}: exact is {result.status} at {result.cost}, bound {result.bound}, {result.seconds:.2f} s")


def print_ingredients(problems: list[co.Problem], limit: float) -> None:
    print("\n| balas without | proved | total s | ÷ full |\n" + "| --- " * 4 + "|")
    full = None
    for dropped in (None, *Ingredients._fields):
        uses = Ingredients(**({dropped: type(Ingredients._field_defaults[dropped])(0)} if dropped else {}))
        seconds = proved = 0
        for problem in problems:
            start = time.perf_counter()
            outcome = balas(problem, start + limit, uses)
            seconds += time.perf_counter() - start
            proved += judge(problem, clusters_of(outcome.labels), bound_units=outcome.bound).status == "optimal"
        full = full or seconds
        print(f"| {dropped or 'nothing'} | {proved} | {seconds:.2f} | {seconds / full:.1f} |", flush=True)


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
    parser.add_argument("--solvers", nargs="+", default=SOLVERS, help="exact always runs, as the yardstick")
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--baseline", type=Path, help="a script that takes PROBLEMS OBJECTIVE SECONDS and prints rows")
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="ID", help="report these apart from the totals")
    parser.add_argument("--ingredients", type=float, nargs="?", const=1.0, metavar="SECONDS", help="limit for each")
    parser.add_argument("--out", type=Path, help="a folder for the rows")
    arguments = parser.parse_args()
    compile_ahead()
    for source in arguments.sources:
        for objective in arguments.objectives:
            files = sorted(source.glob("*.txt")) if source.is_dir() else [source]
            problems = [problem for file in files for problem in co.read_problems(file, objective=objective)]
            results = {
                solver: {
                    p.id: peer(p) if solver == "peer" else co.solve(p, solver, time_limit=arguments.time_limit)
                    for p in problems
                }
                for solver in dict.fromkeys(["exact", *arguments.solvers])
            }
            if arguments.baseline:
                results["baseline"] = run_baseline(arguments.baseline, source, objective, arguments.time_limit)
            print(f"\n## {source.name}, {objective}\n")
            print_comparison(results, arguments.leave_out)
            if arguments.ingredients:
                print_ingredients([p for p in problems if p.id not in arguments.leave_out], arguments.ingredients)
            if arguments.out:
                save(results, objective, arguments.out / f"{source.name.split('.')[0]}-{objective}.jsonl")


if __name__ == "__main__":
    main()
