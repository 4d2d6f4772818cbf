"""From the lines of a document to tables of cells, whichever of the published shapes they have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeAlias

from coref_opt.corpus.conll2012.brackets import BLANKS, is_coreference
from coref_opt.errors import InputError
from coref_opt.textfile import AnyPath

_ROWS_THAT_DECIDE_THE_LAYOUT = 25
_NOTHING = frozenset({*BLANKS, "*"})


Lines: TypeAlias = list[tuple[int, str]]
"""The lines of a sentence, each with its number in the file."""


class Table(NamedTuple):
    """A sentence's line numbers and cells. The coreference is kept apart from the other `columns`."""

    numbers: Sequence[int]
    columns: Sequence[Sequence[str]]
    coreference: Sequence[str]

    def filled(self, column: int) -> list[str]:
        """Return a column with empty text for its placeholders, or an empty list if it has nothing else."""
        if column >= len(self.columns) or _NOTHING.issuperset(self.columns[column]):
            return []
        return ["" if cell in _NOTHING else cell for cell in self.columns[column]]


def split_row(line: str) -> list[str]:
    """Split at tabs, so that words may hold blanks, unless the row shows that blanks divide it too."""
    line = line.strip(" \t")
    cells = line.split("\t")
    if " " not in line:
        return cells
    cells = [cell.strip(" ") for cell in cells]
    if " " in cells[0] or " " in cells[-1]:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    return cells


def read_tables(sentences: list[Lines], path: AnyPath) -> tuple[int, list[Table]]:
    """Return the column that holds the words, and the document's sentences."""
    sample = islice(chain.from_iterable(sentences), _ROWS_THAT_DECIDE_THE_LAYOUT)
    votes = Counter(_word_column(split_row(line)) for _, line in sample)
    word = max(votes, key=votes.__getitem__, default=0)
    tables = []
    for lines in sentences:
        numbers, texts = zip(*lines, strict=True)
        tables.append(_regular_table(numbers, texts, word) or _irregular_table(numbers, texts, word, path))
    return word, tables


def _regular_table(numbers: Sequence[int], texts: Sequence[str], word: int) -> Table | None:
    """Split a whole sentence at once, if tabs alone divide all its rows evenly. This halves the time."""
    text = "\t\n\t".join(texts)
    cells = text.split("\t")
    width = texts[0].count("\t") + 1
    step = width + 1
    is_even = len(cells) == step * len(texts) - 1 and cells[width::step].count("\n") == len(texts) - 1
    if " " in text or not is_even or width <= word + 1:
        return None
    *columns, coreference = (cells[column::step] for column in range(width))
    # Tabs at the ends of all rows may be strays that hide the coreference.
    has_strays = "" in columns[0] or not (any(coreference) or set(columns[-1]) <= {"-", "_"})
    if has_strays or not all(map(is_coreference, set(coreference))):
        return None
    return Table(numbers, columns, coreference)


def _irregular_table(numbers: Sequence[int], texts: Sequence[str], word: int, path: AnyPath) -> Table:
    rows = list(map(split_row, texts))
    # Where a corpus leaves the last cell empty, the row is one short.
    width = max(map(len, rows))
    coreference = []
    for number, cells in zip(numbers, rows, strict=True):
        try:
            coreference.append(_pop_coreference(cells, width, word))
        except InputError as error:
            raise InputError(error.cause, path, number) from None
    return Table(numbers, list(zip_longest(*rows, fillvalue="_")) or [["_"] * len(rows)], coreference)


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


def _pop_coreference(cells: list[str], width: int, word: int) -> str:
    """Take the last cell off a row, if that is its coreference."""
    last = cells[-1]
    if len(cells) <= word:
        raise InputError(f"the row ends before column {word + 1}, which holds the words")
    if len(cells) < width - 1:
        raise InputError(f"the row has {len(cells)} columns, others in its sentence have {width}")
    if len(cells) == word + 1 and not (width == 1 and is_coreference(last)):
        return ""
    if len(cells) < width and (last in BLANKS or not is_coreference(last)):
        return ""
    if not is_coreference(last):
        raise InputError(f"the last column must hold coreference, such as (1, 1) or -; found {last[:40]!r}")
    return cells.pop()
