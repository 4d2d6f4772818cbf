import bz2
import gzip
import lzma
import random

import pytest

from coref_opt import InputError, InputWarning, compare, read_corpus
from coref_opt.plumbing import textfile

pytestmark = pytest.mark.filterwarnings("ignore:.*is not Unicode")

TEXT = "Grüße – eins\nzwei\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_however_it_was_saved(tmp_path, encoding, newline, pack):
    (tmp_path / "f").write_bytes(pack(TEXT.replace("\n", newline).encode(encoding)))
    assert list(textfile.read_lines(tmp_path / "f")) == [(1, "Grüße – eins"), (2, "zwei")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode() + "ü".encode("latin-1"), "line 3: the file mixes UTF-8"),
        (gzip.compress(TEXT.encode())[:-9], "damaged or cut short"),
        (TEXT.encode("utf-16")[:-1], "damaged or cut short"),
        (b"abcd\n\0\0", "line 2: not a text file"),
        ("ü\n".encode("latin-1") + TEXT.encode(), "line 2: the file mixes UTF-8"),
        ("a".encode("utf-8-sig") + "ü".encode("latin-1"), "line 1: the file mixes UTF-8"),
        (b"a\n\x81", "line 2: .* or has a rare one"),
        (b"SQLite format 3\0\x10\0\x01\x01" + bytes(30), "line 1: not a text file"),
        (b"x" * 200, "line 1: the line is longer than 100"),
    ],
    ids=range(9),
)
def test_damage_is_named(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(textfile, "MAX_LINE_CHARACTERS", 100)
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(textfile.read_lines(tmp_path / "f"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
@pytest.mark.parametrize("line", ["1\t×\t_", "½×½", "é", "„Gruß“", "0\t0.5", "# coding: latin-1 é"])
def test_a_short_line_is_not_garbled(tmp_path, encoding, line):
    (tmp_path / "f").write_bytes(f"0\n{line}\n".encode(encoding))
    assert list(textfile.read_lines(tmp_path / "f")) == [(1, "0"), (2, line)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_character_of_several_units_may_stand_anywhere(tmp_path, encoding):
    for line in ("a" * before + "😀" for before in range(120, 135)):
        (tmp_path / "f").write_bytes(line.encode(encoding))
        assert textfile.first_line(tmp_path / "f") == (1, line)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    (tmp_path / "f").write_bytes(("plain\n" * 50_000 + "Grüße").encode(encoding))
    assert list(textfile.read_lines(tmp_path / "f"))[-1] == (50_001, "Grüße")


def test_a_long_file_is_not_read_ahead(tmp_path):
    (tmp_path / "f").write_bytes(gzip.compress(b"plain\n" * 500_000)[:-9])
    assert textfile.first_line(tmp_path / "f") == (1, "plain")


@pytest.mark.parametrize("piece", [b"\n", b"\r", b"# a comment\n", b"[0,1,0.5],"])
def test_gzip_that_unpacks_out_of_all_proportion_is_refused(tmp_path, monkeypatch, piece):
    monkeypatch.setattr(textfile, "_UNPACKED_AT_ANY_RATE", 2**20)
    # Ordinary text before it earns no allowance to keep.
    (tmp_path / "f").write_bytes(gzip.compress(random.Random(0).randbytes(100_000).hex().encode() + piece * 2**20))
    with pytest.raises(InputError, match=r"line \d+: the gzip data unpacks to over 200 times its size"):
        list(textfile.read_lines(tmp_path / "f"))


def test_ordinary_gzip_of_any_size_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "_UNPACKED_AT_ANY_RATE", 2**20)
    line = "".join(f"[{i},{j},0.5]," for j in range(800) for i in range(j))
    (tmp_path / "f").write_bytes(gzip.compress(line.encode(), 6))
    assert list(textfile.read_lines(tmp_path / "f")) == [(1, line)]


def test_an_error_is_one_line_whatever_the_user_wrote():
    assert str(InputError("a\nb\x1b[2J", "f", 3)) == r"f, line 3: a\nb\x1b[2J"


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, b"PK\x03\x04".__add__, b"PAR1\x15".__add__])
def test_other_packings_are_named(tmp_path, pack):
    (tmp_path / "f").write_bytes(pack(TEXT.encode()))
    with pytest.raises(InputError, match="a workbook or a zip, bzip2, xz"):
        textfile.first_line(tmp_path / "f")


@pytest.mark.parametrize(
    ("text", "encoding", "word"),
    [("Grüße", "cp1252", "Grüße"), ("Kočka", "cp1250", "Koèka"), ("кот", "cp1251", "êîò")],
)
def test_a_file_that_is_not_unicode_gets_one_warning_with_a_word(tmp_path, text, encoding, word):
    (tmp_path / "f").write_bytes(f"plain\n1\t{text},x\n{text}\n".encode(encoding))
    with pytest.warns(InputWarning, match=f"line 2: .* '{word}'; .* save it as UTF-8") as caught:
        lines = list(textfile.read_lines(tmp_path / "f"))
    assert (len(caught), lines[-1]) == (1, (3, word))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_needs_no_latin_letter_and_gets_no_warning(tmp_path, encoding, recwarn):
    (tmp_path / "f").write_bytes(("кот" * 5000).encode(encoding))
    assert list(textfile.read_lines(tmp_path / "f")) == [(1, "кот" * 5000)]
    assert not recwarn


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_without_a_mark_or_a_latin_start_is_refused(tmp_path, encoding):
    (tmp_path / "f").write_bytes("лиф\n".encode(encoding))
    with pytest.raises(InputError, match="save it as UTF-8"):
        list(textfile.read_lines(tmp_path / "f"))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("1\tZoë\t_\t_\t_\t_\t0\t_\t_\t_\n", read_corpus),
        ('{"doc_key": "d", "sentences": [["Zoë"]], "clusters": []}', read_corpus),
        ("Zoë|[e1] sings", read_corpus),
        ("id1,id2,probability\nZoë,Zoe,0.9\n", lambda path: compare(path, ["closest-first"]).rows),
        ('{"id": "Zoë", "mentions": 2, "pairs": []}', lambda path: compare(path, ["closest-first"]).rows),
    ],
)
def test_telling_the_kind_of_a_file_adds_no_warning(tmp_path, text, read):
    (tmp_path / "f").write_bytes(text.encode("cp1252"))
    with pytest.warns(InputWarning, match="Zoë") as caught:
        list(read(tmp_path / "f"))
    assert len(caught) == 1
