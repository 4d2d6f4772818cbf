"""Worker processes on this machine.

`ProcessPoolExecutor` will not do: one crash breaks all its futures without telling which call was to
blame, it cannot stop a running call, and its workers outlive a killed parent.
"""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from coref_opt.workers.process import kill_with_children, receive, send
from coref_opt.workers.tasks import Work

Value = TypeVar("Value")

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


class WorkerPool:
    """Runs tasks in `jobs` processes of one thread each. A task that kills its process is told so."""

    def __init__(self, jobs: int) -> None:
        self._threads = ThreadPoolExecutor(jobs)
        self._worker_of: dict[int, _Worker] = {}
        self._changing = threading.Lock()
        self._is_closed = False

    def submit(self, task: Work[Value]) -> Future[Value]:
        return self._threads.submit(lambda: self._own_worker().run(task))

    def close(self) -> None:
        """Kill the workers, whatever they are doing."""
        with self._changing:
            self._is_closed = True
            for worker in self._worker_of.values():
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._worker_of.values():
            worker.clean_up()

    def _own_worker(self) -> _Worker:
        thread = threading.get_ident()
        with self._changing:
            if self._is_closed:
                raise CancelledError
            if thread in self._worker_of and self._worker_of[thread].has_ended():
                self._worker_of.pop(thread).clean_up()
            if thread not in self._worker_of:
                self._worker_of[thread] = _Worker()
            return self._worker_of[thread]


class _Worker:
    def __init__(self) -> None:
        # A killed solver cannot remove its temporary files, so they go in a folder that we can.
        self._scratch = tempfile.mkdtemp(prefix="coref-opt-")
        environment = {
            **os.environ,
            **dict.fromkeys(_THREAD_LIMITS, "1"),
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        }
        # In a session of its own, the worker can be killed with its children, and does not see Ctrl-C.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "coref_opt.workers.process", self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout

    def run(self, task: Work[Value]) -> Value:
        request = pickle.dumps(task)
        start = time.perf_counter()
        try:
            send(self._requests, request)
            del request  # A fold's is large.
            reply: Value | Exception = pickle.loads(receive(self._replies))
        except (EOFError, OSError):
            self.kill()
            return task.failed(_cause_of_death(self._process.wait()), time.perf_counter() - start)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def kill(self) -> None:
        if self._process.returncode is None:
            kill_with_children(self._process.pid)

    def clean_up(self) -> None:
        self._process.wait()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"the worker process ended with status {status}"
    if -status == signal.SIGKILL:
        return "the worker process was killed, most likely for lack of memory"
    return f"the worker process crashed: {signal.strsignal(-status)}"
