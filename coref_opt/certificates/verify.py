"""Check certificates of coref-opt:  python -I -S verify.py FILE [SECONDS]

FILE has a certificate on each line, and may be gzipped. A certificate states a problem, and makes two claims:
its `clusters` keep the constraints and cost `cost`, and no clustering that keeps them costs less than `bound`.
For each, this prints the problem's id and `optimal`, `bounded`, `infeasible` or `rejected`. It exits with 0 only
if none is rejected. It needs Python 3.10 or later, and nothing else.

Scores are rounded once, to millionths. All else is done in whole numbers. The *weight* of a pair of mentions is its
cost apart less its cost together. A clustering's *gain* is the weight of the pairs that it joins, so

    cost = cost of leaving every mention alone − gain,

and a proof bounds the gain from above. It has four rules: parts, branching, prices and forced pairs.
"""

import gzip
import json
import math
import re
import signal
import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple

Pair = tuple[int, int]
Weights = dict[Pair, int]
Terms = Iterator[tuple[int, int, int]]

MILLION = 1_000_000
PENALTY = 10**30  # for joining a pair that must be apart. No clustering in question pays it, so any value is sound.

CLAIMS = {"problem", "objective", "threshold", "clusters", "cost", "bound", "proof"}
SCORE_RANGES = {"pairs": (0, 1), "logits": (-math.inf, math.inf), "weights": (-9e9, 9e9)}
CONSTRAINTS = {"exclusive", "agree", "distinct", "must_link", "needs"}
ABOUT_THE_TEXT = {"id", "names", "texts", "sentences", "spans", "missed_spans", "gold", "unlabelled", "voters"}
FIELDS = {"version", "mentions", "default_objective", *SCORE_RANGES, *CONSTRAINTS, *ABOUT_THE_TEXT}

# Limits for one certificate. They keep a file from exhausting the machine, and no proof rests on them.
MOST_SECONDS = 600
MOST_MEMORY = 2**32
MOST_BYTES = 2**27
MOST_IN_A_PART = 2000
MOST_IN_A_STAR = 100


class RejectedError(Exception):
    """Its message is the reason."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise RejectedError(reason)


def different_mentions(listed: Any, known: Container[int]) -> list[int]:
    require(all(type(i) is int and i in known for i in listed), "a mention is unknown, or outside its part")
    require(len(set(listed)) == len(listed), "a mention is repeated")
    return list(listed)


def pair_of(listed: Any, known: Container[int]) -> Pair:
    i, j = sorted(different_mentions(listed, known))
    return i, j


# ---- The problem: what a clustering costs, and which constraints it must keep ----


class Problem:
    def __init__(self, fields: dict[str, Any], objective: str, threshold: float) -> None:
        require(fields.get("version", 1) in (1, 2, 3), "unknown version of the problem format")
        require(fields.keys() <= FIELDS, f"unknown fields in the problem: {sorted(fields.keys() - FIELDS)}")
        require(objective in ("positive", "all", "log-odds", "average"), f"unknown objective {objective!r}")
        require(0 < threshold < 1, "the threshold is not between 0 and 1")
        require(fields["mentions"] >= 0, "the number of mentions is negative")
        self.mentions = range(fields["mentions"])

        self.exclusive_with = defaultdict(set)
        for listed in fields.get("exclusive", []):
            i, j = pair_of(listed, self.mentions)
            self.exclusive_with[i].add(j)
        self.must_link = {pair_of(listed, self.mentions) for listed in fields.get("must_link", [])}
        self.needs = [different_mentions([j, *candidates], self.mentions) for j, candidates in fields.get("needs", [])]
        self.agree = [list(map(possible_values, column)) for column in fields.get("agree", {}).values()]
        self.distinct = list(fields.get("distinct", {}).values())
        for column in self.agree + self.distinct:
            require(len(column) == len(self.mentions), "an attribute does not have one entry for each mention")

        field, scores = read_scores(fields, self.mentions)
        for need in self.needs:
            require(
                len(need) > 1 and pairs_of_need(need) <= scores.keys(), "a need has no pairs, or one without a score"
            )
        self.weights: Weights = {}
        self.cost_alone = 0
        for pair, (together, apart) in pair_costs(field, scores, objective, threshold, self.needs).items():
            self.weights[pair] = round(apart * MILLION) - round(together * MILLION)
            self.cost_alone += round(apart * MILLION)
        self.unlisted_weight = 0  # It is never positive.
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
        """Return the cost of clusters that keep all constraints."""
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


# ---- The proof: no clustering that keeps the constraints gains more than so much ----


class Case(NamedTuple):
    """The consistent clusterings of one part that keep some decisions.

    Mentions that were decided to be together form one *node*, and their weights add up. The weight within node u is
    that of the pair (u, u), which every clustering joins. Joining a pair that was decided to be apart pays PENALTY.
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
    """Add up amounts on pairs of mentions by pair of nodes. A node is named after one of its mentions."""
    sums: Weights = defaultdict(int)
    for (i, j), amount in amounts:
        u = node_of[i]
        v = node_of[j]
        sums[(u, v) if u < v else (v, u)] += amount
    return sums


def plain_bound(weights: Weights) -> int:
    """No clustering gains more than the weight within nodes, plus every positive weight between them."""
    return sum(weight for (u, v), weight in weights.items() if u == v or weight > 0)


# Rule 1, parts. Take disjoint sets of mentions. A pair that lies within none gains at most its weight, if that is
# positive. Within a set, a consistent clustering keeps the constraints on that set's mentions, so a bound for such
# clusterings holds. Its gain there is a multiple of the weights' greatest common divisor, which becomes the unit.
def bound_by_parts(problem: Problem, parts: list[Any]) -> int:
    different_mentions([i for part in parts for i in part["mentions"]], problem.mentions)
    bound = plain_bound(problem.weights)
    for part in parts:
        mentions = sorted(part["mentions"])
        require(len(mentions) <= MOST_IN_A_PART, "a part is too large")
        weights = {pair: problem.weights.get(pair, problem.unlisted_weight) for pair in combinations(mentions, 2)}
        unit = math.gcd(*weights.values()) or 1
        undecided = Case({i: i for i in mentions}, {pair: weight // unit for pair, weight in weights.items() if weight})
        for pair in part["together"]:
            require(tuple(pair) in problem.must_link, "a part joins a pair that is no must-link")
        for pair in part["apart"]:
            require(not problem.may_share_cluster(set(pair)), "a part excludes a pair that may be joined")
        case = undecided.decided(part["together"], part["apart"])
        bound += unit * bound_of(problem, case, part["proof"]) - plain_bound(weights)
    return bound


def bound_of(problem: Problem, case: Case, proof: Any) -> int:
    if proof is None:
        return plain_bound(case.weights)
    rules = {"branch": bound_by_branching, "prices": bound_by_prices}
    require(proof["rule"] in rules, "unknown rule")
    return rules[proof["rule"]](problem, case, proof)


# Rule 2, branching. Two mentions are together or apart.
def bound_by_branching(problem: Problem, case: Case, proof: Any) -> int:
    if_together = bound_of(problem, case.decided([proof["pair"]], []), proof["together"])
    if_apart = bound_of(problem, case.decided([], [proof["pair"]]), proof["apart"])
    return max(if_together, if_apart)


# Rule 3, prices. Each of the three inequalities below gives terms (i, j, amount), such that in every consistent
# clustering the amounts of the joined pairs add up to 0 or more. (i, i) is always joined. So adding the amounts to the
# weights, times a price ≥ 0, lowers no gain, and the plain bound of these *reduced* weights holds. Prices are
# in units of 1 / scale. Gains are whole, so the bound is rounded down.
def bound_by_prices(problem: Problem, case: Case, proof: Any) -> int:
    scale: int = proof["scale"]
    require(type(scale) is int and scale > 0, "a scale is not a positive whole number")
    amounts = defaultdict(int, {pair: scale * weight for pair, weight in case.weights.items()})
    for kind, inequality in (("stars", star_terms), ("walks", walk_terms), ("needs", need_terms)):
        for price, *arguments in proof[kind]:
            require(type(price) is int and price >= 0, "a price is negative, or not a whole number")
            for i, j, amount in inequality(problem, case, arguments):
                amounts[i, j] += price * amount
    reduced = by_nodes(amounts.items(), case.node_of)
    bound = plain_bound(reduced)

    # Rule 4, forced pairs. A clustering goes against one of the listed decisions, and then falls short of the bound
    # by that one's loss. Or it keeps them all, and then the rest of the proof bounds it.
    bounds = [(bound - loss) // scale for loss in losses(case, reduced, proof["together"], proof["apart"])]
    bounds.append(bound_of(problem, case.decided(proof["together"], proof["apart"]), proof["rest"]))
    return min(bound // scale, max(bounds))


# A star gives whole numbers b to some mentions. If those in a cluster add up to s, then s(s − 1)/2 ≥ 0. Multiplied
# out, that is b(b − 1)/2 for each mention, plus the product of the two numbers for each joined pair.
def star_terms(problem: Problem, case: Case, arguments: list[Any]) -> Terms:
    mentions, numbers = arguments
    require(len(mentions) <= MOST_IN_A_STAR, "a star is too large")
    require(all(type(b) is int for b in numbers), "a star has a number that is not whole")
    star = list(zip(different_mentions(mentions, case.node_of), numbers, strict=True))
    for i, b in star:
        yield i, i, b * (b - 1) // 2
    for (i, b), (j, c) in combinations(star, 2):
        yield i, j, b * c


# A walk passes k terminals. If c of the pairs along it are apart, it meets at most c + 1 clusters, so at least
# k − 1 − c pairs of terminals are joined. With its two ends as terminals, this is transitivity along a path.
def walk_terms(problem: Problem, case: Case, arguments: list[Any]) -> Terms:
    walk, terminals = arguments
    require(len(terminals) <= MOST_IN_A_STAR, "a walk has too many terminals")
    steps = {pair_of(step, case.node_of) for step in pairwise(walk)}
    require(set(terminals) <= set(walk), "a terminal is not on its walk")
    yield walk[0], walk[0], len(steps) - (len(terminals) - 1)
    for i, j in steps:
        yield i, j, -1
    for i, j in combinations(different_mentions(terminals, case.node_of), 2):
        yield i, j, 1


# A need has at least one of its pairs joined.
def need_terms(problem: Problem, case: Case, arguments: list[Any]) -> Terms:
    (number,) = arguments
    j, *candidates = different_mentions(problem.needs[number], case.node_of)
    yield j, j, -1
    for i in candidates:
        yield i, j, 1


# The plain bound assumes that every positive pair is joined, and no negative one. A clustering falls short of it by
# the size of each weight for which that is untrue. If it parts u and v, it cannot join both to a third node w.
# If it joins them, it cannot join w to just one. No pair is counted for two third nodes, so the losses add up.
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


def verdict(certificate: Any) -> str:
    """Return what a certificate proves, or raise an exception."""
    require(certificate.keys() == CLAIMS, f"missing or unknown fields: {sorted(certificate.keys() ^ CLAIMS)}")
    problem = Problem(certificate["problem"], certificate["objective"], certificate["threshold"])
    least_cost = problem.cost_alone - bound_by_parts(problem, certificate["proof"])
    bound = certificate["bound"]
    if bound is None:
        require(least_cost > problem.highest_cost(), "the proof does not rule out every clustering")
    else:
        require(math.isfinite(bound) and bound <= least_cost / MILLION, "the proof does not reach the bound")

    if certificate["clusters"] is None:
        require(certificate["cost"] is None, "there is a cost, but no clusters")
        return "infeasible" if bound is None else f"bounded\tno clusters, bound {bound}"
    cost = problem.cost(certificate["clusters"])
    require(certificate["cost"] == cost / MILLION, f"the clusters cost {cost / MILLION}, not what is claimed")
    if least_cost == cost and bound == certificate["cost"]:
        return f"optimal\tcost {cost / MILLION}"
    return f"bounded\tcost {cost / MILLION}, bound {bound}"


# ---- Reading the file ----


def without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(items)) == len(items), "a field is given twice")
    return dict(items)


def report(line: bytes, name: str) -> tuple[str, str]:
    """Return the id and the verdict of one line. Whatever goes wrong rejects it."""
    if likely_id := re.search(rb'"id": ?"([^"]{1,200})"', line[:1000]):  # for a line that cannot be parsed
        name = likely_id[1].decode(errors="replace")
    try:
        require(len(line) <= MOST_BYTES, "the line is too long")
        certificate = json.loads(line, object_pairs_hook=without_repeats)
        name = str(certificate["problem"].get("id", name))
        return name, verdict(certificate)
    except RejectedError as error:
        return name, f"rejected\t{error}"
    except (RecursionError, MemoryError):
        return name, "rejected\tit is nested too deeply, or needs too much memory"
    except KeyError as error:
        return name, f"rejected\t{error} is missing"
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


def reports(path: Path, seconds: int) -> Iterator[tuple[str, str]]:
    set_alarm = getattr(signal, "alarm", lambda seconds: None)  # Windows has none.
    try:
        for number, line in enumerate(lines_of(path), 1):
            if line.rstrip(b"\r\n"):
                set_alarm(seconds)
                result = report(line, f"line {number}")
                set_alarm(0)
                yield result
    except Exception as error:
        yield str(path), f"rejected\tthe file is cut, damaged or unreadable: {error}"


def limit_resources() -> None:
    """Turn the alarm, and the use of too much memory, into exceptions, where the system can."""

    def on_alarm(*_: object) -> None:
        raise RejectedError("it takes too long: allow more seconds after the file's name")

    with suppress(ImportError, AttributeError, ValueError):
        import resource

        signal.signal(signal.SIGALRM, on_alarm)
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))


def main(path: str, seconds: int) -> int:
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
    if len(sys.argv) not in (2, 3) or not all(map(str.isdecimal, sys.argv[2:])):
        sys.exit("usage: python -I -S verify.py FILE [SECONDS]")
    limit_resources()
    sys.exit(main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else MOST_SECONDS))
