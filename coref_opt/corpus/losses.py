"""What a format cannot hold of a document: taking it out, and telling the user."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from msgspec.structs import replace

from coref_opt.corpus.document import Document, Entity, Label, Mention, Sentence
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import AnyPath


class Losses:
    """A tally over a corpus, so that each kind of loss makes one warning."""

    def __init__(self) -> None:
        self._changes: Counter[str] = Counter()
        self._layers: dict[str, None] = {}

    def change(self, what: str, count: int = 1) -> None:
        """Note a change to the words or the coreference."""
        self._changes[what] += count

    def leave_out(self, layers: dict[str, object]) -> None:
        """Note that those layers of annotation are not written that a document has."""
        self._layers.update((name, None) for name, content in layers.items() if content)

    def report(self, format_name: str, path: AnyPath) -> None:
        for what, count in (+self._changes).items():
            warn(f"{format_name} cannot hold {what} ({count:,})", path)
        if self._layers:
            warn(f"left out in {format_name}: {'; '.join(self._layers)}", path)


def flatten(document: Document, losses: Losses) -> Document:
    """Return the document with words only and one span a mention, as the formats beside CoNLL-U need it."""
    words_before = list(accumulate([not token.is_empty for token in document.tokens], initial=0))
    losses.change("empty nodes; they are left out", len(document.tokens) - words_before[-1])
    losses.leave_out(_corefud_layers(document))
    sentences = (
        Sentence(words_before[sentence.start], words_before[sentence.stop], sentence.speaker)
        for sentence in document.sentences
    )
    return replace(
        document,
        tokens=tuple(token for token in document.tokens if not token.is_empty),
        sentences=tuple(sentence for sentence in sentences if sentence.start < sentence.stop),
        entities=tuple(_flat_entities(document.entities, words_before, losses)),
        named_entities=tuple(
            Label(words_before[name.first], words_before[name.last + 1] - 1, name.name)
            for name in document.named_entities
        ),
    )


def _corefud_layers(document: Document) -> dict[str, object]:
    return {
        "mention heads and attributes": any(
            len(attributes) > 1 for entity in document.entities for attributes in entity.attributes
        ),
        "Bridge and SplitAnte": document.links,
        "addressees": any(sentence.addressee for sentence in document.sentences),
        "comments, multiword tokens, DEPS and MISC": document.source and document.source.format == "conllu",
    }


def _flat_entities(entities: Iterable[Entity], words_before: list[int], losses: Losses) -> Iterable[Entity]:
    taken = set()
    for entity in entities:
        mentions = []
        for mention in entity.mentions:
            parts = [(words_before[first], words_before[last + 1]) for first, last in mention.spans]
            parts = [(start, stop) for start, stop in parts if start < stop]
            if not parts:
                losses.change("zero mentions; they are left out")
                continue
            span = parts[0][0], parts[-1][1] - 1
            if span in taken:
                losses.change("mentions that come to have the same span; the first is kept")
                continue
            if sum(stop - start for start, stop in parts) <= span[1] - span[0]:
                losses.change("discontinuous mentions; they run from their first word to their last")
            taken.add(span)
            mentions.append(Mention((span,), span[1]))
        if mentions:
            yield Entity(entity.id, tuple(sorted(mentions)))
