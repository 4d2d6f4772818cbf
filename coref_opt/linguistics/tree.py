"""A document's dependency trees, indexed for the questions that coreference asks of them."""

from __future__ import annotations

from collections.abc import Iterator

from coref_opt.corpus.document import NO_HEAD, Document, Spans

NOMINAL_TAGS = frozenset({"NOUN", "PROPN", "PRON"})

_CLAUSAL_RELATIONS = frozenset({"ccomp", "xcomp", "csubj", "advcl", "acl", "parataxis"})
_MARKS_OF_A_PREDICATE = frozenset({"nsubj", "csubj", "cop", "aux"})


class Tree:
    """Tokens are numbered over the document. Without syntax, each is a root of its own."""

    def __init__(self, document: Document) -> None:
        self.tokens = tokens = document.tokens
        self.relation = [token.deprel.partition(":")[0] for token in tokens]
        self.children: list[list[int]] = [[] for _ in tokens]
        for number, token in enumerate(tokens):
            if token.head != NO_HEAD:
                self.children[token.head].append(number)
        self.sentence_of = [
            number for number, sentence in enumerate(document.sentences) for _ in range(sentence.start, sentence.stop)
        ]
        self.is_quoted = _quoted_tokens(document)
        self._clause = self._clauses()

    def clause_of(self, token: int) -> int:
        """Return the predicate of the smallest clause that holds the token."""
        return self._clause[token]

    def dependents(self, token: int, *relations: str) -> list[int]:
        """Return the token's children that have one of these relations, subtypes aside."""
        return [child for child in self.children[token] if self.relation[child] in relations]

    def is_nominal_predicate(self, token: int) -> bool:
        """True of "doctor" in "she is a doctor", but not of "him" in "she is with him"."""
        if token == NO_HEAD or self.tokens[token].upos not in (*NOMINAL_TAGS, "NUM"):
            return False
        has_preposition = any(child < token for child in self.dependents(token, "case"))
        return bool(self.dependents(token, "cop")) and not has_preposition

    def subtree(self, token: int) -> Iterator[int]:
        """Yield the token and all below it, each after its head."""
        waiting = [token]
        while waiting:
            number = waiting.pop()
            yield number
            waiting.extend(self.children[number])

    def _clauses(self) -> list[int]:
        tokens, relation = self.tokens, self.relation
        predicates = {token.head for token, name in zip(tokens, relation, strict=True) if name in _MARKS_OF_A_PREDICATE}
        clause = list(range(len(tokens)))
        top_down = [number for number, token in enumerate(tokens) if token.head == NO_HEAD]
        for head in top_down:
            top_down += self.children[head]
            for child in self.children[head]:
                is_next_verb = relation[child] == "conj" and tokens[child].upos == "VERB"
                if not (is_next_verb or child in predicates or relation[child] in _CLAUSAL_RELATIONS):
                    clause[child] = clause[head]
        return clause


def tokens_of(spans: Spans) -> list[int]:
    return [token for first, last in spans for token in range(first, last + 1)]


_OPENING_QUOTES = frozenset({"``", "„", "‘"})
_CLOSING_QUOTES = frozenset({"''", "”", "’"})
# Straight quotes, and those that open in one language and close in another.
_EITHER_QUOTES = frozenset({'"', "“", "«", "»"})


def _quoted_tokens(document: Document) -> list[bool]:
    is_quoted = []
    opener = ""
    for token in document.tokens:
        form = token.form
        if form in _OPENING_QUOTES:
            opener = opener or form
        elif form in _CLOSING_QUOTES:
            # A lone ’ is as often an apostrophe, so it closes only what ‘ opened.
            opener = opener if form == "’" and opener != "‘" else ""
        elif form in _EITHER_QUOTES:
            # A quotation of several paragraphs repeats its opening mark.
            opener = form if not opener or form == opener != '"' else ""
        is_quoted.append(bool(opener))
    return is_quoted
