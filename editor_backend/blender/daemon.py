"""Finds a project's daemon, calls it over HTTP, and listens to `/ws/watch` in a thread."""

import json
import re
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlencode, urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ..mirror_state import Json, retry_pauses

_CALL_SECONDS = 120
_GREETING_SECONDS = 5
_CALLER = {"source": "human", "actor": "blender"}
# The user never saw the ops.
_OP_NUMBER = re.compile(r"^Op \d+ \(\w+\): ")


class Refused(Exception):
    """Its text says why, in words for the panel."""


class Taken(Refused):
    """A file of that name is there already."""


class Away(Refused):
    """No daemon answered."""


class Daemon:
    """`project` is the folder that a daemon serves, or the daemon's URL."""

    def __init__(self, project: str, token: str) -> None:
        is_url = "://" in project
        self._folder = None if is_url else Path(project).expanduser().resolve()
        self.root = self._folder
        self.url = project.rstrip("/") if is_url else ""
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def find(self) -> None:
        """Makes sure that `url` leads to this project. A restart may change who has the port."""
        if self._folder:
            try:
                self.url = json.loads((self._folder / ".editor/daemon.json").read_bytes())["url"]
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise Away(f"No daemon serves {self._folder}. Run editor-backend serve.") from error
        identity = _parsed(self._request("GET", "/api/identity", None, _GREETING_SECONDS))
        root = Path(identity.get("projectRoot", ""))
        if root != (self.root or root):
            raise Away(f"The daemon at {self.url} serves {root}, and not {self.root}.")
        self.root = root

    def get(self, route: str, **query: Any) -> Json:
        return _parsed(self.download(route, **query))

    def download(self, route: str, **query: Any) -> bytes:
        return self._request("GET", f"{route}?{urlencode(query)}", None)

    def post(self, route: str, **body: Any) -> Json:
        return _parsed(self._request("POST", route, json.dumps(_CALLER | body).encode()))

    def upload(self, content: bytes, **query: Any) -> Json:
        route = f"/api/upload-asset?{urlencode(_CALLER | query)}"
        return _parsed(self._request("POST", route, content))

    def _request(
        self, method: str, route: str, body: bytes | None, seconds: float = _CALL_SECONDS
    ) -> bytes:
        try:
            address = urlsplit(self.url)
            if address.scheme != "http" or not address.hostname:
                raise Refused(f"{self.url} is not a URL like http://127.0.0.1:7420.")
            with closing(HTTPConnection(address.hostname, address.port, seconds)) as connection:
                connection.request(method, route, body, self.headers)
                response = connection.getresponse()
                content = response.read()
        except ValueError as error:
            raise Refused("The URL or the token has a character that it can't have.") from error
        except (OSError, HTTPException) as error:
            raise Away(f"The daemon at {self.url} doesn't answer.") from error
        if response.status != 200:
            raise _refusal(content)
        return content


def _parsed(content: bytes) -> Json:
    with suppress(ValueError):
        if isinstance(reply := json.loads(content), dict):
            return reply
    raise Away("What answers at that address is not editor-backend.")


def _refusal(content: bytes) -> Refused:
    reply = _parsed(content)
    if reply.get("code") == "unauthorized":
        return Refused("The daemon needs its token, which is in the project's .editor/daemon.json.")
    kind = Taken if reply.get("code") == "already_exists" else Refused
    return kind(_OP_NUMBER.sub("", reply.get("error", "The daemon refused.")))


class Listener:
    """Puts each message in `inbox`, and connects again after a break. It never touches `bpy`.

    It adds `{"type": "disconnected"}` at a break, and ends with `{"type": "closed"}`.
    """

    def __init__(self, daemon: Daemon, query: dict[str, str]) -> None:
        self.inbox: SimpleQueue[Json] = SimpleQueue()
        self._daemon, self._query = daemon, query
        self._stopped = threading.Event()
        self._socket: ClientConnection | None = None
        threading.Thread(target=self._run, name="editor-backend", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        if socket := self._socket:
            socket.close()

    def _run(self) -> None:
        pauses = retry_pauses()
        while not self._stopped.is_set():
            try:
                with self._connect() as self._socket:
                    pauses = retry_pauses()
                    while not self._stopped.is_set():
                        self.inbox.put(message := json.loads(self._socket.recv()))
                        if message["type"] == "closed":
                            return
            except InvalidStatus:
                self.inbox.put({"type": "closed"})
                return
            except (Away, OSError, WebSocketException):
                self.inbox.put({"type": "disconnected"})
                self._stopped.wait(next(pauses))
            except Refused as refusal:
                self.inbox.put({"type": "closed", "why": str(refusal)})
                return

    def _connect(self) -> Any:
        daemon = self._daemon
        daemon.find()
        return connect(
            f"ws{daemon.url.removeprefix('http')}/ws/watch?{urlencode(self._query)}",
            additional_headers=daemon.headers,
            compression=None,
            proxy=None,
            ping_interval=None,  # A busy Blender would miss its own deadline.
            close_timeout=0.5,
            max_size=None,  # A snapshot is one message, as large as the scene.
        )
