"""From a problem to its graph, and from a solution of the graph back to clusters."""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Agreement, Constraints, Edges, Ints, Needs
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph, contract
from coref_opt.solvers.primitives import disagree, filled, flatten, group_by, identity, unite

# Pairs that are checked for disagreement at the start. If a document has more, its largest components are not.
_PAIRS_WRITTEN_OUT = 500_000
_PAIRS_PER_MENTION = 50
_MOST_MEMBERS = 2**12


@kernel
def graph_of(mentions: int, edges: Edges, constraints: Constraints, exclusive: Ints) -> tuple[Graph, Ints, int, bool]:
    """Return the graph with must-links contracted, its `merged_into`, and the cost of its singletons.

    The cost is FORBIDDEN if the must-links break a constraint. The last value tells whether every
    disagreement that could matter is an edge. `exclusive` stands in for the problem's own.
    """
    component = connected_within(filled(mentions, 0), edges, constraints)
    starts, members = group_by(component, mentions)
    value_set = constraints.agreement.value_set
    is_need_pair = filled(len(edges.left), 0)
    for pair in constraints.needs.edges:
        is_need_pair[pair] = 1
    largest = largest_written_out(starts) if len(value_set) else 0
    capacity = len(edges.left) + len(exclusive) + _pairs_within(starts, largest)
    is_complete = len(value_set) == 0 or _pairs_within(starts, largest) == _pairs_within(starts, mentions)
    ends, weights = np.empty(2 * capacity, np.int64), np.empty(capacity, np.int64)
    count, cost = _list_pairs(edges, exclusive, is_need_pair, component, ends, weights)
    count += _list_disagreements(constraints.agreement, starts, members, largest, ends[2 * count :], weights[count:])

    arc_starts, arcs = group_by(ends[: 2 * count], mentions)
    arc_weights = np.empty(2 * count, np.int64)
    for arc in range(2 * count):
        arc_weights[arc], arcs[arc] = weights[arcs[arc] // 2], ends[arcs[arc] ^ 1]
    need_starts, candidates = _needs_by_mention(mentions, edges, constraints.needs)
    joined, merged_into = identity(mentions), identity(mentions)
    for pair in range(len(constraints.must_link)):
        unite(joined, constraints.must_link[pair, 0], constraints.must_link[pair, 1])
    unmerged = Graph(identity(mentions), arc_starts, arcs, arc_weights, need_starts, candidates)
    graph, gain = contract(unmerged, joined, merged_into)
    return graph, merged_into, FORBIDDEN if gain == FORBIDDEN else cost - gain, is_complete


@kernel
def connected_within(merged_into: Ints, edges: Edges, constraints: Constraints) -> Ints:
    """Label the parts of each cluster that links, must-links and needs hold together.

    Parting the rest never costs more, and keeps the F-scores of equal costs from being arbitrary.
    """
    cluster_of, parent = flatten(merged_into), identity(len(merged_into))
    for pair in range(len(edges.left)):
        if edges.is_link[pair] and cluster_of[edges.left[pair]] == cluster_of[edges.right[pair]]:
            unite(parent, edges.left[pair], edges.right[pair])
    for pair in constraints.needs.edges:
        if cluster_of[edges.left[pair]] == cluster_of[edges.right[pair]]:
            unite(parent, edges.left[pair], edges.right[pair])
    for pair in range(len(constraints.must_link)):
        unite(parent, constraints.must_link[pair, 0], constraints.must_link[pair, 1])
    return flatten(parent)


@kernel
def largest_written_out(starts: Ints) -> int:
    """Return the size up to which a component's disagreements are all written out. Components begin at `starts`."""
    largest = _MOST_MEMBERS
    while _pairs_within(starts, largest) > _PAIRS_WRITTEN_OUT + _PAIRS_PER_MENTION * starts[-1]:
        largest //= 2
    return largest


@in_place
def _pairs_within(starts: Ints, largest: int) -> int:
    pairs = 0
    for first in range(len(starts) - 1):
        size = starts[first + 1] - starts[first]
        pairs += size * (size - 1) // 2 if size <= largest else 0
    return pairs


@in_place
def _list_pairs(
    edges: Edges, exclusive: Ints, is_need_pair: Ints, component: Ints, ends: Ints, weights: Ints
) -> tuple[int, int]:
    """List the pairs that matter within components. Return their number, and the cost of all singletons."""
    count = cost = 0
    for pair in range(len(edges.left)):
        i, j, weight = edges.left[pair], edges.right[pair], edges.apart[pair] - edges.together[pair]
        cost += edges.apart[pair]
        if (weight or is_need_pair[pair]) and component[i] == component[j]:
            ends[2 * count], ends[2 * count + 1], weights[count] = i, j, weight
            count += 1
    for pair in range(len(exclusive)):
        i, j = exclusive[pair, 0], exclusive[pair, 1]
        if component[i] == component[j]:
            ends[2 * count], ends[2 * count + 1], weights[count] = i, j, FORBIDDEN
            count += 1
    return count, cost


@in_place
def _list_disagreements(
    agreement: Agreement, starts: Ints, members: Ints, largest: int, ends: Ints, weights: Ints
) -> int:
    count = 0
    for first in range(len(members)):
        if starts[first + 1] - starts[first] > largest:
            continue
        for later in range(starts[first] + 1, starts[first + 1]):
            for earlier in range(starts[first], later):
                i, j = members[earlier], members[later]
                if disagree(agreement, i, j):
                    ends[2 * count], ends[2 * count + 1], weights[count] = i, j, FORBIDDEN
                    count += 1
    return count


@inner
def _needs_by_mention(mentions: int, edges: Edges, needs: Needs) -> tuple[Ints, Ints]:
    size = len(needs.edges) + len(needs.mentions)
    owners, entries = filled(size, 0), filled(size, END)
    for need in range(len(needs.mentions)):
        mention = needs.mentions[need]
        for k in range(needs.starts[need], needs.starts[need + 1]):
            pair = needs.edges[k]
            owners[k + need], entries[k + need] = mention, edges.left[pair] + edges.right[pair] - mention
        owners[needs.starts[need + 1] + need] = mention
    need_starts, candidates = group_by(owners, mentions)
    for k in range(len(candidates)):
        candidates[k] = entries[candidates[k]]
    return need_starts, candidates
