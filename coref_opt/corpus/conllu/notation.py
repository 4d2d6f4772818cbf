"""Writing a document's coreference as attributes for the MISC column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import dropwhile, pairwise
from typing import NamedTuple

from coref_opt.corpus.conllu.brackets import BracketReader, id_field
from coref_opt.corpus.document import Document, Entity, Mention
from coref_opt.corpus.heads import find_head
from coref_opt.corpus.losses import Losses
from coref_opt.plumbing.errors import InputError

_IDS = ("eid", "GRP")


class _Part(NamedTuple):
    """One pair of brackets: what stands in the opening one, and in the closing one."""

    first: int
    last: int
    opening: str
    closing: str


def coreference_attributes(
    document: Document, fields: tuple[str, ...], ids: Mapping[str, str], losses: Losses
) -> dict[int, list[str]]:
    """Return the `Entity`, `Bridge` and `SplitAnte` attributes by token, with entities renamed by `ids`."""
    parts: list[_Part] = []
    for entity in document.entities:
        kept = _distinguishable(entity, losses)
        for mention, attributes in zip(entity.mentions, entity.attributes or [{}] * len(entity.mentions), strict=True):
            if mention in kept:
                values = _fitted(attributes, fields, losses)
                # udapi takes a missing head, but not an empty one before another field.
                is_last = not any(map(values.get, [*dropwhile("head".__ne__, fields)][1:]))
                values["head"] = "" if is_last and _is_left_unnamed(mention, document) else _head_place(mention)
                parts += _parts(mention, ids[entity.id], values, fields)
    by_token = defaultdict(list, {token: [f"Entity={text}"] for token, text in _brackets(parts).items()})
    links = defaultdict(list)
    for link in document.links:
        if link.antecedent in ids and link.anaphor in ids:
            relation = f":{link.relation}" if link.relation else ""
            links[link.token, link.kind].append(f"{ids[link.antecedent]}<{ids[link.anaphor]}{relation}")
        else:
            losses.change("links to entities without mentions; they are left out")
    for (token, kind), texts in links.items():
        by_token[token].append(f"{kind}={','.join(texts)}")
    return by_token


def _fitted(attributes: Mapping[str, str], fields: tuple[str, ...], losses: Losses) -> dict[str, str]:
    """Move attributes for which the file's layout has no field to `other`, where CorefUD keeps such ones."""
    fitted = {name: value for name, value in attributes.items() if name in fields}
    extra = {name: value for name, value in attributes.items() if value and name not in (*fields, *_IDS)}
    if extra and "other" in fields:
        pairs = [f"{name}:{value.replace(',', '%2C')}" for name, value in extra.items() if name != "head"]
        fitted["other"] = ",".join(filter(None, [fitted.get("other"), *pairs]))
    else:
        losses.leave_out({f"the mention attribute {name}": value for name, value in extra.items()})
    return fitted


def _is_left_unnamed(mention: Mention, document: Document) -> bool:
    """The CorefUD scorer takes the first word for an unnamed head, so a response must not name what its key does not.

    udapi fails on some discontinuous mentions without a head.
    """
    is_withheld = document.source is not None and document.source.withholds_heads and len(mention.spans) == 1
    return is_withheld and mention.head == find_head(document.tokens, mention.spans)


def _head_place(mention: Mention) -> str:
    return str(sum(min(last, mention.head) - first + 1 for first, last in mention.spans if first <= mention.head))


def _parts(mention: Mention, entity: str, attributes: dict[str, str], fields: tuple[str, ...]) -> Iterator[_Part]:
    for number, (first, last) in enumerate(mention.spans, 1):
        name = f"{entity}[{number}/{len(mention.spans)}]" if len(mention.spans) > 1 else entity
        values = {**attributes, id_field(fields): name}
        texts = [values.get(field, "").replace("-", "%2D") for field in fields[:-1]]
        yield _Part(first, last, "-".join([*texts, values.get(fields[-1], "")]).rstrip("-"), name)


def _brackets(parts: list[_Part]) -> dict[int, str]:
    """Return each token's brackets in CorefUD's order: those that close, those that open, one-word ones."""
    parts = sorted(parts, key=lambda part: (part.first, -part.last))
    opening: defaultdict[int, str] = defaultdict(str)
    single: defaultdict[int, str] = defaultdict(str)
    closing: defaultdict[int, str] = defaultdict(str)
    for part in parts:
        if part.first == part.last:
            single[part.first] += f"({part.opening})"
        else:
            opening[part.first] += f"({part.opening}"
            closing[part.last] = f"{part.closing}){closing[part.last]}"
    # Where nothing opens, one-word mentions come first: they are nested in the mentions that close.
    return {
        token: closing[token] + opening[token] + single[token] if opening[token] else single[token] + closing[token]
        for token in sorted({*opening, *single, *closing})
    }


def _distinguishable(entity: Entity, losses: Losses) -> set[Mention]:
    """Return the mentions that read back as they are. Brackets of one entity can pair up in one way only."""
    mentions = sorted(entity.mentions)
    if all(left.spans[-1][1] < right.spans[0][0] for left, right in pairwise(mentions)) or _read_back(mentions):
        return set(mentions)
    kept: list[Mention] = []
    for mention in mentions:
        if _read_back([*kept, mention]):
            kept.append(mention)
        else:
            losses.change("crossing mentions of one entity; the later is left out")
    return set(kept)


def _read_back(mentions: list[Mention]) -> bool:
    fields = ("eid", "number")
    written = {str(number): mention for number, mention in enumerate(mentions)}
    parts = [part for number, m in written.items() for part in _parts(m, "e", {"number": number}, fields)]
    reader = BracketReader(fields, "")
    try:
        for token, text in _brackets(parts).items():
            reader.read(f"Entity={text}", token, 0)
    except InputError:
        return False
    found = {listed.attributes["number"]: listed.spans for listed in reader.mentions}
    return found == {number: mention.spans for number, mention in written.items()}
