"""What a comparison and a sweep print. It is plain text, so it reads the same in a log."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from coref_opt.analysis.summary import Analysis, analyse
from coref_opt.analysis.wording import NOTHING, UNCOMPILED, amount, counted, on_some, where_consistent
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row
from coref_opt.comparison.totals import Totals
from coref_opt.metrics.scores import LABELS
from coref_opt.plumbing.errors import printable
from coref_opt.plumbing.text_table import aligned
from coref_opt.problem.result import Status
from coref_opt.report.cautions import misfit
from coref_opt.report.cells import Table
from coref_opt.report.evidence import evidence_rows, reading_aids
from coref_opt.report.findings import opening
from coref_opt.report.parts import dominant_part
from coref_opt.report.phrases import COMMAND_END, COMMAND_START, NAME_END, NAME_START, extent
from coref_opt.report.provenance import pricing
from coref_opt.report.subject import subject
from coref_opt.report.tables import shown_metrics, unlabelled_note

_WIDTH = 80
_LONGEST_NAME = 28
_WIDEST_EVIDENCE_LABEL = 24
_IDS_SHOWN = 3


def summary_text(comparison: ComparisonData, analysis: Analysis | None = None, folder: str = "DIR") -> str:
    """Return the finding with its figures, tables of costs and of F-scores, and notes on how to read them."""
    analysis = analysis or analyse(comparison)
    findings = [f"Finding: {' '.join(opening(analysis))}", *(f"Caution: {text}" for text in misfit(analysis, folder))]
    unproved: list[str] = []
    infeasible: list[str] = []
    first_errors: dict[str, Row] = {}
    for document, rows in comparison.documents.items():
        statuses = {row.status for row in rows.values()}
        if Status.OPTIMAL not in statuses:
            (infeasible if Status.INFEASIBLE in statuses else unproved).append(document)
        first_errors = {name: row for name, row in rows.items() if row.status == Status.ERROR} | first_errors
    blocks = [
        "\n".join(line for text in findings for line in _finding_lines(text)),
        _evidence(analysis),
        _paragraphs(_heading(comparison, analysis, unproved, infeasible)),
        _cost_table(comparison, analysis),
        _score_table(comparison, analysis),
        _paragraphs(_notes(comparison, analysis, unproved, first_errors), indent="  "),
    ]
    return "\n\n".join(filter(None, blocks))


def tables_text(tables: Iterable[Table]) -> str:
    return "\n\n".join(
        f"{aligned(table.texts(printable), labels=table.labels)}\n\n{textwrap.fill(table.caption, _WIDTH)}"
        for table in tables
        if table.rows
    )


def _evidence(analysis: Analysis) -> str:
    """Return the table that the finding can be worked out from, with its note."""
    name = subject(analysis)
    if name is None:
        return ""
    table = aligned(evidence_rows(analysis, name), widest=_WIDEST_EVIDENCE_LABEL)
    lines = [line.rstrip() for line in table.splitlines()]
    note = [f'"At the optimum" replaces the clusters of {name} only where it misses.', *reading_aids(analysis, [name])]
    return "\n".join([*lines, "", _paragraphs([" ".join(note)])])


def _heading(
    comparison: ComparisonData, analysis: Analysis, unproved: list[str], infeasible: list[str]
) -> Iterator[str]:
    settings, documents = comparison.settings, len(comparison.documents)
    limit = "no time limit" if settings.time_limit is None else f"time limit {settings.time_limit:g} s"
    yield f"{extent(analysis)}; {pricing(settings)}; {limit}."
    proved = documents - len(unproved) - len(infeasible)
    yield f"The optimum is proved for {proved:,} of {documents:,}."
    if infeasible:
        yield f"No consistent clustering exists for {_listed(infeasible)}."


def _cost_table(comparison: ComparisonData, analysis: Analysis) -> str:
    settings, mark = comparison.settings, "?" if analysis.unproved else ""
    lines = [["solver", f"at optimum{mark}", "proved", "cost", f"gap{mark}", f"gap %{mark}", "seconds"]]
    for name, totals in comparison.totals.items():
        relative = totals.relative_gap
        marks = "!" * bool(_faults(totals)) + "*" * (name in settings.other_objective)
        lines.append(
            [
                f"{name} {marks}".rstrip(),
                f"{totals.at_optimum:,}",
                f"{totals.proved:,}",
                _covering(totals.cost, totals.with_cost, analysis.solvable),
                _covering(totals.gap, totals.with_gap, analysis.proved),
                _covering(None if relative is None else 100 * relative, totals.with_gap, analysis.proved),
                NOTHING if name in settings.answers else "~" * bool(totals.uncompiled) + f"{totals.seconds:,.3f}",
            ]
        )
    return _table(lines)


def _covering(figure: float | None, documents: int, out_of: int) -> str:
    return amount(figure) + on_some(documents, out_of) * (figure is not None)


def _score_table(comparison: ComparisonData, analysis: Analysis) -> str:
    metrics = shown_metrics(analysis.has_names)
    lines = [
        [name, *(f"{100 * totals.scores.f1(metric):.2f}" for metric in metrics)]
        for name, totals in comparison.totals.items()
        if totals.scores is not None
    ]
    if not lines:
        return "There is no key, so there are no F-scores."
    singletons = "kept" if comparison.settings.singletons == "keep" else "dropped"
    table = _table([[f"F1, singletons {singletons}", *(LABELS[metric] for metric in metrics)], *lines])
    keyed, documents = sum(profile.key is not None for profile in analysis.profiles), len(analysis.profiles)
    return f"On the {keyed:,} of {documents:,} documents that have a key:\n" * (keyed < documents) + table


def _notes(
    comparison: ComparisonData, analysis: Analysis, unproved: list[str], first_errors: dict[str, Row]
) -> Iterator[str]:
    totals = comparison.totals
    if comparison.settings.other_objective:
        yield "* This solver does not try to minimise the objective, so a better search alone need not close its gap."
    faulty = {name: _faults(totals[name]) for name in totals if _faults(totals[name])}
    if faulty:
        yield (
            "! Some of this solver's clusterings are inconsistent or missing. An inconsistent one breaks a constraint, "
            "so it has no gap, and may cost less than the optimum. A missing one is scored as an empty answer. "
            'A figure with "on N" covers only N documents.'
        )
    for name, faults in faulty.items():
        error = first_errors.get(name)
        yield f"  {name}: {faults}." + (f" On {error.id}: {error.message}" if error else "")
    if analysis.unlabelled:
        yield unlabelled_note(analysis.unlabelled)
    yield from dominant_part(analysis)
    yield from _differing_provers(comparison)
    if unproved:
        yield f"? These columns leave out {_listed(unproved)}, whose optimum is not proved."
    for name in totals if unproved else ():
        if totals[name].gap_lower is not None:
            lower, upper = amount(totals[name].gap_lower), amount(totals[name].gap_upper)
            scope = where_consistent(totals[name].consistent, analysis.solvable)
            yield f"  {name}: with those counted too, the gap lies between {lower} and {upper}{scope}."
    if any(own.uncompiled for own in totals.values()):
        yield f"~ {UNCOMPILED} To time solvers, run `coref-opt compile` first."


def _differing_provers(comparison: ComparisonData) -> Iterator[str]:
    """Say why two solvers that prove optima have different F, for the first two that do."""
    provers = [name for name, totals in comparison.totals.items() if totals.proved]
    for first, second in combinations(provers, 2):
        if comparison.totals[first].scores != comparison.totals[second].scores:
            pairs = ((rows[first], rows[second]) for rows in comparison.documents.values())
            are_tied = Counter(one.gap == other.gap == 0 for one, other in pairs if one.scores != other.scores)
            names = f"{first} and {second}"
            if are_tied[True]:
                yield (
                    f"{names} differ in F, because on {counted(are_tied[True])} they chose different clusterings of "
                    "the same optimal cost. `coref-opt report DIR --optima 20` measures how much such ties matter."
                )
            if are_tied[False]:
                yield f"{names} differ in F on {counted(are_tied[False])} where they do not both reach the optimum."
            if are_tied:
                return


def _faults(totals: Totals) -> str:
    wording = {
        Status.INCONSISTENT: "inconsistent",
        Status.UNKNOWN: "no clustering",
        Status.INFEASIBLE: "infeasible",
        Status.ERROR: "FAILED",
    }
    counts = {words: totals.statuses[status] for status, words in wording.items()}
    return ", ".join(f"{words} on {counted(count)}" for words, count in counts.items() if count)


def _listed(ids: Sequence[str]) -> str:
    more = ", ..." if len(ids) > _IDS_SHOWN else ""
    return f"{counted(len(ids))} ({', '.join(ids[:_IDS_SHOWN])}{more})"


def _table(lines: list[list[str]]) -> str:
    return aligned([[printable(name), *figures] for name, *figures in lines], widest=_LONGEST_NAME)


def _finding_lines(text: str) -> list[str]:
    """A command ends its paragraph, and is broken only as a shell allows."""
    prose, _, command = text.replace(NAME_START, "").replace(NAME_END, "").partition(COMMAND_START)
    line = f"    {command.partition(COMMAND_END)[0]}"
    if len(line) > _WIDTH:
        line = " \\\n      --".join(line.rsplit(" --", 1))
    return [_paragraphs([prose], indent="  "), *[line] * bool(command)]


def _paragraphs(paragraphs: Iterable[str], indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(wrapper.fill(printable(text)) for text in paragraphs)
