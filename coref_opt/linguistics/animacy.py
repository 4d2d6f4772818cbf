"""What the form of a phrase tells of whether it is a person. These cues label training data that has no types."""

from __future__ import annotations

from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.phrase import Kind, Phrase


def shows_a_person(phrase: Phrase, discourse: Discourse) -> bool | None:
    """Return True for a person, False for anything else, and None if the form does not tell."""
    language, tree = discourse.language, discourse.tree
    if phrase.person in (("1",), ("2",)):
        return phrase.number == ("Sing",) or None  # "we" may be a firm
    if phrase.gender == ("Neut",) or (phrase.kind is Kind.NOUN and phrase.lemma.endswith(language.endings_of_things)):
        return False
    if phrase.is_pronoun:
        return (language.gender_is_sex and bool(phrase.gender)) or None
    name = [tree.tokens[part] for part in (phrase.head, *tree.dependents(phrase.head, "flat"))]
    if len(name) > 1 and name[0].form.casefold() in language.titles:
        return True
    # Where pronouns do not tell, two names in a row without an article are taken for a first and a last name.
    is_full_name = sum(token.upos == "PROPN" for token in name) > 1 and not tree.dependents(phrase.head, "det")
    return (is_full_name and not language.gender_is_sex) or None
