"""Options that take several numbers."""

from coref_opt.plumbing.errors import InputError


def numbers_of(flag: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"{flag} takes numbers separated by commas, not {text!r}") from None
