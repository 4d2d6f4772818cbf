import json
import math
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

import coref_opt as co
from coref_opt.problem import chances

STORED = Path(__file__).parents[1] / "stored" / "problems-2.jsonl"
RANKED = co.Problem(4, logits=[(0, 1, 2), (0, 2, -1), (1, 2, 3), (1, 3, -4), (2, 3, -0.5)], default_objective="ranking")


def test_version_2_opens_whole():
    stored = [json.loads(line) for line in STORED.read_text().splitlines()]
    assert json.loads(json.dumps([problem.fields() for problem in co.read_problems(STORED)])) == stored


@pytest.mark.parametrize(
    "fields",
    [
        {"logits": [(0, 1, 45.0), (1, 2, -math.inf)]},
        {"default_objective": "all"},
        {"names": ["a", "b", "c"]},
        {"distinct": {"source": ["x", None, 1]}},
        {"need_anchor": [2, 0]},
    ],
)
def test_each_new_field_makes_version_2_and_survives_files_and_graphs(fields, tmp_path):
    old = co.Problem(3, pairs=[(0, 1, 0.9)], id="doc")
    new = old.replace(**fields)
    co.write_problems([new], tmp_path / "new.jsonl")
    assert (old.fields()["version"], new.fields()["version"]) == (1, 2)
    assert list(co.read_problems(tmp_path / "new.jsonl")) == [new] == [co.from_networkx(co.to_networkx(new))]


def test_the_default_objective_applies_until_one_is_named():
    assert (RANKED.objective, RANKED.with_objective(threshold=0.4).objective) == ("ranking", "ranking")
    assert RANKED.replace(default_objective="all").objective == "all"
    assert RANKED.with_objective("positive").replace(default_objective="all").objective == "positive"


def test_large_logits_stay_apart():
    problem = co.Problem(3, logits=[(0, 2, 45), (1, 2, 40)], objective="log-odds")
    assert problem.pairs == ((0, 2, 1.0), (1, 2, 1.0))
    assert (problem.cost([[0, 2]]), problem.cost([[1, 2]])) == (40, 45)
    assert co.solve(problem, "best-first").clusters == [[0, 2], [1]]
    assert problem.replace(logits=[(0, 2, math.inf)]).cost([]) == 13.815511


@pytest.mark.parametrize(
    ("clusters", "cost"),
    [
        ([[0, 1, 2]], 0),
        ([], 2 + 3),
        ([[0, 2]], 2 + (3 + 1)),  # 2 is given its negative score for 0
        ([[0, 1, 2, 3]], 0.5),
        ([[0, 3], [1, 2]], 2 + 4),  # 3 has no score for 0, and is given its least
    ],
)
def test_ranking(clusters, cost):
    assert RANKED.cost(clusters) == cost


def test_a_threshold_is_subtracted_from_the_logits():
    assert RANKED.with_objective(threshold=0.4).cost([]) == pytest.approx(5 + 2 * math.log(1.5), abs=2e-6)


def test_consensus_is_the_expected_number_of_wrong_pairs():
    options = [[(None, 0), *((i, s) for i, later, s in RANKED.logits if later == j)] for j in range(4)]
    expected, labels = 0, [0, 0, 0, 1]
    for draws in product(*options):
        chance, drawn = 1, []
        for j, (antecedent, score) in enumerate(draws):
            chance *= math.exp(score) / sum(math.exp(s) for _, s in options[j])
            drawn.append(j if antecedent is None else drawn[antecedent])
        expected += chance * sum(
            (drawn[i] == drawn[j]) != (labels[i] == labels[j]) for i, j in combinations(range(4), 2)
        )
    assert RANKED.with_objective("consensus").cost([[0, 1, 2]]) == pytest.approx(expected, abs=1e-5)


def test_consensus_lists_sure_non_pairs_within_a_component_and_pairs_of_needs():
    problem = co.Problem(4, logits=[(0, 2, 30), (1, 2, 30), (0, 3, -30), (1, 3, -30)], needs=[(3, [1])])
    edges = problem.with_objective("consensus").edges
    assert np.column_stack([edges.left, edges.right]).tolist() == [[0, 1], [0, 2], [1, 2], [1, 3]]


def test_under_consensus_the_threshold_leaves_the_classic_decoders_alone():
    assert co.solve(RANKED.with_objective("consensus", 0.1), "best-first").clusters == [[0, 1, 2], [3]]
    assert co.solve(RANKED.with_objective("ranking", 0.1), "best-first").clusters == [[0, 1, 2, 3]]


def test_consensus_refuses_a_long_document():
    with pytest.raises(co.InputError, match="up to 5,000 mentions, not 5,001"):
        co.Problem(chances.MAX_MENTIONS + 1, logits=[], objective="consensus")


def test_an_unrelated_noun_anchors_nothing():
    problem = co.Problem(3, pairs=[(0, 1, 0.2), (1, 2, 0.9)], need_anchor=[1, 2])
    assert problem.price([[0, 1, 2]]).violation == "mentions [1, 2] are tied to each other, but to no anchor"
    assert problem.is_consistent([[0, 1]])
    assert problem.with_objective("all").is_consistent([[0, 1, 2]])


def test_distinct():
    problem = co.Problem(4, pairs=[], distinct={"source": ["a", None, None, "a"]})
    assert problem.is_consistent([[0, 1, 2]])
    assert problem.price([[0, 3]]).violation == "mentions 0 and 3 have the same source, but share a cluster"


def test_spans_may_be_plain():
    assert co.Problem(2, pairs=[], spans=np.array([[0, 1], [3, 3]])).spans == (((0, 1),), ((3, 3),))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"logits": [(0, 1, math.nan)]}, "NaN of .0, 1. is not a logit"),
        ({"names": ["a", "b", "a", "c"]}, "'a' is listed twice"),
        ({"names": ["a"]}, "1 entries for 4 mentions"),
        ({"distinct": {"source": [["a"]] * 4}}, "distinct.source: expected a string"),
        ({"need_anchor": [4]}, "mention 4 is out of range"),
        ({"default_objective": "best"}, "unknown default_objective"),
    ],
)
def test_bad_new_fields_are_named(fields, cause):
    with pytest.raises(co.InputError, match=cause):
        RANKED.replace(**fields)
