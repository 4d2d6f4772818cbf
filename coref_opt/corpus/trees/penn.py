"""What a Penn Treebank tag and an English word's form say in Universal Dependencies terms."""

from __future__ import annotations

from functools import lru_cache

from coref_opt.corpus.document import Token
from coref_opt.corpus.trees.nodes import features

_TAGS = {
    "CC": ("CCONJ", ""),
    "CD": ("NUM", "NumType=Card"),
    "DT": ("DET", ""),
    "EX": ("PRON", "PronType=Dem"),
    "IN": ("ADP", ""),
    "JJ": ("ADJ", "Degree=Pos"),
    "JJR": ("ADJ", "Degree=Cmp"),
    "JJS": ("ADJ", "Degree=Sup"),
    "MD": ("AUX", "VerbForm=Fin"),
    "NN": ("NOUN", "Number=Sing"),
    "NNS": ("NOUN", "Number=Plur"),
    "NNP": ("PROPN", "Number=Sing"),
    "NNPS": ("PROPN", "Number=Plur"),
    "PDT": ("DET", ""),
    "POS": ("PART", ""),
    "PRP": ("PRON", "PronType=Prs"),
    "PRP$": ("PRON", "Case=Gen|Poss=Yes|PronType=Prs"),
    "RB": ("ADV", ""),
    "RBR": ("ADV", "Degree=Cmp"),
    "RBS": ("ADV", "Degree=Sup"),
    "RP": ("ADP", ""),
    "TO": ("PART", ""),
    "UH": ("INTJ", ""),
    "VB": ("VERB", "VerbForm=Inf"),
    "VBD": ("VERB", "Mood=Ind|Tense=Past|VerbForm=Fin"),
    "VBG": ("VERB", "Tense=Pres|VerbForm=Part"),
    "VBN": ("VERB", "Tense=Past|VerbForm=Part"),
    "VBP": ("VERB", "Mood=Ind|Tense=Pres|VerbForm=Fin"),
    "VBZ": ("VERB", "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
    "WDT": ("DET", "PronType=Int"),
    "WP": ("PRON", "PronType=Int"),
    "WP$": ("PRON", "Poss=Yes|PronType=Int"),
    "WRB": ("ADV", "PronType=Int"),
    **dict.fromkeys(("$", "#", "SYM"), ("SYM", "")),
    **dict.fromkeys(("ADD", "AFX", "FW", "GW", "LS", "XX"), ("X", "")),
    **dict.fromkeys((",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"), ("PUNCT", "")),
}

# Subject, object, possessive determiner, possessive pronoun and reflexive.
_PERSONAL_PRONOUNS = {
    ("i", "me", "my", "mine", "myself"): "Number=Sing|Person=1",
    ("we", "us", "our", "ours", "ourselves"): "Number=Plur|Person=1",
    ("you", "you", "your", "yours", "yourself"): "Person=2",
    ("thou", "thee", "thy", "thine", "thyself"): "Number=Sing|Person=2",
    ("he", "him", "his", "his", "himself"): "Gender=Masc|Number=Sing|Person=3",
    ("she", "her", "her", "hers", "herself"): "Gender=Fem|Number=Sing|Person=3",
    ("it", "it", "its", "its", "itself"): "Gender=Neut|Number=Sing|Person=3",
    ("they", "them", "their", "theirs", "themselves"): "Number=Plur|Person=3",
}
_SPELLINGS = {"'s": "us", "'em": "them", "em": "them", "ya": "you", "yourselves": "yourself", "themself": "themselves"}
_DETERMINERS = {
    "the": "Definite=Def|PronType=Art",
    **dict.fromkeys(("a", "an"), "Definite=Ind|PronType=Art"),
    **dict.fromkeys(("this", "that"), "Number=Sing|PronType=Dem"),
    **dict.fromkeys(("these", "those"), "Number=Plur|PronType=Dem"),
    **dict.fromkeys(("all", "both", "each", "every"), "PronType=Tot"),
    **dict.fromkeys(("another", "any", "either", "some"), "PronType=Ind"),
    **dict.fromkeys(("neither", "no"), "PronType=Neg"),
}
_INDEFINITE_PRONOUNS = {
    start + end: kind
    for start, kind in (("some", "Ind"), ("any", "Ind"), ("every", "Tot"), ("no", "Neg"))
    for end in ("body", "one", "thing")
}
BE = frozenset({"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "’s", "’re", "’m"})
HAVE = frozenset({"have", "has", "had", "having", "'ve", "'d", "’ve", "’d"})
DO = frozenset({"do", "does", "did"})


def knows(tag: str) -> bool:
    return tag in _TAGS


def describe(token: Token) -> Token:
    """Add the universal tag, the features and, where the file has none, a lemma by simple rules."""
    lemma, upos, feats = _analyse(token.form, token.xpos)
    return Token(token.form, token.lemma or lemma, upos, token.xpos, feats)


@lru_cache(maxsize=2**16)
def _analyse(form: str, tag: str) -> tuple[str, str, dict[str, str]]:
    upos, tag_features = _TAGS.get(tag, ("X", ""))
    feats = features(tag_features)
    text = form.lower()
    if tag in ("PRP", "PRP$"):
        lemma, more = _personal_pronoun(text, tag)
        return lemma, upos, feats | more
    if tag == "NN" and text in _INDEFINITE_PRONOUNS:
        return text, "PRON", feats | {"PronType": _INDEFINITE_PRONOUNS[text]}
    if tag in ("DT", "PDT"):
        feats |= features(_DETERMINERS.get(text, ""))
    return form if upos == "PROPN" else _lemma(text, tag), upos, feats


def _personal_pronoun(text: str, tag: str) -> tuple[str, dict[str, str]]:
    form = _SPELLINGS.get(text, text)
    for forms, shared in _PERSONAL_PRONOUNS.items():
        subject, object_, determiner, possessive, reflexive = forms
        if form not in forms:
            continue
        feats = features(shared)
        if form == reflexive:
            number = "Plur" if text.endswith("selves") else "Sing"
            return text, feats | {"Case": "Acc", "Number": number, "Reflex": "Yes"}
        if tag == "PRP$" or form not in (subject, object_):
            return determiner if form == possessive else form, feats | {"Poss": "Yes"}
        case = {} if subject == object_ else {"Case": "Nom" if form == subject else "Acc"}
        return "I" if subject == "i" else subject, feats | case
    return text, {}


def _lemma(text: str, tag: str) -> str:
    if tag.startswith("VB"):
        return next((lemma for lemma, forms in (("be", BE), ("have", HAVE), ("do", DO)) if text in forms), text)
    if tag != "NNS":
        return text
    if text.endswith("ies") and len(text) > len("ties"):
        return text[:-3] + "y"
    return text[:-2] if text.endswith(("sses", "shes", "ches", "xes")) else text.removesuffix("s")
