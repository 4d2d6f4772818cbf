import pytest

from coref_opt.linguistics.binding import equated
from tests.linguistics.notation import discourse, kept_apart

HE_TRUSTS_HIM = "[ He/PRON/2/nsubj ] trusts/VERB/0/root [ him/PRON/2/obj ]"
ANN_IS_A_VET = "[ Ann/PROPN/4/nsubj ] is/AUX/4/cop [ a/DET/4/det vet/NOUN/0/root ]"


@pytest.mark.parametrize(
    ("sentence", "apart"),
    [
        pytest.param(HE_TRUSTS_HIM, [("He", "him")], id="one clause"),
        pytest.param("[ He/PRON/2/nsubj ] trusts/VERB/0/root [ himself/PRON/2/obj ]", [], id="reflexive"),
        pytest.param(
            "[ He/PRON/2/nsubj ] says/VERB/0/root [ he/PRON/4/nsubj ] trusts/VERB/2/ccomp [ him/PRON/4/obj ]",
            [("he", "him")],
            id="subordinate clause",
        ),
        pytest.param(
            "[ He/PRON/2/nsubj ] left/VERB/0/root and/CCONJ/5/cc [ he/PRON/5/nsubj ] wept/VERB/2/conj",
            [],
            id="coordinated clauses",
        ),
        pytest.param(
            "[ Ann/PROPN/2/nsubj ] calls/VERB/0/root [ [ her/PRON/4/nmod:poss/Poss=Yes ] boss/NOUN/2/obj ]",
            [("Ann", "her boss"), ("her boss", "her")],
            id="possessive",
        ),
        pytest.param(
            "[ towns/NOUN/0/root with/ADP/4/case [ their/PRON/4/nmod:poss/Poss=Yes ] walls/NOUN/1/nmod ]",
            [],
            id="possessive outside the base phrase",
        ),
        pytest.param(
            "[ Ann/PROPN/4/nsubj ] [ the/DET/3/det vet/NOUN/1/appos ] met/VERB/0/root [ Bo/PROPN/4/obj ]",
            [("Ann", "Bo"), ("the vet", "Bo")],
            id="apposition",
        ),
        pytest.param(ANN_IS_A_VET, [], id="copula"),
        pytest.param(
            "[ Ann/PROPN/3/nsubj ] is/AUX/3/cop [ vet/NOUN/0/root ] and/CCONJ/5/cc [ mayor/NOUN/3/conj ]",
            [],
            id="two predicates",
        ),
        pytest.param(
            "[ She/PRON/4/nsubj ] is/AUX/4/cop with/ADP/4/case [ her/PRON/0/root ]",
            [("She", "her")],
            id="copula with a preposition",
        ),
        pytest.param("[ She/PRON/2/nsubj ] serves/VERB/0/root as/ADP/4/case [ mayor/NOUN/2/obl ]", [], id="role"),
        pytest.param("[ Bo/PROPN/3/vocative ] [ you/PRON/3/nsubj ] won/VERB/0/root", [], id="vocative"),
        pytest.param(
            "[ [ Ann/PROPN/0/root ] and/CCONJ/3/cc [ Bo/PROPN/1/conj ] ]",
            [("Ann and Bo", "Ann"), ("Ann and Bo", "Bo"), ("Ann", "Bo")],
            id="coordination",
        ),
        pytest.param("[ He ] trusts [ him ]", [], id="no syntax"),
    ],
)
def test_binding(sentence, apart):
    assert kept_apart("I", sentence) == apart


def test_german_mich_is_its_own_reflexive():
    sentence = "[ Ich/PRON/2/nsubj ] wasche/VERB/0/root [ mich/PRON/2/obj ]"
    assert kept_apart("I", sentence, language="de") == []


def test_setting_none_binds_nothing():
    assert kept_apart("none", HE_TRUSTS_HIM) == []


def test_equated_pairs():
    assert equated(discourse(HE_TRUSTS_HIM, ANN_IS_A_VET)) == [(2, 3)]
