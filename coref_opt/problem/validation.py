"""Checks that turn a problem's fields, as users give them, into plain values and arrays."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from numbers import Integral, Real
from typing import Any, NoReturn, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.scores import Scores

Spans: TypeAlias = tuple[tuple[int, int], ...]

MAX_MENTIONS = 10_000_000
# In millionths this stays below 2**53, so LP solvers hold every cost exactly.
MAX_TOTAL_WEIGHT = 9e9
IMMUTABLE = "a Problem is immutable: replace(...) and with_objective(...) return a changed one"


class _Columns(dict[str, Any]):
    """A dictionary that refuses changes, which a problem would not see."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(IMMUTABLE)

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _Columns, (dict(self),)


def items(field: str, value: Any) -> list[Any]:
    """Return the members of a list, or of anything else that may stand for one."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{field}: expected a list, found {reprlib.repr(value)}")
    return list(value.tolist() if isinstance(value, np.ndarray) else value)


def index(field: str, value: Any, stop: int, noun: str = "mention") -> int:
    """Return `value` as a whole number from 0 to below `stop`."""
    if type(value) is int and 0 <= value < stop:
        return value
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole:
        raise InputError(f"{field}: expected a whole number, found {reprlib.repr(value)}")
    if not 0 <= int(value) < stop:
        valid = f"0 to {stop - 1}" if stop else f"there are no {noun}s"
        raise InputError(f"{field}: {noun} {reprlib.repr(int(value))} is out of range ({valid})")
    return int(value)


def mention_pairs(field: str, rows: Any, mentions: int) -> Ints:
    """Return the distinct pairs in order, each with its earlier mention first."""
    ends = _ends(field, _table(field, rows, "[i, j]"), mentions)
    return np.unique(ends, axis=0) if len(ends) else ends


def scored_pairs(field: str, rows: Any, mentions: int) -> Scores:
    """Return the distinct pairs of `pairs`, `logits` or `weights` in order, and their scores."""
    table = _table(field, rows, {"pairs": "[i, j, p]", "logits": "[i, j, s]", "weights": "[i, j, w]"}[field])
    ends, scores = _ends(field, table, mentions), table[:, 2]
    if field == "pairs":
        usable, cause = (scores >= 0) & (scores <= 1), "is not a probability from 0 to 1"
    elif field == "logits":
        usable, cause = ~np.isnan(scores), "is not a logit"
    else:
        usable, cause = np.isfinite(scores), "is not a finite weight"
    for row in np.flatnonzero(~usable)[:1]:
        score = "NaN" if np.isnan(scores[row]) else scores[row]
        raise InputError(f"{field}: the score {score} of {ends[row].tolist()} {cause}")
    sizes = np.abs(scores[np.isfinite(scores)]).clip(max=2 * MAX_TOTAL_WEIGHT)
    if sizes.sum() + (len(scores) - len(sizes)) * sizes.max(initial=0) > MAX_TOTAL_WEIGHT:
        raise InputError(f"{field}: the sizes add up to more than {MAX_TOTAL_WEIGHT:g}; scale them down")
    _, first, pair_of = np.unique(ends[:, 0] * mentions + ends[:, 1], return_index=True, return_inverse=True)
    for row in np.flatnonzero(scores != scores[first][pair_of])[:1]:
        earlier = scores[first[pair_of[row]]]
        raise InputError(f"{field}: {ends[row].tolist()} has two different scores, {earlier} and {scores[row]}")
    return Scores(field, mentions, ends[first, 0], ends[first, 1], scores[first])


def disjoint_clusters(field: str, clusters: Any, stop: int) -> tuple[tuple[int, ...], ...]:
    """Return the clusters that are not empty, having checked that no mention stands twice."""
    checked = [tuple(index(field, m, stop) for m in items(field, cluster)) for cluster in items(field, clusters)]
    seen: set[int] = set()
    for mention in chain.from_iterable(checked):
        if mention in seen:
            raise InputError(f"{field}: mention {mention} is listed twice")
        seen.add(mention)
    return tuple(cluster for cluster in checked if cluster)


def strings(field: str, values: Any) -> tuple[str, ...]:
    """Return a list of strings as a tuple."""
    return tuple(string(field, value) for value in items(field, values))


def own_names(field: str, values: Any) -> tuple[str, ...]:
    """Return a list of strings, having checked that none stands twice."""
    names = strings(field, values)
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(f"{field}: {reprlib.repr(name)} is listed twice")
    return names


def string(field: str, value: Any) -> str:
    """Return `value` if it is text that can be written out again."""
    if not isinstance(value, str):
        raise InputError(f"{field}: expected a string, found {reprlib.repr(value)}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InputError(f"{field}: {reprlib.repr(value)} holds half of a surrogate pair") from None
    return str(value)


def token_ranges(field: str, mentions: Any, tokens: int) -> tuple[Spans, ...]:
    """Return each mention's inclusive token ranges. One with a single range may be given as `[first, last]`."""

    def token_range(ends: Any) -> tuple[int, int]:
        numbers = [index(field, end, tokens, "token") for end in items(field, ends)]
        if len(numbers) != 2 or numbers[0] > numbers[1]:
            raise InputError(f"{field}: expected [first, last], found {reprlib.repr(ends)}")
        return numbers[0], numbers[1]

    def ranges_of(mention: Any) -> Spans:
        ranges = items(field, mention)
        return (token_range(ranges),) if ranges and isinstance(ranges[0], Real) else tuple(map(token_range, ranges))

    checked = tuple(map(ranges_of, items(field, mentions)))
    if () in checked:
        raise InputError(f"{field}: entry {checked.index(())} has no token range")
    return checked


def columns(field: str, table: Any, mentions: int, entry_of: Callable[[str, Any], Any]) -> Mapping[str, Any]:
    """Return each attribute's column, with an entry for each mention."""
    if table is not None and not isinstance(table, Mapping):
        raise InputError(f"{field}: expected attributes with a list each, found {reprlib.repr(table)}")
    checked = {}
    for attribute, entries in (table or {}).items():
        name = f"{field}.{string(field, attribute)}"
        checked[attribute] = tuple(entry_of(name, entry) for entry in items(name, entries))
        one_per_mention(name, len(checked[attribute]), mentions)
    return _Columns(checked)


def one_per_mention(field: str, entries: int, mentions: int) -> None:
    if entries != mentions:
        raise InputError(f"{field}: {entries} entries for {mentions} mentions")


def _table(field: str, rows: Any, shape: str) -> Floats:
    width = shape.count(",") + 1
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf" and rows.shape[1:] == (width,):
        return rows.astype(np.float64)
    rows = [row if type(row) in (list, tuple) else items(field, row) for row in items(field, rows)]
    kinds = set(map(type, chain.from_iterable(rows)))
    wrong_kinds = {kind for kind in kinds if kind is bool or not issubclass(kind, Real)}
    if wrong_kinds or set(map(len, rows)) - {width}:
        row = next(row for row in rows if len(row) != width or wrong_kinds.intersection(map(type, row)))
        raise InputError(f"{field}: expected {shape} as numbers, found {reprlib.repr(row)}")
    try:
        return np.fromiter(chain.from_iterable(rows), np.float64, width * len(rows)).reshape(-1, width)
    except OverflowError:
        raise InputError(f"{field}: a number is too large") from None


def _ends(field: str, table: Floats, mentions: int) -> Ints:
    ends = table[:, :2]
    for end in ends[~((ends >= 0) & (ends < mentions) & (ends == np.floor(ends)))][:1]:
        index(field, float(end), mentions)
    for mention in ends[ends[:, 0] == ends[:, 1], 0][:1]:
        raise InputError(f"{field}: mention {int(mention)} is paired with itself")
    return np.sort(ends.astype(np.int64), axis=1)
