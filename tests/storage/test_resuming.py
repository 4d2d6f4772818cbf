import errno
import json
from functools import partial

import pytest

import coref_opt as co
from coref_opt.storage.folder import ResultFolder
from tests.comparison.support import TRAP, contents, lines_written, random_problems, stored_rows, timeless

PROBLEMS = list(random_problems(5))


class Decoder:
    """Notes what it is asked to solve, and can be told to raise on one document."""

    def __init__(self, raises=None, on="doc-3"):
        self.solved, self.raises, self.on = [], raises, on

    def __call__(self, problem):
        if self.raises and problem.id == self.on:
            raise self.raises
        self.solved.append(problem.id)
        return []


def unbroken():
    return timeless(co.compare(PROBLEMS, [Decoder(), "balas"]))


def interrupt(folder, solvers=("balas",)):
    with pytest.raises(KeyboardInterrupt):
        co.compare(PROBLEMS, [Decoder(KeyboardInterrupt), *solvers], out=folder)


def resume(folder):
    decoder = Decoder()
    co.compare(PROBLEMS, [decoder, "balas"], out=folder)
    assert timeless(stored_rows(folder)) == unbroken()
    return decoder.solved


def test_each_finished_document_is_on_disk_at_once(tmp_path):
    seen = []
    co.compare(PROBLEMS, [lambda problem: seen.append(lines_written(tmp_path)) or [], "balas"], out=tmp_path)
    assert seen == [0, 2, 4, 6, 8]


def test_finished_work_is_not_repeated(tmp_path):
    interrupt(tmp_path)
    assert resume(tmp_path) == ["doc-3", "doc-4"]
    before = contents(tmp_path)
    assert resume(tmp_path) == []
    assert contents(tmp_path) == before


def test_a_run_goes_on_past_a_last_line_torn_anywhere(tmp_path):
    resume(tmp_path)
    whole = (tmp_path / "results.jsonl").read_bytes()
    for size in [0, 1, whole.index(b"\n"), whole.index(b"\n") + 1, *range(50, len(whole), len(whole) // 5)]:
        (tmp_path / "results.jsonl").write_bytes(whole[:size])
        resume(tmp_path)


def test_a_run_goes_on_after_a_full_disk(tmp_path, monkeypatch):
    append = ResultFolder.append_rows

    def append_until_full(folder, rows):
        append(folder, rows)
        if lines_written(tmp_path) == 6:
            with (tmp_path / "results.jsonl").open("a") as file:
                file.write('{"id":"doc-3","sol')
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(ResultFolder, "append_rows", append_until_full)
        with pytest.raises(OSError, match="No space"):
            resume(tmp_path)
    assert resume(tmp_path) == ["doc-3", "doc-4"]


def test_rows_outlive_the_loss_of_the_stored_problems(tmp_path):
    interrupt(tmp_path)
    (tmp_path / "compared-problems.jsonl.gz").unlink()
    assert resume(tmp_path) == ["doc-3", "doc-4"]
    assert list(co.read_results(tmp_path).problems.values()) == PROBLEMS


def test_errors_are_tried_again(tmp_path):
    first = co.compare(PROBLEMS, [Decoder(MemoryError), "balas"], out=tmp_path)
    assert first.totals["Decoder"].statuses["error"] == 1
    assert resume(tmp_path) == ["doc-3"]


def test_adding_a_solver_runs_only_that_one(tmp_path):
    earlier = co.compare(PROBLEMS, ["balas"], out=tmp_path)
    decoder = Decoder()
    later = co.compare(PROBLEMS, [decoder], out=tmp_path)
    assert later.solvers == ("balas", "Decoder")
    assert len(decoder.solved) == 5
    assert [row for row in later if row.solver == "balas"] == earlier.rows


def test_adding_a_solver_that_proves_updates_the_gaps(tmp_path):
    co.compare([TRAP], ["beam:width=1", "balas"], out=tmp_path)
    beam, cut_short = stored_rows(tmp_path)
    cut_short.update(status="feasible", bound=1.0)
    (tmp_path / "results.jsonl").write_text(f"{json.dumps(beam)}\n{json.dumps(cut_short)}\n")
    assert [(row.gap, row.gap_upper) for row in co.read_results(tmp_path)] == [(None, 1.0), (None, 0.4)]
    co.compare([TRAP], ["exact"], out=tmp_path)
    assert [(row["gap"], row["gap_upper"]) for row in stored_rows(tmp_path)] == [(0.6, 0.6), (0, 0), (0, 0)]


def test_an_unfinished_solver_that_is_no_longer_named_is_left_out_but_not_lost(tmp_path):
    interrupt(tmp_path)
    with pytest.warns(co.InputWarning, match="'Decoder' has done 3 of 5 documents"):
        assert co.compare(PROBLEMS, ["balas"], out=tmp_path).solvers == ("balas",)
    decoder = Decoder()
    assert len(co.compare(PROBLEMS, [decoder], out=tmp_path)) == 10
    assert decoder.solved == ["doc-3", "doc-4"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"objective": "all"}, "objective was positive, is now all"),
        ({"threshold": 0.4}, "threshold was 0.5, is now 0.4"),
        ({"time_limit": 5}, "time limit was 60, is now 5"),
        ({"singletons": "keep"}, "singletons was drop, is now keep"),
        ({"problems": PROBLEMS[1:]}, "changed input"),
        ({"solvers": [lambda problem: [[0, 1]]]}, "'<lambda>' has changed"),
    ],
)
def test_another_run_is_refused_with_what_differs(tmp_path, change, named):
    arguments = {"problems": PROBLEMS, "solvers": [lambda problem: [], "balas"], "out": tmp_path}
    co.compare(**arguments)
    before = contents(tmp_path)
    with pytest.raises(co.InputError, match=named):
        co.compare(**{**arguments, **change})
    assert contents(tmp_path) == before


def test_a_function_that_has_only_failed_may_be_mended(tmp_path):
    co.compare([TRAP], [lambda problem: 1 / 0, "balas"], out=tmp_path)
    mended = co.compare([TRAP], [lambda problem: [], "balas"], out=tmp_path)
    assert [row.status for row in mended] == ["feasible", "optimal"]


def test_a_function_is_known_by_its_code_and_arguments_not_by_its_place(tmp_path):
    def join(problem, first):
        return [[first, 3]]

    co.compare([TRAP], [lambda problem: [], partial(join, first=1), "balas"], out=tmp_path)
    assert len(co.compare([TRAP], ["beam", partial(join, first=1), lambda problem: []], out=tmp_path)) == 4
    with pytest.raises(co.InputError, match="'partial' has changed"):
        co.compare([TRAP], [partial(join, first=2)], out=tmp_path)


def test_a_run_of_the_first_release_on_a_models_logits_goes_on(tmp_path):
    ranked = co.from_antecedents([[], [2], [-1, 3]], dummy="none", id="doc")
    co.compare([co.Problem(3, pairs=ranked.pairs, id="doc")], ["best-first"], out=tmp_path)
    with pytest.raises(co.InputError, match=r"\(objective was positive, is now ranking\)"):
        co.compare([ranked], [], out=tmp_path)
    assert "best-first" in co.compare([ranked], [], objective="positive", out=tmp_path).solvers
