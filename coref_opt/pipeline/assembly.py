"""One document on its way to a problem: its mentions, its key, and then the scorer's pairs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from coref_opt.corpus.document import Document, Mention, Spans
from coref_opt.linguistics.constraints import in_need_of_anchors, restrictions
from coref_opt.linguistics.discourse import Discourse, describe, text_order, without_answer
from coref_opt.linguistics.languages import language_of
from coref_opt.linguistics.mentions import noun_phrases
from coref_opt.pipeline.forcing import needs_of
from coref_opt.pipeline.key import Key, align, key_of
from coref_opt.pipeline.setup import Setup
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import Problem
from coref_opt.scorers.classes import Classes
from coref_opt.scorers.protocols import NO_ENTITY, NO_PAIRS, Example, MentionDetector, ScoredPairs


class Prepared(NamedTuple):
    """A document's mentions, and its key over their numbers."""

    discourse: Discourse
    gold: list[list[int]] | None  # None for text that is not annotated
    missed: list[Spans]  # the key's mentions that the system lacks, numbered on from its last

    def example(self) -> Example:
        mentions = len(self.discourse.phrases)
        entity_of = np.full(mentions + len(self.missed), NO_ENTITY)
        for number, entity in enumerate(self.gold or ()):
            if len(entity) > 1:
                entity_of[entity] = number
        return Example(self.discourse, entity_of[:mentions])


def prepare(document: Document, setup: Setup, detector: MentionDetector | None = None) -> Prepared:
    """Choose the document's mentions as `setup.mentions` says, describe them, and number the key."""
    key = key_of(document, setup)
    discourse = describe(document, _mentions(document, key, setup, detector), setup.language)
    if setup.anaphoric_only:
        in_key = set(align(key, discourse, setup.match).values())
        kept = [p.mention for n, p in enumerate(discourse.phrases) if n in in_key or not p.is_personal]
        discourse = describe(document, kept, setup.language)
    return _numbered(discourse, key, setup)


def assemble(prepared: Prepared, pairs: ScoredPairs, setup: Setup, classes: Classes | None = None) -> Problem:
    """Return the problem: the scorer's pairs with the constraints, the key and the text."""
    discourse = prepared.discourse
    document = discourse.document
    if setup.semantic and classes is None:
        raise InputError("--semantic learns its classes with a scorer, so it cannot be used with scores from a table")
    rules = restrictions(discourse, setup.constraints, classes.column(discourse) if classes else None)
    forms = [token.form for token in document.tokens]
    return Problem(
        len(discourse.phrases),
        id=document.id,
        **pairs.as_fields(),
        exclusive=rules.exclusive,
        agree=rules.agree,
        must_link=pairs.must_link,
        needs=needs_of(discourse, pairs, rules, setup.force),
        need_anchor=in_need_of_anchors(discourse) if setup.anchors else (),
        gold=prepared.gold,
        texts=[document.text(phrase.mention) for phrase in discourse.phrases],
        sentences=[forms[sentence.start : sentence.stop] for sentence in document.sentences],
        spans=[phrase.mention.spans for phrase in discourse.phrases],
        missed_spans=prepared.missed or None,
    )


def unscored_problem(document: Document, setup: Setup, spans: Iterable[Spans] | None = None) -> Problem:
    """Return the problem without any pair, for scores from elsewhere. `spans` replace `setup.mentions`."""
    if spans is None:
        return assemble(prepare(document, setup), NO_PAIRS, setup)
    discourse = describe(document, (Mention(ranges, ranges[0][0]) for ranges in spans), setup.language)
    return assemble(_numbered(discourse, key_of(document, setup), setup), NO_PAIRS, setup)


def _mentions(document: Document, key: Key, setup: Setup, detector: MentionDetector | None) -> list[Mention]:
    if setup.mentions == "true":
        return [mention for entity in key if len(entity) > 1 for mention in entity]
    if document.tokens and not document.has_syntax:
        raise InputError(
            f"document {document.id!r} has no syntax to take {setup.mentions} mentions from: "
            "parse it, or use --mentions true"
        )
    if setup.mentions == "all":
        return noun_phrases(document, language_of(document, setup.language))
    if detector is None:
        raise InputError("detected mentions need a model that was trained with --mentions detected")
    return detector.detect(without_answer(document))


def _numbered(discourse: Discourse, key: Key, setup: Setup) -> Prepared:
    # True mentions are the key's own: a singleton must not borrow one that has the same head.
    number_at = align(key, discourse, "exact" if setup.mentions == "true" else setup.match)
    missed = sorted((m.spans for entity in key for m in entity if m.spans not in number_at), key=text_order)
    number_at |= {spans: number for number, spans in enumerate(missed, len(discourse.phrases))}
    return Prepared(discourse, [sorted(number_at[m.spans] for m in entity) for entity in key], missed)
