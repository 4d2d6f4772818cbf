import re

import pytest

from coref_opt.corpus.document import Label, Mention, Sentence
from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError, InputWarning
from tests.corpus.samples import CONLL, conll, content, read_one, save, spans, texts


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
        "{word} {cell}",
        "{word} X {cell}",
        "d\t{word}\t{cell}",
        "{word}\t{n}\t{cell}",
        "{word}  {n}0  {n}7  X  {cell}",
        "{n}\t0\t{word}\t{cell}",
        "t_{n}\t{word}\t{cell}",
        "1-{n}\t{n}0-{n}7\t{word}\t{cell}",
        "d\t0\t{n}\t{n}0\t{n}7\t{word}\t{cell}",
        "d\t0\t3\t{n}\t{word}\t{cell}",
        "91\t91_0\t91_1ecb.xml\t0\t{n}\t{word}\tTrue\t{cell}",
        "winter coat\t0\t{n}\t{word}\t{cell}",
        "winter coat 0 {n} {word} {cell}",
        "#d\t0\t{n}\t{word}\t-\t{cell}",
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
        (["(1_(2)", "(3", "3)_1)"], [[((0, 0),)], [((0, 2),)], [((1, 2),)]]),
        (["(1_(2", "(3_2)", "3),1)"], [[((0, 1),)], [((0, 2),)], [((1, 2),)]]),
        (["(1_2)", "(1_2)", "(1_3)"], [[((0, 0),), ((1, 1),)], [((2, 2),)]]),
        (
            ["(time-1(place-2-King's_Café%2C_A&B", "place-2-King's_Café%2C_A&B)", "(place-3-B-2)time-1)"],
            [[((0, 1),)], [((0, 2),)], [((2, 2),)]],
        ),
        # scorer.pl opens before it closes, whatever the order in the cell.
        (["(1", "1)|(1", "1)"], [[((0, 2),), ((1, 1),)]]),
    ],
)
def test_brackets(tmp_path, cells, expected):
    assert spans(read_one(tmp_path, conll(*cells))) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_word_that_begins_with_a_hash_is_told_from_a_comment(tmp_path, gap):
    rows = [gap.join(row) for row in [("#rye", "(1)"), ("is", "-"), ("#fresh", "-"), ("null", "-"), ("#", "(1)")]]
    lines = ["#begin document (d)", "# sent_id = 1", "#sentence 1", *rows, "", "# the end", "#end document"]
    document = read_one(tmp_path, "\n".join(lines))
    assert [token.form for token in document.tokens] == ["#rye", "is", "#fresh", "null", "#"]
    assert texts(document) == [["#rye", "#"]]


@pytest.mark.parametrize("words", [["Ha", "Ha", "Ha"], ["1984", "12", "3"]])
def test_the_words_of_a_short_document_need_not_read_like_text(tmp_path, words):
    rows = [f"{n}\t{word}\t{tag}\t(1)" for n, (word, tag) in enumerate(zip(words, "XYZ", strict=True))]
    assert texts(read_one(tmp_path, "\n".join(rows))) == [words]


def test_stray_null_lines_are_no_tokens(tmp_path):
    text = conll("-", "(1)").replace("#end", "null\n#end") + "null\n" + conll("(1)", header="#begin document A B")
    assert [(d.id, len(d.tokens)) for d in read_corpus(save(tmp_path, text))] == [("d", 2), ("A B", 1)]


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_blank_in_the_name_shifts_no_column(tmp_path, gap):
    clean = read_one(tmp_path, CONLL)
    assert content(read_one(tmp_path, CONLL.replace("nw/mill\t", "nw mill\t").replace("\t", gap))) == content(clean)


def test_of_a_documents_versions_in_a_folder_the_gold_one_is_read(tmp_path):
    for name, cell in [("a.v4_auto_conll", "-"), ("a.v4_gold_conll", "(1)"), ("a.v4_gold_skel", "-")]:
        save(tmp_path, conll(cell), name)
    save(tmp_path, CONLL, "b.v4_auto_conll")
    with pytest.warns(InputWarning, match=re.escape("documents, such as a.v4_auto_conll (2 in all)")):
        assert [len(document.entities) for document in read_corpus(tmp_path)] == [1, 2]


@pytest.mark.filterwarnings("ignore::coref_opt.InputWarning")
@pytest.mark.parametrize("format", ["conll", "conllu", "jsonlines"])
@pytest.mark.parametrize("title", ["(d); part 0", "(d); part 001", "(d_1); part 000", "(d); ", "Lake Tessarine"])
def test_the_line_by_which_scorer_pl_finds_a_document_survives_conversion(tmp_path, format, title):
    document = read_one(tmp_path, conll("(1)", header=f"#begin document {title}"))
    write_corpus([document], tmp_path / "between", format=format)
    write_corpus(read_corpus(tmp_path / "between"), tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text().startswith(f"#begin document {title}\n")


def test_a_word_may_hold_a_blank_between_tabs(tmp_path):
    assert texts(read_one(tmp_path, conll("(1)").replace("w0", "New York"))) == [["New York"]]
    assert texts(read_one(tmp_path, "#begin document d\nin\t-\nApollo 11\t(1)\n.\t-\n#end document")) == [["Apollo 11"]]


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
        (conll("(1\t-", "1)\t-"), "line 2: column 5 looks like coreference, but only the last column is read", []),
        (conll("(1)", "(1)").replace("d\t0\t1", "# d\t0\t1"), "line 3: '# d", [["w0"]]),
        (re.sub(r"\tw\d+", "", conll("(1)", *"-" * 10)), "line 2: no column reads like text", [["0"]]),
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
