"""The sample, and models trained on it once for all tests."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from tests.linguistics.notation import document

STORED = Path(__file__).parents[1] / "stored" / "models-v1"
HELD_OUT = 3


@cache
def sample():
    return tuple(co.read_corpus(sample_folder()))


@cache
def model_of(scorer):
    """A model that has not seen the first `HELD_OUT` documents."""
    return co.train(sample()[HELD_OUT:], co.Setup(scorer=scorer))


def typed_texts(count, types=("person", "object"), thing="film"):
    """Texts on a man and a thing, whose entities have these `types`, or none."""
    texts = []
    for number in range(count):
        text = document(
            "[a Woody/PROPN/3/nsubj Allen/PROPN/1/flat ] laughed/VERB/0/root",
            "[a the/DET/2/det comedian/NOUN/3/nsubj ] laughed/VERB/0/root",
            f"[b the/DET/2/det {thing}/NOUN/3/nsubj ] ended/VERB/0/root",
            "[a he/PRON/2/nsubj ] laughed/VERB/0/root",
            f"[b it/PRON/2/nsubj ] ended/VERB/0/root {number}/NUM/2/advmod",
            id=f"text-{number:02}",
        )
        pairs = zip(text.entities, types or (), strict=False)
        typed = tuple(replace(entity, attributes=({"etype": kind},) * len(entity.mentions)) for entity, kind in pairs)
        texts.append(replace(text, entities=typed or text.entities))
    return texts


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
