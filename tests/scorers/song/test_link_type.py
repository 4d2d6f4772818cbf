import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

import coref_opt as co
from coref_opt.corpus.document import Label
from coref_opt.scorers.columns import code
from coref_opt.scorers.song.features import mention_features
from coref_opt.scorers.song.link_type import LinkType
from coref_opt.scorers.song.maxent import Maxent
from coref_opt.scorers.song.preclusters import precluster, precluster_pairs, sentences_apart
from tests.linguistics.notation import discourse
from tests.pipeline.trained import model_of, sample


def one_a_sentence(*words):
    return discourse(*(f"[ {word}/{'PRON' if word == 'she' else 'PROPN'}/0/root ]" for word in words))


def test_equal_strings_are_grouped_and_pronouns_are_not():
    preclusters = precluster(one_a_sentence("Ann", "she", "Bo", "ANN", "she", "Ann"))
    assert preclusters.first.tolist() == [0, 1, 2, 0, 4, 0]
    assert preclusters.chain.tolist() == [[0, 3], [3, 5]]


def test_a_group_is_split_where_it_holds_an_exclusive_pair():
    bound = discourse("[ dog/NOUN/2/nsubj ] eats/VERB/0/root [ dog/NOUN/2/obj ]", "[ dog/NOUN/0/root ]")
    assert precluster(bound).first.tolist() == [0, 1, 0]
    numbers = discourse(*(f"[ fish/NOUN/0/root/Number={number} ]" for number in ("Sing", "Plur", "Sing")))
    assert precluster(numbers).first.tolist() == [0, 1, 0]


def test_each_pair_of_preclusters_is_scored_once_at_its_closest_mentions():
    described = one_a_sentence("Ann", "Bo", "Ann", "Cy", "Bo")
    left, right = precluster_pairs(described, precluster(described), 3)
    assert list(zip(left.tolist(), right.tolist(), strict=True)) == [(0, 1), (1, 3), (2, 3)]


def test_distance_is_the_least_between_any_two_mentions():
    described = one_a_sentence("Ann", "Bo", "Cy", "Di", "Bo", "Ed", "Ed", "Ann", "Di")
    apart = sentences_apart(described, precluster(described), np.array([0, 2, 0]), np.array([3, 5, 2]))
    assert apart.tolist() == [1, 3, 2]


@pytest.mark.parametrize("constraints", ["none", "III"])
def test_must_links_can_be_kept_and_closest_first_keeps_them(constraints):
    setup = co.Setup(scorer="link-type", constraints=constraints)
    for problem in co.build_problems(sample()[:4], setup, model=model_of("link-type")):
        assert problem.is_consistent(co.solve(problem, "beam").clusters)
        cluster_of = {m: cluster[0] for cluster in co.solve(problem, "closest-first").clusters for m in cluster}
        assert {cluster_of[i] == cluster_of[j] for i, j in problem.must_link} == {True}


def test_each_type_of_link_has_its_own_model():
    described = one_a_sentence("Ann", "Bo", "she", "she")
    rates = {"NP-NP": 0.1, "NP-PRP": 0.2, "PRP-PRP": 0.3}
    models = {name: Maxent(np.log(p / (1 - p)), {}) for name, p in rates.items()}
    scored = LinkType(models, model_of("link-type").scorer.genders, 9).score(described)
    assert scored.p == pytest.approx([0.1, 0.2, 0.2, 0.2, 0.2, 0.3])


def test_unified_is_one_model():
    model = co.train(sample()[:2], co.Setup(scorer="link-type", mentions="all", unified=True))
    assert list(model.scorer.models) == ["unified"]


def test_roles_and_entity_types_come_from_the_file_or_else_from_the_tree():
    described = discourse("[ Ann/PROPN/2/nsubj ] tried/VERB/0/root singing/VERB/2/xcomp")
    labelled = replace(described.document, roles=(Label(0, 0, "ARG0", 2),), named_entities=(Label(0, 0, "PERSON"),))
    for document, expected in (
        (described.document, ("nsubj", "tried", "PROPN")),
        (labelled, ("ARG0", "singing", "PERSON")),
    ):
        features = mention_features(type(described)(**vars(described) | {"document": document}))
        assert [features[name][0] for name in ("role", "verb", "entity_type")] == list(map(code, expected))


def test_maxent_is_logistic_regression_on_indicators():
    values = np.random.default_rng(0).integers(3, size=(200, 2))
    labels = values.sum(axis=1) > 2
    indicators = np.hstack([np.eye(3)[column] for column in values.T])
    fitted = LogisticRegression(tol=1e-8).fit(indicators, labels, sample_weight=0.3)  # a prior of variance 0.3
    expected = fitted.predict_proba(indicators)[:, 1]
    table = {"one": values[:, 0], "other": values[:, 1]}
    assert Maxent.fit([table], labels).probabilities(table) == pytest.approx(expected, abs=0.01)
