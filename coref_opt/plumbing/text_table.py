"""Tables in plain text."""

import math
from collections.abc import Sequence

from rich.cells import cell_len


def aligned(rows: Sequence[Sequence[str]], *, labels: int = 1, rule: bool = True, widest: float = math.inf) -> str:
    """Set the first `labels` columns flush left and the others flush right, with a rule below the first row.

    A label wider than `widest` does not widen its column: its row goes on in the next line.
    """
    columns = enumerate(zip(*rows, strict=True))
    widths = [max(size for size in map(cell_len, cells) if size <= widest or at >= labels) for at, cells in columns]

    def padded(column: int, text: str) -> str:
        room = widths[column] - cell_len(text)
        if room < 0:
            return f"{text}\n{' ' * (sum(widths[: column + 1]) + 2 * column)}"
        return text + " " * room if column < labels else " " * room + text

    header, *body = ("  ".join(padded(*cell) for cell in enumerate(row)) for row in rows)
    return "\n".join([header, "-" * cell_len(header.rpartition("\n")[2]), *body] if rule else [header, *body])
