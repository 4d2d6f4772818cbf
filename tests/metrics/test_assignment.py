import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from coref_opt.metrics.assignment import heaviest_matching

NODES = st.integers(0, 7)


def assert_is_heaviest(weights, size):
    matching = heaviest_matching(weights)
    assert len({row for row, _ in matching}) == len({column for _, column in matching}) == len(matching)
    dense = np.zeros((size, size))
    for cell, weight in weights.items():
        dense[cell] = weight
    best = dense[linear_sum_assignment(dense, maximize=True)].sum()
    assert sum(weights[pair] for pair in matching) == pytest.approx(best, abs=1e-9)


@settings(max_examples=300)
@given(st.dictionaries(st.tuples(NODES, NODES), st.integers(1, 4) | st.floats(0.01, 1), max_size=40))
def test_small_graphs_equal_scipy(weights):
    assert_is_heaviest(weights, 8)


@pytest.mark.parametrize("levels", [1, 3, 1000])
def test_large_blocks_equal_scipy(levels):
    random = np.random.default_rng(levels)
    cells = map(tuple, random.integers(300, size=(1200, 2)).tolist())
    assert_is_heaviest({cell: int(random.integers(1, levels + 1)) / 7 for cell in cells}, 300)


def test_ties_go_to_the_first_row_and_the_lowest_column():
    assert heaviest_matching({(0, 0): 1, (1, 0): 1}) == [(0, 0)]
    assert heaviest_matching({(0, 1): 1, (0, 0): 1}) == [(0, 0)]
