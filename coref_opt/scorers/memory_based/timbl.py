"""The same classifier, run by the real TiMBL (Daelemans and others), which must be installed."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from coref_opt.linguistics.discourse import Discourse
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Ints
from coref_opt.scorers.memory_based.ib1 import Memory, distinct_rows
from coref_opt.scorers.memory_based.scorer import Ib1
from coref_opt.scorers.protocols import ScoredPairs

# TiMBL learns anew each time it starts.
_DOCUMENTS_A_RUN = 50
_CLASS_COUNT = re.compile(r"([01]) ([\d.e+]+)")


class Timbl(Ib1):
    """Training only stores the instances, so nothing but scoring needs the program."""

    def score_each(self, discourses: Iterable[Discourse]) -> Iterator[ScoredPairs]:
        waiting = iter(discourses)
        while batch := list(islice(waiting, _DOCUMENTS_A_RUN)):
            yield from self._score_together(batch)

    def _class_counts(self, vectors: Ints) -> Ints:
        return timbl_class_counts(self.memory, vectors, self.settings.k)


def timbl_class_counts(memory: Memory, vectors: Ints, k: int) -> Ints:
    """Return for each vector the negative and the positive instances that TiMBL finds nearest."""
    queries, inverse = distinct_rows(vectors)
    with TemporaryDirectory(prefix="coref-opt-") as name:
        folder = Path(name)
        write_timbl_files(memory, queries, folder)
        run_timbl(folder, k)
        counts = read_class_counts(folder, len(queries))
    return counts[inverse]


def write_timbl_files(memory: Memory, queries: Ints, folder: Path) -> None:
    """Write `train` and `test`, with values renumbered from 0 to keep the lines short."""
    rows = np.concatenate([memory.vectors, queries])
    rows = np.column_stack([np.unique(column, return_inverse=True)[1] for column in rows.T])
    known, asked = np.split(rows, [len(memory.vectors)])
    labelled = np.column_stack([known.repeat(2, axis=0), np.tile([0, 1], len(known))])
    np.savetxt(folder / "train", labelled.repeat(memory.counts.ravel(), axis=0), fmt="%d")
    np.savetxt(folder / "test", np.column_stack([asked, np.zeros(len(asked))]), fmt="%d")


def run_timbl(folder: Path, k: int) -> None:
    program = shutil.which("timbl")
    if program is None:
        raise InputError(
            "the program timbl is not installed: install it (on Debian, `apt install timbl`), "
            "or train with --scorer ib1, which gives the same scores"
        )
    options = ["-f", "train", "-t", "test", "-o", "out", "-F", "Columns", "-k", str(k), "+v", "db+s"]
    done = subprocess.run([program, *options], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode or not (folder / "out").exists():
        raise ChildProcessError(f"TiMBL failed (status {done.returncode}): {' '.join(done.stderr.split())}")


def read_class_counts(folder: Path, queries: int) -> Ints:
    lines = (folder / "out").read_text().splitlines()
    # TiMBL skips a line that it cannot read, and still exits with 0.
    if len(lines) != queries:
        raise ChildProcessError(f"TiMBL classified {len(lines)} of {queries} pairs")
    counts = np.zeros((queries, 2), np.int64)
    for row, line in zip(counts, lines, strict=True):
        for label, count in _CLASS_COUNT.findall(line.partition("{")[2]):
            row[int(label)] = round(float(count))
    if not counts.any(axis=1).all():
        raise ChildProcessError("TiMBL printed no class counts for some pairs")
    return counts
