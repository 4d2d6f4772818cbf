"""The folder `paper`: the tables as LaTeX and Markdown, the figures as PDF, SVG and PNG."""

from __future__ import annotations

from pathlib import Path

from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.plumbing.writing import write_whole
from coref_opt.report import figures
from coref_opt.report.charts import charts_of
from coref_opt.report.markup import latex, markdown, markdown_text
from coref_opt.report.provenance import provenance
from coref_opt.report.tables import tables_of
from coref_opt.storage.folder import FIGURE_FORMATS, PAPER, PAPER_FILES, ResultFolder


def write_for_papers(analysis: Analysis, sweep: SweepData | None, folder: Path) -> None:
    facts = [f"{name}: {fact}" for name, fact in provenance(analysis.settings).items()]
    tables, charts = tables_of(analysis, sweep), charts_of(analysis, sweep)
    captions = {name: chart.caption for name, chart in charts.items()}
    drawn = {name: figures.small_multiples(chart) for name, chart in charts.items()}
    if analysis.causes and any(losses.misses for losses in analysis.causes.solvers.values()):
        drawn["gains"], captions["gains"] = figures.gains(analysis.causes, analysis.spread), figures.GAINS_CAPTION

    comment = "\n".join(f"% {line}" for line in [r"Needs \usepackage{booktabs}.", *facts])
    notes = {"Figures": [f"{name}: {caption}" for name, caption in captions.items()], "Settings": facts}
    contents = {
        "tables.tex": _blocks([comment, *map(latex, tables.values())]),
        "tables.md": _blocks([*map(markdown, tables.values()), *(_list(*item) for item in notes.items() if item[1])]),
    }
    for name, figure in drawn.items():
        contents |= {f"{name}.{kind}": figures.encode(figure, kind, "; ".join(facts)) for kind in FIGURE_FORMATS}

    ResultFolder(folder).remove(name for name in PAPER_FILES if Path(name).name not in contents)
    for name, content in contents.items():
        with write_whole(folder / PAPER / name) as file:
            file.buffer.write(content)  # type: ignore[attr-defined]


def _list(title: str, items: list[str]) -> str:
    return "\n".join([f"## {title}", "", *(f"- {markdown_text(item)}" for item in items)])


def _blocks(blocks: list[str]) -> bytes:
    return ("\n\n".join(blocks) + "\n").encode()
