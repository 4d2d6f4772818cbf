import json
import re

import pytest

from coref_opt.corpus.document import Label, Mention, Sentence
from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.errors import InputError, InputWarning
from tests.corpus.samples import JSONLINES, read_one, texts

SUBTOKENS = {
    "doc_key": "d_1",
    "sentences": [
        ["[CLS]", "Ot", "##to", "rowed", "[SEP]"],
        ["[CLS]", "He", "cap", "##sized", "Oh", "[SEP]"],
    ],
    "subtoken_map": [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4],
    "sentence_map": [0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2],
    "clusters": [[[1, 2], [6, 6]]],
}


def changed(**fields):
    return json.dumps(json.loads(JSONLINES) | fields)


def test_span_ends_are_inclusive(tmp_path):
    document = read_one(tmp_path, changed(ner=[[0, 0, "PERSON"]]))
    assert texts(document) == [["Zoë", "her"], ["her mill", "It"]]
    assert document.sentences == (Sentence(0, 4, "Ann"), Sentence(4, 6))
    assert document.named_entities == (Label(0, 0, "PERSON"),)


def test_whole_numbers_may_have_a_point(tmp_path):
    assert texts(read_one(tmp_path, changed(clusters=[[[2.0, 3.0]]]))) == [["her mill"]]


def test_subtokens_are_joined_into_words_and_sentences(tmp_path):
    document = read_one(tmp_path, json.dumps(SUBTOKENS))
    assert [token.form for token in document.tokens] == ["Otto", "rowed", "He", "capsized", "Oh"]
    assert document.sentences == (Sentence(0, 2), Sentence(2, 4), Sentence(4, 5))
    assert texts(document) == [["Otto", "He"]]


def test_the_words_before_tokenising_are_preferred(tmp_path):
    document = read_one(tmp_path, json.dumps(SUBTOKENS | {"tokens": ["Ottó", "rowed", "He", "capsized", "Oh"]}))
    assert texts(document) == [["Ottó", "He"]]


def test_a_response_has_its_predicted_clusters_and_a_key_its_clusters(tmp_path):
    both = changed(clusters=[[[0, 0]]], predicted_clusters=[[[4, 4]]])
    assert texts(read_one(tmp_path, both)) == [["Zoë"]]
    assert texts(read_one(tmp_path, both, predicted=True)) == [["It"]]
    assert texts(read_one(tmp_path, changed(predicted_clusters=[]), predicted=True)) == []
    assert texts(read_one(tmp_path, changed(clusters=[[[0, 0]]]), predicted=True)) == [["Zoë"]]
    assert texts(read_one(tmp_path, changed(clusters=None, predicted_clusters=[[[4, 4]]]))) == [["It"]]
    with pytest.warns(InputWarning, match="not its predicted_clusters"):
        read_one(tmp_path, changed(clusters=[], predicted_clusters=[[[4, 4]]]))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"clusters": [[[4, 6]]]}, "clusters: [4, 6] is not [first, last], inclusive, among 6 tokens"),
        ({"clusters": [[[3, 2]]]}, "clusters: [3, 2] is not"),
        ({"clusters": [[[-1, 2]]]}, "clusters: [-1, 2] is not"),
        ({"clusters": [[[0, 1.5]]]}, "clusters: [0, 1.5] is not"),
        ({"clusters": [[0, 1]]}, "clusters must be a list of lists of [first, last]"),
        ({"clusters": [[[True, True]]]}, "clusters must be a list of lists of [first, last]"),
        ({"sentences": ["a b"]}, "sentences must be a list of lists of words"),
        ({"subtoken_map": [0, 1]}, "subtoken_map has 2 entries for the 6 tokens"),
        ({"subtoken_map": [0, 1, 2, 3, 4, 10**12]}, "subtoken_map must count upward from 0"),
        ({"sentence_map": [0, 0, 1, 0, 1, 1]}, "sentence_map must count upward from 0"),
        ({"speakers": [["Ann"]]}, "speakers has 1 entries"),
        ({"doc_key": ["d"]}, "doc_key must be text"),
        ({"doc_key": "\ud800"}, "half of a surrogate pair"),
    ],
)
def test_broken_files_name_line_and_cause(tmp_path, fields, message):
    with pytest.raises(InputError, match="line 2: .*" + re.escape(message)):
        read_one(tmp_path, "\n" + changed(**fields))


def test_writing_keeps_subtokens_and_other_fields(tmp_path):
    fields = SUBTOKENS | {"genre": "nw", "predicted_clusters": [[[3, 3]]]}
    write_corpus([read_one(tmp_path, json.dumps(fields))], tmp_path / "out.jsonlines")
    assert json.loads((tmp_path / "out.jsonlines").read_text()) == fields


def test_old_predictions_do_not_hide_new_entities(tmp_path):
    document = read_one(tmp_path, json.dumps(SUBTOKENS | {"predicted_clusters": [[[3, 3]]]}))
    write_corpus([document.with_entities([[Mention(((2, 3),), 3)]])], tmp_path / "out.jsonlines")
    assert texts(next(read_corpus(tmp_path / "out.jsonlines", predicted=True))) == [["He capsized"]]


def test_a_json_list_of_documents(tmp_path):
    listed = json.dumps([json.loads(JSONLINES)], indent=1)
    assert texts(read_one(tmp_path, listed)) == texts(read_one(tmp_path, JSONLINES))


@pytest.mark.parametrize(("fields", "predicted"), [({"clusters": None}, False), ({}, True)])
def test_clusters_under_another_name_are_not_ignored_in_silence(tmp_path, fields, predicted):
    text = changed(**fields, predicted_clusters=None, span_clusters=[[[0, 0]]])
    with pytest.warns(InputWarning, match="not span_clusters"):
        read_one(tmp_path, text, predicted=predicted)
