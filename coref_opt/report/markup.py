"""Tables as LaTeX and Markdown."""

from __future__ import annotations

import re

from coref_opt.plumbing.errors import printable
from coref_opt.report.cells import Cell, Table

_LATEX = str.maketrans(
    {
        **{char: rf"\{char}" for char in "&%$#_{}"},
        # After \\, LaTeX would take these for its arguments.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "³": r"\textsuperscript{3}",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "§": r"\S{}",
        "−": "$-$",
        "–": "--",
    }
)
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$]")


def latex(table: Table) -> str:
    """Return a `table*` for booktabs, with each interval on a line below its figure."""
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    body = []
    for row in table.rows:
        body.append(_latex_row([_latex(cell.text) + _latex_mark(cell) for cell in row]))
        if any(cell.interval for cell in row):
            body.append(_latex_row([cell.interval and rf"\scriptsize{{}}{_latex(cell.interval)}" for cell in row]))
    return "\n".join(
        [
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{3.5pt}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _latex_row([_latex(title) for title in table.header]),
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{_latex(f'{table.title}. {table.caption}')}}}",
            rf"\label{{tab:{table.name}}}",
            r"\end{table*}",
        ]
    )


def markdown(table: Table) -> str:
    rule = [":--"] * table.labels + ["--:"] * (len(table.header) - table.labels)
    header, *rows = table.texts(markdown_text)
    lines = (f"| {' | '.join(line)} |" for line in [header, rule, *rows])
    return "\n".join([f"## {table.title}", "", *lines, "", markdown_text(table.caption)])


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-\0", printable(text)).translate(_LATEX).replace("\0", "{}")


def _latex_mark(cell: Cell) -> str:
    return cell.mark and rf"\textsuperscript{{{_latex(cell.mark)}}}"


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
