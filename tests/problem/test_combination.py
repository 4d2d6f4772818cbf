import math

import pytest

import coref_opt as co

pytestmark = pytest.mark.filterwarnings("error")

SURE = co.Problem(2, pairs=[(0, 1, 1)])


def test_a_ranking_model_counts_with_its_chances_and_any_other_with_its_probabilities():
    # 1 draws 0 half of the time, and 2 draws 1 three times in four.
    ranked = co.from_antecedents([[], [0], [-math.inf, math.log(3)]], dummy="none")
    combined = co.combine([ranked, ranked.replace(default_objective=None)], weights=[3, 1])
    assert [p for *_, p in combined.pairs] == pytest.approx([0.5, 0.75 * 0.375, 0.75])
    assert combined.objective == "all"


CHAIN = [(0, 1, 3), (0, 2, -6), (1, 2, 3), (0, 3, -6), (1, 3, -6), (2, 3, 3)]


@pytest.mark.parametrize("objective", ["ranking", "consensus"])
@pytest.mark.parametrize("keyword", ["objective", "default_objective"])
def test_a_ranking_model_is_known_by_either_objective_however_it_is_named(keyword, objective):
    # Each mention all but surely draws the one before it. Read pair by pair, the three −6 would split the chain.
    ranked = co.Problem(4, logits=CHAIN, **{keyword: objective})
    combined = co.combine([ranked, ranked])
    assert co.solve(combined).clusters == co.solve(ranked).clusters == [[0, 1, 2, 3]]
    assert combined.edges.strength == pytest.approx(ranked.with_objective("consensus").edges.strength)


def test_a_ranking_model_stays_one_under_another_objective_and_threshold():
    ranked = co.Problem(4, logits=CHAIN, default_objective="ranking")
    assert co.combine([ranked.with_objective("all", 0.3)]) == co.combine([ranked])


def test_mentions_are_matched_by_spans_and_bring_their_constraints_and_key():
    words = [list("abcdefgh")]
    one = co.Problem(
        3,
        pairs=[(0, 1, 1), (1, 2, 0)],
        spans=[[0, 0], [4, 4], [6, 6]],
        exclusive=[(0, 2)],
        needs=[(2, [1])],
        agree={"number": ["sg", "sg", None]},
        gold=[[0, 3, 4]],
        missed_spans=[[0, 2], [7, 7]],
        sentences=words,
    )
    other = co.Problem(
        2,
        pairs=[(0, 1, 0.5)],
        spans=[[4, 4], [0, 2]],
        must_link=[(0, 1)],
        need_anchor=[0],
        agree={"number": ["pl", "pl"]},
        distinct={"source": [1, 2]},
        gold=[[1, 2, 3]],
        missed_spans=[[7, 7], [0, 0]],
    )
    assert co.combine([one, other]) == co.Problem(
        4,
        pairs=[(0, 1, 0), (0, 2, 0.25), (1, 2, 0.5), (2, 3, 0)],
        default_objective="all",
        spans=[[0, 2], [0, 0], [4, 4], [6, 6]],
        texts=["a b c", "a", "e", "g"],
        exclusive=[(1, 3)],
        must_link=[(0, 2)],
        needs=[(3, [2])],
        need_anchor=[2],
        agree={"number": [None, "sg", "sg", None], "number (2)": ["pl", None, "pl", None]},
        distinct={"source": [2, None, 1, None]},
        gold=[[0, 1, 4]],
        missed_spans=[[7, 7]],
        sentences=words,
    )


def test_without_spans_mentions_are_matched_by_names():
    fuller = co.Problem(3, pairs=[(0, 2, 1)], names=["b", "c", "a"], gold=[[0, 1]])
    combined = co.combine([SURE.replace(names=["a", "b"], gold=[[1, 2]]), fuller])
    assert (combined.names, combined.pairs, combined.gold) == (("a", "b", "c"), ((0, 1, 1),), ((1, 2),))


def chained(spans):
    return co.Problem(3, pairs=[(0, 1, 1), (1, 2, 1)], spans=spans)


@pytest.mark.parametrize(
    ("problems", "doubt"),
    [
        ([SURE.replace(names=["a", "b"]), SURE], "only some systems have names"),
        ([SURE.replace(names=["a", "b"]), SURE.replace(names=["crm:a", "web:b"])], "no name in common"),
        ([chained([[0, 2], [3, 4], [6, 7]]), chained([[0, 1], [3, 3], [6, 6]])], "in system 1, .* one token late"),
    ],
)
def test_mentions_that_fail_to_match_are_warned_of(problems, doubt):
    with pytest.warns(co.InputWarning, match=doubt):
        co.combine(problems)


def test_different_ids_are_warned_of():
    with pytest.warns(co.InputWarning, match="the ids differ"):
        assert co.combine([SURE.replace(id="b"), SURE.replace(id="a")]).id == "b"


@pytest.mark.parametrize(
    ("problems", "weights", "cause"),
    [
        ([], None, "no problem"),
        ([SURE, co.Problem(2, weights=[])], None, "system 2 has weights"),
        ([SURE.replace(gold=[[0, 1]]), SURE.replace(gold=[[0], [1]])], None, "keys differ"),
        ([SURE.replace(sentences=[["a"]]), SURE.replace(sentences=[["a", "b"]])], None, "texts differ"),
        ([SURE, *(SURE.replace(spans=[[0, 0], [n, n]]) for n in (1, 2))], None, "some lack the spans"),
        ([SURE.replace(mentions=5001)], None, "up to 5,000 mentions"),
        *(([SURE, SURE], weights, "expected 2 numbers") for weights in ([1], [0, 0], [2, -1], [1, math.nan], [1, "a"])),
    ],
)
def test_what_cannot_be_combined_is_refused(problems, weights, cause):
    with pytest.raises(co.InputError, match=cause):
        co.combine(problems, weights=weights)


def test_on_real_scores_the_combination_beats_either_systems_argmax(test_data):
    neural, trees = (list(co.read_problems(test_data / f"ranked/{name}.jsonl.gz")) for name in ("neural", "trees"))

    def conll(problems, solver):
        scores = sum(co.score(p.gold, co.solve(p, solver).clusters, singletons="drop") for p in problems)
        return round(100 * scores.conll, 2)

    assert (conll(neural, "best-first"), conll(trees, "best-first")) == (80.44, 80.01)
    combined = [co.combine(systems).with_objective("all", 0.4) for systems in zip(neural, trees, strict=True)]
    assert conll(combined, "exact") == pytest.approx(82.49, abs=0.1)
