"""The open scene's standing with its file: what is stored, unsaved and in conflict."""

from dataclasses import dataclass, field

import msgspec

from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile, split
from editor_backend.formats.stored import Habits
from editor_backend.jsontext.values import same
from editor_backend.scene.entity import read_entity, same_entity
from editor_backend.scene.merging.conflicts import HEADER, Conflict
from editor_backend.scene.merging.merge import still_open
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.steps import Packed, pack, unpack
from editor_backend.store.atomic import Signature

# No file has this signature, so the next look at the disk compares content.
UNSEEN = Signature(-1, -1, -1, -1)


class SceneRecord(msgspec.Struct):
    """An open scene in the recovery log. The stored file's bytes are kept beside it."""

    path: str | None
    keys: list[int]
    ranks: list[float]
    habits: Habits
    edits: Packed
    missing: bool
    conflicts: list[Conflict]
    safe_states: set[int]
    cleared: bool
    twins: list[str]
    settled: dict[int, list[Conflict]] = {}


@dataclass
class OpenScene:
    """`file` is the bytes last seen on disk, or for an untitled scene its scaffold."""

    path: str | None
    file: SceneFile
    signature: Signature | None = UNSEEN
    # The patch that would take the live scene back to `file`.
    unsaved: Patch = field(default_factory=Patch)
    missing: bool = False
    disk_error: Refusal | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    # Conflicts that a step ended, by the point in history at which they are open again.
    settled: dict[int, list[Conflict]] = field(default_factory=dict)
    # Points in history that hold no content and may be stored all the same.
    safe_states: set[int] = field(default_factory=set)
    cleared: bool = False
    # Other files with this scene's id. They are copies, so a deletion isn't a rename to them.
    twins: list[str] = field(default_factory=list)

    @property
    def dirty(self) -> bool:
        return bool(self.unsaved) or self.missing

    def sha256(self) -> str | None:
        """Of the file, if that is there and readable."""
        return None if self.path is None or self.missing or self.disk_error else self.file.sha256()

    def track(self, scene: Scene, inverse: Patch) -> None:
        """Takes note of a change. Being unsaved is a matter of content, not of history."""
        stored = self.unsaved.entities
        for key, old in inverse.entities.items():
            if same_entity(stored.setdefault(key, old), scene.entities.get(key)):
                del stored[key]
        if inverse.header is not None:
            self.unsaved.header = None if same(self.file.header, scene.header) else self.file.header

    def review_conflicts(self, scene: Scene, inverse: Patch, left: int, arrived: int) -> None:
        """After a step between two points in history, which `inverse` would take back."""
        remaining = []
        for conflict in self.conflicts:
            touched = conflict.key == HEADER or conflict.key in inverse.entities
            if not self.unsaved or (touched and conflict.agrees_with(scene)):
                self.settled.setdefault(left, []).append(conflict)
            else:
                remaining.append(conflict)
        if (reopened := self.settled.pop(arrived, None)) and self.unsaved:
            remaining = still_open(reopened, remaining, scene, self.file.scene())
        self.conflicts = remaining

    def drop_conflicts(self) -> None:
        self.conflicts, self.settled = [], {}

    def edits(self, scene: Scene) -> Patch:
        header = None if self.unsaved.header is None else scene.header
        return Patch({key: scene.entities.get(key) for key in self.unsaved.entities}, header)

    def reverting(self) -> Patch:
        """A copy of `unsaved`, which changes as it is applied."""
        return Patch(dict(self.unsaved.entities), self.unsaved.header)

    def rendered(self, scene: Scene) -> SceneFile:
        """The file as a save would write it."""
        return self.file.patched(self.edits(scene), self.unsaved) if self.unsaved else self.file

    def record(self, scene: Scene) -> SceneRecord:
        return SceneRecord(
            self.path,
            [entity.key for entity in self.file],
            [entity.rank for entity in self.file],
            self.file.habits,
            pack(self.edits(scene)),
            self.missing,
            self.conflicts,
            self.safe_states,
            self.cleared,
            self.twins,
            self.settled,
        )


def reopen(record: SceneRecord, text: bytes) -> tuple[OpenScene, Scene]:
    parts = split(text, record.path or "untitled")
    rows = zip(record.keys, record.ranks, parts.texts, strict=True)
    file = parts.assemble([read_entity(*row) for row in rows], record.habits)
    file.habits.separators.update(record.habits.separators | file.habits.separators)
    scene = file.scene()
    opened = OpenScene(
        record.path,
        file,
        unsaved=scene.apply(unpack(record.edits)),
        missing=record.missing,
        conflicts=record.conflicts,
        safe_states=record.safe_states,
        cleared=record.cleared,
        twins=record.twins,
        settled=record.settled,
    )
    return opened, scene
