"""A run's settings and versions in words, which go with every table and figure."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from coref_opt.analysis.resampling import RESAMPLES, SEED
from coref_opt.analysis.wording import listed
from coref_opt.comparison.settings import Settings
from coref_opt.pipeline.setup import FROM_TABLE, ONLY_FOR
from coref_opt.plumbing.errors import printable

# For each heading its flags, and for each flag a phrase, or one for each value. A flag that is off has none.
_SETUP: dict[str, dict[str, str | dict[str, str]]] = {
    "Scores": {
        "scorer": {
            "boosted": "gradient boosting (boosted)",
            "ranker": "a mention-ranking model (ranker)",
            "link-type": "a model for each type of link (link-type)",
            "ib1": "nearest neighbours (ib1)",
            "timbl": "nearest neighbours, by TiMBL (timbl)",
            FROM_TABLE: "from a table among the inputs",
        },
        "k": "k = {}",
        "candidates": {"window": "", "soon": "candidates back to the closest antecedent"},
        "window": "a {}-sentence window",
        "unified": "one model for all types of link",
        "gender_file": "counts of gender from {}",
        "gender_counts": "their digest is {}",
        "model": "from a saved model ({})",
    },
    "Mentions": {
        "mentions": {
            "true": "the key's, without singletons",
            "all": "every noun phrase and pronoun",
            "detected": "found by a trained detector",
            FROM_TABLE: "those of the table",
        },
        "anaphoric_only": "less the pronouns that the key gives no antecedent (an oracle)",
    },
    "Constraints": {
        "constraints": {
            "none": "neither binding nor agreement",
            "I": "binding (I)",
            "II": "binding and agreement (II)",
            "III": "binding, agreement and matching nouns (III)",
        },
        "semantic": "agreement in a learnt class, in place of any matching of nouns",
        "anchors": "no entity of third-person pronouns alone",
        "force": {
            "none": "",
            "pronouns": "pronouns need an antecedent",
            "reflexives": "reflexives need an antecedent",
            "both": "pronouns and reflexives need an antecedent",
        },
        "one_per_source": "one record of each source in a cluster",
        "language": {
            "auto": "",
            "en": "the rules of English",
            "de": "the rules of German",
            "neutral": "rules for any language",
        },
    },
    "Key": {
        "key": {"full": "as annotated", "matching": "without expletives and nominal anaphora that do not match"},
        "match": {"exact": "mentions match by their spans", "head": "mentions match by their heads"},
    },
}


def pricing(settings: Settings) -> str:
    if settings.has_only_weights:
        return "costs from weights"
    return f"objective {settings.objective}, threshold {settings.threshold:g}"


def provenance(settings: Settings) -> dict[str, str]:
    inputs = [f"{PurePath(path).name} ({digest[:8]})" for path, digest in settings.inputs.items()]
    versions = {"coref-opt": settings.release, **settings.versions}
    facts = {
        "Inputs": listed(inputs, 4),
        **_setup_facts(settings.setup),
        "Pricing": pricing(settings),
        "Solvers": ", ".join(settings.solvers),
        "Time limit": "none" if settings.time_limit is None else f"{settings.time_limit:g} s a document and solver",
        "Singletons": f"{'kept' if settings.singletons == 'keep' else 'dropped'} in key and response",
        "Resampling": f"{RESAMPLES:,} resamples of documents, seed {SEED}",
        "Versions": ", ".join(f"{name} {version}" for name, version in versions.items()),
    }
    return {name: printable(fact) for name, fact in facts.items() if fact}


def _setup_facts(setup: Mapping[str, Any]) -> dict[str, str]:
    """What has no words, as in the folder of a later release, is shown as it is stored."""
    has_effect = {name for name in setup if name not in ONLY_FOR or setup.get("scorer") in ONLY_FOR[name]}
    flags = {name: value for name, value in setup.items() if value and name in has_effect}
    facts = {
        heading: "; ".join(filter(None, [_phrase(name, flags.pop(name), own[name]) for name in own if name in flags]))
        for heading, own in _SETUP.items()
    }
    return facts | {"Other settings": ", ".join(f"{name} {value}" for name, value in flags.items())}


def _phrase(name: str, value: Any, wording: str | dict[str, str]) -> str:
    return wording.format(value) if isinstance(wording, str) else wording.get(str(value), f"{name} {value}")
