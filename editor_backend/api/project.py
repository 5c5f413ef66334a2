"""The daemon and its project as a whole: their state and contents, the mode, and stopping."""

import asyncio
import os

from editor_backend import __version__
from editor_backend.api.query_values import cursor_number
from editor_backend.contract import queries as q
from editor_backend.contract import reads
from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.contract.params import Persistence, Stop
from editor_backend.dispatch.call import additive, get, post
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.gltf.links import MODELS
from editor_backend.store.config import write_mode
from editor_backend.store.paths import SUFFIXES, WRITABLE
from editor_backend.workspace.new_files import listings
from editor_backend.workspace.state import editor_state
from editor_backend.workspace.subjects import find_subject, not_open, sync_if_stale
from editor_backend.workspace.usages import read_usages
from editor_backend.workspace.workspace import Workspace

_LISTED_IMPORTABLE = 50


@get(
    "editor-state",
    reads.EditorState,
    tool="get_editor_state",
    core=True,
    advice="Start here. `yours` is where your calls land.",
)
async def state(workspace: Workspace, query: q.OfDocument) -> Json:
    """The open scene, the mode, unsaved work, undo and conflicts."""
    if query.subject is None and query.proposal is None:
        await sync_if_stale(workspace)
        return editor_state(workspace)
    subject = await find_subject(workspace, query.subject, query.proposal, tuple(WRITABLE))
    if not (subject.live or subject.proposal):
        raise not_open(subject.document.path)
    return editor_state(workspace, subject.document, subject.proposal)


async def _mode_and_unsaved(workspace: Workspace) -> Json:
    await sync_if_stale(workspace)
    return {"mode": workspace.session.mode, "unsavedChanges": workspace.unsaved}


@get("get-persistence", r.Persistence, url="/api/persistence")
async def get_persistence(workspace: Workspace, _: q.NoQuery) -> Json:
    """The persistence mode, and whether anything is unsaved."""
    return await _mode_and_unsaved(workspace)


@post(
    "persistence",
    r.Persistence,
    additive("Setting the mode saves nothing."),
    scope="session",
    tool="persistence",
    core=True,
    advice="The mode is shared with everyone; a proposal is yours alone.",
)
async def set_persistence(workspace: Workspace, params: Persistence) -> Json:
    """Read or set the persistence mode. Use manual to try edits without touching files."""
    session, disk = workspace.session, workspace.disk
    if params.remember:
        await asyncio.to_thread(write_mode, disk.project.root, params.mode or session.mode)
        disk.config.mode = params.mode or session.mode
    with workspace.transaction():
        if params.mode:
            session.mode, workspace.recovery_log.recorder.left_in = params.mode, None
    warnings = workspace.recovery_log.warnings
    return await _mode_and_unsaved(workspace) | {"warnings": warnings}


@post("stop", r.Stopped, additive("Unsaved work is recovered at the next start."), scope="session")
async def stop(workspace: Workspace, params: Stop) -> Json:
    """Shut the daemon down without saving."""
    log = workspace.recovery_log
    log.commit()  # one more try, if the log is behind
    warnings = log.warnings
    if (at_risk := log.at_risk()) and not params.force:
        raise Refusal(
            "save_failed",
            f"Stopping now would lose {at_risk}. {warnings[0]} To stop anyway, pass force.",
        )
    workspace.stopping.set()
    if at_risk:
        warnings.append(f"Stopping loses {at_risk}.")
    return await _mode_and_unsaved(workspace) | {"warnings": warnings}


@get("scenes", reads.Scenes)
async def scenes(workspace: Workspace, _: q.NoQuery) -> Json:
    """The project's scenes."""
    await workspace.disk.catalog.rescan()
    return {
        "scenes": [
            {"path": key, "guid": f.guid} for key, f in workspace.disk.catalog.of_kind("scene")
        ]
    }


@get("scan-assets", reads.Assets, tool="list_assets", core=True)
async def scan_assets(workspace: Workspace, query: q.ScanAssets) -> Json:
    """The project's scenes, prefabs (with their bounds) and assets. `importable` has the files that
    import-asset would take.
    """
    catalog, used = workspace.disk.catalog, set[str]()
    if query.unused:
        used = (await read_usages(workspace)).reached_by_scenes()
    else:
        await catalog.rescan()
    importable = await catalog.importable()
    rows: list[Json] = []
    part = (query.name or "").casefold()
    proposal = None if query.proposal is None else workspace.session.proposal(query.proposal)
    for key, listing in sorted(listings(workspace, proposal).items()):
        if key.removesuffix(SUFFIXES["meta"]) in used:
            continue
        row = {"path": key, "guid": listing.guid, "name": listing.name, "type": listing.kind}
        described = key[: -len(SUFFIXES["meta"])]
        if listing.kind == "meta" and os.path.isfile(f"{workspace.disk.project.root}{described}"):
            row |= {"path": described, "type": "binary"}
        if query.type in (None, row["type"]) and part in f"{key}\n{listing.name}".casefold():
            rows.append(row)
    start = cursor_number(query.cursor)
    end = start + (query.limit or len(rows))
    if prefabs := [row for row in rows[start:end] if row["type"] == "prefab"]:
        library = workspace.libraries.contents(proposal).library
        guids = [row["guid"] for row in prefabs]
        boxes = await workspace.measurer.prefab_bounds(guids, library)
        for prefab, box in zip(prefabs, boxes, strict=True):
            prefab["bounds"] = box
    more = end < len(rows)
    importable = [key for key in importable if part in key.casefold()]
    # Models first, since a project may hold thousands of pictures.
    importable.sort(key=lambda key: not key.lower().endswith(MODELS))
    return {
        "assets": rows[start:end],
        "importable": importable[:_LISTED_IMPORTABLE],
        "importableCount": len(importable),
        "totalCount": len(rows),
        "nextCursor": str(end) if more else None,
    }


@get("trait-schema", reads.TraitSchema)
async def trait_schema(workspace: Workspace, query: q.TraitSchema) -> Json:
    """The known traits: fields, types, defaults and an example."""
    traits = workspace.libraries.contents().library.traits
    if query.trait is not None and query.trait not in traits:
        raise Refusal(
            "not_found",
            f"No trait is {brief(query.trait)}.{did_you_mean(query.trait, traits)} "
            f"The known ones are: {', '.join(traits)}.",
        )
    return {"traits": {n: t.describe() for n, t in traits.items() if query.trait in (None, n)}}


@get("identity", reads.Identity)
async def identity(workspace: Workspace, _: q.NoQuery) -> Json:
    """Which project and process this daemon is."""
    return {
        "projectRoot": str(workspace.disk.project.root),
        "backendPort": int(workspace.url.rpartition(":")[2]),
        "pid": os.getpid(),
        "version": __version__,
        "packaged": True,
    }
