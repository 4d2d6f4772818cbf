import json
import subprocess
import sys

import numpy as np
import pytest

import coref_opt as co
from tests.evaluation.texts import conllu, write

pytestmark = pytest.mark.filterwarnings("error")

IDA = "Ida/(1-1) cut herself/(1-1) ."
MAX = "Max/(1-1) hid himself/(1-1) there/(2-1)"


def test_documents_are_matched_by_id_in_any_order_and_place(tmp_path):
    key = write(tmp_path / "key", a=IDA, b=MAX)
    (tmp_path / "out").mkdir()
    write(tmp_path / "out/1", b=MAX)
    write(tmp_path / "out/2", a="Ida/(1-1) cut herself/(2-1) .")
    scores = co.score(key, str(tmp_path / "out"))
    assert {name: each.muc.f1 for name, each in scores.documents.items()} == {"a": 0, "b": 1}
    assert scores == sum(scores.documents.values())
    assert scores == co.score(co.read_corpus(key), [tmp_path / "out/2", tmp_path / "out/1"])


def test_a_missing_document_counts_against_recall(tmp_path):
    with pytest.warns(co.InputWarning, match="the response lacks document b"):
        scores = co.score(write(tmp_path / "key", a=IDA, b=MAX), write(tmp_path / "response", a=IDA))
    assert scores.muc.counts == (1, 2, 1, 1)


def test_an_extra_document_is_named_and_not_scored(tmp_path):
    with pytest.warns(co.InputWarning, match="the key lacks document b"):
        scores = co.score(write(tmp_path / "key", a=IDA), write(tmp_path / "response", a=IDA, b=MAX))
    assert scores.conll == 1


def test_no_common_id_is_an_error_unless_the_texts_are_the_same(tmp_path):
    key = write(tmp_path / "key", a=IDA)
    with pytest.raises(co.InputError, match="no document id in common: the key begins with 'a'"):
        co.score(key, write(tmp_path / "response", b=MAX))
    with pytest.warns(co.InputWarning, match="paired in order"):
        assert co.score(key, write(tmp_path / "response", b=IDA)).conll == 1


def test_other_ids_are_paired_by_text_in_any_order(tmp_path):
    with pytest.warns(co.InputWarning, match="documents with the same words"):
        assert co.score(write(tmp_path / "key", a=IDA, b=MAX), write(tmp_path / "response", x=MAX, y=IDA)).conll == 1


def test_a_lone_document_without_an_id_belongs_to_lone_clusters(tmp_path):
    (tmp_path / "text").write_text(conllu(IDA, name=None))
    clusters = {"doc": [[(0, 0), (2, 2)]]}
    assert co.score(tmp_path / "text", clusters).conll == co.score(clusters, tmp_path / "text").conll == 1


def test_unnamed_documents_are_paired_in_order(tmp_path):
    for name in ("key", "response"):
        (tmp_path / name).write_text(conllu(IDA, name=None) + conllu(MAX, name=None))
    assert co.score(tmp_path / "key", tmp_path / "response").conll == 1


def test_a_response_in_jsonlines_is_its_predicted_clusters(tmp_path):
    fields = {"doc_key": "a_0", "sentences": [["Ida", "cut", "herself", "."]], "clusters": [[[0, 0], [2, 2]]]}
    both = tmp_path / "both.jsonlines"
    both.write_text(json.dumps({**fields, "predicted_clusters": [[[0, 0], [1, 1], [2, 2]]]}))
    assert co.score(both, both).muc.counts == (1, 1, 1, 2)
    assert co.score(write(tmp_path / "key", a=IDA), both).muc.counts == (1, 1, 1, 2)


def test_only_conllu_is_held_to_the_empty_nodes_inside_a_mention(tmp_path):
    key = write(tmp_path / "key", "mine/(1-1 _@1:dep too/1) _@1:obj/(1-1)")
    (tmp_path / "json").write_text('{"doc_key": "d", "sentences": [["mine", "too"]], "clusters": [[[0, 1]]]}')
    for response, found in ((tmp_path / "json", 1), (write(tmp_path / "conllu", "mine/(1-1 too/1)"), 0)):
        with pytest.warns(co.InputWarning, match="only one of key and response has empty nodes"):
            assert co.score(key, response).mentions.counts == (found, 2, found, 1)


def test_another_tokenisation_is_refused(tmp_path):
    response = write(tmp_path / "response", "Ida/(1-1) cut her/(1-1 self/1) .")
    with pytest.raises(co.InputError, match=r"response, line 1: .* 5 words, but 4 .* word 2 is 'her'"):
        co.score(write(tmp_path / "key", IDA), response)


def test_another_spelling_is_named_but_a_placeholder_is_not(tmp_path):
    key = write(tmp_path / "key", IDA)
    assert co.score(key, write(tmp_path / "response", "_/(1-1) _ _/(1-1) _")).conll == 1
    with pytest.warns(co.InputWarning, match="word 1 is 'hit', but 'cut' in the key"):
        assert co.score(key, write(tmp_path / "response", IDA.replace("cut", "hit"))).conll == 1


@pytest.mark.parametrize(
    ("response", "match", "doubt"),
    [
        ("Ida cut herself .", "exact", "the response has no mentions"),
        ("Ida/(1) cut herself/(1) .", "head", "the response names no heads"),
        ("Ida/(1-1) cut _@2:obj herself/(1-1) .", "exact", "only one of key and response has empty nodes"),
    ],
)
def test_doubtful_figures_come_with_a_warning(tmp_path, response, match, doubt):
    with pytest.warns(co.InputWarning, match=doubt):
        co.score(write(tmp_path / "key", IDA), write(tmp_path / "response", response), match=match)


@pytest.mark.parametrize(("start", "doubt"), [(0, "end one token late"), (1, "count from 1")])
def test_spans_that_are_counted_otherwise_are_warned_of(tmp_path, start, doubt):
    key = write(tmp_path / "key", "Max/(1) said he/(1) hid himself/(1) .")
    with pytest.warns(co.InputWarning, match=doubt):
        co.score(key, {"d": [[(token + start, token + 1) for token in (0, 2, 4)]]})


def test_heads_given_in_python_need_no_warning(tmp_path):
    [key] = co.read_corpus(write(tmp_path / "key", IDA))
    assert co.score(key, key.with_entities(e.mentions for e in key.entities), match="head").conll == 1


def test_a_response_may_have_a_folder_for_each_text(tmp_path):
    for name, text in (("one", MAX), ("two", IDA)):
        (tmp_path / "out" / name).mkdir(parents=True)
        (tmp_path / "out" / name / "book.conllu").write_text(conllu(text, name=None))
    assert co.score(write(tmp_path / "key", a=IDA, b=MAX), tmp_path / "out").conll == 1


@pytest.mark.parametrize("document", [[[0, 1, 2], [3]], [[(0, 1), (3, 3)]]])
def test_a_list_of_documents_clusters_is_warned_of(document):
    with pytest.warns(co.InputWarning, match="read as one document"):
        co.score([document], [document])


def test_plain_clusters_of_numbers_or_spans():
    expected = co.score([[0, 1, 2]], [[0, 1], [2]])
    assert expected.muc.counts == (1, 2, 1, 1)
    assert co.score([[[0, 1], [3, 3], [5, 6]]], [np.array([[0, 1], [3, 3]]), [(5, 6)]]) == expected
    assert co.score([[0, 1]], []).muc.counts == (0, 1, 0, 0)


@pytest.mark.parametrize(
    ("key", "response", "options", "cause"),
    [
        ([[0]], [[0]], {"match": "fuzzy"}, "unknown match 'fuzzy'"),
        ([[0]], [[0]], {"zeros": "none"}, "unknown zeros 'none'"),
        ([[0]], [[0]], {"match": "head"}, "head match needs documents"),
        ("key.conll", [[0]], {}, "both be files or documents, or both be clusters"),
        (None, [[0]], {}, "the key must be a path, documents or clusters"),
        ([0, 0, 1], [0, 1, 1], {}, "a cluster must be a list of mentions"),
    ],
)
def test_bad_arguments_are_named(key, response, options, cause):
    with pytest.raises(co.InputError, match=cause):
        co.score(key, response, **options)


def test_scoring_loads_no_heavy_library(tmp_path):
    key = str(write(tmp_path / "key", IDA))
    program = f"import sys, coref_opt.cli.app as app; app.run(['score', {key!r}, {key!r}]); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "CoNLL" in printed
    assert not {"numpy", "scipy", "numba", "networkx"} & set(printed.split())
