"""Reading text files however they were saved, and writing them whole or not at all."""

from __future__ import annotations

import codecs
import errno
import gzip
import io
import math
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias, cast

from coref_opt.plumbing.errors import InputError, UnwritableError

AnyPath: TypeAlias = str | os.PathLike[str]

MAX_LINE_CHARACTERS = 2**28
MAX_PACKING = 200  # bytes of text for each byte of gzip; corpora and problems have about 3 to 10

_UNPACKED_AT_ANY_RATE = 2**25
_BYTES_A_LINE_COSTS = 16
_GZIP_MAGIC = b"\x1f\x8b"
_OTHER_PACKING = re.compile(rb"PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|PAR1\x15")
# Only UTF-16 and UTF-32 hold NUL bytes. Ending on one, a sample of either cuts no character in two.
_WIDE_SAMPLE = re.compile(rb"(?s)(....){0,63}..(\0.|.\0)")
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_BYTEWISE = "latin_1"


def stem(path: AnyPath) -> str:
    """Return the file's name without `.gz` and without its extension."""
    return Path(Path(path).name.removesuffix(".gz")).stem


def read_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text without the line ending, one line in memory at a time.

    Gzip, UTF-8, UTF-16, UTF-32 and Windows-1252 (with Latin-1) are told from the content. The first line that is
    not ASCII decides between UTF-8 and Windows-1252, and the others are held to that.
    """
    number, encoding = 0, ""
    try:
        with _open_text(path) as text:
            while line := text.readline(MAX_LINE_CHARACTERS):
                number += 1
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(f"the line is longer than {MAX_LINE_CHARACTERS:,} characters", path, number)
                if "\0" in line:
                    raise InputError("not a text file: it holds a NUL byte", path, number)
                if not line.isascii():
                    if text.encoding == _BYTEWISE:
                        encoding = encoding or _encoding_of(line.encode(_BYTEWISE), ["utf_8", "cp1252"])
                        line = _decode(line.encode(_BYTEWISE), encoding, path, number)
                    line = line.removeprefix("\ufeff")  # Files joined with `cat` have a BOM on later lines too.
                yield number, line.removesuffix("\n")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})", path, number + 1) from None
    except _OverpackedError:
        cause = f"the gzip data unpacks to over {MAX_PACKING} times its size; if that is no fault, unpack it first"
        raise InputError(cause, path, number + 1) from None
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
    """Report a place that cannot be written to by its name. A full disk is no fault of the place."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnwritableError(f"cannot be written: {error.strerror}", path) from None


@contextmanager
def write_whole(path: AnyPath) -> Iterator[IO[str]]:
    """Open `path` for UTF-8 text, gzipped if it ends in `.gz`. An earlier file stays until all is written."""
    target = Path(path)
    if target.is_dir():
        raise UnwritableError("cannot be written: it is a folder", path)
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


class _OverpackedError(Exception):
    pass


class _Unpacker(gzip.GzipFile):
    """Stops where a few packed bytes would take minutes or gigabytes: each earns an allowance that text uses up."""

    def __init__(self, packed: IO[bytes]) -> None:
        super().__init__(fileobj=packed)
        self._packed, self._position, self._allowance = packed, 0, _UNPACKED_AT_ANY_RATE

    def read1(self, size: int = -1) -> bytes:
        data = super().read1(size)
        earlier, self._position = self._position, self._packed.tell()
        self._allowance = min(self._allowance + MAX_PACKING * (self._position - earlier), _UNPACKED_AT_ANY_RATE)
        self._allowance -= len(data) + _BYTES_A_LINE_COSTS * (data.count(b"\n") or data.count(b"\r"))
        if self._allowance < 0:
            raise _OverpackedError
        return data


@contextmanager
def _open_text(path: AnyPath) -> Iterator[io.TextIOWrapper]:
    """Open UTF-16 and UTF-32 as such, and all else with one character for each byte."""
    with Path(path).open("rb") as raw:
        if _OTHER_PACKING.match(raw.peek(8)):
            raise InputError(
                "not a text file, but a workbook or a zip, bzip2, xz, zstd or Parquet file: save it as text", path
            )
        source = _Unpacker(raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
        wide = _WIDE_SAMPLE.match(source.peek(256))
        with io.TextIOWrapper(source, _encoding_of(wide[0], [*_WIDE, _BYTEWISE]) if wide else _BYTEWISE) as text:
            yield text


def _encoding_of(sample: bytes, candidates: list[str]) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    # They come best first, but on a short line the library can rank "Ã—" above "×": valid UTF-8 is no accident.
    return min((match.encoding for match in matches), key=lambda name: name != "utf_8", default="utf_8")


def _decode(line: bytes, encoding: str, path: AnyPath, number: int) -> str:
    # Windows-1252 takes nearly any bytes, and would garble a line of UTF-8 without an error.
    if encoding == "utf_8" or not (line.startswith(codecs.BOM_UTF8) or line.decode(errors="ignore").encode() == line):
        with suppress(UnicodeDecodeError):
            return line.decode(encoding)
    raise InputError("the file mixes UTF-8 with another encoding, or has a rare one; save it as UTF-8", path, number)
