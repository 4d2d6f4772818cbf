"""`report.html`: one file that needs no network."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.analysis.wording import counted, signed
from coref_opt.comparison.results import ComparisonData
from coref_opt.plumbing.errors import printable
from coref_opt.report.axes import Axis, linear_axis
from coref_opt.report.cells import Table
from coref_opt.report.charts import charts_of
from coref_opt.report.findings import findings_of
from coref_opt.report.page_data import index_json, listed_profiles, texts_json
from coref_opt.report.parts import deviations
from coref_opt.report.phrases import COMMAND_END, COMMAND_START, NAME_END, NAME_START, extent
from coref_opt.report.provenance import pricing, provenance
from coref_opt.report.tables import tables_of


def page_html(comparison: ComparisonData, analysis: Analysis, sweep: SweepData | None) -> Iterator[str]:
    """Yield the page piece by piece, with one document's text in memory at a time."""
    profiles = listed_profiles(analysis)
    page = templates().get_template("report.html")
    return page.generate(
        analysis=analysis,
        findings=findings_of(analysis, sweep),
        tables=tables_of(analysis, sweep),
        charts=charts_of(analysis, sweep),
        pricing=pricing(analysis.settings),
        provenance=provenance(analysis.settings),
        extent=extent(analysis),
        deviations=deviations(analysis),
        listed=len(profiles),
        index=Markup(index_json(comparison, analysis, profiles)),
        texts=map(Markup, texts_json(comparison, profiles)),
    )


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("coref_opt.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "signed": signed,
        "printable": printable,
        "named": _named,
        "unnamed": _unnamed,
        "glued": _glued,
    }
    environment.globals |= {"asset": _asset, "interval_axis": _interval_axis}
    return environment


def _named(sentence: str) -> Markup:
    tags = {NAME_START: "<b>", NAME_END: "</b>", COMMAND_START: "<code>", COMMAND_END: "</code>"}
    return Markup(str(escape(sentence)).translate(str.maketrans(tags)))


def _unnamed(sentence: str) -> str:
    return sentence.replace(NAME_START, "").replace(NAME_END, "")


def _glued(caption: str) -> str:
    """Keep each footnote's mark on one line with its first word."""
    return re.sub(r"(?<= [*†‡§!?]) ", "\N{NO-BREAK SPACE}", caption)


def _asset(name: str) -> Markup:
    return Markup(files("coref_opt.report").joinpath("templates", name).read_text(encoding="utf-8"))


def _interval_axis(table: Table) -> Axis | None:
    estimates = [] if table.plotted is None else [row[table.plotted].estimate for row in table.rows]
    ends = [end for estimate in estimates if estimate for end in estimate[:3] if end]
    return linear_axis([0, *ends]) if ends else None
