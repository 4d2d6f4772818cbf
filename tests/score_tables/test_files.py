import math
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from coref_opt.score_tables.files import table_problems
from coref_opt.score_tables.header import is_score_table
from tests.evaluation.texts import write

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*has no syntax")

CLEAN = "document,mention1,mention2,probability\nd,0,1,0.9\nd,1,2,0.25\n"
RANKED = "mention,antecedent,logit\n"
STORY = "Ida/(1) met Max/(2) | She/(1) thanked him/(2) there/(3)"


@pytest.fixture
def read(tmp_path):
    def call(text, documents=None, setup=None, encoding="utf-8", **options):
        (tmp_path / "d.csv").write_bytes(text.encode(encoding))
        assert is_score_table(tmp_path / "d.csv")
        return list(table_problems([tmp_path / "d.csv"], documents, setup, **options))

    return call


@pytest.fixture
def corpus():
    """The sample's first document, which has syntax."""
    return [next(co.read_corpus(sample_folder()))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", " \r\n").rstrip(),
        "Scores of run 7, final\n\n" + CLEAN.replace("\n", ",,\n,,,\n\n"),
        CLEAN + CLEAN,
        CLEAN.partition("\n")[2],
        "sep=;\nd;0,0;1,0;0,9;\nd;1,0;2,0;0,25;\n",
        'note,doc,i,j,p\n"two\nlines",d,0,1,0.9\n,d,1,2,0.25\n',
        'Score,Anaphor,Doc ID,Antecedent\n"0,9",1,d,0\n25%,2,"d",1\n',
        ',id,doc_key,mention,antecedent,p,note\n0,7,d,1.0,0.0,9e-1,"two\nlines"\n1,8,d,2,1,.25\n',
        "i,j,p\n0,1,0.9\n1,0,0.9\n2,1,0.25\n",
        "Unnamed: 0,i,j,p,label\n0,0,1,0.9,1\n1,1,2,0.25,0\n",
        f"# i j p\n{0:.18e} {1:.18e} {0.9:.18e}\n{1:.18e} {2:.18e} {0.25:.18e}\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_ordinary_differences_change_nothing(read, text, encoding):
    assert read(text, encoding=encoding) == [co.Problem(3, id="d", pairs=[(0, 1, 0.9), (1, 2, 0.25)])]


def test_the_column_name_says_what_scores_are(read):
    [logits] = read("doc,i,j,logit\nd,0,1,0\nd,0,2,-inf\n")
    [weights] = read("doc,i,j,weight\nd,0,1,−2.5\n")
    assert (logits.pairs, weights.weights) == (((0, 1, 0.5), (0, 2, 0)), ((0, 1, -2.5),))


def test_large_logits_stay_apart(read):
    [problem] = read("i,j,logit\n0,1,41\n1,2,58\n0,2,-70\n")
    assert (problem.logits, problem.default_objective) == (((0, 1, 41), (0, 2, -70), (1, 2, 58)), None)


def test_parts_are_documents_as_in_conll(read):
    problems = read("doc,part,i,j,p\nd,000,0,1,1\nd,001,1,2,1\nd_1,1,0,1,1\n")
    assert [(problem.id, len(problem.pairs)) for problem in problems] == [("d", 1), ("d_1", 2)]


def test_files_that_share_a_record_are_warned_of(tmp_path):
    (tmp_path / "part-0.csv").write_text("id1,id2,p\na,b,1\n")
    (tmp_path / "part-1.csv").write_text("id1,id2,p\nb,c,1\n")
    with pytest.warns(co.InputWarning, match="part-1.csv, line 2: 'b' is in .*part-0.csv too"):
        table_problems(sorted(tmp_path.iterdir()))


def test_rows_of_several_documents_may_interleave(read):
    problems = read("doc,i,j,p\nb,0,1,1\na,0,1,0\nb,0,2,1\n")
    assert [(problem.id, problem.mentions) for problem in problems] == [("b", 3), ("a", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "doc,mention1,mention2,p\nd,7-7,2-2,0.9\nd,2-4,7-7,0.5\n",
        'doc,span_a,span_b,p\nd,"(7, 7)","(2, 2)",0.9\nd,"[2, 4]","[7, 7]",0.5\n',
        "doc,start1,end1,start2,end2,p\nd,7,7,2,2,0.9\nd,2,4,7,7,0.5\n",
        "doc,mention_start,mention_end,antecedent_start,antecedent_end,p\nd,7,7,2,2,0.9\nd,7,7,2,4,0.5\n",
    ],
)
def test_spans_are_numbered_in_text_order(read, text):
    spans = [[(2, 4)], [(2, 2)], [(7, 7)]]
    assert read(text) == [co.Problem(3, id="d", pairs=[(0, 2, 0.5), (1, 2, 0.9)], spans=spans)]


def test_over_a_corpus_a_table_gives_the_problem_that_a_scorer_would(read, corpus):
    setup = co.Setup(force="both")
    [built] = co.build_problems(corpus, model=co.train(corpus, setup))
    assert built.exclusive
    assert built.gold
    rows = "".join(f"{built.id},{i},{j},{p}\n" for i, j, p in built.pairs)
    assert read("doc,i,j,p\n" + rows, corpus, setup) == [built]


def test_forced_pronouns_hold_for_a_table_too(read, corpus):
    [built] = co.build_problems(corpus, model=co.train(corpus))
    table = "doc,i,j,p\n" + "".join(f"{built.id},{i},{j},0.1\n" for i, j, _ in built.pairs)
    assert not read(table, corpus)[0].needs
    assert read(table, corpus, co.Setup(force="pronouns"))[0].needs


class TestOverACorpus:
    @pytest.fixture
    def stories(self, tmp_path):
        return list(co.read_corpus(write(tmp_path / "corpus", d=STORY, e=STORY)))

    def test_spans_bring_their_own_mentions(self, read, stories):
        [problem] = read("doc,i,j,p\nd_0,0-0,3-3,0.9\nd_0,1-1+4-4,3-3,0.1\n", stories[:1])
        assert (problem.id, problem.texts) == ("d", ("Ida", "met thanked", "She"))
        assert problem.gold == ((0, 2), (3, 4), (5,))

    def test_a_table_without_documents_belongs_to_a_lone_one(self, read, stories):
        assert read("i,j,p\n0-0,3-3,0.9\n", stories[1:]) == read("doc,i,j,p\ne,0-0,3-3,0.9\n", stories[1:])

    def test_documents_on_one_side_only_are_named(self, read, stories):
        with pytest.warns(co.InputWarning) as caught:
            problems = read(CLEAN + "x,0,1,1\n", stories)
        warned = " ".join(str(warning.message) for warning in caught)
        assert "the corpus lacks document x" in warned
        assert "no links, for document e" in warned
        assert [len(problem.pairs) for problem in problems] == [2, 0]

    def test_spans_that_all_miss_the_key_are_doubted(self, read, stories):
        with pytest.warns(co.InputWarning, match="spans include their end"):
            read("doc,i,j,p\nd,0-1,3-4,1\n", stories[:1])

    @pytest.mark.parametrize(
        ("rows", "cause"),
        [
            ("d,0,1,1\nd,0,4,1", "line 3: mention 4 is out of range: document d has 4"),
            ("d,0-0,2-2,1\nd,0-0,6-7,1", "line 3: token 7 is out of range: document d has 7"),
            ("d,a,b,1", "line 2: ids cannot be found in a corpus"),
            ("x,0,1,1", "line 2: neither 'x' nor any other document is in the corpus"),
        ],
    )
    def test_what_the_corpus_lacks_is_refused(self, read, stories, rows, cause):
        with pytest.raises(co.InputError, match=cause):
            read("doc,i,j,p\n" + rows, stories[:1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "d,0,2,1.5", "line 4: .* not a probability from 0 to 1; or name its column logit"),
        (CLEAN + "d,0,2,NaN", "line 4: the score 'NaN'"),
        (CLEAN + "d,0,2,", "line 4: expected a probability, found ''"),
        (CLEAN + "d,0,2,0,5", "line 4: expected 4 cells, found 5; a decimal comma"),
        (CLEAN + "d,0,2", "line 4: expected 4 cells, found 3"),
        (CLEAN + "d,1,0,0.8", "line 4: this pair has two different scores, 0.9 and 0.8"),
        (CLEAN + "d,2,2,1", "line 4: mention 2 is paired with itself"),
        (CLEAN + "d,-1,2,1", "line 4: expected a mention's number"),
        (CLEAN + "d,0,99999999999,1", "line 4: .* past the limit"),
        ("i,j,p\n0,999999,0.9", "line 2: mention 999999 implies 1,000,000 mentions, of which the rows name 2; for ids"),
        (CLEAN + ",0,2,1", "line 4: the document is missing"),
        (CLEAN + "d,0-1,2-3,1", "line 4: .* some mentions by number and others by span"),
        (CLEAN + "e,0-1,2,1", "line 4: one mention is a number and one a span"),
        (CLEAN + "e,3-1,5-6,1", "line 4: .* ends before it starts"),
        (CLEAN + '"d,0,2,1\nd,0,3,1\n', "line 4: a quotation mark is left open"),
        ('doc,i,j,p,note\nd,0,1,1,"5 inch\n\nd,1,2,1,6"\n', "line 2: .* would swallow the row on line 4"),
        ('doc,note,i,j,p\nd,"a,0,1,1\nd,b",1,2,1\n', "line 2: .* would swallow the row on line 3"),
        ('doc,i,j,p,note\nd,0,1,1,"5 inch\n', "line 2: a quotation mark is left open"),
        ('i,j,w\n0,1,-900\n0,2,"1,250"\n', "line 3: '1,250' is ambiguous"),
        ("i;j;w\n0;1;-900\n0;2;1.250\n", "line 3: '1.250' is ambiguous"),
        ('i,j,w\n0,2,"1,250.5"\n', "line 2: .* without thousands separators"),
        ("MULTICUT\n0 1 2\n1 0 2\n", "line 3: this edge is listed twice"),
        (CLEAN + "d,0,two,1", "line 4: .* found 'two'; for ids of your own, name the columns id1 and id2"),
        ("i,j,p\n0,N/A,1\n0,1,1", "line 2: expected a mention's number"),
        ("i,j,p\n05-Mar,07-Jul,1", "line 2: expected a mention's number"),
        ("doc,part,i,j,p\nd_1,0,0,1,1\nd_1,1,1,2,1", "line 3: document d_1 stands in two parts"),
        ("id1,id2,p\na,,1", "line 2: an id is missing"),
        ("id1,id2,p\n5,1.23457E+17,1", "line 2: .* rounded by a spreadsheet"),
        ("id1,id2,source1,source2,p\n1,2,a:b,c,1", "line 2: the source 'a:b' has a colon"),
        ("i,j,source1,source2,p\n0,1,a,b,1\n1,2,a,b,1", "line 3: this mention is from 'a' here, and from 'b'"),
        ("story,mention1,mention2,p\nd,m1,m2,1", "line 1: the header has no document"),
        (RANKED + "2,0,1\n1,none,0\n", "line 2: mention 2 has no score for no antecedent"),
        (RANKED + "1,none,0\n1,1,2\n", "line 3: this mention has two scores for no antecedent"),
        (RANKED + "1,1,-10000\n", "line 2: .* leave out the rows of masked cells"),
        (RANKED + "1,none,0\n1,2,3\n", "line 3: the antecedent 2 comes after its mention 1"),
        ("mention,antecedent,p\n1,1,1\n1,0,0.9\n", "line 2: .* mention 1 add up to more than 1"),
        ("mention,antecedent,w\n1,none,1\n", "line 2: .* not weight"),
        ("doc;i;j;w\nd;0;1;2,5\nd;0;2;1.234", "line 3: '1.234' is ambiguous"),
        ("doc,i,j,p,logit\nd,0,1,0.5,0", "line 1: the columns 'p' and 'logit' all hold scores"),
        ("doc,i,j,confidence\nd,0,1,1", "line 1: the header has no score"),
        ("doc,x,y,p\nd,0,1,1", "line 1: the header has no mention columns"),
        ("story,i,j,p\nd,0,1,1", "line 1: the header has no document"),
        ("doc,i,j,p\n", "a header but no rows"),
    ],
)
def test_bad_tables_name_line_and_cause(read, text, cause):
    with pytest.raises(co.InputError, match=cause):
        read(text, objective="ranking")


def test_a_document_in_two_tables_is_refused(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(CLEAN)
    with pytest.raises(co.InputError, match="b, line 2: duplicate id 'd'"):
        table_problems([tmp_path / "a", tmp_path / "b"])


@pytest.mark.parametrize(
    "text",
    ["", "id,solver,status,cost\nd,beam,optimal,1\n", "Let i and j have a score p.\n", "4\n1 2 3\n", "{}"],
)
def test_other_files_are_no_tables(tmp_path, text):
    (tmp_path / "other").write_text(text)
    assert not is_score_table(tmp_path / "other")


@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.text('01,;\t\n\r".-+e% d', max_size=6))
def test_a_mangled_table_is_read_or_refused_by_name(tmp_path_factory, start, length, inserted):
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_text(CLEAN[:start] + inserted + CLEAN[start + length :])
    try:
        with warnings.catch_warnings(action="ignore", category=co.InputWarning):
            outcome = [problem.mentions for problem in table_problems([path])]
    except co.InputError as error:
        outcome = error.path
    assert outcome == path or min(outcome) >= 2


def test_names_that_are_nearly_the_same_are_doubted(read):
    with pytest.warns(co.InputWarning, match="line 4: 'D' and 'd' are read as two documents"):
        read(CLEAN + "D,0,2,1")


@pytest.mark.parametrize(
    "rows",
    [
        ['0\t1\t0.9\the\t" The Heron', "1\t2\t0.25\tit\tit"],
        ['0\t1\t0.9\the\t" The Heron', "", '1\t2\t0.25\tit\tthe "'],
        ['0\t1\t0.9\t"\t"', '1\t2\t0.25\t"It\t"The" end'],
        ['0\t1\t0.9\t"a\tb"\t"two', 'lines"', '1\t2\t0.25\t""""\tit'],
    ],
)
def test_no_quotation_mark_swallows_a_row_between_tabs(read, rows):
    lines = [f"d\t{row}" if row[:1].isdigit() else row for row in rows]
    assert read("\n".join(["doc\ti\tj\tp\ttext1\ttext2", *lines])) == read(CLEAN)


def test_two_quotation_marks_do_not_join_cells_between_tabs(read):
    assert read('doc\ti\ttext\tmore\tj\tp\tn\nd\t0\t"\t"\t1\t0.9\t1\n')[0].pairs == ((0, 1, 0.9),)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("doc,i,j,p,note\nd,0,1,0,9\nd,1,2,0,8\n", "line 2: the probability is read as 0, but 0,9 may be one"),
        ("doc,i,j,logit,note\nd,0,1,1.5,ok\nd,1,2,-2,75\n", "line 3: the logit is read as -2"),
        ("id,i,j,p\n1,0,1,0.9\n2,1,2,0.8\n", "line 2: column 'id' makes a document of each pair"),
        ("1,0,1,0.9\n2,1,2,0.8\n", "line 1: column 1 makes a document of each pair"),
        ("doc,i,j,p,score_b\nd,0,1,0.9,0.2\n", "line 1: the scores are those of column 'p'; column 'score_b' is not"),
        ("d,0,1,0.9,x\ndoc,i,j,p,note\ne,0,1,0.9,x\n", "line 1: this looks like a row, but stands above the header"),
        ("id1,id2,p\n1,2.0,0.9\n2,3.0,0.9\n", "line 3: '2' and '2.0' are read as two records"),
        ("id1,id2,source1,source2,p\n1,2,a,b,1\n3,2,A,b,1\n", "line 3: 'A' and 'a' are read as two sources"),
        ("mention1,mention2,p\nIda,she,0.9\n", "line 2: 'she' is read as an id"),
        (RANKED + "1,0,2.5\n", "compare them with --objective ranking"),
    ],
)
def test_what_may_be_misread_is_doubted(read, text, doubt):
    with pytest.warns(co.InputWarning, match=doubt):
        read(text)


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ('i,j,w\n0,1,"1,250"\n0,2,"0,5"\n', (1.25, 0.5)),
        ("i,j,w\n0,1,1.250\n0,2,3\n", (1.25, 3)),
        ("doc,i,j,w,n\nd,0,1,2,9\nd,0,2,0.5,3\n", (2, 0.5)),
        ("MULTICUT\n0 1 2.5\n2\t0  -3\n", (2.5, -3)),
        ("u v weight\n0 1 2.5\n0 2 -3\n", (2.5, -3)),
    ],
)
def test_weights_that_leave_no_doubt(read, text, weights):
    assert read(text) == [co.Problem(3, id="d", weights=[(0, 1, weights[0]), (0, 2, weights[1])])]


@pytest.mark.parametrize(
    "text",
    [
        RANKED + "1,0,2\n2,0,-1\n2,1,40\n",
        *(RANKED + f"0,{no},0\n1,0,3\n1,{no},1\n2,{no},-2\n2,0,-3\n2,1,38\n" for no in ("", "-1", "dummy", "NULL")),
        RANKED + "1,0,3\n1,1,1\n2,0,-3\n2,1,38\n2,2,-2\n",
        "anaphor,antecedent,logit,dummy_score\n1,0,3,1\n2,0,-3,-2\n2,1,38,-2\n",
    ],
)
def test_a_ranking_models_scores_count_against_its_dummy(read, text):
    assert read(text, objective="ranking") == [co.Problem(3, id="d", logits=[(0, 1, 2), (0, 2, -1), (1, 2, 40)])]


def test_a_softmax_with_its_dummy_gives_the_models_choice(read):
    rows = "5,5,,,0.3\n5,5,0,1,0.4\n5,5,3,3,0.3\n3,3,-1,-1,1\n3,3,0,1,0\n"
    [problem] = read("mention_start,mention_end,antecedent_start,antecedent_end,p\n" + rows, objective="ranking")
    assert problem.logits == ((0, 1, -math.inf), (0, 2, pytest.approx(math.log(4 / 3))), (1, 2, 0))


@pytest.mark.parametrize("header", ["source,target", "id1,id2", "id_a,id_b", "unique_id_l,unique_id_r", "u,v"])
def test_ids_become_names_in_an_order_that_the_rows_do_not_change(read, header):
    expected = [co.Problem(3, id="d", pairs=[(1, 2, 0.9), (0, 1, 0.2)], names=["Zoë", "m2", "m10"])]
    assert read(f"{header},p,note\nm10,m2,0.9,x\nZoë,m2,0.2,x\n") == expected
    assert read(f"{header},p\nm2,Zoë,0.2\nm2,m10,0.9\n") == expected


def test_numbers_in_columns_of_ids_are_names(read):
    [problem] = read("id,id_l,id_r,p\n1,007,7,1\n2,7,99999999999999999999,1\n")
    assert problem.names == ("007", "7", "99999999999999999999")


def test_splinks_ids_count_within_their_source(read):
    header = "match_weight,match_probability,source_dataset_l,source_dataset_r,unique_id_l,unique_id_r,weight_l\n"
    [problem] = read(header + "60,1.0,depot,shop,1,1,5\n70,1.0,depot,shop,1,2,5\n", one_per_source=True)
    assert problem.names == ("depot:1", "shop:1", "shop:2")
    assert problem.logits == ((0, 1, 60 * math.log(2)), (0, 2, 70 * math.log(2)))
    assert problem.distinct == {"source": ("depot", "shop", "shop")}


def test_one_per_source_needs_sources(read):
    with pytest.raises(co.InputError, match="line 1: --one-per-source needs the columns source1"):
        read(CLEAN, one_per_source=True)
