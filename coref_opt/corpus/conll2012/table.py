"""From the lines of a document to tables of cells, whichever of the published shapes they have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from coref_opt.corpus.conll2012.brackets import BLANKS, is_coreference
from coref_opt.errors import InputError
from coref_opt.textfile import AnyPath

_ROWS_THAT_DECIDE_THE_LAYOUT = 25
_NOTHING = frozenset({*BLANKS, "*"})


class Lines(NamedTuple):
    """The lines of a sentence, and their numbers in the file."""

    numbers: list[int]
    texts: list[str]


class Table:
    """A sentence's cells. The coreference is kept apart from the `rows`."""

    def __init__(self, numbers: list[int], rows: list[list[str]], coreference: list[str]) -> None:
        self.numbers, self.rows, self.coreference = numbers, rows, coreference
        self.columns: list[Sequence[str]] = list(zip_longest(*rows, fillvalue=""))

    def filled(self, column: int) -> list[str]:
        """Return a column with empty text for its placeholders, or an empty list if it has nothing else."""
        if column >= len(self.columns) or _NOTHING.issuperset(self.columns[column]):
            return []
        return ["" if cell in _NOTHING else cell for cell in self.columns[column]]


def split_row(line: str) -> list[str]:
    """Split at tabs, so that words may hold blanks, unless the row shows that blanks divide it too."""
    cells = line.split("\t")
    if " " not in line:
        return cells
    cells = [cell.strip(" ") for cell in cells]
    if " " in cells[0] or " " in cells[-1]:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    return cells


def read_tables(sentences: list[Lines], path: AnyPath) -> tuple[int, list[Table]]:
    """Return the column that holds the words, and the document's sentences."""
    split = [list(map(split_row, lines.texts)) for lines in sentences]
    votes = Counter(map(_word_column, islice(chain.from_iterable(split), _ROWS_THAT_DECIDE_THE_LAYOUT)))
    word = max(votes, key=votes.__getitem__, default=0)
    widths = [set(map(len, rows)) for rows in split]
    # Some corpora leave the last cell empty outside mentions, so that those rows are one short.
    short_widths = {min(found) for found in widths if len(found) > 1}
    tables = []
    for lines, rows, found in zip(sentences, split, widths, strict=True):
        _check_widths(lines.numbers, rows, found, word, path)
        is_all_short = found <= short_widths and all(cells[-1] in BLANKS for cells in rows)
        coreference = _pop_coreference(lines.numbers, rows, max(found) + is_all_short, word, path)
        tables.append(Table(lines.numbers, rows, coreference))
    return word, tables


def _word_column(cells: list[str]) -> int:
    """Return the column after the counters: document, part and token; document and token; token; or none."""
    if len(cells) > 3 and cells[2].isdigit() and (cells[1].isdigit() or not cells[0].isdigit()):
        word = 3
    elif len(cells) > 1 and cells[0].isdigit():
        word = 1
    elif len(cells) > 2 and cells[1].isdigit():
        word = 2
    else:
        return 0
    # What looked like the last counter was a word, if only coreference follows it.
    return word - 1 if len(cells) == word + 1 and is_coreference(cells[word]) else word


def _check_widths(
    numbers: list[int], rows: list[list[str]], widths: set[int], word: int, path: AnyPath
) -> None:
    if min(widths) > max(word, max(widths) - 2):
        return
    number, cells = min(zip(numbers, rows, strict=True), key=lambda row: len(row[1]))
    if len(cells) <= word:
        raise InputError(f"the row ends before column {word + 1}, which holds the words", path, number)
    raise InputError(
        f"the row has {len(cells)} columns, others in its sentence have {max(widths)}", path, number
    )


def _pop_coreference(
    numbers: list[int], rows: list[list[str]], width: int, word: int, path: AnyPath
) -> list[str]:
    """Take the last cell off each row that has its coreference there."""
    popped = []
    for number, cells in zip(numbers, rows, strict=True):
        last, size = cells[-1], len(cells)
        if size == word + 1 and not (width == 1 and is_coreference(last)):
            popped.append("")
        elif last in BLANKS:
            popped.append(cells.pop() if size == width else "")
        elif is_coreference(last):
            popped.append(cells.pop())
        elif size < width:
            popped.append("")
        else:
            cause = f"the last column must hold coreference, such as (1, 1) or -; found {last[:40]!r}"
            raise InputError(cause, path, number)
    return popped
