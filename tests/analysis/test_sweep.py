import json
import re
from pathlib import Path

import pytest

import coref_opt as co
from coref_opt.report.folder import write_report
from coref_opt.report.sweep_tables import sweep_tables
from coref_opt.report.terminal import tables_text
from coref_opt.storage.sweep_file import read_sweep
from tests.analysis.support import copies, failing
from tests.comparison.support import TRAP, random_problems

# The key's links have p = 0.35 and 0.9, and a wrong one has 0.25: only a threshold of 0.3 gets all right.
TIMID = co.Problem(4, pairs=[(0, 1, 0.35), (2, 3, 0.9), (1, 2, 0.25)], gold=[[0, 1], [2, 3]], id="timid")


def test_the_best_threshold_is_found_and_its_gain_tested():
    comparison = co.compare(copies(TIMID, 6), ["best-first"])
    sweep = co.sweep_thresholds(comparison, thresholds=[0.7, 0.2, 0.3])
    tuned, baseline = sweep.solvers["best-first"], comparison.totals["best-first"].scores.conll
    assert (sweep.thresholds, list(sweep.solvers)) == ([0.2, 0.3, 0.5, 0.7], ["best-first", "exact"])
    assert (tuned.best, tuned.by_fold, tuned.held_out.value) == (0.3, [0.3] * 5, 1)
    assert tuned.gain.value == pytest.approx(1 - baseline)
    assert tuned.gain.is_significant
    assert "best-first   0.3" in str(sweep)


def test_no_document_is_scored_at_a_threshold_chosen_on_itself():
    # Each of the two wants a threshold that is wrong for the other.
    problems = [TIMID, TIMID.replace(gold=[[2, 3]], id="bold")]
    tuned = co.sweep_thresholds(co.compare(problems, []), thresholds=[0.3]).solvers["exact"]
    assert tuned.by_fold == [0.5, 0.3]
    crossed = [
        next(iter(co.compare([p], [], threshold=t))).scores for p, t in zip(problems, tuned.by_fold, strict=True)
    ]
    assert tuned.held_out.value == pytest.approx(sum(crossed).conll)
    assert tuned.held_out.value < min(tuned.curve)


def test_the_sweep_chooses_among_objectives_too(tmp_path):
    # One strong link leads to a mention that the others reject. Only `all` hears them, and no threshold helps.
    pairs = [(0, 1, 0.9), (0, 2, 0.01), (1, 2, 0.95), (0, 3, 0.01), (1, 3, 0.01), (2, 3, 0.95), (1, 4, 0.01), (0, 4, 1)]
    problem = co.Problem(5, pairs=pairs, gold=[[0, 4], [2, 3]], id="chain")
    comparison = co.compare(copies(problem, 6), [], out=tmp_path)
    sweep = co.sweep_thresholds(tmp_path, thresholds=[0.6], objectives="all,positive")
    tuned = sweep.solvers["exact"]
    assert (sweep.objectives, tuned.objective, tuned.objective_by_fold) == (("positive", "all"), "all", ("all",) * 5)
    assert tuned.curves["positive"][0] == pytest.approx(comparison.totals["exact"].scores.conll)
    assert tuned.gain.value == pytest.approx(max(tuned.curve) - tuned.curves["positive"][0])
    assert tuned.gain.value > 0
    assert re.search(r"exact +all +0.5 +[\d.]+ +5 of 5", str(sweep))
    assert read_sweep(tmp_path) == sweep
    write_report(comparison, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(f'id="table-{table.name}"' in page for table in sweep_tables(sweep) if table.rows)


def test_of_equal_thresholds_the_table_of_objectives_names_the_nearest():
    sure = co.Problem(2, pairs=[(0, 1, 0.99)], gold=[[0, 1]])
    sweep = co.sweep_thresholds(co.compare(copies(sure, 2), []), thresholds=[0.2], objectives=["all"])
    assert re.search(r"exact +all +0.5 ", str(sweep))


def test_a_sweep_of_the_first_release_opens():
    sweep = read_sweep(Path(__file__).parents[1] / "stored" / "sweep-v1")
    assert re.search(r"best-first +0.3! +0.3 +66.67 +100.00", tables_text(sweep_tables(sweep)))


def test_the_curve_is_what_compare_gives_at_each_threshold():
    options = {"solvers": ["balas"], "objective": "all", "singletons": "keep"}
    sweep = co.sweep_thresholds(
        co.compare(random_problems(5), threshold=0.6, **options), thresholds=[0.3], metric="lea"
    )
    totals = [co.compare(random_problems(5), threshold=t, **options).totals["balas"] for t in (0.3, 0.6)]
    assert sweep.solvers["balas"].curve == pytest.approx([each.scores.lea.f1 for each in totals])


def test_of_equally_good_thresholds_the_runs_own_stays():
    certain = co.Problem(2, pairs=[(0, 1, 1.0)], gold=[[0, 1]], id="certain")
    assert co.sweep_thresholds(co.compare(copies(certain, 2), [])).solvers["exact"].best == 0.5


def test_failures_and_unusable_documents_are_warned_of():
    comparison = co.compare([*copies(TIMID, 2), TRAP.replace(gold=None)], [])
    with pytest.warns(co.InputWarning) as warnings:
        sweep = co.sweep_thresholds(comparison, [failing], thresholds=[0.3])
    assert "leaves out 1 document" in str(warnings[0].message)
    assert "in 4 runs of the sweep, 'failing'" in str(warnings[1].message)
    assert (sweep.documents, sweep.unsettled) == (2, {"failing": 4})


@pytest.mark.parametrize(
    ("problems", "options", "cause"),
    [
        ([TIMID], {}, "needs two documents"),
        (copies(co.Problem(2, weights=[(0, 1, 1)], gold=[[0, 1]]), 2), {}, "this run has 0"),
        (copies(TIMID, 2), {"thresholds": [1.0]}, "strictly between"),
        (copies(TIMID, 2), {"thresholds": [0.5]}, "other than the run's own"),
        (copies(TIMID, 2), {"objectives": ["best"]}, "unknown objective"),
        (copies(TIMID, 2), {"metric": "f"}, "unknown metric"),
        (copies(TIMID, 2), {"solvers": []}, "needs a solver"),
    ],
)
def test_a_sweep_that_cannot_tell_anything_is_refused(problems, options, cause):
    with pytest.raises(co.InputError, match=cause):
        co.sweep_thresholds(co.compare(problems, []), **options)


def test_a_saved_sweep_outlasts_a_new_solver_but_not_another_run(tmp_path):
    co.compare(copies(TIMID, 3), ["best-first"], out=tmp_path)
    sweep = co.sweep_thresholds(tmp_path, thresholds=[0.3])
    co.compare(copies(TIMID, 3), ["closest-first"], out=tmp_path)
    assert read_sweep(tmp_path) == sweep
    co.compare([TRAP], [], out=tmp_path, overwrite=True)
    assert read_sweep(tmp_path) is None


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"thresholds": [0.5]},
        {"solvers": []},
        {"metric": "f"},
        {"baseline": "x"},
        {"thresholds": [float("nan"), 0.5]},
    ],
)
def test_a_damaged_sweep_is_passed_over_with_a_warning(tmp_path, change):
    co.compare(copies(TIMID, 2), [], out=tmp_path)
    co.sweep_thresholds(tmp_path, thresholds=[0.3])
    path = tmp_path / "sweep.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.warns(co.InputWarning, match="left out of the report"):
        assert read_sweep(tmp_path) is None
