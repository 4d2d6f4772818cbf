"""Semantic classes, person or other: the animacy that Klenner and Ailloud (2008, section 10) leave as future work."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coref_opt.corpus.document import NO_HEAD
from coref_opt.linguistics.agreement import Column
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.matching import lemma_of
from coref_opt.scorers.columns import from_rows
from coref_opt.scorers.song.maxent import Maxent

_SURE = 0.95  # the chance from which a class is not in doubt
_PRIOR_VARIANCE = 3.0


@dataclass(frozen=True)
class Classes:
    """Tells from a phrase's own words and syntax whether it is a person."""

    model: Maxent

    @classmethod
    def fit(cls, documents: Iterable[tuple[Discourse, Sequence[bool | None]]]) -> Self:
        """Learn from phrases, each with whether it is a person, or None where that is not known."""
        tables, labels = [], []
        for discourse, are_persons in documents:
            known = zip(discourse.phrases, _features(discourse), are_persons, strict=True)
            # A phrase counts once a document, or one hero's name would outweigh many nouns.
            once = {(phrase.text, label): row for phrase, row, label in known if label is not None}
            if once:
                tables.append(from_rows(list(once.values())))
                labels += [label for _, label in once]
        is_person = np.array(labels, np.bool_)
        fitted = Maxent.fit(tables, is_person, _PRIOR_VARIANCE)
        # Without the odds of the classes themselves, a phrase is not taken for a thing just because most are.
        prior = float(np.log((is_person.sum() + 0.5) / ((~is_person).sum() + 0.5)))
        return cls(Maxent(fitted.bias - prior if fitted.weights else 0.0, fitted.weights))

    def column(self, discourse: Discourse) -> Column:
        """Return each phrase's class, or None where that is in doubt."""
        if not discourse.phrases:
            return []
        chances = self.model.probabilities(from_rows(_features(discourse)))
        return [("person",) if p >= _SURE else ("other",) if p <= 1 - _SURE else None for p in chances]

    def to_data(self) -> dict[str, Any]:
        return self.model.to_data()

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(Maxent.from_data(data))


def _features(discourse: Discourse) -> list[dict[str, str]]:
    tree, tokens = discourse.tree, discourse.document.tokens
    tag_at = {n: name.name for name in discourse.document.named_entities for n in range(name.first, name.last + 1)}
    rows = []
    for phrase in discourse.phrases:
        head = tokens[phrase.head]
        article = next((lemma_of(tokens[n]) for n in tree.dependents(phrase.head, "det")), "")
        rest_of_name = tree.dependents(phrase.head, "flat")
        rows.append(
            {
                "lemma": phrase.lemma,
                "word": phrase.word,
                "ending": f"{phrase.kind} {phrase.lemma[-3:]}",
                "long ending": f"{phrase.kind} {phrase.lemma[-5:]}",
                "shape": f"{phrase.kind} {bool(article)} {bool(rest_of_name)} {phrase.number}",
                "role": f"{phrase.kind} {bool(rest_of_name)} {phrase.function}",
                "rest of name": " ".join(tokens[n].upos for n in rest_of_name),
                "gender": f"{phrase.kind} {phrase.gender}",
                "named entity": tag_at.get(phrase.head, ""),
                "preposition": next((lemma_of(tokens[n]) for n in tree.dependents(phrase.head, "case")), ""),
                "governor": "" if head.head == NO_HEAD else f"{phrase.function} {lemma_of(tokens[head.head])}",
            }
        )
    return rows
