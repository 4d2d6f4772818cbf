import numpy as np
import pytest

from coref_opt.scorers.boosted.cluster_features import togetherness
from coref_opt.scorers.boosted.ranking import choice_probabilities, ranking_loss


def test_no_antecedent_takes_its_share():
    p = choice_probabilities(np.log([1, 2, 5]), np.array([1, 2, 2]))
    assert p == pytest.approx([1 / 2, 2 / 8, 5 / 8])


def test_the_gradient_is_that_of_the_loss():
    right = np.array([1, 2, 2, 3, 3, 3])
    is_positive = np.array([False, False, True, True, False, True])
    margins = np.random.default_rng(0).normal(size=6)

    def loss(margins):
        p = choice_probabilities(margins, right)
        return -np.log((1 - p[0]) * p[2] * (p[3] + p[5]))

    slopes = [(loss(margins + step) - loss(margins - step)) / 2e-6 for step in np.eye(6) * 1e-6]
    assert ranking_loss(right, is_positive)(margins)[0] == pytest.approx(slopes, abs=1e-6)


def test_togetherness_follows_chains():
    # 1 always chooses 0; 2 chooses 1 half the time, and never 0; 3 chooses nothing.
    left, right = np.array([0, 0, 1, 2]), np.array([1, 2, 2, 3])
    shared = togetherness(4, left, right, np.array([1, 0, 0.5, 0]))
    assert (shared[0], shared[3]) == (1, 0)
    assert shared[1] == shared[2] == pytest.approx(0.5, abs=0.15)
