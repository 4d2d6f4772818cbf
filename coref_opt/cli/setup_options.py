"""The options that `compare`, `build`, `train` and `resolve` share, declared once."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coref_opt.pipeline.setup import CHOICES, LIMITS, ONLY_FOR, PRESETS, Setup, preset_flags
from coref_opt.plumbing.errors import warn

if TYPE_CHECKING:
    from coref_opt.pipeline.model import Model

ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="MODEL", help="Score a corpus with this model, written by `train`."),
]

OBJECTIVE_HELP = "What a clustering costs: positive, all, log-odds, average, ranking or consensus."
GoldOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The key: a table with the columns id and cluster or, for spans, a corpus."),
]
OnePerSourceOption = Annotated[
    bool, typer.Option("--one-per-source", help="Allow a cluster at most one record from each of a table's sources.")
]
_COLUMNS = "Which of a table's columns is which, with your names on the right: id1=left,id2=right,p=cosine."
ColumnsOption = Annotated[str | None, typer.Option("--columns", metavar="OURS=YOURS,...", help=_COLUMNS)]

_HELP = {
    "preset": "A paper's whole set-up; other options change it.",
    "scorer": "What scores the pairs of mentions.",
    "mentions": "The key's mentions that are not singletons, every noun phrase and pronoun, or those that "
    "a trained detector finds.",
    "constraints": "I: binding; II: and agreement; III: and matching nouns. [default: by scorer]",
    "anchors": "Let no entity consist of third-person pronouns alone.",
    "semantic": "Require agreement in a learnt class, person or other, in place of matching nouns.",
    "candidates": "The pairs that ib1 and timbl score: within a window, or back to the closest antecedent.",
    "window": "Sentences in the window. [default: by scorer]",
    "k": "Nearest distances that ib1 and timbl look at.",
    "force": "Require an antecedent for pronouns, for reflexives within their sentence, or for both.",
    "key": "The key as it is, or without expletives and nominal anaphora that do not match.",
    "anaphoric_only": "Leave out the pronouns that the key gives no antecedent: an oracle.",
    "match": "When a noun phrase counts as a mention of the key.",
    "language": "Whose rules of agreement apply; auto tells from the words of each document.",
    "unified": "Give link-type one model for all kinds of link.",
    "gender_file": "Bergsma and Lin's counts of gender and number, for link-type.",
}


@dataclass(frozen=True)
class SetupFlags:
    """The shared options that the user gave, with those that a preset stands for."""

    given: dict[str, Any]

    def setup(self, model: Model | None = None) -> Setup:
        """Return the set-up. What was not given comes from the model, or else from the defaults."""
        setup = Setup(**{**(asdict(model.setup) if model else {}), **self.given})
        if model:
            return model.with_setup(setup).setup
        for name, scorers in ONLY_FOR.items():
            if name in self.given and setup.scorer not in scorers:
                warn(f"{_flag(name)} has no effect on {setup.scorer}; it is for --scorer {' or '.join(scorers)}")
        return setup


def with_setup_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Put the shared options in the place of a command's parameter `flags`, which receives them."""

    @wraps(command)
    def with_flags(**arguments: Any) -> Any:
        given = {name: value for name in _HELP if (value := arguments.pop(name)) is not None}
        preset = preset_flags(given.pop("preset")) if "preset" in given else {}
        return command(**arguments, flags=SetupFlags({**preset, **given}))

    own = inspect.signature(command, eval_str=True).parameters
    parameters = [*(own[name] for name in own if name != "flags"), *map(_parameter, _HELP)]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def load_model(path: Path | None) -> Model | None:
    if path is None:
        return None
    from coref_opt.pipeline.model import Model

    return Model.load(path)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parameter(name: str) -> inspect.Parameter:
    default = "" if name == "preset" else getattr(Setup, name)
    flag = _flag(name)
    text = f"{_HELP[name]} [default: {default}]" if default else _HELP[name]
    if name in LIMITS:
        option = typer.Option(flag, metavar="N", min=1, max=LIMITS[name], help=text)
    elif isinstance(default, bool):
        option = typer.Option(flag, help=text)
    else:
        choices = {**CHOICES, "preset": tuple(PRESETS)}.get(name, ("FILE",))
        option = typer.Option(flag, metavar="|".join(choices), help=text)
    annotation = Annotated[type(default) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
