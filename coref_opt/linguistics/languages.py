"""What differs between languages, as data over Universal Dependencies features."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct

from coref_opt.corpus.document import Document

Features: TypeAlias = Mapping[str, str]

_LEAST_SHARE_OF_MARKERS = 0.04


class Language(Struct, frozen=True, kw_only=True):
    """The defaults are neutral: they believe the file's FEATS and know no word. Words are casefolded."""

    name: str
    markers: frozenset[str] = frozenset()
    """Frequent words that are rare in other languages."""
    pronouns: Mapping[str, Features] = {}
    """Features that replace a pronoun's FEATS, and stand in for them in untagged text."""
    possessives: Mapping[str, Features] = {}
    """The same for possessives: the features of the possessor."""
    left_out: frozenset[str] = frozenset()
    """Pronouns so often expletive that they are never taken for noun phrases."""
    titles: frozenset[str] = frozenset()
    """Words that two names can share without matching."""
    role_markers: frozenset[str] = frozenset()
    """Prepositions that name a participant's role and not another participant: "she served as mayor"."""
    either_number: frozenset[str] = frozenset()
    """Lemmas of nouns whose singular a plural may take up: groups, and people of unstated sex."""
    also_reflexive: frozenset[str] = frozenset()
    """Pronouns that serve as their own reflexive."""
    endings_of_things: tuple[str, ...] = ()
    """Endings of nouns that hardly ever name a person."""
    gender_is_sex: bool = False
    """Whether a masculine or feminine pronoun stands for a person."""
    names_agree: bool = True
    """Whether a name's number and gender can be relied on."""
    plurals_have_gender: bool = True
    nouns_are_capitalised: bool = False
    writes_compounds_solid: bool = False
    """Whether a noun matches the last part of a longer one."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


def _lexicon(shared: str, entries: dict[str, str]) -> dict[str, Features]:
    return {
        word: dict(feature.split("=") for feature in f"{shared}|{features}".strip("|").split("|"))
        for words, features in entries.items()
        for word in _words(words)
    }


NEUTRAL = Language(name="neutral")

ENGLISH = Language(
    name="en",
    markers=_words("the and to you it that with she they his this for have not are but be from which"),
    pronouns=_lexicon(
        "PronType=Prs",
        {
            "I me": "Person=1|Number=Sing|Gender=Fem,Masc",
            "myself": "Person=1|Number=Sing|Gender=Fem,Masc|Reflex=Yes",
            "we us": "Person=1|Number=Plur",
            "ourselves": "Person=1|Number=Plur|Reflex=Yes",
            "you ye ya thou thee": "Person=2",
            "yourself yourselves thyself": "Person=2|Reflex=Yes",
            "he him": "Person=3|Number=Sing|Gender=Masc",
            "himself": "Person=3|Number=Sing|Gender=Masc|Reflex=Yes",
            "she her": "Person=3|Number=Sing|Gender=Fem",
            "herself": "Person=3|Number=Sing|Gender=Fem|Reflex=Yes",
            "it": "Person=3|Number=Sing|Gender=Neut",
            "itself": "Person=3|Number=Sing|Gender=Neut|Reflex=Yes",
            "they them": "Person=3|Number=Plur",
            "themselves": "Person=3|Number=Plur|Reflex=Yes",
        },
    ),
    possessives=_lexicon(
        "PronType=Prs|Poss=Yes",
        {
            "my mine": "Person=1|Number=Sing|Gender=Fem,Masc",
            "our ours": "Person=1|Number=Plur",
            "your yours thy thine": "Person=2",
            "his": "Person=3|Number=Sing|Gender=Masc",
            "her hers": "Person=3|Number=Sing|Gender=Fem",
            "its": "Person=3|Number=Sing|Gender=Neut",
            "their theirs": "Person=3|Number=Plur",
        },
    ),
    titles=_words("Mr Mr. Mrs Mrs. Ms Ms. Miss Dr Dr. Prof. Professor Sir Lady Lord St. Saint"),
    role_markers=_words("as"),
    either_number=_words(
        "administration agency army audience band board class club committee community company congress "
        "council country couple court crew crowd department family firm government group jury nation "
        "organization party police population public school society staff state team tribe union "
        "child client companion customer friend individual kid partner patient person player student user"
    ),
    gender_is_sex=True,
    names_agree=False,
)

GERMAN = Language(
    name="de",
    markers=_words("der und das nicht ist sich ein eine mit zu von sie ich auf für auch dem nach wird"),
    pronouns=_lexicon(
        "PronType=Prs",
        {
            "ich mich mir": "Person=1|Number=Sing",
            "wir uns": "Person=1|Number=Plur",
            "du dich dir": "Person=2|Number=Sing",
            "euch": "Person=2|Number=Plur",
            "er ihn": "Person=3|Number=Sing|Gender=Masc",
            "ihm": "Person=3|Number=Sing|Gender=Masc,Neut",
            "es": "Person=3|Number=Sing|Gender=Neut",
            # She or they; taggers often mistake the one for the other.
            "sie": "Person=3|Gender=Fem",
            "sich": "Reflex=Yes",
            "dessen": "Number=Sing|Gender=Masc,Neut|Poss=Yes",
            "deren": "Gender=Fem|Poss=Yes",
        },
    ),
    possessives=_lexicon(
        "PronType=Prs|Poss=Yes",
        {
            "mein meine meinem meinen meiner meines": "Person=1|Number=Sing",
            "unser unsere unserem unseren unserer unseres unsre": "Person=1|Number=Plur",
            "dein deine deinem deinen deiner deines": "Person=2|Number=Sing",
            "euer eure eurem euren eurer eures": "Person=2|Number=Plur",
            "sein seine seinem seinen seiner seines": "Person=3|Number=Sing|Gender=Masc,Neut",
            # Her or their. Plurals have no gender, so this shuts out only the other singulars.
            "ihr ihre ihrem ihren ihrer ihres": "Person=3|Gender=Fem",
        },
    ),
    left_out=_words("es 's ’s"),
    titles=_words("Herr Herrn Frau Dr. Prof. Professor St."),
    role_markers=_words("als"),
    either_number=_words(
        "Ausschuss Behörde Bevölkerung Familie Firma Fraktion Gemeinde Gruppe Mannschaft Paar Partei Polizei "
        "Rat Regierung Team Unternehmen Verein Verwaltung Volk"
    ),
    also_reflexive=_words("mich mir dich dir uns euch"),
    endings_of_things=("ung", "heit", "keit", "schaft", "ion", "tät", "ei", "ik", "ur", "ismus"),
    names_agree=False,
    plurals_have_gender=False,
    nouns_are_capitalised=True,
    writes_compounds_solid=True,
)

LANGUAGES = {language.name: language for language in (ENGLISH, GERMAN, NEUTRAL)}


def language_of(document: Document, name: str = "auto") -> Language:
    """Return the language of this name or, for `auto`, the one whose markers the document uses most."""
    if name != "auto":
        return LANGUAGES[name]
    words = [token.form.casefold() for token in document.tokens]
    hits = {name: sum(word in language.markers for word in words) for name, language in LANGUAGES.items()}
    best = max(hits, key=hits.__getitem__)
    return LANGUAGES[best] if hits[best] > _LEAST_SHARE_OF_MARKERS * len(words) else NEUTRAL
