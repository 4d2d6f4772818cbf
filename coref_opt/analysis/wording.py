"""Numbers and users' text, as sentences and tables show them."""

from __future__ import annotations

from collections.abc import Sequence

NOTHING = "–"
UNCOMPILED = "Ran in part uncompiled, which is far slower."


def counted(count: int, noun: str = "document") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def on_some(documents: int, out_of: int) -> str:
    """Return what follows a figure that covers only some documents."""
    return f" on {documents:,}" * (0 < documents < out_of)


def where_consistent(documents: int, out_of: int) -> str:
    return f" (on the {counted(documents)} where it is consistent)" * (documents < out_of)


def listed(items: Sequence[str], most: int = 5, conjunction: str = "and") -> str:
    """Join items as a sentence does, and count those that would make it too long."""
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def amount(value: float | None) -> str:
    """Show two decimals, but never let something look like nothing."""
    if value is None:
        return NOTHING
    return "<0.01" if 0 < value < 0.005 else f"{value:z,.2f}".replace("-", "−")


def signed(value: float) -> str:
    """Show two decimals with a sign. What rounds to nothing has none."""
    return f"{value:+,.2f}".replace("-", "−") if round(value, 2) else "0.00"


def in_full(cost: float, sign: str = "") -> str:
    """Show every digit of a cost, so that a column of them adds up."""
    return f"{cost:{sign}.6f}".rstrip("0").removesuffix(".") if cost else "0"
