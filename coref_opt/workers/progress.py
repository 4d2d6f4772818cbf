"""Progress on standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 10


def tracked(items: Iterable[Item], activity: str, total: int | None = None, done: int = 0) -> Iterator[Item]:
    """Yield `items`, one for each document, with a bar on a terminal and a line now and then in a log."""
    console = Console(stderr=True)
    track = _with_bar if console.is_terminal or console.is_jupyter else _with_lines
    return track(items, activity, total, done)


def _with_bar(items: Iterable[Item], activity: str, total: int | None, done: int) -> Iterator[Item]:
    from rich import progress

    columns = (
        progress.TextColumn(activity),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("documents"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(activity, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)


def _with_lines(items: Iterable[Item], activity: str, total: int | None, done: int) -> Iterator[Item]:
    last_line = time.monotonic()
    for count, item in enumerate(items, done + 1):
        yield item
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            print(f"{activity}: document {count}{f' of {total}' if total else ''}", file=sys.stderr)
            last_line = time.monotonic()
