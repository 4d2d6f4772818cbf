"""Average link against connected components and against the optima, each at its own threshold.

usage: python benchmarks/cross_document.py FOLDER OUT [--only NAME ...]

FOLDER has tables of scores, NAME.csv, each with its key, NAME-key.csv, gzipped or not. With NAME-dev and NAME-test,
thresholds are chosen for CoNLL F on dev. Any other table counts as records: its thresholds are chosen for pairwise F,
by cross-validation over its parts. Singletons count, and no constraint is set.
"""

import argparse
from pathlib import Path

from tables import publish

import coref_opt as co

BASELINE = "average-link"
DECODERS = {
    "connected components": ("average", "aggressive-merge"),
    "optimum under `all`": ("all", "exact"),
    "average link": ("average", BASELINE),
    "optimum under `average`": ("average", "exact"),
}
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def table_names(folder):
    """Return the names of the tables that have a key, but for those that only serve as dev."""
    names = [path.name.partition("-key.csv")[0] for path in sorted(folder.glob("*-key.csv*"))]
    return [name for name in names if not name.endswith("-dev")]


def compared(folder, name, objective, time_limit):
    [scores] = folder.glob(f"{name}.csv*")
    [key] = folder.glob(f"{name}-key.csv*")
    problems = co.read_problems(scores, objective=objective, gold=key)
    return co.compare(problems, ["exact"], singletons="keep", time_limit=time_limit)


def swept(folder, name, objective, time_limit):
    solvers = [solver for own, solver in DECODERS.values() if own == objective]
    results = compared(folder, name, objective, time_limit)
    if not name.endswith("-test"):
        return co.sweep_thresholds(results, solvers, thresholds=THRESHOLDS, metric="pairs")
    dev = compared(folder, f"{name.removesuffix('-test')}-dev", objective, time_limit)
    return co.sweep_thresholds(results, solvers, thresholds=THRESHOLDS, tune_on=dev)


def points(estimate):
    return estimate.times(100)._asdict()


def lead_over_baseline(sweep, solver):
    """Return the paired difference in the F that was tuned. Only solvers of one sweep have one."""
    for contrast in sweep.differences:
        if (contrast.first, contrast.second) == (solver, BASELINE):
            return points(contrast.held_out)
        if (contrast.first, contrast.second) == (BASELINE, solver):
            value, low, high, p = contrast.held_out
            return points(contrast.held_out._replace(value=-value, low=-high, high=-low, p=p))
    return "–"


def row(decoder, sweep, solver):
    tuned = sweep.solvers[solver]
    cells = {
        "decoder": decoder,
        "threshold": f"{tuned.best:g}",
        "CoNLL F": points(tuned.f1["conll"]),
        "pairwise F": points(tuned.f1["pairs"]),
        f"less average link, in {sweep.metric}": lead_over_baseline(sweep, solver),
        "runs without proof": sweep.unsettled.get(solver, 0),
    }
    if sweep.is_tuned_on_dev:
        cells |= {"cost": tuned.cost, "gap": tuned.gap}
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="tables of scores, and their keys")
    parser.add_argument("out", type=Path, help="the folder for tables.md and tables.json")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="such as ecb-test")
    parser.add_argument("--time-limit", type=float, default=60, help="seconds for each solver and threshold")
    arguments = parser.parse_args()
    known = table_names(arguments.folder)
    names = arguments.only or known
    if not known or not set(names) <= set(known):
        parser.error(f"the tables with a key in {arguments.folder} are: {', '.join(known) or 'none'}")

    tables = {}
    for name in names:
        sweeps = {
            objective: swept(arguments.folder, name, objective, arguments.time_limit)
            for objective in ("average", "all")
        }
        tables[name] = [row(decoder, sweeps[objective], solver) for decoder, (objective, solver) in DECODERS.items()]
    arguments.out.mkdir(parents=True, exist_ok=True)
    publish(tables, arguments.out)


if __name__ == "__main__":
    main()
