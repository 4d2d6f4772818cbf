"""The description of one mention that constraints and features share."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct

from coref_opt.corpus.document import Mention


class Kind(StrEnum):
    NAME = "name"
    NOUN = "noun"
    PRONOUN = "pronoun"
    OTHER = "other"  # a clause, a number, an adverb


class Phrase(Struct, frozen=True, kw_only=True):
    """Words are casefolded. `person`, `number` and `gender` list possible values; none means any."""

    mention: Mention
    sentence: int
    clause: int  # the token of its predicate
    kind: Kind
    text: str
    word: str  # this and the next three describe the head
    lemma: str
    pos: str
    function: str
    match_words: tuple[str, ...]  # two phrases match if they share one; a pronoun has none
    person: tuple[str, ...]
    number: tuple[str, ...]
    gender: tuple[str, ...]
    is_personal: bool  # a personal, possessive or reflexive pronoun, or a zero
    is_possessive: bool
    is_reflexive: bool
    is_relative: bool
    is_zero: bool
    is_quoted: bool
    speaker: str
    addressee: str

    @property
    def head(self) -> int:
        return self.mention.head

    @property
    def first(self) -> int:
        return self.mention.spans[0][0]

    @property
    def last(self) -> int:
        return self.mention.spans[-1][1]

    @property
    def is_pronoun(self) -> bool:
        return self.kind is Kind.PRONOUN
