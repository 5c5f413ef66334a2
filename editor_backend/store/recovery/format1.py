"""The frozen reader of format 1, which held one open scene, parked assets and one history."""

import sqlite3
from collections import deque
from typing import Any, Literal

import msgspec
from msgspec.json import decode, encode

from editor_backend.formats.codecs import OriginalFormatting, read_file, reopen_file
from editor_backend.jsontext.values import same
from editor_backend.scene.entity import read_entity
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.history import History
from editor_backend.session.packing import pack
from editor_backend.session.session import Session
from editor_backend.session.steps import DocumentEntry, Origin
from editor_backend.session.timeline import OwnedEntry
from editor_backend.store.recovery.recorder import Recorder

_KINDS = {
    ".particle.json": "particle",
    ".anim.json": "animation",
    ".timeline.json": "timeline",
    ".mat.json": "material",
    ".spriteanim.json": "spriteanim",
}


class _Packed(msgspec.Struct):
    """A patch. Each row is a key, a rank, and an entity or null."""

    rows: list[tuple[int, float, msgspec.Raw]]
    header: dict[str, Any] | None = None

    def patch(self) -> Patch:
        entities = {
            key: None if bytes(raw) == b"null" else read_entity(key, rank, bytes(raw))
            for key, rank, raw in self.rows
        }
        return Patch(entities, self.header)


class _Origin(msgspec.Struct):
    """Who made an edit, and when."""

    label: str
    source: str
    ts: int
    actor: str | None = None
    gesture: str | None = None

    def origin(self) -> Origin:
        return Origin(self.label, self.source, self.ts, self.actor, self.gesture)


class _Entry(msgspec.Struct):
    """An undo entry: a `patch` of the scene, or the other `text` of an `asset`."""

    origin: _Origin
    patch: _Packed | None = None
    state: int = 0
    asset: str | None = None
    text: str = ""


class _Asset(msgspec.Struct):
    """An edited asset: its file's text, and its present one."""

    stored: str
    text: str


class _Session(msgspec.Struct):
    """The history, the edited assets, the selection and the journal."""

    history: dict[str, list[_Entry]]
    assets: dict[str, _Asset]
    selection: list[int]
    journal: list[dict[str, Any]]
    state: int
    next_key: int
    next_rank: float


class _Scene(msgspec.Struct):
    """The open scene, apart from its file's bytes."""

    path: str | None
    keys: list[int]
    ranks: list[float]
    habits: OriginalFormatting
    edits: _Packed
    missing: bool
    conflicts: list[Conflict]
    safe_states: set[int]
    twins: list[str]  # the document's `same_id_files`
    settled: dict[int, list[Conflict]] = {}


class _Snapshot(msgspec.Struct):
    """The whole state at one revision."""

    session: _Session
    scene: _Scene | None
    revision: int


class _Step(msgspec.Struct):
    """Any step. `type` says which fields it has."""

    type: Literal[
        "edit", "clear", "undo", "select", "reserve", "note",
        "asset-edit", "asset-stored", "asset-changed", "end-asset",
    ]  # fmt: skip
    patch: _Packed | None = None
    origin: _Origin = msgspec.field(default_factory=lambda: _Origin("", "agent", 0))
    redo: bool = False
    keys: list[int] = []
    event: str = ""
    payload: dict[str, Any] = {}
    path: str = ""
    stored: str = ""
    text: str = ""
    next_key: int = 0
    next_rank: float = 0


class _Event(msgspec.Struct):
    """The steps of one call, and whether it then saved."""

    steps: list[_Step] = []
    saved: bool = False


def read_format_1(db: sqlite3.Connection, session: Session, recorder: Recorder) -> None:
    """Fills an empty session and log. Raises `sqlite3.Error` if the old log is damaged."""
    if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict)
    state, requests, versions, shelved, shelved_files = (
        dict(db.execute(f"SELECT name, value FROM {table} ORDER BY rowid"))
        for table in ("state", "requests", "versions", "shelved", "shelved_files")
    )
    try:
        current = decode(state["snapshot"], type=_Snapshot) if "snapshot" in state else None
        waiting = {name: decode(value, type=_Snapshot) for name, value in shelved.items()}
        bodies = db.execute("SELECT body FROM events ORDER BY seq")
        events = [decode(body, type=_Event) for (body,) in bodies]
        stored_replies = {
            name: decode(value, type=dict[str, Any]) for name, value in requests.items()
        }
    except (msgspec.DecodeError, TypeError) as error:
        raise sqlite3.DatabaseError(str(error)) from None
    for name, stored_reply in stored_replies.items():
        owed = stored_reply.pop("owes", None)
        recorder.log.put_request(name, encode(stored_reply | {"to_save": [owed] if owed else []}))
    for path, count in versions.items():
        recorder.remember(f"version{path}", int(count))
    recorder.remember("renaming", state.get("renaming", b"").decode() or None)
    session.mode = "manual" if state.get("mode") == b"manual" else "auto"
    session.clock = current.revision if current else 0
    for name, snapshot in waiting.items():
        if document := _restore(session, snapshot, shelved_files[name]):
            session.set_aside(document)
    if current:
        session.last_active = _restore(session, current, state.get("file", b""))
        session.journal.events = deque(current.session.journal, session.journal.events.maxlen)
    for event in events:
        for step in event.steps:
            _replay(session, step)
        if event.saved and session.last_active:
            session.last_active.mark_saved(session.last_active.rendered())
    session.last_path = state.get("last_path", b"").decode() or None
    # A scene that was set aside with only its history came back as the active one.
    session.last_active = session.last_active or session.find(session.last_path)
    if session.last_active:
        session.last_active.open = True
    session.revision, session.journal.unlogged = session.tick(), list(session.journal.events)


def _restore(session: Session, snapshot: _Snapshot, text: bytes) -> Document | None:
    """Adds a snapshot's scene, assets and history to the session. Returns the scene's document."""
    past, record, scene = snapshot.session, snapshot.scene, None
    for path, asset in past.assets.items():
        document = _asset(session, path, asset.stored)
        if not same(data := _data(document, asset.text), document.scene.header):
            document.unsaved = document.scene.apply(Patch(header=data))
    if record:
        name = record.path or "untitled"
        file = reopen_file("scene", text, name, record.keys, record.ranks, record.habits)
        session.add(scene := session.new_document(record.path, file))
        scene.outlives_file = True
        scene.unsaved = scene.scene.apply(record.edits.patch())
        scene.scene.reserve(past.next_key, past.next_rank)
        scene.missing = record.missing
        scene.conflicts = record.conflicts
        scene.same_id_files = record.twins
        scene.selection = past.selection
        scene.may_be_empty = past.state in record.safe_states
    undo, redo = past.history.get("undo", []), past.history.get("redo", [])
    ids = {id(entry): session.tick() for entry in (*undo, *reversed(redo))}
    stacks: dict[Document, tuple[list[DocumentEntry], list[DocumentEntry]]] = {}
    for undone, stack in enumerate((undo, redo)):
        for old in stack:
            owner = session.find(old.asset) if old.asset else scene
            assert owner
            patch = old.patch.patch() if old.patch else Patch(header=_data(owner, old.text))
            number, packed = ids[id(old)], pack(patch)
            entry = DocumentEntry(
                packed,
                bool(record and old.patch and old.state in record.safe_states),
                id=number,
                stamp=session.tick() if undone else number,
                origin=old.origin.origin(),
                summary=old.origin.label,
                size=packed.size,
            )
            stacks.setdefault(owner, ([], []))[undone].append(entry)
            if record and old.patch and old.state in record.settled:
                owner.settled[number] = record.settled[old.state]
    for owner, (done, taken_back) in stacks.items():
        owner.history = History(done, taken_back)
    return scene


def _asset(session: Session, path: str, stored: str) -> Document:
    if (document := session.find(path)) is None:
        kind = next(kind for suffix, kind in _KINDS.items() if path.lower().endswith(suffix))
        session.add(document := session.new_document(path, read_file(kind, stored.encode(), path)))
    return document


def _data(asset: Document, text: str) -> dict[str, Any]:
    return read_file(asset.kind, text.encode(), asset.name).header


def _replay(session: Session, step: _Step) -> None:
    scene, origin, asset = session.last_active, step.origin.origin(), session.find(step.path)
    patch = step.patch.patch() if step.patch else None
    match step.type:
        case "edit" if scene and patch:
            scene.edit(session.tick(), patch, origin, origin.label)
        case "clear" if scene and patch:
            scene.reset(session.tick(), patch)
        case "undo" if top := _top_entry(session, step.redo):
            assert isinstance(top.owner, Document)
            top.owner.step(session.tick(), step.redo, patch or top.owner.next_step(step.redo))
        case "select" if scene:
            scene.select(step.keys)
        case "reserve" if scene:
            scene.scene.reserve(step.next_key, step.next_rank)
        case "note":
            session.journal.note(step.event, origin, step.payload)
        case "asset-edit":
            asset = _asset(session, step.path, step.stored)
            asset.edit(session.tick(), Patch(header=_data(asset, step.text)), origin, origin.label)
        case "asset-stored" if asset:
            asset.mark_saved(asset.rendered())
        case "asset-changed" if asset:
            asset.history = History()
        case "end-asset" if asset:
            del session.documents[asset.id]


def _top_entry(session: Session, redo: bool) -> OwnedEntry | None:
    """The entry that an undo or a redo took. In this format, undo took outside changes too."""
    if redo:
        return session.timeline().next(redo)
    documents = [*filter(None, [session.last_active]), *session.assets()]
    tops = (OwnedEntry(d.history.undo[-1], d, False) for d in documents if d.history.undo)
    return max(tops, key=lambda top: top.entry.stamp, default=None)
