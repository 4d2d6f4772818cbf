"""Tables whose mentions have ids: what qualifies an id, repeated pairs, and columns under the user's own names."""

import shlex
import subprocess
import sys

import pytest

import coref_opt as co

pytestmark = pytest.mark.filterwarnings("error")

OWN = "left,right,cosine\nkettle,kettel,0.9\nkettel,kite,0.1\n"
COLUMNS = {"id1": "left", "id2": "right", "p": "cosine"}
KETTLES = {"pairs": [(0, 1, 0.9), (0, 2, 0.1)], "names": ["kettel", "kettle", "kite"]}


@pytest.fixture
def read(tmp_path):
    def call(text, **options):
        (tmp_path / "t.csv").write_text(text)
        [problem] = co.read_problems(tmp_path / "t.csv", **options)
        return problem

    return call


@pytest.mark.parametrize(
    "header",
    [
        "match_probability,origin_l,origin_r,sku_l,sku_r",
        "match_probability,origin_l,origin_r,id_l,id_r",
        "match_probability,source_dataset_l,source_dataset_r,sku_l,sku_r",
        "Match Probability,Origin L,Origin R,Sku L,Sku R",
        "p,doc1,doc2,id1,id2",
        "p,doc_id_1,doc_id_2,mention1,mention2",
        "p,Document A,Document B,i,j",
        "p,doc1_id,doc2_id,mention1_id,mention2_id",
    ],
)
def test_ids_count_within_their_source_or_document(read, header):
    problem = read(f"{header}\n0.9,depot,shop,1,2\n0.8,depot,shop,2,3\n", one_per_source=True)
    assert problem.names == ("depot:1", "depot:2", "shop:2", "shop:3")
    assert problem.pairs == ((0, 2, 0.9), (1, 3, 0.8))
    assert problem.distinct == {"source": ("depot", "depot", "shop", "shop")}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        # The pair after the ids is a field, since each id has one value in it.
        ("match_probability,sku_l,sku_r,id_l,id_r\n0.9,1,2,x,x\n0.9,2,3,x,y\n", "1 2 3"),
        ("match_probability,unique_id_l,unique_id_r,source_l,source_r,doc_l,doc_r\n0.9,1,2,a,b,c,d\n", "1 2"),
        ("match_probability,origin_l,unique_id_l,origin_r,unique_id_r\n0.9,a,1,b,1\n", "a:1 b:1"),
        ("unique_id_l,unique_id_r,match_probability,city_l,city_r\n1,2,0.9,Ely,Rye\n", "1 2"),
        ("source1,doc1,id1,source2,doc2,id2,p\na,d,1,a,e,1,0.9\n", "a:d:1 a:e:1"),
        ("doc1,start1,end1,doc2,start2,end2,p\nd,3,5,e,3,5,0.9\n", "d:3-5 e:3-5"),
        ("id1,id2,p\n'=a,''b,0.9\n", "'b =a"),
    ],
)
def test_which_columns_make_a_name(read, text, names):
    assert read(text).names == tuple(names.split())


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (
            "shop1,id1,shop2,id2,p\na,1,b,2,1\na,2,b,3,1\n",
            "line 3: the id '2' .* --columns source1=shop1,source2=shop2",
        ),
        ("doc1,id1,doc2,id2,p\na,1,b,2,1\n,1,b,3,1\n", "line 3: column 'doc1' is empty"),
        ("doc1,id1,id2,p\na,1,2,1\n", "line 1: column 'doc1' is not read"),
        ("match_probability,a_l,a_r,b_l,b_r,unique_id_l,unique_id_r\n1,a,b,c,d,1,2\n", "the ids are 'a_l'"),
        ("id1,id2,weight\na,b,0.9\nb,c,0\n", "line 1: every weight lies between 0 and 1.* --columns p=weight"),
    ],
)
def test_what_may_join_the_wrong_records_is_doubted(read, text, doubt):
    with pytest.warns(co.InputWarning, match=doubt):
        read(text)


def test_the_two_orders_get_their_mean_with_one_warning(read):
    with pytest.warns(co.InputWarning, match="line 4: .* mean") as caught:
        problem = read("id1,id2,p\na,b,1\na,b,1\nb,a,0.5\nb,c,0\nc,b,0.5\na,c,0.1\nc,a,0.1\n")
    assert problem.pairs == ((0, 1, 0.75), (0, 2, 0.1), (1, 2, 0.25))
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id1,id2,p\na,b,1\nb,a,0.5\nb,a,0.4\n", "line 4: this pair has two different scores, 0.5 and 0.4"),
        ("i,j,weight\n-,-,kg\n0,1,2\n", "line 2: expected a weight, found 'kg'"),
        ("id1,id2,logit\na,b,inf\nb,a,-inf\n", "line 3: .* no mean"),
        ("id1,id2,p\na,b,1.00000001\n", "line 2: .* not a probability"),
    ],
)
def test_what_no_rule_mends_is_refused(read, text, cause):
    with pytest.raises(co.InputError, match=cause):
        read(text)


def test_a_record_paired_with_itself_is_only_declared(read):
    problem = read("id1,id2,p\nlone,lone,\na,a,7\na,b,1.0000000001\nb,c,-1e-12\n")
    assert (problem.names, problem.pairs) == (("a", "b", "c", "lone"), ((0, 1, 1), (1, 2, 0)))


def test_an_antecedent_that_is_the_mention_is_still_the_dummy(read):
    assert read("antecedent,mention,logit\nm2,m2,1\nm1,m2,3\n", objective="ranking").logits == ((0, 1, 2),)


@pytest.mark.parametrize(
    "text",
    [OWN, "Similarities\n" + OWN.replace(",", ";"), "score,i,j," + OWN.replace("\nk", "\n7,0,1,k")],
)
def test_columns_say_which_is_which(read, text):
    assert read(text, columns=COLUMNS) == co.Problem(3, id="t", **KETTLES)


def test_columns_meant_for_the_key_are_passed_over(read):
    assert read(OWN, columns={**COLUMNS, "id": "left", "cluster": "who"}) == read(OWN, columns=COLUMNS)


def test_slips_in_columns_are_named(read):
    with pytest.raises(co.InputError, match="line 1: --columns names 'cosin', which the header lacks"):
        read(OWN, columns={**COLUMNS, "p": "cosin"})
    with pytest.raises(co.InputError, match="'left' is not a standard column name"):
        read(OWN, columns="left=id1")
    with pytest.raises(co.InputError, match="takes 'left' for both id1 and id2"):
        read(OWN, columns={**COLUMNS, "id2": "left"})
    with pytest.warns(co.InputWarning, match="names 'cosine', which the header lacks"):
        read("id1,id2,p\na,b,1\n", columns="p=cosine")


@pytest.mark.parametrize(
    "text",
    [
        OWN,
        OWN.replace("cosine", "p"),
        "n;my sim;rec_id_l;rec_id_r\n1;0.9;kettle;kettel\n2;0.1;kettel;kite\n",
        OWN.replace("left,right", "id1,id2"),
    ],
)
def test_the_refusal_of_a_header_shows_the_option_that_reads_it(cli, tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(co.InputError, match="line 1: the header has no") as refusal:
        co.read_problems(tmp_path / "t.csv")
    option = shlex.split(refusal.value.cause.partition(" as in ")[2])
    cli("build", tmp_path / "t.csv", *option, "--out", tmp_path / "t.jsonl")
    assert list(co.read_problems(tmp_path / "t.jsonl")) == [co.Problem(3, id="t", **KETTLES)]


def test_data_frames_and_parquet(cli, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"left": ["kettle", "kettel"], "right": ["kettel", "kite"], "cosine": [0.9, 0.1]})
    expected = [co.Problem(3, id="table", objective="all", threshold=0.3, **KETTLES)]
    frame.to_parquet(tmp_path / "table.parquet")
    for source in (frame, frame.astype({"cosine": "float32"}), tmp_path / "table.parquet"):
        assert list(co.read_problems(source, objective="all", threshold=0.3, columns=COLUMNS)) == expected
    with pytest.raises(co.InputError, match=r"the data frame: .* as in columns={'id1': 'left', 'id2': 'right'"):
        co.read_problems(frame)
    frame.assign(cosine=[0.9, None]).to_parquet(tmp_path / "gap.parquet")
    with pytest.raises(co.InputError, match=r"gap\.parquet, row 2: expected a probability"):
        co.read_problems(tmp_path / "gap.parquet", columns=COLUMNS)

    # A folder's Parquet file is an input like any other.
    (tmp_path / "gap.parquet").unlink()
    cli("build", tmp_path, "--columns", "id1=left,id2=right,p=cosine", "--out", tmp_path / "t.jsonl")
    assert list(co.read_problems(tmp_path / "t.jsonl", objective="all", threshold=0.3)) == expected


def test_a_table_is_read_without_pandas(tmp_path):
    (tmp_path / "t.csv").write_text("id1,id2,p,note\na,b,0.9,x\nb,a,0.9,x\n")
    script = "import sys, coref_opt; list(coref_opt.read_problems('t.csv')); sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
