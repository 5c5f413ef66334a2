"""Tells whether a TCP connection comes from a program of the user who runs the daemon.

It does if one of that user's processes holds the connection's other end. The processes are asked
one at a time, because listing all of a machine's connections needs root on macOS. Whatever can't
be shown to be the owner's counts as someone else's.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any
from weakref import WeakKeyDictionary

import psutil

_Endpoint = tuple[IPv4Address | IPv6Address, int]
_IPV4_BITS = 0xFFFF_FFFF


class OwnerCheck:
    """Looks up who is behind each connection, and remembers the answer."""

    def __init__(self) -> None:
        self._owner = psutil.Process().username()
        self._answers: WeakKeyDictionary[asyncio.BaseTransport, bool] = WeakKeyDictionary()
        # When each process last connected, by its pid.
        self._last_calls: dict[int, float] = {}
        # Not the loop's shared threads, where a stranger's connections would hold up saves.
        self._threads = ThreadPoolExecutor(4, "owner-check")

    async def is_owner(self, connection: asyncio.BaseTransport | None) -> bool:
        """Whether the daemon's user made the connection. None is a connection that has closed."""
        if connection is None:
            return False
        if connection not in self._answers:
            self._answers[connection] = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._look_up, connection.get_extra_info("socket")
            )
        return self._answers[connection]

    def _look_up(self, socket: Any) -> bool:
        try:
            caller, daemon = _endpoint(socket.getpeername()), _endpoint(socket.getsockname())
            for process in self._likeliest_first():
                found = self._is_owners_end(process, caller, daemon)
                # This raises once the caller has gone. By then its port may be another program's.
                socket.getpeername()
                if found:
                    self._last_calls[process.pid] = time.time()
                    return True
        except OSError:
            pass
        return False

    def _likeliest_first(self) -> list[psutil.Process]:
        """All processes, those first that have just started, as curl has, or have just called."""
        last_active = {}
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                last_active[process] = self._last_calls.get(process.pid) or process.create_time()
        for ended in set(self._last_calls) - {process.pid for process in last_active}:
            self._last_calls.pop(ended, None)
        return sorted(last_active, key=last_active.__getitem__, reverse=True)

    def _is_owners_end(self, process: psutil.Process, caller: _Endpoint, daemon: _Endpoint) -> bool:
        """Whether the process is the owner's, and holds the caller's end of the connection."""
        try:
            return process.username() == self._owner and any(
                end.raddr and (_endpoint(end.laddr), _endpoint(end.raddr)) == (caller, daemon)
                for kind in ("tcp4", "tcp6")  # each is a slow read, and the first usually has it
                for end in process.net_connections(kind)
            )
        except (psutil.Error, OSError):
            return False  # it has ended, or the system won't let us look at it


def _endpoint(address: tuple[Any, ...]) -> _Endpoint:
    """An address and port in one spelling.

    An IPv6 socket that talks to 127.0.0.1, as Java's do, lists it as `::ffff:127.0.0.1` or, on
    macOS, as `::127.0.0.1`.
    """
    host = ip_address(address[0].partition("%")[0])
    if isinstance(host, IPv6Address) and not host.is_loopback and int(host) >> 32 in (0, 0xFFFF):
        host = IPv4Address(int(host) & _IPV4_BITS)
    return host, address[1]
