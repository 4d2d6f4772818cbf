import gzip
import os
import re

import pytest

from coref_opt.corpus.document import Mention
from coref_opt.corpus.files import corpus_format, read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError, InputWarning
from tests.corpus.samples import (
    CONLL,
    CONLLU,
    JSONLINES,
    SAMPLES,
    conll,
    content,
    read_one,
    save,
    spans,
    texts,
)

SAVED_OTHERWISE = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "spaces": lambda text: text.replace("\t", "   "),
    "padded cells": lambda text: text.replace("\t", " \t"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "indented": lambda text: text.replace("\n", "\n\t"),
    "no final newline": str.rstrip,
    "more empty lines": lambda text: "\n" + text.replace("\n\n", "\n\n\n"),
}


@pytest.mark.filterwarnings("error", "ignore:.*is not Unicode")
@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_ordinary_differences_change_nothing(tmp_path, format, way):
    clean = read_one(tmp_path, SAMPLES[format])
    assert content(read_one(tmp_path, SAVED_OTHERWISE[way](SAMPLES[format]))) == content(clean)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, format) for format, text in SAMPLES.items()),
        ('{\n  "sentences": [["a"]]\n}', "jsonlines"),
        ('{"doc_key": "d", "sentences": [["cut', "jsonlines"),
        ('{"mentions": 1, "pairs": [], "sentences": [["a"]]}', None),
        ("# A title\n\nSome prose.", None),
        ("1 2 3 4 5 6 7 8 9 10", None),
        ("document\tleft\tright\tscore", None),
        (b"\x89PNG\0\0", None),
        ("", None),
    ],
)
def test_the_format_is_told_from_the_content(tmp_path, text, expected):
    assert corpus_format(save(tmp_path, text, "misleading.conll")) == expected


def test_folders_are_searched_downward_and_other_files_named(tmp_path):
    for name, text in {
        "b/x.txt": CONLL,
        "a.conllu": CONLLU,
        "README": "Hello",
        ".hidden/y": JSONLINES,
    }.items():
        save(tmp_path, text, name)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    with pytest.warns(InputWarning, match="passed over README$"):
        assert [document.id for document in read_corpus(tmp_path)] == ["harbour", "nw/mill"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.conll", "", "b.conll: the file is empty"),
        ("b.conllu.gz", gzip.compress(b"# sent_id")[:-9], "cut short"),
    ],
)
def test_a_broken_corpus_file_in_a_folder_is_not_passed_over(tmp_path, name, text, message):
    save(tmp_path, CONLL, "a.conll")
    save(tmp_path, text, name)
    with pytest.raises(InputError, match=message):
        list(read_corpus(tmp_path))


def test_paths_that_hold_no_corpus(tmp_path):
    (tmp_path / "void").mkdir()
    os.mkfifo(tmp_path / "pipe")
    save(tmp_path, "\nSome prose.", "prose")
    causes = {
        "void": "holds no corpus file",
        "absent": "cannot be read",
        "pipe": "not a regular file",
        "prose": "line 2: not a corpus file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            list(read_corpus(tmp_path / name))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "option", "expected"),
    [
        ("out.CoNLLU.gz", None, "conllu"),
        ("out.v4_gold_conll", None, "conll"),
        ("out.txt", None, "jsonlines"),
        ("out.jsonl", "conll", "conll"),
    ],
)
def test_the_format_written(tmp_path, name, option, expected):
    write_corpus([read_one(tmp_path, JSONLINES)], tmp_path / name, format=option)
    assert corpus_format(tmp_path / name) == expected


@pytest.mark.parametrize("format", ["conll", "jsonlines"])
def test_convert_names_what_the_target_cannot_hold(cli, tmp_path, format):
    outcome = cli("convert", save(tmp_path, CONLLU), tmp_path / f"out.{format}")
    assert outcome.status == 0
    for loss in (
        "empty nodes",
        "zero mentions",
        "discontinuous mentions",
        "Bridge and SplitAnte",
        "attributes",
    ):
        assert loss in outcome.err
    [document] = read_corpus(tmp_path / f"out.{format}")
    assert texts(document) == [["Inés"], ["el barco ayer que arregló"], ["La vela"], ["los"]]


def test_convert_takes_predictions_to_the_header_that_scorer_pl_expects(cli, tmp_path):
    source = save(tmp_path, JSONLINES.replace("mill_0", "mill_2").replace("}", ', "predicted_clusters": [[[4, 5]]]}'))
    assert "the field predicted_clusters" in cli("convert", source, tmp_path / "key.conll").err
    assert cli("convert", source, tmp_path / "out.conll", "--predicted").status == 0
    assert (tmp_path / "out.conll").read_text("utf-8").startswith("#begin document (mill); part 002\n")
    assert texts(next(read_corpus(tmp_path / "out.conll"))) == [["It leaked"]]


def test_convert_loses_no_file(cli, tmp_path):
    source, earlier = (
        save(tmp_path, CONLL + conll("(1"), "broken.conll"),
        save(tmp_path, "earlier", "out.conll"),
    )
    assert cli("convert", source, earlier).status == 2
    assert cli("convert", save(tmp_path, CONLL), earlier, "--format", "xml").status == 2
    assert earlier.read_text() == "earlier"
    outcome = cli("convert", tmp_path / "input.txt", tmp_path / "input.txt", "--format", "jsonlines")
    assert (outcome.status, (tmp_path / "input.txt").read_text("utf-8")) == (2, CONLL)


@pytest.mark.parametrize("format", ["conll", "conllu"])
def test_crossing_mentions_of_one_entity_are_not_written_as_other_spans(tmp_path, format):
    document = read_one(tmp_path, JSONLINES).with_entities([[Mention(((0, 2),), 0), Mention(((1, 3),), 1)]])
    with pytest.warns(InputWarning, match=re.escape("crossing mentions of one entity; the later is left out (1)")):
        write_corpus([document], tmp_path / "out", format=format)
    assert spans(next(read_corpus(tmp_path / "out"))) == [[((0, 2),)]]
