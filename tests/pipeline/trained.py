"""The sample, and models trained on it once for all tests."""

from functools import cache
from pathlib import Path

import coref_opt as co
from coref_opt.inputs.sample import sample_folder

STORED = Path(__file__).parents[1] / "stored" / "models-v1"
HELD_OUT = 3


@cache
def sample():
    return tuple(co.read_corpus(sample_folder()))


@cache
def model_of(scorer):
    """A model that has not seen the first `HELD_OUT` documents."""
    return co.train(sample()[HELD_OUT:], co.Setup(scorer=scorer))


def clusters(document):
    return sorted(sorted(mention.spans for mention in entity.mentions) for entity in document.entities)


def without_entity_fields(text):
    """CoNLL-U as a parser writes it."""
    lines = []
    for line in text.splitlines():
        if "\t" in line:
            *columns, misc = line.split("\t")
            kept = [field for field in misc.split("|") if not field.startswith("Entity=")]
            line = "\t".join([*columns, "|".join(kept) or "_"])
        if not line.startswith("# global.Entity"):
            lines.append(line)
    return "\n".join(lines) + "\n"
