import re

import pytest

from coref_opt.corpus.document import Label, Mention, Sentence
from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.errors import InputError, InputWarning
from tests.corpus.samples import CONLL, conll, read_one, save, spans, texts


def test_the_full_layout_with_a_role_column_for_each_predicate(tmp_path):
    document = read_one(tmp_path, CONLL)
    assert texts(document) == [["Zoë", "her"], ["her mill", "It"]]
    assert document.sentences == (Sentence(0, 4, "Ann"), Sentence(4, 6, "Bo"))
    assert document.named_entities == (Label(0, 0, "PERSON"),)
    assert document.roles == (Label(0, 0, "ARG0", 1), Label(2, 3, "ARG1", 1))
    assert document.tokens[1].lemma == "sell"
    assert document.entities[1].mentions[0].head == 3


@pytest.mark.parametrize(
    "row",
    [
        "d\t0\t{n}\t{word}\t{cell}",
        "d   0   {n}   {word}   -   -   -   -   -   -   *   {cell}",
        "d   0   {n}   {word}   -   -\t{cell}",
        "17\t0\t{n}\t{word}\t_\t_\t{cell}",
        "d\t{n}\t{word}\t{cell}",
        "{n}\t{word}\t{cell}",
        "{n}\t{word}\t_\t_\t_\t_\t{cell}",
        "{word}\t{cell}",
    ],
)
@pytest.mark.parametrize("blank", ["-", "_", ""])
def test_published_shapes_give_the_same_document(tmp_path, row, blank):
    words = ["In", "1984", "#", "the", "old", "town", "lost", "its", "(", "pier"]
    cells = [blank, "(2)", blank, "(1", blank, "1)", blank, "(1)", blank, blank]
    rows = [row.format(n=n, word=words[n], cell=cells[n]) for n in range(len(words))]
    document = read_one(tmp_path, "\n".join(["#begin document (d)", *rows, "#end document"]))
    assert [token.form for token in document.tokens] == words
    assert texts(document) == [["1984"], ["the old town", "its"]]


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("#begin document (bc/a/00/a_01); part 000", "bc/a/00/a_01"),
        ("#begin document (d); part 012", "d_12"),
        ("#begin document (d); ", "d"),
        ("#begin document (a; b (2))", "a; b (2)"),
        ("# begin document d", "d"),
        ("# begin document ", "input"),
        ("#begin document (__); __", "input"),
    ],
)
def test_ids(tmp_path, header, name):
    assert read_one(tmp_path, conll("-", header=header)).id == name


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["(1|(2)", "1)"], [[((0, 0),)], [((0, 1),)]]),
        (["(1(2", "2)1", "1)"], [[((0, 1),)], [((0, 2),)]]),
        (["(1", "1|(2)", "1)"], [[((0, 2),)], [((1, 1),)]]),
        (["(1", "(1", "1)", "1)"], [[((0, 3),), ((1, 2),)]]),
        (["(person-1", "person-1)", "(person-1)"], [[((0, 1),), ((2, 2),)]]),
        # scorer.pl opens before it closes, whatever the order in the cell.
        (["(1", "1)|(1", "1)"], [[((0, 2),), ((1, 1),)]]),
    ],
)
def test_brackets(tmp_path, cells, expected):
    assert spans(read_one(tmp_path, conll(*cells))) == expected


def test_a_word_may_hold_a_blank_between_tabs(tmp_path):
    assert texts(read_one(tmp_path, conll("(1)").replace("w0", "New York"))) == [["New York"]]


def test_without_syntax_the_head_is_the_last_word_before_a_modifier(tmp_path):
    text = conll("(1", "-", "-", "1)").replace("w2", "of")
    document = read_one(tmp_path, text)
    assert not document.has_syntax
    assert document.entities[0].mentions == (Mention(((0, 3),), 1),)


@pytest.mark.parametrize(
    ("text", "message", "expected"),
    [
        (conll("(1)|(1)"), "line 2: document d: the mention at token 0 is repeated in entity 1", [["w0"]]),
        (
            conll("(1)", "(2)|(1)"),
            "line 3: document d: the mention at token 1 is in entities 1 and 2",
            [["w0", "w1"]],
        ),
        (conll("(1)", "1"), "line 3: 1 has no bracket", [["w0"]]),
        (conll("(1)").replace("#end document", ""), "the file may be cut short", [["w0"]]),
        (
            CONLL.replace("*))))", "*)))"),
            "line 2: column 6 is not used",
            [["Zoë", "her"], ["her mill", "It"]],
        ),
        (
            re.sub(r"\t(NNP|VBD)\t", "\tQ\t", CONLL),
            "neither Penn's nor",
            [["Zoë", "her"], ["her mill", "It"]],
        ),
    ],
)
def test_doubtful_files_are_read_with_a_warning(tmp_path, text, message, expected):
    with pytest.warns(InputWarning, match=re.escape(message)):
        assert texts(read_one(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conll("(1", "-"), "line 2: a mention of entity 1 is never closed"),
        (conll("-", "1)"), "line 3: a mention of entity 1 is closed but was never opened"),
        (conll("-", "(1))"), "line 3: the last column must hold coreference"),
        (conll("*", "*"), "line 2: the last column must hold coreference"),
        (conll("-", "-").replace("\t1\tw1\t-", ""), "line 3: the row ends before column 4"),
        (CONLL.replace("\t*\t(V*)\t-", ""), "line 3: the row has 10 columns, others in its sentence have 13"),
        (conll("(1" * 1001), "line 2: more than 1,000 mentions are open at once"),
        (conll("-") + "d\t0\t0\tw\t-\n", "line 5: this row is in no document"),
        (conll("-") * 2, "line 5: duplicate document id 'd', first seen in"),
    ],
)
def test_broken_files_name_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        list(read_corpus(save(tmp_path, text)))


def test_writing_gives_the_same_bytes(tmp_path):
    write_corpus([read_one(tmp_path, CONLL)], tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text("utf-8") == CONLL


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("end", ["", "#end document\n"])
def test_a_file_without_begin_document_is_one_document_named_after_it(tmp_path, end):
    text = conll("-", "(1", "1)", "(1)", header="# a comment").replace("#end document\n", end)
    document = read_one(tmp_path, text)
    assert (document.id, texts(document)) == ("input", [["w1 w2", "w3"]])
    write_corpus([document], tmp_path / "again.conll")
    assert [(d.id, spans(d)) for d in read_corpus(tmp_path / "again.conll")] == [("input", spans(document))]


@pytest.mark.parametrize("second", ["e\t0", "d\t1"])
def test_two_documents_without_begin_document_are_not_taken_for_one(tmp_path, second):
    with pytest.raises(InputError, match="line 3: this row names another document or part"):
        read_one(tmp_path, f"d\t0\t0\tAnn\t(1)\n\n{second}\t0\tBo\t(1)\n")
