"""The daemon's replica of the session, kept in the recovery log.

Whatever a caller was told is here and in the log. The renderer is restored from it, never the
other way round. Nothing here awaits, so a change and its log entry can't be parted.
"""

import sqlite3
from collections.abc import Callable, Sequence

import msgspec

from editor_backend.contract.base import Mode
from editor_backend.daemon import memory
from editor_backend.daemon.open_scene import OpenScene, SceneRecord, reopen
from editor_backend.formats.scene_file import SceneFile
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.history import History
from editor_backend.session.snapshot import Snapshot, restore_session, take_snapshot
from editor_backend.session.state import Effect, Session
from editor_backend.session.steps import Clear, Edit, Note, Origin, Step, Undo
from editor_backend.store.log import RecoveryLog
from editor_backend.store.wipe import Fill, WipeGuard

UNTITLED = "(untitled)"
# Events are folded into a snapshot once they outweigh this, or a quarter of the snapshot.
COMPACT_BYTES = 1 << 20
_WORTH_TRIMMING = 16 << 20


class Event(msgspec.Struct, omit_defaults=True):
    steps: Sequence[Step] = ()
    saved: bool = False


class Stored(msgspec.Struct):
    """A snapshot in the log: the current one, or that of a scene set aside."""

    session: Snapshot
    scene: SceneRecord | None
    unsaved: bool
    revision: int


class Workspace:
    def __init__(self, log: RecoveryLog, guard: WipeGuard) -> None:
        self.log = log
        self.guard = guard
        self.session = Session()
        self.open: OpenScene | None = None
        self.revision = 0
        self.mode: Mode = "auto"
        self.last_path: str | None = None
        # Scenes set aside, and whether each has unsaved work or only history.
        self.shelved: dict[str, bool] = {}
        self.log_error: str | None = None
        self.on_change: Callable[[Effect, Origin | None], None] = lambda effect, origin: None
        self.on_reset: Callable[[], None] = lambda: None
        self._versions: dict[str, int] = {}
        self._snapshot_due = True
        self._snapshot_bytes = 0
        self._logged_file: SceneFile | None = None

    @property
    def scene(self) -> Scene:
        return self.session.scene

    @property
    def unsaved(self) -> bool:
        return bool(self.open and self.open.dirty) or bool(self.session.parked())

    # Changes. Each is followed by `flush` before anyone is told of it.

    def apply(self, steps: Sequence[Step], patch: Patch | None = None) -> Effect:
        """`patch` is that of the one Edit or Clear among the steps, if it is unpacked already."""
        effect = self._play(steps, patch)
        if steps:
            self.log.append(msgspec.json.encode(Event(steps)))
            notes = [step.origin for step in steps if isinstance(step, Note)]
            self.on_change(effect, notes[-1] if notes else None)
        return effect

    def _play(self, steps: Sequence[Step], patch: Patch | None = None) -> Effect:
        effect, session, opened = Effect(), self.session, self.open
        for step in steps:
            safe = opened is not None and session.state in opened.safe_states
            fill = self.guard.fill_after(self.scene) if safe else Fill.CONTENT
            session.apply(step, effect, patch)
            if isinstance(step, Clear):
                self.permit_wipe()
            elif safe and isinstance(step, Edit) and self.guard.fill_after(self.scene) >= fill:
                self.mark_safe()
        if opened and effect.inverse:
            opened.track(self.scene, effect.inverse)
            if opened.conflicts or opened.settled:
                # From the entry, because a gesture's edits share one that leads back past them all.
                undone = any(isinstance(step, Undo) and not step.redo for step in steps)
                way_back = session.history.redo if undone else session.history.undo
                left = way_back[-1].state if way_back else 0
                opened.review_conflicts(self.scene, effect.inverse, left, session.state)
        self.revision += bool(effect.inverse or effect.assets)
        return effect

    def mark_safe(self) -> None:
        if self.open and self.guard.fill_after(self.scene) < Fill.CONTENT:
            self.open.safe_states.add(self.session.state)

    def permit_wipe(self) -> None:
        assert self.open
        self.open.cleared = True
        self.mark_safe()

    def mark_saved(self, file: SceneFile) -> None:
        self._saved(file)
        self.log.append(msgspec.json.encode(Event(saved=True)))
        self.on_change(Effect(), None)

    def _saved(self, file: SceneFile) -> None:
        opened = self.open
        assert opened
        if file is not opened.file:
            self.scene.share(file.spelled)
        opened.file, opened.unsaved = file, Patch()
        opened.drop_conflicts()
        opened.missing, opened.disk_error, opened.cleared = False, None, False
        self.mark_safe()

    def changed_otherwise(self) -> None:
        """For a change that no step describes, which the next flush then logs whole."""
        self._snapshot_due = True
        self.on_change(Effect(), None)

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self.log.put("state", "mode", mode.encode())
        self.on_change(Effect(), None)

    def version_of(self, path: str) -> int:
        return self._versions.get(path, 0)

    def count_write(self, path: str) -> int:
        version = self._versions[path] = self.version_of(path) + 1
        self.log.put("versions", path, b"%d" % version)
        return version

    # Opening and setting aside

    def show(self, opened: OpenScene | None, scene: Scene, past: Session | None = None) -> None:
        """Path and world change together. Unsaved assets and their undo entries stay."""
        session = self.session
        session.history.extract(None)
        session.scene, session.selection, self.open = scene, [], opened
        if past:
            session.history.insert(past.history)
            session.selection, session.state = past.selection, past.state
            session.last_state = max(session.last_state, past.last_state)
        else:
            session.new_state()
            self.mark_safe()
        if opened:
            self.remember_path()
            for name in [name for name, unsaved in self.shelved.items() if not unsaved]:
                self.drop_shelved(name)
        self.revision += 1
        self._snapshot_due = True
        self.on_reset()

    def remember_path(self) -> None:
        assert self.open
        self.last_path = self.open.path or UNTITLED
        self.log.put("state", "last_path", self.last_path.encode())

    def shelve(self, *, keep_history: bool = True) -> None:
        """Closes the scene, keeping its unsaved work and history for when it is opened again."""
        opened = self.open
        if opened is None:
            return
        past = Session()
        past.scene, past.selection = self.scene, self.session.selection
        past.state, past.last_state = self.session.state, self.session.last_state
        history = self.session.history.extract(None)
        past.history = history if keep_history else History()
        if opened.dirty or past.history.undo or past.history.redo:
            name = opened.path or UNTITLED
            stored = Stored(take_snapshot(past), opened.record(self.scene), opened.dirty, 0)
            self.log.put("shelved", name, msgspec.json.encode(stored))
            self.log.put("shelved_files", name, opened.file.text())
            self.shelved[name] = opened.dirty
        self.show(None, Scene())

    def read_shelved(self, name: str) -> tuple[OpenScene, Session]:
        stored = msgspec.json.decode(self.log.get("shelved", name) or b"", type=Stored)
        assert stored.scene
        opened, scene = reopen(stored.scene, self.log.get("shelved_files", name) or b"")
        return opened, restore_session(stored.session, scene)

    def drop_shelved(self, name: str) -> None:
        if self.shelved.pop(name, None) is not None:
            self.log.put("shelved", name, None)
            self.log.put("shelved_files", name, None)

    # The log

    def flush(self) -> list[str]:
        """Returns a warning if the log can't be written. The next flush then tries again."""
        limit = max(COMPACT_BYTES, self._snapshot_bytes // 4)
        if whole := self._snapshot_due or self.log.event_bytes > limit:
            self._log_snapshot()
        was = self.log_error
        try:
            self.log.commit()
            self.log_error = None
        except sqlite3.Error as error:
            self.log_error = (
                f"The recovery log can't be written ({error}). Until it can, a crash would lose "
                "unsaved edits and forget requestIds. Free some disk space, or save."
            )
        if whole and self._snapshot_bytes > _WORTH_TRIMMING:
            memory.trim()
        if self.log_error != was:
            self.on_change(Effect(), None)
        return [self.log_error] if self.log_error else []

    def _log_snapshot(self) -> None:
        opened, history = self.open, self.session.history
        if opened:
            reachable = {entry.state for entry in (*history.undo, *history.redo)}
            opened.safe_states &= reachable | {self.session.state}
            opened.settled = {s: ended for s, ended in opened.settled.items() if s in reachable}
        record = opened.record(self.scene) if opened else None
        stored = Stored(take_snapshot(self.session), record, self.unsaved, self.revision)
        self.log.put("state", "snapshot", encoded := msgspec.json.encode(stored))
        file = opened.file if opened else None
        if file is not self._logged_file:
            self.log.put("state", "file", file.text() if file else None)
        self.log.drop_events()
        self._snapshot_bytes = len(encoded) + (sum(map(len, file.pieces)) if file else 0)
        self._snapshot_due, self._logged_file = False, file

    def recover(self) -> None:
        """Raises anything at all if the log is damaged."""
        log = self.log
        log.check()
        self._versions = {path: int(count) for path, count in log.items("versions")}
        self.mode = "manual" if log.get("state", "mode") == b"manual" else "auto"
        self.last_path = (log.get("state", "last_path") or b"").decode() or None
        for name, value in log.items("shelved"):
            self.shelved[name] = msgspec.json.decode(value, type=Stored).unsaved
        if snapshot := log.get("state", "snapshot"):
            stored = msgspec.json.decode(snapshot, type=Stored)
            scene = Scene()
            if stored.scene:
                self.open, scene = reopen(stored.scene, log.get("state", "file") or b"")
                self._logged_file = self.open.file
            self.session, self.revision = restore_session(stored.session, scene), stored.revision
        for body in log.events():
            event = msgspec.json.decode(body, type=Event)
            self._play(event.steps)
            if event.saved and self.open:
                self._saved(self.open.rendered(self.scene))
