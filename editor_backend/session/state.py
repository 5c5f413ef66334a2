"""A session: one scene, its history, the selection, unsaved assets and the journal."""

from collections import deque
from dataclasses import dataclass, field

import msgspec

from editor_backend.contract.base import Json
from editor_backend.scene.model import Patch, Scene
from editor_backend.session import steps
from editor_backend.session.history import Entry, History

JOURNAL_EVENTS = 2000


class Asset(msgspec.Struct):
    """An edited asset's file text: the one that the edits are based on, and the one now.

    `outside` is the hash of the file, if another hand has changed it since.
    """

    stored: str
    text: str
    outside: str | None = None

    @property
    def parked(self) -> bool:
        return self.text != self.stored or self.outside is not None


@dataclass(slots=True)
class Effect:
    """What some steps changed: the scene patch that would take them back, and asset paths."""

    inverse: Patch = field(default_factory=Patch)
    assets: list[str] = field(default_factory=list)


class Session:
    """Deterministic: the same steps give the same session, in any process."""

    def __init__(self) -> None:
        self.scene = Scene()
        self.history = History()
        self.assets: dict[str, Asset] = {}
        self.selection: list[int] = []
        self.journal: deque[Json] = deque(maxlen=JOURNAL_EVENTS)
        # Names the scene's present point in history. Undo returns to a name; an edit mints one.
        self.state = 0
        self.last_state = 0

    @property
    def last_seq(self) -> int:
        return int(self.journal[-1]["seq"]) if self.journal else 0

    def parked(self) -> list[str]:
        return sorted(path for path, asset in self.assets.items() if asset.parked)

    def record_edit(self, inverse: Patch, origin: steps.Origin) -> None:
        """Enters an edit that the scene already holds."""
        self.history.push(Entry(origin, inverse, self.state))
        self.new_state()

    def new_state(self) -> None:
        self.state = self.last_state = self.last_state + 1

    def apply(self, step: steps.Step, effect: Effect, patch: Patch | None = None) -> None:
        """`patch` is the step's own, if the caller has it unpacked already."""
        match step:
            case steps.Edit() | steps.Clear():
                inverse = self.scene.apply(steps.unpack(step.patch) if patch is None else patch)
                effect.inverse.absorb(inverse)
                if isinstance(step, steps.Edit):
                    self.record_edit(inverse, step.origin)
                else:
                    self.history.extract(None)
                    self.new_state()
            case steps.Note():
                self._note(step)
            case steps.Undo():
                self._swap(step, effect)
            case steps.Select():
                self.selection = step.keys
            case steps.AssetEdit():
                asset = self.assets.setdefault(step.path, Asset(step.stored, step.stored))
                self.history.push(Entry(step.origin, asset=step.path, text=asset.text))
                asset.text = step.text
                effect.assets.append(step.path)
            case steps.AssetStored():
                text = self.assets[step.path].text
                self.assets[step.path] = Asset(text, text)
            case steps.AssetChanged():
                self.history.extract(step.path)
                self.assets[step.path].outside = step.outside
            case steps.EndAsset():
                self.history.extract(step.path)
                if self.assets.pop(step.path, None) is not None:
                    effect.assets.append(step.path)
            case steps.Reserve():
                self.scene.reserve(step.next_key, step.next_rank)

    def _swap(self, step: steps.Undo, effect: Effect) -> None:
        history = self.history
        source, target = (history.redo, history.undo) if step.redo else (history.undo, history.redo)
        entry = source.pop()
        target.append(entry)
        if entry.asset is not None:
            asset = self.assets[entry.asset]
            asset.text, entry.text = entry.text, asset.text
            effect.assets.append(entry.asset)
        elif entry.patch is not None:
            entry.patch = self.scene.apply(steps.unpack(step.patch) if step.patch else entry.patch)
            self.state, entry.state = entry.state, self.state
            effect.inverse.absorb(entry.patch)

    def _note(self, note: steps.Note) -> None:
        origin = note.origin
        self.journal.append(
            {
                "seq": self.last_seq + 1,
                "ts": origin.ts,
                "type": note.event,
                "source": origin.source,
                "actor": origin.actor,
                "payload": {"label": origin.label, **note.payload},
            }
        )
