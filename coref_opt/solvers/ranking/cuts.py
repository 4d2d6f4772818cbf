"""Cuts under `ranking`: sets of options of which every consistent forest takes at least one.

In a forest, a path leads from each mention along antecedents to a root, and two mentions share a cluster if their
paths meet. An option whose reduced cost is 0 is *tight*. A cut raises the lower bound only if none of its options is
tight, so cuts are found by following all tight paths, and taking the options that leave them.

Paths only lead to earlier mentions. So one sweep from later mentions to earlier ones follows them all. A mention that
a path has reached is *open* until the sweep passes it, and *passed* from then on.

An *option* is a mention's choice of an antecedent, of opening a cluster, or of *floating*: being with earlier mentions
of which it scores none. Its *reduced cost* is what the bound has not yet counted of it. That is BARRED if the option
breaks a constraint, and any other option is *valid*.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.primitives import NONE, filled
from coref_opt.solvers.ranking.choices import BARRED, FLOATS, OPENS, Choices

# The sides from which a sweep can have reached a mention. Each is the negative of the other.
_OWN = 1
_OTHER = -1
_UNREACHED = 0


class Sweep(NamedTuple):
    """Room to find one cut after the other."""

    side: Ints  # by mention; _UNREACHED between sweeps
    reached: Ints  # starts with the mentions that have a side
    cut: Ints  # starts with the options of the last cut


@inner
def new_sweep(choices: Choices) -> Sweep:
    """Make room for a sweep that reaches every mention, and a cut that holds every option."""
    mentions = len(choices.starts) - 1
    return Sweep(filled(mentions, _UNREACHED), filled(mentions, 0), filled(len(choices.regret), 0))


@in_place
def parting_cut(choices: Choices, reduced: Ints, sweep: Sweep, earlier: int, later: int) -> int:
    """Find a cut for two mentions that must be apart. Return its size, or NONE if tight paths can part them already.

    If all tight paths from the two meet in one mention, one of the two must leave these paths before it. That holds
    a long chain's many near-equal antecedents in one cut.
    """
    count, last_passed = _trace_until_paths_meet(choices, reduced, sweep, earlier, later)
    size = NONE
    if last_passed != NONE:
        size = _write_exits(choices, reduced, sweep, count, last_passed)
    _clear(sweep, count)
    return size


@in_place
def _trace_until_paths_meet(choices: Choices, reduced: Ints, sweep: Sweep, earlier: int, later: int) -> tuple[int, int]:
    """Follow the tight paths of two mentions until one mention is open, through which they then all lead.

    Return how many mentions were reached, and the last one passed. That is NONE if a path ends before they meet.
    """
    count = _reach(sweep, 0, earlier, _OWN)
    count = _reach(sweep, count, later, _OWN)
    passed = 0
    mention = later + 1
    while count - passed > 1:
        mention -= 1
        if sweep.side[mention] == _UNREACHED:
            continue
        passed += 1
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            if reduced[option] != 0:
                continue
            antecedent = choices.antecedent[option]
            if antecedent < 0:  # The mention opens a cluster, or floats.
                return count, NONE
            if sweep.side[antecedent] == _UNREACHED:
                count = _reach(sweep, count, antecedent, _OWN)
    return count, mention


@in_place
def _write_exits(choices: Choices, reduced: Ints, sweep: Sweep, count: int, last_passed: int) -> int:
    """Write as the cut the valid options of passed mentions that lead to no reached one. Return their number."""
    size = 0
    for mention in sweep.reached[:count]:
        if mention < last_passed:
            continue
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            if reduced[option] == BARRED:
                continue
            antecedent = choices.antecedent[option]
            if antecedent < 0 or sweep.side[antecedent] == _UNREACHED:  # A root leads to no mention at all.
                sweep.cut[size] = option
                size += 1
    return size


@in_place
def joining_cut(choices: Choices, reduced: Ints, sweep: Sweep, members: Ints) -> int:
    """Find a cut for a mention, the first of `members`, that must share a cluster with one of the others.

    Follow the tight paths of its own side and of the other, until those of one side have all ended in roots. The
    sides can then only meet if one leaves its paths. Return the cut's size, or NONE if they can meet already.
    """
    count, last_passed = _trace_until_a_side_ends(choices, reduced, sweep, members)
    size = NONE
    if last_passed != NONE:
        size = _write_bridges(choices, reduced, sweep, count, last_passed)
    _clear(sweep, count)
    return size


@in_place
def _trace_until_a_side_ends(choices: Choices, reduced: Ints, sweep: Sweep, members: Ints) -> tuple[int, int]:
    """Follow the tight paths of the first member, and of the others, until one of the two sides has no open mention.

    Return how many mentions were reached, and the last one passed. That is NONE if a path reaches the opposite side,
    or floats, which could take it anywhere.
    """
    count = _reach(sweep, 0, members[0], _OWN)
    mention = members[0] + 1
    for member in members[1:]:
        count = _reach(sweep, count, member, _OTHER)
        mention = max(mention, member + 1)
    own_open = 1
    other_open = len(members) - 1
    while own_open > 0 and other_open > 0:
        mention -= 1
        side = sweep.side[mention]
        if side == _UNREACHED:
            continue
        count_before = count
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            antecedent = choices.antecedent[option]
            if reduced[option] != 0 or antecedent == OPENS:
                continue
            if antecedent == FLOATS or sweep.side[antecedent] == -side:
                return count, NONE
            if sweep.side[antecedent] == _UNREACHED:
                count = _reach(sweep, count, antecedent, side)
        change = count - count_before - 1  # The newly reached are open, and this mention is no longer.
        if side == _OWN:
            own_open += change
        else:
            other_open += change
    return count, mention


@in_place
def _write_bridges(choices: Choices, reduced: Ints, sweep: Sweep, count: int, last_passed: int) -> int:
    """Write as the cut the valid options of passed mentions by which the sides could meet. Return their number.

    These are the options that float or leave their side. But the side that has ended, that of `last_passed`, holds
    no earlier mention than that one. So it is of no use to the opposite side to go further back.
    """
    ended_side = sweep.side[last_passed]
    size = 0
    for mention in sweep.reached[:count]:
        if mention < last_passed:
            continue
        side = sweep.side[mention]
        earliest = 0 if side == ended_side else last_passed
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            antecedent = choices.antecedent[option]
            leaves_side = antecedent >= earliest and sweep.side[antecedent] != side
            if (leaves_side or antecedent == FLOATS) and reduced[option] != BARRED:
                sweep.cut[size] = option
                size += 1
    return size


@in_place
def _reach(sweep: Sweep, count: int, mention: int, side: int) -> int:
    """Add a mention to the `count` that are reached, and return the new count."""
    sweep.side[mention] = side
    sweep.reached[count] = mention
    return count + 1


@in_place
def _clear(sweep: Sweep, count: int) -> None:
    """Make the sweep ready for the next cut, in time linear in what it reached."""
    for mention in sweep.reached[:count]:
        sweep.side[mention] = _UNREACHED
