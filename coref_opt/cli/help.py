"""The layout of `--help`: options and commands under headings.

Typer knows the heading of each as `rich_help_panel`, but shows it only in Rich's boxes, which are slow to import.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

_TERM_WIDTH = 22  # A longer option gets a line of its own, which leaves room for the text at 80 columns.
_RANGE = re.compile(r"  \[\S*x[<>]=\d+\]$|; \S*x[<>]=\d+(?=\]$)")  # Typer's notation, as in [1<=x<=1000]


class Heading(StrEnum):
    """The headings of options, in the order in which they are shown."""

    ARGUMENTS = "Arguments"
    OUTPUT = "What to write"
    SOLVING = "What to solve, and how"
    EVALUATION = "Evaluating against a key (the correct clusters)"
    TABLES = "Reading tables"
    SWEEP = "Tuning each solver's threshold and objective"
    TIES = "When several clusterings are optimal"
    WORKERS = "Working in parallel"
    SCORER = "Scoring the pairs of mentions in a corpus"
    MENTIONS = "Choosing the mentions and the key of a corpus"
    CONSTRAINTS = "Adding linguistic constraints to a corpus"
    OTHER = "Options"


def option(metavar: str, text: str, heading: Heading = Heading.OTHER, *, least: int | None = None) -> Any:
    """Declare an option that takes a value. Its flag is the name of its parameter."""
    return typer.Option(metavar=metavar, help=text, rich_help_panel=heading, min=least)


def switch(flag: str, text: str, heading: Heading = Heading.OTHER) -> Any:
    """Declare an option that takes no value."""
    return typer.Option(flag, help=text, rich_help_panel=heading)


class GroupedCommand(TyperCommand):
    """A command whose help shows each option under its heading."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        # Typer puts braces round a required argument, which a reader may take for something to type.
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows_under: dict[str, list[tuple[str, str]]] = {heading: [] for heading in Heading}
        for parameter in self.get_params(ctx):
            rows_under[_heading_of(parameter)].append(_row(parameter, ctx))
        _write_sections(rows_under.items(), formatter)


class GroupedCommands(TyperGroup):
    """The program itself, whose help shows each command under its heading, with its summary in full."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows_under: dict[str, list[tuple[str, str]]] = {}
        name_width = max(map(len, self.commands))
        for name, command in self.commands.items():
            summary = (command.help or "").partition("\n\n")[0]
            rows_under.setdefault(_heading_of(command), []).append((name.ljust(name_width), summary))
        _write_sections(rows_under.items(), formatter)


def _heading_of(item: Any) -> str:
    if getattr(item, "param_type_name", None) == "argument":
        return Heading.ARGUMENTS
    return getattr(item, "rich_help_panel", None) or Heading.OTHER


def _row(parameter: Any, ctx: Any) -> tuple[str, str]:
    """Return how a parameter is typed and what it does, without the names of Python's types."""
    term, text = parameter.get_help_record(ctx)
    if parameter.param_type_name == "argument":
        term = parameter.metavar
    return term, _RANGE.sub("", text)


def _write_sections(sections: Iterable[tuple[str, list[tuple[str, str]]]], formatter: Any) -> None:
    for heading, rows in sections:
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=_TERM_WIDTH)
