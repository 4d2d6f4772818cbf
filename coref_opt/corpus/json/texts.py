"""The words and sentences of a JSON object, whatever the shape of its text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import Any, NamedTuple

from coref_opt.corpus.document import Sentence
from coref_opt.corpus.json.layouts import E2E, Layout, Shape
from coref_opt.corpus.json.subtokens import align, read_map
from coref_opt.plumbing.errors import InputError

_NO_SPEAKER = ("-", "_", "[SPL]")
_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿\u2010-\u2027\u3001\u3002"
_ROUGH_WORD = re.compile(rf"[^\s{_PUNCTUATION}]+|\S")


class Text(NamedTuple):
    """`items` are what spans count: words, subtokens or characters. A blank one belongs to no word."""

    items: Sequence[str]
    word_of: Sequence[int | None]
    forms: list[str]
    sentences: tuple[Sentence, ...]
    row_starts: Sequence[int] = ()


def read_text(fields: Mapping[str, Any], layout: Layout, edges: Iterable[int]) -> Text:
    """Read the layout's text. A string is cut into words at blanks, at punctuation, and at the mentions' `edges`."""
    text = fields[layout.text]
    if isinstance(text, str):
        return _from_string(text, edges)
    rows = text if layout.shape is Shape.SENTENCES else [text]
    if not is_table_of(rows, str):
        raise InputError(f"{layout.text} must be {layout.shape.value}")
    items = list(chain.from_iterable(rows))
    word_of: Sequence[int | None]
    if layout is E2E:
        subtokens = align(fields)
        word_of, forms = subtokens.word_of, _forms_before_tokenising(fields, len(subtokens.spelling))
        forms = forms or [subtokens.form(word) for word in range(len(subtokens.spelling))]
        initials = {spelling[0]: word for word, spelling in enumerate(subtokens.spelling) if spelling}
    else:
        initials = {item: word for word, item in enumerate(at for at, form in enumerate(items) if form.strip())}
        word_of, forms = [initials.get(item) for item in range(len(items))], [items[item] for item in initials]
    if layout.shape is Shape.WORDS:
        numbers = _by_word(fields, len(items), "sent_id", "sentence_map")
        speakers = [_by_word(fields, len(items), "speaker", "speakers")]
    else:
        numbers, speakers = _sentence_numbers(fields, rows), fields.get("speakers") or []
    sentences = _sentences(initials, len(forms), numbers, _speakers(speakers, len(items)))
    return Text(items, word_of, forms, sentences, list(accumulate(map(len, rows), initial=0)))


def is_table_of(value: object, *kinds: type) -> bool:
    return isinstance(value, list) and all(
        isinstance(row, list) and all(type(item) in kinds for item in row) for row in value
    )


def _from_string(text: str, edges: Iterable[int]) -> Text:
    cuts = sorted({0, len(text), *(edge for edge in edges if 0 < edge < len(text))})
    words = [word for start, stop in pairwise(cuts) for word in _ROUGH_WORD.finditer(text, start, stop)]
    word_of: list[int | None] = [None] * len(text)
    for number, word in enumerate(words):
        word_of[word.start() : word.end()] = [number] * len(word[0])
    return Text(text, word_of, [word[0] for word in words], (Sentence(0, len(words)),) if words else ())


def _forms_before_tokenising(fields: Mapping[str, Any], words: int) -> list[str]:
    """Some systems keep them, which is better than joining pieces."""
    forms: Any = fields.get("tokens")
    return forms if "subtoken_map" in fields and is_table_of([forms], str) and len(forms) == words else []


def _sentence_numbers(fields: Mapping[str, Any], rows: list[list[str]]) -> list[int]:
    if fields.get("sentence_map") is not None:
        return read_map(fields, "sentence_map", sum(map(len, rows)))
    return [number for number, row in enumerate(rows) for _ in row]


def _by_word(fields: Mapping[str, Any], words: int, *names: str) -> list[Any]:
    """Return the first of these fields that has an entry for each word."""
    columns = (fields[name] for name in names if is_table_of([fields.get(name)], str, int, float, type(None)))
    return next((column for column in columns if len(column) == words), [None] * words)


def _speakers(rows: Any, items: int) -> list[str]:
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise InputError("speakers must be a list of lists, like sentences")
    speakers = ["" if name is None or name in _NO_SPEAKER else str(name) for row in rows for name in row]
    if speakers and len(speakers) != items:
        raise InputError(f"speakers has {len(speakers)} entries for the {items} tokens of sentences")
    return speakers or [""] * items


def _sentences(initials: dict[int, int], words: int, numbers: list[int], speakers: list[str]) -> tuple[Sentence, ...]:
    """`initials` has the word of each item that begins one; `numbers` and `speakers` are by item."""
    openers = [next(items) for _, items in groupby(initials, numbers.__getitem__)]
    if not openers:
        return (Sentence(0, words),) if words else ()
    starts = [0] + [initials[item] for item in openers[1:]]
    return tuple(map(Sentence, starts, [*starts[1:], words], (speakers[item] for item in openers)))
