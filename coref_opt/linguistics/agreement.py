"""Agreement in person, number and gender, as the possible values of each mention."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from coref_opt.linguistics.phrase import Phrase

Column: TypeAlias = list[tuple[str, ...] | None]


def agreement_columns(phrases: Sequence[Phrase]) -> dict[str, Column]:
    """Two mentions agree unless, in some column, both have values and they share none."""
    people = frozenset().union(*(_named(phrase.speaker) | _named(phrase.addressee) for phrase in phrases))
    return {
        "person": [_referents(phrase, people) for phrase in phrases],
        "number": [phrase.number or None for phrase in phrases],
        "gender": [_gender(phrase) for phrase in phrases],
    }


def _gender(phrase: Phrase) -> tuple[str, ...] | None:
    if not phrase.gender:
        return None
    # All nouns share one more value: "der Weg" may be "die Strecke", but not "sie".
    return phrase.gender if phrase.is_pronoun else (*phrase.gender, "any noun")


def _referents(phrase: Phrase, people: frozenset[str]) -> tuple[str, ...] | None:
    """Person follows the speaker: Ann's "I" can be Bo's "you" or "she", but not Bo's "I"."""
    if not phrase.is_pronoun or len(phrase.person) != 1 or phrase.is_quoted:
        return None
    if people and not phrase.speaker:
        return None
    speaker, addressees = _named(phrase.speaker), _named(phrase.addressee)
    if phrase.person == ("1",):
        referents = set(speaker or {"1"})
        if phrase.number != ("Sing",):
            referents.add("we")
    elif phrase.person == ("2",):
        referents = {"2", *(addressees or people - speaker)}
    else:
        referents = {"3", *(people - speaker)}
    return tuple(sorted(referents))


def _named(names: str) -> frozenset[str]:
    """Return the people of a speaker or addressee line, marked so that none is taken for a person."""
    return frozenset(f"@{name.strip()}" for name in names.split(",") if name.strip())
