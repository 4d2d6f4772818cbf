"""A real scheduler and real workers. Each is given 127.0.0.1, or Dask would look for an outside address."""

import json
import os
import socket
import sys
from contextlib import ExitStack, suppress

import pytest

import coref_opt as co
from coref_opt.problem.files import problem_line
from coref_opt.workers import dask_cluster
from tests.comparison.support import (
    COMMAND,
    TRAP,
    lines_written,
    random_problems,
    started,
    stored_rows,
    timeless,
    wait_until,
)

distributed = pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def address_in(file):
    with suppress(FileNotFoundError, json.JSONDecodeError):
        return json.loads(file.read_text())["address"]


@pytest.fixture
def start_cluster(tmp_path):
    """Start a scheduler and workers, in a folder that holds no input."""
    home = tmp_path / "cluster"
    home.mkdir()
    with ExitStack() as stack:

        def start(count, allowed_failures):
            environment = {
                **os.environ,
                "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": str(allowed_failures),
            }

            def dask(*arguments):
                return stack.enter_context(started(*DASK, *arguments, *LOOPBACK, cwd=home, env=environment))

            scheduler = dask("scheduler", "--port", 0, "--scheduler-file", "scheduler.json")
            address = wait_until(lambda: address_in(home / "scheduler.json"))
            options = ["--nthreads", 1, "--no-nanny", "--local-directory", home]
            workers = [dask("worker", address, *options) for _ in range(count)]
            client = stack.enter_context(distributed.Client(address, set_as_default=False))
            client.wait_for_workers(len(workers), timeout=120)
            for process in (scheduler, *workers):
                assert {connection.laddr.ip for connection in process.net_connections()} == {"127.0.0.1"}
            return address, client, workers

        yield start


def test_a_cluster_that_loses_a_worker_gives_the_rows_of_a_serial_run(start_cluster, tmp_path):
    address, client, workers = start_cluster(2, allowed_failures=3)
    solvers, out = "best-first,beam,balas", tmp_path / "out"
    co.write_problems(random_problems(50), tmp_path / "problems.jsonl")
    arguments = ["compare", "problems.jsonl", "--solvers", solvers, "--scheduler", address, "--out", out]
    with started(*COMMAND, *arguments, cwd=tmp_path) as run:
        wait_until(lambda: lines_written(out) >= 15 or run.poll() is not None)
        workers[0].kill()
        assert lines_written(out) < 150
        assert run.wait(240) == 0
    assert len(client.nthreads()) == 1
    assert timeless(stored_rows(out)) == timeless(co.compare(tmp_path / "problems.jsonl", solvers))


def test_a_cluster_trains_the_folds_of_a_serial_run(start_cluster, tmp_path, cli):
    address, client, _ = start_cluster(2, allowed_failures=3)
    command = ["compare", "--scorer", "ib1", "--solvers", "balas"]
    with distributed.get_task_stream(client) as stream:
        assert cli(*command, "--scheduler", address, "--out", tmp_path / "spread").status == 0
    assert cli(*command, "--out", tmp_path / "serial").status == 0
    spread, serial = (co.read_results(tmp_path / name).problems.values() for name in ("spread", "serial"))
    assert list(map(problem_line, spread)) == list(map(problem_line, serial))
    assert len(stream.data) > 2 * len(serial)


def test_only_the_task_that_kills_its_workers_gives_an_error_row(start_cluster):
    _, client, _ = start_cluster(3, allowed_failures=0)

    def fatal(problem):
        return os._exit(1) if problem.id == "doc-0" else []

    comparison = co.compare(random_problems(8), [fatal, "balas"], executor=client.get_executor(pure=False))
    assert [(row.id, row.solver) for row in comparison if row.status == "error"] == [("doc-0", "fatal")]


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 0.2)
    co.write_problems([TRAP], tmp_path / "problems.jsonl")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = cli("compare", tmp_path / "problems.jsonl", "--scheduler", address, "--out", tmp_path / "out")
    assert status == 2
    assert err.startswith(f"error: {address}: cannot reach a Dask scheduler")
    assert not (tmp_path / "out").exists()
