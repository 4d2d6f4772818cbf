"""A mapping that keeps its values on disk, so that memory does not grow with the number of documents."""

from __future__ import annotations

import pickle
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, TypeVar

Value = TypeVar("Value")

_BYTES_IN_MEMORY = 2**20


class DiskMapping(Mapping[str, Value]):
    """Values by id, in the order of first arrival. Each look-up gives a fresh copy.

    They lie in a nameless temporary file, which goes with the process however that ends.
    """

    def __init__(self, items: Iterable[tuple[str, Value]] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._places: dict[str, tuple[int, int]] = {}
        self._end = 0
        self._seeking = threading.Lock()
        for key, value in items:
            self[key] = value

    def __setitem__(self, key: str, value: Value) -> None:
        packed = pack(value)
        with self._seeking:
            try:
                self._file.seek(self._end)
                self._file.write(packed)
                self._file.flush()
            except OSError as error:
                raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from None
            self._places[key] = self._end, len(packed)
            self._end += len(packed)

    def __getitem__(self, key: str) -> Value:
        value: Value = unpack(self.packed(key))
        return value

    def packed(self, key: str) -> bytes:
        """Return a value in the form that `unpack` takes, to send it to another process."""
        start, size = self._places[key]
        with self._seeking:
            self._file.seek(start)
            return self._file.read(size)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<{len(self)} documents by id>"

    def __reduce__(self) -> tuple[Any, ...]:
        return DiskMapping, ((),), None, None, iter(self.items())


def _discard(file: IO[bytes]) -> None:
    # After a full disk, closing tries the failed write again.
    with suppress(OSError):
        file.close()


def pack(value: object) -> bytes:
    return zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), 1)


def unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))
