"""OntoNotes as Hugging Face's `datasets` saves it: all parts of a file in one row, with an object for each sentence."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from coref_opt.corpus.json.texts import is_table_of
from coref_opt.plumbing.errors import InputError

_FIELDS_READ = ("part_id", "words", "speaker", "coref_spans")


def split_into_parts(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each part in e2e-coref's layout. Entities are numbered anew in each."""
    records = row["sentences"]
    if not all(isinstance(record, dict) and is_table_of([record.get("words")], str) for record in records):
        raise InputError("sentences must be a list of lists of words, or of objects with words and coref_spans")
    for number, group in groupby(records, lambda record: record.get("part_id")):
        part = list(group)
        yield {
            **{name: [record.get(name) for record in part] for name in part[0] if name not in _FIELDS_READ},
            **row,
            "part_id": number,
            "sentences": [record["words"] for record in part],
            "speakers": [[record.get("speaker")] * len(record["words"]) for record in part],
            **({"clusters": _clusters(part)} if any("coref_spans" in record for record in part) else {}),
        }


def _clusters(records: list[dict[str, Any]]) -> list[list[list[int]]]:
    clusters: dict[int, list[list[int]]] = {}
    start = 0
    for record in records:
        spans, words = record.get("coref_spans") or [], len(record["words"])
        if not is_table_of(spans, int):
            raise InputError("coref_spans must be a list of [entity, first, last] in whole numbers")
        for span in spans:
            if len(span) != 3 or not 0 <= span[1] <= span[2] < words:
                raise InputError(f"coref_spans: {span!s:.40} is not [entity, first, last] among {words} words")
            clusters.setdefault(span[0], []).append([start + span[1], start + span[2]])
        start += words
    return list(clusters.values())
