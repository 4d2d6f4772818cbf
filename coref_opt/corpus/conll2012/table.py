"""From the lines of a document to tables of cells, whichever of the published shapes they have."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from coref_opt.corpus.conll2012.brackets import BLANKS, is_coreference
from coref_opt.corpus.conll2012.layout import Layout, Lines, find_layout
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath

_NOTHING = frozenset({*BLANKS, "*"})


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


def read_tables(sentences: list[Lines], path: AnyPath) -> tuple[int, list[Table]]:
    """Return the column that holds the words, and the document's sentences."""
    layout = find_layout(sentences)
    tables = []
    for lines in sentences:
        numbers, texts = zip(*lines, strict=True)
        tables.append(_regular_table(numbers, texts, layout.word) or _irregular_table(numbers, texts, layout, path))
    return layout.word, tables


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


def _irregular_table(numbers: Sequence[int], texts: Sequence[str], layout: Layout, path: AnyPath) -> Table:
    rows = list(map(layout.split, texts))
    # Where a corpus leaves the last cell empty, the row is one short.
    width = max(map(len, rows))
    coreference = []
    for number, cells in zip(numbers, rows, strict=True):
        try:
            coreference.append(_pop_coreference(cells, width, layout.word))
        except InputError as error:
            raise InputError(error.cause, path, number) from None
    return Table(numbers, list(zip_longest(*rows, fillvalue="_")) or [["_"] * len(rows)], coreference)


def _pop_coreference(cells: list[str], width: int, word: int) -> str:
    """Take the last cell off a row, if that is its coreference."""
    last = cells[-1]
    if len(cells) <= word:
        raise InputError(f"the row ends before column {word + 1}, which holds the words: {last[:40]!r}")
    if len(cells) < width - 1:
        raise InputError(f"the row has {len(cells)} columns, others in its sentence have {width}")
    if len(cells) == word + 1 and not (width == 1 and is_coreference(last)):
        return ""
    if len(cells) < width and (last in BLANKS or not is_coreference(last)):
        return ""
    if not is_coreference(last):
        raise InputError(f"the last column must hold coreference, such as (1, 1) or -; found {last[:40]!r}")
    return cells.pop()
