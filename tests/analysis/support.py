"""Small comparisons whose outcome is known."""

import coref_opt as co
from tests.comparison.support import TRAP

# Either link can stay at the same cost, and the key has the first.
FORK = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.9)], exclusive=[(0, 2)], gold=[[0, 1]], id="fork")


def copies(problem, count, **changes):
    return [problem.replace(id=f"{problem.id}-{number}", **changes) for number in range(count)]


def answering(name, clusters):
    def decoder(problem):
        return clusters

    decoder.__name__ = name
    return decoder


greedy = answering("greedy", [[0, 1], [2, 3]])  # On TRAP it costs 2.0, and the optimum 1.4.
together = answering("together", [[0, 1, 2, 3]])  # On TRAP it costs 0.4, and is inconsistent.


def failing(problem):
    raise ValueError("<b>no</b>")


def traps(count, solvers=(greedy,), **changes):
    return co.compare(copies(TRAP, count, **changes), solvers)
