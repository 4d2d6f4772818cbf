import json
import math
import random
from itertools import combinations

import pytest

import coref_opt as co
from coref_opt.certificates import dense, parts, prover, verify
from coref_opt.problem.files import FIELDS
from tests.solvers.random_problems import frustrated_problem, optimum, random_problem, ranked_problem


def verdict(certificate):
    return verify.report(json.dumps(certificate).encode(), "")[1].split("\t")[0]


def steps(certificate):
    waiting = [part["proof"] for part in certificate["proof"]]
    while waiting:
        if step := waiting.pop():
            yield step
            waiting += [step["together"], step["apart"]] if step["rule"] == "branch" else [step["rest"]]


@pytest.mark.filterwarnings("ignore:under consensus")
@pytest.mark.parametrize("is_dense", [False, True], ids=["simplex", "stars"])
def test_small_problems_are_certified_with_their_optimum(monkeypatch, is_dense):
    monkeypatch.setattr(prover, "_is_dense", lambda part: is_dense)
    for seed in range(100):
        problem = random_problem(seed, most=7)
        if seed % 5 == 0:
            problem = problem.with_objective("average")
        certificate = co.certify(problem)
        best = optimum(problem)
        assert (certificate["cost"], certificate["bound"]) == (best, best), seed
        assert verdict(certificate) == ("infeasible" if best is None else "optimal"), seed


def test_a_dense_proof_forces_pairs_and_branches(monkeypatch):
    monkeypatch.setattr(prover, "_is_dense", lambda part: True)
    monkeypatch.setattr(dense, "_STALL_ROUNDS_AT_ROOT", 1)
    monkeypatch.setattr(dense, "_STALL_ROUNDS", 1)
    monkeypatch.setattr(dense, "_LEAST_PROGRESS", 10)
    certificate = co.certify(frustrated_problem(0, 12))
    assert verdict(certificate) == "optimal"
    assert any(step["rule"] == "branch" for step in steps(certificate))
    assert any(step["rule"] == "prices" and step["together"] and step["apart"] for step in steps(certificate))


def test_needs_that_only_branching_refutes():
    # Mentions 2 to 6 each need 0 or 1. They exclude each other around an odd cycle, which two clusters cannot hold.
    ring = range(2, 7)
    problem = co.Problem(
        7,
        weights=[(i, j, 1) for i in (0, 1) for j in ring],
        needs=[(j, [0, 1]) for j in ring],
        exclusive=[(2, 3), (3, 4), (4, 5), (5, 6), (6, 2)],
    )
    certificate = co.certify(problem)
    assert (verdict(certificate), certificate["clusters"], certificate["bound"]) == ("infeasible", None, None)
    assert any(step["rule"] == "branch" for step in steps(certificate))


@pytest.mark.parametrize("size", [10, 22], ids=["simplex", "stars"])
def test_whenever_time_runs_out_the_bound_so_far_is_certified(monkeypatch, size):
    problem = frustrated_problem(1, size)
    heuristic = co.solve(problem, "left-to-right")
    monkeypatch.setattr(prover, "solve", lambda *_, **__: heuristic)
    bounds = []
    for readings in (0, 10, 30, 60):
        clock = iter([0] * (8 + readings))
        monkeypatch.setattr("time.perf_counter", lambda clock=clock: next(clock, 10**6))
        certificate = co.certify(problem)
        assert verdict(certificate) == "bounded"
        bounds.append(certificate["bound"])
    assert bounds[0] == 0 < bounds[-1]


def test_a_component_that_is_too_large_is_proved_piece_by_piece(monkeypatch):
    monkeypatch.setattr(parts, "MOST_MENTIONS", 4)
    # Two paths whose ends exclude each other cost 1 each. A weak link between them, which cannot be taken, is lost.
    weights = [(0, 1, 2), (1, 2, 1), (3, 4, 2), (4, 5, 1), (1, 4, 0.5)]
    certificate = co.certify(co.Problem(6, weights=weights, exclusive=[(0, 2), (3, 5), (0, 3)]))
    assert (verdict(certificate), certificate["cost"], certificate["bound"]) == ("bounded", 2.5, 2)


@pytest.mark.parametrize("objective", ["positive", "all", "log-odds", "average"])
@pytest.mark.parametrize("threshold", [0.5, 0.2, 1 / 3, 0.9999995])
def test_the_checker_prices_each_pair_as_the_package_does(objective, threshold):
    draw = random.Random(0)
    # Half a millionth is where the last bit of a result decides how it is rounded.
    halves = [(draw.randrange(10**6) + 0.5) / 10**6 for _ in range(200)]
    chances = [0, 1, threshold, *halves, *(math.exp(-half) for half in halves)]
    logits = [math.inf, -math.inf, 800, -800, 0, -1e-16, *(math.log(p / (1 - p)) for p in chances[2:])]
    for field, scores in (("pairs", chances), ("logits", logits)):
        rows = [(i, j, score) for (i, j), score in zip(combinations(range(30), 2), scores, strict=False)]
        problem = co.Problem(30, **{field: rows}, objective=objective, threshold=threshold)
        checked = verify.Problem(problem.fields(), objective, threshold)
        edges = problem.edges
        assert [checked.weights.get((i, j), 0) for i, j, _ in rows] == (edges.apart - edges.together).tolist()
        assert (checked.cost_alone, -checked.unlisted_weight) == (edges.apart.sum(), edges.unlisted)


def test_the_checker_knows_every_field_but_need_anchor():
    assert set(FIELDS) - {"need_anchor"} == verify.PROBLEM.keys()


def test_under_consensus_the_chances_are_certified_and_that_is_said():
    problem = ranked_problem(3, fewest=5).with_objective("consensus", 0.3)
    with pytest.warns(co.InputWarning, match="the checker takes these probabilities as given"):
        certificate = co.certify(problem)
    assert (certificate["objective"], "pairs" in certificate["problem"]) == ("all", True)
    assert (verdict(certificate), certificate["cost"]) == ("optimal", optimum(problem))


@pytest.mark.parametrize(
    ("name", "fields"), [("ranking", {"objective": "ranking"}), ("need_anchor", {"need_anchor": [1]})]
)
def test_what_the_checker_has_no_rule_for_is_refused_by_name(name, fields):
    with pytest.raises(co.InputError, match=f"doc: certificates do not cover the .* {name}"):
        co.certify(co.Problem(2, logits=[(0, 1, 1.0)], id="doc", **fields))


def test_a_cost_too_large_to_write_exactly_leaves_only_a_bound():
    problem = co.Problem(3, weights=[(0, 1, 8.8e9), (1, 2, 3e-6)], exclusive=[(0, 1), (1, 2)])
    with pytest.warns(UserWarning, match="only a bound is certified"):
        certificate = co.certify(problem)
    assert (verdict(certificate), certificate["cost"], certificate["bound"]) == ("bounded", None, 2**33)


def test_among_many_parts_each_gets_time_enough_to_prove_something(monkeypatch):
    given = []
    prove_part = prover._prove_part

    def recording(part, labels, highest_cost, deadline):
        given.append(deadline)
        return prove_part(part, labels, highest_cost, float("inf"))

    monkeypatch.setattr(prover, "_prove_part", recording)
    monkeypatch.setattr(prover, "now", lambda: 0)
    monkeypatch.setattr(prover, "seconds_left", lambda deadline: 1)
    co.certify(co.Problem(200, weights=[(i, i + 1, 1) for i in range(0, 200, 2)]))
    assert (len(given), min(given)) == (100, 0.05)  # An equal share would be 0.01 at first.
