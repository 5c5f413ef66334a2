"""A typed client of the daemon's HTTP API.

with connect("my-project") as editor:
    editor.mutate([{"op": "addEntity", "name": "Box", "spec": {"kind": "primitive"}}])
"""

import json
import selectors
import socket
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from editor_backend.contract import exchange, reads, results, space
from editor_backend.contract.base import Json, Mode
from editor_backend.contract.checks import Problems
from editor_backend.contract.comments import Commented, ListedComment, ReviewNews
from editor_backend.contract.ops import Op
from editor_backend.contract.queries import as_query
from editor_backend.contract.urls import ACTION_URL, URLS
from editor_backend.contract.usages import SceneStats, UsedBy
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.launch import ADDRESS_FILE, Launch, LaunchFailed, is_served, only_starter

__all__ = ["Client", "NoDaemon", "Refusal", "connect", "find"]

_GREETING_SECONDS = 10.0
_START_SECONDS = 90.0
_VERDICT = ("ok", "code", "error", "mutationApplied", "saved")

_Result = TypeVar("_Result", bound=results.Success)
Body = bytes | Iterable[bytes]
Point = tuple[float, float, float] | list[float]


class NoDaemon(ConnectionError):
    """No daemon answered. If `sent`, one got the request and may have applied it."""

    def __init__(self, message: str, *, sent: bool = False) -> None:
        super().__init__(message)
        self.sent = sent


class Client:
    """Safe to share between threads. A refusal raises `Refusal`, and silence `NoDaemon`.

    With `root`, it talks only to that project's daemon, even if another takes over the port.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        root: Path | None = None,
        actor: str | None = None,
        timeout: float = 120.0,
    ) -> None:
        address = urlsplit(url)
        if address.scheme != "http" or not address.hostname:
            raise ValueError(f"{brief(url)} is not a URL like http://127.0.0.1:7420.")
        self.url = url.rstrip("/")
        self.root = root
        self.actor = actor
        self.timeout = timeout
        self._address = (address.hostname, address.port or 80)
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._idle: deque[HTTPConnection] = deque()
        self._busy: set[HTTPConnection] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections. The daemon keeps running."""
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def hang_up(self) -> None:
        """Ends the calls that other threads are waiting for. Each raises `NoDaemon`."""
        for connection in list(self._busy):
            with suppress(OSError):
                if line := connection.sock:
                    line.shutdown(socket.SHUT_RDWR)

    def call(self, name: str, /, **params: Any) -> Json:
        """Any route or action by its name, such as "scene-state" or "create-entity"."""
        if name not in URLS:
            hint = did_you_mean(name, URLS)
            raise Refusal("invalid_request", f"There is no call {brief(name)}.{hint}")
        method, url, takes_actor = URLS[name]
        if method == "GET":
            return self._request("GET", _with_query(url, params), None)
        if self.actor and takes_actor:
            params.setdefault("actor", self.actor)
        if url == ACTION_URL:
            params["action"] = name
        return self._request("POST", url, json.dumps(params, separators=(",", ":")).encode())

    def pages(self, name: str, /, **params: Any) -> Iterator[Json]:
        """Every page of a paged read."""
        while True:
            yield (page := self.call(name, **params))
            if page["nextCursor"] is None:
                return
            params["cursor"] = page["nextCursor"]

    def state(self, **params: Any) -> reads.EditorState:
        return self._typed(reads.EditorState, "editor-state", **params)

    def entities(self, **filters: Any) -> Iterator[reads.Row]:
        """Every entity that passes the filters of `scene-state`, however many pages that takes."""
        for page in self.pages("scene-state", **{"limit": 5000, **filters}):
            yield from map(reads.Row.model_validate, page["entities"])

    def fields(self, *fields: str, **filters: Any) -> Iterator[Json]:
        """As `entities`, with only some fields of each, such as "name", "pose" or "Light.color"."""
        for page in self.pages("scene-state", **{"limit": 5000, "fields": fields, **filters}):
            yield from page["entities"]

    def diff(self, **params: Any) -> reads.Diff:
        return self._typed(reads.Diff, "diff", **params)

    def mutate(self, ops: Sequence[Op], **params: Any) -> results.Mutated:
        return self._typed(results.Mutated, "scene-mutate", ops=list(ops), **params)

    def undo(self, **params: Any) -> results.Stepped:
        return self._typed(results.Stepped, "undo", **params)

    def redo(self, **params: Any) -> results.Stepped:
        return self._typed(results.Stepped, "redo", **params)

    def save(self, **params: Any) -> results.Saved:
        return self._typed(results.Saved, "save-all", **params)

    def set_mode(self, mode: Mode) -> results.Persistence:
        return self._typed(results.Persistence, "persistence", mode=mode)

    def raycast(self, origin: Point, direction: Point, **params: Any) -> space.Hits:
        return self._typed(space.Hits, "raycast", origin=origin, direction=direction, **params)

    def overlaps(self, **params: Any) -> space.Pairs:
        return self._typed(space.Pairs, "overlaps", **params)

    def checks(self, **params: Any) -> Problems:
        """Errors and advice. With `proposal`, each says whether it is `new`."""
        return self._typed(Problems, "checks", **params)

    def drop(self, *guids: str, **params: Any) -> space.Dropped:
        return self._typed(space.Dropped, "drop-entities", guids=guids, **params)

    def place(self, *prefabs: str, **params: Any) -> space.PlacedMany:
        """Give one of `grid`, `along` and `scatter`."""
        return self._typed(space.PlacedMany, "place", prefabs=prefabs, **params)

    def add_in_clear(self, prefab: str | None = None, **params: Any) -> space.AddedInClear:
        return self._typed(space.AddedInClear, "add-in-clear", prefab=prefab, **params)

    def snap(self, guid: str, to: str, **params: Any) -> space.Snapped:
        return self._typed(space.Snapped, "snap", guid=guid, to=to, **params)

    def look_at(self, guid: str, target: Point | str, **params: Any) -> space.Aimed:
        return self._typed(space.Aimed, "look-at", guid=guid, target=target, **params)

    def align(self, *guids: str, axis: space.Axis, **params: Any) -> space.Arranged:
        return self._typed(space.Arranged, "align-entities", guids=guids, axis=axis, **params)

    def group(self, *guids: str, **params: Any) -> results.EntityMade:
        return self._typed(results.EntityMade, "group-entities", guids=guids, **params)

    def ungroup(self, *guids: str, **params: Any) -> space.Arranged:
        return self._typed(space.Arranged, "ungroup-entities", guids=guids, **params)

    def fit_colliders(self, *guids: str, **params: Any) -> space.Fitted:
        """With no GUIDs, of the whole document."""
        return self._typed(space.Fitted, "fit-colliders", guids=guids or None, **params)

    def walk(self, start: Point | str, to: Point | str, **params: Any) -> space.Walked:
        return self._typed(space.Walked, "walk", **{"from": start, "to": to, **params})

    def measure(self, guid: str, **params: Any) -> reads.Measures:
        return self._typed(reads.Measures, "measure", guid=guid, **params)

    def stats(self, **params: Any) -> SceneStats:
        return self._typed(SceneStats, "stats", **params)

    def usages(self, path: str, **params: Any) -> UsedBy:
        return self._typed(UsedBy, "usages", path=path, **params)

    def import_asset(self, path: str, **params: Any) -> exchange.Imported:
        """`path` is a file or a folder in the project."""
        return self._typed(exchange.Imported, "import-asset", path=path, **params)

    def upload(self, name: str, content: Body, **params: Any) -> exchange.Imported:
        """Stores the content in the project as the file `name`, and imports it."""
        query = {"name": name, "actor": self.actor, **params}
        reply = self._request("POST", _with_query("/api/upload-asset", query), content)
        return exchange.Imported.model_validate(reply)

    def export(self, to: str, **params: Any) -> exchange.Exported:
        return self._typed(exchange.Exported, "export-scene", to=to, **params)

    def open_document(self, path: str, **params: Any) -> results.Changed:
        """Later calls reach it by `scenePath`, or by default if it is opened with `activate`."""
        return self._typed(results.Changed, "open-document", path=path, **params)

    def close_document(self, path: str, **params: Any) -> results.Changed:
        return self._typed(results.Changed, "close-document", path=path, **params)

    def patch_asset(self, path: str, patch: Json, **params: Any) -> results.Changed:
        return self._typed(results.Changed, "asset-patch", path=path, patch=patch, **params)

    def prefab(self, action: str, **params: Any) -> results.Changed:
        """`action` is instantiate, create, detach, apply, revert or replace."""
        return self._typed(results.Changed, "prefab", prefabAction=action, **params)

    def history(self, **params: Any) -> Iterator[reads.HistoryEntry]:
        """Every entry, newest first. `diff(entry=…)` shows one."""
        for page in self.pages("history", **params):
            yield from map(reads.HistoryEntry.model_validate, page["entries"])

    def revert(self, entry: int, **params: Any) -> results.Picked:
        return self._typed(results.Picked, "revert-edit", entry=entry, **params)

    def propose(self, name: str, **params: Any) -> results.Changed:
        """Edits and reads go to it when they are given `proposal=name`."""
        return self._typed(results.Changed, "propose", name=name, **params)

    def proposals(self) -> reads.Proposals:
        return self._typed(reads.Proposals, "proposals")

    def accept(self, name: str, **params: Any) -> results.Accepted:
        """With `expectedProposal`, the revision that was looked at, a later one is refused."""
        return self._typed(results.Accepted, "accept-proposal", name=name, **params)

    def reject(self, name: str, **params: Any) -> results.Changed:
        return self._typed(results.Changed, "reject-proposal", name=name, **params)

    def restore_proposal(self, name: str, **params: Any) -> results.Changed:
        """Brings back a rejected proposal: the last of that name, or the one with `id`."""
        return self._typed(results.Changed, "restore-proposal", name=name, **params)

    def comment(self, proposal: str, text: str, **params: Any) -> Commented:
        """`entity` and `point` say what it is about, and `replyTo` which comment it answers."""
        return self._typed(Commented, "comment", proposal=proposal, text=text, **params)

    def resolve_comment(self, number: int, **params: Any) -> Commented:
        return self._typed(Commented, "resolve-comment", id=number, **params)

    def comments(self, proposal: str) -> Iterator[ListedComment]:
        for page in self.pages("comments", proposal=proposal):
            yield from map(ListedComment.model_validate, page["comments"])

    def wait_for_review(self, proposal: str, *, since: int = 0, timeout: float = 50) -> ReviewNews:
        """Returns with what others say or decide after `since`, which is the last `latest`."""
        asked, end = {"proposal": proposal, "actor": self.actor}, time.monotonic() + timeout
        while True:
            seconds = max(0, min(end - time.monotonic(), self.timeout / 2, 60))
            news = self._typed(ReviewNews, "wait-for-review", **asked, since=since, timeout=seconds)
            if not news.timedOut or time.monotonic() >= end:
                return news

    def checkpoints(self) -> list[reads.ListedCheckpoint]:
        return self._typed(reads.Checkpoints, "checkpoints").checkpoints

    def add_checkpoint(self, name: str, **params: Any) -> results.Changed:
        return self._typed(results.Changed, "checkpoint", name=name, **params)

    def restore_checkpoint(self, name: str, **params: Any) -> results.Changed:
        return self._typed(results.Changed, "restore-checkpoint", name=name, **params)

    def delete_checkpoint(self, name: str, **params: Any) -> results.Changed:
        return self._typed(results.Changed, "delete-checkpoint", name=name, **params)

    def _typed(self, shape: type[_Result], name: str, /, **params: Any) -> _Result:
        reply = self.call(name, **params)
        try:
            return shape.model_validate(reply)
        except ValueError:
            # A user's renderer may leave fields out, and an applied edit must not look failed.
            return shape.model_construct(**reply)

    def _request(self, method: str, target: str, body: Body | None) -> Json:
        connection = self._connection()
        self._busy.add(connection)
        try:
            reply = self._exchange(connection, method, target, body)
        except (OSError, HTTPException, ValueError) as error:
            connection.close()
            raise NoDaemon(
                f"The daemon at {self.url} gave no answer: {error}", sent=True
            ) from error
        finally:
            self._busy.discard(connection)
        self._idle.append(connection)
        if reply.get("ok") is True:
            return reply
        refusal = Refusal(reply["code"], reply["error"], applied=reply.get("mutationApplied"))
        refusal.details = {key: value for key, value in reply.items() if key not in _VERDICT}
        raise refusal

    def _exchange(
        self, connection: HTTPConnection, method: str, target: str, body: Body | None
    ) -> Json:
        # The daemon may refuse a body that is too large before it has taken all of it.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.request(method, target, body, self._headers)
        reply = msgspec.json.decode(connection.getresponse().read())
        if type(reply) is not dict or not (reply.get("ok") or {"code", "error"} <= reply.keys()):
            raise ValueError("the reply is not a daemon's")
        return reply

    def _connection(self) -> HTTPConnection:
        with suppress(IndexError):
            while _hung_up(connection := self._idle.pop()):
                connection.close()
            return connection
        # http.client never goes through a proxy from the environment.
        connection = HTTPConnection(*self._address, timeout=min(self.timeout, _GREETING_SECONDS))
        try:
            connection.connect()
            connection.auto_open = 0
            if self.root:
                identity = self._exchange(connection, "GET", "/api/identity", None)
                if not self.root.samefile(str(identity.get("projectRoot"))):
                    raise ValueError("another project's daemon has the port")
            if connection.sock:
                connection.sock.settimeout(self.timeout)
        except (OSError, HTTPException, ValueError) as error:
            connection.close()
            raise NoDaemon(f"No daemon answers at {self.url}: {error}") from error
        return connection


def find(root: str | PathLike[str] = ".", *, actor: str | None = None) -> Client | None:
    """A client of the project's daemon, if one is running."""
    folder = Path(root).resolve()
    try:
        published = msgspec.json.decode((folder / ADDRESS_FILE).read_bytes(), type=_Published)
        if published.token and not is_served(folder):
            return None  # another user may have the port by now, and must not be sent the token
        client = Client(published.url, token=published.token, root=folder, actor=actor)
        client.call("identity")
    except (OSError, ValueError, Refusal):
        return None
    return client


def connect(root: str | PathLike[str] = ".", *, actor: str | None = None) -> Client:
    """A client of the project's daemon. If none runs, starts one that outlives this process."""
    folder = Path(root).resolve()
    if client := find(folder, actor=actor):
        return client
    deadline = time.monotonic() + _START_SECONDS
    try:
        with only_starter(folder, _START_SECONDS):
            launch = Launch(folder)
            while not (client := find(folder, actor=actor)):
                if time.monotonic() > deadline:
                    raise LaunchFailed(f"it was not ready in {_START_SECONDS:g} s.")
                launch.keep_going()
                time.sleep(0.05)
    except (LaunchFailed, OSError) as error:
        raise NoDaemon(f"No daemon could be started for {folder}: {error}") from error
    return client


class _Published(msgspec.Struct):
    url: str
    token: str | None = None


def _hung_up(connection: HTTPConnection) -> bool:
    """An idle connection has something to read only when the other end has closed it."""
    if connection.sock is None:
        return True
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return bool(selector.select(0))


def _with_query(url: str, params: Json) -> str:
    return f"{url}?{urlencode(as_query(params), errors='backslashreplace')}"
