"""How far is a coreference clustering from the optimum, and does it matter?

What `__all__` lists is public. Each name is imported on first use, so that `import coref_opt` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coref_opt.analysis.significance import paired_difference as paired_difference
    from coref_opt.api.comparison import Comparison as Comparison
    from coref_opt.api.comparison import compare as compare
    from coref_opt.api.comparison import read_results as read_results
    from coref_opt.api.explanation import explain as explain
    from coref_opt.api.scoring import score as score
    from coref_opt.api.sweep import sweep_thresholds as sweep_thresholds
    from coref_opt.certificates.prover import certify as certify
    from coref_opt.corpus.document import Document as Document
    from coref_opt.corpus.files import read_corpus as read_corpus
    from coref_opt.corpus.files import write_corpus as write_corpus
    from coref_opt.deciding.questions import questions as questions
    from coref_opt.inputs.problems import read_problems as read_problems
    from coref_opt.pipeline.building import build_problems as build_problems
    from coref_opt.pipeline.model import Model as Model
    from coref_opt.pipeline.model import train as train
    from coref_opt.pipeline.setup import Setup as Setup
    from coref_opt.plumbing.errors import InputError as InputError
    from coref_opt.plumbing.errors import InputWarning as InputWarning
    from coref_opt.problem.antecedents import from_antecedents as from_antecedents
    from coref_opt.problem.combination import combine as combine
    from coref_opt.problem.files import write_problems as write_problems
    from coref_opt.problem.graphs import from_networkx as from_networkx
    from coref_opt.problem.graphs import to_networkx as to_networkx
    from coref_opt.problem.matrices import from_matrix as from_matrix
    from coref_opt.problem.problem import Problem as Problem
    from coref_opt.problem.result import Result as Result
    from coref_opt.score_tables.overlay import with_document as with_document
    from coref_opt.solvers.alternatives.k_best import k_best as k_best
    from coref_opt.solvers.alternatives.margins import margins as margins
    from coref_opt.solvers.registry import final_beam as final_beam
    from coref_opt.solvers.registry import solve as solve
    from coref_opt.solvers.textbook.export import write_ilp as write_ilp

_HOME_OF = {
    "InputError": "plumbing.errors",
    "InputWarning": "plumbing.errors",
    "Problem": "problem.problem",
    "Result": "problem.result",
    "read_problems": "inputs.problems",
    "write_problems": "problem.files",
    "from_matrix": "problem.matrices",
    "from_antecedents": "problem.antecedents",
    "combine": "problem.combination",
    "with_document": "score_tables.overlay",
    "from_networkx": "problem.graphs",
    "to_networkx": "problem.graphs",
    "solve": "solvers.registry",
    "k_best": "solvers.alternatives.k_best",
    "margins": "solvers.alternatives.margins",
    "questions": "deciding.questions",
    "final_beam": "solvers.registry",
    "certify": "certificates.prover",
    "write_ilp": "solvers.textbook.export",
    "Document": "corpus.document",
    "read_corpus": "corpus.files",
    "write_corpus": "corpus.files",
    "score": "api.scoring",
    "Setup": "pipeline.setup",
    "Model": "pipeline.model",
    "train": "pipeline.model",
    "build_problems": "pipeline.building",
    "compare": "api.comparison",
    "Comparison": "api.comparison",
    "read_results": "api.comparison",
    "paired_difference": "analysis.significance",
    "sweep_thresholds": "api.sweep",
    "explain": "api.explanation",
}

__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("coref-opt")
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
