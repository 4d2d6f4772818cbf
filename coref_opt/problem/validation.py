"""Checks that turn a problem's fields, as users give them, into plain values and arrays."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from numbers import Integral, Real
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.scores import Scores

Spans: TypeAlias = tuple[tuple[int, int], ...]

# In millionths this stays below 2**53, so LP solvers hold every cost exactly.
MAX_TOTAL_WEIGHT = 9e9
_ROW_FORMS = {"pairs": "[i, j, p]", "logits": "[i, j, s]", "weights": "[i, j, w]"}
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
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return list(value)


def index(field: str, value: Any, stop: int, noun: str = "mention") -> int:
    """Return `value` as a whole number from 0 to below `stop`."""
    if type(value) is int and 0 <= value < stop:  # The usual case, ahead of the slower checks.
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
    table = _table(field, rows, "[i, j]")
    ends = _ends(field, table, mentions)
    return np.unique(ends, axis=0) if len(ends) else ends


class Restated(NamedTuple):
    """Rows (i, j, score) that a solver has derived from a checked problem. They give no cost that it does not have.

    They may add up to more than its scores do, so the limit on the total size is not applied again.
    """

    rows: Floats


def scored_pairs(field: str, rows: Any, mentions: int) -> Scores:
    """Return the distinct pairs of `pairs`, `logits` or `weights` in order, and their scores.

    A pair may be listed again, in either direction, but only with the same score.
    """
    is_restated = isinstance(rows, Restated)
    table = rows.rows if is_restated else _table(field, rows, _ROW_FORMS[field])
    ends = _ends(field, table, mentions)
    scores = table[:, 2]
    _check_each_score(field, ends, scores)
    if not is_restated:
        _check_total_size(field, scores)

    pair_codes = ends[:, 0] * mentions + ends[:, 1]
    rows = np.argsort(pair_codes)
    has_repeats = not np.diff(pair_codes[rows]).all()
    if has_repeats:
        rows = _first_of_each_pair(field, pair_codes, ends, scores)
    return Scores(field, mentions, left=ends[:, 0][rows], right=ends[:, 1][rows], values=scores[rows])


def _first_of_each_pair(field: str, pair_codes: Ints, ends: Ints, scores: Floats) -> Ints:
    """Return each pair's first row, in the order of the pairs, having checked that its other rows agree."""
    _, first_rows, pair_of = np.unique(pair_codes, return_index=True, return_inverse=True)
    first_scores = scores[first_rows]
    differs = scores != first_scores[pair_of]
    if differs.any():
        row = differs.argmax()
        earlier = first_scores[pair_of[row]]
        raise InputError(f"{field}: {ends[row].tolist()} has two different scores, {earlier} and {scores[row]}")
    return first_rows


def disjoint_clusters(field: str, clusters: Any, stop: int) -> tuple[tuple[int, ...], ...]:
    """Return the clusters that are not empty, having checked that no mention stands twice."""
    checked = []
    for cluster in items(field, clusters):
        members = [index(field, mention, stop) for mention in items(field, cluster)]
        checked.append(tuple(members))
    seen: set[int] = set()
    for mention in chain.from_iterable(checked):
        if mention in seen:
            raise InputError(f"{field}: mention {mention} is listed twice")
        seen.add(mention)
    return tuple(cluster for cluster in checked if cluster)


def outside_key(field: str, values: Any, mentions: int, key: Iterable[Iterable[int]]) -> tuple[int, ...]:
    """Return the distinct mentions in order, having checked that none is in a cluster of the key."""
    listed = {index(field, mention, mentions) for mention in items(field, values)}
    in_key = listed.intersection(chain.from_iterable(key))
    if in_key:
        raise InputError(f"{field}: mention {min(in_key)} is in gold too")
    return tuple(sorted(listed))


def strings(field: str, values: Any) -> tuple[str, ...]:
    """Return a list of strings as a tuple."""
    values = items(field, values)
    if set(map(type, values)) == {str} and all(map(str.isascii, values)):  # The usual case, ahead of slower checks.
        return tuple(values)
    return tuple(string(field, value) for value in values)


def lists_of_strings(field: str, lists: Any) -> tuple[tuple[str, ...], ...]:
    """Return a list of lists of strings as tuples."""
    return tuple(strings(field, values) for values in items(field, lists))


def own_names(field: str, values: Any) -> tuple[str, ...]:
    """Return a list of strings, having checked that none stands twice."""
    names = strings(field, values)
    if len(set(names)) < len(names):
        commonest, _ = Counter(names).most_common(1)[0]
        raise InputError(f"{field}: {reprlib.repr(commonest)} is listed twice")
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
    checked = tuple(_spans(field, ranges, tokens) for ranges in items(field, mentions))
    if () in checked:
        raise InputError(f"{field}: entry {checked.index(())} has no token range")
    return checked


def columns(field: str, table: Any, mentions: int, entry_of: Callable[[str, Any], Any]) -> Mapping[str, Any]:
    """Return each attribute's column, with an entry for each mention. `entry_of(name, entry)` checks an entry."""
    if table is None:
        return _Columns()
    if not isinstance(table, Mapping):
        raise InputError(f"{field}: expected attributes with a list each, found {reprlib.repr(table)}")
    checked = {}
    for attribute, entries in table.items():
        name = f"{field}.{string(field, attribute)}"
        column = tuple(entry_of(name, entry) for entry in items(name, entries))
        one_per_mention(name, len(column), mentions)
        checked[attribute] = column
    return _Columns(checked)


def one_per_mention(field: str, entries: int, mentions: int) -> None:
    """Raise `InputError` unless there are as many entries as mentions."""
    if entries != mentions:
        raise InputError(f"{field}: {entries} entries for {mentions} mentions")


def _spans(field: str, value: Any, tokens: int) -> Spans:
    """Return one mention's token ranges."""
    ranges = items(field, value)
    is_single_range = len(ranges) > 0 and isinstance(ranges[0], Real)
    if is_single_range:
        return (_token_range(field, ranges, tokens),)
    return tuple(_token_range(field, ends, tokens) for ends in ranges)


def _token_range(field: str, ends: Any, tokens: int) -> tuple[int, int]:
    numbers = [index(field, end, tokens, "token") for end in items(field, ends)]
    if len(numbers) != 2 or numbers[0] > numbers[1]:
        raise InputError(f"{field}: expected [first, last], found {reprlib.repr(ends)}")
    return numbers[0], numbers[1]


def _table(field: str, rows: Any, form: str) -> Floats:
    """Return rows of numbers as an array. `form`, such as "[i, j]", shows what a row looks like."""
    width = form.count(",") + 1
    is_numeric_array = isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf"
    if is_numeric_array and rows.shape[1:] == (width,):
        table: Floats = rows.astype(np.float64)
        return table

    rows = [row if type(row) in (list, tuple) else items(field, row) for row in items(field, rows)]
    _check_rows(field, rows, form, width)
    try:
        numbers = np.fromiter(chain.from_iterable(rows), np.float64, width * len(rows))
    except OverflowError:
        raise InputError(f"{field}: a number is too large") from None
    return numbers.reshape(-1, width)


def _check_rows(field: str, rows: list[Any], form: str, width: int) -> None:
    """Raise `InputError` for the first row that is not `width` numbers. NumPy would take "1" and True for 1."""
    # There may be millions of rows, but they have few types and lengths. So these are checked first.
    types = set(map(type, chain.from_iterable(rows)))
    wrong_types = {kind for kind in types if kind is bool or not issubclass(kind, Real)}
    wrong_lengths = set(map(len, rows)) - {width}
    if not wrong_types and not wrong_lengths:
        return
    for row in rows:
        if len(row) != width or wrong_types.intersection(map(type, row)):
            raise InputError(f"{field}: expected {form} as numbers, found {reprlib.repr(row)}")


def _ends(field: str, table: Floats, mentions: int) -> Ints:
    """Return the first two columns as pairs of different mentions, each with its earlier mention first."""
    ends = table[:, :2]
    is_mention = (ends >= 0) & (ends < mentions) & (ends == np.floor(ends))
    if not is_mention.all():
        first_wrong = float(ends[~is_mention][0])
        index(field, first_wrong, mentions)  # This raises the error, and says what is wrong with the number.
    is_loop = ends[:, 0] == ends[:, 1]
    if is_loop.any():
        mention = int(ends[is_loop.argmax(), 0])
        raise InputError(f"{field}: mention {mention} is paired with itself")
    one, other = ends.T.astype(np.int64)
    return np.column_stack([np.minimum(one, other), np.maximum(one, other)])


def _check_each_score(field: str, ends: Ints, scores: Floats) -> None:
    """Raise `InputError` for the first score that this field cannot have."""
    if field == "pairs":
        is_usable = (scores >= 0) & (scores <= 1)
        expected = "a probability from 0 to 1"
    elif field == "logits":
        is_usable = ~np.isnan(scores)
        expected = "a logit"
    else:
        is_usable = np.isfinite(scores)
        expected = "a finite weight"
    if not is_usable.all():
        row = is_usable.argmin()
        score = "NaN" if np.isnan(scores[row]) else scores[row]
        raise InputError(f"{field}: the score {score} of {ends[row].tolist()} is not {expected}")


def _check_total_size(field: str, scores: Floats) -> None:
    """Raise `InputError` if a cost could grow too large to be exact.

    An infinite logit is priced just beyond the largest finite one, so it is counted as that one here.
    """
    finite = scores[np.isfinite(scores)]
    sizes = np.abs(finite).clip(max=2 * MAX_TOTAL_WEIGHT)  # The clip keeps the sum from overflowing.
    infinite_count = len(scores) - len(finite)
    total = sizes.sum() + infinite_count * sizes.max(initial=0)
    if total > MAX_TOTAL_WEIGHT:
        raise InputError(f"{field}: the sizes add up to more than {MAX_TOTAL_WEIGHT:g}; scale them down")
