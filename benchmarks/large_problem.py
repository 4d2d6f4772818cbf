"""How `compare` grows from one table of records to ten copies of it, and what a second job buys.

usage: python benchmarks/large_problem.py SCORES KEY [--threshold T]

Both are CSV files with a header. The last two columns of SCORES are the ids; KEY has the id, then the cluster.
"""

import argparse
import csv
import gzip
import json
import tempfile
from pathlib import Path

from parallel import watch

from coref_opt.api.compiling import compile_ahead

OPTIONS = ("--objective", "average", "--solvers", "average-link,exact", "--singletons", "keep", "--time-limit", "600")


def write_copies(source, target, copies):
    """Repeat a table, with the number of the copy before each of its last two cells."""
    with (gzip.open if source.suffix == ".gz" else open)(source, "rt", newline="") as file:
        header, *rows = csv.reader(file)
    with target.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for copy in range(copies):
            writer.writerows([*rest, f"{copy}-{one}", f"{copy}-{other}"] for *rest, one, other in rows)
    return target


def run(scores, key, threshold, jobs):
    """Print the figures of one whole command, from its start to the written report."""
    out = scores.with_name(f"{scores.stem}-{jobs}-jobs")
    measured = watch(scores, out, "--gold", key, "--threshold", threshold, "--jobs", str(jobs), *OPTIONS)
    totals = json.loads((out / "summary.json").read_text())["totals"].values()
    # The problems are saved just before the solving, and the rows just after they are scored.
    [problems] = out.glob("*problems.*")
    stage = (out / "results.jsonl").stat().st_mtime - problems.stat().st_mtime
    print(
        f"{scores.stem}, --jobs {jobs}: {measured.seconds:.1f} s in all, {stage:.1f} s to solve and score, "
        f"{sum(own['seconds'] for own in totals):.1f} s in the solvers; "
        f"{measured.main_megabytes:.0f} MB, or {measured.all_megabytes:.0f} MB with the workers; "
        f"report {(out / 'report.html').stat().st_size / 1e3:.0f} kB; costs {[own['cost'] for own in totals]}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scores", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--threshold", default="0.5")
    arguments = parser.parse_args()
    compile_ahead()
    with tempfile.TemporaryDirectory() as folder:
        for copies, job_counts in ((1, [1]), (10, [1, 2])):
            scores = write_copies(arguments.scores, Path(folder, f"{copies}-copies.csv"), copies)
            key = write_copies(arguments.key, Path(folder, f"{copies}-keys.csv"), copies)
            for jobs in job_counts:
                run(scores, key, arguments.threshold, jobs)


if __name__ == "__main__":
    main()
