"""The public interface as plain data. Run as a script, it prints the record of the release that is installed."""

import inspect
import json
from functools import reduce

import typer

import coref_opt as co
from coref_opt.cli.app import app

METHODS = {
    "Problem": ["cost", "is_consistent", "with_objective", "replace"],
    "Document": ["text", "with_entities"],
    "Setup": ["preset"],
    "Model": ["problem", "resolve", "save", "load"],
    "Comparison": ["to_dict", "statistics", "to_pandas"],
}
NOT_CALLED = {"Comparison", "Document", "Model", "InputWarning"}


def public_names():
    return [*co.__all__, *(f"{owner}.{method}" for owner, methods in METHODS.items() for method in methods)]


def find(name):
    return reduce(getattr, name.split("."), co)


def parameters(name):
    """Return each parameter's kind and whether it must be given. Defaults are held by behaviour instead."""
    found = {} if name in NOT_CALLED else inspect.signature(find(name)).parameters
    return {
        p.name: f"{p.kind.description}{', required' if _is_required(p) else ''}"
        for p in found.values()
        if p.name != "self"
    }


def commands():
    """Return the same of each command: its flags by name, and its arguments by their place."""
    main = typer.main.get_command(app)
    return {name: _command_parameters(command) for name, command in {"coref-opt": main, **main.commands}.items()}


def _is_required(parameter):
    return parameter.default is parameter.empty and not parameter.kind.description.startswith("variadic")


def _command_parameters(command):
    found = {}
    for place, p in enumerate(sorted(command.params, key=lambda p: p.param_type_name != "argument"), 1):
        if p.param_type_name == "argument":
            names, kind = [f"argument {place}"], "values" if p.nargs == -1 else "value"
        else:
            names, kind = p.opts + p.secondary_opts, "switch" if p.is_flag else "values" if p.multiple else "value"
        found |= dict.fromkeys(names, f"{kind}{', required' if p.required else ''}")
    return found


if __name__ == "__main__":
    library = {name: parameters(name) for name in public_names()}
    print(json.dumps({"library": library, "commands": commands()}, indent=1))
