"""A named set of changes that isn't in its documents yet."""

from collections.abc import Collection

from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import clone, dig, place, same
from editor_backend.scene.entity import Entity, same_entity
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.history import History
from editor_backend.session.packing import pack, unpack
from editor_backend.session.picking import Change, Clash, pick
from editor_backend.session.steps import (
    AcceptedProposal,
    Origin,
    Pairs,
    ProposalEntry,
    Proposed,
    Recoverable,
    Step,
    Stepped,
)


class Overlay:
    """A proposal's part in one document: what each key that it touched was, and should become."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.change = Change(Patch(), Patch())
        self._layer: Scene | None = None
        self._layered_at = 0
        # What the layer has changed, as the patch that takes it back to the document.
        self._beneath = Patch()
        self._clashes: list[Clash] = []

    @property
    def scene(self) -> Scene:
        """The document as it now is, with the changes on top. It holds until either changes."""
        document = self.document
        if self._layer is None or self._layered_at != document.revision:
            self._layer, patch, _, self._clashes = pick(document.scene, self.change, overwrite=True)
            self._beneath = self._as_in_document(patch)
            self._layered_at = document.revision
        self._layer.reserve(document.scene.next_key, document.scene.next_rank)
        return self._layer

    def difference(self) -> Change:
        """From the document as it now is, to `scene`."""
        patch = self.scene.changes_since(self._beneath)
        return Change(self._as_in_document(patch), patch)

    def _as_in_document(self, patch: Patch) -> Patch:
        scene = self.document.scene
        header = None if patch.header is None else scene.header
        return Patch({key: scene.entities.get(key) for key in patch.entities}, header)

    def edit(self, patch: Patch) -> Change:
        """Applies an edit to `scene`, and returns the pairs that now stand for its keys.

        The editor saw the document's later changes, so they join the base. A field that clashed,
        and that this edit leaves alone, keeps its old base and so still clashes.
        """
        before = self.scene.apply(patch)
        base = self._as_in_document(patch)
        self._beneath.absorb(base)
        clashes, self._clashes = self._clashes, []
        for clash in clashes:
            if not self._answers(clash, before, patch):
                self._clashes.append(clash)
                self._keep_base(clash, base)
        return Change(base, patch)

    def _answers(self, clash: Clash, before: Patch, after: Patch) -> bool:
        old, new = _data(before, clash.key), _data(after, clash.key)
        if not clash.pointer:
            return clash.key in after.entities and (old is None or new is None)
        return not same(dig(old, clash.pointer), dig(new, clash.pointer))

    def _keep_base(self, clash: Clash, base: Patch) -> None:
        key, earlier = clash.key, self.change.base
        if not clash.pointer and key in base.entities:
            base.entities[key] = earlier.entities[key]
        elif (data := _data(base, key)) is not None:
            place(data, clash.pointer, dig(_data(earlier, key), clash.pointer))
            if entity := base.entities.get(key):
                base.entities[key] = entity.with_data(data)
            else:
                base.header = data

    def swap(self, pairs: Change, *, layered: bool = False) -> Change:
        """Sets the pairs of some keys, and returns those that they had.

        `layered` says that `scene` shows the result already.
        """
        (base, wanted), former = self.change, Change(Patch(), Patch())
        for key, new in pairs.wanted.entities.items():
            former.base.entities[key] = base.entities.pop(key, None)
            former.wanted.entities[key] = wanted.entities.pop(key, None)
            if not same_entity(old := pairs.base.entities[key], new):
                base.entities[key], wanted.entities[key] = old and old.detached(), new
                self._reserve(new)
        if pairs.wanted.header is not None:
            former.base.header, former.wanted.header = base.header or {}, wanted.header or {}
            differs = not same(pairs.base.header, pairs.wanted.header)
            base.header = pairs.base.header if differs else None
            wanted.header = pairs.wanted.header if differs else None
        if not layered:
            self._layer = None
        return former

    def _reserve(self, entity: Entity | None) -> None:
        """The document's own new entities must not take the keys of proposed ones."""
        if entity:
            self.document.scene.reserve(entity.key + 1, entity.rank // 1 + 1)

    def forget(self, keys: Collection[int]) -> None:
        gone = Patch(dict.fromkeys(set(keys) - {HEADER}), {} if HEADER in keys else None)
        self.swap(Change(gone, gone))


def _data(patch: Patch, key: int) -> Json | None:
    if key == HEADER:
        return None if patch.header is None else clone(patch.header)
    entity = patch.entities.get(key)
    return entity.data if entity else None


def packed_pairs(document: Document, change: Change) -> Pairs:
    return Pairs(document.id, pack(change.base), pack(change.wanted, change.base))


def unpacked_pairs(pairs: Pairs) -> Change:
    base = unpack(pairs.base)
    return Change(base, unpack(pairs.proposed, base))


class Proposal(Recoverable):
    """`subject` is the document that its calls mean unless they name another."""

    def __init__(
        self,
        number: int,
        name: str,
        description: str | None,
        origin: Origin,
        subject: Document,
        branch: str | None = None,
    ) -> None:
        super().__init__(number)
        self.name, self.description, self.origin, self.subject = name, description, origin, subject
        # The git branch on which it was made.
        self.branch = branch
        self.overlays = {subject.id: Overlay(subject)}
        self.history = History[ProposalEntry]()
        # The revision at which it was rejected.
        self.rejected: int | None = None

    def overlay(self, document: Document) -> Overlay:
        if document.id not in self.overlays:
            self.overlays[document.id] = Overlay(document)
            self.reshaped = True
        return self.overlays[document.id]

    def scene_of(self, document: Document) -> Scene:
        overlay = self.overlays.get(document.id)
        return overlay.scene if overlay else document.scene

    def changing(self) -> list[Overlay]:
        return [overlay for overlay in self.overlays.values() if overlay.change.wanted]

    def edit(
        self, revision: int, patches: dict[Document, Patch], origin: Origin, summary: str
    ) -> int:
        """Makes one undo entry, and returns how many old ones had to go for its size."""
        changes = {doc.id: self.overlay(doc).edit(patch) for doc, patch in patches.items()}
        return self._enter(revision, changes, origin, summary, layered=True)

    def _enter(
        self, revision: int, changes: dict[int, Change], origin: Origin, summary: str, layered: bool
    ) -> int:
        self.unlogged.append(Proposed(revision, self._packed(changes), origin, summary))
        former = {n: self.overlays[n].swap(pairs, layered=layered) for n, pairs in changes.items()}
        earlier = self.history.continued_by(origin)
        if earlier and [pairs.document for pairs in earlier.other_side] != list(former):
            earlier = None
        for pairs in earlier.other_side if earlier else ():
            first = unpacked_pairs(pairs)
            first.base.absorb(former[pairs.document].base)
            first.wanted.absorb(former[pairs.document].wanted)
            former[pairs.document] = first
        self.revision, packed = revision, self._packed(former)
        number = earlier.id if earlier else revision
        entry = ProposalEntry(
            packed, id=number, stamp=revision, origin=origin, summary=summary, size=_size(packed)
        )
        return self.history.push(entry)

    def step(self, revision: int, redo: bool) -> None:
        self.unlogged.append(Stepped(revision, redo))
        entry = self.history.stack(redo)[-1]
        packed = self._packed(
            {
                p.document: self.overlays[p.document].swap(unpacked_pairs(p))
                for p in entry.other_side
            }
        )
        self.revision = revision
        self.history.swap(
            redo, replace(entry, stamp=revision, other_side=packed, size=_size(packed))
        )

    def drop_accepted(self, revision: int, taken: dict[Document, set[int]]) -> int:
        """Drops the keys that were accepted, and returns how many changes remain."""
        for document, keys in taken.items():
            self.overlays[document.id].forget(keys)
        self.end_history(revision)
        return sum(len(overlay.change.keys) for overlay in self.overlays.values())

    def end_history(self, revision: int) -> None:
        """Follows a change that wasn't one of its own edits, which those can't be undone past."""
        self.history, self.revision, self.reshaped = History(), revision, True

    def as_accepted(self) -> AcceptedProposal:
        described = self.id, self.name, self.description, self.origin
        return AcceptedProposal(*described, self.subject.id, self.branch)

    def _packed(self, changes: dict[int, Change]) -> list[Pairs]:
        return [packed_pairs(self.overlays[n].document, change) for n, change in changes.items()]

    def replay(self, step: Step) -> None:
        if isinstance(step, Proposed):
            changes = {pairs.document: unpacked_pairs(pairs) for pairs in step.pairs}
            self._enter(step.revision, changes, step.origin, step.summary, layered=False)
        elif isinstance(step, Stepped):
            self.step(step.revision, step.redo)


def _size(packed: list[Pairs]) -> int:
    return sum(pairs.base.size + pairs.proposed.size for pairs in packed)
