"""What a tag of the Spoken Dutch Corpus (CGN), such as `N[soort,mv,basis]`, says in UD terms."""

from __future__ import annotations

import re
from functools import lru_cache

from coref_opt.corpus.document import Token
from coref_opt.corpus.trees.nodes import features

_TAG = re.compile(r"([A-Z]+)[\[(](.*)[\])]")
_UPOS = {
    "ADJ": "ADJ",
    "BW": "ADV",
    "LET": "PUNCT",
    "LID": "DET",
    "N": "NOUN",
    "SPEC": "X",
    "TSW": "INTJ",
    "TW": "NUM",
    "VG": "SCONJ",
    "VNW": "PRON",
    "VZ": "ADP",
    "WW": "VERB",
}
_UPOS_OF_VALUE = {"eigen": "PROPN", "deeleigen": "PROPN", "neven": "CCONJ", "adv-pron": "ADV"}
_FEATURES_OF_VALUE = {
    "ev": "Number=Sing",
    "mv": "Number=Plur",
    "onz": "Gender=Neut",
    "zijd": "Gender=Com",
    "masc": "Gender=Masc",
    "fem": "Gender=Fem",
    "nomin": "Case=Nom",
    "obl": "Case=Acc",
    "gen": "Case=Gen",
    "pv": "VerbForm=Fin",
    "inf": "VerbForm=Inf",
    "vd": "VerbForm=Part",
    "od": "VerbForm=Part",
    "tgw": "Tense=Pres",
    "verl": "Tense=Past",
    "pers": "PronType=Prs",
    "pr": "PronType=Prs",
    "bez": "Poss=Yes|PronType=Prs",
    "refl": "PronType=Prs|Reflex=Yes",
    "recip": "PronType=Rcp",
    "aanw": "PronType=Dem",
    "betr": "PronType=Rel",
    "vb": "PronType=Int",
    "onbep": "PronType=Ind",
}
# The tags of possessives leave out the owner's gender.
_GENDER_OF_POSSESSIVE = {
    **dict.fromkeys(("zijn", "zijne", "z'n", "zijner", "zijns"), "Masc,Neut"),
    **dict.fromkeys(("haar", "hare", "harer", "heur", "d'r"), "Fem"),
}


def knows(tag: str) -> bool:
    match = _TAG.fullmatch(tag)
    return match is not None and match[1] in _UPOS


def describe(token: Token) -> Token:
    """Add the universal tag and the features."""
    return Token(token.form, token.lemma, *_analyse(token.form.lower(), token.xpos))


@lru_cache(maxsize=2**16)
def _analyse(text: str, tag: str) -> tuple[str, str, dict[str, str]]:
    match = _TAG.fullmatch(tag)
    category, values = (match[1], match[2].split(",")) if match else ("", [])
    upos = next((_UPOS_OF_VALUE[value] for value in values if value in _UPOS_OF_VALUE), _UPOS.get(category, "X"))
    feats = features("|".join(_FEATURES_OF_VALUE.get(value, "") for value in values))
    if category == "LID":
        return upos, tag, {"Definite": "Def" if "bep" in values else "Ind", "PronType": "Art"}
    if upos in ("NOUN", "PROPN") and feats.get("Gender") == "Com":
        # Pronouns have no common gender: a noun of it is taken up by a masculine or a feminine one.
        feats["Gender"] = "Fem,Masc"
    if upos == "PRON":
        upos = "DET" if "prenom" in values and "bez" not in values else upos
        feats |= _pronoun_features(text, values)
    return upos, tag, feats


def _pronoun_features(text: str, values: list[str]) -> dict[str, str]:
    person = next((value[0] for value in values if value[:1].isdigit()), None)
    feats = {"Person": person} if person else {}
    if "bez" in values and text in _GENDER_OF_POSSESSIVE:
        feats["Gender"] = _GENDER_OF_POSSESSIVE[text]
    if "pr" in values and text.endswith(("zelf", "zelve")):
        feats["Reflex"] = "Yes"
    return feats
