"""Every choice that goes into turning a corpus into problems."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from coref_opt.plumbing.errors import InputError, check_choice
from coref_opt.scorers.registry import SCORERS

CHOICES = {
    "scorer": tuple(SCORERS),
    "mentions": ("true", "all", "detected"),
    "constraints": ("none", "I", "II", "III"),
    "candidates": ("window", "soon"),
    "force": ("none", "pronouns", "reflexives", "both"),
    "key": ("full", "matching"),
    "match": ("exact", "head"),
    "language": ("auto", "en", "de", "neutral"),
}
LIMITS = {"window": 100_000, "k": 1000}
ONLY_FOR = {  # the flags that only some scorers read
    "candidates": ("ib1", "timbl"),
    "k": ("ib1", "timbl"),
    "unified": ("link-type",),
    "gender_file": ("link-type",),
}

PRESETS: dict[str, dict[str, Any]] = {
    "klenner-ailloud": {
        "scorer": "ib1",
        "mentions": "true",
        "constraints": "III",
        "candidates": "window",
        "window": 3,
        "k": 1,
        "key": "matching",
        "match": "head",
    },
    "song": {"scorer": "link-type", "mentions": "detected", "constraints": "none"},
}

FROM_TABLE = "table"  # in the settings of a run, for the scorer or the mentions that a user's table stands in for
FIXED_BY_TRAINING = ("scorer", "candidates", "window", "k", "unified", "gender_file", "semantic")

LATER_FLAGS = ("anchors", "semantic")
"""Those that the first release lacks. Files name them only when they are on, and so stay as they were without them."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The flags that turn a corpus into problems; docs/reference/pipeline.md gives the rules behind them.

    Training fixes `scorer`, `candidates`, `window`, `k`, `unified`, `gender_file` and `semantic`; a model can be
    used under other values of the rest. An unknown value raises `InputError`.

    Args:
        scorer: What scores the pairs of mentions. "boosted": gradient boosting. "ranker": its first stage alone, a
            mention-ranking model. "link-type": Song, Wang and Jiang (2011). "ib1": the nearest neighbours of
            Klenner and Ailloud (2008). "timbl": the same, by the program TiMBL.
        mentions: "true": the key's mentions that are not singletons. "all": every noun phrase and pronoun.
            "detected": those that a trained detector finds. The last two need syntax.
        constraints: "none"; "I", binding theory; "II", which adds agreement in person, number and gender; or
            "III", which adds that noun phrases must share a head or a part of a name. By default "I"
            for boosted, "none" for ranker and link-type, and "III" for ib1 and timbl.
        anchors: Pronouns cannot make an entity by themselves, but for those of the first and second person.
        semantic: Mentions must agree in class, person or other, which is learnt with the scorer. This takes the place
            of matching nouns in "III", and in the candidates of ib1 and timbl.
        candidates: The pairs that ib1 and timbl score. "window": all within the window. "soon": back to
            the closest antecedent.
        window: Sentences in the window, the mention's own included. By default 3; for link-type, 6.
        k: How many nearest distances ib1 and timbl look at.
        force: Who must have an antecedent: "none", "pronouns", "reflexives" (within their sentence) or "both".
        key: "full": the key as it is. "matching": without expletives and nominal anaphora that do not match.
        anaphoric_only: Leave out the personal pronouns to which the key gives no antecedent: an oracle.
        match: A noun phrase counts as a mention of the key if it has its span ("exact"), or its "head".
        language: Whose rules apply: "en", "de" or "neutral". "auto" tells from each document's words.
        unified: Give link-type one model for all kinds of link.
        gender_file: The path of Bergsma and Lin's counts of gender and number, for link-type.

    >>> Setup(scorer="ib1").constraints
    'III'
    >>> Setup.preset("klenner-ailloud", mentions="all").key
    'matching'
    """

    scorer: str = "boosted"
    mentions: str = "true"
    constraints: str = ""
    anchors: bool = False
    semantic: bool = False
    candidates: str = "window"
    window: int = 0
    k: int = 3
    force: str = "none"
    key: str = "full"
    anaphoric_only: bool = False
    match: str = "exact"
    language: str = "auto"
    unified: bool = False
    gender_file: str = ""

    def __post_init__(self) -> None:
        check_choice("scorer", self.scorer, CHOICES["scorer"])
        entry = SCORERS[self.scorer]
        object.__setattr__(self, "constraints", self.constraints or entry.constraints)
        object.__setattr__(self, "window", self.window or entry.window)
        for name, choices in CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        for name, limit in LIMITS.items():
            value = getattr(self, name)
            if type(value) is not int or not 1 <= value <= limit:
                raise InputError(f"{name} must be a whole number from 1 to {limit:,}, not {value!r}")

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Setup:
        """Return the set-up of the paper `name`, "klenner-ailloud" or "song", with the flags in `changes` replaced."""
        return cls(**{**preset_flags(name), **changes})


def recorded(setup: Setup) -> dict[str, Any]:
    """Return the flags as models and result folders hold them."""
    return {name: value for name, value in asdict(setup).items() if value or name not in LATER_FLAGS}


def preset_flags(name: str) -> dict[str, Any]:
    check_choice("preset", name, tuple(PRESETS))
    return PRESETS[name]
