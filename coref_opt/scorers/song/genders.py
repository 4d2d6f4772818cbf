"""Gender and number from the counts of Bergsma and Lin, if the user has them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from coref_opt.linguistics.discourse import Discourse
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import read_lines
from coref_opt.problem.arrays import Ints
from coref_opt.scorers.columns import categories, code, positions

CLASSES = ("Masc", "Fem", "Neut", "Plur")  # the order of a line's counts

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Genders:
    """The commonest of `CLASSES` for each phrase. A model keeps this, and so needs the file no more."""

    phrases: Ints  # their codes, sorted
    classes: Ints

    def look_up(self, discourse: Discourse) -> list[str]:
        """Return each mention's class, if any: by its whole text, its head, its first or its last word."""
        forms = [_plain(token.form) for token in discourse.document.tokens]
        found = np.full(len(discourse.phrases), -1)
        for keys in (
            (_plain(phrase.text) for phrase in discourse.phrases),
            (forms[phrase.head] for phrase in discourse.phrases),
            (f"{forms[phrase.first]} !" for phrase in discourse.phrases),
            (f"! {forms[phrase.last]}" for phrase in discourse.phrases),
        ):
            found = np.where(found < 0, positions(categories(keys), self.phrases), found)
        return ["" if position < 0 else CLASSES[self.classes[position]] for position in found]

    def to_data(self) -> dict[str, Any]:
        return {"phrases": self.phrases.tolist(), "classes": self.classes.tolist()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        phrases = np.array(data["phrases"], np.int64)
        return cls(phrases, np.array(data["classes"], np.int64).reshape(len(phrases)))


def read_genders(path: str) -> Genders:
    """Read lines such as `old woman<TAB>3 410 12 5`. Without a path, no phrase is known."""
    if not path:
        return Genders(np.empty(0, np.int64), np.empty(0, np.int64))
    return _read(path, Path(path).stat().st_mtime_ns if Path(path).exists() else 0)


@lru_cache(maxsize=1)
def _read(path: str, modified: int) -> Genders:
    """The file has millions of lines and every training document asks for it, hence the cache."""
    class_of = {}
    for number, line in read_lines(path):
        if not line.strip():
            continue
        phrase, *counts = line.rsplit(maxsplit=len(CLASSES))
        if len(counts) < len(CLASSES) or not all(count.isdecimal() for count in counts):
            raise InputError("expected a phrase and its masculine, feminine, neuter and plural counts", path, number)
        sizes = [float(count) for count in counts]
        if any(sizes):
            class_of[code(_plain(phrase))] = sizes.index(max(sizes))
    if not class_of:
        raise InputError("the file holds no counts of gender and number", path)
    return Genders(*np.array(sorted(class_of.items()), np.int64).T)


def _plain(words: str) -> str:
    return _DIGITS.sub("#", " ".join(words.casefold().split()))
