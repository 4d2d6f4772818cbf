"""Writing a file whole or not at all, so that it stays what it was: a link, a pipe, a private file."""

from __future__ import annotations

import errno
import gzip
import io
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from coref_opt.plumbing.errors import UnwritableError
from coref_opt.plumbing.textfile import AnyPath


@contextmanager
def write_whole(path: AnyPath) -> Iterator[IO[str]]:
    """Open `path` for UTF-8 text, gzipped if it ends in `.gz`.

    An earlier file stays until all is written, and hands on its permissions. A symbolic link is followed. A pipe or a
    device cannot be replaced, so it gets the text as it comes.
    """
    with refusing_unwritable(path):
        check_writable(path)
        opening = _appending if _is_stream(Path(path)) else _replacing
    with opening(path) as raw:
        # Without name and time in the header, equal content gives equal bytes.
        sink = cast(IO[bytes], gzip.GzipFile("", "wb", 6, raw, mtime=0)) if Path(path).suffix == ".gz" else raw
        with io.TextIOWrapper(sink, encoding="utf-8", newline="") as text:
            yield text


def check_writable(path: AnyPath) -> None:
    """Refuse a place that `write_whole` cannot write to, as far as that shows without trying."""
    target = Path(path)
    if target.is_dir():
        raise UnwritableError("cannot be written: it is a folder", path)
    if target.exists() and not os.access(target, os.W_OK):
        raise UnwritableError("cannot be written: it is read-only", path)
    if _is_stream(target):
        return
    folder = next(parent for parent in behind_links(target).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UnwritableError(f"cannot be written: {folder} is not a folder open to writing", path)


def remove_partial_files(path: Path) -> None:
    """Remove what a process left that was killed while it wrote `path`."""
    target = behind_links(path)
    for partial in target.parent.glob(f".{target.name}.*.partial"):
        partial.unlink()


def behind_links(path: AnyPath) -> Path:
    """Return the place that `path` leads to, be there a file or not."""
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise UnwritableError("cannot be written: its symbolic links form a loop", path)
    return target


@contextmanager
def refusing_unwritable(path: AnyPath) -> Iterator[None]:
    """Report a place that cannot be written to by its name. A full disk is no fault of the place."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnwritableError(f"cannot be written: {error.strerror}", path) from None


def _is_stream(path: Path) -> bool:
    """Tell a pipe, a device, or a descriptor that the shell has opened, though that may lead to a plain file."""
    if path in (Path("/dev/stdout"), Path("/dev/stderr")) or path.parent in (Path("/dev/fd"), Path("/proc/self/fd")):
        return True
    return path.exists() and not path.is_file()


def _appending(path: AnyPath) -> IO[bytes]:
    """Open a stream without emptying it: `/dev/stdout` may be a log, as after the shell's `>>`."""
    with refusing_unwritable(path):
        return Path(path).open("ab")


@contextmanager
def _replacing(path: AnyPath) -> Iterator[IO[bytes]]:
    """Open a hidden file beside the target, which takes the target's place if all goes well."""
    target = behind_links(path)
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    with ExitStack() as cleanup:
        with refusing_unwritable(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            is_new = not target.exists()
            # Until it has the target's permissions, nobody else may open it.
            partial.touch(0o666 if is_new else 0o600, exist_ok=False)
            cleanup.callback(partial.unlink, missing_ok=True)
            raw = cleanup.enter_context(partial.open("wb"))
            if not is_new:
                _copy_permissions(target, partial)
        with raw:
            yield raw
        partial.replace(target)


def _copy_permissions(source: Path, target: Path) -> None:
    """Copy group, owner and mode, as far as the user may set them and the file system has them."""
    status = source.stat()
    if hasattr(os, "chown"):  # Windows has none.
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)  # Only root may do this, so the group goes first.
    with suppress(PermissionError):
        target.chmod(stat.S_IMODE(status.st_mode))
