"""Whatever the checker accepts is true by brute force, however a certificate was changed."""

import copy
import json
import random
from collections import Counter

import pytest

import coref_opt as co
from coref_opt.certificates import verify
from tests.certificates.examples import branch, part, prices
from tests.solvers.random_problems import optimum, random_problem

OBJECTIVES = ("positive", "all", "log-odds", "average")


def small_problem(seed):
    return random_problem(seed, most=6, fewest=3).with_objective(OBJECTIVES[seed % 4])


def places(value):
    """Yield the container and the key of everything within `value`."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def change_something(certificate, field, draw):
    container, key = draw.choice([(certificate, field), *places(certificate[field])])
    old = container[key]
    if isinstance(old, int):
        container[key] = draw.choice([old + 1, old - 1, -old, 2 * old, 0, draw.randrange(6)])
    elif isinstance(old, float):
        container[key] = draw.choice([draw.random(), 1 - old, -old])
    elif isinstance(old, list) and old and draw.random() < 0.5:
        old.append(copy.deepcopy(draw.choice(old)))
    elif isinstance(container, list):
        del container[key]
    else:
        container[key] = draw.choice([None, []])


def random_step(problem, draw, depth=3):
    """A proof that is well formed, but made up."""
    mentions = range(problem.mentions)

    def some(make):
        return [make() for _ in range(draw.choice([0, 0, 1, 2]))]

    def price():
        return draw.choice([1, 2, draw.randrange(10**6)])

    def walk():
        passed = draw.sample(mentions, draw.randint(2, len(mentions)))
        return [price(), passed, draw.sample(passed, draw.randint(2, len(passed)))]

    if depth == 0:
        return None
    if draw.random() < 0.4:
        return branch(draw.sample(mentions, 2), *(random_step(problem, draw, depth - 1) for _ in range(2)))
    return prices(
        draw.randint(1, 3),
        stars=some(lambda: [price(), draw.sample(mentions, 3), draw.choices([-2, -1, 1, 1, 2], k=3)]),
        walks=some(walk),
        needs=[[price(), number] for number in range(len(problem.needs)) if draw.random() < 0.5],
        together=some(lambda: draw.sample(mentions, 2)),
        apart=some(lambda: draw.sample(mentions, 2)),
        rest=random_step(problem, draw, depth - 1),
    )


def claim_the_most(certificate):
    """Set cost and bound to what the checker makes of them, as a forger would."""
    try:
        problem = verify.Problem(certificate["problem"], certificate["objective"], certificate["threshold"])
        least_cost = problem.cost_alone - verify.most_gain_by_parts(problem, certificate["proof"])
        certificate["bound"] = None if least_cost > problem.highest_cost() else least_cost / 1e6
        certificate["cost"] = None if certificate["clusters"] is None else problem.cost(certificate["clusters"]) / 1e6
    except (verify.RejectedError, LookupError, TypeError, ValueError, AttributeError):
        pass


def checked_verdict(certificate):
    claim_the_most(certificate)
    verdict = verify.report(json.dumps(certificate).encode(), "")[1].split("\t")[0]
    if verdict == "rejected":
        return verdict
    problem = co.Problem(
        **certificate["problem"], objective=certificate["objective"], threshold=certificate["threshold"]
    )
    best = optimum(problem)
    if certificate["clusters"] is not None:
        assert problem.is_consistent(certificate["clusters"])
        assert problem.cost(certificate["clusters"]) == certificate["cost"]
    if best is not None:
        assert verdict != "infeasible"
        assert certificate["bound"] <= best
    if verdict == "optimal":
        assert certificate["cost"] == best
    return verdict


@pytest.fixture(scope="module")
def certificates():
    return [co.certify(small_problem(seed)) for seed in range(60)]


@pytest.mark.parametrize("field", ["problem", "clusters", "proof"])
def test_a_changed_certificate_is_rejected_or_true(certificates, field):
    draw = random.Random(field)
    verdicts = Counter()
    for original in certificates * 10:
        certificate = copy.deepcopy(original)
        if field == "clusters" and draw.random() < 0.5:
            labels = draw.choices(range(3), k=original["problem"]["mentions"])
            certificate["clusters"] = [[i for i, label in enumerate(labels) if label == k] for k in set(labels)]
        else:
            change_something(certificate, field, draw)
        verdicts[checked_verdict(certificate)] += 1
    assert min(verdicts[verdict] for verdict in ("optimal", "bounded", "rejected")) > 0


def test_a_made_up_proof_proves_nothing_false(certificates):
    draw = random.Random(0)
    verdicts = Counter()
    for seed, original in enumerate(certificates):
        problem = small_problem(seed)
        for _ in range(15):
            whole = part(
                list(range(problem.mentions)), random_step(problem, draw), problem.must_link, problem.exclusive
            )
            verdicts[checked_verdict(original | {"proof": [whole]})] += 1
    assert min(verdicts[verdict] for verdict in ("optimal", "bounded", "infeasible")) > 0
