"""All that is live in a project: documents, proposals, the journal and the mode."""

from collections.abc import Iterator
from typing import Literal

from editor_backend.contract.base import Json, Mode
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.formats.codecs import StoredFile
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import UNTITLED, Document
from editor_backend.session.journal import Journal
from editor_backend.session.proposal import Proposal
from editor_backend.session.steps import DocumentEntry, Origin
from editor_backend.session.summary import summarise
from editor_backend.session.timeline import Timeline
from editor_backend.session.wipes import WipePolicy

KEPT_REJECTED = 20
# How many scenes and prefabs the renderer can hold. The others wait for one that can.
Capacity = Literal["none", "one", "many"]


class Observer:
    def changed(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        """A document's content has just changed."""

    def updated(self) -> None:
        """A call is over, so anything else may have changed."""


class Session:
    def __init__(self, wipes: WipePolicy) -> None:
        self.wipes = wipes
        self.documents: dict[int, Document] = {}
        self.proposals: dict[int, Proposal] = {}
        self.journal = Journal()
        self.mode: Mode = "auto"
        self.capacity: Capacity = "none"
        # The document that is active whenever there is a renderer, and the last scene to be so.
        self.chosen: Document | None = None
        self.last_path: str | None = None
        # Every revision, entry and document takes its number from this one counter.
        self.clock = 0
        # Of the active document and the assets together.
        self.revision = 0
        # Rises with whatever may change a prefab or an asset as the scenes see it.
        self.library_revision = 0
        self.observers: list[Observer] = []

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    # Which documents there are

    @property
    def active(self) -> Document | None:
        return None if self.capacity == "none" else self.chosen

    def is_live(self, document: Document) -> bool:
        if self.capacity == "one" and not document.is_asset:
            return document is self.chosen
        return document.open and self.capacity != "none"

    def find(self, path: str | None) -> Document | None:
        """Open or not. None is the untitled scene."""
        if self.chosen and self.chosen.path == path:
            return self.chosen
        found = [document for document in self.documents.values() if document.path == path]
        return max(found, key=lambda document: (document.open, document.dirty), default=None)

    def live_at(self, path: str | None) -> Document | None:
        document = self.find(path)
        return document if document and self.is_live(document) else None

    def live(self) -> list[Document]:
        return [document for document in self.documents.values() if self.is_live(document)]

    def assets(self) -> list[Document]:
        return [document for document in self.documents.values() if document.is_asset]

    def unsaved(self) -> Iterator[Document]:
        """Those that `save-all` would write. An asset's edits count with no renderer too."""
        return (d for d in self.documents.values() if d.dirty and (d.is_asset or self.is_live(d)))

    def waiting(self) -> list[Document]:
        """Those with unsaved work that wait to be opened."""
        documents = self.documents.values()
        return [d for d in documents if d.dirty and not d.is_asset and not self.is_live(d)]

    def timeline(self, document: Document | None = None) -> Timeline:
        """A document's own, or that of the active one and the assets."""
        return Timeline([document] if document else [*filter(None, [self.active]), *self.assets()])

    def revision_of(self, document: Document) -> int:
        return self.revision if document is self.chosen or document.is_asset else document.revision

    def new_document(
        self, path: str | None, file: StoredFile, scene: Scene | None = None
    ) -> Document:
        """It is no part of the session until it is added."""
        return Document(self.tick(), path, file, self.wipes, scene)

    def add(self, document: Document, *, opened: bool = True) -> None:
        self.documents[document.id] = document
        self._arrange(document, opened or document.is_asset)

    def activate(self, document: Document) -> None:
        self.add(document)
        self.chosen, self.revision = document, self.tick()
        self._remember_path()

    def set_aside(self, document: Document) -> None:
        """Closes it. It stays, with its history, only as long as it has unsaved work."""
        self._arrange(document, False)
        if document is self.chosen:
            self.chosen = None

    def close(self, document: Document, origin: Origin) -> None:
        """Drops its unsaved work and history."""
        self.reset(document, document.reverting(), origin)
        document.missing, document.disk_error, document.seen = False, None, object()
        document.selection = []
        if not document.is_asset:
            self.set_aside(document)

    def move(self, document: Document, path: str) -> None:
        """It belongs to another file now. Its content and history stay."""
        document.path, document.renamed = path, None
        self._arrange(document, document.open)
        self._remember_path()

    def _arrange(self, document: Document, opened: bool) -> None:
        document.open, document.reshaped = opened, True
        self.library_revision += document.kind != "scene"

    def _remember_path(self) -> None:
        if self.chosen and self.chosen.kind == "scene":
            self.last_path = self.chosen.path or UNTITLED

    def is_proposed_on(self, document: Document, *, or_was: bool = False) -> bool:
        """`or_was` counts the rejected proposals too."""
        proposals = self.proposals.values()
        return any(document.id in p.overlays and (or_was or not p.rejected) for p in proposals)

    def awaited(self, document: Document) -> Scene:
        """The entities that proposals change. One that leaves and returns needs its key back."""
        overlays = (p.overlays.get(document.id) for p in self.proposals.values())
        bases = {k: e for o in overlays if o for k, e in o.change.base.entities.items() if e}
        return Scene(entities=[e for k, e in bases.items() if k not in document.scene.entities])

    def forget(self, document: Document) -> None:
        """Another file takes its path, so the rejected proposals on it can't come back."""
        self.proposals = {n: p for n, p in self.proposals.items() if document.id not in p.overlays}
        del self.documents[document.id]
        self.set_aside(document)

    def prune(self) -> None:
        """Forgets the documents that hold nothing which their files don't."""
        for document in list(self.documents.values()):
            wanted = document.history or (document.is_unmerged and not document.missing)
            in_use = wanted if document.is_asset else document.open
            if not (in_use or document.dirty or self.is_proposed_on(document, or_was=True)):
                del self.documents[document.id]
                self.library_revision += document.kind != "scene"

    # Changing their content

    def commit(
        self, patches: dict[Document, Patch], origin: Origin, event: str, payload: Json
    ) -> list[str]:
        """One undo entry and its journal event, unless nothing changes. Returns warnings."""
        patches = {document: patch for document, patch in patches.items() if patch}
        if not patches:
            return []
        first = next(iter(patches))
        revision, summary = self.tick(), summary_of(first, first.scene, patches[first])
        spans = tuple(document.id for document in patches) if len(patches) > 1 else ()
        warnings = []
        for document, patch in patches.items():
            inverse, dropped = document.edit(revision, patch, origin, summary, spans)
            warnings += dropped_warning(dropped)
            self._tell(document, patch, inverse, origin)
        entry = {"entry": first.history.undo[-1].id, "summary": summary}
        self.journal.note(event, origin, payload | entry, route="live", path=first.path)
        return warnings

    def halves(self, entry: DocumentEntry, document: Document, redo: bool) -> list[Document]:
        """The documents that undoing or redoing an entry of one of them changes."""
        found = [document]
        for other in filter(None, map(self.documents.get, entry.spans)):
            stack = other.history.stack(redo)
            if other is document or not any(half.id == entry.id for half in stack):
                continue
            if stack[-1].id != entry.id:
                raise Refusal(
                    "merge_conflict",
                    f"{entry.origin.label!r} also changed {other.name}, which has moved on since. "
                    f"{'Redo' if redo else 'Undo'} there first, or use revert-edit.",
                    conflicts=[],
                )
            found.append(other)
        return found

    def step(
        self, patches: dict[Document, Patch], redo: bool, origin: Origin, *, reported: bool = False
    ) -> None:
        revision = self.tick()
        for document, patch in patches.items():
            self._tell(
                document, patch, document.step(revision, redo, patch, reported=reported), origin
            )
        path = next((d for d in patches if d is self.chosen), next(iter(patches))).path
        self.journal.note("!redo" if redo else "!undo", origin, {}, route="live", path=path)

    def reset(self, document: Document, patch: Patch, origin: Origin) -> None:
        """A change that ends the document's history."""
        inverse = document.reset(self.tick() if patch else document.revision, patch)
        if patch:
            self._tell(document, patch, inverse, origin)

    def adopt(self, document: Document, file: StoredFile, origin: Origin) -> None:
        """It was saved as another file, perhaps under another id. That is no undo entry."""
        if file.header != document.scene.header:
            inverse = document.scene.apply(patch := Patch(header=file.header))
            document.revision = self.tick()
            self._tell(document, patch, inverse, origin)
        document.mark_saved(file)

    def _tell(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        if document is self.chosen or document.is_asset:
            self.revision = document.revision
        self.library_revision += document.kind != "scene"
        for observer in self.observers:
            observer.changed(document, patch, inverse, origin)

    # Proposals

    def proposal(self, name: str, *, rejected: bool = False) -> Proposal:
        """Of several rejected ones with a name, the last."""
        known = {p.name: p for p in self.listed_proposals(rejected=rejected)}
        if name not in known:
            raise Refusal(
                "not_found",
                f"No {'rejected ' * rejected}proposal is {brief(name)}.{did_you_mean(name, known)} "
                f"proposals lists them{'' if rejected else ', and propose starts one'}.",
            )
        return known[name]

    def listed_proposals(self, *, rejected: bool = False) -> list[Proposal]:
        listed = (p for p in self.proposals.values() if bool(p.rejected) == rejected)
        return sorted(listed, key=lambda proposal: proposal.rejected or proposal.id)

    def check_name_free(self, name: str) -> None:
        if any(proposal.name == name for proposal in self.listed_proposals()):
            raise Refusal(
                "already_exists", f"A proposal is named {brief(name)}. Choose another name."
            )

    def reject(self, proposal: Proposal) -> None:
        proposal.rejected, proposal.reshaped = self.tick(), True
        for document in (overlay.document for overlay in proposal.overlays.values()):
            if not (document.open or document.unsaved or self.is_proposed_on(document)):
                # It is no longer followed, so a file that has gone leaves no unsaved scene.
                document.missing, document.seen, document.reshaped = False, object(), True
        for oldest in self.listed_proposals(rejected=True)[:-KEPT_REJECTED]:
            del self.proposals[oldest.id]


def summary_of(document: Document, scene: Scene, patch: Patch) -> str:
    return summarise(scene, patch, document.name.rpartition("/")[2])


def dropped_warning(count: int) -> list[str]:
    return [f"History is full, so its oldest {count} step(s) can no longer be undone."] * bool(
        count
    )
