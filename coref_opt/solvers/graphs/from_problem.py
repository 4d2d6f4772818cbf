"""From a problem to its graph, and from a solution of the graph back to clusters.

A *component* here is a set of mentions that links, must-links and needs connect. Some optimum has no cluster that
spans two, so the graph leaves out the pairs between components. Two mentions that disagree get a forbidden edge,
and an unlisted pair that has a cost gets a negative one. Both kinds are *written out* only in the smaller components.

A *link* is a pair whose score favours coreference. A *need* asks that a mention share its cluster with one of its
*candidates*. A pair without a score is *unlisted*, and two mentions *disagree* if an attribute keeps them apart.
`merged_into` is the solution, as a union–find forest over the mentions, in which the nodes go by their `names`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Agreement, Constraints, Edges, Ints, Needs
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph
from coref_opt.solvers.graphs.regrouping import contract
from coref_opt.solvers.primitives import NONE, disagree, filled, flatten, group_by, identity, incidence_of_ends, unite

# Pairs that are written out at the start. If a document has more, its largest components are left out.
_PAIRS_WRITTEN_OUT = 500_000
_PAIRS_PER_MENTION = 50
_MOST_MEMBERS = 2**12


class _EdgeList(NamedTuple):
    """Room for edges: edge k joins ends[2k] and ends[2k + 1]."""

    ends: Ints
    weights: Ints


@kernel
def graph_of(mentions: int, edges: Edges, constraints: Constraints, exclusive: Ints) -> tuple[Graph, Ints, int, bool]:
    """Return the graph with must-links contracted, its `merged_into`, and the cost of its singletons.

    The cost is FORBIDDEN if the must-links break a constraint. The last value tells whether the graph is
    *complete*: whether all is written out that could matter. `exclusive` stands in for the problem's own.
    """
    listed, is_complete = _list_edges(mentions, edges, constraints, exclusive)
    starts, edge_of_arc, neighbours = incidence_of_ends(mentions, listed.ends)
    weights = np.empty(len(neighbours), np.int64)
    for arc in range(len(neighbours)):
        weights[arc] = listed.weights[edge_of_arc[arc]]
    need_starts, candidates = _needs_by_mention(mentions, edges, constraints.needs)
    of_mentions = Graph(identity(mentions), starts, neighbours, weights, need_starts, candidates)

    joined = identity(mentions)
    _unite_must_links(joined, constraints.must_link)
    merged_into = identity(mentions)
    graph, gain = contract(of_mentions, joined, merged_into)

    cost_apart = 0
    for pair in range(len(edges.apart)):
        cost_apart += edges.apart[pair]
    cost = FORBIDDEN if gain == FORBIDDEN else cost_apart - gain
    return graph, merged_into, cost, is_complete


@kernel
def connected_within(merged_into: Ints, edges: Edges, constraints: Constraints) -> Ints:
    """Label the parts of each cluster of the forest `merged_into` that links, must-links and needs hold together.

    Parting the rest never costs more, and keeps the F-scores of equal costs from being arbitrary.
    """
    cluster_of = flatten(merged_into)
    parent = identity(len(merged_into))
    for pair in range(len(edges.left)):
        if edges.is_link[pair] and cluster_of[edges.left[pair]] == cluster_of[edges.right[pair]]:
            unite(parent, edges.left[pair], edges.right[pair])
    for pair in constraints.needs.edges:
        if cluster_of[edges.left[pair]] == cluster_of[edges.right[pair]]:
            unite(parent, edges.left[pair], edges.right[pair])
    _unite_must_links(parent, constraints.must_link)
    return flatten(parent)


@kernel
def largest_written_out(starts: Ints) -> int:
    """Return the size up to which a component is written out. Components begin at `starts`.

    It is halved until the pairs to check fit a budget that is linear in the number of mentions.
    """
    mentions = starts[-1]
    budget = _PAIRS_WRITTEN_OUT + _PAIRS_PER_MENTION * mentions
    largest = _MOST_MEMBERS
    while _pairs_within(starts, largest) > budget:
        largest //= 2
    return largest


@in_place
def _unite_must_links(parent: Ints, must_link: Ints) -> None:
    """Unite the two mentions of each must-link in a union–find forest."""
    for pair in range(len(must_link)):
        unite(parent, must_link[pair, 0], must_link[pair, 1])


@in_place
def _pairs_within(starts: Ints, largest: int) -> int:
    """Count the pairs within the components that have at most `largest` members. Components begin at `starts`."""
    pairs = 0
    for component in range(len(starts) - 1):
        size = starts[component + 1] - starts[component]
        if size <= largest:
            pairs += size * (size - 1) // 2
    return pairs


@inner
def _list_edges(mentions: int, edges: Edges, constraints: Constraints, exclusive: Ints) -> tuple[_EdgeList, bool]:
    """Return the edges within components, and whether no component was too large to be written out."""
    one_cluster = filled(mentions, 0)
    component_of = connected_within(one_cluster, edges, constraints)  # Its connected parts are the components.
    starts, members = group_by(component_of, mentions)
    has_attributes = len(constraints.agreement.value_set) > 0
    every_pair_matters = has_attributes or edges.unlisted > 0
    largest = largest_written_out(starts) if every_pair_matters else 0
    pairs_checked = _pairs_within(starts, largest)
    is_complete = not every_pair_matters or pairs_checked == _pairs_within(starts, mentions)

    room = len(edges.left) + len(exclusive) + pairs_checked
    listed = _EdgeList(np.empty(2 * room, np.int64), np.empty(room, np.int64))
    count = _list_scored_pairs(listed, edges, constraints.needs, component_of)
    for pair in range(len(exclusive)):
        i = exclusive[pair, 0]
        j = exclusive[pair, 1]
        if component_of[i] == component_of[j]:
            _put_edge(listed, count, i, j, FORBIDDEN)
            count += 1

    # In each component that is small enough, go through all pairs for disagreements and unlisted ones.
    edge_starts, by_left = group_by(edges.left, mentions)
    listed_with = filled(mentions, NONE)  # by mention: the last earlier one that was seen to have an edge to it
    for component in range(mentions):
        own = members[starts[component] : starts[component + 1]]
        if len(own) > largest:
            continue
        for place in range(len(own) - 1):
            mention = own[place]
            for pair in by_left[edge_starts[mention] : edge_starts[mention + 1]]:
                listed_with[edges.right[pair]] = mention
            count = _write_out(listed, count, mention, own[place + 1 :], constraints.agreement, edges, listed_with)
    return _EdgeList(listed.ends[: 2 * count], listed.weights[:count]), is_complete


@in_place
def _put_edge(listed: _EdgeList, place: int, i: int, j: int, weight: int) -> None:
    """Write the edge between i and j at this place of the list."""
    listed.ends[2 * place] = i
    listed.ends[2 * place + 1] = j
    listed.weights[place] = weight


@inner
def _list_scored_pairs(listed: _EdgeList, edges: Edges, needs: Needs, component_of: Ints) -> int:
    """Begin the list with the scored pairs within components that have a weight or can meet a need. Count them."""
    can_meet_need = filled(len(edges.left), 0)
    for pair in needs.edges:
        can_meet_need[pair] = True
    count = 0
    for pair in range(len(edges.left)):
        i = edges.left[pair]
        j = edges.right[pair]
        weight = edges.apart[pair] - edges.together[pair]
        matters = weight != 0 or can_meet_need[pair] != 0
        if matters and component_of[i] == component_of[j]:
            _put_edge(listed, count, i, j, weight)
            count += 1
    return count


@in_place
def _write_out(
    listed: _EdgeList, count: int, mention: int, later: Ints, agreement: Agreement, edges: Edges, listed_with: Ints
) -> int:
    """After the `count` edges so far, list the mention's disagreements and unlisted pairs. Return the new count.

    Its pairs with the `later` mentions are checked. One of these has a score with it if its `listed_with` is `mention`.
    """
    for other in later:
        if disagree(agreement, mention, other):
            _put_edge(listed, count, mention, other, FORBIDDEN)
            count += 1
        elif edges.unlisted > 0 and listed_with[other] != mention:
            _put_edge(listed, count, mention, other, -edges.unlisted)
            count += 1
    return count


@inner
def _needs_by_mention(mentions: int, edges: Edges, needs: Needs) -> tuple[Ints, Ints]:
    """Return the needs as a graph holds them: its `need_starts` and its `candidates`."""
    # In the problem's order: each need's candidates, then END, and beside each entry the mention that has the need.
    size = len(needs.edges) + len(needs.mentions)
    entries = filled(size, END)
    owners = filled(size, 0)
    place = 0
    for need in range(len(needs.mentions)):
        mention = needs.mentions[need]
        for pair in needs.edges[needs.starts[need] : needs.starts[need + 1]]:
            entries[place] = edges.left[pair] + edges.right[pair] - mention  # the pair's other end
            owners[place] = mention
            place += 1
        owners[place] = mention
        place += 1

    need_starts, order = group_by(owners, mentions)
    candidates = filled(size, END)
    for entry in range(size):
        candidates[entry] = entries[order[entry]]
    return need_starts, candidates
