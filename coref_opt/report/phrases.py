"""The phrases that the findings share, and the marks around names and commands in them."""

from __future__ import annotations

from collections.abc import Iterable

from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.wording import amount, counted, listed, where_consistent
from coref_opt.plumbing.errors import printable

NAME_START = "\x02"
NAME_END = "\x03"
"""These enclose a name, for the page to set it off. No name holds them, since names are made printable."""

COMMAND_START = "\x0e"
COMMAND_END = "\x0f"
"""Likewise for a command, which is there to be copied."""


def marked_name(name: str) -> str:
    return f"{NAME_START}{printable(name)}{NAME_END}"


def marked_names(names: Iterable[str]) -> str:
    return listed([marked_name(name) for name in names])


def marked_command(command: str) -> str:
    return f"{COMMAND_START}{printable(command)}{COMMAND_END}"


def some_of(count: int, total: int, noun: str = "document") -> str:
    """Return "3 of 5 documents", or "all 5 documents"."""
    if count == total:
        return all_of(total, noun)
    return f"{count:,} of {counted(total, noun)}"


def all_of(total: int, noun: str) -> str:
    """Return "the one document", "both documents" or "all 5 documents"."""
    if total == 1:
        return f"the one {noun}"
    if total == 2:
        return f"both {noun}s"
    return f"all {counted(total, noun)}"


def extent(analysis: Analysis) -> str:
    """Return "5 documents", or "1 document of 90 mentions in 12 parts"."""
    documents = counted(len(analysis.profiles))
    if analysis.parts is None:
        return documents
    mentions = counted(analysis.profiles[0].mentions, "mention")
    return f"{documents} of {mentions} in {counted(analysis.parts.total, 'part')}"


def gap_size(analysis: Analysis, name: str) -> str:
    """Return a solver's gap as a share of the optimum, or as a cost where there is no such share."""
    totals = analysis.totals[name]
    if totals.relative_gap is None:
        return amount(totals.gap)
    return f"{amount(100 * totals.relative_gap)}%"


def gap_of(analysis: Analysis, name: str) -> str:
    """Return "1.20% for beam"."""
    scope = where_consistent(analysis.totals[name].with_gap, analysis.proved)
    return f"{gap_size(analysis, name)} for {marked_name(name)}{scope}"
