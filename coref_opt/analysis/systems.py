"""Several systems on one key: intervals for each, and tests between every two."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.significance import f1_differences, f1_intervals, resample_scores
from coref_opt.metrics.scores import Scores


class Contest(NamedTuple):
    """`f1` is by system and metric. `differences` has a later system's F less an earlier one's, by the two names."""

    totals: dict[str, Scores]
    f1: dict[str, dict[str, Estimate]]
    differences: dict[tuple[str, str], dict[str, Estimate]]
    of_parts: bool  # The parts of one large problem were resampled, and not documents.

    def to_dict(self, fields: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
        """Return what `coref-opt score --json` prints of several systems, given what it prints of each alone."""
        intervals = {name: {metric: [f.low, f.high] for metric, f in own.items()} for name, own in self.f1.items()}
        return {
            "systems": {name: {**fields[name], "intervals": intervals[name]} for name in self.totals},
            "differences": [
                {"system": system, "against": other, **{metric: change._asdict() for metric, change in changes.items()}}
                for (system, other), changes in self.differences.items()
            ],
        }


def compare_systems(systems: Mapping[str, Sequence[Scores]]) -> Contest:
    """Each system has the scores of the same documents, in the same order."""
    sums = dict(zip(systems, resample_scores(list(systems.values())), strict=True))
    return Contest(
        {name: sum(documents, Scores()) for name, documents in systems.items()},
        {name: f1_intervals(own) for name, own in sums.items()},
        {(later, earlier): f1_differences(sums[later], sums[earlier]) for earlier, later in combinations(systems, 2)},
        of_parts=any(own.of_parts for own in sums.values()),
    )
