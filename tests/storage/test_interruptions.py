"""The real command, in a process of its own, with signals sent to it or to its worker."""

import random
import signal
import subprocess
import time

import pytest

import coref_opt as co
from tests.comparison.support import (
    COMMAND,
    TRAP,
    hard_problem,
    is_gone,
    lines_written,
    random_problems,
    started,
    stored_rows,
    timeless,
    wait_until,
)


def test_a_run_killed_at_seeded_moments_ends_with_the_rows_of_an_unbroken_one(tmp_path, cli):
    solvers, out, rng = "best-first,beam:width=50,balas", tmp_path / "out", random.Random(0)
    co.write_problems(random_problems(80, mentions=20), tmp_path / "problems.jsonl")
    arguments = ["compare", tmp_path / "problems.jsonl", "--solvers", solvers, "--out", out]
    # While the folder is set up, twice while solving, and while the last files are written.
    moments = [lambda: (out / "settings.json").exists()]
    moments += [lambda lines=lines: lines_written(out) >= lines for lines in (*sorted(rng.sample(range(150), 2)), 240)]
    kept = []
    for has_come in moments:
        with started(*COMMAND, *arguments) as process:
            wait_until(has_come)
            time.sleep(rng.uniform(0, 0.005))
            workers = process.children()
            process.kill()
            assert process.wait() == -signal.SIGKILL or has_come is moments[-1]
            wait_until(lambda workers=workers: all(map(is_gone, workers)))
        if lines_written(out):
            kept.append((out / "results.jsonl").read_text().splitlines()[0])
    assert cli(*arguments).status == 0
    assert timeless(stored_rows(out)) == timeless(co.compare(tmp_path / "problems.jsonl", solvers))
    # Equal to the last digit of `seconds`, so not solved again.
    assert kept == [(out / "results.jsonl").read_text().splitlines()[0]] * 3


@pytest.fixture
def stuck_run(tmp_path):
    """A run that has finished its first document and will spend minutes on its second."""
    co.write_problems([TRAP, hard_problem(), TRAP.replace(id="last")], tmp_path / "problems.jsonl")
    arguments = ["compare", "problems.jsonl", "--solvers", "balas", "--time-limit", 600, "--out", "out"]

    def hear_ctrl_c():  # which a job in the background inherits as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started(*COMMAND, *arguments, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        wait_until(lambda: lines_written(tmp_path / "out"))
        [worker] = process.children()
        idle = worker.cpu_times().user
        wait_until(lambda: worker.cpu_times().user > idle + 0.05)
        yield process, worker


def test_ctrl_c_keeps_what_is_finished_and_leaves_no_process(stuck_run, tmp_path):
    process, worker = stuck_run
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert is_gone(worker)
    assert b"Traceback" not in process.stderr.read()
    assert [row["id"] for row in stored_rows(tmp_path / "out")] == ["trap"]


def test_a_busy_worker_does_not_outlive_a_killed_run_nor_does_the_lock(stuck_run, tmp_path):
    process, worker = stuck_run
    with pytest.raises(co.InputError, match="another run is writing"):
        co.compare([TRAP], ["balas"], out=tmp_path / "out", overwrite=True)
    process.kill()
    try:
        wait_until(lambda: is_gone(worker), 30)
    finally:
        if not is_gone(worker):
            worker.kill()
    assert len(co.compare([TRAP], ["balas"], out=tmp_path / "out", overwrite=True)) == 1


def test_with_one_job_a_killed_solver_gives_an_error_row_and_status_1(stuck_run, tmp_path):
    process, worker = stuck_run
    worker.kill()
    assert process.wait(120) == 1
    assert [row["status"] for row in stored_rows(tmp_path / "out")] == ["optimal", "error", "optimal"]
    assert b"1 of 3 rows are errors" in process.stderr.read()
    assert (tmp_path / "out" / "report.html").exists()
