"""Starts a daemon on a system that misbehaves. Nothing outside that process is affected."""

import contextlib
import errno
import os
import platform
import sys

import psutil
import pytest

_INOTIFY_ADD_WATCH = {"x86_64": 254, "aarch64": 27}.get(platform.machine())

linux_only = pytest.mark.skipif(
    sys.platform != "linux" or _INOTIFY_ADD_WATCH is None, reason="needs Linux's process controls"
)


@contextlib.contextmanager
def full_disk(daemon):
    """A limit on the size of that process's files stands in for it."""

    def limit(size):
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    pid = daemon.process.pid
    limit(1)
    yield
    limit(psutil.RLIM_INFINITY)


def fail_renames_while(flag):
    """Call it in the daemon's process. Renames fail there as long as the file `flag` exists."""
    rename = os.replace

    def replace(source, target):
        if flag.exists():
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        rename(source, target)

    os.replace = replace


def launcher(prelude):
    return "-c", f"{prelude}\nfrom editor_backend.cli import main\nmain()"


def _answering_watches_with(number):
    """A seccomp filter: load the call's number, and answer that one call with an errno."""
    return launcher(f"""
import ctypes, struct
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, {_INOTIFY_ADD_WATCH}), (6, 0, 0, 0x50000 | {number}),
         (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0) == 0
""")


OUT_OF_WATCHES = _answering_watches_with(errno.ENOSPC)
# Each watch seems to succeed, as on a network drive.
NO_EVENTS = _answering_watches_with(0)

# Root loses its power over file modes. For anyone else both calls change nothing.
UNPRIVILEGED = launcher("""
import ctypes, struct
libc = ctypes.CDLL(None)
libc.prctl(28, 1, 0, 0, 0)
assert libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)) == 0
""")
