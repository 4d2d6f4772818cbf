"""Every choice that goes into turning a corpus into problems."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from coref_opt.errors import InputError, check_choice


class Entry(NamedTuple):
    """Where a scorer's class is, and the defaults that suit it."""

    home: str
    constraints: str
    window: int
    detector: str = "scorers.song.detector:MaxentDetector"
    solver: str = "exact"  # this and the rest are `resolve`'s
    objective: str = "positive"
    threshold: float = 0.5


SCORERS = {
    "ib1": Entry("scorers.memory_based.scorer:Ib1", constraints="III", window=3),
    "timbl": Entry("scorers.memory_based.timbl:Timbl", constraints="III", window=3),
    "link-type": Entry("scorers.song.link_type:LinkType", constraints="none", window=6, solver="closest-first"),
    "boosted": Entry(
        "scorers.boosted.scorer:Boosted",
        constraints="I",
        window=3,
        detector="scorers.boosted.detector:BoostedDetector",
        objective="all",
        threshold=0.3,
    ),
}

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

FIXED_BY_TRAINING = ("scorer", "candidates", "window", "k", "unified", "gender_file")


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The flags that `compare`, `build`, `train` and `resolve` share; docs/pipeline.md explains each.

    Left out, `constraints` and `window` take the values that suit the scorer.

    >>> Setup(scorer="ib1").constraints
    'III'
    >>> Setup.preset("klenner-ailloud", mentions="all").key
    'matching'
    """

    scorer: str = "boosted"
    mentions: str = "true"
    constraints: str = ""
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
        """Return the set-up of a paper, `klenner-ailloud` or `song`, with `changes` made to it."""
        return cls(**{**preset_flags(name), **changes})


def preset_flags(name: str) -> dict[str, Any]:
    check_choice("preset", name, tuple(PRESETS))
    return PRESETS[name]


def load_class(home: str) -> Any:
    """Import a scorer or the detector only now, since some bring a heavy library with them."""
    module, name = home.split(":")
    return getattr(import_module(f"coref_opt.{module}"), name)
