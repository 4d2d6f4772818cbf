"""What only large problems reach, forced onto small ones and held to brute force."""

import math
import random
from itertools import combinations, pairwise

import numpy as np
import pytest

import coref_opt as co
from coref_opt.compiling.kernels import SWITCH
from coref_opt.solvers import exact
from coref_opt.solvers.cutting import branch_and_cut, piecewise, separation
from coref_opt.solvers.graphs import charges, from_problem, solve
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, Ingredients, search
from coref_opt.solvers.graphs.near import near_disagreements
from tests.solvers.random_problems import frustrated_problem, may_corefer, optimum, random_problem


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr(separation, "_MOST_NODES_SEARCHED_WHOLE", 3)
    monkeypatch.setattr(separation, "_FIRST_HORIZON", 1)
    monkeypatch.setattr(branch_and_cut, "_FIRST_PIECE", 2)


@pytest.fixture
def few_written_out(monkeypatch):
    """Machine code has the limit built in, so this takes plain kernels."""
    monkeypatch.setenv(SWITCH, "never")
    kernels = from_problem.graph_of, from_problem.largest_written_out
    for kernel in kernels:
        vars(kernel).pop("_plain", None)
    monkeypatch.setattr(from_problem, "_MOST_MEMBERS", 2)
    yield
    for kernel in kernels:
        vars(kernel).pop("_plain", None)


def sparse_problem(seed, size=9):
    """Few enough pairs to have several components, and long paths between mentions that disagree."""
    draw = random.Random(seed)
    weights = [(i, j, draw.randint(-2, 4)) for i, j in combinations(range(size), 2) if draw.random() < 0.3]
    values = {"x": draw.choices([None, None, None, "a", "b", "c"], k=size)}
    needs = [(j, [i]) for i, j, _ in weights if draw.random() < 0.05]
    return co.Problem(size, weights=weights, needs=needs, **{draw.choice(["agree", "distinct"]): values})


def least_cost_with(problem, clusters):
    """The optimum among the clusterings that have all of `clusters`, exactly as they are."""
    must_link = [(cluster[0], mention) for cluster in clusters for mention in cluster[1:]]
    apart = [(cluster[0], other) for cluster in clusters for other in range(problem.mentions) if other not in cluster]
    return optimum(problem.replace(must_link=[*problem.must_link, *must_link], exclusive=[*problem.exclusive, *apart]))


def test_pieces_never_bound_below_the_optimum_under_any_prices():
    tightened = improved = 0
    for seed in range(400):
        problem, draw = random_problem(seed, fewest=6), np.random.default_rng(seed)
        constraints, best = problem.constraints, optimum(problem)
        graph, merged_into, cost, _ = from_problem.graph_of(
            problem.mentions, problem.edges, constraints, constraints.exclusive
        )
        if best is None:
            continue
        gain, parts = search(graph, merged_into, Ingredients(reductions=False, packing=False), 0, math.inf)
        if len(parts) != 1 or parts[0].gain < -(2**59):
            continue
        [part], most = parts, cost - gain - round(best * 1e6)
        if part.gain >= 0 and not len(part.graph.candidates):
            merged_into[part.graph.names] = part.graph.names
        cutter = branch_and_cut.BranchAndCut(part, merged_into.copy(), math.inf)
        relaxation = cutter._relaxation
        relaxation.prices *= draw.uniform(0, 1.5, len(relaxation.prices))
        before = problem.judge.cost(from_problem.connected_within(merged_into.copy(), problem.edges, constraints))
        worker = piecewise.Pieces(cutter._separator, relaxation, merged_into, cutter._solve_piece, math.inf)
        _, found, ceiling = worker.settle(draw.random(len(relaxation.gains)).round(), draw.integers(2, 6))
        labels = from_problem.connected_within(merged_into, problem.edges, constraints)
        assert found <= most <= ceiling, seed
        assert problem.judge.accepts(labels), seed
        assert problem.judge.cost(labels) <= min(before, cost - gain - found), seed
        tightened += ceiling < relaxation.bound().upper_bound
        improved += problem.judge.cost(labels) < before
    assert min(tightened, improved) > 30


@pytest.mark.usefixtures("all_is_large")
def test_cutting_by_pieces_is_exact(monkeypatch):
    turns, settle = [], piecewise.Pieces.settle
    monkeypatch.setattr(piecewise.Pieces, "settle", lambda *given: turns.append(given[-1]) or settle(*given))
    for seed in range(600):
        problem = random_problem(seed, fewest=6)
        result, best = co.solve(problem, "ilp"), optimum(problem)
        assert (result.cost, result.bound) == (best, best), seed
    for seed in range(4):
        problem = frustrated_problem(seed, 15, spread=1000)
        result = co.solve(problem, "ilp")
        assert (result.status, result.cost) == ("optimal", co.solve(problem, "balas").cost)
    assert len(set(turns)) > 1


@pytest.mark.usefixtures("few_written_out")
def test_disagreements_that_are_left_out_are_found():
    incomplete = 0
    for seed in range(60):
        problem = sparse_problem(seed)
        edges, constraints = problem.edges, problem.constraints
        result, best = co.solve(problem, "balas"), optimum(problem)
        assert (result.cost, result.bound) == (best, best), seed
        if not from_problem.graph_of(9, edges, constraints, constraints.exclusive)[-1]:
            incomplete += 1
            assert not any(may_corefer(problem, i, j) for i, j in near_disagreements(9, edges, constraints))
    assert incomplete > 50


def sparse_under_average(seed, size=8):
    """Unlisted pairs cost something here, and must-links make some of them one edge."""
    draw = random.Random(seed)
    problem = sparse_problem(seed, size)
    return problem.replace(
        pairs=[(i, j, (weight + 6) / 10) for i, j, weight in problem.weights],
        must_link=[draw.sample(range(size), 2) for _ in range(draw.choice([0, 0, 1, 3]))],
        objective="average",
        threshold=draw.choice([0.1, 0.3, 0.5]),
        **({"agree": {}, "distinct": {}} if seed % 3 else {}),
    )


@pytest.mark.usefixtures("few_written_out")
def test_unlisted_pairs_that_are_left_out_are_found(monkeypatch):
    monkeypatch.setattr(charges, "_FIRST_SHARE", 1)
    for seed in range(80):
        problem = sparse_under_average(seed)
        result, best = co.solve(problem, "balas"), optimum(problem)
        assert (result.cost, result.bound) == (best, best), seed


@pytest.mark.usefixtures("few_written_out")
def test_a_small_part_that_stays_open_has_all_its_pairs_when_it_is_finished():
    finished = []

    def finish(part, merged_into, deadline):
        size = len(part.graph.names)
        finished.append(len(part.graph.weights) == size * (size - 1))
        return exact._Restarts(EVERYTHING, part, merged_into, deadline)

    for seed in range(1, 60, 3):
        problem = sparse_under_average(seed).with_objective(threshold=0.35)  # A pair with the weight 0 gets no edge.
        outcome = solve.solve_on_graph(problem, math.inf, Ingredients(reductions=False, packing=False), 0, finish)
        assert outcome.bound == problem.judge.cost(outcome.labels) == round(optimum(problem) * 1e6), seed
    assert len(finished) > 10
    assert all(finished)


@pytest.mark.usefixtures("few_written_out")
def test_without_room_for_unlisted_pairs_the_bound_holds_and_average_link_is_matched(monkeypatch):
    monkeypatch.setattr(charges, "_MOST_CHARGES", 0)
    monkeypatch.setattr(charges, "_MOST_CHARGES_PER_EDGE", 0)
    unproved = 0
    for seed in range(1, 90, 3):
        problem = sparse_under_average(seed)
        result = co.solve(problem, "balas")
        assert result.bound <= optimum(problem) <= result.cost <= co.solve(problem, "average-link").cost, seed
        unproved += result.status == "feasible"
    assert unproved > 20


def test_near_goes_by_links_and_not_by_number():
    size, draw = 5000, random.Random(0)
    order = draw.sample(range(size), size)
    source = {mention: place % 3 for place, mention in enumerate(order)}
    chain = [(i, j, 0.9) for i, j in pairwise(order)]
    problem = co.Problem(size, pairs=chain, distinct={"source": [source[mention] for mention in range(size)]})
    near = near_disagreements(size, problem.edges, problem.constraints).tolist()
    assert sorted(near) == sorted(sorted(pair) for pair in zip(order, order[3:], strict=False))


def check_proved_clusters(problems):
    """Stop each search before its first decision, and count the results with both proved and open clusters."""
    mixed = 0
    for seed, problem in enumerate(problems):
        uses = Ingredients(reductions=seed % 3 == 0, starts=seed % 2, packing=False)
        outcome = solve.solve_on_graph(problem, 0.0, uses, 0)
        if outcome.is_proved is None:
            continue
        clusters = [np.flatnonzero(outcome.labels == label).tolist() for label in np.unique(outcome.labels)]
        assert all(len(set(outcome.is_proved[cluster])) == 1 for cluster in clusters), seed
        proved = [cluster for cluster in clusters if outcome.is_proved[cluster[0]]]
        assert problem.is_consistent(clusters), seed
        assert least_cost_with(problem, proved) == optimum(problem), seed
        mixed += 0 < len(proved) < len(clusters)
    return mixed


def test_proved_clusters_are_in_one_optimum():
    assert check_proved_clusters(sparse_problem(seed, 8) for seed in range(500)) > 100


@pytest.mark.usefixtures("few_written_out")
def test_proved_clusters_of_a_relaxation_are_in_one_optimum():
    assert check_proved_clusters(sparse_problem(seed, 8) for seed in range(200)) > 30
    assert check_proved_clusters(sparse_under_average(seed) for seed in range(1, 200, 3)) > 10


def test_a_result_and_its_saved_row_name_the_proved_clusters(tmp_path):
    hard = frustrated_problem(0, 20)
    problem = co.Problem(23, id="doc", weights=[*hard.weights, (20, 22, 1)])
    result = co.solve(problem, time_limit=0)
    assert [result.clusters[place] for place in result.proved_clusters] == [[20, 22], [21]]
    assert co.solve(problem, "local-search").proved_clusters is None
    co.compare([problem], ["exact"], time_limit=0, out=tmp_path / "run")
    assert co.read_results(tmp_path / "run").documents["doc"]["exact"].proved_clusters == result.proved_clusters


@pytest.mark.parametrize("solver", ["balas-first", "beam", "beam-strict", "local-search"])
def test_a_hub_keeps_the_strongest_link_to_each_source(solver):
    draw, leaves = random.Random(0), range(1, 2501)
    source = [None, *(draw.choice([None, 0, draw.randrange(2000)]) for _ in leaves)]
    weights = [(0, leaf, weight) for leaf, weight in zip(leaves, draw.sample(leaves, len(leaves)), strict=True)]
    kept = {-leaf if source[leaf] is None else source[leaf]: leaf for _, leaf, _ in sorted(weights, key=lambda w: w[2])}
    result = co.solve(co.Problem(len(source), weights=weights, distinct={"source": source}), solver, time_limit=0.2)
    assert result.clusters[0] == [0, *sorted(kept.values())]


@pytest.mark.parametrize("solver", ["exact", "balas-first", "beam", "local-search"])
@pytest.mark.parametrize("objective", ["positive", "all"])
def test_a_long_chain_gets_its_anchors_though_time_is_up(solver, objective):
    # Every third mention is an anchor, and the only good links tie the two between to each other.
    chain = [(i, i + 1, 0.9 if i % 3 == 1 else 0.4) for i in range(6000)]
    problem = co.Problem(6001, pairs=chain, need_anchor=[i for i in range(6001) if i % 3], objective=objective)
    result = co.solve(problem, solver, time_limit=0)
    assert problem.is_consistent(result.clusters)
    assert len(result.clusters) == (2001 if objective == "all" else 6001)
