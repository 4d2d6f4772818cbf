"""Reading a column of scores, however its numbers are written."""

from __future__ import annotations

import math
import re

import numpy as np

from coref_opt.plumbing.errors import warn
from coref_opt.problem.arrays import Flags, Floats
from coref_opt.score_tables.layout import Layout
from coref_opt.tabular.sheet import Sheet

_ROUNDING = 1e-9  # how far outside 0 to 1 arithmetic may leave a probability
_HAS_MARK = ".*[.,].*"
_THOUSANDS = r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def read_scores(sheet: Sheet, layout: Layout, column: int, is_used: Flags) -> Floats:
    """Return each row's score. A row that is not used may have any number, or none."""
    kind = layout.kind
    scores = sheet.numbers(column)
    if scores is None:
        scores = _written_by_people(sheet, kind, column, is_used)
    scores = np.where(is_used, scores, 0.0)
    _check_range(sheet, kind, column, scores)
    if kind == "weight":
        _refuse_thousands(sheet, column)
    _doubt_split_numbers(sheet, layout, column)
    if kind == "probability":
        return scores.clip(0, 1)
    return scores * math.log(2) if kind == "match weight" else scores


def number(cell: str) -> float | None:
    """Read a number that may have a decimal comma, a typeset minus or a percent sign."""
    try:
        value = float(cell.removesuffix("%").replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return value / 100 if cell.endswith("%") else value


def _written_by_people(sheet: Sheet, kind: str, column: int, is_used: Flags) -> Floats:
    cells, codes = sheet.distinct(column)
    values = list(map(number, cells))
    is_no_number = np.array([value is None for value in values])[codes[:, 0]]
    is_empty = np.array([not cell for cell in cells])[codes[:, 0]]
    is_faulty = is_no_number & (is_used | ~is_empty)
    if is_faulty.any():
        row = int(is_faulty.argmax())
        cell = sheet.cell(column, row)
        advice = "; write it without thousands separators" if re.fullmatch(r"[-+−]?\d[\d\s.,']+", cell) else ""
        raise sheet.error(f"expected a {kind}, found {cell[:40]!r}{advice}", row)
    if kind != "probability":
        _refuse_mixed_marks(sheet, column)
    return np.asarray(np.array(values, np.float64)[codes[:, 0]])


def _check_range(sheet: Sheet, kind: str, column: int, scores: Floats) -> None:
    is_faulty = ~np.isfinite(scores) if kind == "weight" else np.isnan(scores)
    expected = f"a {kind}"
    if kind == "probability" and not is_faulty.any():
        is_faulty = (scores < -_ROUNDING) | (scores > 1 + _ROUNDING)
        expected = "a probability from 0 to 1; or name its column logit or weight"
    if is_faulty.any():
        row = int(is_faulty.argmax())
        raise sheet.error(f"the score {sheet.cell(column, row)!r} is not {expected}", row)


def _refuse_mixed_marks(sheet: Sheet, column: int) -> None:
    has_point = sheet.matches(column, r".*\..*")
    has_comma = sheet.matches(column, ".*,.*")
    if has_point.any() and has_comma.any():
        row = int(max(has_point.argmax(), has_comma.argmax()))
        cause = f"{sheet.cell(column, row)!r} is ambiguous, as scores here have both points and commas: use one mark"
        raise sheet.error(cause, row)


def _refuse_thousands(sheet: Sheet, column: int) -> None:
    """Refuse weights such as 1,250 if no other one shows that the mark is a decimal one."""
    if sheet.header.delimiter != ";" and not sheet.matches(column, ".*,.*").any():
        return
    has_mark = sheet.matches(column, _HAS_MARK)
    if has_mark.any() and sheet.matches(column, _THOUSANDS)[has_mark].all():
        row = int(has_mark.argmax())
        cause = f"{sheet.cell(column, row)!r} is ambiguous: leave out a thousands separator, or add a 0 to the decimals"
        raise sheet.error(cause, row)


def may_be_split(layout: Layout, column: int) -> bool:
    """Tell whether a decimal comma in this column could push its row into a spare column, and so go unnoticed."""
    width = len(layout.header.names)
    return layout.header.delimiter == "," and width > len(layout.columns) and column + 1 < width


def _doubt_split_numbers(sheet: Sheet, layout: Layout, column: int) -> None:
    """Warn if digits follow a whole score, but never one that has decimals."""
    if not may_be_split(layout, column):
        return
    is_before_digits = sheet.matches(column + 1, "[0-9]+")
    if is_before_digits.any() and not sheet.matches(column, _HAS_MARK)[is_before_digits].any():
        row = int(is_before_digits.argmax())
        whole = sheet.cell(column, row)
        cause = f"the {layout.kind} is read as {whole}, but {whole},{sheet.cell(column + 1, row)} may be one number"
        warn(f"{cause}: a decimal comma needs quotes, or semicolons between cells", sheet.path, sheet.line(row))
