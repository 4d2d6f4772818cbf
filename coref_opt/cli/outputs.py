"""The guard that keeps a command from writing over what it reads."""

from pathlib import Path

from coref_opt.plumbing.errors import InputError


def protect_inputs(out: Path, *inputs: Path | None) -> None:
    """Refuse an `out` that is one of the input files, under any name, or a file within one of the input folders."""
    for path in filter(None, inputs):
        if out.is_file() and path.exists() and (out.samefile(path) or out.resolve().is_relative_to(path.resolve())):
            raise InputError("this is part of the input, and would be replaced: write elsewhere", out)
