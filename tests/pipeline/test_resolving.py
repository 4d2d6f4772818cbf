from dataclasses import replace

import pytest

import coref_opt as co
from tests.linguistics.notation import document
from tests.pipeline.trained import HELD_OUT, clusters, model_of, sample


def conll(scorer, texts):
    resolved = [model_of(scorer).resolve(text) for text in texts]
    return co.score(sample()[:HELD_OUT], resolved, singletons="drop").conll


def test_boosted_beats_the_papers_scorers_on_unseen_text():
    unseen = sample()[:HELD_OUT]
    assert conll("boosted", unseen) > max(0.7, conll("link-type", unseen), conll("ib1", unseen))


def test_mentions_are_detected_in_text_without_coreference():
    assert conll("boosted", [text.with_entities([]) for text in sample()[:HELD_OUT]]) > 0.6


def test_the_clusters_are_the_solvers():
    model, text = model_of("boosted"), sample()[0]
    problem = model.problem(text).with_objective("log-odds", 0.6)
    expected = [sorted(problem.spans[m] for m in cluster) for cluster in co.solve(problem, "beam").clusters]
    resolved = model.resolve(text, "beam", objective="log-odds", threshold=0.6, singletons="keep")
    assert clusters(resolved) == sorted(expected)


def test_a_function_can_be_the_solver_and_singletons_are_dropped():
    resolved = model_of("boosted").resolve(sample()[0], lambda problem: [[0, 1]])
    assert [len(cluster) for cluster in clusters(resolved)] == [2]


def test_forcing_that_a_solver_cannot_meet_is_given_up_with_a_warning():
    model = model_of("ib1")
    model = model.with_setup(replace(model.setup, force="both"))
    solver = "beam:width=1"
    text = next(d for d in sample() if co.solve(model.problem(d), solver).clusters is None)
    with pytest.warns(co.InputWarning, match="nothing is forced"):
        assert clusters(model.resolve(text, solver)) == clusters(model_of("ib1").resolve(text, solver))


@pytest.mark.parametrize(
    "option",
    [{"solver": "best"}, {"objective": "none"}, {"threshold": 1}, {"singletons": "some"}, {"time_limit": -1}],
)
def test_bad_options_are_refused(option):
    with pytest.raises(co.InputError, match=next(iter(option)).replace("_", " ")):
        model_of("boosted").resolve(sample()[0], **option)


@pytest.mark.parametrize("scorer", ["boosted", "link-type"])
@pytest.mark.parametrize("line", ["Go/VERB/0/root", "It/PRON/2/nsubj rains/VERB/0/root"])
def test_text_with_one_phrase_or_none_gets_no_entity(scorer, line):
    assert model_of(scorer).resolve(document(line)).entities == ()


TINY = (
    "[a Ann/PROPN/2/nsubj ] sang/VERB/0/root",
    "[a She/PRON/2/nsubj ] left/VERB/0/root [b the/DET/4/det hall/NOUN/2/obj ]",
)


@pytest.mark.parametrize("scorer", ["boosted", "link-type"])
@pytest.mark.parametrize("mentions", ["true", "all", "detected"])
def test_one_tiny_document_is_enough_to_train_on(scorer, mentions):
    model = co.train([document(*TINY)], co.Setup(scorer=scorer, mentions=mentions))
    assert all(0 <= p <= 1 for _, _, p in model.problem(sample()[0]).pairs)


def test_singletons_alone_are_refused():
    with pytest.raises(co.InputError, match="no two mentions that corefer"):
        co.train([document(TINY[1])])


def test_a_detector_that_cannot_be_trained_is_left_out_with_a_warning():
    verbs = document("[a Sing/VERB/0/root ]", "[a Hum/VERB/0/root ]")
    with pytest.warns(co.InputWarning, match="true mentions only"):
        model = co.train([verbs])
    with pytest.raises(co.InputError, match="no coreference to take true mentions from"):
        model.resolve(verbs.with_entities([]))


@pytest.mark.parametrize("scorer", ["boosted", "link-type"])
def test_text_without_syntax_is_resolved_on_true_mentions(scorer):
    texts = [document("[a Ann ] sang", "[a She ] met [b Bo ]", "[b Bo ] left", id=name) for name in "xy"]
    with pytest.warns(co.InputWarning, match="no syntax"):
        problem = co.train(texts, co.Setup(scorer=scorer)).problem(texts[0])
    assert problem.mentions == 4
    assert problem.pairs


def test_the_ranker_gives_the_logits_of_the_boosted_scorers_first_stage_and_resolves_by_their_argmax():
    model, text = model_of("ranker"), sample()[0]
    assert model.scorer.to_data().items() < model_of("boosted").scorer.to_data().items()
    problem = model.problem(text)
    assert problem.objective == "ranking"
    assert min(s for *_, s in problem.logits) < 0 < max(s for *_, s in problem.logits)
    assert clusters(model.resolve(text)) == clusters(model.resolve(text, "best-first"))
