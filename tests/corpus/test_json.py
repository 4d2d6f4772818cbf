import json
import re
import warnings

import pytest

from coref_opt.corpus.document import Label, Mention, Sentence
from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError, InputWarning
from tests.corpus.samples import JSONLINES, read_one, save, texts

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
    with pytest.warns(InputWarning, match="which is empty, and not from predicted_clusters"):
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


WORDS = ["Ann", "fed", "her", "cat", ".", "It", "ate"]
INCLUSIVE, HALF_OPEN = [[[0, 0], [2, 2]], [[2, 3], [5, 5]]], [[[0, 1], [2, 3]], [[2, 4], [5, 6]]]
TEXT, IN_CHARACTERS = "Ann fed her\ncat. It ate", [[[0, 3], [8, 11]], [[8, 15], [17, 19]]]
SPELLED = [["Ann", "her"], ["her cat", "It"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "fields",
    [
        {"tokens": WORDS, "clusters": INCLUSIVE, "clusters_strings": SPELLED, "text": TEXT},
        {"tokens": WORDS, "clusters": [[[6, 6]]], "predicted_clusters": INCLUSIVE},
        {"tokens": ["\n", *WORDS], "clusters_token_offsets": [[[0, 1], [3, 3]], [[3, 4], [6, 6]]]},
        {"sentences": [WORDS], "clusters": [[[6, 6]]], "tokens": WORDS, "clusters_token_offsets": INCLUSIVE},
        {"cased_words": WORDS, "clusters": HALF_OPEN, "speaker": ["A", "B"]},
        {"text": WORDS, "clusters": HALF_OPEN, "clusters_strings": [[s.split() for s in c] for c in SPELLED]},
        {"text": TEXT, "clusters": IN_CHARACTERS, "clusters_strings": SPELLED},
    ],
)
def test_each_layout_counts_in_its_own_way_and_is_written_as_e2e(tmp_path, fields):
    document = read_one(tmp_path, json.dumps(fields), predicted=True)
    assert ([token.form for token in document.tokens], texts(document)) == (WORDS, SPELLED)
    with warnings.catch_warnings(action="ignore"):
        write_corpus([document], tmp_path / "out.jsonlines")
    assert json.loads((tmp_path / "out.jsonlines").read_text())["clusters"] == INCLUSIVE


@pytest.mark.parametrize(
    ("fields", "doubt"),
    [
        ({"tokens": WORDS, "clusters": HALF_OPEN, "clusters_strings": SPELLED}, "do not spell clusters_strings"),
        ({"text": TEXT, "clusters": [[[0, 2], [8, 10]]]}, "most of them end inside a word"),
        ({"text": TEXT, "clusters": [[[0, 3], None]]}, "null for a mention"),
        ({"tokens": WORDS, "clusters": INCLUSIVE, "output": INCLUSIVE}, "not output"),
        ({"sentences": [WORDS], "corefs": {"1": []}}, "not corefs"),
    ],
)
def test_signs_of_a_misreading_are_named_on_any_line(tmp_path, fields, doubt):
    path = save(tmp_path, f"{JSONLINES.strip()}\n{json.dumps(fields)}")
    with pytest.warns(InputWarning, match=f"line 2: .*{doubt}"):
        list(read_corpus(path, predicted=True))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": TEXT, "clusters": [[[5, 5]]]}, "[5, 5] is not [start, stop], without stop, among 23 characters"),
        ({"text": TEXT, "clusters": [[[3, 4]]]}, "nothing but blanks"),
        ({"sentences": [["a"], ["b"]], "mention_clusters": [[[0, 0, 2]]]}, "within a sentence"),
        ({"sentences": [["a"], ["b"]], "mention_clusters": [[[2, 0, 1]]]}, "within a sentence"),
        ({"sentences": [["a"], ["b"]], "mention_clusters": [[[-2, 0, 1]]]}, "within a sentence"),
        ({"sentences": [{"words": ["a"], "coref_spans": [[7, 0, 1]]}]}, "[7, 0, 1] is not [entity, first, last]"),
        ({"sentences": [{"tokens": []}], "corefs": {}}, "or of objects with words"),
        ({"tokens": ["a", 1], "clusters": []}, "tokens must be a list of words"),
    ],
)
def test_faults_in_other_layouts(tmp_path, fields, message):
    with pytest.raises(InputError, match="line 1: .*" + re.escape(message)):
        read_one(tmp_path, json.dumps(fields))


def test_parts_are_documents_with_entities_of_their_own(tmp_path):
    records = [{"part_id": part, "words": ["It", "is"], "coref_spans": [[4, 0, 0]]} for part in (0, 0, 1)]
    rows = [{"document_id": "a", "sentences": records}]
    rows += [{"document_id": "b", "part_id": n, "cased_words": ["It"], "span_clusters": []} for n in (0, 10)]
    documents = {document.id: texts(document) for document in read_corpus(save(tmp_path, json.dumps(rows)))}
    assert documents == {"a": [["It", "It"]], "a_1": [["It"]], "b": [], "b_10": []}


def test_sentences_and_speakers_beside_a_list_of_words(tmp_path):
    fields = {"cased_words": WORDS, "span_clusters": [], "sent_id": [3.0] * 5 + [4.0] * 2, "speaker": list("AAAAABB")}
    assert read_one(tmp_path, json.dumps(fields)).sentences == (Sentence(0, 5, "A"), Sentence(5, 7, "B"))


def test_converting_another_layout_names_the_fields_that_are_lost(tmp_path):
    document = read_one(tmp_path, json.dumps({"document": WORDS, "clusters": INCLUSIVE, "top_spans": [[0, 0]]}))
    with pytest.warns(InputWarning, match="left out in jsonlines: the field top_spans$"):
        write_corpus([document], tmp_path / "out.jsonlines")
