import numpy as np

from coref_opt.linguistics.candidates import MAX_MENTIONS_BACK, back_to_closest, preceding_pairs, window_pairs
from coref_opt.linguistics.features import FEATURES, pair_features
from tests.linguistics.notation import discourse


def listed(pairs):
    return list(zip(*(side.tolist() for side in pairs), strict=True))


def test_a_window_of_three_sentences_reaches_two_back():
    described = discourse("[ a ] [ b ]", "nothing", "[ c ]", "[ d ]")
    assert listed(window_pairs(described, 3)) == [(0, 1), (0, 2), (1, 2), (2, 3)]
    assert listed(window_pairs(described, 1)) == [(0, 1)]


def test_no_mentions_no_pairs():
    assert listed(window_pairs(discourse("nothing"), 3)) == []


def test_pairs_stay_linear_in_one_endless_sentence():
    left, right = window_pairs(discourse("[ it ] " * 600), 3)
    assert (right - left).max() == MAX_MENTIONS_BACK


def test_soon_goes_back_to_the_closest_positive_pair():
    pairs = preceding_pairs(discourse("[ a ] [ b ]", "[ c ]", "[ d ]"))
    is_positive = np.array([pair in [(0, 3), (1, 3)] for pair in listed(pairs)])

    def kept(or_all):
        return listed(side[back_to_closest(pairs, is_positive, or_all=or_all)] for side in pairs)

    assert kept(or_all=False) == [(1, 3), (2, 3)]
    assert kept(or_all=True) == [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)]


def test_features_of_table_1():
    described = discourse(
        "[ Ann/PROPN/2/nsubj ] met/VERB/0/root [ Bo/PROPN/2/obj ]",
        "[ She/PRON/2/nsubj ] waved/VERB/0/root",
        "[ Ann/PROPN/2/nsubj ] left/VERB/0/root",
    )
    rows = pair_features(described, np.array([0, 1, 0]), np.array([2, 2, 3]))
    assert rows.shape == (3, FEATURES)
    # Sentences apart, mentions apart, parallel, heads match, pronoun on the right (2) or none (0).
    assert rows[:, :5].tolist() == [[1, 2, 1, 0, 2], [1, 1, 0, 0, 2], [2, 3, 1, 1, 0]]
    # Ann heads two mentions and Bo one; a pronoun has no salience.
    assert rows[:, -2:].tolist() == [[2, 0], [1, 0], [2, 2]]
