"""The guards that keep a command from writing over what it reads, or into what it writes."""

import os
import sys
from pathlib import Path
from typing import TextIO

from coref_opt.plumbing.errors import InputError


def protect_inputs(out: Path, *inputs: Path | None) -> None:
    """Refuse an `out` that is one of the input files, under any name, or a file within one of the input folders."""
    for path in filter(None, inputs):
        if out.is_file() and path.exists() and (out.samefile(path) or out.resolve().is_relative_to(path.resolve())):
            raise InputError("this is part of the input, and would be replaced: write elsewhere", out)


def is_same_file(one: Path, other: Path) -> bool:
    """Tell whether two names lead to one place, be there a file or not."""
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def summary_stream(*outputs: Path | None) -> TextIO:
    """Return standard output, unless one of the command's files goes there."""
    standard_output = Path("/dev/stdout")
    is_taken = any(is_same_file(output, standard_output) for output in filter(None, outputs))
    return sys.stderr if is_taken else sys.stdout
