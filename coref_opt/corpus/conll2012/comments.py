"""Telling comments from rows, where a word or a document's name begins with `#`."""

from __future__ import annotations

from coref_opt.corpus.conll2012.brackets import BLANKS, has_bracket, is_coreference
from coref_opt.corpus.conll2012.layout import Layout, Lines, find_layout
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import AnyPath


def may_be_comment(line: str) -> bool:
    """WikiCoref's key has stray lines that say `null`."""
    return (text := line.strip(" \t")).startswith("#") or text == "null"


def without_comments(sentences: list[Lines], path: AnyPath) -> list[Lines]:
    """Keep, of the lines that may be comments, those that are built like the document's other rows."""
    sure = [[entry for entry in lines if not may_be_comment(entry[1])] for lines in sentences]
    layout = find_layout(sure)
    widths = {len(layout.split(line)) for lines in sure for _, line in lines} if layout.word == 0 else set()
    kept: list[Lines] = []
    for lines in sentences:
        kept.append([])
        for number, line in lines:
            if not may_be_comment(line) or _is_row(line, layout, widths):
                kept[-1].append((number, line))
            elif has_bracket(layout.split(line)[-1]) or (widths and kept[-1]):
                warn(f"{line.strip()[:40]!r} is taken for a comment, as it is not built like the rows", path, number)
    return list(filter(None, kept))


def _is_row(line: str, layout: Layout, widths: set[int]) -> bool:
    """`widths` are those of the other rows if these begin with their word, else empty."""
    cells = layout.split(line)
    if widths:
        # Where the last cell is left empty, rows without a bracket are one short.
        ends_well = cells[-1] in BLANKS or has_bracket(cells[-1]) or len(cells) < max(widths)
        return len(cells) in widths and (ends_well or (is_coreference(cells[-1]) and "\t" in line))
    has_counter = len(cells) > 3 and cells[1].isdigit()
    return has_counter and is_coreference(cells[-1]) and not line.lstrip().startswith("# ")
