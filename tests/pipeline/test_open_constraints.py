"""Anchors and semantic agreement."""

import json
import shutil
from dataclasses import replace

import pytest

import coref_opt as co
from coref_opt.pipeline.assembly import unscored_problem
from coref_opt.pipeline.key import persons
from tests.linguistics.notation import document
from tests.pipeline.trained import STORED, typed_texts

SEMANTIC = co.Setup(scorer="ib1", semantic=True, language="en")
ALLEN, COMEDIAN, FILM, HE, IT = range(5)


def test_only_pronouns_of_the_third_person_need_an_anchor():
    text = document("[a I ] told [b you ] of [c Ann ]", "[c She ] and [d they ] like [a my ] [d cats ]")
    setup = co.Setup(language="en")
    assert unscored_problem(text, setup).need_anchor == ()
    problem = unscored_problem(text, replace(setup, anchors=True))
    assert [problem.texts[mention] for mention in problem.need_anchor] == ["She", "they"]


def test_a_model_takes_anchors_that_it_was_not_trained_with():
    model = co.Model.load(STORED / "ib1.json.gz")
    [problem] = co.build_problems(typed_texts(1), replace(model.setup, anchors=True, language="en"), model=model)
    assert problem.need_anchor == (HE, IT)
    with pytest.raises(co.InputError, match="trained with semantic False"):
        model.with_setup(replace(model.setup, semantic=True))


@pytest.mark.parametrize("types", [("person", "object"), None])
def test_woody_allen_may_be_the_comedian_and_not_the_film(types):
    problem = next(co.build_problems(typed_texts(15, types), SEMANTIC))
    assert "match" not in problem.agree
    assert problem.is_consistent([[ALLEN, COMEDIAN, HE], [FILM, IT]])
    assert not problem.is_consistent([[ALLEN, FILM]])
    assert (ALLEN, COMEDIAN) in [pair[:2] for pair in problem.pairs]
    by_name = next(co.build_problems(typed_texts(15, types), replace(SEMANTIC, semantic=False)))
    assert not by_name.is_consistent([[ALLEN, COMEDIAN]])
    assert (ALLEN, COMEDIAN) not in [pair[:2] for pair in by_name.pairs]


def test_a_doubtful_mention_agrees_with_all_and_two_that_match_agree():
    model = co.train(typed_texts(12), SEMANTIC)
    problem = model.problem(
        document(
            "[a Woody/PROPN/3/nsubj Allen/PROPN/1/flat ] laughed/VERB/0/root",
            "[a the/DET/2/det film/NOUN/4/nsubj Allen/PROPN/2/appos ] ended/VERB/0/root",
            "[a seven/NUM/0/root ]",
        )
    )
    assert problem.agree["class"] == (("<person>", "allen", "woody"), ("<other>", "allen", "film"), None)
    assert problem.is_consistent([[0, 1, 2]])


@pytest.mark.parametrize("types", [("person", "person"), ("place", "time")])
def test_training_data_of_one_class_forbids_nothing(types):
    assert "class" not in co.train(typed_texts(12, types), SEMANTIC).problem(typed_texts(1)[0]).agree


def test_german_entities_without_types_are_labelled_by_their_forms():
    text = document(
        "[a Ute/PROPN/3/nsubj Roth/PROPN/1/flat ] kam/VERB/0/root",
        "[a die/DET/2/det Ärztin/NOUN/0/root/Gender=Fem ]",
        "[b die/DET/2/det Sitzung/NOUN/0/root/Gender=Fem ]",
        "[b sie/PRON/0/root ]",
        "[c der/DET/2/det Weg/NOUN/0/root/Gender=Masc ]",
        "[c er/PRON/0/root ]",
        "[d Bad/PROPN/0/root Belzig/PROPN/1/flat ]",
        "[d das/DET/2/det Dorf/NOUN/0/root/Gender=Neut ]",
    )
    assert persons(text, co.Setup(language="de"))[1] == [True, True, False, False, None, None, None, None]


def test_a_model_keeps_its_classes(tmp_path):
    model, [text] = co.train(typed_texts(12), SEMANTIC), typed_texts(1)
    model.save(tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["version"] == 2
    loaded = co.Model.load(tmp_path / "model.json")
    assert loaded.problem(text) == model.problem(text)
    assert "class" in loaded.with_setup(replace(SEMANTIC, mentions="detected")).problem(text).agree


def test_scores_from_elsewhere_have_no_classes():
    with pytest.raises(co.InputError, match="--semantic learns its classes with a scorer"):
        unscored_problem(typed_texts(1)[0], SEMANTIC)


def test_a_folder_of_the_first_release_resumes_unless_a_new_flag_is_on(cli, tmp_path):
    folder = shutil.copytree(STORED.parent / "corpus-results-v1", tmp_path / "out")
    before = co.read_results(folder)
    command = "compare", STORED / "text.conllu", "--model", STORED / "ib1.json.gz", "--solvers", "best-first"
    status, _, err = cli(*command, "--out", folder, "--anchors")
    assert (status, "anchors was none, is now True" in err) == (2, True)
    status, _, err = cli(*command, "--out", folder)
    assert (status, "1 of 1 documents were done by an earlier run" in err) == (0, True)
    after = co.read_results(folder)
    # The set-up is also in the name of the default folder.
    assert (after.rows, after.settings.setup) == (before.rows, before.settings.setup)


def test_a_stored_model_of_version_2_gives_the_classes_that_it_did():
    problem = co.Model.load(STORED.parent / "models-v2" / "semantic.json.gz").problem(typed_texts(1)[0])
    assert [values[0] for values in problem.agree["class"]] == ["<person>"] * 2 + ["<other>", "<person>", "<other>"]
    assert problem.need_anchor == (HE, IT)
