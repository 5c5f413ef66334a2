"""Our own renderer. It holds a copy of every open scene and prefab, and performs their edits."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any, TypeVar

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.renderers.link import Link, unknown_outcome
from editor_backend.renderers.port import Port, Request
from editor_backend.renderers.protocol import Action, Follow, Keep, LibraryUpdate, Load, Report
from editor_backend.scene.actions import Performed
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.packing import as_raw, pack, unpack
from editor_backend.session.session import Session
from editor_backend.session.steps import Origin

JUST_DIED_SECONDS = 0.2
LOAD_ENTITIES = 2000
_read_report = msgspec.json.Decoder(Report).decode
_facts = attrgetter("guid", "name", "parent", "stored_id", "prefab", "trait_names", "mentions")
T = TypeVar("T")


class ReplicaPort(Port):
    """A supervised one outlives its links: while the renderer restarts, callers wait."""

    capacity = "many"

    def __init__(self, session: Session, timeout: float, *, supervised: bool) -> None:
        self._session, self._timeout, self._supervised = session, timeout, supervised
        self.arrived = asyncio.Event()
        # What the renderer is known to have. Anything in doubt is sent again.
        self._held: set[int] = set()
        self._library: Library | None = None
        self._its_own: Patch | None = None

    def connect(self, link: Link) -> None:
        if self.link:
            self.link.close()
        self.link, self._held, self._library = link, set(), None
        self.arrived.set()

    async def perform(self, document: Document, request: Request) -> Performed:
        if document.is_asset:
            return await super().perform(document, request)
        link, started = self.link, time.monotonic()
        try:
            return await self._ask(document, request)
        except Refusal as refusal:
            # A renderer that had just died never saw the call. Its successor starts from the
            # daemon's documents, so asking again can't apply anything twice.
            died = link and link.closed and time.monotonic() - started < JUST_DIED_SECONDS
            if not (self._supervised and died and refusal.code == "renderer_timeout"):
                raise
        return await self._ask(document, request)

    async def _ask(self, document: Document, request: Request) -> Performed:
        params, library = await request.prepare()
        link, scene = await self._connected(request.arrived), document.scene
        seconds = link.patience(request.arrived)
        self._load(link, document)
        self._send_library(link, library)
        action = Action(document.id, scene.next_key, scene.next_rank, params)
        try:
            report = _read_report((await link.request(request.action, action, seconds))[1])
            patch = self._its_own = unpack(report.patch, scene)
        except (ValueError, RecursionError) as error:
            self._held.discard(document.id)
            raise unknown_outcome(f"gave an answer that can't be used ({error})") from None
        except Refusal as refusal:
            if refusal.applied is None:
                self._held.discard(document.id)
            raise
        return Performed(
            report.fields, report.label, report.event, report.payload, report.gesture, patch
        )

    async def _connected(self, arrived: float) -> Link:
        try:
            while self.link is None or (self.link.closed and self._supervised):
                self.arrived.clear()
                await asyncio.wait_for(
                    self.arrived.wait(), arrived + self._timeout - time.monotonic()
                )
        except TimeoutError:
            raise unknown_outcome("did not come back in time") from None
        return self.link

    def _load(self, link: Link, document: Document) -> None:
        if document.id not in self._held:
            scene = document.scene
            parts = _parts(document.id, scene.header, list(scene.entities.values()))
            link.notify_each("load", parts)
            self._held.add(document.id)

    def _send_library(self, link: Link, new: Library) -> None:
        if new is not self._library:
            old, traits = self._library or Library(), None if self._library else new.traits
            prefabs, assets = _news(old.prefabs, new.prefabs), _news(old.assets, new.assets)
            link.notify("library", LibraryUpdate(prefabs, assets, traits))
            self._library = new

    def take_back(self, document: Document, patch: Patch) -> None:
        if patch is self._its_own:
            scene = document.scene
            self._follow(
                document, Patch({k: scene.entities.get(k) for k in patch.entities}, scene.header)
            )

    def changed(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        if patch is not self._its_own:
            self._follow(document, patch, inverse)

    def _follow(self, document: Document, patch: Patch, against: Patch | None = None) -> None:
        if self.link and document.id in self._held:
            self.link.notify("follow", Follow(document.id, pack(patch, against)))

    def updated(self) -> None:
        """A document is loaded as it opens, so that its first edit costs what the others do."""
        link, documents = self.link, self._session.documents.values()
        wanted = {d.id: d for d in documents if d.open and not d.is_asset}
        if link and not link.closed and not link.silences and self._held != wanted.keys():
            self._held &= wanted.keys()
            link.notify("keep", Keep(list(self._held)))
            for document in wanted.values():
                self._load(link, document)


def _parts(document: int, header: Json, entities: list[Entity]) -> Iterator[Load]:
    for start in range(0, len(entities), LOAD_ENTITIES):
        part = entities[start : start + LOAD_ENTITIES]
        rows: list[Any] = [(e.key, e.rank, as_raw(e.text), *_facts(e)) for e in part]
        yield Load(document, rows)
    yield Load(document, [], header)


def _news(old: Mapping[str, T], new: Mapping[str, T]) -> dict[str, T | None]:
    return {guid: new.get(guid) for guid in {*old, *new} if new.get(guid) != old.get(guid)}
