import csv

import pytest

import coref_opt as co
from coref_opt.analysis.summary import analyse
from coref_opt.analysis.wording import UNCOMPILED
from coref_opt.compiling.kernels import compiling, is_switched_off
from coref_opt.report.charts import charts_of
from coref_opt.report.markup import latex
from coref_opt.report.tables import tables_of
from tests.comparison.support import TRAP, stored_rows


@pytest.mark.parametrize("is_plain", [True, False])
def test_times_of_plain_python_are_marked_wherever_they_are_shown(is_plain, tmp_path):
    if is_switched_off() and not is_plain:
        pytest.skip("compiling is switched off")
    with compiling("never" if is_plain else "always"):
        co.compare([TRAP, TRAP.replace(id="again")], ["balas"], out=tmp_path)
    comparison = co.read_results(tmp_path)
    analysis = analyse(comparison)
    with (tmp_path / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        assert [row["uncompiled"] for row in csv.DictReader(file)] == [str(is_plain)] * 2
    assert [row["uncompiled"] for row in stored_rows(tmp_path)] == [is_plain] * 2
    assert comparison.totals["balas"].to_dict()["uncompiled"] == 2 * is_plain
    costs = latex(tables_of(analysis, None)["costs"])
    assert (r"\textsuperscript{\textasciitilde{}}" in costs) == ("~0." in str(comparison)) == is_plain
    for text in (str(comparison), costs, charts_of(analysis, None)["time"].caption):
        assert (UNCOMPILED.removesuffix(".") in text) == is_plain
