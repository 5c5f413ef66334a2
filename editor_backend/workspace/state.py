"""What `editor-state` answers."""

from editor_backend.contract.base import Json
from editor_backend.errors import with_messages
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.merging.recorded import recorded_conflicts
from editor_backend.scene.model import Scene
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.timeline import Timeline
from editor_backend.workspace.workspace import Workspace

_LISTED_CONFLICTS = 1000


def conflicts_of(document: Document) -> list[Conflict]:
    """A document's conflicts: those with its file, and those that a git merge recorded in it."""
    return [*document.conflicts, *recorded_conflicts(document.scene)]


def _conflict_rows(documents: list[Document]) -> Json:
    found = [(document, conflict) for document in documents for conflict in conflicts_of(document)]
    rows = [c.describe(d.scene) | _named(d, c) for d, c in found[:_LISTED_CONFLICTS]]
    return {"conflicts": rows, "conflictCount": len(found)}


def conflict_id(document: Document, conflict: Conflict) -> str:
    """A conflict's id in replies. An asset's gets a suffix, as it is listed beside the scene's."""
    return f"{conflict.id}-{document.id}" if document.is_asset else conflict.id


def _named(document: Document, conflict: Conflict) -> Json:
    return {"id": conflict_id(document, conflict), "path": document.path}


def _content(document: Document | None, scene: Scene) -> Json:
    keys = document.selection if document else []
    selected = [scene.entities[key] for key in keys if key in scene.entities]
    return {
        "entityCount": len(scene.entities),
        "selection": [entity.guid for entity in selected if entity.guid],
        "selectionIds": [entity.id for entity in selected],
        "diskError": document.disk_error.message if document and document.disk_error else None,
    }


def _row(workspace: Workspace, document: Document) -> Json:
    """One item of the reply's `documents`."""
    active = document is workspace.session.active
    return {
        "path": document.path,
        "type": document.kind,
        "active": active,
        "unsavedChanges": workspace.is_unsaved(document),
        "revision": workspace.session.revision if active else document.revision,
        "undo": workspace.relay.undo_summary(document, Timeline([document])),
        "missing": document.missing,
        **_conflict_rows([document]),
        **_content(document, document.scene),
    }


def editor_state(
    workspace: Workspace, named: Document | None = None, proposal: Proposal | None = None
) -> Json:
    """Builds the reply. It describes the active document, unless another is `named`."""
    session, relay, disk = workspace.session, workspace.relay, workspace.disk
    document, unopened = named or session.active, workspace.startup.unopened
    scene, path = (document.scene, document.path) if document else (Scene(), None)
    revision = session.revision_of(document) if document else session.revision
    undo = relay.undo_summary(document, session.timeline(named))
    if proposal and document:
        scene, revision = proposal.scene_of(document), max(revision, proposal.revision)
        undo = Timeline([proposal]).summary()
    parked = sorted((d for d in session.assets() if d.dirty), key=lambda asset: asset.name)
    assets = [*parked, *(d for d in session.assets() if d.is_unmerged and not d.dirty)]
    content, left_in = _content(document, scene), workspace.recovery_log.recorder.left_in
    chooser = document and document.selected_by
    warnings = [*disk.project_lock.notices, disk.project_lock.lost, workspace.recovery_log.error]
    state = {
        "rendererConnected": session.liveness == "all" or relay.describe() is not None,
        "renderer": relay.describe(),
        "scenePath": path,
        "scenePathRef": path,
        "persistenceMode": session.mode,
        "configuredMode": disk.config.mode,
        "previousMode": None if left_in == session.mode else left_in,
        "unsavedChanges": workspace.unsaved,
        "dirtyAssetPaths": [asset.path for asset in parked],
        "revision": revision,
        **content,
        "selectedBy": chooser and {"source": chooser.source, "actor": chooser.actor},
        "undo": undo,
        **_conflict_rows([named] if named else [*filter(None, [document]), *assets]),
        "diskError": content["diskError"] or (unopened[1] if unopened else None),
        "fileMissing": bool(document and document.missing),
        "documents": [_row(workspace, listed) for listed in (*session.tabs(), *assets)],
        "unsavedScenes": sorted(waiting.name for waiting in session.waiting()),
        "viewerUrl": workspace.url + "/",
        "warnings": [warning for warning in warnings if warning],
    }
    return with_messages(state)
