"""How results show in a notebook: no script, and no colour that would fight its theme."""

from __future__ import annotations

from coref_opt.analysis.summary import analyse
from coref_opt.analysis.sweep import SweepData
from coref_opt.comparison.results import ComparisonData
from coref_opt.report.findings import findings_of
from coref_opt.report.page import templates
from coref_opt.report.sweep_tables import sweep_tables
from coref_opt.report.tables import tables_of


def notebook_html(comparison: ComparisonData) -> str:
    analysis = analyse(comparison)
    tables = [table for name, table in tables_of(analysis, None).items() if name in ("overview", "scores")]
    return templates().get_template("notebook.html").render(findings=findings_of(analysis, None), tables=tables)


def sweep_html(sweep: SweepData) -> str:
    tables = [table for table in sweep_tables(sweep) if table.rows]
    return templates().get_template("notebook.html").render(findings=None, tables=tables)
