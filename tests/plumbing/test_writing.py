import errno
import os
import stat
from pathlib import Path

import pytest

from coref_opt import InputError
from coref_opt.plumbing.writing import refusing_unwritable, remove_partial_files, write_whole


def write(path):
    with write_whole(path) as file:
        file.write("new")


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    def write_half():
        with write_whole(tmp_path / "f") as file:
            file.write("new")
            raise KeyboardInterrupt

    (tmp_path / "f").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_any_place_that_cannot_be_written_is_bad_input_but_a_full_disk_is_not(tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        write(tmp_path / ("x" * 250))
    with pytest.raises(OSError, match="full"), refusing_unwritable(tmp_path):
        raise OSError(errno.ENOSPC, "full")


@pytest.mark.parametrize("has_file", [True, False])
def test_a_symbolic_link_stays(tmp_path, has_file):
    (tmp_path / "link").symlink_to("f")
    if has_file:
        (tmp_path / "f").write_text("old")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "f").read_text() == "new"


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "link").symlink_to("link")
    with pytest.raises(InputError, match="links form a loop"):
        write(tmp_path / "link")


def test_a_pipe_gets_the_text(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(tmp_path / "pipe")
        assert reader.read() == "new"
    assert (tmp_path / "pipe").is_fifo()


def test_a_device_gets_the_text():
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as reader, os.fdopen(terminal):
        device = Path(os.ttyname(terminal))
        write(device)
        assert reader.read(3) == b"new"
        assert device.is_char_device()


def test_a_descriptor_that_the_shell_opened_keeps_what_it_has(tmp_path):
    (tmp_path / "log").write_text("old ")
    with (tmp_path / "log").open("a") as log:
        write(f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "old new"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_mode_stays_and_holds_while_writing(tmp_path, mode):
    (tmp_path / "f").touch()
    (tmp_path / "f").chmod(mode)
    with write_whole(tmp_path / "f"):
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()] == [mode, mode]
    assert stat.S_IMODE((tmp_path / "f").stat().st_mode) == mode


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "usual").write_text("")
    write(tmp_path / "f")
    assert (tmp_path / "f").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_read_only_file_is_refused(tmp_path, monkeypatch):
    (tmp_path / "f").write_text("old")
    monkeypatch.setattr(os, "access", lambda path, _: path != tmp_path / "f")  # No mode would hold back root.
    with pytest.raises(InputError, match="read-only"):
        write(tmp_path / "f")
    assert (tmp_path / "f").read_text() == "old"


def test_what_a_kill_left_is_found_behind_a_link(tmp_path):
    (tmp_path / "link").symlink_to("f")
    (tmp_path / ".f.0123abcd.partial").touch()
    remove_partial_files(tmp_path / "link")
    assert [path.name for path in tmp_path.iterdir()] == ["link"]
