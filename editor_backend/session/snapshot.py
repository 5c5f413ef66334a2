"""A session as one JSON value, to restore a renderer or to start the recovery log from."""

import msgspec

from editor_backend.contract.base import Json
from editor_backend.scene.model import Scene
from editor_backend.session.history import Entry, History
from editor_backend.session.state import Asset, Session
from editor_backend.session.steps import Origin, Packed, pack, unpack


class PackedEntry(msgspec.Struct, omit_defaults=True):
    origin: Origin
    patch: Packed | None = None
    state: int = 0
    asset: str | None = None
    text: str = ""


class PackedHistory(msgspec.Struct):
    undo: list[PackedEntry] = []
    redo: list[PackedEntry] = []


class Snapshot(msgspec.Struct):
    """Everything but the scene's content, which each holder keeps in its own way."""

    history: PackedHistory
    assets: dict[str, Asset]
    selection: list[int]
    journal: list[Json]
    state: int
    last_state: int
    next_key: int
    next_rank: float


def pack_history(history: History) -> PackedHistory:
    return PackedHistory(
        *(
            [
                PackedEntry(
                    e.origin, None if e.patch is None else pack(e.patch), e.state, e.asset, e.text
                )
                for e in stack
            ]
            for stack in (history.undo, history.redo)
        )
    )


def unpack_history(packed: PackedHistory) -> History:
    history = History()
    history.undo, history.redo = (
        [
            Entry(e.origin, unpack(e.patch) if e.patch else None, e.state, e.asset, e.text)
            for e in stack
        ]
        for stack in (packed.undo, packed.redo)
    )
    return history


def take_snapshot(session: Session) -> Snapshot:
    return Snapshot(
        pack_history(session.history),
        session.assets,
        session.selection,
        list(session.journal),
        session.state,
        session.last_state,
        session.scene.next_key,
        session.scene.next_rank,
    )


def restore_session(snapshot: Snapshot, scene: Scene) -> Session:
    session = Session()
    session.scene = scene
    scene.reserve(snapshot.next_key, snapshot.next_rank)
    session.history = unpack_history(snapshot.history)
    session.assets = snapshot.assets
    session.selection = snapshot.selection
    session.journal.extend(snapshot.journal)
    session.state, session.last_state = snapshot.state, snapshot.last_state
    return session
