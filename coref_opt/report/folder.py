"""What is made from a folder's saved rows."""

from __future__ import annotations

from pathlib import Path

from coref_opt.analysis.summary import Analysis, analyse
from coref_opt.comparison.results import ComparisonData
from coref_opt.plumbing.writing import write_whole
from coref_opt.report.page import page_html
from coref_opt.storage.folder import REPORT, ResultFolder
from coref_opt.storage.sweep_file import read_sweep


def write_report(
    comparison: ComparisonData, folder: Path, analysis: Analysis | None = None, *, for_papers: bool = False
) -> None:
    """Write `summary.json`, `report.html` and, if asked, the tables and figures, which take seconds more."""
    analysis, sweep = analysis or analyse(comparison), read_sweep(folder)
    ResultFolder(folder).write_summary(comparison.to_dict() | analysis.to_dict())
    with write_whole(folder / REPORT) as file:
        file.writelines(page_html(comparison, analysis, sweep))
    if for_papers:
        from coref_opt.report.paper import write_for_papers

        write_for_papers(analysis, sweep, folder)
