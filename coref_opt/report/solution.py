"""What `solve` found, in a few lines."""

from __future__ import annotations

from collections.abc import Sequence

from coref_opt.analysis.wording import amount, counted
from coref_opt.comparison.rows import Row
from coref_opt.comparison.settings import Settings
from coref_opt.metrics.scores import Scores
from coref_opt.problem.result import Status


def solution_lines(rows: Sequence[Row], settings: Settings) -> list[str]:
    """Describe one solver's rows, each of which has a clustering."""
    sizes = [len(cluster) for row in rows for cluster in row.clusters or ()]
    cost = sum(row.cost or 0 for row in rows)
    pricing = "" if settings.has_only_weights else f" under {settings.objective} at threshold {settings.threshold:g}"
    lines = [
        f"{counted(sum(sizes), 'mention')} of {counted(len(rows))} are in {counted(len(sizes), 'cluster')}, "
        f"{sizes.count(1):,} of them singletons.",
        f"The cost{pricing} is {amount(cost)}. {_verdict(rows, cost)}",
    ]
    if scores := [row.scores for row in rows if row.scores is not None]:
        singletons = "with" if settings.singletons == "keep" else "without"
        lines.append(
            f"CoNLL F against the key is {amount(100 * sum(scores, Scores()).conll)}, {singletons} singletons."
        )
    return lines


def _verdict(rows: Sequence[Row], cost: float) -> str:
    """Say whether the cost is proved to be the least, or how far it may be from that."""
    statuses = [row.status for row in rows]
    if broken := statuses.count(Status.INCONSISTENT):
        return f"The clusters break a constraint in {counted(broken)}."
    proved = statuses.count(Status.OPTIMAL)
    if proved == len(rows):
        return "It is proved optimal."
    if all(row.bound is None for row in rows):
        return f"It is not proved optimal: {rows[0].solver} gives no bound."
    bound = sum(row.bound or 0 for row in rows)  # No cost is below 0.
    where = f" in {len(rows) - proved:,} of the documents" if proved else ""
    share = f" ({amount(100 * (cost - bound) / cost)}%)" if cost else ""
    return f"It is not proved optimal{where}, but at most {amount(cost - bound)}{share} above the optimum."
