"""Makes clips, timelines and other scenes follow a rename or a move, in the same undo entry."""

import asyncio
from collections.abc import Iterable

from editor_backend.dispatch.routes import Patches, Route
from editor_backend.errors import Refusal, coded
from editor_backend.scene.drafting.draft import MAX_WARNINGS
from editor_backend.scene.library import Asset, Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.nesting import holders_of
from editor_backend.scene.prefabs.rows import prefab_data
from editor_backend.scene.reading.tracks import is_animated, tracks_of
from editor_backend.scene.references.change import SceneChange, may_reshape
from editor_backend.scene.references.plan import Break, Planner, RewritePlan
from editor_backend.scene.references.rewrite import Rewrite
from editor_backend.session.document import Document
from editor_backend.session.steps import Entry
from editor_backend.session.undoing import UndoPlan
from editor_backend.workspace.disk_sync import merge_all_from_disk
from editor_backend.workspace.subjects import subject_at
from editor_backend.workspace.usages import files_naming
from editor_backend.workspace.workspace import Workspace

# The clock that gives files their times may be this far behind ours.
_CLOCK_LAG_MS = 20


async def carry_references(
    route: Route, patches: Patches, *, force: bool, library: Library | None = None
) -> Patches:
    """Returns the patches of an edit, with those that keep tracks and references working.

    It commits nothing. If something can't follow, the edit is refused, or with `force` warned of.
    `library` is the one that the edit was made with, if that has a prefab which the route's lacks.
    """
    if not any(_may_matter(route, document, patch) for document, patch in patches.items()):
        return patches
    _, plan = await _plan_for(route, patches, library)
    patches, breaks = dict(patches), plan.breaks
    for name, rewrite in plan.rewrites.items():
        try:
            document = await _document_named(route, patches, name)
        except Refusal as refusal:
            breaks.append(
                Break(name, f"{name} would have to follow, and can't. " + refusal.message)
            )
            continue
        if patch := _rewritten(route, document, patches.get(document, Patch()), rewrite):
            patches[document] = patch
    _refuse_or_warn(route, breaks, plan.lost, force=force)
    return patches


async def check_tracks(route: Route, undo: UndoPlan, *, force: bool) -> None:
    """Refuses an undo or a redo that takes a later track's target away, or with `force` warns.

    Those change only what their entry did, so a track that was added since can't follow. An older
    track merely goes back to what it found before, which is warned of.
    """
    patches, entry = undo.patches, next(iter(undo.entries.values()))
    matters = (_may_matter(route, document, patch) for document, patch in patches.items())
    if not (is_animated(route.library) and any(matters)):
        return
    planner, _ = await _plan_for(route, patches)
    assets = {d.name: p.header for d, p in patches.items() if d.is_asset and p.header is not None}
    stranded = planner.stranded(assets)
    later = [one for one in stranded if _has_changed_since(route.workspace, one.document, entry)]
    _refuse_or_warn(route, later, [one.words for one in stranded if one not in later], force=force)


def _has_changed_since(workspace: Workspace, path: str, entry: Entry) -> bool:
    """Whether an asset was edited, here or on disk, after the entry was made."""
    held, signature = workspace.session.find(path), workspace.disk.signature_of(path)
    if held and held.history.edited_at > entry.id:
        return True
    return bool(signature and signature.modified // 1_000_000 > entry.origin.ts - _CLOCK_LAG_MS)


async def _plan_for(
    route: Route, patches: Patches, library: Library | None = None
) -> tuple[Planner, RewritePlan]:
    """Plans an edit's rewrites, for the tracks as their files have them at this moment.

    Another program may have added a track so recently that the file watcher hasn't told of it.
    """
    workspace, known = route.workspace, route.library
    plan = await (search := _Search(route, patches, library)).plan()
    if paths := _asset_paths(known, search.planner.played):
        await workspace.disk.catalog.refresh(paths)
        held = filter(None, map(workspace.session.find, paths))
        await merge_all_from_disk(workspace, [asset for asset in held if asset not in patches])
        if route.library is not known:
            plan = await (search := _Search(route, patches, library)).plan()
    return search.planner, plan


def _refuse_or_warn(route: Route, breaks: list[Break], lost: list[str], *, force: bool) -> None:
    said = list(dict.fromkeys(each.words for each in breaks))
    if breaks and not force:
        more = f" There are {len(said) - 1:,} more." if len(said) > 1 else ""
        raise Refusal(
            "in_use",
            f"This would break what points at it. {said[0]}{more} Pass force to do it anyway.",
            usedBy=sorted({each.document for each in breaks}),
            breaks=said[:MAX_WARNINGS],
        )
    said += lost
    route.command.warnings += said[:MAX_WARNINGS]
    if len(said) > MAX_WARNINGS:
        route.command.warnings.append(
            coded("more_faults", "More broken tracks were left out. See validate-scene.")
        )


def _may_matter(route: Route, document: Document, patch: Patch) -> bool:
    """Whether a patch could break a track or a reference.

    Every edit comes here, so this must be cheap.
    """
    if document.is_asset:
        return False
    scene = route.scene_of(document)
    if document.kind == "prefab" or is_animated(route.library):
        return may_reshape(scene, patch)
    # With no tracks in the project, only new GUIDs concern other files.
    pairs = ((scene.entities.get(key), new) for key, new in patch.entities.items())
    return any(
        old and new and (old.guid, old.prefab) != (new.guid, new.prefab) for old, new in pairs
    )


async def _document_named(route: Route, patches: Patches, name: str) -> Document:
    """The document that a rewrite is for. Refuses one that this route can't change."""
    if edited := next((document for document in patches if document.name == name), None):
        return edited
    untitled = route.workspace.session.live_at(None)
    if untitled and untitled.name == name:
        if route.command.route == "file":
            raise Refusal(
                "not_open", coded("open_it_first", "Use open-document on the edited file first.")
            )
        return untitled
    document = await route.other_document(route.workspace.disk.project.resolve(name))
    if document.disk_error:
        raise document.disk_error
    return document


def _rewritten(route: Route, document: Document, patch: Patch, rewrite: Rewrite) -> Patch:
    """The document's patch, which may be empty, with the rewrite on top."""
    layer = route.scene_of(document).layered()
    inverse = layer.apply(patch)
    if document.is_asset and patch:
        # An accepted or reverted rename brings its tracks along, and a swap must not be undone.
        arrived = tracks_of(Asset(document.name, document.kind, layer.header)).keys()
        if arrived >= set(rewrite.track_paths.values()):
            rewrite.track_paths.clear()
    inverse.absorb(layer.apply(rewrite.patch_for(document.kind, layer)))
    return layer.changes_since(inverse)


class _Search:
    """Shows a Planner the edited documents, and then every other one that it needs to see."""

    def __init__(self, route: Route, patches: Patches, after: Library | None = None) -> None:
        self._route = route
        self._before, self._after = route.library, after or route.library
        self.planner = Planner(route.library)
        # The route's lock keeps these still, so a thread may read them.
        self._edited = {d: (route.scene_of(d), p) for d, p in patches.items() if not d.is_asset}
        self._seen = {document.name for document in self._edited}
        self._unreadable: list[Break] = []

    async def plan(self) -> RewritePlan:
        """Works out the rewrites that the edit needs, and what it breaks."""
        if prefabs := await asyncio.to_thread(self._add_edited):
            await self._add_users(holders_of(self._before, prefabs))
        searched: set[str] = set()
        while wanted := self.planner.wanted - searched:
            searched |= wanted
            await self._add_users(wanted)
        if not (searched or prefabs):
            return self.planner.plan()
        plan = await asyncio.to_thread(self.planner.plan)
        plan.breaks.extend(self._unreadable)
        return plan

    def _add_edited(self) -> set[str]:
        """Shows the planner the edited documents.

        Returns the GUIDs of the edited prefabs whose instances change shape too.
        """
        prefabs: set[str] = set()
        for document, (scene, patch) in self._edited.items():
            if document.kind != "prefab":
                continue
            change = SceneChange(document.name, scene, patch, self._before, self._before)
            prefab = Prefab(document.name, prefab_data(change.now.scene))
            self._after = self._after.with_prefab(prefab)
            if change.reshaped:
                prefabs.add(prefab.guid)
        for document, (scene, patch) in self._edited.items():
            self._add(document.name, scene, patch)
        return prefabs

    def _add(self, name: str, scene: Scene, patch: Patch) -> None:
        self.planner.add(SceneChange(name, scene, patch, self._before, self._after))

    async def _add_users(self, guids: set[str]) -> None:
        """Shows the planner the open documents, and the closed files that have one of the GUIDs."""
        route, workspace = self._route, self._route.workspace
        for document in list(workspace.session.documents.values()):
            if document.is_asset or document.name in self._seen:
                continue
            is_proposed = route.proposal and document.id in route.proposal.overlays
            if is_proposed or workspace.session.is_live(document):
                self._seen.add(document.name)
                scene = route.scene_of(document).snapshot()
                await asyncio.to_thread(self._add, document.name, scene, Patch())
        await workspace.disk.catalog.rescan()
        closed = await files_naming(workspace.disk, guids, apart_from=self._seen)
        for name, found in closed.items():
            try:
                subject = await subject_at(workspace, workspace.disk.project.resolve(name))
            except Refusal as refusal:
                if assets := _asset_paths(self._before, found):
                    words = f"{name} uses {assets[0]} too, and may need it as it is. "
                    self._unreadable.append(Break(name, words + refusal.message))
                continue
            self._seen.add(name)
            await asyncio.to_thread(self._add, name, subject.scene.snapshot(), Patch())


def _asset_paths(library: Library, guids: Iterable[str]) -> list[str]:
    return [library.assets[guid].path for guid in guids if guid in library.assets]
