"""Ids for documents that have no name."""

from __future__ import annotations

from coref_opt.plumbing.textfile import AnyPath, stem


def is_name(text: str) -> bool:
    """Tell a document's name from nothing, and from placeholders such as `__` and `-`."""
    return bool(text.strip("_-.?* \t"))


def default_id(path: AnyPath, position: int) -> str:
    """Return the id of an unnamed document from its position in its file, counted from 0."""
    return f"{stem(path)}_{position}" if position else stem(path)
