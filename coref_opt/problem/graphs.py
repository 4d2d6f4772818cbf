"""Problems to and from networkx graphs."""

from __future__ import annotations

from typing import Any

import networkx as nx

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import KEYWORDS, Problem

_SCORES = {"pairs": "p", "logits": "logit", "weights": "weight"}  # each field's edge attribute
_MARKS = ("exclusive", "must_link")  # fields and edge attributes alike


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
    if names is None:
        return graph
    return nx.relabel_nodes(graph, dict(enumerate(names)))


def from_networkx(graph: Any) -> Problem:
    """Return the problem of a networkx `graph`, whose edges have `p`, `logit` or `weight`, `exclusive` or `must_link`.

    Nodes that are the numbers from 0 keep their numbers. Others are numbered in the graph's own order, and
    become its `names`, as strings.
    """
    is_numbered = set(graph) == set(range(len(graph)))
    in_order = range(len(graph)) if is_numbered else list(graph)
    number_of = {node: number for number, node in enumerate(in_order)}

    keywords = {name: value for name, value in graph.graph.items() if name in KEYWORDS}
    keywords["mentions"] = len(graph)
    keywords.update(_edge_fields(graph, number_of))
    if not is_numbered:
        keywords.setdefault("names", _node_names(graph))
    return Problem(**keywords)


def _edge_fields(graph: Any, number_of: dict[Any, int]) -> dict[str, list[tuple[Any, ...]]]:
    """Return what the edges say, as keywords of `Problem`: one kind of score, `exclusive` and `must_link`."""
    scores: dict[str, list[tuple[Any, ...]]] = {field: [] for field in _SCORES}
    marked: dict[str, list[tuple[Any, ...]]] = {mark: [] for mark in _MARKS}
    known_attributes = [*_SCORES.values(), *_MARKS]
    for first, second, attributes in graph.edges(data=True):
        if attributes.keys().isdisjoint(known_attributes):
            raise InputError(f"the edge {first!r}–{second!r} has none of p, logit, weight, exclusive and must_link")
        pair = (number_of[first], number_of[second])
        for field, attribute in _SCORES.items():
            if attribute in attributes:
                scores[field].append((*pair, attributes[attribute]))
        for mark in _MARKS:
            if attributes.get(mark):
                marked[mark].append(pair)

    used = [field for field, rows in scores.items() if rows]
    if len(used) > 1:
        mixed = " and ".join(_SCORES[field] for field in used)
        raise InputError(f"the edges mix {mixed}; use one of them")
    score_field = used[0] if used else "pairs"
    return {score_field: scores[score_field], **marked}


def _node_names(graph: Any) -> list[str]:
    """Return the nodes as strings, with their numbers if that alone tells them apart, as with 1 and "1"."""
    names = [str(node) for node in graph]
    if len(set(names)) < len(names):
        return [f"{name}#{number}" for number, name in enumerate(names)]
    return names
