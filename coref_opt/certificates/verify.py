"""Check certificates of coref-opt:  python -I -S verify.py FILE [SECONDS]

FILE has a certificate on each line, and may be gzipped. A certificate states a problem, and makes two claims: its
`clusters` are consistent and cost `cost`, and no consistent clustering costs less than `bound`. A clustering is
*consistent* if it keeps all of the problem's constraints. For each certificate, this prints the problem's id and
`optimal`, `bounded`, `infeasible` or `rejected`. It exits with 0 only if none is rejected. It needs only Python 3.10.

Sections 1 to 3 are the mathematics: the problem, the proof and the verdict. Section 4 only reads the file, and
refuses what is too large or lacks the form below. The mathematics relies on it for three things: every number of a
proof is whole, the threshold lies between 0 and 1, and no objective or constraint is unknown.

    certificate = {problem, objective, threshold, clusters, cost, bound, proof: [part...]}
    part        = {mentions, together: [pair...], apart: [pair...], proof: step}                    rule 1
    step        = null                                                                              the ideal gain
                | {rule: "branch", pair, together: step, apart: step}                               rule 2
                | {rule: "prices", scale, stars: [star...], walks: [walk...], needs: [need...],     rule 3
                   together: [pair...], apart: [pair...], rest: step}                               rule 4
    pair        = [mention, mention]
    star        = [price, [mention...], [number...]]
    walk        = [price, [mention...], [terminal...]]
    need        = [price, place in the problem's needs]

A pair of mentions has one cost if it is together, and another if it is apart. Both are worked out from its score in
floating point, and each is rounded to whole millionths. All else is exact. The pair's *weight* is its cost apart minus
its cost together. A clustering's *gain* is the total weight of the pairs that it joins, so

    cost = cost of leaving every mention alone − gain.

The proof gives the *most gain* that a consistent clustering can have, and so the least cost.
"""

import gzip
import json
import math
import os
import re
import signal
import sys
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple

Pair = tuple[int, int]
Weights = dict[Pair, int]
Terms = Iterator[tuple[int, int, int]]

MILLION = 1_000_000
PENALTY = 10**30  # for joining a pair that was decided to be apart. `Case` says why any value is sound.
SCORE_RANGES = {"pairs": (0, 1), "logits": (-math.inf, math.inf), "weights": (-9e9, 9e9)}


class RejectedError(Exception):
    """Its message is the reason."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise RejectedError(reason)


def different_mentions(listed: list[int], known: Container[int]) -> list[int]:
    require(all(i in known for i in listed), "a mention is unknown, or outside its part")
    require(len(set(listed)) == len(listed), "a mention is repeated")
    return listed


def pair_of(listed: list[int], known: Container[int]) -> Pair:
    i, j = sorted(different_mentions(listed, known))
    return i, j


# ======== 1. The problem: what a clustering costs, and when it is consistent ========


class Problem:
    def __init__(self, fields: dict[str, Any], objective: str, threshold: float) -> None:
        self.mentions = range(fields["mentions"])

        self.exclusive_with = defaultdict(set)
        for listed in fields.get("exclusive", []):
            i, j = pair_of(listed, self.mentions)
            self.exclusive_with[i].add(j)
        self.must_link = {pair_of(listed, self.mentions) for listed in fields.get("must_link", [])}
        # A need is kept as one list: its mention, and then its candidates.
        self.needs = [different_mentions([j, *candidates], self.mentions) for j, candidates in fields.get("needs", [])]
        self.agree = [list(map(possible_values, column)) for column in fields.get("agree", {}).values()]
        self.distinct = list(fields.get("distinct", {}).values())

        field, scores = read_scores(fields, self.mentions)
        for need in self.needs:
            require(len(need) > 1, "a need has no pairs")
            require(pairs_of_need(need) <= scores.keys(), "a need has a pair without a score")
        self.weights: Weights = {}
        self.cost_alone = 0
        for pair, (together, apart) in pair_costs(field, scores, objective, threshold, self.needs).items():
            self.weights[pair] = round(apart * MILLION) - round(together * MILLION)
            self.cost_alone += round(apart * MILLION)
        self.unlisted_weight = 0  # of each pair that is not in `weights`. It is never positive.
        if objective == "average" and field != "weights":
            self.unlisted_weight = -round(threshold * MILLION)

    def may_share_cluster(self, mentions: set[int]) -> bool:
        """Tell whether `exclusive`, `agree` and `distinct` let these mentions be together."""
        if any(self.exclusive_with[i] & mentions for i in mentions):
            return False
        for column in self.agree:
            choices = {column[i] for i in mentions if column[i]}
            if any(one.isdisjoint(other) for one, other in combinations(choices, 2)):
                return False
        for column in self.distinct:
            values = [column[i] for i in mentions if column[i] is not None]
            if len(set(values)) < len(values):
                return False
        return True

    def cost(self, clusters: list[list[int]]) -> int:
        """Return the cost of the clusters, which must be consistent."""
        clustered = different_mentions([i for cluster in clusters for i in cluster], self.mentions)
        require(len(clustered) == len(self.mentions), "a mention is in no cluster")
        label = {i: number for number, cluster in enumerate(clusters) for i in cluster}
        for cluster in clusters:
            require(self.may_share_cluster(set(cluster)), "a cluster breaks exclusive, agree or distinct")
        for i, j in self.must_link:
            require(label[i] == label[j], "the clusters break a must-link")
        for need in self.needs:
            require(any(label[i] == label[j] for i, j in pairs_of_need(need)), "the clusters leave a need unmet")

        joined = [weight for (i, j), weight in self.weights.items() if label[i] == label[j]]
        unlisted_joined = sum(math.comb(len(cluster), 2) for cluster in clusters) - len(joined)
        return self.cost_alone - sum(joined) - unlisted_joined * self.unlisted_weight

    def highest_cost(self) -> int:
        """Return a cost that no clustering exceeds: that of joining every pair with a negative weight."""
        negative = sum(min(weight, 0) for weight in self.weights.values())
        return self.cost_alone - negative - math.comb(len(self.mentions), 2) * self.unlisted_weight


def possible_values(entry: Any) -> frozenset[Any]:
    """Read an entry of `agree`: a value, a list of them, or null. The empty set agrees with all."""
    if entry is None:
        return frozenset()
    return frozenset(entry if isinstance(entry, list) else [entry])


def pairs_of_need(need: list[int]) -> set[Pair]:
    j, *candidates = need
    return {(min(i, j), max(i, j)) for i in candidates}


def read_scores(fields: dict[str, Any], mentions: range) -> tuple[str, dict[Pair, float]]:
    given = fields.keys() & SCORE_RANGES
    require(len(given) == 1, "a problem needs exactly one of pairs, logits and weights")
    field = min(given)
    least, most = SCORE_RANGES[field]
    scores: dict[Pair, float] = {}
    for *listed, score in fields[field]:
        require(least <= score <= most, "a score is out of range, or not a number")
        require(scores.setdefault(pair_of(listed, mentions), score) == score, "a pair has two scores")
    return field, scores


def pair_costs(
    field: str, scores: dict[Pair, float], objective: str, threshold: float, needs: list[list[int]]
) -> dict[Pair, tuple[float, float]]:
    """Return the costs together and apart of each pair that counts. This is the definition of the objectives."""
    if field == "weights":
        return {pair: (max(-w, 0), max(w, 0)) for pair, w in scores.items()}
    if objective == "average":
        unshifted = {pair: probability(field, score, 0.5) for pair, score in scores.items()}
        return {pair: (max(threshold - p, 0), max(p - threshold, 0)) for pair, p in unshifted.items()}
    if objective == "log-odds" and field == "logits":
        shifted = {pair: s - logit(threshold) for pair, s in scores.items()}
        certainty = max([-logit(1e-6), *(abs(s) + 1 for s in shifted.values() if math.isfinite(s))])
        finite = {pair: min(max(s, -certainty), certainty) for pair, s in shifted.items()}
        return {pair: (softplus(-s), softplus(s)) for pair, s in finite.items()}

    chances = {pair: probability(field, score, threshold) for pair, score in scores.items()}
    if objective == "log-odds":
        clipped = {pair: min(max(p, 1e-6), 1 - 1e-6) for pair, p in chances.items()}
        return {pair: (-math.log(p), -math.log(1 - p)) for pair, p in clipped.items()}
    if objective == "all":
        return {pair: (1 - p, p) for pair, p in chances.items()}

    # Under "positive" the links count, and the pairs of each need that has no link.
    links = {pair for pair, p in chances.items() if p >= 0.5}
    counted = set(links)
    for pairs in map(pairs_of_need, needs):
        if links.isdisjoint(pairs):
            counted |= pairs
    return {pair: (1 - chances[pair], chances[pair]) for pair in counted}


def probability(field: str, score: float, threshold: float) -> float:
    """Return a pair's probability, shifted in log-odds so that the threshold goes to 0.5."""
    if field == "logits":
        return 1 / (1 + math.exp(min(logit(threshold) - score, 700)))
    in_favour = score * (1 - threshold)
    return in_favour / (in_favour + (1 - score) * threshold)


def logit(p: float) -> float:
    return math.log(p / (1 - p))


def softplus(s: float) -> float:
    """Return log(1 + exp(s)), without overflow."""
    return max(s, 0) + math.log1p(math.exp(-abs(s)))


# ======== 2. The proof: no consistent clustering gains more than so much ========


class Case(NamedTuple):
    """The consistent clusterings that keep some decisions, seen within one part.

    Mentions that were decided to be together form one *node*, and their weights add up. The weight within node u is
    that of the pair (u, u), which every clustering joins.

    A pair that was decided to be apart has PENALTY taken off its weight. No clustering of this case joins that pair, so
    no gain changes, whatever PENALTY is. If the decisions contradict each other, the case is empty and any bound holds.
    """

    node_of: dict[int, int]  # by mention
    weights: Weights  # by pair of nodes, the lower first

    def decided(self, together: list[Any], apart: list[Any]) -> "Case":
        node_of = self.node_of
        for listed in together:
            kept, merged = (node_of[i] for i in pair_of(listed, node_of))
            node_of = {i: kept if node == merged else node for i, node in node_of.items()}
        penalties = [(pair_of(listed, node_of), -PENALTY) for listed in apart]
        return Case(node_of, by_nodes([*self.weights.items(), *penalties], node_of))


def by_nodes(amounts: Iterable[tuple[Pair, int]], node_of: dict[int, int]) -> Weights:
    """Add up amounts by pair of nodes. i and j may be mentions or nodes: a node is named after one of its mentions."""
    sums: Weights = defaultdict(int)
    for (i, j), amount in amounts:
        u = node_of[i]
        v = node_of[j]
        sums[(u, v) if u < v else (v, u)] += amount
    return sums


def ideal_gain(weights: Weights) -> int:
    """No clustering gains more than the weight within nodes, plus every positive weight between them."""
    return sum(weight for (u, v), weight in weights.items() if u == v or weight > 0)


# Rule 1, parts. A part is a set of mentions, and no two parts overlap. A pair that lies within no part gains at most
# its weight if that is positive, and otherwise at most 0. Each part has its own proof, which may assume what every
# consistent clustering does: must-links are together, and pairs that may not share a cluster are apart. The part's
# weights are divided by their greatest common divisor. Its gains stay whole, so a bound on them may be rounded down.
def most_gain_by_parts(problem: Problem, parts: list[Any]) -> int:
    different_mentions([i for part in parts for i in part["mentions"]], problem.mentions)
    total = ideal_gain(problem.weights)
    for part in parts:
        mentions = sorted(part["mentions"])
        weights = {pair: problem.weights.get(pair, problem.unlisted_weight) for pair in combinations(mentions, 2)}
        unit = math.gcd(*weights.values()) or 1
        undecided = Case({i: i for i in mentions}, {pair: weight // unit for pair, weight in weights.items() if weight})
        case = undecided.decided(part["together"], part["apart"])
        for pair in part["together"]:
            require(tuple(pair) in problem.must_link, "a part joins a pair that is no must-link")
        for pair in part["apart"]:
            require(not problem.may_share_cluster(set(pair)), "a part excludes a pair that may be joined")
        # The total has counted this part at its ideal gain. Count it at what its proof allows instead.
        total -= ideal_gain(weights)
        total += unit * most_gain(problem, case, part["proof"])
    return total


def most_gain(problem: Problem, case: Case, step: Any) -> int:
    """Return a gain that no clustering of the case exceeds. Rules 3 and 4 each give one, so the lower is taken."""
    if step is None:
        return ideal_gain(case.weights)
    if step["rule"] == "branch":
        return most_gain_by_branching(problem, case, step)
    reduced = reduced_weights(problem, case, step)
    by_prices: int = ideal_gain(reduced) // step["scale"]  # Gains are whole, so this is rounded down.
    return min(by_prices, most_gain_by_forcing(problem, case, step, reduced))


# Rule 2, branching. Two mentions are together or apart, so every clustering falls under one of the two cases.
def most_gain_by_branching(problem: Problem, case: Case, step: Any) -> int:
    if_together = most_gain(problem, case.decided([step["pair"]], []), step["together"])
    if_apart = most_gain(problem, case.decided([], [step["pair"]]), step["apart"])
    return max(if_together, if_apart)


# Rule 3, prices. Each of the three inequalities below gives terms (i, j, amount), such that in every consistent
# clustering the amounts of the joined pairs add up to 0 or more. (i, i) is always joined. So adding the amounts to the
# weights, times a price ≥ 0, lowers no gain. No clustering then gains more than the ideal gain of these *reduced*
# weights. To allow for fractional prices, the weights are first multiplied by `scale`. Bounds are later divided by it.
def reduced_weights(problem: Problem, case: Case, step: Any) -> Weights:
    require(step["scale"] > 0, "a scale is not positive")
    amounts = defaultdict(int, {pair: step["scale"] * weight for pair, weight in case.weights.items()})
    for kind, inequality in (("stars", star_terms), ("walks", walk_terms), ("needs", need_terms)):
        for price, *arguments in step[kind]:
            require(price >= 0, "a price is negative")
            for i, j, amount in inequality(problem, case, arguments):
                amounts[i, j] += price * amount
    return by_nodes(amounts.items(), case.node_of)


# A star gives whole numbers b to some mentions. If those in a cluster add up to s, then s(s − 1)/2 ≥ 0, as s is whole.
# Multiply that out, and add it up over all clusters. The sum has b(b − 1)/2 for each mention, and the product of the
# two numbers for each joined pair.
def star_terms(problem: Problem, case: Case, arguments: list[Any]) -> Terms:
    mentions, numbers = arguments
    star = list(zip(different_mentions(mentions, case.node_of), numbers, strict=True))
    for i, b in star:
        yield i, i, b * (b - 1) // 2
    for (i, b), (j, c) in combinations(star, 2):
        yield i, j, b * c


# A walk passes k terminals, and has d distinct pairs along it. If c of those are apart, it meets at most c + 1
# clusters. The terminals lie in these, so at least k − (c + 1) pairs of terminals are joined. Since c is d minus the
# joined pairs of the walk:  joined pairs of terminals − joined pairs of the walk + d − (k − 1) ≥ 0.
# With the walk's two ends as terminals, this is transitivity along a path.
def walk_terms(problem: Problem, case: Case, arguments: list[Any]) -> Terms:
    walk, terminals = arguments
    distinct_pairs = {pair_of([i, j], case.node_of) for i, j in pairwise(walk)}
    require(set(terminals) <= set(walk), "a terminal is not on its walk")
    for i, j in combinations(different_mentions(terminals, case.node_of), 2):
        yield i, j, 1
    for i, j in distinct_pairs:
        yield i, j, -1
    yield walk[0], walk[0], len(distinct_pairs) - (len(terminals) - 1)


# A need has at least one of its pairs joined:  joined pairs of the need − 1 ≥ 0.
def need_terms(problem: Problem, case: Case, arguments: list[Any]) -> Terms:
    (place,) = arguments
    require(0 <= place < len(problem.needs), "a need is unknown")
    j, *candidates = different_mentions(problem.needs[place], case.node_of)
    yield j, j, -1
    for i in candidates:
        yield i, j, 1


# Rule 4, forced pairs. The step lists pairs as together or apart. If a clustering keeps all of these decisions, the
# rest of the proof covers it. If it breaks one, it falls short of the reduced weights' ideal gain by at least that
# decision's *loss*, which `losses` works out.
def most_gain_by_forcing(problem: Problem, case: Case, step: Any, reduced: Weights) -> int:
    if_all_kept = most_gain(problem, case.decided(step["together"], step["apart"]), step["rest"])
    ideal = ideal_gain(reduced)
    if_one_broken = [(ideal - loss) // step["scale"] for loss in losses(case, reduced, step["together"], step["apart"])]
    return max([if_all_kept, *if_one_broken])


# The ideal gain assumes that every positive pair is joined, and no negative one. A clustering falls short of it by
# the size of each weight for which that is untrue. A decision on the nodes u and v can be broken in two ways:
# - They are parted. That loses the weight of (u, v), if it is positive. And if a third node w has positive weights to
#   both, it can be with only one of them. That loses at least the smaller of the two weights.
# - They are joined. That loses the size of the weight of (u, v), if it is negative. And w is now with both or with
#   neither. If its weight is positive to one and negative to the other, that loses at least the smaller size.
# Each third node has its own two pairs, so no weight is counted twice and these amounts add up.
def losses(case: Case, reduced: Weights, together: list[Any], apart: list[Any]) -> Iterator[int]:
    pull: dict[int, dict[int, int]] = defaultdict(dict)  # by node, and other node: the weight, if it is positive
    push: dict[int, dict[int, int]] = defaultdict(dict)  # the size of the weight, if it is not
    for (u, v), weight in reduced.items():
        if u != v:
            table = pull if weight > 0 else push
            table[u][v] = table[v][u] = abs(weight)

    def at_third_nodes(one: dict[int, int], other: dict[int, int]) -> int:
        return sum(min(one[w], other[w]) for w in one.keys() & other.keys())

    for listed in together + apart:
        u, v = (case.node_of[i] for i in pair_of(listed, case.node_of))
        require(u != v, "a forced pair is together already")
    for i, j in together:
        u, v = case.node_of[i], case.node_of[j]
        yield pull[u].get(v, 0) + at_third_nodes(pull[u], pull[v])
    for i, j in apart:
        u, v = case.node_of[i], case.node_of[j]
        yield push[u].get(v, 0) + at_third_nodes(pull[u], push[v]) + at_third_nodes(pull[v], push[u])


# ======== 3. The verdict ========


def verdict(certificate: Any) -> str:
    """Return what a certificate proves, or raise an exception."""
    problem = Problem(certificate["problem"], certificate["objective"], certificate["threshold"])
    least_cost = problem.cost_alone - most_gain_by_parts(problem, certificate["proof"])
    setting = f"objective {certificate['objective']}, threshold {certificate['threshold']}"
    setting += f", mentions {len(problem.mentions)}"

    bound = certificate["bound"]
    if bound is None:
        require(least_cost > problem.highest_cost(), "the proof does not rule out every clustering")
    else:
        require(in_millionths(bound) <= least_cost, "the proof does not reach the bound")
    if certificate["clusters"] is None:
        return f"infeasible\t{setting}" if bound is None else f"bounded\tno clusters, bound {bound}, {setting}"

    cost = problem.cost(certificate["clusters"])
    require(in_millionths(certificate["cost"]) == cost, f"the clusters cost {cost / MILLION}, not what is claimed")
    if in_millionths(bound) == cost:
        return f"optimal\tcost {cost / MILLION}, {setting}"
    return f"bounded\tcost {cost / MILLION}, bound {bound}, {setting}"


def in_millionths(claim: float) -> Fraction:
    """Take a number's decimal digits exactly."""
    return Fraction(str(claim)) * MILLION


# ======== 4. Reading the file, and refusing input. No mathematics follows ========

MOST_BYTES = 2**27
MOST_MEMORY = 2**32
MOST_SECONDS = 600
MOST_MENTIONS = 10**7
MOST_IN_A_PART = 2000
MOST_IN_A_STAR = 100
MOST_TOTAL_SCORE = 9e9
MOST_CLAIM = 2**33  # Beyond it, floating point cannot tell millionths apart.

# A form is a set of types, a [form] for a list of any length, or a (form, ...) for a list of just those entries.
NULL = {type(None)}
WHOLE = {int}
NUMBER = {int, float}
TEXT = {str}
VALUE = {int, bool, str}
PAIR = (WHOLE, WHOLE)
SCORED = (WHOLE, WHOLE, NUMBER)
STEP = {dict} | NULL
PRICED_LISTS = (WHOLE, [WHOLE], [WHOLE])

CERTIFICATE = {"problem": {dict}, "objective": TEXT, "threshold": NUMBER, "proof": [{dict}]}
CERTIFICATE |= {"clusters": {list} | NULL, "cost": NUMBER | NULL, "bound": NUMBER | NULL}
PROBLEM = {"version": WHOLE, "mentions": WHOLE, "pairs": [SCORED], "logits": [SCORED], "weights": [SCORED]}
PROBLEM |= {"exclusive": [PAIR], "must_link": [PAIR], "needs": [(WHOLE, [WHOLE])], "agree": {dict}, "distinct": {dict}}
# These fields of a problem bear on neither costs nor constraints.
PROBLEM |= {"id": TEXT | WHOLE, "default_objective": TEXT, "voters": WHOLE, "gold": [[WHOLE]], "unlabelled": [WHOLE]}
PROBLEM |= {"names": [TEXT], "texts": [TEXT], "sentences": [[TEXT]], "spans": [{list}], "missed_spans": [{list}]}
PART = {"mentions": [WHOLE], "together": [PAIR], "apart": [PAIR], "proof": STEP}
BRANCH = {"rule": TEXT, "pair": PAIR, "together": STEP, "apart": STEP}
PRICES = {"rule": TEXT, "scale": WHOLE, "stars": [PRICED_LISTS], "walks": [PRICED_LISTS], "needs": [(WHOLE, WHOLE)]}
PRICES |= {"together": [PAIR], "apart": [PAIR], "rest": STEP}


def fits(value: Any, form: Any) -> bool:
    if type(form) is set:
        return type(value) in form
    if type(value) is not list:
        return False
    if type(form) is list:
        return all(map(fits, value, form * len(value)))
    return len(value) == len(form) and all(map(fits, value, form))


def check_fields(fields: Any, forms: dict[str, Any]) -> None:
    require(fields.keys() == forms.keys(), f"missing or unknown fields: {sorted(fields.keys() ^ forms.keys())}")
    for name, form in forms.items():
        require(fits(fields[name], form), f"the field {name} has the wrong form")


def check_certificate(certificate: Any) -> None:
    require(certificate["objective"] in ("positive", "all", "log-odds", "average"), "unknown objective")
    require(0 < certificate["threshold"] < 1, "the threshold is not between 0 and 1")
    require(fits(certificate["clusters"] or [], [[WHOLE]]), "the field clusters has the wrong form")
    require((certificate["clusters"] is None) == (certificate["cost"] is None), "only one of clusters and cost is null")
    for name in ("cost", "bound"):
        claim = certificate[name]
        require(claim is None or abs(claim) <= MOST_CLAIM, f"the {name} is too large, or not a number")
    check_problem(certificate["problem"])
    for part in certificate["proof"]:
        check_fields(part, PART)
        require(len(part["mentions"]) <= MOST_IN_A_PART, "a part is too large")
        check_step(part["proof"])


def check_problem(fields: dict[str, Any]) -> None:
    require(fields.get("version", 1) in (1, 2, 3), "unknown version of the problem format")
    check_fields(fields, {name: form for name, form in PROBLEM.items() if name in fields or name == "mentions"})
    require(0 <= fields["mentions"] <= MOST_MENTIONS, "the number of mentions is negative, or too large")
    sizes = [abs(score) for field in SCORE_RANGES for _, _, score in fields.get(field, [])]
    total = sum(size for size in sizes if size < math.inf)
    require(total < MOST_TOTAL_SCORE + 1, "the sizes of the scores add up to too much")  # 1 allows for rounding.
    for field in ("agree", "distinct"):
        for column in fields.get(field, {}).values():
            is_complete = type(column) is list and len(column) == fields["mentions"]
            require(is_complete, "an attribute is no list with one entry for each mention")
            for entry in column:
                is_choice = field == "agree" and fits(entry, [VALUE])
                require(is_choice or fits(entry, VALUE | NULL), f"an entry of {field} has the wrong form")


def check_step(step: Any) -> None:
    if step is None:
        return
    if step.get("rule") == "branch":
        check_fields(step, BRANCH)
        check_step(step["together"])
        check_step(step["apart"])
        return
    require(step.get("rule") == "prices", "unknown rule")
    check_fields(step, PRICES)
    for _, mentions, numbers in step["stars"]:
        require(len(mentions) == len(numbers) <= MOST_IN_A_STAR, "a star is too large, or its lists differ in length")
    for _, _, terminals in step["walks"]:
        require(1 <= len(terminals) <= MOST_IN_A_STAR, "a walk has no terminals, or too many")
    check_step(step["rest"])


def without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(items)) == len(items), "a field is given twice")
    return dict(items)


def parsed(line: bytes) -> Any:
    """Return the certificate, if it has the right form. As in the package, a problem's null fields count as absent."""
    certificate = json.loads(line, object_pairs_hook=without_repeats)
    require(type(certificate) is dict, "it is no JSON object")
    check_fields(certificate, CERTIFICATE)
    certificate["problem"] = {name: value for name, value in certificate["problem"].items() if value is not None}
    check_certificate(certificate)
    return certificate


def seconds_for(line: bytes, asked: int | None) -> int:
    """A short proof can ask for much work, so the time grows with the size. Compressed, padding buys none."""
    return asked or min(2 + len(zlib.compress(line)) // 1000, MOST_SECONDS)


@contextmanager
def limited_cpu_time(seconds: int) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise RejectedError(f"it takes over {seconds} s: to allow more, give the seconds after the file's name")

    with suppress(AttributeError):  # Windows has no such timer.
        signal.signal(signal.SIGPROF, give_up)
        signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        with suppress(AttributeError):
            signal.setitimer(signal.ITIMER_PROF, 0)


def report(line: bytes, name: str, seconds: int | None = None) -> tuple[str, str]:
    """Return the id and the verdict of one line. Whatever goes wrong rejects it."""
    if likely_id := re.search(rb'"id": ?"([^"]{1,200})"', line[:1000]):  # for a line that cannot be parsed
        name = likely_id[1].decode(errors="replace")
    try:
        require(len(line) <= MOST_BYTES, "the line is too long")
        with limited_cpu_time(seconds_for(line, seconds)):
            certificate = parsed(line)
            name = str(certificate["problem"].get("id", name))
            return name, verdict(certificate)
    except RejectedError as error:
        return name, f"rejected\t{error}"
    except (RecursionError, MemoryError):
        return name, "rejected\tit is nested too deeply, or needs too much memory"
    except Exception as error:
        return name, f"rejected\tit is malformed: {str(error)!r}"


def lines_of(path: Path) -> Iterator[bytes]:
    """Yield each line. Of one that is too long, yield only enough to tell that."""
    with path.open("rb") as raw:
        file = gzip.open(raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw  # noqa: SIM115
        starts_line = True
        while piece := file.readline(MOST_BYTES + 1):
            if starts_line:
                yield piece
            starts_line = piece.endswith(b"\n")


def reports(path: Path, seconds: int | None) -> Iterator[tuple[str, str]]:
    try:
        for number, line in enumerate(lines_of(path), 1):
            if line.rstrip(b"\r\n"):
                yield report(line, f"line {number}", seconds)
    except Exception as error:
        yield str(path), f"rejected\tthe file is cut, damaged or unreadable: {error}"


def main(path: str, seconds: int | None) -> int:
    is_accepted = []
    for name, result in reports(Path(path), seconds):
        shown = name if name.isprintable() else repr(name)  # A tab or a line break could fake a verdict.
        sys.stdout.buffer.write(f"{shown}\t{result}\n".encode(errors="backslashreplace"))
        sys.stdout.flush()
        is_accepted.append(not result.startswith("rejected"))
    if not is_accepted:
        print(f"{path}\trejected\tthe file holds no certificate")
        return 1
    return 0 if all(is_accepted) else 1


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not all(re.fullmatch("[1-9][0-9]{0,6}", word) for word in sys.argv[2:]):
        sys.exit("usage: python -I -S verify.py FILE [SECONDS], with SECONDS from 1 to 9999999")
    with suppress(ImportError, ValueError):  # Not every system can limit memory.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    try:
        sys.exit(main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else None))
    except (BrokenPipeError, KeyboardInterrupt):  # The reader has seen enough.
        pass
    except OSError as error:
        print(f"cannot write the verdicts: {error}", file=sys.stderr)
    os._exit(1)  # A normal exit would try to write them again.
