"""The best clustering of a component that is known so far, and the annealing that looks for a better one.

A clustering's *gain* is the weight within its clusters. A *part* is the component's graph, with the best gain and upper
bound known. `merged_into` holds the clustering of the whole problem as a union–find forest, in which the component's
nodes go by their `names`.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.dense.annealing import anneal
from coref_opt.solvers.dense.matrix import matrix_of
from coref_opt.solvers.graphs.branch_and_bound import Part

_SWEEPS_NEAR_A_START = 10
_MOST_MOVES = 1_000_000  # that are tried in one run of the annealing
_MORE_WORK_AFTER_SUCCESS = 8  # After annealing has found a better solution, it next gets so many times the work.


class Incumbent:
    """One incumbent serves all searches on a component's matrix. It writes each better clustering into `merged_into`.

    Its gain, like the matrix, is in *steps* of the weights' greatest common divisor.
    """

    def __init__(self, part: Part, merged_into: Ints, deadline: float) -> None:
        self.matrix, self.step = matrix_of(part.graph)
        self.gain = part.gain // self.step
        self.random = np.random.default_rng(0)
        self._names = part.graph.names
        self._merged_into = merged_into
        self._deadline = deadline
        self._annealing_pays = False
        if part.gain < 0:  # Singletons gain 0, and are consistent where there are no needs.
            self.keep_if_better(np.arange(len(self._names)))

    def labels(self) -> Ints:
        """Return a label for each node: its root in the union–find forest `merged_into`."""
        labels = self._names
        while (self._merged_into[labels] != labels).any():
            labels = self._merged_into[labels]
        return labels

    def resume_from(self, part: Part) -> int:
        """Take note of any better solution from a search on the graph. Return the part's upper bound in steps."""
        self.gain = max(self.gain, part.gain // self.step)
        return part.upper_bound // self.step

    def report(self, part: Part, upper_bound: int) -> Part:
        """Return the part with the incumbent's gain, and with this upper bound in steps if it is tighter."""
        return Part(part.graph, self.gain * self.step, min(part.upper_bound, upper_bound * self.step))

    def keep_if_better(self, labels: Ints) -> None:
        """Make a clustering the incumbent if it gains more. Each node is then merged into the first of its cluster."""
        gain = self.matrix.gain_of(labels)
        if gain > self.gain:
            self.gain = gain
            first_of_cluster = (labels[:, None] == labels).argmax(axis=1)
            self._merged_into[self._names] = self._names[first_of_cluster]

    def improve_on(self, labels: Ints) -> None:
        """Look for a better clustering near this one, which may join forbidden pairs."""
        improved = anneal(self.matrix, labels, _SWEEPS_NEAR_A_START, self.random, self._deadline, is_hot=False)
        self.keep_if_better(improved)

    def search_afresh(self, work: int, upper_bound: int) -> None:
        """Anneal from a hot start, with about so many cells of the matrix seen, or until the gain meets the bound."""
        gain_before = self.gain
        if self._annealing_pays:
            work *= _MORE_WORK_AFTER_SUCCESS
        size = len(self._names)
        sweeps = max(min(work // size**2, _MOST_MOVES // size), 1)
        runs = max(work // (sweeps * size**2), 1)
        for _ in range(runs):
            if self.gain == upper_bound or is_past(self._deadline):
                break
            self.keep_if_better(anneal(self.matrix, np.arange(size), sweeps, self.random, self._deadline, is_hot=True))
        self._annealing_pays = self.gain > gain_before
