import json

import pytest

import coref_opt as co


@pytest.mark.parametrize("objective", ["positive", "all"])
@pytest.mark.parametrize(("name", "solvers"), [("window", ["balas", "ilp"]), ("dense", ["exact"])])
def test_real_problems(test_data, name, solvers, objective):
    known = json.loads((test_data / "problems/optima.json").read_text())[name]
    for problem in co.read_problems(test_data / f"problems/{name}.jsonl.gz", objective=objective):
        cost = pytest.approx(known.pop(problem.id)[objective]["cost"], abs=1e-6)
        for solver in solvers:
            result = co.solve(problem, solver)
            assert (result.status, result.cost) == ("optimal", cost), (problem.id, solver)
    assert not known


@pytest.mark.parametrize("name", ["cars", "sponge", "zoo", "uno_1a", "soup", "hayes-roth"])
def test_cp_lib(test_data, name):
    known = json.loads((test_data / "cp-lib/optima.json").read_text())["cp-lib"][name]
    [problem] = co.read_problems(test_data / f"cp-lib/{name}.txt")
    result = co.solve(problem)
    assert (problem.id, result.status) == (name, "optimal")
    assert sum(max(w, 0) for _, _, w in problem.weights) - result.cost == known["published_value"]


@pytest.mark.parametrize("file", ["pace/exact055.gr", "pace/exact147.gr", "cp-lib-hard/am-150-3.txt"])
def test_hard_graphs(test_data, file):
    path = test_data / file
    [problem] = co.read_problems(path)
    known = json.loads(path.with_name("optima.json").read_text())[path.parent.name][problem.id]
    result = co.solve(problem)
    assert (result.status, result.cost) == ("optimal", known["cost"])


@pytest.mark.parametrize("name", ["sponge", "zoo"])
def test_local_search_moves_whole_groups_in_a_dense_graph(test_data, name):
    [problem] = co.read_problems(test_data / f"cp-lib/{name}.txt")
    assert co.solve(problem, "local-search").cost == co.solve(problem).cost
