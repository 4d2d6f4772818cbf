"""Moving a response's mentions onto the key's words, where a system has cut the text into words of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

from msgspec.structs import replace

from coref_opt.evaluation.annotation import Annotation
from coref_opt.evaluation.places import Site, moved_after, word_number, word_place, words_only
from coref_opt.plumbing.errors import warn

LEAST_SIMILARITY = 0.9

_PIECE = re.compile(r"\w+|\S")
_TREEBANK_SPELLINGS = {
    **dict(zip(("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), "()[]{}", strict=True)),
    "``": '"',
    "''": '"',
    "/.": ".",
    "/?": "?",
}
_QUOTED_CHARACTERS = 20


class _Piece(NamedTuple):
    text: str
    word: int


def letters(words: Iterable[str]) -> str:
    """Return what two tokenisations of one text have in common."""
    return "".join("".join(map(_plain, words)).split())


def align(response: Annotation, words: Sequence[str]) -> list[range] | None:
    """Return which of `words` each word of the response overlaps, or None if positions are all there is to go by."""
    if not response.may_have_own_words or (theirs := response.words) == words:
        return None
    from rapidfuzz.distance import Hamming, Levenshtein

    their_letters, our_letters = letters(theirs), letters(words)
    if not Levenshtein.normalized_similarity(their_letters, our_letters, score_cutoff=LEAST_SIMILARITY):
        return None
    if their_letters == our_letters:
        links = _letter_links(_pieces(theirs), _pieces(words))
    elif len(theirs) == len(words) and Hamming.distance(theirs, words) == Levenshtein.distance(theirs, words):
        return None  # Some words are spelled otherwise, but none has moved.
    else:
        links = _piece_links(_pieces(theirs), _pieces(words))
    first: dict[int, int] = {}
    last = {}
    for word, ours in links:
        first.setdefault(word, ours)
        last[word] = ours
    overlaps, stop = [], 0
    for word in range(len(theirs)):
        start, stop = (first[word], last[word] + 1) if word in first else (stop, stop)
        overlaps.append(range(start, stop))
    return overlaps


class Aligner:
    """Fits responses to the words of one `side`, with a tally so that each kind of doubt makes one warning."""

    def __init__(self, side: str) -> None:
        self._side = side
        self._differing: list[tuple[Annotation, str]] = []
        self._widened: list[tuple[Annotation, str]] = []

    def fit(self, response: Annotation, words: Sequence[str]) -> Annotation:
        """Return the response with `words` as its own or, if `align` gives nothing, as it is."""
        overlaps = align(response, words)
        if overlaps is None:
            return response
        theirs = response.words
        if difference := self._difference(letters(theirs), letters(words)):
            self._differing.append((response, difference))
        entities: list[list[Site]] = []
        seen = set()
        for entity in response.entities:
            entities.append([])
            for site in entity:
                own = [word_number(node) for node in words_only(site.nodes)]
                if own and (_share_a_word(overlaps, own[0] - 1) or _share_a_word(overlaps, own[-1])):
                    self._widened.append((response, repr(" ".join(theirs[word] for word in own)[:40])))
                if (moved := _moved(site, overlaps, len(words))).nodes not in seen:
                    seen.add(moved.nodes)
                    entities[-1].append(moved)
        return response.with_words(words, list(filter(None, entities)))

    def warn(self) -> None:
        if self._differing:
            (document, difference), count = self._differing[0], len(self._differing)
            cause = f"document {document.id} has {difference}; such texts are aligned letter by letter"
            warn(f"{cause} ({count:,} in all)", *document.location)
        if self._widened:
            (document, mention), count = self._widened[0], len(self._widened)
            cause = f"document {document.id}: the mention {mention} begins or ends inside a word of the {self._side}"
            warn(f"{cause}; such mentions get whole words, and count once ({count:,} in all)", *document.location)

    def _difference(self, theirs: str, ours: str) -> str | None:
        if theirs == ours:
            return None
        at = next(at for at in range(len(ours) + 1) if theirs[at : at + 1] != ours[at : at + 1])
        shown = slice(max(at - _QUOTED_CHARACTERS // 2, 0), at + _QUOTED_CHARACTERS)
        return f"{theirs[shown]!r} where the {self._side} has {ours[shown]!r}, blanks aside"


def _plain(word: str) -> str:
    return _TREEBANK_SPELLINGS.get(word) or normalize("NFC", word)


def _pieces(words: Sequence[str]) -> list[_Piece]:
    return [_Piece(text, number) for number, word in enumerate(words) for text in _PIECE.findall(_plain(word))]


def _piece_links(theirs: list[_Piece], ours: list[_Piece]) -> Iterator[tuple[int, int]]:
    """Equal pieces go first: letter by letter, a word that one side lacks could take its neighbour's letters."""
    from rapidfuzz.distance import Levenshtein

    edits = Levenshtein.editops([piece.text for piece in theirs], [piece.text for piece in ours], score_hint=1)
    done = 0, 0
    for block in edits.as_matching_blocks():
        yield from _letter_links(theirs[done[0] : block.a], ours[done[1] : block.b])
        yield from ((theirs[block.a + step].word, ours[block.b + step].word) for step in range(block.size))
        done = block.a + block.size, block.b + block.size


def _letter_links(theirs: list[_Piece], ours: list[_Piece]) -> Iterator[tuple[int, int]]:
    """Yield their word and ours for each two letters that stand for each other."""
    from rapidfuzz.distance import Levenshtein

    their_word, our_word = ([piece.word for piece in side for _ in piece.text] for side in (theirs, ours))
    for edit in Levenshtein.opcodes(*("".join(piece.text for piece in side) for side in (theirs, ours))):
        counterparts = our_word[edit.dest_start : edit.dest_end]
        yield from zip(their_word[edit.src_start : edit.src_end], counterparts, strict=False)


def _share_a_word(overlaps: list[range], word: int) -> bool:
    """Tell whether the border after this word of the response runs through a word of the key."""
    return 0 <= word < len(overlaps) - 1 and overlaps[word].stop > overlaps[word + 1].start


def _moved(site: Site, overlaps: list[range], words: int) -> Site:
    own = {word_number(node) for node in words_only(site.nodes)}

    def places(node: int) -> list[int]:
        word = word_number(node)
        if not words_only([node]):
            return [moved_after(node, overlaps[word - 1].stop if word else 0)]
        # Inside a mention, the key's words that the response lacks belong to it too.
        start = min(overlaps[word].start, overlaps[word - 1].stop) if word - 1 in own else overlaps[word].start
        return list(map(word_place, range(start, overlaps[word].stop)))

    nodes = sorted(set(chain.from_iterable(map(places, site.nodes))))
    # A mention on words that the key lacks goes beyond its end, where it matches nothing.
    nodes = nodes or [word_place(words + word) for word in sorted(own)]
    return replace(site, nodes=tuple(nodes), head=(places(site.head) or nodes)[-1])
