import json
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_opt.metrics.scores import LABELS, Scores, score_clusters
from coref_opt.plumbing.errors import InputError


@st.composite
def clusterings(draw):
    """Up to four entities over some of nine mentions."""
    entity_of = draw(st.dictionaries(st.integers(0, 8), st.integers(0, 3)))
    return [{m for m in entity_of if entity_of[m] == entity} for entity in set(entity_of.values())]


def figures(metric):
    return metric.precision, metric.recall, metric.f1


def test_table_3_of_klenner_and_ailloud():
    reference = [[1, 2, 3], [4, 5]]
    classifier = score_clusters(reference, [[1, 2, 3, 4, 5]])
    reclustered = score_clusters(reference, [[2, 3], [1, 4, 5]])
    assert figures(classifier.muc) == pytest.approx((3 / 4, 3 / 3, 0.857), abs=5e-4)
    assert figures(classifier.ceafm) == pytest.approx((3 / 5, 3 / 5, 0.6))
    assert figures(reclustered.muc) == pytest.approx((2 / 3, 2 / 3, 0.667), abs=5e-4)
    assert figures(reclustered.ceafm) == pytest.approx((4 / 5, 4 / 5, 0.8))


def links(entities):
    return {pair for entity in entities for pair in combinations(sorted(entity), 2)}


def non_links(entities):
    return links([set().union(*entities)]) - links(entities)


def links_or_self(entity):
    return links([entity]) or {(*entity, *entity)}


def recall_counts(key, response):
    """Each metric's recall, straight from its definition. Precision is recall with the sides swapped."""
    found, total = set().union(*response), sum(map(len, key))
    parts = sum(sum(bool(k & r) for r in response) + len(k - found) for k in key)
    padded = response + [set()] * (len(key) - len(response))
    alignments = [list(zip(key, chosen, strict=True)) for chosen in permutations(padded, len(key))]
    responded = set().union(*map(links_or_self, response))
    return {
        "muc": (total - parts, total - len(key)),
        "bcub": (sum(len(k & r) / len(k) for k in key for m in k for r in response if m in r), total),
        "ceafm": (max(sum(len(k & r) for k, r in pairs) for pairs in alignments), total),
        "ceafe": (max(sum(2 * len(k & r) / (len(k) + len(r)) for k, r in a) for a in alignments), len(key)),
        "lea": (sum(len(k) * len(links_or_self(k) & responded) / len(links_or_self(k)) for k in key), total),
        "mentions": (sum(len(k & found) for k in key), total),
        "coreference": (len(links(key) & links(response)), len(links(key))),
        "non_coreference": (len(non_links(key) & non_links(response)), len(non_links(key))),
    }


@given(clusterings(), clusterings())
def test_counts_follow_the_definitions(key, response):
    scores = score_clusters(key, response)
    recall, precision = recall_counts(key, response), recall_counts(response, key)
    for name in recall:
        metric = getattr(scores.blanc if "coreference" in name else scores, name)
        assert metric.counts == pytest.approx(recall[name] + precision[name]), name


def test_blanc_counts_only_the_kinds_of_link_in_the_key():
    response = [[1, 2], [3, 4]]
    assert figures(score_clusters([[1, 2, 3, 4]], response).blanc) == pytest.approx((1, 2 / 6, 0.5))
    assert figures(score_clusters([[1], [2], [3], [4]], response).blanc) == pytest.approx((1, 4 / 6, 0.8))
    assert figures(score_clusters([[1]], [[1]]).blanc) == (0, 0, 0)


def test_singletons_are_dropped_from_both_sides():
    key, response = [[1, 2], [3], [4]], [[1], [2, 3], [5], []]
    assert score_clusters(key, response).mentions.counts == (3, 4, 3, 4)
    assert score_clusters(key, response, singletons="drop") == score_clusters([[1, 2]], [[2, 3]])


def test_documents_add_up_by_counts_and_not_by_f():
    right, wrong = score_clusters([range(10)], [range(10)]), score_clusters([[1, 2]], [[1], [2]])
    total = sum([right, wrong])
    assert total.muc.counts == (9, 10, 9, 9)
    assert total.conll == pytest.approx((total.muc.f1 + total.bcub.f1 + total.ceafe.f1) / 3)
    assert total == Scores() + right + wrong != right


@given(st.lists(st.tuples(clusterings(), clusterings()), min_size=1, max_size=3))
def test_arrays_of_counts_give_arrays_of_figures(documents):
    each = [score_clusters(key, response) for key, response in documents]
    together = Scores.from_counts(np.array([scores.counts for scores in each]).T)
    for name in LABELS:
        assert together.f1(name).tolist() == pytest.approx([scores.f1(name) for scores in each])


def test_json_round_trip():
    scores = score_clusters([[1, 2, 3], [4]], [[1, 2], [3, 5]])
    fields = json.loads(json.dumps(scores.to_dict()))
    assert list(fields) == ["muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions", "conll"]
    assert fields["muc"] == {"recall": 0.5, "precision": 0.5, "f1": 0.5, "counts": [1, 2, 1, 2]}
    assert Scores.from_dict(fields) == scores


def test_a_chain_of_50_000_mentions():
    # Each entity overlaps the next, so all of them form one block: dense, it would have 625 million cells.
    key = [[m, m + 1] for m in range(0, 50_000, 2)]
    response = [[m + 1, m + 2] for m in range(0, 50_000, 2)]
    scores = score_clusters(key, response)
    assert scores.ceafm.recall == scores.ceafe.recall == 0.5


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="the response lists the mention 2 more than once"):
        score_clusters([[1, 2]], [[1, 2], [2]], singletons="drop")
    with pytest.raises(InputError, match="unknown singletons 'no': choose from keep, drop"):
        score_clusters([], [], singletons="no")
    with pytest.raises(InputError, match="unknown metric 'ceaf'"):
        Scores().f1("ceaf")
