import numpy as np
import pytest

from coref_opt.scorers.boosted.candidates import MOST_CANDIDATES, candidate_pairs
from coref_opt.scorers.boosted.lexicon import Lexicon, keys_of
from coref_opt.scorers.boosted.mention_features import profile
from coref_opt.scorers.boosted.pair_features import relate
from coref_opt.scorers.protocols import Example
from tests.linguistics.notation import discourse


def candidates(*lines):
    described = discourse(*lines)
    return candidate_pairs(described, profile(described).words, 3)


def between_first_and_last(*lines):
    described = discourse(*lines)
    columns = relate(described, profile(described), np.array([0]), np.array([len(described.phrases) - 1]))
    return {name: column[0] for name, column in columns.items()}


def filler(count):
    return [f"[ {number}thing/NOUN/0/root ]" for number in range(count)]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("[ otter/NOUN/0/root ]", "[ the/DET/2/det otter/NOUN/0/root ]"),
        ("[ Ann/PROPN/0/root Lee/PROPN/1/flat ]", "[ Lee/PROPN/0/root ]"),
        ("[ Otter/PROPN/2/compound Trust/PROPN/0/root ]", "[ O.T./NOUN/0/root ]"),
        ("Ann>Bo: [ I/PRON/0/root ]", "Bo>Ann: [ you/PRON/0/root ]"),
    ],
)
def test_likes_are_candidates_at_any_distance(first, last):
    left, right = candidates(first, *filler(200), last)
    assert 0 in left[right == 201]


def test_a_pronoun_looks_at_its_neighbours():
    left, right = candidates(*filler(200), "[ it/PRON/0/root ]")
    assert left[right == 200].tolist() == list(range(194, 200))


def test_pairs_stay_linear_when_every_mention_matches():
    left, right = candidates(" ".join(["[ otter/NOUN ]"] * 600))
    assert (left < right).all()
    assert np.bincount(right).max() <= MOST_CANDIDATES


def test_modifiers_that_are_kept_and_new():
    found = between_first_and_last(
        "[ old/ADJ/3/amod stone/NOUN/3/compound bridge/NOUN/0/root ]",
        "[ new/ADJ/3/amod stone/NOUN/3/compound bridge/NOUN/0/root ]",
    )
    assert (found["same_lemma"], found["same_core"]) == (True, False)
    assert (found["kept_modifiers"], found["new_modifiers"], found["lost_modifiers"]) == (1, 1, 1)


def test_an_acronym():
    trust = "[ Lenn/PROPN/3/compound Otter/PROPN/3/compound Trust/PROPN/0/root ]"
    assert between_first_and_last(trust, "[ LOT/PROPN/0/root ]")["is_acronym"]
    assert not between_first_and_last(trust, "[ LOB/PROPN/0/root ]")["is_acronym"]


def test_a_copula_equates_and_a_verb_binds():
    equated = between_first_and_last("[ Ann/PROPN/3/nsubj ] is/AUX/3/cop [ mayor/NOUN/0/root ]")
    bound = between_first_and_last("[ Ann/PROPN/2/nsubj ] saw/VERB/0/root [ her/PRON/2/obj ]")
    assert (equated["is_equated"], equated["is_bound"]) == (True, False)
    assert (bound["is_equated"], bound["is_bound"]) == (False, True)


def test_a_quoted_i_is_tied_to_who_says_it():
    quotation = '"/PUNCT/3/punct [ I/PRON/3/nsubj ] won/VERB/6/ccomp "/PUNCT/3/punct'
    assert between_first_and_last(f"{quotation} [ Ann/PROPN/6/nsubj ] said/VERB/0/root")["says_the_other"]


@pytest.mark.parametrize(("word", "is_same"), [("you/PRON", 1), ("Ann/PROPN", 1), ("I/PRON", 0)])
def test_participants_follow_the_speaker(word, is_same):
    found = between_first_and_last("AnnLee>Bo: [ I/PRON/0/root ]", f"Bo>AnnLee: [ {word}/0/root ]")
    assert found["same_participant"] == is_same


def test_a_document_is_described_without_its_own_votes():
    def lexicon_of(pronoun):
        described = discourse("[ nurse/NOUN/0/root ]", f"[ {pronoun}/PRON/0/root ]")
        features = profile(described).features
        keys = keys_of(described, features)
        return Lexicon.of_document(Example(described, np.array([0, 0])), features, keys), keys

    (hers, keys), (his, _) = lexicon_of("she"), lexicon_of("he")
    both = Lexicon.merged([hers, his])
    assert both.describe(keys, None)["lemma_feminine"][0] > 0
    assert both.describe(keys, hers)["lemma_feminine"][0] == 0
    assert np.isnan(hers.describe(keys, hers)["lemma_feminine"][0])
    nurse, she = keys.lemma[:1], keys.lemma[1:]
    assert (both.synonymy(she, nurse, None), both.synonymy(nurse, she, hers)) == (1, 0)
