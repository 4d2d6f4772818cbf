"""What `explain` prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coref_opt.analysis.choices import is_ranked, score_name
from coref_opt.analysis.constraints import constraint_words, mention_words
from coref_opt.analysis.explanation import ExplanationData, Link, Region, Side
from coref_opt.analysis.link_reasons import Reason
from coref_opt.analysis.wording import counted, in_full
from coref_opt.errors import printable
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status

_MENTIONS_SHOWN = 6
_CLUSTERS_SHOWN = 6
_INDENT = " " * 13
_STANDING = {
    Status.OPTIMAL: "proved optimal",
    Status.FEASIBLE: "consistent",
    Status.INCONSISTENT: "INCONSISTENT",
}


def explanation_text(explanation: ExplanationData) -> str:
    problem = explanation.problem
    blocks = [[f"{printable(problem.id)}: {counted(problem.mentions, 'mention')}"]]
    if explanation.conflict:
        heading = "No consistent clustering exists. These constraints cannot all hold:"
        blocks.append([heading, *(f"  {constraint_words(problem, each)}" for each in explanation.conflict)])
    if explanation.sides:
        blocks.append([line for side in explanation.sides for line in _side(problem, side)])
        for number, region in enumerate(explanation.regions, 1):
            blocks.append(list(_region(explanation, number, region)))
        blocks.append([_total(explanation)])
    return "\n\n".join("\n".join(lines) for lines in blocks)


def _side(problem: Problem, side: Side) -> Iterator[str]:
    yield f"{printable(side.name)} costs {in_full(side.cost)} ({_STANDING[side.status]})"
    for constraint, path, _ in side.violations:
        if constraint:
            yield f"  it breaks: {constraint_words(problem, constraint)}"
        if len(path) > 2:
            yield f"    joined by {_path(problem, path)}"


def _region(explanation: ExplanationData, number: int, region: Region) -> Iterator[str]:
    problem, names = explanation.problem, [printable(side.name) for side in explanation.sides]
    yield f"Difference {number} of {len(explanation.regions)}, in all {in_full(region.cost, '+')}"
    width = max(map(len, names))
    for name, clusters in zip(names, (region.first, region.second), strict=True):
        lines = _shortened([_cluster(problem, cluster) for cluster in clusters], _CLUSTERS_SHOWN)
        yield from (f"  {'' if place else name:{width}}  {line}" for place, line in enumerate(lines))
    for link in region.links:
        score = _score(problem, link.strength)
        pair = _path(problem, (link.left, link.right))
        yield f"{in_full(link.cost, '+'):>11}  {pair}, {score}{_margin(link)}, joined by {printable(link.joined_by)}"
        yield from (_INDENT + line for line in _reason(problem, link))
        if link.instead and link.instead.antecedent is not None:
            antecedent, other_score = mention_words(problem, link.instead.antecedent), link.instead.score
            yield f"{_INDENT}its antecedent there is {antecedent}, {_score(problem, other_score)}"
    if not region.links:
        yield "  Each mention pays the same in both." if is_ranked(problem) else "  No priced pair tells these apart."


def _score(problem: Problem, score: float | None) -> str:
    return "not scored" if score is None else f"{score_name(problem)} = {score:.6g}"


def _margin(link: Link) -> str:
    return "" if link.margin is None else f", margin {'at least ' * (not link.is_margin_proved)}{in_full(link.margin)}"


def _reason(problem: Problem, link: Link) -> Iterator[str]:
    name, (constraint, path, _) = printable(link.against), link.reason
    if link.against != link.joined_by:
        why = constraint_words(problem, constraint) if constraint else _trade(link.reason)
        yield f"{name} cuts it: {why}"
        if len(path) > 2:
            yield f"  it would join them by {_path(problem, path)}"
    elif constraint:
        yield f"{name} has to: {constraint_words(problem, constraint)}"
    else:
        yield f"it follows from {_path(problem, path)}" if path else "no path of links calls for it"


def _trade(reason: Reason) -> str:
    cost = reason.merge_cost or 0.0
    effect = "change nothing" if cost == 0 else f"{'cost' if cost > 0 else 'save'} {in_full(abs(cost))}"
    return f"no constraint asks for that, and joining the two clusters would {effect}"


def _total(explanation: ExplanationData) -> str:
    first, second = (printable(side.name) for side in explanation.sides)
    if not explanation.regions:
        return "The clusterings are the same."
    links = explanation.links
    total = in_full(round(sum(link.cost for link in links), 6), "+")
    summed = counted(len(links), "mention" if is_ranked(explanation.problem) else "pair")
    return f"Sum over {summed}: {total}, the cost of {first} less that of {second}."


def _cluster(problem: Problem, cluster: Sequence[int]) -> str:
    words = [mention_words(problem, mention) for mention in cluster]
    return "{" + ", ".join(_shortened(words, _MENTIONS_SHOWN)) + "}"


def _path(problem: Problem, mentions: Sequence[int]) -> str:
    return " - ".join(mention_words(problem, mention) for mention in mentions)


def _shortened(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[: most - 1], f"and {len(items) - most + 1:,} more"]
