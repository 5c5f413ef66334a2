"""Reads, and atomic durable writes. Everything here blocks."""

import contextlib
import errno
import logging
import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from editor_backend.contract.base import MAX_FILE_BYTES
from editor_backend.errors import Refusal, coded
from editor_backend.store.paths import ProjectPath

TEMPORARY_SUFFIX = ".editor-tmp"

# Windows' "access denied", "sharing violation" and "lock violation". Editors, indexers and virus
# scanners cause them by having a file open for a moment.
_IN_USE = (5, 32, 33)
_RETRY_PAUSES = (0.01, 0.02, 0.04, 0.08, 0.15, 0.2, 0.25, 0.25)
# How a file system, such as a network share, says that it has no F_FULLFSYNC.
_UNSUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL)

logger = logging.getLogger(__name__)


class Signature(NamedTuple):
    """What `stat` says of a file.

    If it differs from an earlier one, the file may have changed. An equal one is no proof that it
    hasn't, because some disks keep coarse times.
    """

    inode: int
    size: int
    modified: int
    changed: int


class FileChanged(Exception):
    """The file doesn't hold the bytes that a write was based on."""


def _signature(status: os.stat_result) -> Signature:
    return Signature(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def signature(file: Path | str) -> Signature | None:
    """The file's signature, or None if it can't be found."""
    try:
        return _signature(os.stat(file))
    except OSError:
        return None


def is_read_only(file: Path) -> bool:
    """Whether the file has no write permission, which is how Perforce and Git LFS lock one.

    We have to ask, because a rename over the file would succeed, and so would any write by root.
    """
    try:
        return not os.stat(file).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    except OSError:
        return False


def read(path: ProjectPath) -> tuple[bytes, Signature]:
    """Reads a whole file. A missing or unreadable one is refused, and never taken for empty."""
    try:
        status = os.stat(path.file)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("wrong_kind", f"{path.key} is not a regular file.")
        if status.st_size > MAX_FILE_BYTES:
            raise Refusal("too_large", f"{path.key} is over 2 GiB. Split it into base scenes.")
        return path.file.read_bytes(), _signature(status)
    except (FileNotFoundError, NotADirectoryError):
        raise Refusal(
            "not_found",
            coded(
                "file_missing",
                f"{path.key} doesn't exist. scan-assets lists files; create-asset makes one.",
                path=path.key,
            ),
        ) from None
    except OSError as error:
        message = f"{path.key} can't be read: {error.strerror}."
        raise Refusal("unreadable_file", message, errno=error.errno) from None


def signature_if_holds(file: Path, pieces: Sequence[bytes]) -> Signature | None:
    """The file's signature, if it holds exactly these bytes."""
    found = signature(file)
    if found is None or found.size != sum(map(len, pieces)):
        return None
    with contextlib.suppress(OSError), open(file, "rb") as stream:
        if all(stream.read(len(piece)) == piece for piece in pieces):
            return found
    return None


def stage(target: Path, pieces: Sequence[bytes]) -> Path:
    """Writes a durable temporary file beside `target`, with its permissions."""
    temporary = target.with_name(f".{secrets.token_hex(8)}{TEMPORARY_SUFFIX}")
    try:
        with open(temporary, "xb") as stream:
            with contextlib.suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
            stream.writelines(pieces)
            stream.flush()
            _flush_to_drive(stream.fileno())
    except BaseException:
        discard(temporary)
        raise
    return temporary


def _flush_to_drive(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        # There, fsync leaves the data in the drive's own cache, which a power cut empties.
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise


def discard(temporary: Path) -> None:
    """Deletes a temporary file, if it is there."""
    with contextlib.suppress(OSError):
        _unlock(temporary)
        temporary.unlink()


def _unlock(file: Path) -> None:
    """Makes a file writable on Windows, which neither deletes nor replaces a read-only one."""
    if os.name == "nt" and is_read_only(file):
        os.chmod(file, stat.S_IWRITE)


def _replace(source: Path, target: Path, check: Callable[[], None] = lambda: None) -> None:
    """Renames over `target`, and waits a moment if Windows says that it is in use.

    `check` runs before each try, since whoever has the target open may be writing it.
    """
    for pause in (*_RETRY_PAUSES, None):
        check()
        try:
            os.replace(source, target)
            return
        except OSError as error:
            if pause is None or getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(pause)


def rename(source: Path, target: Path, replacing: Signature | None) -> Signature | None:
    """Puts `source` in the place of `target`, unless that has changed since it was `replacing`.

    Returns the new signature, or None if someone else changed the file right after the rename.
    """
    ours = signature(source)

    def check() -> None:
        if signature(target) != replacing and not _is_respelling(source, target):
            raise FileChanged

    check()
    if replacing and os.name == "nt" and is_read_only(target):
        _unlock(target)
        replacing = signature(target)
    _replace(source, target, check)
    if _is_respelling(source, target):
        raise OSError(errno.ENOTSUP, "this disk can't change only the case of a name")
    now = signature(target)
    for folder in {source.parent, target.parent}:
        _sync_folder(folder)
    return now if now and ours and now[:3] == ours[:3] else None


def _is_respelling(source: Path, target: Path) -> bool:
    """Whether a disk that ignores case finds `source` under the name `target`."""
    found = signature(source)
    same = found is not None and source.parent == target.parent and found == signature(target)
    return same and target.name not in os.listdir(target.parent)


def _sync_folder(folder: Path) -> None:
    """Makes a rename in the folder survive a power cut."""
    if os.name == "nt":
        return  # a folder can't be opened there
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _flush_to_drive(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # The rename has happened, so failing the call would misreport it.
        logger.warning("Could not sync the folder %s: %s", folder, error)


def write_atomically(target: Path, data: bytes) -> None:
    """Replaces a file whatever it holds. Scenes, prefabs and assets go through `Writer`."""
    target = Path(os.path.realpath(target))
    temporary = stage(target, [data])
    try:
        _replace(temporary, target)
    finally:
        discard(temporary)
    _sync_folder(target.parent)
