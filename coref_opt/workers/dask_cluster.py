"""Workers on a Dask cluster."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.workers.dispatch import ASSUMED_WORKERS, Workers

_CONNECT_SECONDS = 10


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Connect to the scheduler at `address`, and yield its workers."""
    with _connect(address) as client:
        threads = client.nthreads()
        if not threads:
            warn("the scheduler has no worker yet: waiting for one", address)
        elif max(threads.values()) > 1:
            warn("threads of one worker slow each other down: start workers with --nthreads 1", address)
        _check_releases(client)
        # A fold's instances are large, and no worker could read them from a file instead.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            # More may join later, as the jobs of a batch system start.
            yield Workers(sum(threads.values()) + ASSUMED_WORKERS, client.get_executor(pure=False))
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ConnectionError(
                f"{address}: lost the scheduler: check that it runs, and run the command again; "
                "compare then keeps the finished documents"
            ) from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    # The client logs a traceback for each fault that we report in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler: {error}", address) from None


def _check_releases(client: Any) -> None:
    # Nested, so that it is sent by value and runs on a worker that lacks this package.
    def release() -> str:
        try:
            return version("coref-opt")
        except PackageNotFoundError:
            return "none"

    for worker, found in client.run(release).items():
        if found != release():
            raise InputError(f"the worker needs coref-opt {release()}, but has {found}", worker)
