import re
import warnings

import pytest

from coref_opt.corpus.document import NO_HEAD, Link, Mention, Sentence
from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError, InputWarning
from tests.corpus.samples import CONLLU, conll, conllu, read_one, save, spans, texts


def test_tokens_are_words_and_empty_nodes(tmp_path):
    document = read_one(tmp_path, CONLLU)
    assert " ".join(token.form for token in document.tokens[:9]) == "Inés habló de el barco ayer que _ arregló"
    assert [token.head for token in document.tokens] == [1, NO_HEAD, 4, 4, 1, 1, 8, 8, 4, 10, 12, 12, NO_HEAD]
    assert document.tokens[0].feats == {"Gender": "Fem", "Number": "Sing"}
    zero = document.tokens[7]
    assert (zero.is_empty, zero.node_id, zero.deprel, zero.deps) == (True, "7.1", "nsubj", (("8", "nsubj"),))
    assert document.sentences == (Sentence(0, 9, "Inés", "Olaf"), Sentence(9, 13))


def test_zero_and_discontinuous_mentions_and_links(tmp_path):
    document = read_one(tmp_path, CONLLU)
    ines, boat, *_ = document.entities
    assert ines.mentions == (Mention(((0, 0),), 0), Mention(((7, 7),), 7))
    assert boat.mentions == (Mention(((3, 4), (6, 8)), 4),)
    assert ines.attributes[0]["other"] == "gstype:spec"
    assert document.links[0] == Link("Bridge", 9, "e2", "e3", "part")
    assert [link.antecedent for link in document.links if link.kind == "SplitAnte"] == ["e1", "e2"]


@pytest.mark.parametrize(
    ("fields", "opening", "closing", "head"),
    [
        ("eid-etype-head-other", "(e1-person-2", "e1)", 1),
        ("head-eid", "(2-e1", "e1)", 1),
        ("eid-etype-head-other", "(e1", "e1)", 0),
        ("GRP", "(1", "1)", 0),
        ("entity-GRP-identity", "(place-1-Stratford-upon-Avon", "place-1-Stratford-upon-Avon)", 0),
    ],
)
def test_any_layout_gives_the_head_from_its_field_or_the_tree(tmp_path, fields, opening, closing, head):
    document = read_one(tmp_path, conllu(f"Entity={opening}", f"Entity={closing}", fields=fields))
    assert document.entities[0].mentions == (Mention(((0, 1),), head),)


def test_parts_that_touch_are_one_span(tmp_path):
    assert spans(read_one(tmp_path, conllu("Entity=(e1[1/2])", "Entity=(e1[2/2])"))) == [[((0, 1),)]]


def test_a_span_in_two_entities_stays_in_the_one_listed_first(tmp_path):
    with pytest.warns(InputWarning, match="line 4: document d: .* token 1 is in entities e2 and e1"):
        document = read_one(tmp_path, conllu("Entity=(e2)", "Entity=(e1)(e2)"))
    assert texts(document) == [["w1", "w2"]]


def test_documents_keep_their_entities_apart_and_inherit_the_layout(tmp_path):
    first = conllu("Entity=(x-1)", fields="etype-GRP")
    second = "# newdoc\n1\tv\t_\t_\t_\t_\t0\t_\t_\tEntity=(y-1)\n"
    documents = list(read_corpus(save(tmp_path, first.rstrip() + "\n" + second, "pair.conllu")))
    assert [(d.id, d.entities[0].id, texts(d)) for d in documents] == [
        ("d", "1", [["w1"]]),
        ("pair_1", "1", [["v"]]),
    ]


def test_a_file_without_comments_is_one_document_named_after_it(tmp_path):
    document = read_one(tmp_path, conllu("Entity=(e1--1)").split("\n", 2)[2])
    assert (document.id, texts(document)) == ("input", [["w1"]])


def test_empty_nodes_that_depend_on_each_other_leave_no_cycle(tmp_path):
    zeros = "1.1\t_\t_\t_\t_\t_\t_\t_\t1.2:dep\t_\n1.2\t_\t_\t_\t_\t_\t_\t_\t1.1:dep\t_\n"
    document = read_one(tmp_path, conllu("_").rstrip() + "\n" + zeros)
    assert [token.head for token in document.tokens] == [NO_HEAD, NO_HEAD, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("Entity=(e1", "_"), "line 3: a mention of entity e1 is never closed"),
        (conllu("_", "Entity=e1)"), "line 4: a mention of entity e1 is closed but was never opened"),
        (conllu("Entity=(e1[1/2])"), "line 3: a mention of entity e1 lacks part 2 of 2"),
        (conllu("Entity=(e1[2/2])"), "line 3: part 2 of 2 of a mention of entity e1 follows no part 1"),
        (conllu("Entity=(e1--2)"), "line 3: the head '2' of a mention of entity e1 is not one of its words"),
        (conllu("Entity=e1"), "line 3: Entity=e1 is not a row of brackets"),
        (conllu("Entity=(-person)"), "line 3: '' is not an entity id"),
        (conllu("Entity=(" + "e" * 201), "line 3: an entity id is longer than 200 characters"),
        (conllu("Bridge=e1"), "line 3: Bridge=e1 is not a list of links"),
        (conllu("Entity=" + "(e1" * 1001), "line 3: more than 1,000 mentions are open at once"),
        (conllu("_", fields="etype-head"), "global.Entity names neither eid nor GRP"),
        (conllu("_", "_").replace("X\t_\t_\t1", "X\t_\t_\t9"), "line 4: HEAD '9' is no word"),
        (conllu("_", "_").replace("X\t_\t_\t0", "X\t_\t_\t2"), "line 3: HEAD leads round in a cycle"),
        (conllu("_", "_").replace("2\tw2", "1\tw2"), "line 4: expected ID 2, found '1'; an empty line must"),
        (conllu("_", "_").replace("w2\t_", "w2"), "line 4: a CoNLL-U row has 10 columns between tabs"),
        (conllu("_").replace("w1", "New York").replace("\t", " "), "line 3: a CoNLL-U row has 10 columns"),
        (
            CONLLU.replace("del" + "\t_" * 8, "del" + "\t_" * 7 + "\tEntity=(e9)"),
            "line 9: Entity stands on a multi",
        ),
    ],
)
def test_broken_files_name_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_one(tmp_path, text)


def test_writing_gives_the_same_bytes(tmp_path):
    write_corpus([read_one(tmp_path, CONLLU)], tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text("utf-8") == CONLLU


def test_new_entities_change_nothing_else(tmp_path):
    document = read_one(tmp_path, CONLLU).with_entities([[Mention(((11, 11),), 11), Mention(((3, 4),), 4)]])
    write_corpus([document], tmp_path / "out.conllu")
    written = (tmp_path / "out.conllu").read_text("utf-8")
    coreference = re.compile(r"(Entity|Bridge|SplitAnte)=[^|\n]*\|?|_$", re.MULTILINE)
    assert coreference.sub("", written) == coreference.sub("", CONLLU)
    assert re.findall(r"(?:Entity|Bridge|SplitAnte)=[^|\n]*", written) == [
        "Entity=(e1--2",
        "Entity=e1)",
        "Entity=(e1--1)",
    ]


def test_entity_ids_are_unique_in_a_file_and_links_follow_them(tmp_path):
    documents = [read_one(tmp_path, CONLLU), read_one(tmp_path, CONLLU.replace("harbour", "port"))]
    write_corpus(documents, tmp_path / "out.conllu")
    _, second = read_corpus(tmp_path / "out.conllu")
    assert [entity.id for entity in second.entities] == ["e5", "e6", "e7", "e8"]
    assert second.links[0] == Link("Bridge", 9, "e6", "e7", "part")


def test_attributes_of_another_layout_move_to_other(tmp_path):
    second = read_one(tmp_path, conllu("Entity=(1-place-new)", fields="GRP-etype-infstat"))
    with warnings.catch_warnings(action="error"):
        write_corpus([read_one(tmp_path, CONLLU), second], tmp_path / "out.conllu")
    assert "Entity=(e5-place-1-infstat:new)" in (tmp_path / "out.conllu").read_text("utf-8")


def test_discontinuous_mentions_that_would_swap_parts_are_not_both_written(tmp_path):
    twins = [Mention(((0, 0), (3, 3)), 3), Mention(((1, 1), (3, 3)), 1)]
    with pytest.warns(InputWarning, match="crossing mentions of one entity"):
        write_corpus([read_one(tmp_path, conllu(*"____")).with_entities([twins])], tmp_path / "out")
    assert next(read_corpus(tmp_path / "out")).entities[0].mentions == (twins[0],)


def test_udapi_reads_new_entities_in_a_file_that_had_none(tmp_path):
    udapi = pytest.importorskip("udapi")
    plain = conllu("_", "SpaceAfter=No", "_").replace("# global.Entity = eid-etype-head-other\n", "")
    clusters = [[Mention(((0, 1),), 1), Mention(((2, 2),), 2)]]
    documents = [read_one(tmp_path, plain.replace("= d", f"= {name}")).with_entities(clusters) for name in "ab"]
    write_corpus(documents, tmp_path / "out.conllu")
    entities = udapi.Document(str(tmp_path / "out.conllu")).coref_entities
    assert [[(m.span, m.head.form) for m in e.mentions] for e in entities] == [[("1-2", "w2"), ("3", "w3")]] * 2


@pytest.mark.parametrize(
    ("misc", "cause"),
    [
        ("Entity=(person-1)", "# global.Entity"),
        ("Entity=(1-person-new-1)", "# global.Entity"),
        ("ClusterId=c1|MentionSpan=1", "CorefUD 0.x"),
    ],
)
def test_an_undeclared_notation_is_not_misread(tmp_path, misc, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_one(tmp_path, conllu(misc).replace("global.Entity", "note"))


@pytest.mark.parametrize("misc", ["Coref=3", "A=b|coref_cluster=3", "Identity=(EntityID=1|MarkableID=m1)", "(3)"])
def test_another_notation_of_coreference_is_named(tmp_path, misc):
    with pytest.warns(InputWarning, match="line 4: .* looks like coreference"):
        read_one(tmp_path, conllu("ner=B-PER", misc))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["coref_chains", "ner"])
def test_stanzas_chains_are_read_and_written_as_entities(tmp_path, name):
    marks = ["start-repr-id0,start-id0", "middle-repr-id0,end-id0", "start-id1,end-repr-id0", "end-id1,unit-repr-id1"]
    document = read_one(tmp_path, conllu(*(f"ner=O|{name}={mark}" for mark in marks)))
    assert texts(document) == [["w1 w2", "w1 w2 w3"], ["w3 w4", "w4"]]
    write_corpus([document], tmp_path / "out.conllu")
    assert "\tEntity=(e1--1(e1--1|ner=O\n" in (tmp_path / "out.conllu").read_text()
    assert texts(next(read_corpus(tmp_path / "out.conllu"))) == texts(document)


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        (["start-id0", "middle-id0"], "line 3: start-id0 has no end-id0"),
        (["unit-id0", "end-id0"], "line 4: end-id0 follows no start-id0"),
        (["unit-id0,0"], "line 3: 'unit-id0,0' is not a list of Stanza's marks"),
        (["unit-repr-id0", "unit-repr-id0"], "line 4: chain 0 has a second repr mention: put # newdoc"),
        (["unit-id0|Entity=(e1)"], "line 3: the document has both Entity= and Stanza's chains"),
    ],
)
def test_broken_chains_name_line_and_cause(tmp_path, marks, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_one(tmp_path, conllu(*(f"coref_chains={mark}" for mark in marks)))


@pytest.mark.parametrize(
    ("fields", "opening", "closing", "head"),
    [("GRP-etype", "(1-place", "1)", "w2"), ("eid-etype-head", "(e1", "e1)", "w2"), ("eid-head", "(e1-2", "e1)", "w3")],
)
def test_udapi_gives_a_response_the_heads_that_it_gives_the_key(tmp_path, fields, opening, closing, head):
    udapi = pytest.importorskip("udapi")
    text = conllu("_", f"Entity={opening}", f"Entity={closing}", fields=fields)
    [key] = read_corpus(save(tmp_path, text.replace("w2\t_\tX\t_\t_\t1", "w2\t_\tX\t_\t_\t3"), "key.conllu"))
    write_corpus([key.with_entities([key.entities[0].mentions])], tmp_path / "out.conllu")
    for name in ("key.conllu", "out.conllu"):
        assert [mention.head.form for mention in udapi.Document(str(tmp_path / name)).coref_mentions] == [head]
        assert next(read_corpus(tmp_path / name)).entities[0].mentions == (Mention(((1, 2),), 2),)


def test_convert_names_the_heads_if_asked(cli, tmp_path):
    source = save(tmp_path, conllu("Entity=(1-new", "Entity=1)", fields="GRP-infstat"))
    assert cli("convert", source, tmp_path / "out.conllu", "--name-heads") == (0, "", "")
    assert "Entity=(e1--1-infstat:new\n" in (tmp_path / "out.conllu").read_text()


def test_a_head_that_the_tree_does_not_give_is_always_written(tmp_path):
    mention = Mention(((0, 1),), 1)
    write_corpus([read_one(tmp_path, conllu("_", "_", fields="GRP")).with_entities([[mention]])], tmp_path / "out")
    assert next(read_corpus(tmp_path / "out")).entities[0].mentions == (mention,)


def test_a_text_without_syntax_gets_the_tree_that_ud_demands_and_reads_back_without(tmp_path):
    document = read_one(tmp_path, conll("(1", "-", "1)"))
    write_corpus([document], tmp_path / "out.conllu")
    rows = [line.split("\t") for line in (tmp_path / "out.conllu").read_text().splitlines() if "\t" in line]
    assert [(row[3], row[6], row[7]) for row in rows] == [("X", "0", "root"), ("X", "1", "dep"), ("X", "1", "dep")]
    [again] = read_corpus(tmp_path / "out.conllu")
    assert {(token.upos, token.head, token.deprel) for token in again.tokens} == {("", NO_HEAD, "")}


def test_blanks_around_an_attribute_hide_no_mention(tmp_path):
    assert texts(read_one(tmp_path, conllu("A=b| Entity=(e1) |C=d", "Entity=(e1)"))) == [["w1", "w2"]]
