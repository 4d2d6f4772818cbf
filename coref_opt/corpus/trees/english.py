"""Head rules for Penn Treebank phrases without function tags or traces. Content words are heads, as in UD."""

from __future__ import annotations

from coref_opt.corpus.trees import penn
from coref_opt.corpus.trees.nodes import Grammar, Node, attach, attach_rest, coordinate, first_of, first_word

_VERBS = ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "TO")
_NOUNS = ("NN", "NNS", "NNP", "NNPS", "NML", "NX", "PRP", "EX", "WP")
_NOUN_PHRASES = ("NP", "WHNP", "NML", "NX", "NAC")
_ADJECTIVES = ("JJ", "JJR", "JJS", "ADJP", "WHADJP", "VBN", "VBG")
_ADVERBS = ("RB", "RBR", "RBS", "WRB", "ADVP", "WHADVP")
_CLAUSES = ("S", "SQ", "SINV", "SBARQ")
_PREPOSITIONAL = ("PP", "WHPP")
_AUXILIARIES = penn.BE | penn.HAVE | penn.DO | {"get", "gets", "got", "gotten", "getting"}
_COMPLEMENTISERS = ("that", "whether", "if")
_TIME_NOUNS = frozenset(
    {"today", "yesterday", "tomorrow", "tonight", "morning", "afternoon", "evening", "night", "week", "month", "year"}
    | {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)
_RELATION_ANYWHERE = {
    **dict.fromkeys(_ADVERBS, "advmod"),
    **dict.fromkeys(("CC", "CONJP"), "cc"),
    **dict.fromkeys(("INTJ", "UH"), "discourse"),
    **dict.fromkeys(("PRT", "RP"), "compound:prt"),
    "EDITED": "reparandum",
    "PRN": "parataxis",
}
_RELATION_TO_NOUN = {
    **_RELATION_ANYWHERE,
    **dict.fromkeys(_ADJECTIVES, "amod"),
    **dict.fromkeys(_PREPOSITIONAL, "nmod"),
    **dict.fromkeys(("DT", "WDT"), "det"),
    **dict.fromkeys(("PRP$", "WP$"), "nmod:poss"),
    **dict.fromkeys(("CD", "QP"), "nummod"),
    **dict.fromkeys(("VP", "S", "SBAR", "RRC"), "acl"),
    "PDT": "det:predet",
    "POS": "case",
}
_RELATION_TO_PREDICATE = {
    **_RELATION_ANYWHERE,
    **dict.fromkeys(_PREPOSITIONAL, "obl"),
    **dict.fromkeys(("S", "SBAR", "VP", "ADJP"), "advcl"),
    **dict.fromkeys(("SQ", "SINV", "SBARQ"), "parataxis"),
    **dict.fromkeys(_VERBS, "aux"),
    **dict.fromkeys(("TO", "IN"), "mark"),
    "NP": "obl:unmarked",
}


def _join(label: str, children: list[Node]) -> Node:
    if len(children) == 1 and label not in _NOUN_PHRASES:
        return children[0]
    if _is_coordination(label, children):
        return coordinate(children, lambda conjunct: _join(label, conjunct))
    if label in _NOUN_PHRASES:
        return _noun_phrase(children)
    if label == "VP":
        return _verb_phrase(children)
    if label in _PREPOSITIONAL:
        return _prepositional_phrase(children)
    if label in ("SBAR", "SBARQ"):
        return _subordinate_clause(children)
    if label in _CLAUSES:
        return _clause(children)
    heads = {"ADJP": _ADJECTIVES, "ADVP": _ADVERBS, "QP": ("$", "CD")}.get(label, ())
    head = first_of(reversed(children), heads) or first_of(children, (*_CLAUSES, "VP", "NP")) or first_word(children)
    return attach_rest(children, head, _relation_to_predicate)


def _is_coordination(label: str, children: list[Node]) -> bool:
    labels = [child.label for child in children if not child.is_punctuation]
    if "CC" not in labels[1:-1]:
        return False
    if label in _CLAUSES:
        return "VP" not in labels
    if label == "VP":
        return labels[0] not in _VERBS or labels.count("VP") == 0
    # In "the cats and dogs" both are conjuncts; in "the red and white flag" there is one noun.
    return label not in _NOUN_PHRASES or labels[labels.index("CC", 1) - 1] not in _ADJECTIVES


def _relation_to_predicate(child: Node) -> str:
    if child.label in _PREPOSITIONAL and child.word.dependent("mark"):
        return "advcl"
    return _RELATION_TO_PREDICATE.get(child.label, "dep")


def _noun_phrase(children: list[Node]) -> Node:
    owned = [child for child in children if not _is_possessor(child)]
    head = (
        first_of(reversed(owned), _NOUNS)
        or first_of(owned, _NOUN_PHRASES)
        or first_of(reversed(owned), ("$",), ("CD", "QP"), _ADJECTIVES, ("DT", "WDT"))
        or first_word(children)
    )
    if head.word.upos == "DET":
        head.word.upos = "PRON"
    if all(child.label == "NNP" for child in children if child.label != "POS") and head.label == "NNP":
        # A bare name has no head of its own, so UD takes its first word.
        return attach_rest(children, children[0], lambda child: "flat" if child.label == "NNP" else "case")
    return attach_rest(children, head, lambda child: _relation_to_noun(child, head, children))


def _is_possessor(node: Node) -> bool:
    return bool(node.children) and node.children[-1].label == "POS"


def _relation_to_noun(child: Node, head: Node, siblings: list[Node]) -> str:
    if _is_possessor(child):
        return "nmod:poss"
    if child.label == "SBAR" and _make_relative(child):
        return "acl:relcl"
    if child.label == "PRN" and child.word.upos in ("NOUN", "PROPN"):
        return "appos"
    if child.label not in (*_NOUNS, *_NOUN_PHRASES):
        return _RELATION_TO_NOUN.get(child.label, "dep")
    if child.first < head.first:
        return "compound"
    is_set_off = any(other.is_punctuation and head.first < other.first < child.first for other in siblings)
    are_names = child.word.upos == "PROPN" and head.word.upos in ("NOUN", "PROPN")
    return "appos" if is_set_off or are_names else "nmod:unmarked"


def _make_relative(clause: Node) -> bool:
    """Tell whether a clause after a noun is a relative one and, if so, mark its pronoun."""
    opener = clause.children[0]
    if not opener.label.startswith("WH"):
        return opener.label in _CLAUSES and clause.word.dependent("mark") is None
    for word in (opener.word, *opener.word.dependents):
        if word.feats.get("PronType") == "Int" or word.text == "that":
            word.feats = {key: value for key, value in word.feats.items() if key == "Poss"} | {"PronType": "Rel"}
    return True


def _prepositional_phrase(children: list[Node]) -> Node:
    complements = (*_NOUN_PHRASES, *_CLAUSES, "SBAR"), (*_PREPOSITIONAL, "ADJP", "ADVP")
    preposition = first_of(children, ("IN", "TO", "VBG", "VBN", "RP"))
    after = [child for child in children if preposition is None or child.first > preposition.first]
    head = first_of(after, *complements) or first_word(children[::-1])
    is_clause = head.label in (*_CLAUSES, "SBAR")
    for child in children:
        if child.first < head.first and not child.children and not child.is_punctuation:
            child.word.upos = "SCONJ" if is_clause else "ADP"
            attach(child, head, "mark" if is_clause else "case")
    return attach_rest(children, head, lambda child: _RELATION_TO_NOUN.get(child.label, "dep"))


def _verb_phrase(children: list[Node]) -> Node:
    verb = first_of(children, _VERBS, ("VP",)) or first_word(children)
    after = [child for child in children if child.first > verb.first]
    main = first_of(after, ("VP",))
    if main and (verb.label in ("MD", "TO") or verb.word.text in _AUXILIARIES):
        _attach_auxiliary(verb, main)
        return attach_rest(children, main, _relation_to_predicate)
    predicate = first_of(after, ("NP", "ADJP", "UCP"), ("PP",)) if verb.word.text in penn.BE else None
    if predicate and predicate.label == "NP" and _is_existential(verb):
        attach(predicate, verb, "nsubj")
        return attach_rest(children, verb, _relation_to_predicate)
    if predicate:
        verb.word.upos = "AUX"
        attach(verb, predicate, "cop")
        return attach_rest(children, predicate, _relation_to_predicate)
    _attach_complements(verb, after)
    return attach_rest(children, verb, _relation_to_predicate)


def _is_existential(verb: Node) -> bool:
    """Tell whether only verbs and adverbs stand between "there" and this one."""
    word = verb.word.previous
    while word and word.tag in (*_VERBS, "RB"):
        word = word.previous
    return word is not None and word.tag == "EX"


def _attach_auxiliary(verb: Node, main: Node) -> None:
    if verb.label == "TO":
        attach(verb, main, "mark")
        return
    is_perfect = verb.word.text in penn.HAVE or main.word.dependent("aux:pass", "cop") is not None
    is_passive = main.word.tag == "VBN" and verb.label != "MD" and not is_perfect
    if is_passive:
        main.word.add_features(Voice="Pass")
    verb.word.upos = "AUX"
    attach(verb, main, "aux:pass" if is_passive else "aux")


def _attach_complements(verb: Node, after: list[Node]) -> None:
    objects = [child for child in after if child.label == "NP" and child.word.text not in _TIME_NOUNS][:2]
    for child in objects:
        attach(child, verb, "obj" if child is objects[-1] else "iobj")
    for child in after:
        if child.label == "S" and not _raise_subject(child, verb):
            attach(child, verb, "ccomp" if _subject(child) else "xcomp")
        elif child.label in ("ADJP", "VP"):
            attach(child, verb, "xcomp")
        elif child.label in ("SQ", "SBARQ") or (child.label == "SBAR" and _is_complement(child)):
            attach(child, verb, "ccomp")


def _raise_subject(clause: Node, verb: Node) -> bool:
    """In "she wants him to go" and "she finds him dull", UD makes "him" the object of the first verb."""
    subject = _subject(clause)
    verbs = (clause.word, *(word for word in clause.word.dependents if word.deprel.startswith(("aux", "cop"))))
    if subject is None or verb.word.dependent("obj") or any(w.feats.get("VerbForm") == "Fin" for w in verbs):
        return False
    clause.word.dependents.remove(subject.word)
    attach(subject, verb, "obj")
    attach(clause, verb, "xcomp")
    return True


def _subject(clause: Node) -> Node | None:
    subject = clause.word.dependent("nsubj", "nsubj:pass", "expl")
    return next((child for child in clause.children if child.word is subject), None)


def _is_complement(clause: Node) -> bool:
    opener = clause.children[0]
    return opener.label in (*_CLAUSES, "WHNP") or opener.word.text in _COMPLEMENTISERS


def _clause(children: list[Node]) -> Node:
    predicate = first_of(children, ("VP",))
    verb = first_of(children, _VERBS)
    if predicate is None and verb is None and (clause := first_of(children, _CLAUSES)):
        return attach_rest(children, clause, lambda c: "parataxis" if c.label == "S" else _relation_to_predicate(c))
    head = predicate or first_of(reversed(children), ("ADJP", "NP", "PP")) or verb or first_word(children)
    nouns = [child for child in children if child.label == "NP" and child is not head]
    if verb and verb is not head:
        if predicate:
            _attach_auxiliary(verb, predicate)
        elif nouns:
            verb.word.upos = "AUX"
            attach(verb, head, "cop")
        else:
            head, nouns = verb, [child for child in children if child.label == "NP"]
    before = [noun for noun in nouns if noun.first < head.first]
    if nouns:
        _attach_subject(before[-1] if before else nouns[0], head)
    for child in children:
        if child.label in ("S", "SBAR") and child.first < head.first:
            attach(child, head, _relation_of_fronted(child, has_subject=bool(nouns)))
    return attach_rest(children, head, _relation_to_predicate)


def _attach_subject(subject: Node, predicate: Node) -> None:
    is_passive = predicate.word.dependent("aux:pass") is not None
    attach(subject, predicate, "expl" if subject.word.tag == "EX" else "nsubj:pass" if is_passive else "nsubj")


def _relation_of_fronted(clause: Node, *, has_subject: bool) -> str:
    if not has_subject and (clause.label == "S" or _is_complement(clause)):
        return "csubj"
    return "ccomp" if clause.label == "S" and _subject(clause) else "advcl"


def _subordinate_clause(children: list[Node]) -> Node:
    head = first_of(children, _CLAUSES, ("SBAR", "FRAG")) or first_word(children[::-1])
    for child in children:
        if child is head:
            continue
        if child.label == "WHNP" and head.word.dependent("nsubj", "nsubj:pass", "expl"):
            attach(child, head, "obl" if head.word.dependent("obj", "cop") else "obj")
        elif child.label == "WHNP":
            _attach_subject(child, head)
        elif child.label in ("IN", "DT"):
            child.word.upos, child.word.feats = "SCONJ", {}
            attach(child, head, "mark")
    return attach_rest(children, head, _relation_to_predicate)


GRAMMAR = Grammar(penn.knows, penn.describe, _join)
