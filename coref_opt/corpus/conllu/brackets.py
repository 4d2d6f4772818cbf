"""Reading the coreference attributes of the MISC column: `Entity`, `Bridge`, `SplitAnte` and Stanza's chains."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from coref_opt.corpus.conllu.stanza import CHAIN_ATTRIBUTES, read_chains
from coref_opt.corpus.document import Link, Spans
from coref_opt.corpus.entities import Listed
from coref_opt.corpus.limits import MAX_ID_CHARACTERS, MAX_NESTING, is_number
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath

DEFAULT_FIELDS = ("eid", "etype", "head", "other")
COREFERENCE_ATTRIBUTES = ("Entity=", "Bridge=", "SplitAnte=", "Split=", *CHAIN_ATTRIBUTES)

_NOTICED = (*COREFERENCE_ATTRIBUTES, "ClusterId")
_INITIALS = frozenset(name[0] for name in _NOTICED)
_BRACKET = re.compile(r"(\(?)([^()]*)(\)?)")
_PART = re.compile(r"([^\[\]]+)\[([0-9]{1,9})/([0-9]{1,9})\]")
_LINK = re.compile(r"([^<:]+)<([^<:]+)(?::(.*))?")


def id_field(fields: tuple[str, ...]) -> str:
    """Return the field that holds an entity's id. An `eid` is unique in its file, a `GRP` in its document."""
    return "eid" if "eid" in fields else "GRP"


class _Unfinished(Struct):
    """A mention of which `begun` parts have been opened so far."""

    mention: Listed
    parts: int
    begun: int = 0
    open_at: int | None = None


class BracketReader:
    """Collects the mentions and links of one document, token by token. Without `fields`, the default holds."""

    def __init__(self, fields: tuple[str, ...], path: AnyPath) -> None:
        self.mentions: list[Listed] = []
        self.links: list[Link] = []
        self._is_declared = bool(fields)
        self._fields = fields or DEFAULT_FIELDS
        self._id_field = id_field(self._fields)
        self._path = path
        self._line = 0
        self._unfinished: list[_Unfinished] = []
        self._chains: list[tuple[int, int, str]] = []

    def read(self, misc: str, token: int, line: int) -> None:
        self._line = line
        for attribute in map(str.strip, misc.split("|")):
            if attribute[:1] in _INITIALS and attribute.startswith(_NOTICED):
                name, _, value = attribute.partition("=")
                if name == "Entity":
                    self._read_brackets(value, token)
                elif attribute.startswith(CHAIN_ATTRIBUTES):
                    self._chains.append((token, line, value))
                elif name.startswith("ClusterId"):
                    raise self._error(
                        "ClusterId is the notation of CorefUD 0.x; only Entity=, the notation from 1.0 on, is read"
                    )
                else:
                    self.links.extend(self._read_links(name, value, token))

    def finish(self) -> None:
        """Add Stanza's mentions, and refuse a document that ends inside a mention."""
        if self._chains:
            if self.mentions:
                cause = "the document has both Entity= and Stanza's chains: remove those that are not meant"
                raise InputError(cause, self._path, self._chains[0][1])
            self.mentions = read_chains(self._chains, self._path)
        if self._unfinished:
            first = self._unfinished[0]
            fault = f"lacks part {first.begun + 1} of {first.parts}" if first.open_at is None else "is never closed"
            raise InputError(f"a mention of entity {first.mention.entity} {fault}", self._path, first.mention.line)

    def _read_brackets(self, value: str, token: int) -> None:
        # The pattern's last match is the empty one at the end of the value.
        for opens, content, closes in _BRACKET.findall(value)[:-1]:
            if not content or not (opens or closes):
                raise self._error(f"Entity={value[:60]} is not a row of brackets such as (e1-person or e1)")
            if opens:
                unfinished = self._open(content, token)
            if closes:
                self._close(unfinished if opens else self._find_open(content), token)

    def _open(self, content: str, token: int) -> _Unfinished:
        attributes = self._attributes(content)
        if not self._is_declared and not _fits_default(attributes):
            layout = "-".join(DEFAULT_FIELDS)
            raise self._error(f"({content[:60]} is not {layout}: name its fields in a comment, # global.Entity = ...")
        entity, part, parts = self._split_id(attributes.get(self._id_field, ""))
        if part == 1:
            unfinished = _Unfinished(Listed(entity, (), self._line, None, attributes), parts)
            self.mentions.append(unfinished.mention)
            self._unfinished.append(unfinished)
            if len(self._unfinished) > MAX_NESTING:
                raise self._error(f"more than {MAX_NESTING:,} mentions are open at once")
        else:
            unfinished = self._find_interrupted(entity, part, parts)
            # The last part has the last word on the head.
            unfinished.mention.attributes = {**unfinished.mention.attributes, **attributes}
        unfinished.begun, unfinished.open_at = part, token
        return unfinished

    def _close(self, unfinished: _Unfinished, token: int) -> None:
        mention = unfinished.mention
        assert unfinished.open_at is not None
        mention.spans = _extended(mention.spans, unfinished.open_at, token)
        unfinished.open_at = None
        if unfinished.begun == unfinished.parts:
            self._unfinished = [other for other in self._unfinished if other is not unfinished]
            if position := mention.attributes.get("head"):
                mention.head = self._head(mention, position)

    def _attributes(self, content: str) -> dict[str, str]:
        return dict(zip(self._fields, content.split("-", len(self._fields) - 1), strict=False))

    def _split_id(self, text: str) -> tuple[str, int, int]:
        """Split `e5[1/2]` into entity, part and number of parts."""
        if len(text) > MAX_ID_CHARACTERS:
            raise self._error(f"an entity id is longer than {MAX_ID_CHARACTERS} characters")
        if text and "[" not in text:
            return text, 1, 1
        match = _PART.fullmatch(text)
        if not match or not 1 <= int(match[2]) <= int(match[3]):
            raise self._error(f"{text[:60]!r} is not an entity id such as e1 or e1[1/2]")
        return match[1], int(match[2]), int(match[3])

    def _find_open(self, content: str) -> _Unfinished:
        # GUM up to 2.8 repeats all fields in the closing bracket.
        name = self._attributes(content).get(self._id_field, content) if "-" in content else content
        entity, part, parts = self._split_id(name)
        candidates = [
            other
            for other in self._unfinished
            if other.mention.entity == entity
            and other.open_at is not None
            and (parts == 1 or (other.begun, other.parts) == (part, parts))
        ]
        if not candidates:
            raise self._error(f"a mention of entity {name} is closed but was never opened")
        return max(reversed(candidates), key=lambda other: other.open_at or 0)

    def _find_interrupted(self, entity: str, part: int, parts: int) -> _Unfinished:
        for other in reversed(self._unfinished):
            if (other.mention.entity, other.begun, other.parts, other.open_at) == (entity, part - 1, parts, None):
                return other
        raise self._error(f"part {part} of {parts} of a mention of entity {entity} follows no part {part - 1}")

    def _head(self, mention: Listed, position: str) -> int:
        remaining = int(position) if is_number(position) else 0
        for first, last in mention.spans:
            if 0 < remaining <= last - first + 1:
                return first + remaining - 1
            remaining -= last - first + 1
        cause = f"the head {position[:20]!r} of a mention of entity {mention.entity} is not one of its words"
        raise InputError(cause, self._path, mention.line)

    def _read_links(self, name: str, value: str, token: int) -> Iterator[Link]:
        for text in value.split(","):
            match = _LINK.fullmatch(text)
            if not match:
                raise self._error(f"{name}={value[:60]} is not a list of links such as e1<e2")
            yield Link("Bridge" if name == "Bridge" else "SplitAnte", token, match[1], match[2], match[3] or "")

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self._path, self._line)


def _fits_default(attributes: dict[str, str]) -> bool:
    """Early GUM has `(person-1)` and no declaration; by the default, all its persons would be one entity."""
    return not is_number(attributes.get("etype", "")) and is_number(attributes.get("head") or "1")


def _extended(spans: Spans, first: int, last: int) -> Spans:
    """Add a part. Parts that touch are joined, so that the same words always give the same spans."""
    if spans and first <= spans[-1][1] + 1:
        return (*spans[:-1], (spans[-1][0], last))
    return (*spans, (first, last))
