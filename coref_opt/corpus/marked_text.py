"""The plain text of the CRAC shared task: a document a line, with marks such as `The|[e1 weaver|e1]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from coref_opt.corpus.document import Document, Sentence, Source, Token
from coref_opt.corpus.entities import Listed, gather_entities
from coref_opt.corpus.limits import MAX_NESTING
from coref_opt.corpus.naming import default_id
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, filled_lines

FORMAT = "marked text"

_MAX_LINES_SEARCHED = 100
_EMPTY_NODE = "##"
_MARK = re.compile(r"(\[?)([a-z]{0,9}[0-9]{1,9})(\]?)")
_SIGN_OF_MARK = re.compile(r"\|(\[e[0-9]|e[0-9]+\])")
_MEANT_AS_MARKS = re.compile(r"\[[a-z]*[0-9]|[0-9]\]|^e[0-9]+$")


def is_marked_text(path: AnyPath) -> bool:
    return any(_SIGN_OF_MARK.search(line) for _, line in islice(filled_lines(path, quiet=True), _MAX_LINES_SEARCHED))


def read_marked_text(path: AnyPath) -> Iterator[Document]:
    """Yield a document of one sentence for each line."""
    for position, (line, text) in enumerate(filled_lines(path)):
        try:
            tokens, mentions = _read_line(text, line)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        name = default_id(path, position)
        entities = gather_entities(mentions, tokens, name, path)
        source = Source(str(path), line, FORMAT, (), is_named=False)
        yield Document(name, tokens, (Sentence(0, len(tokens)),), entities, source=source)


def _read_line(text: str, line: int) -> tuple[tuple[Token, ...], list[Listed]]:
    tokens: list[Token] = []
    mentions: list[Listed] = []
    unclosed: list[Listed] = []
    # Other blanks, such as the one that does not break, stand inside words.
    for token, word in enumerate(re.split(r"[ \t]+", text)):
        form, marks = _split_word(word, token)
        is_empty = form.startswith(_EMPTY_NODE)
        tokens.append(Token(form.removeprefix(_EMPTY_NODE) or "_", is_empty=is_empty))
        # A word's marks come in any order, and none closes what another opens.
        for opens, entity, closes in sorted(marks):
            if opens:
                mentions.append(Listed(entity, ((token, token),), line))
                unclosed += [] if closes else mentions[-1:]
            elif mention := next((other for other in reversed(unclosed) if other.entity == entity), None):
                mention.spans = ((mention.spans[0][0], token),)
                unclosed = [other for other in unclosed if other is not mention]
            else:
                raise InputError(f"token {token}: a mention of entity {entity} is closed but was never opened")
            if len(unclosed) > MAX_NESTING:
                raise InputError(f"more than {MAX_NESTING:,} mentions are open at once")
    if unclosed:
        raise InputError(f"token {unclosed[0].spans[0][0]}: a mention of entity {unclosed[0].entity} is never closed")
    return tuple(tokens), mentions


def _split_word(word: str, token: int) -> tuple[str, list[tuple[str, ...]]]:
    form, bar, tail = word.rpartition("|")
    if not bar or not _MEANT_AS_MARKS.search(tail):
        return word, []
    marks = [match.groups() for text in tail.split(",") if (match := _MARK.fullmatch(text)) and (match[1] or match[3])]
    if not form or len(marks) <= tail.count(",") or _SIGN_OF_MARK.search(form):
        raise InputError(f"token {token}: {word[:60]!r} is not a word with marks, such as her|[e1],[e2 or loom|e2]")
    return form, marks
