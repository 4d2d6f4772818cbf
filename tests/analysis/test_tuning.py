"""Sweeps that choose on a dev run, and sweeps of one large problem."""

import re

import pytest

import coref_opt as co
from coref_opt.storage.sweep_file import read_sweep
from tests.analysis.support import copies
from tests.comparison.support import random_problems

PAIRS = [(0, 1, 0.35), (2, 3, 0.9), (1, 2, 0.25)]
TIMID = co.Problem(4, pairs=PAIRS, gold=[[0, 1], [2, 3]], id="timid")  # Only a threshold of 0.3 gets all right.
BOLD = TIMID.replace(gold=[[0], [1], [2, 3]], id="bold")  # Here 0.3 is wrong, and 0.5 is right.


def joined(problems):
    """Lay the problems side by side, as one with names."""
    pairs, gold, start = [], [], 0
    for problem in problems:
        pairs += [(start + i, start + j, p) for i, j, p in problem.pairs]
        gold += [[start + mention for mention in entity] for entity in problem.gold]
        start += problem.mentions
    return co.Problem(start, pairs=pairs, gold=gold, names=[f"r{n}" for n in range(start)], id="records")


def test_the_choice_is_made_on_dev_and_scored_on_test():
    dev = co.compare([TIMID], [])
    sweep = co.sweep_thresholds(co.compare(copies(BOLD, 6), []), tune_on=dev)
    tuned = sweep.solvers["exact"]
    expected = co.compare(copies(BOLD, 6), [], threshold=0.3).totals["exact"].scores
    assert (tuned.best, max(tuned.curve), tuned.by_fold) == (0.3, 1, [])
    assert tuned.held_out.value == pytest.approx(expected.conll)
    assert tuned.f1["lea"].value == pytest.approx(expected.lea.f1)
    assert tuned.gain.value == pytest.approx(expected.conll - 1)
    assert tuned.gain.is_significant


def test_the_gap_is_that_at_the_chosen_threshold_even_without_a_prover():
    problems = list(random_problems(12))
    dev = co.compare([TIMID], [], objective="all")
    test = co.compare(problems, ["left-to-right"], objective="all")
    sweep = co.sweep_thresholds(test, ["left-to-right"], tune_on=dev)
    [tuned] = sweep.solvers.values()
    totals = co.compare(problems, ["left-to-right"], objective="all", threshold=0.3).totals["left-to-right"]
    assert tuned.best == 0.3
    assert (tuned.cost, tuned.gap, tuned.relative_gap) == (totals.cost, totals.gap, totals.relative_gap)
    assert 0 < tuned.gap != test.totals["left-to-right"].gap


def test_the_intervals_of_one_large_problem_resample_its_parts():
    test = co.compare([joined([TIMID] * 8 + [BOLD] * 8)], ["best-first"], singletons="keep")
    sweep = co.sweep_thresholds(test, tune_on=co.compare([joined([TIMID])], [], singletons="keep"))
    tuned = sweep.solvers["best-first"]
    assert sweep.parts == 32
    assert tuned.f1["pairs"].value == pytest.approx(2 * 24 / (24 + 32))
    assert tuned.held_out.low < tuned.held_out.value < tuned.held_out.high
    assert tuned.f1["blanc"].low is None
    assert "over the parts" in " ".join(str(sweep).split())


def test_one_large_problem_is_cross_validated_by_its_parts():
    sweep = co.sweep_thresholds(co.compare([joined([TIMID] * 6)], []))
    tuned = sweep.solvers["exact"]
    assert (sweep.parts, tuned.by_fold, tuned.held_out.value) == (6, [0.3] * 5, 1)


def test_unlabelled_mentions_are_left_out_of_the_parts():
    problem = joined([TIMID] * 2).replace(gold=[[0, 1], [2, 3], [4, 5]], unlabelled=[6, 7])
    sweep = co.sweep_thresholds(co.compare([problem], []), tune_on=co.compare([TIMID], []))
    assert (sweep.parts, sweep.solvers["exact"].held_out.value) == (3, 1)


def test_a_problem_of_one_part_cannot_be_cross_validated():
    with pytest.raises(co.InputError, match=r"one part.*--tune-on"):
        co.sweep_thresholds(co.compare([joined([TIMID])], []))


def test_a_dev_run_without_a_key_is_refused():
    with pytest.raises(co.InputError, match="the run to tune on has 0"):
        co.sweep_thresholds(co.compare([TIMID], []), tune_on=co.compare([TIMID.replace(gold=None)], []))


@pytest.mark.parametrize(
    ("problem", "options", "doubt"), [(TIMID, {}, "not held out"), (BOLD, {"singletons": "keep"}, "--singletons keep")]
)
def test_a_doubtful_dev_run_is_warned_of(problem, options, doubt):
    with pytest.warns(co.InputWarning, match=doubt):
        co.sweep_thresholds(co.compare([TIMID], []), tune_on=co.compare([problem], [], **options))


def test_the_table_is_in_the_terminal_the_report_and_latex(cli, tmp_path):
    co.compare([joined([TIMID])], [], out=tmp_path / "dev")
    co.compare([joined([TIMID] * 6 + [BOLD] * 2)], ["best-first"], out=tmp_path / "test")
    out = cli("report", tmp_path / "test", "--sweep", "--tune-on", tmp_path / "dev", "--objectives", "all").out
    assert re.search(r"Threshold +positive 0.3 +positive 0.3\n", out)
    assert re.search(r"Pairs +93.33 \[", out)
    assert re.search(r"Gap +0.00 +0.00\n", out)
    assert read_sweep(tmp_path / "test").solvers["exact"].f1["pairs"].value == pytest.approx(28 / 30)
    assert 'id="table-tuned-scores"' in (tmp_path / "test" / "report.html").read_text("utf-8")
    assert "Pairs & 93.33 & 93.33" in (tmp_path / "test" / "paper" / "tables.tex").read_text("utf-8")
