"""The data that the page's script works on. Its size is capped, and the page says where a cap applies."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from coref_opt.analysis.choices import Choice, choices_of, is_ranked, score_name
from coref_opt.analysis.error_attribution import key_verdict
from coref_opt.analysis.profiles import Entry, Profile
from coref_opt.analysis.summary import Analysis
from coref_opt.comparison.results import ComparisonData
from coref_opt.corpus.document import Spans
from coref_opt.plumbing.errors import printable
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status
from coref_opt.report.page_margins import least_margin, least_sure
from coref_opt.report.page_reasons import Remarks
from coref_opt.report.subject import solvers_that_miss

MOST_LISTED = 5_000
MOST_TEXT_BYTES = 8_000_000
MOST_MENTIONS = 3_000
MOST_TOKENS = 30_000
MOST_LINKS = 2_000


class _Differences(NamedTuple):
    data: dict[str, Any]
    against_scores: list[list[tuple[int, int]]]  # for each side, the pairs that need a reason


def listed_profiles(analysis: Analysis) -> list[Profile]:
    """Return the documents of the page's table: first those with trouble, then by their largest gap."""

    def interest(profile: Profile) -> tuple[bool, float]:
        entries = profile.entries.values()
        has_trouble = profile.optimum is None or any(entry.cost is None for entry in entries)
        return has_trouble, max(entry.gap or 0 for entry in entries)

    return sorted(analysis.profiles, key=interest, reverse=True)[:MOST_LISTED]


def index_json(comparison: ComparisonData, analysis: Analysis, profiles: Sequence[Profile]) -> str:
    documents = [
        {
            "id": profile.id,
            "label": printable(profile.id),
            "mentions": profile.mentions,
            "optimum": profile.optimum,
            "isInfeasible": profile.is_infeasible,
            "best": profile.best,
            "verdict": key_verdict(profile),
            "leastMargin": least_margin(comparison, profile),
            "entries": [_entry(entry) for entry in (*profile.entries.values(), profile.key) if entry],
        }
        for profile in profiles
    ]
    index = {"solvers": list(analysis.totals), "missing": solvers_that_miss(analysis), "documents": documents}
    return _script_safe(index)


def texts_json(comparison: ComparisonData, profiles: Sequence[Profile]) -> Iterator[str]:
    """Yield what the view of each document needs, until the page is full."""
    room = MOST_TEXT_BYTES
    for profile in profiles:
        if profile.batches > 1 and profile.mentions > MOST_MENTIONS:
            return  # The list of parts shows more of one large problem than its first mentions would.
        text = _script_safe(_view(comparison, profile))
        room -= len(text)
        if room < 0:
            return
        yield text


def _entry(entry: Entry) -> list[Any]:
    conll = None if entry.conll is None else round(100 * entry.conll, 2)
    return [entry.status, entry.cost, entry.gap, conll, entry.clustering]


def _view(comparison: ComparisonData, profile: Profile) -> dict[str, Any]:
    """Sides come in the order of the entries: the solvers', then the key's."""
    problem, rows = comparison.problems[profile.id], comparison.documents[profile.id].values()
    shown = _mentions_shown(problem)
    clusterings = [row.clusters for row in rows] + ([] if problem.gold is None else [problem.gold])
    labels = [None if each is None else _labels(each, problem.mentions) for each in clusterings]
    view, against_scores = (_choices if is_ranked(problem) else _contested)(problem, labels, shown)
    remarks = Remarks(problem, comparison.settings.exclusive_rule)
    entries = [entry for entry in (*profile.entries.values(), profile.key) if entry]
    distinct = {
        entry.clustering: (own, pairs) for entry, own, pairs in zip(entries, labels, against_scores, strict=True)
    }
    view |= {
        "shown": shown,
        "clusterings": {
            number: {"labels": own[:shown].tolist(), **remarks.on(own, pairs, shown)}
            for number, (own, pairs) in distinct.items()
            if own is not None
        },
        "phrases": list(remarks.phrases),
        "messages": [None if row.status == Status.INCONSISTENT else row.message for row in rows],
        "score": score_name(problem),
        **least_sure(comparison, profile, shown),
    }
    if problem.sentences is None or problem.spans is None:
        texts = problem.texts or problem.names
        return view | {"texts": texts and texts[:shown]}
    if shown < problem.mentions:
        spans = problem.spans[:shown]
        return view | {"spans": spans, "sentences": _first_sentences(problem.sentences, _end_of(spans))}
    beyond = [row.unpriced if row.solver in comparison.settings.answers else [] for row in rows]
    beyond += [] if problem.gold is None else [[list(entity) for entity in problem.gold if len(entity) > 1]]
    return view | _unpriced(problem, beyond) | {"sentences": _first_sentences(problem.sentences, MOST_TOKENS)}


def _labels(clusters: Sequence[Sequence[int]], mentions: int) -> Ints:
    """Label each of the problem's mentions with the first of its cluster."""
    first: dict[int, int] = {}
    for cluster in filter(None, clusters):
        first |= dict.fromkeys(cluster, min(cluster))
    return np.array([first.get(mention, mention) for mention in range(mentions)], np.int64)


def _unpriced(problem: Problem, sides: Sequence[list[list[int | Spans]] | None]) -> dict[str, Any]:
    """Number on the mentions that the problem lacks, and give each side's clusters of them, where these are known.

    A cluster is listed with just one of the problem's mentions, which stands for the rest.
    """
    own, missed = problem.spans or (), dict(enumerate(problem.missed_spans or (), problem.mentions))
    number_of: dict[Spans, int] = {}

    def numbered(cluster: Sequence[int | Spans]) -> list[int]:
        priced = [each for each in cluster if isinstance(each, int) and each < problem.mentions]
        spans = filter(None, (missed.get(each) if isinstance(each, int) else each for each in cluster))
        others = [number_of.setdefault(each, len(own) + len(number_of)) for each in spans]
        return others and priced[:1] + others

    clusters = [None if side is None else list(filter(None, map(numbered, side))) for side in sides]
    return {"unpriced": clusters, "spans": [*own, *number_of]}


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


def _contested(problem: Problem, labels: list[Ints | None], shown: int) -> _Differences:
    """Find the priced pairs that some clusterings join and others do not, the weightiest first."""
    edges = problem.edges
    joins = [each[edges.left] == each[edges.right] for each in labels if each is not None]
    joiners, weight = sum(joins, 0), edges.together - edges.apart
    contested = np.flatnonzero((joiners > 0) & (joiners < len(joins)) & (edges.together + edges.apart > 0))
    visible = contested[edges.right[contested] < shown]
    kept = visible[np.argsort(-np.abs(weight[visible]), kind="stable")[:MOST_LINKS]]
    columns = edges.left[kept], edges.right[kept], edges.strength[kept].round(3), weight[kept] / UNITS
    links = list(zip(*(column.tolist() for column in columns), strict=True))

    def against_scores(side: Ints) -> list[tuple[int, int]]:
        is_against = (side[edges.left[kept]] == side[edges.right[kept]]) != edges.is_link[kept]
        return [link[:2] for link in compress(links, is_against)]

    data = {"links": links, "hasAllLinks": len(kept) == len(contested), "unlistedCost": edges.unlisted / UNITS}
    return _Differences(data, [[] if each is None else against_scores(each) for each in labels])


def _choices(problem: Problem, labels: list[Ints | None], shown: int) -> _Differences:
    """Find the mentions that do not pay the same in all clusterings, with what each clustering gives them."""
    sides = [None if each is None else choices_of(problem, each) for each in labels]
    known = list(filter(None, sides))
    contested = [m for m in range(problem.mentions) if len({side[m].regret for side in known}) > 1]
    kept = [mention for mention in contested if mention < shown][:MOST_LINKS]
    choices = [
        [m, [side and (side[m].antecedent, side[m].score, side[m].regret / UNITS) for side in sides]] for m in kept
    ]

    def against_scores(side: list[Choice]) -> list[tuple[int, int]]:
        pairs = (
            (side[m].antecedent if other[m].antecedent is None else other[m].antecedent, m)
            for m in sorted(kept, key=lambda m: -side[m].regret)
            for other in known
            if other[m].regret < side[m].regret
        )
        return [(left, right) for left, right in dict.fromkeys(pairs) if left is not None]

    data = {"choices": choices, "hasAllLinks": len(kept) == len(contested)}
    return _Differences(data, [against_scores(side) if side else [] for side in sides])


def _script_safe(content: Any) -> str:
    """Without a <, no text can end the script element that holds it."""
    return json.dumps(content, separators=(",", ":"), default=list).replace("<", r"\u003c")
