import re
import xml.etree.ElementTree as ElementTree

import pytest

import coref_opt as co
from coref_opt.report.axes import linear_axis, log_axis
from coref_opt.report.cells import Cell, Table
from coref_opt.report.folder import write_report
from coref_opt.report.markup import latex, markdown
from coref_opt.storage.folder import PAPER_FILES
from tests.analysis.support import answering, copies, greedy, traps
from tests.comparison.support import INFEASIBLE, TRAP

AWKWARD = "[a]_$x^{$ & 5% #~\\input|<b>--\n*"
TABLE = Table("t", "Title", "Caption.", ["Solver", "B³"], [[Cell(AWKWARD, mark="†"), Cell("−1.00", "[−2.00, 0.00]")]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    comparison = co.compare(copies(TRAP, 6), [answering(AWKWARD, [[0, 1], [2, 3]])], out=folder)
    co.sweep_thresholds(folder, thresholds=[0.3])
    write_report(comparison, folder, for_papers=True)
    return folder


def test_latex_is_escaped():
    lines = latex(TABLE).splitlines()
    assert lines[4] == r"Solver & B\textsuperscript{3} \\"
    assert lines[6] == (
        r"{[}a{]}\_\$x\textasciicircum{}\{\$ \& 5\% \#\textasciitilde{}\textbackslash{}input\textbar{}"
        r"\textless{}b\textgreater{}-{}-\textbackslash{}n{*}\textsuperscript{\dag{}} & $-$1.00 \\"
    )


def test_markdown_is_escaped():
    row = markdown(TABLE).splitlines()[4]
    assert row == r"| \[a\]\_\$x^{\$ \& 5% #\~\\input\|\<b\>--\\n\*† | −1.00 [−2.00, 0.00] |"


def test_every_file_is_written_and_is_one_that_overwriting_removes(folder):
    assert {f"paper/{path.name}" for path in (folder / "paper").iterdir()} == set(PAPER_FILES)


def test_latex_tables_are_ascii_and_their_rows_fit_their_columns(folder):
    text = (folder / "paper/tables.tex").read_text()
    tables = re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end\{tabular\}", text, re.DOTALL)
    assert text.isascii()
    assert len(tables) == 8
    assert "MUC P & R & F" in tables[3][1]
    for columns, body in tables:
        assert {row.count(" & ") + 1 for row in body.splitlines() if row.endswith(r"\\")} == {len(columns)}
    assert "+45.95" in text


def test_every_file_holds_the_settings_and_versions(folder):
    for name in PAPER_FILES:
        content = (folder / name).read_bytes()
        assert b"objective positive, threshold 0.5" in content
        assert re.search(rb"coref-opt \d.*numpy \d", content.replace(b"\\\n", b""))


def test_figures_are_of_their_kind(folder):
    assert (folder / "paper/gaps.png").read_bytes().startswith(b"\x89PNG")
    assert ElementTree.parse(folder / "paper/gaps.svg").getroot().tag.endswith("svg")
    pdf = (folder / "paper/gaps.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf


def test_a_run_with_nothing_to_draw_gets_tables_alone(tmp_path):
    (tmp_path / "paper").mkdir()
    comparison = co.compare([INFEASIBLE], [], out=tmp_path)
    (tmp_path / "paper/gaps.pdf").write_text("of an earlier report")
    write_report(comparison, tmp_path, for_papers=True)
    assert sorted(path.name for path in (tmp_path / "paper").iterdir()) == ["tables.md", "tables.tex"]


def test_a_notebook_shows_the_finding_and_tables_without_a_script():
    comparison = traps(6, [answering("<script>", [[0, 1], [2, 3]])])
    html = comparison._repr_html_()
    assert "<b>&lt;script&gt;</b> misses the optimum" in html
    assert (html.count("<table"), html.count("<script")) == (2, 0)
    assert "Held out" in co.sweep_thresholds(comparison, [greedy], thresholds=[0.3])._repr_html_()


@pytest.mark.parametrize("values", [[1, 1], [0.001, 0.002], [44, 63], [0.02, 60_000], [1e6, 1e12]])
@pytest.mark.parametrize("make", [linear_axis, log_axis])
def test_an_axis_holds_its_values_and_a_few_distinct_ticks(make, values):
    axis = make(values)
    assert all(0 <= axis.place(value) <= 1 for value in [*values, *axis.ticks])
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7
