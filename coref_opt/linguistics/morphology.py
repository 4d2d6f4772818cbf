"""A mention's kind, and the features of what it refers to."""

from __future__ import annotations

from coref_opt.corpus.document import Mention, Token
from coref_opt.linguistics.languages import Features, Language
from coref_opt.linguistics.phrase import Kind
from coref_opt.linguistics.tree import Tree, tokens_of

_KIND_OF_TAG = {"PROPN": Kind.NAME, "NOUN": Kind.NOUN, "PRON": Kind.PRONOUN, "DET": Kind.PRONOUN}
_AGREEING = ("Person", "Number", "Gender")
_POSSESSIVE_TAGS = ("PRP$", "WP$", "PPOSAT")


def kind_of(token: Token, language: Language) -> Kind:
    """Return the kind of the phrases that this token heads."""
    if token.is_empty and token.upos in ("", "PRON"):
        return Kind.PRONOUN
    if token.upos:
        return _KIND_OF_TAG.get(token.upos, Kind.OTHER)
    word = token.form.casefold()
    is_abbreviation = len(word) > 1 and token.form.isupper()
    if (word in language.pronouns or word in language.possessives) and not is_abbreviation:
        return Kind.PRONOUN
    return Kind.NAME if token.form[:1].isupper() and not language.nouns_are_capitalised else Kind.NOUN


def is_possessive(token: Token) -> bool:
    return token.feats.get("Poss") == "Yes" or token.xpos in _POSSESSIVE_TAGS


def referent_features(mention: Mention, kind: Kind, tree: Tree, language: Language) -> Features:
    """Return UD features in which person, number and gender are those of the mention's referent."""
    token = tree.tokens[mention.head]
    features = dict(_pronoun_features(token, language) if kind is Kind.PRONOUN else token.feats)
    if _is_coordination(mention, tree):
        # "Ann and Bo" are two, but "my friend and teacher" is one.
        are_several = kind in (Kind.NAME, Kind.PRONOUN)
        return _without(features, *_AGREEING) | ({"Number": "Plur"} if are_several else {})
    if kind is Kind.OTHER or (kind is Kind.NAME and not language.names_agree) or _is_vague(mention, tree):
        return _without(features, *_AGREEING)
    if features.get("Number") == "Plur" and not language.plurals_have_gender:
        features.pop("Gender", None)
    if features.get("Number") in ("Ptan", "Coll") or _may_be_a_group(token, language):
        features.pop("Number", None)
    return features


def _pronoun_features(token: Token, language: Language) -> Features:
    word = token.form.casefold()
    if is_possessive(token):
        return language.possessives.get(word) or _possessor_features(token.feats)
    if token.upos:
        return language.pronouns.get(word, token.feats)
    return language.pronouns.get(word) or language.possessives.get(word, token.feats)


def _possessor_features(feats: Features) -> Features:
    """In UD, a possessive's own number and gender may be those of what is possessed."""
    layered = {name: feats[f"{name}[psor]"] for name in _AGREEING if f"{name}[psor]" in feats}
    return {**_without(feats, "Number", "Gender"), **layered, "Poss": "Yes"}


def _is_vague(mention: Mention, tree: Tree) -> bool:
    """Tell a pronoun whose form says nothing of its referent: "someone", "dies", "it" in "it is me"."""
    token = tree.tokens[mention.head]
    kind, is_neuter = token.feats.get("PronType"), token.feats.get("Gender") == "Neut"
    if token.upos != "PRON":
        return False
    if kind in ("Ind", "Tot", "Neg") or (kind == "Dem" and is_neuter):
        return True
    is_subject = tree.relation[mention.head] == "nsubj"
    return (kind == "Dem" or is_neuter) and is_subject and tree.is_nominal_predicate(token.head)


def _may_be_a_group(token: Token, language: Language) -> bool:
    return token.feats.get("Number") == "Sing" and token.lemma.casefold() in language.either_number


def _is_coordination(mention: Mention, tree: Tree) -> bool:
    conjuncts = tree.dependents(mention.head, "conj")
    return bool(conjuncts) and not set(conjuncts).isdisjoint(tokens_of(mention.spans))


def _without(features: Features, *names: str) -> dict[str, str]:
    return {name: value for name, value in features.items() if name not in names}
