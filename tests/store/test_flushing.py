"""What is asked of the system so that a write survives a power cut."""

import errno
import os
import stat
import sys
from contextlib import closing

import pytest

from editor_backend.store.atomic import write_atomically
from editor_backend.store.database import open_database

F_FULLFSYNC = 51


@pytest.fixture
def on_macos(monkeypatch):
    """`on_macos(drive)` makes `drive(descriptor)` answer each F_FULLFSYNC."""
    fcntl = pytest.importorskip("fcntl")

    def pretend(drive):
        monkeypatch.setattr(sys, "platform", "darwin")
        monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
        monkeypatch.setattr(fcntl, "fcntl", lambda fd, command: {F_FULLFSYNC: drive}[command](fd))

    return pretend


def failing(number):
    def drive(descriptor):
        raise OSError(number, os.strerror(number))

    return drive


def test_macos_flushes_the_file_before_its_rename_and_the_folder_after(tmp_path, on_macos):
    flushed, file = [], tmp_path / "a.json"
    on_macos(lambda fd: flushed.append((stat.S_IFMT(os.fstat(fd).st_mode), file.exists())))
    write_atomically(file, b"{}")
    assert flushed == [(stat.S_IFREG, False), (stat.S_IFDIR, True)]


def test_a_drive_without_the_call_is_written_and_a_failing_one_is_not(tmp_path, on_macos):
    file = tmp_path / "a.json"
    on_macos(failing(errno.ENOTSUP))
    write_atomically(file, b"first")
    on_macos(failing(errno.EIO))
    with pytest.raises(OSError, match="Input/output"):
        write_atomically(file, b"second")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"first"]


@pytest.mark.parametrize("durable", [True, False])
def test_sqlite_is_told_to_flush_the_drive_each_time_it_is_opened(tmp_path, durable):
    for _ in range(2):
        opened = open_database(tmp_path / "a.db", "CREATE TABLE t (x)", 1, durable=durable)
        with closing(opened):
            assert opened.execute("PRAGMA fullfsync").fetchone() == (1,)
