"""Telling from a document's first rows how its cells are divided, and which of them holds the word."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from coref_opt.corpus.conll2012.brackets import is_coreference

Lines: TypeAlias = list[tuple[int, str]]
"""The lines of a sentence, each with its number in the file."""

STANDARD_WORD = 3

_ROWS_THAT_DECIDE = 40
_FEWEST_ROWS_TO_DOUBT = 4
_DIGITS = re.compile(r"[0-9]+")


class Layout(NamedTuple):
    """The column of the `word`, and the usual number of cells where tabs alone divide them, else 0."""

    word: int
    tabbed_width: int

    def split(self, line: str) -> list[str]:
        """Split at tabs, so that words and names may hold blanks, unless the row shows that blanks divide it too."""
        line = line.strip(" \t")
        cells = line.split("\t")
        if " " not in line:
            return cells
        cells = [cell.strip(" ") for cell in cells]
        is_whole = len(cells) == self.tabbed_width or (len(cells) > 2 and cells[1].isdigit())
        if " " in cells[-1] or (" " in cells[0] and not is_whole):
            return [cell for cell in line.replace("\t", " ").split(" ") if cell]
        return cells


def find_layout(sentences: list[Lines]) -> Layout:
    sample: list[list[str]] = []
    room = _ROWS_THAT_DECIDE
    for lines in sentences:
        sample.append([line for _, line in lines[:room]])
        if not (room := room - len(sample[-1])):
            break
    texts = [line.strip(" \t") for lines in sample for line in lines]
    widths = Counter(text.count("\t") + 1 if "\t" in text and " " not in text else 0 for text in texts)
    layout = Layout(0, max(widths, key=widths.__getitem__, default=0))
    return layout._replace(word=_word_column([list(map(layout.split, lines)) for lines in sample]))


def _word_column(sentences: list[list[list[str]]]) -> int:
    """Return the first column that reads like text or, where too few rows leave that open, the one after counters."""
    rows = [row for sentence in sentences for row in sentence]
    votes = Counter(map(_after_counters, rows))
    usual = max(votes, key=votes.__getitem__, default=0)
    is_settled = usual > 0 and _are_counted_words(sentences, usual)
    candidates = range(usual if is_settled else max(map(len, rows), default=0))
    return next((column for column in candidates if _is_text(_neighbours(sentences, column))), usual)


def _neighbours(sentences: list[list[list[str]]], column: int) -> list[tuple[str, str]]:
    """Return each cell of a column with the next one in its sentence."""
    return [pair for rows in sentences for pair in pairwise(row[column] for row in rows if column < len(row))]


def _are_counted_words(sentences: list[list[list[str]]], column: int) -> bool:
    """Tell whether a column follows a counter, and is neither one name nor all numbers, as far as the rows show."""
    cells = _neighbours(sentences, column)
    may_be_text = len(cells) < _FEWEST_ROWS_TO_DOUBT or any(
        cell != below and any(map(str.isalpha, cell)) for cell, below in cells
    )
    return may_be_text and all(cell != below for cell, below in _neighbours(sentences, column - 1))


def _is_text(neighbours: list[tuple[str, str]]) -> bool:
    """Names stay the same from row to row, and counters, offsets and token ids change only in their digits."""
    changes = [(cell, below) for cell, below in neighbours if cell != below]
    return 2 * len(changes) > len(neighbours) and any(
        _DIGITS.sub("0", cell) != _DIGITS.sub("0", below) and not (is_coreference(cell) and is_coreference(below))
        for cell, below in changes
    )


def _after_counters(cells: list[str]) -> int:
    """Return the column after document, part and token; after document and token; after token; or the first."""
    if len(cells) > 3 and cells[2].isdigit() and (cells[1].isdigit() or not cells[0].isdigit()):
        word = STANDARD_WORD
    elif len(cells) > 1 and cells[0].isdigit():
        word = 1
    elif len(cells) > 2 and cells[1].isdigit():
        word = 2
    else:
        return 0
    # What looked like the last counter was a word, if only coreference follows it.
    return word - 1 if len(cells) == word + 1 and is_coreference(cells[word]) else word
