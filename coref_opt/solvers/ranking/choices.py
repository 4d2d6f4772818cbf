"""A clustering as a forest: each mention chooses an earlier one of its cluster, or opens the cluster."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.solvers.incremental.partition import Partitions, root_of
from coref_opt.solvers.pieces import Piece
from coref_opt.solvers.primitives import NONE, filled

OPENS = -1
FLOATS = -2
"""In place of an antecedent: the mention is in a cluster with earlier ones, of which it scores none."""

BARRED = 2**60


class Choices(NamedTuple):
    """Mention j has the options from starts[j] up to starts[j + 1], the cheapest first."""

    starts: Ints
    antecedent: Ints
    regret: Ints
    need_starts: Ints
    need_members: Ints  # for each need, the mention in need and then its candidates


def choices_of(piece: Piece, may_float: bool = True) -> Choices:
    """Unless a must-link or a need forces it on a mention, no option that is worse than opening a cluster is of use."""
    edges, needs, everyone = piece.edges, piece.constraints.needs, np.arange(piece.mentions)
    best, least = Ranking().score_range(edges, piece.mentions)
    is_forcing = len(needs.mentions) + len(piece.constraints.must_link) > 0
    pairs, floating = np.flatnonzero(edges.is_link | is_forcing), everyone if is_forcing and may_float else everyone[:0]
    mention = np.concatenate([edges.right[pairs], everyone, floating])
    antecedent = np.concatenate([edges.left[pairs], np.full_like(everyone, OPENS), np.full_like(floating, FLOATS)])
    regret = best[mention] - np.concatenate([(edges.apart - edges.together)[pairs], 0 * everyone, least[floating]])
    order = np.lexsort((-antecedent, antecedent != OPENS, regret, mention))
    return Choices(
        np.searchsorted(mention[order], np.arange(piece.mentions + 1)),
        antecedent[order],
        regret[order],
        needs.starts + np.arange(len(needs.starts)),
        np.insert(needs.candidates(edges), needs.starts[:-1], needs.mentions),
    )


@in_place
def is_need_met(choices: Choices, labels: Ints, need: int) -> bool:
    members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
    together = 0
    for member in members:
        together += labels[member] == labels[members[0]]
    return together > 1


@inner
def first_mentions(partitions: Partitions, slot: int) -> Ints:
    """Label each mention with the first of its cluster."""
    labels = filled(partitions.parent.shape[1], NONE)
    for mention in range(len(labels)):
        root = root_of(partitions.parent, slot, mention)
        if labels[root] == NONE:
            labels[root] = mention
        labels[mention] = labels[root]
    return labels


@in_place
def cost_of(choices: Choices, labels: Ints) -> int:
    """Price labels that name first mentions. BARRED if a need is unmet, or a mention has no option that fits."""
    for need in range(len(choices.need_starts) - 1):
        if not is_need_met(choices, labels, need):
            return BARRED
    cost = 0
    for mention in range(len(labels)):
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            other = choices.antecedent[option]
            if labels[other] == labels[mention] if other >= 0 else (other == OPENS) == (labels[mention] == mention):
                cost += choices.regret[option]
                break
        else:
            return BARRED
    return cost
