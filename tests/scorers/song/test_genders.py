import pytest

import coref_opt as co
from coref_opt.scorers.song.genders import read_genders
from tests.linguistics.notation import discourse
from tests.pipeline.trained import sample

COUNTS = "nurse\t5 90 3 1\nthe # club\t0 0 2 7\nhanna !\t0 9 0 0\n! ltd\t1 0 50 4\nbo\t0 0 0 0\nkell\t8 0 0 0\n"


@pytest.fixture
def counts(tmp_path):
    (tmp_path / "gender.data").write_text(COUNTS)
    return tmp_path / "gender.data"


def test_look_up_by_phrase_head_first_and_last_word(counts):
    described = discourse(
        "[ The/DET/3/det 27/NUM/3/nummod Club/PROPN/0/root ]",
        "[ a/DET/2/det nurse/NOUN/0/root ]",
        "[ Hanna/PROPN/0/root Lee/PROPN/1/flat ]",
        "[ Pell/PROPN/0/root Ltd/PROPN/1/flat ]",
        "[ Bo/PROPN/0/root ]",
    )
    assert read_genders(str(counts)).look_up(described) == ["Plur", "Fem", "Fem", "Neut", ""]


@pytest.mark.parametrize(
    ("text", "cause"), [("nurse\t1 2 3 4\nclub\t1 2\n", "line 2: expected a phrase"), ("\n", "no counts")]
)
def test_a_bad_file_is_refused(counts, text, cause):
    counts.write_text(text)
    with pytest.raises(co.InputError, match=cause):
        co.train(sample()[:1], co.Setup(scorer="link-type", gender_file=str(counts)))


def test_the_counts_change_the_scores_and_stay_in_the_model(counts, tmp_path):
    setup = co.Setup(scorer="link-type", mentions="all")
    model = co.train(sample()[:3], co.Setup(**vars(setup) | {"gender_file": str(counts)}))
    model.save(tmp_path / "model.json")
    counts.unlink()
    problem = co.Model.load(tmp_path / "model.json").problem(sample()[0])
    assert problem == model.problem(sample()[0])
    assert problem.pairs != co.train(sample()[:3], setup).problem(sample()[0]).pairs
