import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from coref_opt.inputs.score_header import is_score_table
from coref_opt.inputs.score_tables import table_problems
from tests.evaluation.texts import write

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*has no syntax")

CLEAN = "document,mention1,mention2,probability\nd,0,1,0.9\nd,1,2,0.25\n"
STORY = "Ida/(1) met Max/(2) | She/(1) thanked him/(2) there/(3)"


@pytest.fixture
def read(tmp_path):
    def call(text, documents=None, setup=None, encoding="utf-8"):
        (tmp_path / "d.csv").write_bytes(text.encode(encoding))
        assert is_score_table(tmp_path / "d.csv")
        return list(table_problems([tmp_path / "d.csv"], documents, setup))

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
        'Score,Anaphor,Doc ID,Antecedent\n"0,9",1,d,0\n25%,2,"d",1\n',
        ',id,doc_key,mention,antecedent,p,note\n0,7,d,1.0,0.0,9e-1,"two\nlines"\n1,8,d,2,1,.25\n',
        "i,j,p\n0,1,0.9\n1,0,0.9\n2,1,0.25\n",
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
        (CLEAN + ",0,2,1", "line 4: the document is missing"),
        (CLEAN + "d,0-1,2-3,1", "line 4: .* some mentions by number and others by span"),
        (CLEAN + "e,0-1,2,1", "line 4: one mention is a number and one a span"),
        (CLEAN + "e,3-1,5-6,1", "line 4: .* ends before it starts"),
        (CLEAN + '"d,0,2,1\nd,0,3,1\n', "line 4: expected 4 cells, found 1"),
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
        read(text)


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
        outcome = [problem.mentions for problem in table_problems([path])]
    except co.InputError as error:
        outcome = error.path
    assert outcome == path or min(outcome) >= 2


def test_names_that_are_nearly_the_same_are_doubted(read):
    with pytest.warns(co.InputWarning, match="line 4: 'D' and 'd' are read as two documents"):
        read(CLEAN + "D,0,2,1")
