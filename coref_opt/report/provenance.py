"""A run's settings and versions in words, which go with every table and figure."""

from __future__ import annotations

from pathlib import PurePath

from coref_opt.analysis.resampling import RESAMPLES, SEED
from coref_opt.analysis.wording import listed
from coref_opt.comparison.settings import Settings
from coref_opt.errors import printable


def pricing(settings: Settings) -> str:
    if settings.has_only_weights:
        return "costs from weights"
    return f"objective {settings.objective}, threshold {settings.threshold:g}"


def provenance(settings: Settings) -> dict[str, str]:
    inputs = [f"{PurePath(path).name} ({digest[:8]})" for path, digest in settings.inputs.items()]
    versions = {"coref-opt": settings.release, **settings.versions}
    facts = {
        "Inputs": listed(inputs, 4),
        "Problems": ", ".join(f"{name} {value}" for name, value in settings.setup.items() if value is not None),
        "Pricing": pricing(settings),
        "Solvers": ", ".join(settings.solvers),
        "Time limit": "none" if settings.time_limit is None else f"{settings.time_limit:g} s a document and solver",
        "Singletons": settings.singletons,
        "Resampling": f"{RESAMPLES:,} resamples of documents, seed {SEED}",
        "Versions": ", ".join(f"{name} {version}" for name, version in versions.items()),
    }
    return {name: printable(fact) for name, fact in facts.items() if fact}
