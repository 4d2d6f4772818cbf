"""What to tell a user whose header we do not know."""

from __future__ import annotations

import warnings
from contextlib import suppress

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Floats
from coref_opt.score_tables.roles import SCORES, chosen_columns, for_scores, naming_in, paired_columns, roles_of
from coref_opt.tabular.columns import Columns, column_named, columns_advice
from coref_opt.tabular.header import Header
from coref_opt.tabular.sheet import read_sheet


def is_wide_enough(header: Header) -> bool:
    """Tell whether the row may name two mentions and a score."""
    return sum(any(map(str.isalpha, name)) for name in header.names) >= 3


def unknown_header(header: Header, columns: Columns) -> InputError:
    """Return the refusal of a header that lacks the mentions or the score. It shows `--columns` with its names."""
    roles = roles_of(header, columns)
    free = [at for at, role in enumerate(roles) if header.names[at] and role not in ("document", *SCORES)]
    example = {ours: header.names[at] for at, ours in chosen_columns(header, columns).items()}
    score = {}
    lacking = []
    if not set(roles).intersection(SCORES):
        lacking.append("no score")
        ours, at = _likely_score(header, [at for at in free if not roles[at]] or free)
        if at is not None:
            score[ours] = header.names[at]
            free.remove(at)
    if not naming_in(roles):
        lacking.insert(0, "no mention columns")
        sides = ("mention1", "mention2") if "document" in roles else ("id1", "id2")
        example.update(zip(sides, _likely_pair(header, free), strict=True))
    cause = f"the header has {' and '.join(lacking)} under a known name"
    if absent := absent_columns(header, columns):
        cause = f"--columns names {absent[0]!r}, which the header lacks"
    return InputError(f"{cause}: {columns_advice(header, example | score)}", header.path, header.line)


def absent_columns(header: Header, columns: Columns) -> list[str]:
    """Return the names that the user gives for a table of scores, and that this one lacks."""
    return [theirs for theirs in for_scores(columns).values() if column_named(header, theirs) is None]


def _likely_pair(header: Header, free: list[int]) -> list[str]:
    """Return two names that are alike, or else the first two."""
    alike = [pair for pair in paired_columns(header.names) if set(pair) <= set(free)]
    with_id = [pair for pair in alike if "id" in header.names[pair[0]].lower()]
    pair = next(iter(with_id or alike), free[:2])
    return [header.names[at] for at in pair] if len(pair) == 2 else ["FIRST", "SECOND"]


def _likely_score(header: Header, free: list[int]) -> tuple[str, int | None]:
    """Return our name for the likeliest score, and its column: the last with fractions, or else the last of all."""
    for at, numbers in reversed(_numeric_columns(header, free).items()):
        if (numbers != np.floor(numbers)).any():
            are_probabilities = (np.abs(numbers - 0.5) < 0.501).all()
            return "p" if are_probabilities else "logit", at
    return "p", free[-1] if free else None


def _numeric_columns(header: Header, wanted: list[int]) -> dict[int, Floats]:
    if wanted:
        with warnings.catch_warnings(action="ignore"), suppress(InputError):
            sheet = read_sheet(header, wanted)
            return {at: numbers for at in wanted if (numbers := sheet.numbers(at)) is not None}
    return {}
