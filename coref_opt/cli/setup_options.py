"""The options that say how inputs become problems, declared once for all commands."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coref_opt.cli.help import Heading, option, switch
from coref_opt.pipeline.setup import CHOICES, LIMITS, ONLY_FOR, PRESETS, Setup, preset_flags
from coref_opt.plumbing.errors import InputError, warn

if TYPE_CHECKING:
    from coref_opt.pipeline.model import Model

_MODEL = "Score the corpus with this model, which train wrote. [default: train on the corpus, by cross-validation]"
_GOLD = (
    "The key, which replaces any that the inputs have. Give a label table, which has the columns id and cluster. "
    "If the mentions are spans of tokens, an annotated corpus will do too."
)
_ONE_PER_SOURCE = "When linking records from several sources, let no cluster have two records of the same source."
_COLUMNS = (
    "Say which column is which, if a table's header is not understood. The standard name goes on the left and "
    "yours on the right, as in id1=left,id2=right,p=cosine."
)

ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="MODEL", help=_MODEL, rich_help_panel=Heading.SCORER)
]
GoldOption = Annotated[Path | None, option("FILE", _GOLD, Heading.EVALUATION)]
OnePerSourceOption = Annotated[bool, switch("--one-per-source", _ONE_PER_SOURCE, Heading.TABLES)]
ColumnsOption = Annotated[str | None, option("NAME=YOURS,...", _COLUMNS, Heading.TABLES)]

_SCORER_HELP = {
    "preset": "Use the scorer, mentions and constraints of Klenner and Ailloud (2008), or of Song, Wang and Jiang "
    "(2011). Options that you give beside it take precedence.",
    "scorer": "The kind of model that scores the pairs. 'boosted' is gradient boosting, and 'ranker' a "
    "mention-ranking model. 'link-type' has a maximum-entropy model for each kind of pair. 'ib1' is a "
    "nearest-neighbour classifier, and 'timbl' is the same, run by the program TiMBL.",
    "window": "How many sentences are searched for an antecedent, counting the mention's own. "
    "[default: 3, or 6 for link-type]",
    "candidates": "Which pairs ib1 and timbl score. 'window' takes all within the window. 'soon' goes back only "
    "to the closest antecedent, as Soon et al. (2001) do.",
    "k": "The neighbours of ib1 and timbl are all training pairs at the N nearest distances.",
    "unified": "Let link-type train one model for all kinds of pair.",
    "gender_file": "Give link-type this file of Bergsma and Lin's counts of gender and number.",
}
_MENTIONS_HELP = {
    "mentions": "Which mentions are clustered. 'true' takes those of the key (the corpus's own annotation), without "
    "singletons. 'all' takes every noun phrase and pronoun. 'detected' takes what a trained detector finds.",
    "match": "A noun phrase counts as a mention of the key if it has exactly the same span or, with 'head', the "
    "same head.",
    "key": "'full' takes the key as it is. 'matching' drops expletives, and splits an entity where its noun phrases "
    "share no head or name, as Klenner and Ailloud do.",
    "anaphoric_only": "Leave out the personal pronouns that have no antecedent in the key. This is an oracle "
    "setting, since it looks at the correct answer.",
}
_CONSTRAINTS_HELP = {
    "constraints": "'I' keeps apart the mentions that binding theory forbids to corefer. 'II' also requires "
    "agreement in person, number and gender. 'III' also requires that noun phrases match: they share a head or a "
    "part of a name. [default: I for boosted, III for ib1 and timbl, and otherwise none]",
    "anchors": "Let no entity consist of third-person pronouns alone.",
    "semantic": "Keep persons apart from other things, by classes that are learnt with the scorer. Noun phrases "
    "then need not match under III.",
    "force": "Require an antecedent for pronouns, for reflexives within their sentence, or for both.",
    "language": "The language whose rules of agreement apply. 'auto' tells it from each document's words. "
    "'neutral' relies on the corpus's morphological features alone.",
}
_HELP = _SCORER_HELP | _MENTIONS_HELP | _CONSTRAINTS_HELP
_HEADING_OF = (
    dict.fromkeys(_SCORER_HELP, Heading.SCORER)
    | dict.fromkeys(_MENTIONS_HELP, Heading.MENTIONS)
    | dict.fromkeys(_CONSTRAINTS_HELP, Heading.CONSTRAINTS)
)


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
        if "key" in given and Path(given["key"]).suffix:
            raise InputError("--key takes full or matching; to name the file that holds the key, use --gold")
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
    heading = _HEADING_OF[name]
    if name in LIMITS:
        declared = typer.Option(flag, metavar="N", min=1, max=LIMITS[name], help=text, rich_help_panel=heading)
    elif isinstance(default, bool):
        declared = switch(flag, text, heading)
    else:
        choices = {**CHOICES, "preset": tuple(PRESETS)}.get(name, ("FILE",))
        declared = typer.Option(flag, metavar="|".join(choices), help=text, rich_help_panel=heading)
    annotation = Annotated[type(default) | None, declared]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
