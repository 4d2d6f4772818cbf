import random
import re
from decimal import Decimal
from itertools import combinations, pairwise, permutations

import pytest

import coref_opt as co
from coref_opt.problem.constraints import Constraint
from tests.analysis.support import FORK, answering, failing, greedy, together
from tests.comparison.support import TRAP, random_problems

WORDED = TRAP.replace(texts=["Ann", "she", "her", "herself"])


def explained(problem, *solvers):
    return co.explain(co.compare([problem], solvers), problem.id)


def listed_costs(text):
    return [Decimal(cost) for cost in re.findall(r"^ +([+-][\d.]+|0)  ", text, re.MULTILINE)]


@pytest.mark.parametrize("objective", ["positive", "all", "log-odds", "average", "ranking", "consensus"])
def test_the_listed_differences_add_up_to_the_difference_in_cost(objective):
    comparison = co.compare(
        random_problems(6, mentions=12), ["balas-first", "best-first"], objective=objective, threshold=0.4
    )
    assert comparison.totals["balas-first"].gap > 0
    for document, rows in comparison.documents.items():
        problem = comparison.problems[document]
        costs = {name: row.cost for name, row in rows.items()} | {"key": problem.cost(problem.gold)}
        for first, second in permutations(costs, 2):
            explanation = co.explain(comparison, document, first, second)
            expected = Decimal(f"{costs[first]:.6f}") - Decimal(f"{costs[second]:.6f}")
            assert sum(listed_costs(str(explanation))) == expected
            of_unlisted = sum(region.unlisted.cost for region in explanation.regions)
            assert sum(link.cost for link in explanation.links) + of_unlisted == pytest.approx(float(expected))


def test_under_average_the_unlisted_pairs_have_a_line_and_count_in_a_merge():
    chain = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.7)], objective="average", threshold=0.4, id="chain")
    text = str(explained(chain, "aggressive-merge"))
    assert "+0.4  unlisted pairs, which have p = 0: aggressive-merge joins 1, and exact 0" in text
    assert "joining the two clusters would cost 0.1" in text
    assert "Sum over 1 pair and the unlisted pairs: +0.1," in text


def test_on_real_problems_the_differences_add_up_to_the_gap(test_data):
    problems = [p for p, _ in zip(co.read_problems(test_data / "problems/window.jsonl.gz"), range(8), strict=False)]
    comparison = co.compare(problems, ["beam"])
    assert comparison.totals["beam"].gap > 0
    for document, rows in comparison.documents.items():
        assert sum(listed_costs(str(co.explain(comparison, document, "beam")))) == Decimal(f"{rows['beam'].gap:.6f}")


def test_a_cut_link_comes_with_a_path_of_links_between_an_exclusive_pair():
    comparison = co.compare(random_problems(10, mentions=12), ["balas-first"])
    paths = 0
    for document, problem in comparison.problems.items():
        links = {frozenset((i, j)) for i, j, p in problem.pairs if p >= 0.5}
        for link in co.explain(comparison, document, "balas-first").links:
            constraint, path, _ = link.reason
            steps = set(map(frozenset, pairwise(path)))
            assert (path[0], path[-1]) == constraint.mentions
            assert tuple(sorted(constraint.mentions)) in problem.exclusive
            assert frozenset((link.left, link.right)) in steps <= links
            paths += 1
    assert paths > 5


def test_the_text_is_in_the_mentions_words():
    assert str(explained(WORDED, greedy)).splitlines()[:12] == [
        "trap: 4 mentions",
        "",
        "greedy costs 2 (consistent)",
        "exact costs 1.4 (proved optimal)",
        "",
        "Difference 1 of 1, in all +0.6",
        '  greedy  {"Ann" #0, "she" #1}',
        '          {"her" #2, "herself" #3}',
        '  exact   {"Ann" #0}',
        '          {"she" #1, "her" #2, "herself" #3}',
        '         -1  "Ann" #0 - "she" #1, p = 1, margin 0.6, joined by greedy',
        '             exact cuts it: "Ann" #0 and "her" #2 are exclusive',
    ]


def test_agreement_names_its_attribute_and_values():
    problem = FORK.replace(
        exclusive=[], agree={"gender": ["Masc", None, ["Fem", "Neut"]]}, pairs=[(0, 1, 0.9), (1, 2, 0.8)]
    )
    text = str(explained(problem, answering("right", [[1, 2]])))
    assert "#0 and #2 disagree in gender (one is masculine, the other feminine or neuter)" in text
    assert "it would join them by #0 - #1 - #2" in text


def test_an_inconsistent_side_shows_what_it_breaks():
    text = str(explained(WORDED, together))
    assert "together costs 0.4 (INCONSISTENT)" in text
    assert 'joined by "Ann" #0 - "she" #1 - "her" #2' in text


def test_reasons_other_than_exclusion():
    problem = co.Problem(3, weights=[(0, 1, 2), (1, 2, 1), (0, 2, -5)], id="w")
    joined, apart = answering("joined", [[0, 1, 2]]), answering("apart", [])
    assert "it follows from #0 - #1 - #2" in str(explained(problem, joined))
    assert "joining the two clusters would cost 4" in str(explained(problem, joined))
    assert "joining the two clusters would save 2" in str(explained(problem, apart))
    assert "exact has to: #0 and #2 must be linked" in str(explained(problem.replace(must_link=[(0, 2)]), apart))
    assert "exact has to: #2 needs #0" in str(explained(problem.replace(needs=[(2, [0])]), apart))


def test_by_default_the_largest_gap_is_explained_and_else_the_key():
    assert [side.name for side in explained(TRAP, together, greedy, failing).sides] == ["greedy", "exact"]
    assert [side.name for side in explained(TRAP.replace(gold=[[0, 1]])).sides] == ["key", "exact"]
    assert str(explained(TRAP.replace(gold=None))).endswith("The clusterings are the same.")


def test_words_cannot_steer_the_terminal():
    text = str(explained(TRAP.replace(texts=["\x1b[2J", "a\nb", "c", "d"], id="\x07"), greedy))
    assert all(line.isprintable() for line in text.split("\n"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tarp"], "no document 'tarp'; there is 'trap'"),
        (["trap", "beam"], "no clustering by 'beam': choose from failing, exact, key"),
        (["trap", "failing"], "its status is error"),
    ],
)
def test_what_is_not_there_is_refused(arguments, cause):
    with pytest.raises(co.InputError, match=cause):
        co.explain(co.compare([TRAP], [failing]), *arguments)


def test_two_pronouns_with_one_candidate_conflict():
    problem = co.Problem(
        6,
        id="doc",
        pairs=[(0, 1, 0.9), (0, 2, 0.9), (3, 4, 0.9)],
        needs=[(1, [0]), (2, [0]), (4, [3])],
        must_link=[(4, 5)],
        exclusive=[(0, 3), (1, 5)],
        agree={"gender": [None, "Masc", "Fem", None, None, None]},
    )
    explanation = explained(problem)
    assert explanation.conflict == [
        Constraint("needs", (1, 0)),
        Constraint("needs", (2, 0)),
        Constraint("agree", (1, 2), "gender"),
    ]
    assert "These constraints cannot all hold:\n  #1 needs #0\n" in str(explanation)


def partitions(size):
    labelings = [()]
    for _ in range(size):
        labelings = [(*labels, new) for labels in labelings for new in range(max(labels, default=-1) + 2)]
    return labelings


def can_hold(constraints, size):
    def holds(labels, kind, mentions):
        return (labels[mentions[0]] in [labels[other] for other in mentions[1:]]) == (kind != "exclusive")

    return any(all(holds(labels, kind, mentions) for kind, mentions, _ in constraints) for labels in partitions(size))


def test_a_conflict_cannot_hold_but_can_without_any_one_of_its_constraints():
    rng, pairs, conflicts = random.Random(0), list(combinations(range(6), 2)), 0
    for _ in range(25):
        needs = [(j, rng.sample(range(j), 2)) for j in rng.sample(range(2, 6), 3)]
        scored = [(i, j, 0.6) for i, j in pairs]
        problem = co.Problem(
            6, pairs=scored, needs=needs, exclusive=rng.sample(pairs, 6), must_link=rng.sample(pairs, 1), id="d"
        )
        if conflict := explained(problem).conflict:
            conflicts += 1
            assert not can_hold(conflict, 6)
            assert all(can_hold(rest, 6) for rest in combinations(conflict, len(conflict) - 1))
    assert conflicts >= 10


def test_under_ranking_each_mention_is_listed_once_with_what_it_gets_instead():
    logits = [(0, 1, -1), (0, 2, 40), (1, 2, 38), (2, 3, -2), (1, 4, -3)]
    problem = co.Problem(5, logits=logits, exclusive=[(0, 2)], objective="ranking", id="doc")
    explanation = co.explain(
        co.compare([problem], [answering("one", [[0, 4], [1, 2, 3]]), "best-first"]), "doc", "one", "best-first"
    )
    links = {link.right: (link.left, link.strength, link.cost) for link in explanation.links}
    assert links == {2: (0, 40, 2), 3: (2, -2, 2), 4: (0, None, 3)}
    text = str(explanation)
    assert "one cuts it: #0 and #2 are exclusive\n             its antecedent there is #1, logit = 38" in text
    assert "#0 - #4, not scored" in text
    assert "Sum over 3 mentions: +7," in text


def test_under_ranking_a_merge_is_priced_by_the_best_antecedent_alone():
    problem = co.Problem(3, logits=[(0, 1, 1), (0, 2, 5), (1, 2, 4)], objective="ranking", id="doc")
    assert "the two clusters would save 5" in str(explained(problem, answering("one", [[0, 1]]), "best-first"))


def test_distinct_values_are_named_where_they_cut_break_and_conflict():
    problem = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], distinct={"source": ["a", None, "a"]}, id="doc")
    words = "#0 and #2 have the same source (a)"
    text = str(explained(problem, "aggressive-merge"))
    assert f"it breaks: {words}\n    joined by #0 - #1 - #2" in text
    assert f"exact cuts it: {words}" in text
    assert explained(problem.replace(must_link=[(0, 1), (1, 2)])).conflict[2:] == [("distinct", (0, 2), "source")]


def test_a_missing_anchor_is_named_where_it_cuts_joins_and_breaks():
    problem = co.Problem(3, pairs=[(0, 1, 0.4), (1, 2, 0.9)], need_anchor=[1, 2], objective="all", id="doc")
    comparison = co.compare([problem], ["best-first", answering("apart", []), answering("all", [[0, 1, 2]])])
    words = "#1 and #2 cannot make an entity without being tied to an anchor"
    for side, line in (("apart", "apart cuts it"), ("all", "all has to"), ("all", "it breaks")):
        assert f"{line}: {words}" in str(co.explain(comparison, "doc", side, "best-first"))


@pytest.mark.parametrize(("pairs", "parting"), [([(3, 4, 0.9)], []), ([(0, 1, 0.9)], [("exclusive", (0, 2), None)])])
def test_a_conflict_may_lie_in_an_anchor_that_is_out_of_reach(pairs, parting):
    problem = co.Problem(5, pairs=pairs, must_link=[(1, 2)], need_anchor=[1, 2, 3], exclusive=[(0, 2), (0, 4)], id="d")
    anchorless = [("need_anchor", (1,), None), ("need_anchor", (2,), None)]
    assert explained(problem).conflict == [("must_link", (1, 2), None), *anchorless, *parting]


def test_each_link_has_its_margin_and_one_that_time_cut_short_is_marked(monkeypatch):
    links = explained(TRAP, greedy).links
    assert {link[:2]: link.margin for link in links} == co.margins(TRAP, [link[:2] for link in links])
    assert all(link.is_margin_proved for link in links)
    monkeypatch.setattr("coref_opt.analysis.explanation._MARGIN_SECONDS", 0)
    assert "p = 1, margin at least 0, joined" in str(explained(TRAP, greedy))
