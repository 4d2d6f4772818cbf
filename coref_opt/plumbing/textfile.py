"""Reading text files however they were saved."""

from __future__ import annotations

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from coref_opt.plumbing.errors import InputError, warn

AnyPath: TypeAlias = str | os.PathLike[str]

MAX_LINE_CHARACTERS = 2**28
MAX_PACKING = 200  # bytes of text for each byte of gzip; corpora and problems have about 3 to 10

_UNPACKED_AT_ANY_RATE = 2**25
_CHARACTERS_IN_A_BLOCK = 2**20
_BYTES_A_LINE_COSTS = 16
_GZIP_MAGIC = b"\x1f\x8b"
_OTHER_PACKING = re.compile(rb"PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|PAR1\x15")
# How Python's error handler "surrogateescape" hands on a byte that is no part of a UTF-8 character.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WORD = re.compile(r'[^ \t\n,;|"]{1,40}')  # or a piece of one that is too long to show
_BOM = "\ufeff"
_MIXED = "the file mixes UTF-8 with another encoding, or has a rare one; save it as UTF-8"


def stem(path: AnyPath) -> str:
    """Return the file's name without `.gz` and without its extension."""
    return Path(Path(path).name.removesuffix(".gz")).stem


def read_lines(path: AnyPath, *, quiet: bool = False) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text without the line ending, one line in memory at a time.

    The file may be gzipped. If it is not Unicode, it is read as Windows-1252, with one warning: no program can tell
    that code page from the others. Be `quiet` to find out what kind of file it is, and leave the warning to its reader.
    """
    number = 0
    was_unicode: bool | None = None  # of the lines so far; unknown while they are all ASCII
    try:
        with _open_text(path) as text:
            while line := text.readline(MAX_LINE_CHARACTERS):
                number += 1
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(f"the line is longer than {MAX_LINE_CHARACTERS:,} characters", path, number)
                if "\0" in line:
                    cause = "not a text file: it holds a NUL byte; if it is text all the same, save it as UTF-8"
                    raise InputError(cause, path, number)
                if not line.isascii():
                    is_unicode = _STRAY_BYTE.search(line) is None
                    if was_unicode is not None and is_unicode != was_unicode:
                        raise InputError(_MIXED, path, number)
                    if not is_unicode:
                        line = _as_windows_1252(line, path, number)
                        if was_unicode is None and not quiet:
                            _warn_of_code_page(line, path, number)
                    was_unicode = is_unicode
                    line = line.removeprefix(_BOM)  # Files joined with `cat` have one on later lines too.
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


def utf8_blocks(path: AnyPath, skipped_lines: int) -> Iterator[bytes]:
    """Yield the text in large blocks of whole lines, each line with its `\\n`.

    This is quick, but only for faultless Unicode. For any other file it raises `InputError`: `read_lines` knows more.
    """
    try:
        with _open_text(path) as text:
            for _ in range(skipped_lines):
                text.readline().encode()
            while block := text.read(_CHARACTERS_IN_A_BLOCK):
                end = text.readline(_CHARACTERS_IN_A_BLOCK)
                block = (block + end).removeprefix(_BOM).replace(f"\n{_BOM}", "\n")
                if "\0" in block or len(end) == _CHARACTERS_IN_A_BLOCK:
                    raise InputError("not plain text", path)
                yield (block if block.endswith("\n") else f"{block}\n").encode()
    except (EOFError, zlib.error, _OverpackedError, UnicodeError, OSError):
        raise InputError("not plain text", path) from None


def filled_lines(path: AnyPath, *, quiet: bool = False) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped and with their numbers."""
    return ((number, text) for number, line in read_lines(path, quiet=quiet) if (text := line.strip()))


def first_line(path: AnyPath) -> tuple[int, str]:
    """Return the first of the `filled_lines`, quietly, and refuse a file without one."""
    first = next(filled_lines(path, quiet=True), None)
    if first is None:
        raise InputError("the file is empty", path)
    return first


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
    """Open the file as Unicode. In UTF-8, stray bytes are kept for `read_lines` to judge."""
    with Path(path).open("rb") as raw:
        if _OTHER_PACKING.match(raw.peek(8)):
            cause = "not a text file, but a workbook or a zip, bzip2, xz, zstd or Parquet file: save it as text"
            raise InputError(cause, path)
        source = _Unpacker(raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
        # This goes by the byte order mark, or else by the NUL bytes of the first character. It needs no JSON.
        encoding = json.detect_encoding(source.peek(4))
        errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
        # The mark of UTF-8 stays in the first line, which thereby counts as Unicode.
        with io.TextIOWrapper(source, encoding.removesuffix("-sig"), errors) as text:
            yield text


def _as_windows_1252(line: str, path: AnyPath, number: int) -> str:
    """Decode anew a line that has stray bytes. It is refused if it is marked as UTF-8, or has an unassigned byte."""
    if not line.startswith(_BOM):
        with suppress(UnicodeDecodeError):
            return line.encode(errors="surrogateescape").decode("cp1252")
    raise InputError(_MIXED, path, number)


def _warn_of_code_page(line: str, path: AnyPath, number: int) -> None:
    """Show the first word that depends on the code page, so that the user sees whether it was read right."""
    words = (found[0] for found in _WORD.finditer(line))
    word = next(word for word in words if not word.isascii())
    cause = f"the file is not Unicode, and is read as Windows-1252, which gives {word!r}"
    warn(f"{cause}; to be sure of its words, save it as UTF-8", path, number)
