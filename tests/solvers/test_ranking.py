import json

import pytest

import coref_opt as co
from coref_opt.problem.judge import clusters_of
from tests.solvers.random_problems import consistent_partitions, ranked_problem

# 1 takes 0 by a hair, which shuts out 2, whose only antecedent is 0.
TRAP = co.Problem(3, logits=[(0, 1, 0.5), (0, 2, 4)], exclusive=[(1, 2)], default_objective="ranking")


@pytest.mark.parametrize("solver", ["exact", "balas", "ilp", "local-search", "beam-strict", "left-to-right"])
def test_without_constraints_the_answer_is_the_argmax(solver):
    for seed in range(60):
        problem = ranked_problem(seed, most=12).replace(exclusive=(), agree={}, distinct={}, must_link=(), needs=())
        result = co.solve(problem, solver)
        assert (result.cost, result.clusters) == (0, co.solve(problem, "best-first").clusters), seed


@pytest.mark.parametrize("solver", ["exact", "local-search", "beam-strict"])
def test_a_minimiser_takes_back_what_left_to_right_cannot(solver):
    assert co.solve(TRAP, "left-to-right").clusters == [[0, 1], [2]]
    assert co.solve(TRAP, solver).clusters == [[0, 2], [1]]


@pytest.mark.parametrize("objective", ["ranking", "consensus", "all"])
def test_left_to_right_takes_the_best_antecedent_that_breaks_no_constraint(objective):
    problem = co.Problem(4, logits=[(0, 3, 45), (1, 3, 44), (2, 3, 43)], exclusive=[(0, 3)], objective=objective)
    assert co.solve(problem, "left-to-right").clusters == [[0], [1, 3], [2]]


def test_a_must_link_can_make_a_negative_pair_worth_taking():
    # 2 gains 5 from 0, but only if 1, which is tied to it, pays 1 for joining 0.
    problem = co.Problem(3, logits=[(0, 1, -1), (0, 2, 5), (1, 2, 0)], must_link=[(1, 2)], objective="ranking")
    result = co.solve(problem)
    assert (result.status, result.cost, result.clusters) == ("optimal", 1, [[0, 1, 2]])


def test_the_methods_agree_beyond_brute_force():
    for seed in range(25):
        problem = ranked_problem(seed, fewest=10, most=13)
        results = [co.solve(problem, solver) for solver in ("balas", "ilp", "ilp-full:backend=cp-sat")]
        assert results[0].status in ("optimal", "infeasible")
        assert len({(result.status, result.cost) for result in results}) == 1, seed


def test_a_long_chain_of_near_equal_antecedents_is_cut_at_its_start():
    size = 3000
    logits = [(j - back, j, 5 - back / 100) for j in range(size) for back in range(1, min(j, 5) + 1)]
    problem = co.Problem(size, logits=logits, exclusive=[(0, size - 1)], objective="ranking")
    result = co.solve(problem)
    assert (result.status, result.cost) == ("optimal", 4.99)


@pytest.mark.parametrize("solver", ["exact", "ilp"])
def test_out_of_time_leaves_left_to_right_and_a_valid_bound(solver):
    result = co.solve(TRAP.replace(mentions=5, logits=[*TRAP.logits, (3, 4, 1)]), solver, time_limit=0)
    assert [result.clusters[place] for place in result.proved_clusters] == [[3, 4]]
    assert (result.status, result.cost, result.bound) == ("feasible", 4, 0)
    assert "time limit" in result.message


def test_out_of_time_some_optimum_has_all_the_proved_clusters():
    partly_proved = 0
    for seed in range(150):
        problem = ranked_problem(seed, most=7)
        result = co.solve(problem, time_limit=0)
        if result.status != "feasible":
            continue
        proved = [result.clusters[place] for place in result.proved_clusters]
        labels, costs = consistent_partitions(problem)
        optima = map(clusters_of, labels[costs == costs.min()])
        assert any(all(cluster in optimum for cluster in proved) for optimum in optima), seed
        partly_proved += len(proved) > 0
    assert partly_proved > 10


def test_with_anchors_no_cluster_is_listed_as_proved():
    result = co.solve(TRAP.replace(need_anchor=[1]), time_limit=0)
    assert (result.status, result.proved_clusters) == ("feasible", None)


@pytest.mark.parametrize("name", ["neural-constrained", "gum-constrained"])
def test_real_scores(test_data, name):
    known = json.loads((test_data / "ranked/optima.json").read_text())[name]
    for problem in co.read_problems(test_data / f"ranked/{name}.jsonl.gz"):
        if (entry := known.pop(problem.id))["proved"]:
            result = co.solve(problem)
            assert (result.status, result.cost) == ("optimal", entry["cost"]), problem.id
    assert not known
