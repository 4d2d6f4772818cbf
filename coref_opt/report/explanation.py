"""What `explain` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from coref_opt.analysis.choices import is_ranked, score_name
from coref_opt.analysis.constraints import Wording
from coref_opt.analysis.explanation import ExplanationData, Link, Region, Side
from coref_opt.analysis.link_reasons import Reason
from coref_opt.analysis.wording import counted, in_full
from coref_opt.plumbing.errors import printable
from coref_opt.problem.judge import labels_of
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
    words = Wording(problem, explanation.exclusive_rule)
    blocks = [[f"{printable(problem.id)}: {counted(problem.mentions, 'mention')}"]]
    if explanation.conflict:
        heading = "No consistent clustering exists. These constraints cannot all hold:"
        blocks.append([heading, *(f"  {words.constraint(each)}" for each in explanation.conflict)])
    if explanation.sides:
        blocks.append([line for side in explanation.sides for line in _side(words, side)])
        for number, region in enumerate(explanation.regions, 1):
            blocks.append(list(_region(words, explanation, number, region)))
        blocks.append([_total(explanation)])
    return "\n\n".join("\n".join(lines) for lines in blocks)


def reason_lines(words: Wording, reason: Reason, name: str, is_cut: bool) -> Iterator[str]:
    """Say why the side `name` cuts a pair, or joins it, against its score."""
    constraint, path, _ = reason
    if is_cut:
        yield f"{name} cuts it: {words.constraint(constraint) if constraint else _trade(reason)}"
        if len(path) > 2:
            yield f"  it would join them by {words.path(path)}"
    elif constraint:
        yield f"{name} has to: {words.constraint(constraint)}"
    else:
        yield f"it follows from {words.path(path)}" if path else "no path of links calls for it"


def _side(words: Wording, side: Side) -> Iterator[str]:
    yield f"{printable(side.name)} costs {in_full(side.cost)} ({_STANDING[side.status]})"
    for constraint, path, _ in side.violations:
        if constraint:
            yield f"  it breaks: {words.constraint(constraint)}"
        if len(path) > 2:
            yield f"    joined by {words.path(path)}"
    rules = Counter(map(words.rule, words.problem.judge.breaches(labels_of(side.clusters, words.problem.mentions))))
    if rules.total() > len(side.violations):
        yield f"  all its breaches, by rule: {', '.join(f'{rule} {count:,}' for rule, count in rules.most_common())}"


def _region(words: Wording, explanation: ExplanationData, number: int, region: Region) -> Iterator[str]:
    problem, names = explanation.problem, [printable(side.name) for side in explanation.sides]
    yield f"Difference {number} of {len(explanation.regions)}, in all {in_full(region.cost, '+')}"
    width = max(map(len, names))
    for name, clusters in zip(names, (region.first, region.second), strict=True):
        lines = _shortened([_cluster(words, cluster) for cluster in clusters], _CLUSTERS_SHOWN)
        yield from (f"  {'' if place else name:{width}}  {line}" for place, line in enumerate(lines))
    for link in region.links:
        score = _score(problem, link.strength)
        pair = words.path((link.left, link.right))
        yield f"{in_full(link.cost, '+'):>11}  {pair}, {score}{_margin(link)}, joined by {printable(link.joined_by)}"
        why = reason_lines(words, link.reason, printable(link.against), link.against != link.joined_by)
        yield from (_INDENT + line for line in why)
        if link.instead and link.instead.antecedent is not None:
            antecedent, other_score = words.mention(link.instead.antecedent), link.instead.score
            yield f"{_INDENT}its antecedent there is {antecedent}, {_score(problem, other_score)}"
    unlisted = region.unlisted
    if unlisted.first or unlisted.second:
        joins = f"{names[0]} joins {unlisted.first:,}, and {names[1]} {unlisted.second:,}"
        yield f"{in_full(unlisted.cost, '+'):>11}  unlisted pairs, which have p = 0: {joins}"
    elif not region.links:
        yield "  Each mention pays the same in both." if is_ranked(problem) else "  No priced pair tells these apart."


def _score(problem: Problem, score: float | None) -> str:
    return "not scored" if score is None else f"{score_name(problem)} = {score:.6g}"


def _margin(link: Link) -> str:
    return "" if link.margin is None else f", margin {'at least ' * (not link.is_margin_proved)}{in_full(link.margin)}"


def _trade(reason: Reason) -> str:
    cost = reason.merge_cost or 0.0
    effect = "change nothing" if cost == 0 else f"{'cost' if cost > 0 else 'save'} {in_full(abs(cost))}"
    return f"no constraint asks for that, and joining the two clusters would {effect}"


def _total(explanation: ExplanationData) -> str:
    first, second = (printable(side.name) for side in explanation.sides)
    if not explanation.regions:
        return "The clusterings are the same."
    links = explanation.links
    total = in_full(round(sum(region.cost for region in explanation.regions), 6), "+")
    summed = counted(len(links), "mention" if is_ranked(explanation.problem) else "pair")
    if any(region.unlisted.cost for region in explanation.regions):
        summed += " and the unlisted pairs"
    return f"Sum over {summed}: {total}, the cost of {first} less that of {second}."


def _cluster(words: Wording, cluster: Sequence[int]) -> str:
    return "{" + ", ".join(_shortened([words.mention(mention) for mention in cluster], _MENTIONS_SHOWN)) + "}"


def _shortened(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[: most - 1], f"and {len(items) - most + 1:,} more"]
