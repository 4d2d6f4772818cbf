"""Answers that cannot all hold, and a smallest set of them to show for it.

As a rule, a chain of yeses and must-links joins two mentions that a no or a constraint keeps apart. The smallest set
is then a shortest such chain, where only answers count. Needs and anchors can fail in other ways, which take a search.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

import networkx as nx

from coref_opt.analysis.conflict import find_conflict, is_infeasible, shrunk
from coref_opt.analysis.constraints import Exclusions, Wording
from coref_opt.analysis.wording import listed
from coref_opt.deciding.decisions import Decision, with_decisions
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.constraints import Constraint
from coref_opt.problem.problem import Problem

_MOST_TRIALS = 200  # of smaller sets, once the search has a set of which no answer can be spared


class _Contradiction(NamedTuple):
    decisions: list[Decision]
    constraints: list[Constraint]  # the problem's own that take part


def refuse_contradiction(problem: Problem, decisions: Sequence[Decision]) -> None:
    """Raise `InputError` if the decisions leave no clustering, where the problem alone has one."""
    found = min(_chains(problem, decisions), key=lambda each: len(each.decisions), default=None)
    if (problem.needs or problem.need_anchor) and not is_infeasible(problem):
        found = _by_search(problem, decisions, found)
    if found and found.decisions:
        raise _refusal(problem, found)


def _chains(problem: Problem, decisions: Sequence[Decision]) -> Iterator[_Contradiction]:
    """Yield, for joined mentions that must stay apart, the chain between them that has the fewest answers."""
    graph = nx.Graph()
    noes = defaultdict(list)  # by their first mention
    for decision in decisions:
        if decision.row.is_yes:
            graph.add_edge(*decision.pair, yes=decision, weight=1)
        else:
            noes[decision.pair[0]].append(decision)
    graph.add_edges_from(problem.must_link, yes=None, weight=0)
    exclusions = Exclusions(problem)

    for group in nx.connected_components(graph):
        has_exclusion = any(len(set(found.mentions)) > 1 for found in exclusions.between(group, group))
        for start in sorted(group):
            denied = [no for no in noes[start] if no.pair[1] in group]
            if not denied and not has_exclusion:
                continue
            paths = nx.single_source_dijkstra_path(graph, start)
            for no in denied:
                yeses, must_links = _along(paths[no.pair[1]], graph)
                yield _Contradiction([*yeses, no], must_links)
            for end in group - {start}:
                if exclusion := next(exclusions.between([start], [end]), None):
                    yeses, must_links = _along(paths[end], graph)
                    yield _Contradiction(yeses, [*must_links, exclusion])


def _along(path: list[int], graph: nx.Graph[int]) -> _Contradiction:
    """Return the answers and the must-links that a path consists of."""
    steps = _Contradiction([], [])
    for pair in pairwise(path):
        if yes := graph.edges[pair]["yes"]:
            steps.decisions.append(yes)
        else:
            steps.constraints.append(Constraint("must_link", pair))
    return steps


def _by_search(problem: Problem, decisions: Sequence[Decision], known: _Contradiction | None) -> _Contradiction | None:
    """Return a contradiction of any kind, with no more answers than the `known` one."""

    def conflicts(some: Sequence[Decision]) -> bool:
        return is_infeasible(with_decisions(problem, some))

    if not known and not conflicts(decisions):
        return None
    fewest = known.decisions if known else shrunk(list(decisions), conflicts)
    smaller_sets = chain.from_iterable(combinations(decisions, size) for size in range(1, len(fewest)))
    smaller = next(filter(conflicts, islice(smaller_sets, _MOST_TRIALS)), None)
    if known and not smaller:
        return known
    fewest = list(smaller or fewest)
    conflict = find_conflict(with_decisions(problem, fewest))
    answered = {Constraint("must_link" if row.is_yes else "exclusive", tuple(sorted(pair))) for row, pair in fewest}
    return _Contradiction(fewest, [constraint for constraint in conflict if constraint not in answered])


def _refusal(problem: Problem, contradiction: _Contradiction) -> InputError:
    """Name the lines, file by file, and the constraints that take part."""
    lines_in = defaultdict(list)
    for row, _ in contradiction.decisions:
        lines_in[row.path].append(row.line)
    if len(lines_in) == 1:
        [(path, lines)] = lines_in.items()
        places = _named_lines(lines)
    else:
        path = None
        places = " and ".join(f"{_named_lines(lines)} of {file}" for file, lines in lines_in.items())

    is_one = len(contradiction.decisions) == 1
    cause = f"the answer on {places} cannot hold" if is_one else f"the answers on {places} cannot all hold"
    if contradiction.constraints:
        wording = Wording(problem)
        return InputError(f"{cause}, as {'; '.join(map(wording.constraint, contradiction.constraints))}", path)
    return InputError(f"{cause}: one says no to a pair that the rest join", path)


def _named_lines(lines: list[int]) -> str:
    numbers = [str(line) for line in sorted(lines)]
    return f"{'line' if len(lines) == 1 else 'lines'} {listed(numbers, len(numbers))}"
