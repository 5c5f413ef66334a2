"""The diff: what saving, an entry or a proposal changes, and how two proposals differ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import msgspec

from editor_backend.api.checkpoints import checkpoint_for
from editor_backend.api.figures import differing_figures, figures_of
from editor_backend.api.proposal_reads import (
    Changes,
    ProposalAsOfNow,
    is_large,
    run_work,
    snapshots,
)
from editor_backend.api.query_values import cursor_number
from editor_backend.api.reviewing import find_entry
from editor_backend.contract import queries as q
from editor_backend.contract import reads
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import get
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import document_of
from editor_backend.formats.restoring import restoring
from editor_backend.scene.drafting.trials import inverse_of
from editor_backend.scene.entity import same_data
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.comparison import Comparison
from editor_backend.scene.reading.diff import Row, asset_rows, diff_page, diff_rows
from editor_backend.scene.reading.sentences import lines_of
from editor_backend.scene.view import View
from editor_backend.session.document import Document
from editor_backend.session.picking import Change
from editor_backend.store.paths import WRITABLE
from editor_backend.workspace.subjects import Subject, find_subject
from editor_backend.workspace.workspace import Workspace

T = TypeVar("T")
_MOST_CONFLICTS = 200


@dataclass(frozen=True)
class Compared:
    """The changes of several documents, seen from one of them. A thread may read it.

    `scenes` is what each of them holds, which the changes are laid over.
    """

    document: Document
    changes: Changes
    scenes: dict[Document, Scene]
    library: Library
    proposed: ProposalAsOfNow | None

    def comparison(self) -> Comparison:
        base, wanted = self.changes.get(self.document, (Patch(), Patch()))
        before = self._view({d: change.base for d, change in self.changes.items()})
        after = self._view({d: change.wanted for d, change in self.changes.items()})
        return Comparison(before, after, base, wanted)

    def _view(self, side: dict[Document, Patch]) -> View:
        def scene_of(document: Document) -> Scene:
            scene = self.scenes[document].layered()
            scene.apply(side.get(document, Patch()))
            return scene

        changed = (document for document in side if document.kind == "prefab")
        edited = [Prefab(d.name, document_of(d.kind, scene_of(d))) for d in changed]
        prefabs = self.library.prefabs | {prefab.guid: prefab for prefab in edited}
        library = msgspec.structs.replace(self.library, prefabs=prefabs) if edited else self.library
        return View(scene_of(self.document), library)

    def asset_rows(self) -> list[Row]:
        """Those of every asset, unless the document is one itself."""
        listed = [self.document] if self.document.is_asset else self.changes
        assets = [d for d in listed if d.is_asset and d in self.changes]
        return [row for d in assets for row in _rows(d, self.changes[d], self.library)]


def _rows(document: Document, change: Change, library: Library) -> list[Row]:
    if document.is_asset:
        rows = asset_rows(document.path, document.kind, *(side.header or {} for side in change))
        return [(kind, row | _if_added(document, change)) for kind, row in rows]
    return list(diff_rows(*change, library))


def _if_added(document: Document, change: Change) -> Json:
    """Marks the row of a file that the change makes."""
    return {"added": True} if document.made_in_proposal and change.base.header == {} else {}


def counts_of(changes: Changes, library: Library) -> Json:
    rows = [row for document, change in changes.items() for row in _rows(document, change, library)]
    return dict(diff_page(rows, 0, 0)["counts"])


def _unsaved(document: Document) -> Change:
    if document.has_file or document.is_asset:
        return Change(document.reverting(), document.edits())
    entities = document.scene.entities
    return Change(Patch(dict.fromkeys(entities)), Patch(dict(entities)))


async def _changes(subject: Subject, query: q.Diff) -> tuple[Subject, Changes | None]:
    """The document that the diff is of, and its changes. None stands for those of the proposal."""
    workspace, document = subject.workspace, subject.document
    session = workspace.session
    if query.against is not None and (not subject.proposal or query.checkpoint is not None):
        raise Refusal("invalid_request", "against compares two proposals: give it with proposal.")
    if query.entry is not None:
        if subject.proposal:
            raise Refusal("invalid_request", "Give either entry or proposal.")
        halves = find_entry(session, query.entry)
        changes = {half.owner: Change(*half.owner.sides(half.entry)) for half in halves}
        if query.subject is None and document not in changes:
            document = next((other for other in changes if not other.is_asset), document)
        return Subject(workspace, document), changes
    if query.checkpoint is not None:
        text = (await checkpoint_for(workspace.disk, query.checkpoint, document.kind)).text
        scene, current = subject.scene, document.rendered()
        if subject.proposal and document.id in subject.proposal.overlays:
            difference = subject.proposal.overlays[document.id].difference()
            current = current.patched(difference.wanted, difference.base)
        before, _ = restoring(scene, current, text, query.checkpoint)
        return subject, {document: Change(before, inverse_of(scene, before))}
    if subject.proposal:
        return subject, None
    unsaved = {*session.unsaved(), *([document] if subject.live else [])}
    return subject, {other: _unsaved(other) for other in sorted(unsaved, key=lambda d: d.name)}


def _between(first: Changes, second: Changes) -> Changes:
    """From what one proposal shows to what another does. Both are changes of the same documents."""
    found = {}
    for document in second | first:
        one, other = (side.get(document, Change(Patch(), Patch())) for side in (first, second))
        live = one.base.entities | other.base.entities
        was, now = live | one.wanted.entities, live | other.wanted.entities
        keys = [key for key in live if not same_data(was[key], now[key])]
        header = one.base.header or other.base.header
        found[document] = Change(
            Patch({key: was[key] for key in keys}, one.wanted.header or header),
            Patch({key: now[key] for key in keys}, other.wanted.header or header),
        )
    return found


async def compare(workspace: Workspace, query: q.Diff, work: Callable[[Compared], T]) -> T:
    """Takes what the query needs now. If that is a lot, `work` then runs in a thread."""
    subject = await find_subject(workspace, query.subject, query.proposal, tuple(WRITABLE))
    subject, changes = await _changes(subject, query)
    document, library = subject.document, subject.library
    large, proposed, rival = is_large(changes or {}), None, None
    if subject.proposal:
        others: list[Document] = []
        if query.against is not None:
            against = workspace.session.proposal(query.against)
            rival = ProposalAsOfNow(workspace, against, for_thread=True)
            large, others = True, list(rival.scenes)
            library = msgspec.structs.replace(
                library, assets=rival.proposed_library.assets | library.assets
            )
        proposed = ProposalAsOfNow(
            workspace, subject.proposal, [document, *others], for_thread=large
        )
        large = proposed.large
    if proposed and changes is None:
        scenes = proposed.scenes
    else:
        shown = (document, *(d for d in changes or () if d.kind == "prefab"))
        scenes = snapshots({d: replace(subject, document=d).scene for d in shown}, for_thread=large)

    def run() -> T:
        found = proposed.differences() if proposed and changes is None else changes or {}
        if rival:
            found = _between(rival.differences(), found)
        return work(Compared(document, found, scenes, library, proposed))

    return await run_work(run, in_thread=large)


@get("diff", reads.Diff, tool="get_diff", core=True)
async def diff(workspace: Workspace, query: q.Diff) -> Json:
    """What save-all would change, or what an entry or a proposal does. `documents` counts the
    changes elsewhere: give scenePath to see one.
    """
    start = cursor_number(query.cursor)
    reply = await compare(workspace, query, lambda compared: _page(compared, query, start))
    if query.against is not None and not start:
        after = await find_subject(workspace, query.subject, query.proposal, tuple(WRITABLE))
        if not after.document.is_asset:
            before = replace(after, proposal=workspace.session.proposal(query.against))
            reply["figures"] = differing_figures(await figures_of(before), await figures_of(after))
    return reply


def _page(compared: Compared, query: q.Diff, start: int) -> Json:
    document, limit, comparison = compared.document, query.limit, compared.comparison()
    rows = [*(() if document.is_asset else comparison.rows()), *compared.asset_rows()]
    others = {d: c for d, c in compared.changes.items() if d is not document and not d.is_asset}
    reply: Json = {
        "scenePath": document.path,
        "lines": [] if start or document.is_asset else lines_of(comparison, limit),
        "diff": diff_page(rows, start, limit),
        "documents": [
            {"path": d.path, "type": d.kind, "counts": counts_of({d: change}, compared.library)}
            | _if_added(d, change)
            for d, change in others.items()
        ],
        "nextCursor": str(start + limit) if start + limit < len(rows) else None,
    }
    if (proposed := compared.proposed) and query.against is None:
        reply["conflicts"], _ = proposed.conflicts(_MOST_CONFLICTS)
        reply["proposalRevision"] = proposed.revision
    return reply | ({"rows": comparison.rows_to_draw()} if query.rows else {})
