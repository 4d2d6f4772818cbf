"""Problems to and from networkx graphs."""

from __future__ import annotations

from typing import Any

import networkx as nx

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import KEYWORDS, Problem

_SCORES = {"pairs": "p", "logits": "logit", "weights": "weight"}
_MARKS = ("exclusive", "must_link")


def to_networkx(problem: Problem) -> Any:
    """Return `problem` as a networkx graph whose nodes are the mentions' names, or else their numbers.

    An edge has `p`, `logit` or `weight`, `exclusive=True`, `must_link=True`, or several of them. The other fields are
    attributes of the graph.
    """
    fields = {**problem.fields(), "objective": problem.objective, "threshold": problem.threshold}
    graph = nx.empty_graph(fields.pop("mentions"))
    for field, attribute in _SCORES.items():
        graph.add_weighted_edges_from(fields.pop(field, ()), weight=attribute)
    for mark in _MARKS:
        graph.add_edges_from(fields.pop(mark, ()), **{mark: True})
    names = fields.pop("names", None)
    graph.graph.update(fields)
    return graph if names is None else nx.relabel_nodes(graph, dict(enumerate(names)))


def from_networkx(graph: Any) -> Problem:
    """Return the problem of a networkx `graph`, whose edges have `p`, `logit` or `weight`, `exclusive` or `must_link`.

    Nodes that are the numbers from 0 keep their numbers. Others are numbered in the graph's own order, and
    become its `names`, as strings.
    """
    is_numbered = set(graph) == set(range(len(graph)))
    number_of = {node: node if is_numbered else number for number, node in enumerate(graph)}
    listed: dict[str, list[tuple[Any, ...]]] = {field: [] for field in (*_SCORES, *_MARKS)}
    for first, second, attributes in graph.edges(data=True):
        if attributes.keys().isdisjoint([*_SCORES.values(), *_MARKS]):
            raise InputError(f"the edge {first!r}–{second!r} has none of p, logit, weight, exclusive and must_link")
        pair = number_of[first], number_of[second]
        for field, attribute in _SCORES.items():
            if attribute in attributes:
                listed[field].append((*pair, attributes[attribute]))
        for mark in _MARKS:
            if attributes.get(mark):
                listed[mark].append(pair)
    used = [field for field in _SCORES if listed[field]] or ["pairs"]
    if len(used) > 1:
        raise InputError(f"the edges mix {' and '.join(_SCORES[field] for field in used)}; use one of them")
    listed = {field: listed[field] for field in (*used, *_MARKS)}
    keywords = {name: value for name, value in graph.graph.items() if name in KEYWORDS}
    if not is_numbered:
        names = [str(node) for node in graph]
        if len(set(names)) < len(names):  # as with the nodes 1 and "1"
            names = [f"{name}#{number}" for number, name in enumerate(names)]
        keywords.setdefault("names", names)
    return Problem(**{**keywords, **listed, "mentions": len(graph)})
