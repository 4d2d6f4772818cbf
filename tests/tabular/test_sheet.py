import gzip
import subprocess
import sys
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co
from coref_opt.tabular.columns import columns_advice, find_columns, parse_columns
from coref_opt.tabular.header import Header, find_header, likeliest_header
from coref_opt.tabular.rows import Rows
from coref_opt.tabular.sheet import read_sheet

pytestmark = pytest.mark.filterwarnings("error")

KNOWN = {"id": ["id", "unique_id"], "cluster": ["cluster", "label"]}
CLEAN = "id,cluster\nZoë,1\n'=b,\n"


def read(source, columns=None):
    header = find_header(source, lambda row: len(find_columns(row, KNOWN, columns)) == 2)
    found = find_columns(header, KNOWN, columns)
    sheet = read_sheet(header, found.values())
    return sheet.ids(found["id"]), sheet.texts(found["cluster"]), sheet.lines.tolist()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN, [2, 3]),
        (CLEAN.replace(",", "\t").rstrip("\n"), [2, 3]),
        (CLEAN.replace(",", " ; ").replace("\n", "\r\n"), [2, 3]),
        ("Labels,\n\nUnique ID,Label\n\nZoë,1\n,\nUnique ID,Label\n'=b,\n", [5, 8]),
        ('note,cluster,id\n"two\nlines",1, "Zoë"\n,,\'=b,,\n', [2, 4]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_row_has_its_line_however_the_file_was_saved(tmp_path, text, lines, encoding, pack):
    (tmp_path / "t").write_bytes(pack(text.encode(encoding)))
    assert read(tmp_path / "t") == (["Zoë", "=b"], ["1", ""], lines)


def test_lines_are_counted_through_many_blocks(tmp_path):
    (tmp_path / "t").write_text("id,cluster\n" + f"{'a' * 500},1\n\n" * 5000)
    assert read(tmp_path / "t")[2] == list(range(2, 10_002, 2))


def test_data_frames_and_parquet_are_read_like_text(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": ["Zoë", "=b"], "cluster": [12345678901.0, None]})
    frame.to_parquet(tmp_path / "t")
    for source in (frame, frame.set_index("id"), frame.astype({"id": "category"}), tmp_path / "t"):
        assert read(source) == (["Zoë", "=b"], ["12345678901", ""], [1, 2])
    assert read(pandas.DataFrame({"id": ["a", 7], "cluster": [(1, 2), None]}))[:2] == (["a", "7"], ["[1, 2]", ""])
    assert read(frame[:0]) == ([], [], [])
    with pytest.raises(co.InputError, match=r"the data frame, row 2: the id .* was rounded"):
        read(pandas.DataFrame({"id": [1.0, 1234567890123456789.0], "cluster": 1}))


def test_damaged_parquet_is_refused(tmp_path):
    (tmp_path / "t").write_bytes(b"PAR1\x15" + bytes(50))
    with pytest.raises(co.InputError, match="t: the Parquet data is damaged"):
        read(tmp_path / "t")


def test_what_the_user_says_goes_before_known_names(tmp_path):
    (tmp_path / "t").write_text('id,label,"who, really"\n1,a,x\n')
    assert read(tmp_path / "t", parse_columns('id=label, "cluster=who, really",p=elsewhere'))[:2] == (["a"], ["x"])
    advice = columns_advice(likeliest_header(tmp_path / "t"), {"cluster": "who, really"})
    assert advice.endswith("""'who, really'; say which is which, as in --columns '"cluster=who, really"'""")


@pytest.mark.parametrize("given", ["p", "p=", "p=a,p=b"])
def test_faulty_columns_are_refused(given):
    with pytest.raises(co.InputError, match="--columns"):
        parse_columns(given)


@given(st.sampled_from(",\t"), st.lists(st.sampled_from(["a", "b,", ",", '"', '"', " ", "\n", "a,b\n"]), max_size=12))
def test_arrow_reads_what_the_careful_reader_does(tmp_path_factory, delimiter, pieces):
    path = tmp_path_factory.getbasetemp() / "pieces.csv"
    path.write_text("".join(["x,y\n", *pieces]).replace(",", delimiter))
    header = Header(path, path, ["x", "y"], 1, delimiter)

    def by_columns():
        sheet = read_sheet(header, [0, 1])
        return list(zip(sheet.lines.tolist(), sheet.texts(0), sheet.texts(1), strict=True))

    def outcome(reader):
        try:
            with warnings.catch_warnings(action="ignore"):
                return reader()
        except co.InputError as error:
            return str(error)

    assert outcome(by_columns) == outcome(lambda: [(line, *cells[:2]) for line, cells in Rows(header, 2, None)])


def test_text_is_read_without_pandas(tmp_path):
    (tmp_path / "regular").write_text("a,b\n1,2\n\n")
    (tmp_path / "ragged").write_text("a,b\n1,2,\n")
    script = """
import sys
from coref_opt.tabular import header, sheet
for name in ("regular", "ragged"):
    cells = sheet.read_sheet(header.likeliest_header(name)._replace(line=1, names=["a", "b"]), [0, 1])
    print(cells.distinct(0, 1).values, cells.numbers(0), cells.matches(1, "2"), "pandas" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "['1', '2'] [1.] [ True] False\n" * 2
