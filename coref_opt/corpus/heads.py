"""The head of a mention whose file names none."""

from __future__ import annotations

from collections.abc import Sequence

from coref_opt.corpus.tokens import NO_HEAD, Spans, Token

# What follows one of these in an English noun phrase modifies the head.
_OPENS_MODIFIER = frozenset(
    """, ( -LRB- -- — ; : of in on at with without from for to by about near who whom whose which that where
    when""".split()  # noqa: SIM905
)


def find_head(tokens: Sequence[Token], spans: Spans) -> int:
    """Return the mention's highest word in the tree or, without a tree, a guess from its words."""
    if spans[0][0] == spans[-1][1]:
        return spans[0][0]
    if not tokens[spans[0][0]].deprel and not tokens[spans[-1][1]].deprel:
        return _last_before_modifier(tokens, *spans[0])
    inside = {index for first, last in spans for index in range(first, last + 1)}
    tops = [index for index in inside if tokens[index].head not in inside]
    if len(tops) == 1:
        return tops[0]
    return min(tops, key=lambda top: (tokens[top].upos == "PUNCT", tokens[top].is_empty, _depth(tokens, top), top))


def _depth(tokens: Sequence[Token], index: int) -> int:
    depth = 0
    while (index := tokens[index].head) != NO_HEAD:
        depth += 1
    return depth


def _last_before_modifier(tokens: Sequence[Token], first: int, last: int) -> int:
    head = first
    while head < last and tokens[head + 1].form not in _OPENS_MODIFIER:
        head += 1
    while head > first and not _is_word(tokens[head].form):
        head -= 1
    return head


def _is_word(form: str) -> bool:
    return form.isalnum() or (any(map(str.isalnum, form)) and form not in ("'s", "’s"))
