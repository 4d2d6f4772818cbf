"""The words behind `sentences`, which in BERT-style files are segments of subtokens."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby, pairwise
from typing import Any

from msgspec import Struct

from coref_opt.plumbing.errors import InputError

_SEGMENT_MARKS = frozenset({"[CLS]", "[SEP]", "<s>", "</s>"})


class Subtokens(Struct, frozen=True):
    """The items of `sentences` in one row, the word of each, and for each word the items that spell it."""

    texts: list[str]
    word_of: list[int]
    spelling: list[list[int]]

    def form(self, word: int) -> str:
        pieces = [self.texts[item] for item in self.spelling[word]]
        if len(self.texts) == len(self.spelling):
            return "".join(pieces)
        text = "".join(pieces[:1] + [piece.removeprefix("##") for piece in pieces[1:]])
        return text[1:] if text.startswith(("▁", "Ġ")) and len(text) > 1 else text


def align(fields: Mapping[str, Any]) -> Subtokens:
    """Relate items to words by `subtoken_map`. Without one, each item is a word."""
    segments = fields["sentences"]
    texts = [text for segment in segments for text in segment]
    if fields.get("subtoken_map") is None:
        return Subtokens(texts, list(range(len(texts))), [[item] for item in range(len(texts))])
    word_of = read_map(fields, "subtoken_map", len(texts))
    is_mark = [
        text in _SEGMENT_MARKS and position in (0, len(segment) - 1)
        for segment in segments
        for position, text in enumerate(segment)
    ]
    spelling: list[list[int]] = [[] for _ in range(word_of[-1] + 1 if word_of else 0)]
    for word, items in groupby(range(len(texts)), word_of.__getitem__):
        spelling[word] = [item for item in items if not is_mark[item]]
    return Subtokens(texts, word_of, spelling)


def read_map(fields: Mapping[str, Any], name: str, items: int) -> list[int]:
    """Return a field that gives each item of `sentences` the number of its word or sentence."""
    numbers = fields[name]
    if not isinstance(numbers, list) or any(type(number) is not int for number in numbers):
        raise InputError(f"{name} must be a list of whole numbers")
    if len(numbers) != items:
        raise InputError(f"{name} has {len(numbers)} entries for the {items} tokens of sentences")
    # A tokeniser may drop a word, so a number may be skipped, but not most of them.
    if any(left > right for left, right in pairwise([0, *numbers, 2 * items])):
        raise InputError(f"{name} must count upward from 0")
    return numbers
