"""Names that are read as two, though they may be one that was spelt in two ways."""

from __future__ import annotations

from collections.abc import Iterable
from unicodedata import normalize

from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import AnyPath


def doubt_spellings(things: str, names: Iterable[tuple[str, int | None]], path: AnyPath | None) -> None:
    """Warn of the first two that differ only in case, in the coding of their letters, or as 7.0 does from 7."""
    first_like: dict[str, str] = {}
    for name, line in names:
        like = first_like.setdefault(normalize("NFKC", name).casefold().removesuffix(".0").rstrip("."), name)
        if like != name:
            warn(f"{name!r} and {like!r} are read as two {things}", path, line)
            return
