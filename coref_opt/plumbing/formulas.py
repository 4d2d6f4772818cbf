"""Keeping a spreadsheet from running text as a formula, by a ' before it."""

from __future__ import annotations

import re
from typing import Any

_SIGNED_NUMBER = re.compile("[-+][0-9]+")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+@-]")


def as_text(cell: Any) -> Any:
    """Mark a cell that a spreadsheet would run. Numbers stay as they are."""
    if isinstance(cell, str) and _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def as_id(cell: str) -> str:
    """Like `as_text`, but a signed number is no formula, and removing one leading ' always gives the id back."""
    is_formula = _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula or cell.startswith("'") else cell
