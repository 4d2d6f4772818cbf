"""A model as one JSON object: plain data, so that opening a stranger's model runs no code."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

from coref_opt.pipeline.learners import Learners
from coref_opt.pipeline.setup import LATER_FLAGS, Setup, recorded
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, read_lines
from coref_opt.plumbing.writing import check_writable, write_whole
from coref_opt.scorers.classes import Classes
from coref_opt.scorers.registry import SCORERS

FORMAT = "coref-opt model"
# Raise this when the layout or the meaning of a feature changes, and keep reading the earlier versions.
FORMAT_VERSION = 2

_OPENING = 200  # characters within which a model names its format


def write_model(model: Learners, path: AnyPath) -> None:
    content = _to_data(model)
    is_later = model.setup.scorer == "ranker" or content["setup"].keys() & LATER_FLAGS
    version = 2 if is_later else 1  # the first that can hold it
    with write_whole(path) as file:
        fields = {"format": FORMAT, "version": version, "sha256": _checksum(content), **content}
        file.write(json.dumps(fields, separators=(",", ":")) + "\n")


def read_model(path: AnyPath) -> Learners:
    fields = _parse(path)
    version = fields.get("version")
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"the model has format version {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade coref-opt, or train the model again",
            path,
        )
    if type(version) is not int or version < 1:
        raise _damaged(f"its format version is {version!r}", path)
    content = {name: value for name, value in fields.items() if name not in ("format", "version", "sha256")}
    # LightGBM can end the process on a damaged tree, so nothing unchecked may reach it.
    if fields.get("sha256") != _checksum(content):
        raise _damaged("its content does not match its checksum", path)
    try:
        return _from_data(content)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise _damaged(f"{type(error).__name__}: {error}", path) from None


def check_destination(path: Path) -> None:
    """Refuse now, and not after minutes of training, a place where a model must not or cannot go."""
    check_writable(path)
    if path.is_file() and path.stat().st_size and not _is_model(path):
        raise InputError("this file is not a model, so it is not replaced: write elsewhere", path)


def _is_model(path: AnyPath) -> bool:
    """Tell whether the file begins as a model does, be the rest damaged or not."""
    opening = ""
    for _, line in read_lines(path, quiet=True):
        opening += line[:_OPENING]
        if len(opening) >= _OPENING:
            break
    return opening.lstrip().startswith("{") and f'"{FORMAT}"' in opening


def _parse(path: AnyPath) -> dict[str, Any]:
    if not _is_model(path):
        raise InputError("not a model: `coref-opt train` writes one", path)
    try:
        fields: dict[str, Any] = json.loads("\n".join(line for _, line in read_lines(path)))
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise _damaged("it is cut short or no longer JSON", path) from None
    return fields


def _to_data(model: Learners) -> dict[str, Any]:
    return {
        "setup": recorded(model.setup),
        "scorer": model.scorer.to_data(),
        "detector": model.detector and model.detector.to_data(),
        "for_detected": model.for_detected and _to_data(model.for_detected),
        **({"classes": model.classes.to_data()} if model.classes else {}),
    }


def _from_data(data: dict[str, Any]) -> Learners:
    setup = Setup(**data["setup"])
    entry = SCORERS[setup.scorer]
    return Learners(
        setup,
        entry.scorer_class().from_data(data["scorer"], setup),
        data["detector"] and entry.detector_class().from_data(data["detector"], setup),
        data["for_detected"] and _from_data(data["for_detected"]),
        Classes.from_data(data["classes"]) if setup.semantic else None,
    )


def _checksum(content: dict[str, Any]) -> str:
    """Of the content, not the bytes: indenting the file or changing its line ends does no harm."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _damaged(cause: str, path: AnyPath) -> InputError:
    return InputError(f"the model is damaged ({cause}): copy it afresh, or train it again", path)
