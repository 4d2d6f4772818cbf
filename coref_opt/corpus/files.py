"""Reading and writing corpora, whatever their format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from coref_opt.corpus.conllu.reader import read_conllu
from coref_opt.corpus.document import Document
from coref_opt.textfile import AnyPath, read_lines


def corpus_format(path: AnyPath) -> str | None:
    for _, line in islice(read_lines(path), 1000):
        if re.match(r"# ?(newdoc|sent_id|global\.Entity)|1(\t[^\t]+){9}$", line):
            return "conllu"
    return None


def read_corpus(*paths: AnyPath, predicted: bool = False) -> Iterator[Document]:
    for path in map(Path, paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file == path or (os.path.isfile(file) and corpus_format(file)):
                yield from read_conllu(file)
