import pytest

from tests.linguistics.notation import kept_apart


def alone(word, upos="PRON", feats=""):
    return f"[ {word}/{upos}/0/root/{feats} ]"


def agree(*lines, language="en"):
    return not kept_apart("II", *lines, language=language)


WEG = alone("Weg", "NOUN", "Gender=Masc|Number=Sing")
STRECKE = alone("Strecke", "NOUN", "Gender=Fem|Number=Sing")
KINDER = alone("Kinder", "NOUN", "Gender=Neut|Number=Plur")
# FEATS describe what is possessed, as in "seine Kinder" and "ihr Weg".
SEINE = alone("seine", "DET", "Gender=Fem|Number=Plur|Poss=Yes")
IHR = alone("ihr", "DET", "Gender=Masc|Number=Sing|Poss=Yes")
SICH = alone("sich", feats="Number=Sing|Person=3|Reflex=Yes")
BERLIN = alone("Berlin", "PROPN", "Gender=Neut|Number=Sing")


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (WEG, STRECKE, True),
        (WEG, KINDER, False),
        (WEG, alone("er"), True),
        (STRECKE, alone("er"), False),
        (WEG, SEINE, True),
        (STRECKE, SEINE, False),
        (KINDER, SEINE, False),
        (STRECKE, IHR, True),
        (KINDER, IHR, True),
        (WEG, IHR, False),
        (SICH, KINDER, True),
        (SICH, alone("er"), True),
        (SICH, alone("sie"), True),
        (alone("er"), alone("sie"), False),
        (BERLIN, SEINE, True),
        (BERLIN, IHR, True),
        (SEINE, IHR, False),
        (alone("ich"), alone("er"), False),
    ],
)
def test_german(one, other, expected):
    assert agree(one, other, language="de") is expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (alone("he"), alone("him"), True),
        (alone("he"), alone("she"), False),
        (alone("she"), alone("they"), False),
        (alone("lamp", "NOUN", "Number=Sing"), alone("they"), False),
        (alone("team", "NOUN", "Number=Sing"), alone("they"), True),
        (alone("someone", feats="Number=Sing|PronType=Ind"), alone("they"), True),
        ("[ Ann/PROPN/0/root and/CCONJ/3/cc Bo/PROPN/1/conj ]", alone("she"), False),
        ("[ Ann/PROPN/0/root and/CCONJ/3/cc Bo/PROPN/1/conj ]", alone("they"), True),
        ("[ It/PRON/3/nsubj/Gender=Neut ] is/AUX/3/cop me/PRON/0/root", alone("I"), True),
        ("[ He ] left", "[ She ] stayed", False),
    ],
)
def test_english(one, other, expected):
    assert agree(one, other) is expected


@pytest.mark.parametrize(
    ("voice", "word", "expected"),
    [
        ("Ann>Bo", "me", True),
        ("Ann>Bo", "you", False),
        ("Ann>Bo", "she", False),
        ("Bo>Ann", "I", False),
        ("Bo>Ann", "you", True),
        ("Bo", "you", True),
        ("Bo>Cy", "you", False),
        ("Bo>Cy", "she", True),
    ],
)
def test_person_follows_the_speaker(voice, word, expected):
    assert agree(f"Ann>Bo: {alone('I')}", f"{voice}: {alone(word)}") is expected


def test_two_speakers_can_mean_the_same_we():
    assert agree(f"Ann: {alone('we')}", f"Bo: {alone('we')}")


@pytest.mark.parametrize(("opening", "closing"), [('"', '"'), ("“", "”"), ("„", "“"), ("»", "«"), ("‘", "’")])
def test_person_is_free_within_a_quotation_only(opening, closing):
    apart = kept_apart("II", f"{opening} [ I ] won {closing}", "[ she ] told [ me ]")
    assert apart == [("she", "me")]


def test_neutral_rules_read_the_possessor_from_layered_features():
    plural = alone("niños", "NOUN", "Number=Plur")
    assert agree(plural, alone("su", "DET", "Number=Sing|Poss=Yes"), language="neutral")
    assert not agree(plural, alone("mis", "DET", "Number=Plur|Number[psor]=Sing|Poss=Yes"), language="neutral")


def test_setting_one_has_no_agreement():
    assert kept_apart("I", alone("he"), alone("she")) == []
