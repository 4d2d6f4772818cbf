import ctypes
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
import pytest

import coref_opt as co
from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.solvers.registry import parse_solver
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.tasks import Task
from tests.comparison.support import TRAP, random_problems, timeless


def run(**options):
    def talkative(problem):
        print("What a solver prints must not disturb the run.")
        return [[0, problem.mentions - 1]]

    return timeless(co.compare(random_problems(12), [talkative, "beam", "balas"], **options))


def tasks_of(*decoders):
    packed = DiskMapping([("trap", TRAP)]).packed("trap")
    return (Task(str(number), parse_solver(decoder), packed, 60, "drop") for number, decoder in enumerate(decoders))


@pytest.mark.filterwarnings("ignore:running 1 jobs")
def test_rows_are_the_same_in_worker_processes():
    before = psutil.Process().children()
    assert run(jobs=2) == run()
    assert psutil.Process().children() == before


def test_rows_are_the_same_on_any_executor():
    with ThreadPoolExecutor(3) as threads:
        assert run(executor=threads) == run()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert run(executor=processes) == run()


def test_a_solver_that_takes_its_process_down_gives_an_error_row():
    def crash(problem):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)

    tasks = tasks_of(
        crash,
        lambda problem: os.kill(os.getpid(), signal.SIGKILL),
        lambda problem: os._exit(7),
        lambda problem: [[0, int(os.environ["OMP_NUM_THREADS"])]],
    )
    rows = sorted(Workers(jobs=1).run(tasks), key=lambda row: row.solver)
    assert [row.status for row in rows] == ["error", "error", "error", "feasible"]
    assert "Segmentation fault" in rows[0].message
    assert "memory" in rows[1].message
    assert "status 7" in rows[2].message
    assert rows[3].clusters == [[0, 1], [2], [3]]


def test_only_a_few_tasks_are_in_memory_at_once():
    tasks = tasks_of(*[lambda problem: []] * 50)
    with ThreadPoolExecutor(2) as threads:
        next(Workers(2, threads).run(tasks))
    assert len(list(tasks)) == 46


def test_a_function_that_cannot_be_sent_stops_the_run():
    lock = threading.Lock()
    with pytest.raises(TypeError, match="pickle"):
        co.compare([TRAP], [lambda problem: lock and []], jobs=1)


def test_there_are_no_more_jobs_than_cores():
    with pytest.warns(co.InputWarning, match="more jobs than cores"):
        assert list(Workers(jobs=100_000).run([])) == []
