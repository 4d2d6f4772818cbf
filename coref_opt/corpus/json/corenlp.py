"""What CoreNLP writes with `-outputFormat json`: an object for each token, and the chains under `corefs`."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from coref_opt.plumbing.errors import InputError

_PLACE = ("sentNum", "startIndex", "endIndex")


def is_corenlp(fields: dict[str, Any]) -> bool:
    match fields.get("sentences"):
        case [{"tokens": [dict(), *_]} as first, *_]:
            return "words" not in first
    return False


def in_e2e_layout(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the words and the chains as e2e-coref has them. Tags and trees are not read."""
    sentences = list(map(_tokens, fields["sentences"]))
    converted = {name: value for name, value in fields.items() if name != "corefs"}
    # `word` has brackets and quotation marks as the Penn Treebank spells them.
    converted["sentences"] = [[token.get("originalText") or token["word"] for token in row] for row in sentences]
    converted["speakers"] = [[token.get("speaker") for token in row] for row in sentences]
    if fields.get("corefs") is not None:
        converted["clusters"] = _clusters(fields["corefs"], list(accumulate(map(len, sentences), initial=0)))
    if "docId" in fields:
        converted.setdefault("doc_id", fields["docId"])
    return converted


def _tokens(sentence: object) -> list[dict[str, Any]]:
    match sentence:
        case {"tokens": list(tokens)} if all(isinstance(token, dict) and "word" in token for token in tokens):
            return tokens
    raise InputError("each of CoreNLP's sentences must have tokens, which are objects with a word")


def _clusters(corefs: object, starts: list[int]) -> list[list[list[int]]]:
    if not isinstance(corefs, dict) or not all(isinstance(chain, list) for chain in corefs.values()):
        raise InputError("corefs must have a list of mentions for each chain")
    return [[_span(mention, starts) for mention in chain] for chain in corefs.values()]


def _span(mention: object, starts: list[int]) -> list[int]:
    """Return the first and last token in the document. `starts` has each sentence's first, and then their number."""
    if not isinstance(mention, dict) or any(type(mention.get(name)) is not int for name in _PLACE):
        raise InputError(f"corefs: each mention needs the whole numbers {', '.join(_PLACE)}")
    # All three count from 1, and the end lies past the mention.
    sentence, start, stop = (mention[name] - 1 for name in _PLACE)
    if not 0 <= sentence < len(starts) - 1 or not 0 <= start < stop <= starts[sentence + 1] - starts[sentence]:
        place = ", ".join(f"{name} {mention[name]}" for name in _PLACE)
        raise InputError(f"corefs: {place} lies outside the text; they count from 1, and the end is past the mention")
    return [starts[sentence] + start, starts[sentence] + stop - 1]
