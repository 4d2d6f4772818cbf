"""Reading text files however they were saved, and writing them whole or not at all."""

from __future__ import annotations

import codecs
import errno
import gzip
import io
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

from coref_opt.errors import InputError

AnyPath: TypeAlias = str | os.PathLike[str]

MAX_LINE_CHARACTERS = 2**28

_GZIP_MAGIC = b"\x1f\x8b"
_OTHER_PACKING = re.compile(rb"PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
# Windows-1252 is Latin-1 with printable characters in place of control codes that no text uses.
_WINDOWS_1252 = {code: bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(0x80, 0xA0)}


def stem(path: AnyPath) -> str:
    """Return the file's name without `.gz` and without its extension."""
    return Path(Path(path).name.removesuffix(".gz")).stem


def read_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text without the line ending, one line in memory at a time.

    Gzip, UTF-8, UTF-16, UTF-32 and Latin-1 are told from the content.
    """
    number = 0
    is_latin: bool | None = None
    try:
        with _open_text(path) as text:
            while line := text.readline(MAX_LINE_CHARACTERS):
                number += 1
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(f"the line is longer than {MAX_LINE_CHARACTERS:,} characters", path, number)
                if "\0" in line:
                    raise InputError("not a text file: it holds a NUL byte", path, number)
                if not line.isascii():
                    line, is_latin = _settle_encoding(line, is_latin, path, number)
                yield number, line.removesuffix("\n")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})", path, number + 1) from None
    except UnicodeError as error:
        raise InputError(f"the text is damaged or cut short ({error})", path, number + 1) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", path) from None


def filled_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped and with their numbers."""
    return ((number, text) for number, line in read_lines(path) if (text := line.strip()))


def first_line(path: AnyPath) -> tuple[int, str]:
    """Return the first of the `filled_lines`, and refuse a file without one."""
    for entry in filled_lines(path):
        return entry
    raise InputError("the file is empty", path)


@contextmanager
def refusing_unwritable(path: AnyPath) -> Iterator[None]:
    """Report a place that cannot be written to as bad input. A full disk is not the user's mistake."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"cannot be written: {error.strerror}", path) from None


@contextmanager
def write_whole(path: AnyPath) -> Iterator[IO[str]]:
    """Open `path` for UTF-8 text, gzipped if it ends in `.gz`. An earlier file stays until all is written."""
    target = Path(path)
    if target.is_dir():
        raise InputError("cannot be written: it is a folder", path)
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    with ExitStack() as cleanup:
        with refusing_unwritable(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            raw: IO[bytes] = cleanup.enter_context(partial.open("wb"))
        cleanup.callback(partial.unlink, missing_ok=True)
        with raw:
            # Without name and time in the header, equal content gives equal bytes.
            sink = cast(IO[bytes], gzip.GzipFile("", "wb", 6, raw, mtime=0)) if target.suffix == ".gz" else raw
            with io.TextIOWrapper(sink, encoding="utf-8", newline="") as text:
                yield text
        partial.replace(target)


@contextmanager
def _open_text(path: AnyPath) -> Iterator[IO[str]]:
    with Path(path).open("rb") as raw:
        if _OTHER_PACKING.match(raw.peek(8)):
            raise InputError("not a text file, but a workbook or a zip, bzip2, xz or zstd file: save it as text", path)
        source = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
        encoding = _guess_encoding(source.peek(4)[:4])
        errors = "surrogateescape" if encoding == "utf-8" else "strict"
        with io.TextIOWrapper(source, encoding=encoding, errors=errors) as text:
            yield text


def _guess_encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = [byte == 0 for byte in start]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    if zeros == [True, False, True, False]:
        return "utf-16-be"
    return "utf-8"


def _settle_encoding(line: str, is_latin: bool | None, path: AnyPath, number: int) -> tuple[str, bool]:
    """Decode a line that is not ASCII. The first such line decides between UTF-8 and Latin-1."""
    has_stray_bytes = _UNDECODED_BYTE.search(line) is not None
    if is_latin is None:
        is_latin = has_stray_bytes and not line.startswith("\ufeff")
    if has_stray_bytes != is_latin:
        raise InputError("the file mixes UTF-8 with another encoding; save it as UTF-8", path, number)
    if is_latin:
        line = line.encode("utf-8", "surrogateescape").decode("latin-1").translate(_WINDOWS_1252)
    # Files joined with `cat` carry a byte order mark on later lines too.
    return line.removeprefix("\ufeff"), is_latin
