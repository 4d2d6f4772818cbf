import json
import math

import pytest

from coref_opt import InputError, read_corpus
from coref_opt.inputs.kinds import Kind, find_inputs
from coref_opt.plumbing import jsonlines

OBJECTS = [{"a": "], {"}, {"b": [1]}]


def read(tmp_path, text):
    (tmp_path / "f").write_text(text)
    return list(jsonlines.read_objects(tmp_path / "f"))


@pytest.mark.parametrize(("indent", "lines"), [(None, [2, 2]), (0, [3, 6]), (2, [3, 6])])
def test_a_list_of_objects_is_read_with_their_lines(tmp_path, indent, lines):
    assert read(tmp_path, "\n" + json.dumps(OBJECTS, indent=indent)) == list(zip(lines, OBJECTS, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{},\n7]", "line 2: expected a JSON object"),
        ("[{},\n{}", "line 2: not valid JSON: Expecting ','"),
        ("[{}\n{}]", "line 2: not valid JSON: Expecting ','"),
        ("[{},", "line 1: not valid JSON: Expecting value"),
        ('[{},\n{"a":\n}]', "line 3: not valid JSON"),
        ('[{},\n{"a": 1, "a": 2}]', "line 2: the field 'a' is given twice"),
        ("[{}]\n[{}]", "line 2: not valid JSON: Extra data"),
        ("[" + "{},\n" * 30, "line 25: the list is longer than 100 characters"),
    ],
    ids=range(8),
)
def test_a_fault_in_a_list_is_named(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(jsonlines, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_a_list_holds_whatever_python_writes(tmp_path):
    objects = [{"a": -math.inf, "NaN": "Infinity \\ud \ud83d 😀"}, {"a": 0.0}, {"a": 0.0}, {"a": math.nan}]
    text = "[" + ",\n".join(map(json.dumps, objects)) + "]"
    assert repr(read(tmp_path, text)) == repr(list(enumerate(objects, 1)))


def test_a_list_that_is_cut_short_is_still_known_for_what_it_is(tmp_path):
    (tmp_path / "corpus").write_text(json.dumps([{"sentences": [["a"]], "clusters": []}] * 2, indent=1)[:-9])
    (tmp_path / "problems").write_text(json.dumps([{"mentions": 1, "pairs": []}] * 2, indent=1)[:-9])
    assert list(find_inputs([tmp_path], lambda _: False).values()) == [Kind.CORPUS, Kind.PROBLEMS]
    with pytest.raises(InputError, match="line 16: not valid JSON"):
        list(read_corpus(tmp_path / "corpus"))


@pytest.mark.parametrize(("indent", "lines"), [(None, [1, 1]), (1, [1, 3])])
def test_objects_may_follow_each_other_with_nothing_between(tmp_path, indent, lines):
    text = "".join(json.dumps(fields, indent=indent) for fields in OBJECTS)
    assert read(tmp_path, text) == list(zip(lines, OBJECTS, strict=True))
    with pytest.raises(InputError, match="Extra data"):
        read(tmp_path, text + ",")
