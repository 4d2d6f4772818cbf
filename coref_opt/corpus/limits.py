"""Bounds on a document, far above any corpus that we know, so that a broken file is refused at once."""

MAX_DOCUMENT_LINES = 5_000_000
MAX_NESTING = 1_000
MAX_ID_CHARACTERS = 200
_MAX_DIGITS = 9


def is_number(text: str) -> bool:
    """Tell whether the text is a count or an index: a few ASCII digits."""
    return text.isdigit() and text.isascii() and len(text) <= _MAX_DIGITS
