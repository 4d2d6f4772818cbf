import json

import pytest

from coref_opt import InputError, jsonlines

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
        ("[{},\n{}", "line 2: not valid JSON: Expecting ',' or ']'"),
        ("[{}\n{}]", "line 2: not valid JSON: Expecting ',' or ']'"),
        ("[{},", "line 1: expected a JSON object"),
        ('[{},\n{"a":\n}]', "line 3: not valid JSON"),
        ('[{},\n{"a": 1, "a": 2}]', "line 2: the field 'a' is given twice"),
        ("[{}]\n[{}]", "line 2: not valid JSON: more follows the list"),
        ("[" + "{},\n" * 30, "line 25: the list is longer than 100 characters"),
    ],
    ids=range(8),
)
def test_a_fault_in_a_list_is_named(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(jsonlines, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
