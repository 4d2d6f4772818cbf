import re

import pytest

from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError
from tests.corpus.samples import read_one, save, texts


def test_marks_come_in_any_order_and_a_bar_may_be_a_word(tmp_path):
    document = read_one(tmp_path, "a|[e1 b|[e1,e1] c|e1],[e2] | x|y ||[e2]")
    assert texts(document) == [["a b", "b c"], ["c", "|"]]
    assert [token.form for token in document.tokens] == ["a", "b", "c", "|", "x|y", "|"]


def test_the_first_document_need_have_no_mention(tmp_path):
    path = save(tmp_path, "# of days\n\nIt|[e1] rains".encode("utf-16"))
    assert [texts(document) for document in read_corpus(path)] == [[], [["It"]]]


def test_empty_nodes_are_kept_in_conllu(tmp_path):
    write_corpus([read_one(tmp_path, "Vino ##|[e1] Ana|[e1]")], tmp_path / "out")
    [document] = read_corpus(tmp_path / "out")
    assert ([token.is_empty for token in document.tokens], texts(document)) == ([False, True, False], [["_", "Ana"]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b|[e1", "token 1: a mention of entity e1 is never closed"),
        ("a|e1]", "token 0: a mention of entity e1 is closed but was never opened"),
        ("a|[e1],e2", "is not a word with marks"),
        ("a|e1", "is not a word with marks"),
        ("a|[e1]|[e2]", "is not a word with marks"),
        ("a|[e1 " * 1001, "more than 1,000 mentions are open"),
    ],
    ids=range(6),
)
def test_broken_marks_name_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"line 2: .*{re.escape(cause)}"):
        list(read_corpus(save(tmp_path, f"It|[e1]\n{text}")))
