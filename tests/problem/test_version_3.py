"""The field `unlabelled`, which makes version 3 of the problem file."""

from pathlib import Path

import pytest

import coref_opt as co

STORED = Path(__file__).parents[1] / "stored" / "problems-3.jsonl"


@pytest.fixture
def problem():
    [stored] = co.read_problems(STORED)
    return stored


def test_the_stored_file_is_written_back_as_it_was(problem, tmp_path):
    assert problem.unlabelled == (2,)
    co.write_problems([problem], tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_text() == STORED.read_text()


def test_version_3_is_written_only_when_the_field_is_used(problem):
    fields = problem.replace(unlabelled=[]).fields()
    assert fields["version"] == 2
    assert "unlabelled" not in fields


@pytest.mark.parametrize(("unlabelled", "cause"), [([1], "mention 1 is in gold too"), ([4], "out of range")])
def test_bad_entries_are_refused(problem, unlabelled, cause):
    with pytest.raises(co.InputError, match=f"unlabelled: .*{cause}"):
        problem.replace(unlabelled=unlabelled)


def test_unlabelled_mentions_are_solved_but_not_scored(problem):
    comparison = co.compare([problem], ["exact"], singletons="keep")
    [row] = comparison
    assert row.clusters == [[0, 1, 2], [3]]
    assert row.scores.conll == 1
    assert "leave out 1 mention that the key does not label" in str(comparison)


def test_a_mention_that_is_merely_left_out_of_gold_still_counts_against_precision(problem):
    [row] = co.compare([problem.replace(unlabelled=[])], ["exact"], singletons="keep")
    assert row.scores.pairs.counts == (1, 1, 1, 3)


def test_a_problem_file_as_key_leaves_them_out_too():
    assert co.score(STORED, {"partly-labelled": [["w", "x"], ["y", "z"]]}).conll == 1


def test_combining_keeps_them(problem):
    other = co.Problem(2, pairs=[(0, 1, 0.7)], names=["y", "w"])
    combined = co.combine([other, problem])
    assert [combined.names[mention] for mention in combined.unlabelled] == ["y"]


def test_the_metric_pairs_is_shown_where_problems_have_names(problem):
    assert "Pairs" in str(co.compare([problem], ["exact"]))
    assert "Pairs" not in str(co.compare([problem.replace(names=None)], ["exact"]))
