"""The data that the page's script works on. Its size is capped, and the page says where a cap applies."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from coref_opt.analysis.choices import choices_of, is_ranked, score_name
from coref_opt.analysis.error_attribution import key_verdict
from coref_opt.analysis.profiles import Entry, Profile
from coref_opt.analysis.summary import Analysis
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem

MOST_LISTED = 5_000
MOST_TEXT_BYTES = 8_000_000
MOST_MENTIONS = 3_000
MOST_TOKENS = 30_000
MOST_LINKS = 2_000

ALONE = -1


def listed_profiles(analysis: Analysis) -> list[Profile]:
    """Return the documents of the page's table: first those with trouble, then by their largest gap."""

    def interest(profile: Profile) -> tuple[bool, float]:
        entries = profile.entries.values()
        has_trouble = profile.optimum is None or any(entry.cost is None for entry in entries)
        return has_trouble, max(entry.gap or 0 for entry in entries)

    return sorted(analysis.profiles, key=interest, reverse=True)[:MOST_LISTED]


def index_json(analysis: Analysis, profiles: Sequence[Profile]) -> str:
    tied = {document for ties in analysis.ties for document in ties.documents}
    documents = [
        {
            "id": profile.id,
            "mentions": profile.mentions,
            "optimum": profile.optimum,
            "isInfeasible": profile.is_infeasible,
            "hasTie": profile.id in tied,
            "best": profile.best,
            "verdict": key_verdict(profile),
            "entries": [_entry(entry) for entry in (*profile.entries.values(), profile.key) if entry],
        }
        for profile in profiles
    ]
    return _script_safe({"solvers": list(analysis.totals), "documents": documents})


def texts_json(comparison: ComparisonData, profiles: Sequence[Profile]) -> Iterator[str]:
    """Yield what the view of each document needs, until the page is full."""
    room = MOST_TEXT_BYTES
    for profile in profiles:
        text = _script_safe(_view(comparison.problems[profile.id], comparison.documents[profile.id]))
        room -= len(text)
        if room < 0:
            return
        yield text


def _entry(entry: Entry) -> list[Any]:
    conll = None if entry.conll is None else round(100 * entry.conll, 2)
    return [entry.status, entry.cost, entry.gap, conll, entry.clustering]


def _view(problem: Problem, rows: Mapping[str, Row]) -> dict[str, Any]:
    """Clusterings come in the order of the entries: the solvers', then the key's."""
    clusterings = [row.clusters for row in rows.values()] + ([] if problem.gold is None else [problem.gold])
    missed = problem.missed_spans or ()
    labels = [None if each is None else _labels(each, problem.mentions + len(missed)) for each in clusterings]
    shown = _mentions_shown(problem)
    is_whole = shown == problem.mentions
    view: dict[str, Any] = {
        "shown": shown,
        "labels": [None if each is None else each[: None if is_whole else shown].tolist() for each in labels],
        "messages": [row.message for row in rows.values()],
        "score": score_name(problem),
    }
    if is_ranked(problem):
        view |= _choices(problem, labels, shown)
    else:
        view |= _contested(problem, [each for each in labels if each is not None], shown)
    if problem.sentences is None or problem.spans is None:
        texts = problem.texts or problem.names
        return view | {"texts": texts and texts[:shown]}
    spans = [*problem.spans[:shown], *(missed if is_whole else ())]
    sentences = _first_sentences(problem.sentences, MOST_TOKENS if is_whole else _end_of(spans))
    return view | {"spans": spans, "sentences": sentences}


def _labels(clusters: Sequence[Sequence[int]], size: int) -> Ints:
    labels = np.full(size, ALONE)
    for number, cluster in enumerate(cluster for cluster in clusters if len(cluster) > 1):
        labels[[mention for mention in cluster if mention < size]] = number
    return labels


def _mentions_shown(problem: Problem) -> int:
    shown = min(problem.mentions, MOST_MENTIONS)
    beyond = (number for number, spans in enumerate(problem.spans or ()) if _end_of([spans]) > MOST_TOKENS)
    return min(shown, next(beyond, shown))


def _end_of(mentions: Sequence[Sequence[Sequence[int]]]) -> int:
    return max((last + 1 for _, last in chain.from_iterable(mentions)), default=0)


def _first_sentences(sentences: Sequence[Sequence[str]], tokens: int) -> Iterator[Sequence[str]]:
    room = MOST_TOKENS
    for sentence in sentences:
        if MOST_TOKENS - room >= tokens:
            return
        yield sentence[:room]
        room -= len(sentence)


def _contested(problem: Problem, labels: list[Ints], shown: int) -> dict[str, Any]:
    """Return the priced pairs that some clusterings join and others do not, the weightiest first."""
    edges = problem.edges
    joiners = sum(((each[edges.left] == each[edges.right]) & (each[edges.left] != ALONE) for each in labels), 0)
    weight = edges.together - edges.apart
    contested = np.flatnonzero((joiners > 0) & (joiners < len(labels)) & (edges.together + edges.apart > 0))
    visible = contested[edges.right[contested] < shown]
    kept = visible[np.argsort(-np.abs(weight[visible]), kind="stable")[:MOST_LINKS]]
    columns = edges.left[kept], edges.right[kept], edges.strength[kept].round(3), weight[kept] / UNITS
    links = zip(*(column.tolist() for column in columns), strict=True)
    return {"links": list(links), "hasAllLinks": len(kept) == len(contested)}


def _choices(problem: Problem, labels: list[Ints | None], shown: int) -> dict[str, Any]:
    """Return the mentions that do not pay the same in all clusterings, with what each clustering gives them."""
    alone = ALONE - np.arange(problem.mentions)
    own = [None if each is None else each[: problem.mentions] for each in labels]
    sides = [None if each is None else choices_of(problem, np.where(each == ALONE, alone, each)) for each in own]
    contested = [m for m in range(problem.mentions) if len({side[m].regret for side in sides if side}) > 1]
    kept = [mention for mention in contested if mention < shown][:MOST_LINKS]
    choices = [
        [m, [side and (side[m].antecedent, side[m].score, side[m].regret / UNITS) for side in sides]] for m in kept
    ]
    return {"choices": choices, "hasAllLinks": len(kept) == len(contested)}


def _script_safe(content: Any) -> str:
    """Without a <, no text can end the script element that holds it."""
    return json.dumps(content, separators=(",", ":"), default=list).replace("<", r"\u003c")
