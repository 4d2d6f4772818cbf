"""The paper's features of one mention: section 2's for detection, and Table 1's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from coref_opt.corpus.document import NO_HEAD, Label
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.matching import lemma_of
from coref_opt.linguistics.phrase import Phrase
from coref_opt.scorers.columns import Columns, categories, from_rows
from coref_opt.scorers.song.genders import Genders

_WORDS = ("before_2", "before_1", "first", "last", "after_1", "after_2")
_SHARED = (*(f"{part}_{word}" for part in ("word", "tag") for word in _WORDS), "entity_type")
_SHARED += ("is_pronoun", "is_definite", "is_demonstrative")

SECTION_2 = (*_SHARED, "position", "role", "verb", "is_repeated")
TABLE_1 = (*_SHARED, "number", "gender", "kind")


def mention_features(discourse: Discourse) -> Columns:
    """Return all but number and gender for each mention, of which there must be at least one."""
    document = discourse.document
    entity_types, roles = _by_token(document.named_entities), _by_token(document.roles)
    texts = Counter(phrase.text for phrase in discourse.phrases)
    rows = []
    for phrase in discourse.phrases:
        role, verb = _role(phrase, discourse, roles) if document.roles else _function(phrase, discourse)
        entity_type = _smallest(entity_types[phrase.head])
        rows.append(
            {
                **_words(phrase, discourse),
                **_determination(phrase, discourse),
                "position": _position(phrase, discourse),
                "role": role,
                "verb": verb,
                "entity_type": entity_type.name if entity_type else phrase.pos,
                "kind": phrase.kind.value,
                "is_pronoun": phrase.is_pronoun,
                "is_repeated": texts[phrase.text] > 1,
            }
        )
    return from_rows(rows)


def number_and_gender(discourse: Discourse, genders: Genders) -> Columns:
    """The counts decide for the nouns and names that they know, and the file's morphology for the rest."""
    numbers, classes = [], []
    for phrase, counted in zip(discourse.phrases, genders.look_up(discourse), strict=True):
        is_counted = counted and not phrase.is_pronoun
        if is_counted:
            numbers.append("Plur" if counted == "Plur" else "Sing")
            classes.append("" if counted == "Plur" else counted)
        else:
            numbers.append(_only(phrase.number))
            classes.append(_only(phrase.gender))
    return {"number": categories(numbers), "gender": categories(classes)}


def _only(values: tuple[str, ...]) -> str:
    return values[0] if len(values) == 1 else ""


def _words(phrase: Phrase, discourse: Discourse) -> dict[str, str | float]:
    document = discourse.document
    sentence = document.sentences[phrase.sentence]
    numbers = (
        phrase.first - 2,
        phrase.first - 1,
        phrase.first,
        phrase.last,
        phrase.last + 1,
        phrase.last + 2,
    )
    row: dict[str, str | float] = {}
    for name, number in zip(_WORDS, numbers, strict=True):
        token = document.tokens[number] if sentence.start <= number < sentence.stop else None
        row[f"word_{name}"] = token.form.casefold() if token else ""
        row[f"tag_{name}"] = token.xpos or token.upos if token else ""
    return row


def _determination(phrase: Phrase, discourse: Discourse) -> dict[str, str | float]:
    tree = discourse.tree
    openers = [tree.tokens[token] for token in (phrase.first, *tree.dependents(phrase.head, "det"))]
    return {
        "is_definite": any(t.feats.get("Definite") == "Def" or t.form.casefold() == "the" for t in openers),
        "is_demonstrative": any(
            t.feats.get("PronType") == "Dem" or t.form.casefold() in ("this", "that", "these", "those") for t in openers
        ),
    }


def _position(phrase: Phrase, discourse: Discourse) -> str:
    """The third of its sentence in which the mention's head stands."""
    sentence = discourse.document.sentences[phrase.sentence]
    third = 3 * (phrase.head - sentence.start) // (sentence.stop - sentence.start)
    return ("beginning", "middle", "end")[third]


def _role(phrase: Phrase, discourse: Discourse, roles: dict[int, list[Label]]) -> tuple[str, str]:
    """The smallest argument that holds the head, and its predicate."""
    label = _smallest(label for label in roles[phrase.head] if label.predicate not in (NO_HEAD, phrase.head))
    return (label.name, lemma_of(discourse.document.tokens[label.predicate])) if label else ("", "")


def _function(phrase: Phrase, discourse: Discourse) -> tuple[str, str]:
    """Stand-ins for role and verb: the dependency relation, and the predicate of the clause."""
    has_verb = phrase.clause != phrase.head
    return phrase.function, lemma_of(discourse.document.tokens[phrase.clause]) if has_verb else ""


def _by_token(labels: Iterable[Label]) -> dict[int, list[Label]]:
    covering = defaultdict(list)
    for label in labels:
        for token in range(label.first, label.last + 1):
            covering[token].append(label)
    return covering


def _smallest(labels: Iterable[Label]) -> Label | None:
    return min(labels, key=lambda label: label.last - label.first, default=None)
