"""How bad and doubtful input is reported, everywhere in the package."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike


class InputError(ValueError):
    """Input that cannot be used. Its text is one line: file, line and cause, as far as they are known.

    `cause` says what is wrong, `path` names the file or is None, and `line` counts from 1 or is None. All three are
    attributes too.
    """

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        return _located(self.cause, self.path, self.line)


class UnwritableError(InputError):
    """A place for output that cannot be written to. The command tells it from bad input by its exit status."""


class InputWarning(UserWarning):
    """Input that was used, though not wholly as it stands. Its text is worded like an `InputError`'s.

    To refuse such input, call `warnings.simplefilter("error", InputWarning)`.
    """


class CountedInRows(str):
    """The name of a Parquet file or a data frame. These have no lines, so a message names the row."""


def warn(cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
    """Issue an `InputWarning`, worded like an `InputError`."""
    warnings.warn(_located(cause, path, line), InputWarning, stacklevel=2)


@contextmanager
def naming_document(name: str, path: str | PathLike[str] | None, line: int | None) -> Iterator[None]:
    """Say where a fault lies that was found without its place."""
    try:
        yield
    except InputError as error:
        raise InputError(f"document {name}: {error.cause}", path, line) from None


def check_choice(option: str, value: object, choices: Iterable[str]) -> None:
    """Raise `InputError` unless `value` is among `choices`."""
    if value not in (known := tuple(choices)):
        raise InputError(f"unknown {option} {value!r}: choose from {', '.join(known)}")


def printable(text: str) -> str:
    """Users' text must neither break a line nor steer the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _located(cause: str, path: str | PathLike[str] | None, line: int | None) -> str:
    place = [] if path is None else [str(path)]
    if line is not None:
        place.append(f"row {line}" if isinstance(path, CountedInRows) else f"line {line}")
    return printable(f"{', '.join(place)}: {cause}" if place else cause)
