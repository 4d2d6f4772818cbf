"""Files for the checker, each with what it must print. The proofs are written out, and their bounds derived here."""

import gzip
import json
import math

LONGEST_LINE = 20_000  # stands in for the checker's own limit

# 0 and 2 each attract 1, and repel each other. Some pair must be wrong, so the optimum is 1 and the best gain 2.
PATH = {"mentions": 3, "weights": [[0, 1, 2], [1, 2, 1], [0, 2, -3]]}
TRIANGLE = [1, [1, 0, 2], [-1, 1, 1]]
# 0 attracts three mentions that repel each other. It joins one, and the other two cost 2.
CLAW = {"mentions": 4, "weights": [[0, 1, 1], [0, 2, 1], [0, 3, 1], [1, 2, -1], [1, 3, -1], [2, 3, -1]]}
# The need costs at least 2.
NEEDY = {"mentions": 3, "weights": [[0, 2, -2], [1, 2, -3]], "needs": [[2, [0, 1]]]}
FREE = {"mentions": 3, "weights": [[0, 1, 1]]}
LINKED = {"mentions": 2, "weights": [[0, 1, -1]], "must_link": [[1, 0]]}


def prices(scale=1, **fields):
    empty = {"stars": [], "walks": [], "needs": [], "together": [], "apart": [], "rest": None}
    return {"rule": "prices", "scale": scale, **empty, **fields}


def branch(pair, together=None, apart=None):
    return {"rule": "branch", "pair": pair, "together": together, "apart": apart}


def part(mentions, proof=None, together=(), apart=()):
    return {"mentions": mentions, "together": together, "apart": apart, "proof": proof}


def claim(problem, step=None, **fields):
    """A certificate without clusters, whose one part is the whole problem."""
    proof = [part(list(range(problem["mentions"])), step)] if step else []
    defaults = {"objective": "all", "threshold": 0.5, "clusters": None, "cost": None, "bound": 0, "proof": proof}
    return {"problem": problem, **defaults, **fields}


def line(certificate):
    return json.dumps(certificate).encode() + b"\n"


def without(fields, name):
    return {key: value for key, value in fields.items() if key != name}


def pair_with(**fields):
    return {"mentions": 2, "weights": [[0, 1, 1]], **fields}


def kept_apart(problem):
    return claim(problem, proof=[part([0, 1], apart=[[0, 1]])])


def scored(field, *scores, **fields):
    """Mention 0, scored with each of the others."""
    return {"mentions": len(scores) + 1, field: [[0, j, score] for j, score in enumerate(scores, 1)], **fields}


OPTIMAL = claim(PATH, prices(stars=[TRIANGLE]), clusters=[[0, 1], [2]], cost=1, bound=1)

# Each of these proves this bound, and not a millionth more.
PROOFS = {
    "no proof": (claim(PATH), 0),
    "a triangle": (claim(PATH, prices(stars=[TRIANGLE])), 1),
    "half a price, rounded to a whole gain": (claim(PATH, prices(scale=2, stars=[TRIANGLE])), 1),
    "a price that is too high": (claim(PATH, prices(stars=[[9, *TRIANGLE[1:]]])), 0),
    "a star": (claim(CLAW, prices(stars=[[1, [0, 1, 2, 3], [-1, 1, 1, 1]]])), 2),
    "a path": (claim(PATH, prices(walks=[[1, [0, 1, 2], [0, 2]]])), 1),
    "a tree": (claim(CLAW, prices(walks=[[1, [1, 0, 2, 0, 3], [1, 2, 3]]])), 2),
    "a need": (claim(NEEDY, prices(needs=[[2, 0]])), 2),
    "a branch": (claim(PATH, branch([0, 1])), 1),
    "a branch within a branch": (claim(PATH, branch([0, 1], together=branch([0, 1]))), 1),
    "a pair forced together, at a loss of 2": (claim(PATH, prices(together=[[0, 1]])), 1),
    "a pair forced apart, which leaves the conflict": (claim(PATH, prices(apart=[[0, 2]])), 0),
    # Parting the claw's centre from a leaf gains at most 2. Joining them loses 1 at each other leaf.
    "a loss at third nodes": (claim(CLAW, prices(apart=[[0, 1]])), 1),
    "the same, named the other way": (claim(CLAW, prices(apart=[[1, 0]])), 1),
    # Joining 0 and 1 loses 1 at node 2, and 1 at node 3. Parting them costs 5.
    "losses on both sides": (
        claim(
            {"mentions": 4, "weights": [[0, 1, 5], [0, 2, 1], [1, 2, -3], [0, 3, -1], [1, 3, 3]]},
            prices(apart=[[0, 1]]),
        ),
        2,
    ),
    # Parting 0 and 1 loses the lesser of their weights to node 2. Joining them costs 9, which is 1 less when apart.
    "a loss of parting at a third node": (
        claim({"mentions": 3, "weights": [[0, 1, -9], [0, 2, 2], [1, 2, 3]]}, prices(together=[[0, 1]])),
        2,
    ),
    # 0 and 1 are one node, whose inner weight is no third node. Parting it from 2 loses 3, joining them 4 of 2's link.
    "a loss beside a joined pair": (
        claim(
            {"mentions": 4, "weights": [[0, 1, 7], [1, 2, 3], [2, 3, 4], [0, 3, -9]]},
            branch([0, 1], together=prices(together=[[0, 2]])),
        ),
        3,
    ),
    "a link that leaves the part": (
        claim(CLAW, proof=[part([0, 1, 2], prices(stars=[[1, [0, 1, 2], [-1, 1, 1]]]))]),
        1,
    ),
    "a part without weights": (claim(FREE, proof=[part([1, 2])]), 0),
    "a must-link": (claim(LINKED, proof=[part([0, 1], together=[[0, 1]])]), 1),
    "an exclusive pair": (kept_apart(pair_with(exclusive=[[1, 0]])), 1),
    "a disagreement": (kept_apart(pair_with(agree={"x": ["ab", ["a", "b"]]})), 1),
    "a shared source": (kept_apart(pair_with(distinct={"x": [0, 0]})), 1),
    "null fields": (claim(PATH | {"exclusive": None, "pairs": None, "id": None, "version": None}), 0),
    # The weights are 0.7, 0.7 and, for the unlisted pair, −0.2.
    "an unlisted pair": (claim(scored("pairs", 0.9, 0.9), branch([0, 1]), objective="average", threshold=0.2), 0.2),
    "ten million mentions": (claim({"mentions": 10**7, "pairs": [[0, 1, 0.9]]}, objective="average"), 0),
}

# A problem, its objective and threshold, and the costs of all mentions together and of each alone.
COSTS = [
    (scored("weights", 2, -3) | {"version": 3, "unlabelled": [0]}, "average", 0.5, 3, 2),
    (scored("pairs", 0.9, 0.2), "positive", 0.5, 0.1, 0.9),
    (scored("pairs", 0.9, 0.2), "all", 0.5, 0.9, 1.1),
    (scored("pairs", 0.5), "all", 0.2, 0.2, 0.8),
    (scored("pairs", 0.9, 0.1), "average", 0.2, 0.1 + 0.2, 0.7),
    (scored("pairs", 0, 1, 0.5), "log-odds", 0.5, 13.815511 + 0.000001 + 0.693147, 14.508659),
    (scored("logits", 0, -math.inf), "all", 0.2, 1.2, 0.8),
    (scored("logits", math.log(3)), "average", 0.25, 0, 0.5),
    (scored("logits", math.inf, -math.inf, -20), "log-odds", 0.5, 21 + 20, 21),
    (scored("logits", math.inf), "log-odds", 0.5, 0.000001, 13.815511),
]

FORGERIES = {
    "missing or unknown fields": [
        OPTIMAL | {"assumes": []},
        without(OPTIMAL, "bound"),
        claim(PATH | {"need_anchor": [0]}),
        claim(PATH | {"at_most": 1}),
        claim(without(PATH, "mentions")),
        claim(PATH, without(branch([0, 2]), "apart"), bound=3),
    ],
    "unknown version": [claim(PATH | {"version": 4})],
    "unknown objective": [claim(PATH, objective="ranking"), claim(PATH, objective="consensus")],
    "the threshold is not": [claim(PATH, threshold=1), claim(PATH, threshold=math.nan)],
    "the number of mentions is negative": [claim({"mentions": count, "pairs": []}) for count in (-1, 10**7 + 1)],
    "an attribute is no list": [
        claim(PATH | {field: {"x": column}}) for field in ("agree", "distinct") for column in (["a"], "aaa")
    ],
    "an entry of agree": [claim(pair_with(agree={"x": [1, entry]})) for entry in (math.nan, 0.5, [None], [[1]], {})],
    "an entry of distinct": [claim(pair_with(distinct={"x": [1, entry]})) for entry in (math.nan, [1])],
    "the sizes of the scores": [claim(scored("weights", 5e9, -5e9)), claim(scored("logits", 2.0**60, 100))],
    "a problem needs exactly one": [claim(PATH | {"pairs": []})],
    "a score is out of range": [claim(scored("pairs", 1.5)), claim(scored("logits", math.nan))],
    "a need has no pairs": [claim(FREE | {"needs": [[0, []]]})],
    "a need has a pair without": [claim(FREE | {"needs": [[0, [1, 2]]]})],
    "a need is unknown": [claim(NEEDY, prices(needs=[[2, place]])) for place in (-1, 1)],
    "a pair has two scores": [claim({"mentions": 2, "pairs": [[0, 1, 0.2], [1, 0, 0.9]]})],
    "a mention is unknown": [
        OPTIMAL | {"clusters": [[0, 1], [3]]},
        claim(PATH, prices(walks=[[1, [3], [3]]])),
        claim(NEEDY, proof=[part([1, 2], prices(needs=[[3, 0]]))], bound=3),
    ],
    "a mention is repeated": [
        OPTIMAL | {"clusters": [[0, 1], [1, 2]]},
        claim({"mentions": 2, "weights": [[1, 1, -1]]}),
        claim(NEEDY | {"needs": [[2, [0, 0]]]}),
        OPTIMAL | {"proof": OPTIMAL["proof"] * 2, "bound": 2},
        claim(PATH, prices(stars=[[1, [1, 1], [-1, 1]]])),
        claim(PATH, prices(walks=[[1, [0, 1, 2], [0, 2, 2]]])),
    ],
    "a mention is in no cluster": [OPTIMAL | {"clusters": [[0, 1]]}],
    "a cluster breaks": [
        claim(pair_with(**constraint), clusters=[[0, 1]], cost=0)
        for constraint in ({"exclusive": [[0, 1]]}, {"agree": {"x": [0, 1]}}, {"distinct": {"x": [0, 0]}})
    ],
    "the clusters break a must-link": [claim(LINKED, clusters=[[0], [1]], cost=0)],
    "the clusters leave a need unmet": [claim(NEEDY, clusters=[[0], [1], [2]], cost=0)],
    "the clusters cost 1.0": [OPTIMAL | {"cost": 0.999999}, OPTIMAL | {"cost": 1.0000001}],
    "only one of clusters and cost": [OPTIMAL | {"clusters": None}, OPTIMAL | {"cost": None}],
    "the cost is too large, or not a number": [OPTIMAL | {"cost": math.nan}],
    "the bound is too large, or not a number": [OPTIMAL | {"bound": bound} for bound in (math.nan, -math.inf, 8.8e9)],
    "the proof does not reach": [OPTIMAL | {"bound": 1.0000001}],
    # The must-link makes the only clustering the dearest of all.
    "the proof does not rule out": [claim(LINKED, proof=[part([0, 1], together=[[0, 1]])], bound=None)],
    "a part is too large": [claim({"mentions": 2001, "pairs": []}, proof=[part(list(range(2001)))])],
    "a part joins a pair": [claim(PATH, proof=[part([0, 1, 2], together=[[0, 2]])], bound=3)],
    "a part excludes a pair": [
        kept_apart(pair_with(**constraint)) | {"bound": 1}
        for constraint in (
            {},
            {"agree": {"x": [None, 1]}},
            {"agree": {"x": [[], 1]}},
            {"distinct": {"x": [None, None]}},
        )
    ],
    "unknown rule": [claim(PATH, {"rule": "trust"})],
    "a scale is not": [claim(PATH, prices(scale=-1), bound=3), claim(PATH, prices(scale=0))],
    "a price is negative": [claim(NEEDY, prices(needs=[[-1, 0]]))],
    "a star is too large": [
        claim({"mentions": 101, "pairs": []}, prices(stars=[[1, list(range(101)), [1] * 101]])),
        claim(PATH, prices(stars=[[1, [0, 1], [1]]])),
    ],
    "a walk has no terminals, or too many": [
        claim({"mentions": 101, "pairs": []}, prices(walks=[[1, walk, walk]])) for walk in ([], [*range(101)])
    ],
    "a terminal is not on": [claim(PATH, prices(walks=[[3, [0], [0, 2]]]), bound=3)],
    "a forced pair is together": [claim(PATH, branch([0, 1], together=prices(together=[[0, 1]])))],
    "it is no JSON object": [[]],
}

# By the field that has the wrong form.
MISSHAPEN = {
    "version": [claim(PATH | {"version": True})],
    "id": [claim(PATH | {"id": {"a": 1}})],
    "gold": [claim(PATH | {"gold": 7})],
    "mentions": [claim({"mentions": True, "pairs": []}), claim(PATH, proof=[part("")])],
    "pairs": [claim({"mentions": 2, "pairs": rows}) for rows in ({}, [[0, 1, True]], [[0, 1]], [[0, 1, 1, 1]])],
    "exclusive": [claim(PATH | {"exclusive": ""})],
    "clusters": [OPTIMAL | {"clusters": clusters} for clusters in ("", [[0, 1], [2.0]], [[0, 1], [2], {}])],
    "cost": [OPTIMAL | {"cost": True}],
    "bound": [OPTIMAL | {"bound": False}],
    "proof": [claim(PATH, proof=7), claim(PATH, proof={})],
    "needs": [claim(NEEDY, prices(needs=[[price, 0]])) for price in (0.5, math.nan, True)],
    "stars": [claim(FREE, prices(stars=[[1, [2], [0.5]]]), bound=1)],
    "scale": [
        claim(PATH, step)
        for wrong in [prices(scale=0.5)]
        for step in (wrong, branch([0, 1], together=wrong), branch([0, 1], apart=wrong), prices(rest=wrong))
    ],
}
FORGERIES |= {f"the field {name} has the wrong form": certificates for name, certificates in MISSHAPEN.items()}


def examples():
    """Yield the bytes of each file, and how each line of the checker's output must begin."""
    good = line(OPTIMAL | {"problem": PATH | {"id": "good"}})
    yield good, ["good\toptimal\tcost 1.0, objective all, threshold 0.5, mentions 3"]
    unlinked = claim(scored("pairs", 0.9), objective="positive", threshold=0.999)
    yield line(unlinked), ["line 1\tbounded\tno clusters, bound 0, objective positive, threshold 0.999, mentions 2"]
    yield line(OPTIMAL | {"bound": 0.5}), ["line 1\tbounded\tcost 1.0, bound 0.5"]
    yield line(OPTIMAL | {"clusters": [[0], [1, 2]], "cost": 2}), ["line 1\tbounded\tcost 2.0, bound 1"]
    # Just below the largest claim, each millionth still counts. The proof leaves out the last pair.
    for millionths in range(1, 6):
        weights = [[0, 1, 8.5e9], [0, 2, millionths / 1e6], [0, 3, 1e-6]]
        problem = {"mentions": 4, "weights": weights, "exclusive": [[0, 1], [0, 2]]}
        proved = float(f"8500000000.{millionths:06}")
        cost = float(f"8500000000.{millionths + 1:06}")
        close = claim(
            problem, proof=[part([0, 1, 2], apart=[[0, 1], [0, 2]])], clusters=[[0], [1], [2], [3]], cost=cost
        )
        lines = line(close | {"bound": proved}) + line(close | {"bound": cost})
        yield lines, [f"line 1\tbounded\tcost {cost}, bound {proved}", "line 2\trejected\tthe proof does not reach"]
    impossible = pair_with(weights=[], must_link=[[0, 1]], exclusive=[[0, 1]])
    yield line(claim(impossible, proof=[part([0, 1], None, [[0, 1]], [[0, 1]])], bound=None)), ["line 1\tinfeasible"]

    for certificate, bound in PROOFS.values():
        lines = line(certificate | {"bound": bound}) + line(certificate | {"bound": round(bound + 1e-6, 6)})
        yield lines, ["line 1\tbounded\tno clusters", "line 2\trejected\tthe proof does not reach the bound"]
    for problem, objective, threshold, together, alone in COSTS:
        mentions = list(range(problem["mentions"]))
        for clusters, cost in (([mentions], together), ([[i] for i in mentions], alone)):
            pricing = {"objective": objective, "threshold": threshold}
            yield line(claim(problem, **pricing, clusters=clusters, cost=round(cost, 6), bound=-1)), ["line 1\tbounded"]
    # Under "positive", the pairs of a need count only if none of them is a link.
    for scores, cost in (((0.4, 0.3), 0.6 + 0.7), ((0.9, 0.3), 0.1)):
        problem = scored("pairs", *scores, needs=[[0, [1, 2]]])
        certificate = claim(problem, objective="positive", clusters=[[0, 1, 2]], cost=round(cost, 6), bound=-1)
        yield line(certificate), ["line 1\tbounded"]
    for reason, certificates in FORGERIES.items():
        for certificate in certificates:
            yield line(certificate) + good, [f"line 1\trejected\t{reason}", "good\toptimal"]

    yield b"\n" + good.rstrip(), ["good\toptimal"]
    yield gzip.compress(good * 2), ["good\toptimal"] * 2
    yield gzip.compress(good) + gzip.compress(good)[:30], ["good\toptimal", "FILE\trejected\tthe file is cut"]
    yield b"", ["FILE\trejected\tthe file holds no certificate"]
    yield good.replace(b"good", rb"a\toptimal\nb"), ["'a\\toptimal\\nb'\toptimal"]
    yield good[:-20] + b"\n" + good, ["good\trejected\tit is malformed", "good\toptimal"]
    for damaged, reason in (
        (good[:50] + b"\n", "it is malformed"),
        (b"\xff\xfe\xfd\n", "it is malformed"),
        (line(OPTIMAL).replace(b'"bound"', b'"bound": 9, "bound"'), "a field is given twice"),
        (b"[" * (LONGEST_LINE - 1) + b"\n", "it is nested too deeply"),
        (b" " * 3 * LONGEST_LINE + good, "the line is too long"),
    ):
        yield damaged + good, [f"line 1\trejected\t{reason}", "good\toptimal"]
