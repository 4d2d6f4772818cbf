"""The program that a worker process runs: pickled tasks in, pickled values out."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

_SIZE_BYTES = 8


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_SIZE_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _read(pipe, int.from_bytes(_read(pipe, _SIZE_BYTES)))


def kill_with_children(worker: int) -> None:
    """Kill a worker by its process id, and whatever its solver started, such as CBC."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(worker)], capture_output=True, check=False)
    else:
        # macOS refuses to signal a group that has only zombies left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker, signal.SIGKILL)


def _read(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data


def _serve(scratch: str) -> None:
    tempfile.tempdir = scratch
    requests, replies = _take_pipes()
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting, scratch), daemon=True).start()
    while True:
        try:
            reply = pickle.loads(waiting.get()).run()
        except Exception as error:
            reply = error
        with suppress(BrokenPipeError):
            send(replies, pickle.dumps(reply))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move our two pipes out of the way of a solver that reads or prints."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _listen(requests: IO[bytes], waiting: SimpleQueue[bytes], scratch: str) -> None:
    """Queue the requests. Their end means that the parent is dead, and this process follows it."""
    with suppress(EOFError):
        while True:
            waiting.put(receive(requests))
    shutil.rmtree(scratch, ignore_errors=True)
    kill_with_children(os.getpid())


if __name__ == "__main__":
    _serve(sys.argv[1])
