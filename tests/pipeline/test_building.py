import json
from dataclasses import replace as changed
from itertools import islice

import pytest
from msgspec.structs import replace

import coref_opt as co
from coref_opt.corpus.document import Entity, Mention
from coref_opt.inputs.sample import sample_folder
from coref_opt.pipeline.building import assign_folds
from coref_opt.scorers.memory_based.scorer import Ib1
from tests.linguistics.notation import document

IB1 = co.Setup(scorer="ib1")


@pytest.fixture(scope="module")
def sample():
    return list(co.read_corpus(sample_folder()))


@pytest.fixture(scope="module")
def model(sample):
    return co.train(sample[1:], IB1)


def texts(count):
    return [document(f"text {number}", id=f"d{number}") for number in range(count)]


def test_five_folds_or_one_a_document():
    assert list(assign_folds(texts(7)).values()) == [0, 1, 2, 3, 4, 0, 1]
    assert list(assign_folds(texts(3)).values()) == [0, 1, 2]


def test_a_copy_is_warned_of_and_never_trained_on():
    with pytest.warns(co.InputWarning, match="'d1' and 'twin' have the same text"):
        folds = assign_folds([*texts(3), document("te xt 1", id="twin")])
    assert folds["twin"] == folds["d1"]


def test_two_copies_alone_still_run(sample):
    with pytest.warns(co.InputWarning, match="same text"):
        assert len(list(co.build_problems([sample[0], replace(sample[0], id="twin")], IB1))) == 2


def test_a_document_is_scored_by_the_other_folds(sample):
    folds = assign_folds(sample)
    others = [text for text in sample if folds[text.id] != folds[sample[0].id]]
    assert next(co.build_problems(sample, IB1)) == co.train(others, IB1).problem(sample[0])


def test_problems_follow_the_order_of_the_input_but_do_not_depend_on_it(sample):
    forward = list(co.build_problems(sample, IB1))
    assert [problem.id for problem in forward] == [text.id for text in sample]
    assert list(co.build_problems(sample[::-1], IB1)) == forward[::-1]


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([], "no document"),
        ([document("[a x ] [a y ]")], "single document.*--model"),
        (texts(2), "no coreference to learn from"),
        ([document("[a x ]"), document("[a y ]")], "duplicate id 'doc'"),
        (["corpus.conllu"], "expected documents"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*no syntax")
def test_what_cannot_be_cross_validated(documents, cause):
    with pytest.raises(co.InputError, match=cause):
        list(co.build_problems(documents, IB1))


def test_a_corpus_without_syntax_runs_with_one_warning():
    documents = [document(f"[a Ann ] rang {n} times", "[a She ] left", id=f"d{n}") for n in range(3)]
    with pytest.warns(co.InputWarning, match="binding constraints.*grammatical function") as caught:
        problems = list(co.build_problems([*documents, document("nobody came", id="empty")], IB1))
    assert len(caught) == 1
    assert [problem.pairs for problem in problems] == [((0, 1, 1.0),)] * 3 + [()]
    assert problems[-1].gold == ()


def test_the_scores_are_the_same_under_every_setting(sample, model):
    settings = ("none", "I", "II", "III")
    problems = [model.with_setup(changed(IB1, constraints=name)).problem(sample[0]) for name in settings]
    assert len({problem.pairs for problem in problems}) == 1
    assert [bool(problem.exclusive) for problem in problems] == [False, True, True, True]
    assert ["gender" in problem.agree for problem in problems] == [False, False, True, True]
    assert ["match" in problem.agree for problem in problems] == [False, False, False, True]
    assert all(problems[-1].is_consistent([[i, j]]) for i, j, _ in problems[0].pairs)


@pytest.mark.parametrize("mentions", ["true", "all"])
def test_nothing_but_the_key_reads_the_answer(sample, model, mentions):
    spans = [m.spans for entity in sample[0].entities if len(entity.mentions) > 1 for m in entity.mentions]
    wrong = [Mention(ranges, ranges[0][0]) for ranges in spans]
    scrambled = replace(sample[0], entities=(Entity("x", tuple(wrong[::2])), Entity("y", tuple(wrong[1::2]))))
    model = model.with_setup(changed(IB1, mentions=mentions, force="both"))
    honest, misled = (model.problem(text).replace(gold=None, missed_spans=None) for text in (sample[0], scrambled))
    assert honest == misled


def test_soon_stops_at_the_closest_link(sample):
    problem = next(co.build_problems(sample, changed(IB1, candidates="soon")))
    links = [(i, j) for i, j, p in problem.pairs if p >= 0.5]
    antecedent = {j: i for i, j in links}
    assert len(antecedent) == len(links) > 0
    assert all(i >= antecedent.get(j, 0) for i, j, _ in problem.pairs)


def test_a_model_streams(sample, model):
    waiting = iter(sample)
    next(co.build_problems(waiting, model=model))
    assert len(list(waiting)) == len(sample) - 1


def test_plain_text_has_no_key(sample, model):
    problem = model.with_setup(changed(IB1, mentions="all")).problem(sample[0].with_entities([]))
    assert problem.mentions > 0
    assert problem.gold is None


def test_plain_text_has_no_true_mentions(sample, model):
    with pytest.warns(co.InputWarning, match="no coreference to take true mentions from"):
        assert model.problem(sample[0].with_entities([])).mentions == 0


def test_a_model_refuses_what_training_fixed(model):
    with pytest.raises(co.InputError, match="trained with k"):
        model.with_setup(changed(IB1, k=9))


def test_a_model_of_all_mentions_cannot_detect(sample):
    model = co.train(sample[:2], changed(IB1, mentions="all"))
    with pytest.raises(co.InputError, match="cannot detect"):
        model.with_setup(changed(IB1, mentions="detected"))


def test_ib1_survives_json(sample, model):
    scorer = Ib1.from_data(json.loads(json.dumps(model.scorer.to_data())), IB1)
    assert changed(model, scorer=scorer).problem(sample[0]) == model.problem(sample[0])


@pytest.mark.parametrize(("corpus", "documents"), [("ancora", 12), ("potsdam", 6), ("openboek", 2)])
@pytest.mark.filterwarnings("ignore::coref_opt.plumbing.errors.InputWarning")
def test_real_corpora_build(test_data, corpus, documents):
    read = list(islice(co.read_corpus(test_data / "corpora" / corpus), documents))
    for text, problem in zip(read, co.build_problems(read, IB1), strict=True):
        assert problem.mentions == sum(len(e.mentions) for e in text.entities if len(e.mentions) > 1)
        assert sorted(map(len, problem.gold)) == sorted(len(entity.mentions) for entity in text.entities)
