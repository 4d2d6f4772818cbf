import pytest

import coref_opt as co
from tests.evaluation.texts import document

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def score(tmp_path):
    def call(key, response, **options):
        return co.score(document(tmp_path / "key", key), document(tmp_path / "response", response), **options)

    return call


@pytest.mark.parametrize(
    ("response", "matching_modes"),
    [
        ("the/(1-3 old ferry/1) sank", {"exact", "partial", "head"}),
        ("the/(1-2 old ferry/1) sank", {"exact", "partial"}),
        ("the old/(1-2 ferry/1) sank", {"partial", "head"}),
        ("the old/(1-1 ferry/1) sank", {"partial"}),
        ("the old ferry/(1-1 sank/1)", {"head"}),
        ("the/(1[1/2]-2) old ferry/(1[2/2]-2) sank", {"partial", "head"}),
        ("the/(1-1 old/1) ferry sank", set()),
    ],
)
def test_modes(score, response, matching_modes):
    key = "the/(1-3 old ferry/1) sank"
    modes = ("exact", "partial", "head")
    assert {mode for mode in modes if score(key, response, match=mode).mentions.f1} == matching_modes


@pytest.mark.parametrize("match", ["partial", "head"])
def test_the_largest_overlap_wins_and_only_once(score, match):
    key = "the/(1-3 old ferry/1) it/(1-1)"
    scores = score(key, "the old/(1-2 ferry/(2-1)1) it/(1-1)", match=match)
    assert scores.muc.f1 == 1
    assert scores.mentions.counts == (2, 2, 2, 3)


def test_among_equal_overlaps_the_earlier_mention_wins(score):
    key = "big/(1-2 ferry boat/1) it/(1-1)"
    assert score(key, "big/(1-2 ferry/1)(2-1 boat/2) it/(1-1)", match="head").muc.f1 == 1
    assert score(key, "big/(2-2 ferry/2)(1-1 boat/1) it/(1-1)", match="head").muc.f1 == 0


def test_a_dropped_singleton_takes_no_twin(score):
    key, response = "old/(1-2 ferry/1) it/(1-1)", "old/(2-2 ferry/(1-1)2) it/(1-1)"
    assert score(key, response, match="head", singletons="keep").muc.f1 == 0
    assert score(key, response, match="head", singletons="drop").muc.f1 == 1


@pytest.mark.parametrize(
    ("second_sentence", "dependent", "linear"),
    [
        ("_@1:nsubj/(1-1) canta bien", 1, 1),
        ("canta _@1:nsubj/(1-1) bien", 1, 0),
        ("canta _@1:obj/(1-1) bien", 1, 0),
        ("canta _@2:nsubj/(1-1) bien", 0, 0),
        ("_@2:obj/(1-1) canta bien", 1, 1),
        ("_@1:obj/(1-1) canta _@1:nsubj/(2-1) bien", 0, 1),
        ("_@1:obj _@1:nsubj/(1-1) canta bien", 1, 0),
    ],
)
def test_zeros(score, second_sentence, dependent, linear):
    key, response = "Ana/(1-1) vino | _@1:nsubj/(1-1) canta bien", f"Ana/(1-1) vino | {second_sentence}"
    assert score(key, response, zeros="dependent").muc.f1 == dependent
    assert score(key, response, zeros="linear").muc.f1 == linear


@pytest.mark.parametrize("zeros", ["dependent", "linear"])
def test_a_zero_of_another_sentence_is_no_match(score, zeros):
    key, response = "Ana/(1-1) vino | _@1:nsubj/(1-1) canta", "Ana/(1-1) vino _@1:nsubj/(1-1) | canta"
    assert score(key, response, zeros=zeros).muc.f1 == 0


def test_zeros_without_dependencies_match_by_position(score):
    text = "Ana/(1-1) vino _@/(1-1) _@/(2-1)"
    assert score(text, text, zeros="dependent").conll == 1


def test_an_empty_node_on_one_side_shifts_no_later_mention(score):
    key, response = "_@1:nsubj vio a Ana/(1-1) la/(1-1) _@1:obj", "vio a Ana/(1-1) la/(1-1) _@1:obj"
    assert score(key, response).conll == 1
