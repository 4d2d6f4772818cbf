import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.special import logit

import coref_opt as co

pytestmark = pytest.mark.filterwarnings("error")

PAIRS = np.array([(0, 1, 0.9), (0, 2, 0.2), (1, 2, 0.7)])
SYMMETRIC = np.array([[1, 0.9, 0.2], [0.9, 1, 0.7], [0.2, 0.7, 1]])
IS_LOWER = np.tri(3, k=-1, dtype=bool)


def lower(values, elsewhere):
    return np.where(IS_LOWER, values, elsewhere)


def assert_pairs(problem, expected=PAIRS):
    assert problem.mentions == 3
    np.testing.assert_allclose(problem.pairs, expected, atol=1e-6)


class Tensor:
    """Like PyTorch's, it converts only once it is detached."""

    def __init__(self, values, has_gradient=True):
        self.values, self.has_gradient = values, has_gradient

    def __array__(self, dtype=None, copy=None):
        if self.has_gradient:
            raise RuntimeError("requires grad")
        return np.asarray(self.values, dtype)

    def detach(self):
        return Tensor(self.values, has_gradient=False)

    def cpu(self):
        return self

    double = cpu


@pytest.mark.parametrize(
    "matrix",
    [
        SYMMETRIC,
        SYMMETRIC.tolist(),
        SYMMETRIC.astype(np.float32) + lower(1e-7, 0),
        SYMMETRIC[np.newaxis],
        np.tril(SYMMETRIC),
        np.triu(SYMMETRIC, 1),
        lower(SYMMETRIC, np.nan),
        np.ma.masked_array(lower(SYMMETRIC, 7), ~IS_LOWER),
        csr_array(np.triu(SYMMETRIC)),
        csr_array(SYMMETRIC),
        Tensor(SYMMETRIC),
    ],
)
def test_probabilities_in_every_shape(matrix):
    assert_pairs(co.from_matrix(matrix))


@pytest.mark.parametrize("mask", [0, -10_000, -np.inf, np.nan])
def test_the_blank_triangle_of_logits_is_no_score(mask):
    assert_pairs(co.from_matrix(lower(logit(SYMMETRIC), mask), logits=True))
    assert_pairs(co.from_matrix(lower(logit(SYMMETRIC), mask).T, logits=True))


def test_a_masked_pair_is_unlisted_but_a_zero_is_a_score():
    assert_pairs(co.from_matrix([[0, 0, 0], [0, 0, 0], [-10_003, 800, 0]], logits=True), [(0, 1, 0.5), (1, 2, 1)])
    assert co.from_matrix([[0, 0], [0, 0]]).pairs == ((0, 1, 0),)


def test_different_triangles_need_a_choice():
    matrix = lower(SYMMETRIC, 0.5)
    with pytest.raises(co.InputError, match="triangles differ"):
        co.from_matrix(matrix)
    assert_pairs(co.from_matrix(matrix, triangle="lower"))
    assert_pairs(co.from_matrix(matrix.T, triangle="upper"))


def test_fields_go_to_the_problem():
    problem = co.from_matrix(SYMMETRIC, id="d", exclusive=[(0, 2)], objective="all")
    assert problem == co.Problem(3, pairs=PAIRS, id="d", exclusive=[(0, 2)], objective="all")


def test_documents_of_no_mention_and_of_one():
    assert co.from_matrix([]).mentions == co.from_antecedents([], dummy="last").mentions == 0
    assert co.from_matrix([[1]]).mentions == co.from_antecedents([[-1e4, 0]], dummy="last").mentions == 1
    assert co.from_antecedents([[0]], [[]], dummy="first").pairs == ()
    assert co.from_antecedents([[0]], dummy="first").mentions == co.from_antecedents([[]], dummy="none").mentions == 1


def test_a_full_triangle_with_the_dummy_last_or_first():
    dummy = np.array([[0.0], [1.0], [-2.0]])
    candidates = lower(logit(SYMMETRIC) + dummy, -10_000)
    assert_pairs(co.from_antecedents(np.hstack([candidates, dummy]), dummy="last"))
    assert_pairs(co.from_antecedents(np.hstack([dummy, candidates]), range(3), dummy="first"))
    with pytest.warns(co.InputWarning, match=r"pass its antecedents, or antecedents=range\(3\)"):
        assert_pairs(co.from_antecedents(np.hstack([dummy, candidates]), dummy="first"))


@pytest.mark.parametrize(
    ("scores", "antecedents", "dummy"),
    [
        ([[], [40], [45, -1]], None, "none"),
        ([[], Tensor([40]), np.array([-1, 45])], [[], [0], Tensor([1, 0])], None),
        ([[1], [1, 41], [2, 47, 1]], None, "first"),
        (pd.Series([[], [40], [45, -1]]), None, "none"),
        (pd.DataFrame([[0, 0], [40, 0], [-1, 45]]), pd.DataFrame([[-1, -1], [0, -1], [1, 0]]), "none"),
        (np.array([[1], [41, 1], [47, 1, 2]], object), None, "last"),
        ([[1], [41, 1], [1, 47, 2]], [[], [0], [1, 0]], "last"),
        ([[1], [41, 1], [47, 1, 2]], None, "diagonal"),
        ([[1, 7, 7], [41, 1, 7], [47, 1, 2]], None, "diagonal"),
    ],
)
def test_ragged_rows_and_every_place_of_the_dummy_keep_the_logits(scores, antecedents, dummy):
    problem = co.from_antecedents(scores, antecedents, dummy=dummy)
    assert (problem.logits, problem.objective) == (((0, 1, 40), (0, 2, 45), (1, 2, -1)), "ranking")


def test_a_matrix_keeps_its_logits_and_sets_no_default():
    problem = co.from_matrix([[0, 0], [45, 0]], logits=True)
    assert (problem.logits, problem.default_objective) == (((0, 1, 45),), None)


@pytest.mark.parametrize("columns_ahead", [[], [[5], [5], [5]]])
def test_pruned_antecedents_with_or_without_a_singleton_column(columns_ahead):
    scores = np.array([[0, -np.inf, -np.inf], [0, logit(0.9), -np.inf], [0, logit(0.7), logit(0.2)]])
    scores = np.hstack([np.reshape(columns_ahead, (3, -1)) if columns_ahead else np.empty((3, 0)), scores])
    assert_pairs(co.from_antecedents(Tensor(scores), Tensor([[0, 1], [0, 0], [1, 0]]), dummy="first"))


@pytest.mark.parametrize(
    ("scores", "dummy"), [([[1], [0.1, 0.9], [0.2, 0.7, 0.1]], "first"), ([[], [0.1], [0.2, 0.7]], "none")]
)
def test_probabilities_in_place_of_logits_are_warned_of(scores, dummy):
    with pytest.warns(co.InputWarning, match="are read as logits"):
        co.from_antecedents(scores, dummy=dummy)


def test_a_frame_whose_labels_are_out_of_step_is_warned_of():
    pivot = pd.DataFrame(PAIRS).pivot_table(index=0, columns=1, values=2, fill_value=0)
    with pytest.warns(co.InputWarning, match="labelled differently"):
        co.from_matrix(pivot)
    assert_pairs(co.from_matrix(pivot.reindex(index=range(3), columns=range(3), fill_value=0)))


def test_unmasked_later_candidates_are_left_out_with_a_warning():
    with pytest.warns(co.InputWarning, match="left out 1 unmasked"):
        problem = co.from_antecedents([[0, 3], [0, 0], [0, 9]], [[1], [0], [-1]], dummy="first")
    assert problem.pairs == ((0, 1, 0.5),)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: co.from_matrix(np.zeros((2, 3))), "not square"),
        (lambda: co.from_matrix(np.zeros((2, 2, 2))), "one document"),
        (lambda: co.from_matrix([[0, 1], [0]]), "all of one length"),
        (lambda: co.from_matrix([[0, 0], [2.5, 0]]), "pass logits=True"),
        (lambda: co.from_matrix([[0, 0, 0], [0.5, 0, 0], [np.nan, 0, 0]]), r"NaN of \[0, 2\]"),
        (lambda: co.from_matrix([[0, 0], [np.nan, 0]], logits=True), "triangles differ"),
        (lambda: co.from_matrix(SYMMETRIC, triangle="both"), "unknown triangle"),
        (
            lambda: co.from_antecedents([[-1e4, -1e4, 0], [1, -1e4, 0]], dummy="first"),
            "cannot be the score for no antecedent",
        ),
        (lambda: co.from_antecedents(np.zeros((3, 2)), dummy="first"), "expected 4 columns"),
        (lambda: co.from_antecedents(np.zeros((2, 2)), [[0], [2]], dummy="first"), "2 is not the number"),
        (
            lambda: co.from_antecedents(np.zeros((2, 2)), [[0]], dummy="first"),
            "1 rows, but the scores have 2",
        ),
        (lambda: co.from_antecedents([[], [1], [1]], dummy="none"), "expected 2 columns in row 2"),
        (lambda: co.from_antecedents([[0], [0, 1], [0, 1]], dummy="diagonal"), "row 2 has no score for the mention"),
        (lambda: co.from_antecedents([[0], 1], dummy="first"), "a list of numbers as row 1"),
        (lambda: co.from_antecedents(np.zeros((1, 2)), dummy="middle"), "unknown dummy"),
    ],
)
def test_bad_arrays_are_named(call, cause):
    with pytest.raises(co.InputError, match=cause):
        call()
