"""Signs that an answer means other mentions than it was matched to. Each is worded as a warning."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from coref_opt.answers.matching import Match, Numbered
from coref_opt.corpus.document import Document, Spans
from coref_opt.evaluation.responses import Listing
from coref_opt.problem.miscounting import miscounting
from coref_opt.problem.problem import Problem


def doubts_about_text(document: Document, match: Match, problem: Problem) -> Iterator[str]:
    """Yield the signs that the answer's words are not the problem's."""
    if match.difference:
        yield f"{match.difference}; spans are compared by position"
    if problem.sentences is None and document.source and document.source.is_cut_here:
        yield "its words are cut from a string, and may not be the problem's tokens: give the problem its sentences"


def doubts_about_listing(listing: Listing, numbered: Numbered, problem: Problem) -> Iterator[str]:
    """Yield the signs that the listed numbers or names are not the problem's."""
    if listing.unit == "spans":
        return
    given = list(chain(*listing.clusters))
    known = {*range(problem.mentions), *chain.from_iterable(problem.gold or ())}
    unknown = [mention for mention, number in zip(given, chain(*numbered), strict=True) if number not in known]
    if unknown:
        yield f"mention {min(unknown)!r} is neither the problem's nor the key's, so it adds nothing to the cost"
    if listing.unit == "numbers" and _look_like_names(given, problem.names or ()):
        yield "its mentions are read as numbers from 0, though they look like ids; write ids as strings"


def doubts_about_counting(numbered: Numbered, unmatched: list[Spans], problem: Problem) -> Iterator[str]:
    """Yield the sign, if any, that the answer counts tokens or mentions otherwise, as from 1."""
    numbers = [number for number in chain(*numbered) if number is not None]
    known_spans = (*(problem.spans or ()), *(problem.missed_spans or ()))
    answered_spans = [known_spans[number] for number in numbers if number < len(known_spans)]
    answered_spans += [spans for spans in unmatched if spans]
    if doubt := miscounting([(known_spans, answered_spans)]):
        yield doubt
    elif numbered and problem.mentions and all(number >= problem.mentions for number in numbers):
        yield "no mention is one of the problem's; numbers start at 0, and spans include their end"


def _look_like_names(numbers: Sequence[int], names: Sequence[str]) -> bool:
    """Tell whether each number is also a mention's name, and reading them so would give other mentions."""
    number_of = {name: number for number, name in enumerate(names)}
    if not all(str(number) in number_of for number in numbers):
        return False
    return any(number_of[str(number)] != number for number in numbers)
