"""A clustering as a forest: each mention chooses an earlier one of its cluster, or opens the cluster.

What a mention can choose are its *options*. The *regret* of an option is the mention's best score less the score of
that option. A clustering costs the sum, over mentions, of the least regret among the options that fit it.

A *need* asks that a mention share its cluster with one of its *candidates*. Only needs and must-links can force
mentions together.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.solvers.incremental.partition import Partitions, root_of
from coref_opt.solvers.pieces import Piece, edge_scores
from coref_opt.solvers.primitives import NONE, filled

OPENS = -1
"""In place of an antecedent: the mention is the first of its cluster, which scores 0."""

FLOATS = -2
"""In place of an antecedent: the mention is in a cluster with earlier ones, of which it scores none."""

BARRED = 2**60
"""Stands for an infinite cost: that of an option or a clustering which breaks a constraint."""


class Choices(NamedTuple):
    """Mention j has the options from starts[j] up to starts[j + 1], the cheapest first."""

    starts: Ints
    antecedent: Ints  # by option: an earlier mention, or else OPENS or FLOATS, which are negative
    regret: Ints  # by option
    need_starts: Ints
    need_members: Ints  # for each need, the mention in need and then its candidates


def choices_of(piece: Piece, may_float: Flags | bool = True) -> Choices:
    """List the options of each mention by rising regret. Of equals, opening comes first, then the nearest mention.

    `may_float` marks the mentions that may be given the option FLOATS.
    """
    highest, lowest = Ranking().score_range(piece.edges, piece.mentions)
    mention, antecedent, score = _useful_options(piece, lowest, may_float)
    regret = highest[mention] - score
    order = np.lexsort((-antecedent, antecedent != OPENS, regret, mention))  # The last key ranks first.
    starts = np.searchsorted(mention[order], np.arange(piece.mentions + 1))

    needs = piece.constraints.needs
    need_members = np.insert(needs.candidates(piece.edges), needs.starts[:-1], needs.mentions)
    need_starts = needs.starts + np.arange(len(needs.starts))  # Each need has grown by its own mention.
    return Choices(starts, antecedent[order], regret[order], need_starts, need_members)


def _useful_options(piece: Piece, lowest_score: Ints, may_float: Flags | bool) -> tuple[Ints, Ints, Ints]:
    """Return the mention, antecedent and score of each option that an optimum may need.

    Opening a cluster breaks nothing but must-links and needs. Without these, no option that is worse is of use.
    """
    edges = piece.edges
    everyone = np.arange(piece.mentions)
    is_forcing = len(piece.forcing_mentions()) > 0
    useful = np.flatnonzero(edges.is_link | is_forcing)  # A link is a pair that scores no less than opening.
    # Each block has a column for each option.
    blocks = [
        np.array([edges.right[useful], edges.left[useful], edge_scores(edges)[useful]]),
        np.array([everyone, np.full_like(everyone, OPENS), np.zeros_like(everyone)]),
    ]
    if is_forcing:
        # A mention that scores all earlier ones has an antecedent in any cluster that it joins.
        scored_antecedents = np.bincount(edges.right, minlength=piece.mentions)
        floating = np.flatnonzero(may_float & (scored_antecedents < everyone))
        blocks.append(np.array([floating, np.full_like(floating, FLOATS), lowest_score[floating]]))
    mention, antecedent, score = np.hstack(blocks)
    return mention, antecedent, score


@in_place
def is_need_met(choices: Choices, labels: Ints, need: int) -> bool:
    """Tell whether the mention in need shares its cluster with one of its candidates."""
    members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
    is_met = False
    for candidate in members[1:]:
        is_met |= labels[candidate] == labels[members[0]]
    return is_met


@inner
def first_mentions(partitions: Partitions, slot: int) -> Ints:
    """Label each mention with the first of its cluster, in the partition that `slot` holds."""
    labels = filled(partitions.parent.shape[1], NONE)
    for mention in range(len(labels)):
        root = root_of(partitions.parent, slot, mention)
        if labels[root] == NONE:  # No earlier mention had this root, which keeps the label for the later ones.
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
        regret = _regret_under(choices, labels, mention)
        if regret == BARRED:
            return BARRED
        cost += regret
    return cost


@in_place
def _regret_under(choices: Choices, labels: Ints, mention: int) -> int:
    """Return the regret of the first option that fits the labels, which is the cheapest. BARRED if none fits."""
    for option in range(choices.starts[mention], choices.starts[mention + 1]):
        if _fits(labels, mention, choices.antecedent[option]):
            return int(choices.regret[option])
    return BARRED


@in_place
def _fits(labels: Ints, mention: int, antecedent: int) -> bool:
    """Tell whether a mention can make this choice in a clustering whose labels name first mentions."""
    if antecedent == OPENS:
        return bool(labels[mention] == mention)
    if antecedent == FLOATS:
        return bool(labels[mention] != mention)
    return bool(labels[mention] == labels[antecedent])
