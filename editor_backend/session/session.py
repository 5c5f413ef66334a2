"""All that is live in a project: documents, proposals, the journal and the mode."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Literal

from editor_backend.contract.base import Json, Mode
from editor_backend.errors import Refusal, brief, coded, did_you_mean
from editor_backend.formats.codecs import StoredFile
from editor_backend.scene.drafting.trials import inverse_of
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.summary import summarise
from editor_backend.session.discussions import Decision, Discussion, Discussions, Verdict
from editor_backend.session.document import LOOK_AGAIN, UNTITLED, Document
from editor_backend.session.journal import Journal
from editor_backend.session.proposal import Proposal
from editor_backend.session.steps import Origin
from editor_backend.session.timeline import Timeline
from editor_backend.session.wipes import WipePolicy

KEPT_REJECTED = 20
# Closed files keep their history while they are among this many, with this many entities in all.
KEPT_CLOSED_FILES = 50
KEPT_CLOSED_ENTITIES = 250_000
# Which open documents are edited live. The edits of the others go to their files.
Liveness = Literal["none", "active", "all"]


class Observer:
    """Is told of the session's changes. The watch stream and a renderer are observers."""

    def changed(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        """A document's content has just changed."""

    def updated(self) -> None:
        """A call is over, so anything else may have changed."""


class Session:
    """The documents and proposals that are in memory, and the way to change them.

    It does no I/O.
    """

    def __init__(self, wipes: WipePolicy) -> None:
        self.wipes = wipes
        self.documents: dict[int, Document] = {}
        self.proposals: dict[int, Proposal] = {}
        self.discussions = Discussions()
        self.journal = Journal()
        self.mode: Mode = "auto"
        self.liveness: Liveness = "all"
        # The document that is active whenever anything is live, and the last scene to be so.
        self.last_active: Document | None = None
        self.last_path: str | None = None
        # Every revision, entry and document takes its number from this one counter.
        self.clock = 0
        # Of the active document and the assets together.
        self.revision = 0
        # Rises with whatever may change a prefab or an asset as the scenes see it.
        self.library_revision = 0
        self.observers: list[Observer] = []

    def tick(self) -> int:
        """Returns the next number for a revision, an entry or a document."""
        self.clock += 1
        return self.clock

    # Which documents there are

    @property
    def active(self) -> Document | None:
        """The document that a call without a path means. None while nothing is live."""
        return None if self.liveness == "none" else self.last_active

    def set_liveness(self, liveness: Liveness) -> None:
        self.liveness = liveness
        self.library_revision += 1

    def is_live(self, document: Document) -> bool:
        """Whether its edits are made in memory, and not straight in its file."""
        if self.liveness == "active" and not document.is_asset:
            return document is self.last_active
        return document.open and self.liveness != "none"

    def find(self, path: str | None) -> Document | None:
        """The document at a path, open or not. The path None is the untitled scene."""
        if self.last_active and self.last_active.path == path:
            return self.last_active
        return max(self.all_at(path), key=lambda d: (d.open, d.dirty, d.id), default=None)

    def all_at(self, path: str | None) -> list[Document]:
        """Every document at a path.

        There may be two: a closed one with unsaved work, and one in which the file route edits the
        file.
        """
        at_path = (document for document in self.documents.values() if document.path == path)
        return [document for document in at_path if not (document.displaced or document.is_absent)]

    def stored_at(self, path: str) -> Document | None:
        """The document that stands for the file just as it is, with no unsaved edits."""
        return next((document for document in self.all_at(path) if not document.dirty), None)

    def live_at(self, path: str | None) -> Document | None:
        document = self.find(path)
        return document if document and self.is_live(document) else None

    def live(self) -> list[Document]:
        return [document for document in self.documents.values() if self.is_live(document)]

    def tabs(self) -> list[Document]:
        """The open scenes and prefabs. Assets are edited without being opened."""
        return [document for document in self.live() if not document.is_asset]

    def assets(self) -> list[Document]:
        return [d for d in self.documents.values() if d.is_asset and not d.displaced]

    def unsaved(self) -> Iterator[Document]:
        """The documents that `save-all` would write.

        An asset's edits count with no renderer too.
        """
        return (d for d in self.documents.values() if d.dirty and (d.is_asset or self.is_live(d)))

    def waiting(self) -> list[Document]:
        """The closed scenes and prefabs that have unsaved work."""
        documents = self.documents.values()
        return [d for d in documents if d.dirty and not d.is_asset and not self.is_live(d)]

    def timeline(self, document: Document | None = None) -> Timeline:
        """What undo chooses from: one document's history, or the active one's and the assets'."""
        if document:
            return Timeline([document])
        assets = (asset for asset in self.assets() if asset.dirty or not asset.missing)
        return Timeline([*filter(None, [self.active]), *assets])

    def revision_of(self, document: Document) -> int:
        return self.revision if self._shares_revision(document) else document.revision

    def _shares_revision(self, document: Document) -> bool:
        """Whether it has the session's revision, as the active document and the assets do."""
        return document is self.last_active or document.is_asset

    def new_document(
        self, path: str | None, file: StoredFile, scene: Scene | None = None
    ) -> Document:
        """Makes a document with a new id. It is no part of the session until it is added."""
        return Document(self.tick(), path, file, self.wipes, scene)

    def add(self, document: Document, *, opened: bool = True) -> None:
        self.documents[document.id] = document
        self._set_open(document, opened or document.is_asset)

    def activate(self, document: Document) -> None:
        self.add(document)
        document.outlives_file = True
        self.last_active, self.revision = document, self.tick()
        self._remember_path()

    def set_aside(self, document: Document) -> None:
        """Closes a document, but keeps its unsaved work and its history."""
        self._set_open(document, False)
        if document is self.last_active:
            self.last_active = None

    def close(self, document: Document, origin: Origin) -> None:
        """Closes a document, and drops its unsaved work and its history."""
        self.reset(document, document.reverting(), origin)
        document.missing = False
        document.disk_error = None
        document.disk_signature = LOOK_AGAIN
        document.selection = []
        document.outlives_file = False
        if not document.is_asset:
            self.set_aside(document)

    def move(self, document: Document, path: str) -> None:
        """Gives a document another path. Its content and history stay."""
        document.path = path
        document.renamed = None
        self._set_open(document, document.open)
        self._remember_path()

    def _set_open(self, document: Document, opened: bool) -> None:
        document.open = opened
        document.needs_snapshot = True
        if not (opened or document.dirty):
            document.outlives_file = False
        self.note_library_change(document)

    def note_library_change(self, document: Document) -> None:
        """Marks the library as outdated if the document is part of it: a prefab or an asset."""
        if document.kind != "scene":
            self.library_revision += 1

    def _remember_path(self) -> None:
        if self.last_active and self.last_active.kind == "scene":
            self.last_path = self.last_active.path or UNTITLED

    def proposals_on(self, document: Document) -> list[Proposal]:
        """The proposals that have an overlay on the document, rejected ones included."""
        return [p for p in self.proposals.values() if document.id in p.overlays]

    def is_proposed_on(self, document: Document) -> bool:
        return any(not proposal.rejected for proposal in self.proposals_on(document))

    def entities_that_may_return(self, document: Document) -> Scene:
        """The entities that are gone from a document, but that history or a proposal still names.

        If one comes back in the file, it must get its old key.
        """
        changes = [p.overlays[document.id].change for p in self.proposals_on(document)]
        changes.append(document.work.original_edits)
        present = document.scene.entities
        named = [e for change in changes for e in change.base.entities.values() if e]
        gone = (e for e in (*document.removed_entities(), *named) if e.key not in present)
        return Scene(entities={entity.guid: entity for entity in gone}.values())

    def displace(self, document: Document) -> None:
        """Closes a document because another file has taken its path.

        It stays only for its proposals, until its own file is back.
        """
        document.displaced = True
        document.missing = True
        document.outlives_file = False
        self.set_aside(document)

    def prune(self) -> None:
        """Forgets the documents that hold nothing which their files don't."""
        closed: list[Document] = []
        for document in list(self.documents.values()):
            if document.is_absent and document in self.tabs() and document is not self.last_active:
                self.set_aside(document)
            if document.dirty or (document.open and not document.is_asset):
                continue
            if self.proposals_on(document):
                continue
            unmerged = document.is_asset and document.is_unmerged and not document.missing
            if document.displaced or not (document.history or unmerged):
                self._forget(document)
            elif not document.is_asset:
                closed.append(document)
        entities = 0
        for place, document in enumerate(sorted(closed, key=lambda d: -d.revision)):
            entities += len(document.scene.entities)
            too_old = place >= KEPT_CLOSED_FILES or (place and entities > KEPT_CLOSED_ENTITIES)
            if too_old or not document.path or self.live_at(document.path):
                self._forget(document)

    def _forget(self, document: Document) -> None:
        self._end_history(document)
        del self.documents[document.id]
        self.note_library_change(document)

    # Changing their content

    def commit(
        self,
        patches: dict[Document, Patch],
        origin: Origin,
        event: str,
        payload: Json,
        route: str = "live",
    ) -> list[str]:
        """Applies the patches as one undo entry, notes it in the journal, and tells the observers.

        It does nothing if the patches are empty. Returns warnings.
        """
        patches = {document: patch for document, patch in patches.items() if patch}
        if not patches:
            return []
        first = next(iter(patches))
        revision = self.tick()
        summary = summary_of(first, first.scene, patches[first])
        warnings = []
        for document, patch in patches.items():
            inverse, dropped = document.edit(revision, patch, origin, summary, _spans(patches))
            warnings += dropped_warning(dropped)
            self._announce_change(document, patch, inverse, origin)
        entry = {"entry": first.history.undo[-1].id, "summary": summary}
        self.journal.note(event, origin, payload | entry, route=route, path=first.path)
        return warnings

    def step(
        self, patches: dict[Document, Patch], redo: bool, origin: Origin, route: str = "live"
    ) -> dict[Document, Patch]:
        """Undoes or redoes the top entry of these documents. Returns what they held before."""
        revision = self.tick()
        inverses = {}
        first = next((d for d in patches if d is self.last_active), next(iter(patches)))
        payload = {"entry": first.history.stack(redo)[-1].id}
        for document, patch in patches.items():
            inverse = document.step(revision, redo, patch, origin.author, _spans(patches))
            self._announce_change(document, patch, inverse, origin)
            inverses[document] = inverse
        event = "!redo" if redo else "!undo"
        self.journal.note(event, origin, payload, route=route, path=first.path)
        return inverses

    def reset(self, document: Document, patch: Patch, origin: Origin) -> None:
        """Applies a patch and ends the document's history."""
        self._end_history(document)
        inverse = document.reset(self.tick() if patch else document.revision, patch, origin.author)
        if patch:
            self._announce_change(document, patch, inverse, origin)

    def _end_history(self, document: Document) -> None:
        """Tells the documents that followed this one's edits that those can no longer be undone."""
        others = {number for entry in document.history.undo for number in entry.spans[1:]}
        for number in (others - {document.id}) & self.documents.keys():
            self.documents[number].stop_following(document)

    def adopt(self, document: Document, file: StoredFile, origin: Origin) -> None:
        """Notes that a document was saved as another file, perhaps with another id.

        It has no undo.
        """
        if file.header != document.scene.header:
            inverse = document.scene.apply(patch := Patch(header=file.header))
            document.revision = self.tick()
            self._announce_change(document, patch, inverse, origin)
        document.mark_saved(file)

    def _announce_change(
        self, document: Document, patch: Patch, inverse: Patch, origin: Origin
    ) -> None:
        """Updates the session's revisions after a change, and tells the observers."""
        if self._shares_revision(document):
            self.revision = document.revision
        self.note_library_change(document)
        for observer in self.observers:
            observer.changed(document, patch, inverse, origin)

    # Proposals

    def proposal(self, name: str, *, rejected: bool = False, number: int | None = None) -> Proposal:
        """Finds a proposal by name, or refuses.

        Of several rejected ones with that name it is the last, unless `number` gives its id.
        """
        listed = self.listed_proposals(rejected=rejected)
        known = {p.name: p for p in listed if number in (None, p.id)}
        if name not in known:
            what = "rejected proposal" if rejected else "proposal"
            unknown = f"No {what} is {brief(name)}.{did_you_mean(name, known)}"
            advice = "proposals lists them" + ("." if rejected else ", and propose starts one.")
            raise Refusal("not_found", coded("proposal_missing", f"{unknown} {advice}", name=name))
        return known[name]

    def listed_proposals(self, *, rejected: bool = False) -> list[Proposal]:
        listed = (p for p in self.proposals.values() if bool(p.rejected) == rejected)
        return sorted(listed, key=lambda proposal: proposal.rejected or proposal.id)

    def free_proposal_name(self, name: str) -> str:
        """The name itself, or else one such as "Warm (2)"."""
        taken = {proposal.name for proposal in self.listed_proposals()}
        numbered = (f"{name[:480]} ({number})" for number in count(2))
        return next(free for free in chain([name], numbered) if free not in taken)

    def discussion(self, proposal: Proposal) -> Discussion:
        return self.discussions.of(proposal.origin, proposal.name)

    def decide(
        self,
        proposal: Proposal,
        verdict: Verdict,
        by: Origin,
        *,
        reason: str | None = None,
        entry: int | None = None,
    ) -> None:
        """Notes in a proposal's discussion what has just become of it."""
        decision = Decision(
            id=self.tick(),
            proposal=proposal.origin,
            proposal_name=proposal.name,
            origin=by,
            verdict=verdict,
            reason=reason,
            entry=entry,
        )
        self.discussions.put(decision)
        self.discussions.forget_old({kept.origin for kept in self.proposals.values()})

    def reject(self, proposal: Proposal) -> None:
        """Marks a proposal as rejected. The last `KEPT_REJECTED` of those are kept."""
        proposal.rejected = self.tick()
        proposal.needs_snapshot = True
        for oldest in self.listed_proposals(rejected=True)[:-KEPT_REJECTED]:
            del self.proposals[oldest.id]


def _spans(patches: dict[Document, Patch]) -> tuple[int, ...]:
    """The ids of the documents of an edit that changes several. Empty if it changes one."""
    return tuple(document.id for document in patches) if len(patches) > 1 else ()


def summary_of(document: Document, scene: Scene, patch: Patch) -> str:
    name = document.name.rpartition("/")[2]
    if document.made_in_proposal and not (scene.header and patch.header != {}):
        return f"{'Removed' if scene.header else 'Added'} {name}"
    return summarise(inverse_of(scene, patch), patch, name)


def dropped_warning(dropped: int) -> list[str]:
    if not dropped:
        return []
    return [f"History is full, so its oldest {dropped} step(s) can no longer be undone."]
