"""Reading a table of scores, and building its problem file, against pandas.

    python benchmarks/score_table.py pairs/historical.csv.gz [--copies 10]

The table's last two columns must be ids. Each job runs in a process of its own. Times are the least CPU time of the
repeats, without imports.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pyarrow.compute
import pyarrow.csv  # noqa: F401  The reader imports these two late.

from coref_opt import read_problems, write_problems


def pandas_reads(table, folder):
    pd.read_csv(table)


def pandas_reads_and_numbers_the_ids(table, folder):
    frame = pd.read_csv(table)
    pd.factorize(pd.concat([frame.iloc[:, -2], frame.iloc[:, -1]]))


def pandas_reads_and_writes(table, folder):
    pd.read_csv(table).to_csv(folder / "out.csv", index=False)


def we_read(table, folder):
    list(read_problems(table))


def we_read_and_write(table, folder):
    write_problems(read_problems(table), folder / "out.jsonl")


def write_copies(table, folder, copies):
    frame = pd.read_csv(table, dtype=str)
    ids = frame.columns[-2:]
    parts = [frame.assign(**{name: frame[name] + chr(ord("a") + copy) for name in ids}) for copy in range(copies)]
    pd.concat(parts).to_csv(folder / "copies.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1})


def measured(job, *arguments):
    """Return the job's CPU seconds, and the most megabytes that its process held."""
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(job, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, job, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = arguments.table
        if arguments.copies > 1:
            in_new_process(write_copies, table, folder, arguments.copies)
            table = folder / "copies.csv.gz"
        for job in (
            pandas_reads,
            pandas_reads_and_numbers_the_ids,
            pandas_reads_and_writes,
            we_read,
            we_read_and_write,
        ):
            seconds, megabytes = min(in_new_process(job, table, folder) for _ in range(arguments.repeats))
            print(f"{job.__name__.replace('_', ' '):34} {seconds:6.2f} s {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
