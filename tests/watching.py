"""A client of `/ws/watch` for tests that aren't async."""

import asyncio
import contextlib
from urllib.parse import urlencode

import aiohttp


class Watcher:
    """`rows` follows the messages that have been read."""

    def __init__(self, runner, socket):
        self._runner, self._socket = runner, socket
        self.rows, self.seen = {}, []

    def next_of(self, *kinds):
        while True:
            self.seen.append(message := self._runner.run(self._socket.receive_json(timeout=30)))
            if message["type"] == "snapshot":
                self.rows = {row["key"]: row for row in message["entities"]}
            elif message["type"] == "change":
                self.rows = {k: row for k, row in self.rows.items() if k not in message["remove"]}
                self.rows |= {row["key"]: row for row in message["upsert"]}
            if message["type"] in kinds:
                return message

    def send(self, **message):
        self._runner.run(self._socket.send_json(message))

    def until(self, check):
        """`check` gets the rows by name."""
        while not check(named := {row["name"]: row for row in self.rows.values()}):
            self.next_of("snapshot", "change")
        return named


@contextlib.contextmanager
def watching(daemon, **query):
    async def connect():
        http = aiohttp.ClientSession()
        address = f"{daemon.url}/ws/watch?{urlencode(query)}"
        return http, await http.ws_connect(address, max_msg_size=0)

    with asyncio.Runner() as runner:
        http, socket = runner.run(connect())
        try:
            watcher = Watcher(runner, socket)
            watcher.snapshot = watcher.next_of("snapshot")
            yield watcher
        finally:
            runner.run(http.close())
