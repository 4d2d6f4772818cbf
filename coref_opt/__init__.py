"""How far is a coreference clustering from the optimum, and does it matter?

What `__all__` lists is public. Each name is imported on first use, so that `import coref_opt` is instant.
"""

from importlib import import_module
from typing import Any

_HOME_OF = {
    "InputError": "errors",
    "InputWarning": "errors",
    "Problem": "problem.problem",
    "Result": "problem.result",
    "read_problems": "problem.files",
    "write_problems": "problem.files",
    "from_matrix": "problem.matrices",
    "from_antecedents": "problem.matrices",
    "from_networkx": "problem.graphs",
    "to_networkx": "problem.graphs",
    "solve": "solvers.registry",
    "final_beam": "solvers.beam",
    "write_ilp": "solvers.textbook.cbc",
    "Document": "corpus.document",
    "read_corpus": "corpus.files",
    "write_corpus": "corpus.files",
    "score": "evaluation.scoring",
    "Setup": "scorers.setup",
    "Model": "scorers.model",
    "train": "scorers.model",
    "build_problems": "scorers.building",
    "compare": "comparison.run",
    "Comparison": "comparison.results",
    "read_results": "comparison.results",
    "paired_difference": "analysis.significance",
    "sweep_thresholds": "analysis.sweep",
    "explain": "analysis.explanation",
}

__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
