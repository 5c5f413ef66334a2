"""A scene, a prefab or an asset: its content, its history and its standing with its file."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import StoredFile, document_of
from editor_backend.formats.no_file import NoFile
from editor_backend.jsontext.values import same
from editor_backend.scene.entity import Entity, same_entity
from editor_backend.scene.merging.conflicts import HEADER, Conflict
from editor_backend.scene.merging.merge import still_open
from editor_backend.scene.merging.recorded import RECORD_KEY
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.history import History
from editor_backend.session.packing import pack, unpack
from editor_backend.session.steps import (
    DocumentEntry,
    Edited,
    Origin,
    Recoverable,
    Saved,
    Selected,
    Step,
    Stepped,
)
from editor_backend.session.unsaved import UnsavedWork, keys_of
from editor_backend.session.wipes import ContentLevel, WipePolicy

UNTITLED = "(untitled)"
# `Document.disk_signature` before the first look at the file.
NEVER_SEEN = object()
# `Document.disk_signature` when the file must be read again, whatever `stat` says.
LOOK_AGAIN = object()


class Renamed(NamedTuple):
    """Where a document was before another program renamed its file, when, and what that held."""

    path: str
    ts: float
    file: StoredFile | None = None


class Document(Recoverable):
    """A scene, prefab or asset in memory, with its history and its unsaved work.

    `scene` is the content now. `file` is the bytes last seen on disk, or for an untitled scene its
    scaffold.
    """

    def __init__(
        self,
        number: int,
        path: str | None,
        file: StoredFile,
        wipes: WipePolicy,
        scene: Scene | None = None,
    ) -> None:
        super().__init__(number)
        self.kind = file.kind
        self.path = path
        self.file = file
        self.wipes = wipes
        self.scene = file.scene() if scene is None else scene
        # The patch that would take the content back to `file`.
        self.unsaved = Patch()
        self.work = UnsavedWork()
        self.history = History[DocumentEntry]()
        self.selection: list[int] = []
        self.selected_by: Origin | None = None
        # One that isn't open is kept for its unsaved work, its history or a proposal.
        self.open = True
        # Whether someone opened it by name. Only then does it count as unsaved once its file goes.
        self.outlives_file = False
        # Whether another file has taken its path. It is then kept only for its proposals.
        self.displaced = False
        # Whether a proposal made it. Only then can it be blank: see `workspace/new_files.py`.
        self.made_in_proposal = False
        self.may_be_empty = self._is_empty
        self.conflicts: list[Conflict] = []
        # The conflicts that an entry ended, which open again when it is undone.
        self.settled: dict[int, list[Conflict]] = {}
        # A token of the file's state at the last look. Unequal ones call for another.
        self.disk_signature: object = NEVER_SEEN
        self.missing = False
        self.disk_error: Refusal | None = None
        # Other files with its id. They are copies, so a deletion isn't a rename to them.
        self.same_id_files: list[str] = []
        self.renamed: Renamed | None = None

    # Reading

    @property
    def name(self) -> str:
        return self.path or UNTITLED

    @property
    def is_asset(self) -> bool:
        return self.kind not in ("scene", "prefab")

    @property
    def has_file(self) -> bool:
        return self.path is not None and not self.missing

    @property
    def is_blank(self) -> bool:
        """Whether the project lacks it, since its proposal isn't accepted, or no longer is."""
        return self.made_in_proposal and not self.scene.header

    @property
    def is_unwritten(self) -> bool:
        return isinstance(self.file, NoFile)

    @property
    def is_absent(self) -> bool:
        """Whether no file has it either. It then has no claim on its path."""
        return self.is_blank and self.is_unwritten

    @property
    def _is_empty(self) -> bool:
        return self.wipes.content_level(self.scene) < ContentLevel.CONTENT

    @property
    def dirty(self) -> bool:
        """Whether it holds anything that no file does."""
        return bool(self.unsaved) or (self.missing and self.outlives_file)

    @property
    def guid(self) -> object:
        """The `id` by which other files name it, as stored."""
        return self.file.header.get("id")

    @property
    def is_unmerged(self) -> bool:
        """Whether a git merge left conflicts in it."""
        return RECORD_KEY in self.scene.header

    def sha256(self) -> str | None:
        """The hash of its file, if that is there and readable."""
        is_there = self.has_file and not (self.disk_error or self.is_unwritten)
        return self.file.sha256() if is_there else None

    def data(self) -> Json:
        """The content as the JSON of a file."""
        return document_of(self.kind, self.scene)

    def edits(self) -> Patch:
        """The patch that takes `file` to the content."""
        header = None if self.unsaved.header is None else self.scene.header
        return Patch({key: self.scene.entities.get(key) for key in self.unsaved.entities}, header)

    def reverting(self) -> Patch:
        """The patch that drops the unsaved edits.

        It is a copy: `unsaved` changes as it is applied.
        """
        return Patch(dict(self.unsaved.entities), self.unsaved.header)

    def rendered(self) -> StoredFile:
        """The file as a save would write it."""
        if self.is_blank:
            return NoFile(self.kind)
        return self.file.patched(self.edits(), self.unsaved) if self.unsaved else self.file

    def rendered_with(self, patch: Patch) -> StoredFile:
        """The file with this patch in place of the unsaved edits."""
        if self.made_in_proposal and patch.header == {}:
            return NoFile(self.kind)
        stored, present = self.unsaved.entities, self.scene.entities
        before = {key: stored[key] if key in stored else present.get(key) for key in patch.entities}
        header = None if patch.header is None else self.file.header
        return self.file.patched(patch, Patch(before, header))

    def sides(self, entry: DocumentEntry) -> tuple[Patch, Patch]:
        """What the entry's keys were before it, and after it."""
        undone = any(other is entry for other in self.history.redo)
        keys = dict.fromkeys(key for key, _, _ in entry.other_side.rows)
        near = Patch({key: self.scene.entities.get(key) for key in keys}, self.scene.header)
        for later in reversed(self.history.stack(undone)):
            far = unpack(later.other_side, near, only=keys)
            if later is entry:
                break
            near.entities |= far.entities
            near.header = near.header if far.header is None else far.header
        near.header = None if far.header is None else near.header
        return (near, far) if undone else (far, near)

    def removed_entities(self) -> Iterator[Entity]:
        """The entities that history touched and that are gone now, oldest removal first."""
        entries, present = self.history.undo, self.scene.entities
        edits = (entry for entry in entries if not entry.origin.is_outside_change)
        gone = {key for edit in edits for key, _, _ in edit.other_side.rows if key not in present}
        removals = []
        for entry in reversed(entries) if gone else ():
            removals.append(unpack(entry.other_side, only=gone).entities)
            gone -= removals[-1].keys()
        return (entity for removal in reversed(removals) for entity in removal.values() if entity)

    # Changing the content. Each returns the patch that would take the change back.

    def edit(
        self, revision: int, patch: Patch, origin: Origin, summary: str, spans: tuple[int, ...] = ()
    ) -> tuple[Patch, int]:
        """Applies a patch and makes it an undo entry, or part of the last one in a gesture.

        Returns the inverse, and how many old entries were dropped to make room.
        """
        self.unlogged.append(Edited(revision, pack(patch, self.scene), origin, summary, spans))
        earlier = self.history.continued_by(origin)
        way_back = unpack(earlier.other_side, self.scene) if earlier else Patch()
        permitted = earlier.may_be_empty if earlier else self.may_be_empty
        number = earlier.id if earlier else revision
        self.may_be_empty = self.wipes.may_stay_empty(self, patch)
        if not origin.is_outside_change:
            self._note_edit(patch, origin.author, spans)
        inverse = self._apply(revision, patch)
        way_back.absorb(inverse)
        packed = pack(way_back, self.scene)
        self._end_conflicts(number, inverse)
        entry = DocumentEntry(
            packed,
            permitted,
            spans,
            id=number,
            stamp=revision,
            origin=origin,
            summary=summary,
            size=packed.size,
        )
        return inverse, self.history.push(entry)

    def next_step(self, redo: bool) -> Patch:
        """The patch that an undo or a redo of the top entry would apply."""
        return unpack(self.history.stack(redo)[-1].other_side, self.scene)

    def step(
        self,
        revision: int,
        redo: bool,
        patch: Patch,
        author: str | None = None,
        spans: tuple[int, ...] | None = None,
    ) -> Patch:
        """Undoes or redoes the top entry, and returns the inverse.

        `patch` comes from `next_step`. `spans` has the ids of the documents that take part.
        """
        self.unlogged.append(Stepped(revision, redo, author=author, spans=spans))
        entry = self.history.stack(redo)[-1]
        spans = entry.spans if spans is None else spans
        self._note_edit(patch, author, spans)
        inverse = self._apply(revision, patch)
        packed = pack(inverse, self.scene)
        turned = replace(
            entry,
            stamp=revision,
            spans=spans,
            other_side=packed,
            size=packed.size,
            may_be_empty=self.may_be_empty,
        )
        self.history.swap(redo, turned)
        self.may_be_empty = entry.may_be_empty
        reopened = self.settled.pop(entry.id, None)
        self._end_conflicts(entry.id, inverse)
        if reopened and self.unsaved:
            self.conflicts = still_open(reopened, self.conflicts, self.scene, self.file.scene())
        return inverse

    def reset(self, revision: int, patch: Patch, author: str | None = None) -> Patch:
        """Applies a patch and ends the history. Whatever is then unsaved counts as the author's."""
        inverse = self._apply(revision, patch)
        self.work = UnsavedWork()
        self.work.note_edit(keys_of(self.unsaved), author, ())
        self.history = History()
        self.conflicts = []
        self.settled = {}
        self.permit_empty()
        return inverse

    def _note_edit(self, patch: Patch, author: str | None, spans: tuple[int, ...]) -> None:
        """Records who edits these keys, and which documents must now be saved with this one."""
        unsaved, keys = self.unsaved, keys_of(patch)
        were_unsaved = {key for key in keys if key in unsaved.entities}
        if unsaved.header is not None:
            were_unsaved.add(HEADER)
        self.work.note_edit(keys, author, were_unsaved)
        self.work.tied_to.update(number for number in spans if number != self.id)

    def _apply(self, revision: int, patch: Patch) -> Patch:
        """Changes the content, updates `unsaved`, and returns the inverse.

        An entity that is back at its stored value is no longer unsaved, whatever history says.
        """
        scene, stored = self.scene, self.unsaved.entities
        inverse = scene.apply(patch)
        for key, old in inverse.entities.items():
            if same_entity(stored.setdefault(key, old), scene.entities.get(key)):
                del stored[key]
        if inverse.header is not None:
            self.unsaved.header = None if same(self.file.header, scene.header) else self.file.header
        self.revision = revision
        return inverse

    def _end_conflicts(self, entry: int, inverse: Patch) -> None:
        """Ends the conflicts that a change has made moot, until its entry is undone."""

        def ends(conflict: Conflict) -> bool:
            touched = conflict.key == HEADER or conflict.key in inverse.entities
            return not self.unsaved or (touched and conflict.agrees_with(self.scene))

        if self.conflicts:
            self.settle([conflict for conflict in self.conflicts if ends(conflict)], entry)

    # Changing the rest

    def settle(self, conflicts: list[Conflict], entry: int | None) -> None:
        """Ends conflicts, until `entry` is undone if there is one."""
        ended = {conflict.id for conflict in conflicts}
        self.conflicts = [conflict for conflict in self.conflicts if conflict.id not in ended]
        if conflicts and entry:
            self.settled.setdefault(entry, []).extend(conflicts)

    def stop_following(self, leader: "Document") -> None:
        """Makes undo skip the entries that followed an edit of `leader`, whose history is ending.

        Undoing only this document's part of such an edit would break its tracks.
        """
        for at, entry in enumerate(self.history.undo):
            if entry.spans[:1] == (leader.id,):
                self.history.undo[at] = replace(entry, is_left_over=True)
                self.needs_snapshot = True

    def permit_empty(self) -> None:
        """Allows the present state to be saved even if it is empty, since someone asked for it."""
        self.may_be_empty = self._is_empty
        self.needs_snapshot = True

    def select(self, keys: list[int], by: Origin | None = None) -> None:
        self.selection = keys
        self.selected_by = by
        self.unlogged.append(Selected(keys))

    def mark_saved(self, file: StoredFile) -> None:
        """Notes that all was saved. `file` is from `rendered`, and is on disk now."""
        if file is not self.file:
            self.scene.share(file.rewritten)
        self.work.note_save(keys_of(self.unsaved))
        self.file = file
        self.unsaved = Patch()
        self.conflicts = []
        self.settled = {}
        self.missing = False
        self.disk_error = None
        self.may_be_empty = self._is_empty
        self.unlogged.append(Saved())

    def mark_partly_saved(self, file: StoredFile, part: Patch) -> None:
        """Notes that only `part` was saved. `file` is from `rendered_with`, and is on disk now."""
        self.unlogged.append(Saved(pack(part)))
        self.file = file
        scene = self.scene
        stored = self.unsaved.entities
        for key, written in part.entities.items():
            if same_entity(written, scene.entities.get(key)):
                stored.pop(key, None)
            else:
                stored[key] = written
                self.work.authors.pop(key, None)  # what still differs is not the saver's own
        self.unsaved.header = None if same(file.header, scene.header) else file.header
        scene.share(entity for entity in file.rewritten if entity.key not in stored)
        self.work.forget_original_edits(keys_of(part))

    def forget_edits_already_on_disk(self, authors: Collection[str] | None = None) -> None:
        """Counts as saved the edits that another program has made in the file too.

        With `authors`, it does so only for their edits.
        """
        work = self.work
        if not work.original_edits.wanted:
            return
        unsaved = set(keys_of(self.unsaved))
        absorbed = (key for key in work.original_edits.keys if key not in unsaved)
        if keys := [key for key in absorbed if authors is None or work.is_by(key, authors)]:
            work.forget_original_edits(keys)
            self.needs_snapshot = True

    def rebase(self, file: StoredFile, unsaved: Patch | None = None) -> None:
        """Takes another version of the file as the stored one. The content stays as it is.

        The entities of `file` must have the same keys as the content's.
        """
        self.file = file
        self.needs_snapshot = True
        self.unsaved = self.scene.patch_to(file.header, file) if unsaved is None else unsaved
        self.scene.share(entity for entity in file if entity.key not in self.unsaved.entities)
        # New entities must stay off the keys of those that only the file has.
        for entity in filter(None, self.unsaved.entities.values()):
            self.scene.reserve(entity.key + 1, entity.rank // 1 + 1)
        if not self.unsaved:
            self.conflicts = []
            self.permit_empty()

    def replay(self, step: Step) -> None:
        """Repeats a step from the recovery log."""
        match step:
            case Edited():
                patch = unpack(step.patch, self.scene)
                self.edit(step.revision, patch, step.origin, step.summary, step.spans)
            case Stepped():
                redo = step.redo
                patch = unpack(step.patch, self.scene) if step.patch else self.next_step(redo)
                self.step(step.revision, redo, patch, step.author, step.spans)
            case Saved(part=None):
                self.mark_saved(self.rendered())
            case Saved(part=packed) if packed:
                self.mark_partly_saved(self.rendered_with(part := unpack(packed)), part)
            case Selected():
                self.select(step.keys)
