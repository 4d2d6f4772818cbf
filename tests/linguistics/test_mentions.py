import pytest

from coref_opt.linguistics.languages import ENGLISH, GERMAN, language_of
from coref_opt.linguistics.mentions import noun_phrases
from tests.linguistics.notation import discourse, document


def phrases(sentence, language=ENGLISH):
    text = document(sentence)
    return [text.text(mention) for mention in noun_phrases(text, language)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Ann/PROPN/3/nsubj Lee/PROPN/1/flat sat/VERB/0/root on/ADP/7/case her/PRON/7/nmod:poss/Poss=Yes "
            "garden/NOUN/7/compound wall/NOUN/3/obl ./PUNCT/3/punct",
            ["Ann Lee", "her", "her garden wall"],
        ),
        (
            "She/PRON/5/nsubj is/AUX/5/cop not/PART/5/advmod a/DET/5/det vet/NOUN/0/root ./PUNCT/5/punct",
            ["She", "a vet"],
        ),
        ("cats/NOUN/0/root and/CCONJ/3/cc dogs/NOUN/1/conj", ["cats", "cats and dogs", "dogs"]),
        ("Bo/PROPN/3/nmod:poss 's/PART/1/case hat/NOUN/0/root", ["Bo 's", "Bo 's hat"]),
        ("It/PRON/2/expl rains/VERB/0/root", []),
        ("_/PRON/2/nsubj canta/VERB/0/root", ["_"]),
    ],
)
def test_noun_phrases(sentence, expected):
    assert phrases(sentence) == expected


def test_german_es_is_left_out():
    assert phrases("Es/PRON/2/nsubj freut/VERB/0/root ihn/PRON/2/obj", GERMAN) == ["ihn"]


def test_mentions_are_in_text_order_with_heads_from_the_tree():
    described = discourse("[ [ her/PRON/3/nmod:poss ] old/ADJ/3/amod hat/NOUN/0/root ]")
    assert [(phrase.text, phrase.word) for phrase in described.phrases] == [
        ("her old hat", "hat"),
        ("her", "her"),
    ]
    assert described.document.entities == ()


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("The ferry was late and she missed it", "en"),
        ("Die Fähre kam nicht und sie ging zu Fuß", "de"),
        ("De veerboot was te laat en zij miste die", "neutral"),
        ("El barco llegó tarde y ella lo perdió", "neutral"),
    ],
)
def test_language_is_told_from_the_words(words, name):
    assert language_of(document(words)).name == name
    assert language_of(document(words), "de") is GERMAN
