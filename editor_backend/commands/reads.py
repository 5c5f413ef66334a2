"""Reads of the editor and the project, and the one setting: the mode."""

import asyncio
import os
from hashlib import sha256

from editor_backend import __version__
from editor_backend.assets.schemas import default_document, describe_fields
from editor_backend.commands.scene_reads import offset_of
from editor_backend.contract import queries as q
from editor_backend.contract.base import Json, Params
from editor_backend.contract.params import Persistence
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.formats.codecs import document_of
from editor_backend.jsontext.values import read_object
from editor_backend.store import atomic
from editor_backend.store.config import write_mode
from editor_backend.store.paths import SUFFIXES, WRITABLE
from editor_backend.workspace.references import find_file
from editor_backend.workspace.state import editor_state
from editor_backend.workspace.subjects import find_subject, freshen, not_open
from editor_backend.workspace.workspace import Workspace

_LISTED_IMPORTABLE = 50


async def state(workspace: Workspace, query: q.OfDocument) -> Json:
    if query.subject is None and query.proposal is None:
        await freshen(workspace)
        return editor_state(workspace)
    subject = await find_subject(workspace, query.subject, query.proposal, tuple(WRITABLE))
    if not (subject.live or subject.proposal):
        raise not_open(subject.document.path)
    return editor_state(workspace, subject.document, subject.proposal)


async def persistence(workspace: Workspace, _: Params) -> Json:
    await freshen(workspace)
    return {"mode": workspace.session.mode, "unsavedChanges": workspace.unsaved}


async def set_persistence(workspace: Workspace, params: Persistence) -> Json:
    session, disk = workspace.session, workspace.disk
    if params.remember:
        await asyncio.to_thread(write_mode, disk.project.root, params.mode or session.mode)
        disk.config.mode = params.mode or session.mode
    with workspace.transaction():
        if params.mode:
            session.mode, workspace.safekeeping.recorder.left_in = params.mode, None
    warnings = workspace.safekeeping.warnings
    return await persistence(workspace, params) | {"warnings": warnings}


async def scenes(workspace: Workspace, _: Params) -> Json:
    await workspace.disk.catalog.rescan()
    return {
        "scenes": [
            {"path": key, "guid": f.guid} for key, f in workspace.disk.catalog.of_kind("scene")
        ]
    }


async def scan_assets(workspace: Workspace, query: q.ScanAssets) -> Json:
    await workspace.disk.catalog.rescan()
    rows: list[Json] = []
    part = (query.name or "").casefold()
    for key, listing in sorted(workspace.disk.catalog.files.items()):
        row = {"path": key, "guid": listing.guid, "name": listing.name, "type": listing.kind}
        described = key[: -len(SUFFIXES["meta"])]
        if listing.kind == "meta" and os.path.isfile(f"{workspace.disk.project.root}{described}"):
            row |= {"path": described, "type": "binary"}
        if query.type in (None, row["type"]) and part in f"{key}\n{listing.name}".casefold():
            rows.append(row)
    start = offset_of(query.cursor)
    end = start + (query.limit or len(rows))
    if prefabs := [row for row in rows[start:end] if row["type"] == "prefab"]:
        library, guids = workspace.libraries.contents().library, [row["guid"] for row in prefabs]
        boxes = await workspace.measurer.prefab_bounds(guids, library)
        for prefab, box in zip(prefabs, boxes, strict=True):
            prefab["bounds"] = box
    more = end < len(rows)
    importable = [key for key in workspace.disk.catalog.importable if part in key.casefold()]
    # Models first, since a project may hold thousands of pictures.
    importable.sort(key=lambda key: not key.lower().endswith((".glb", ".gltf")))
    return {
        "assets": rows[start:end],
        "importable": importable[:_LISTED_IMPORTABLE],
        "importableCount": len(importable),
        "totalCount": len(rows),
        "nextCursor": str(end) if more else None,
    }


async def checkpoints(workspace: Workspace, _: Params) -> Json:
    return {"checkpoints": await asyncio.to_thread(workspace.disk.checkpoints.listed)}


async def asset_def(workspace: Workspace, query: q.AssetDef) -> Json:
    kinds = [kind for kind in SUFFIXES if kind != "scene"]
    disk, session = workspace.disk, workspace.session
    if disk.project.kind_of(query.path) or "/" in query.path:
        path = disk.project.resolve(query.path, *kinds)
    else:
        path = await find_file(disk, query.path, *kinds)
    await freshen(workspace)
    proposal = None if query.proposal is None else session.proposal(query.proposal)
    held = session.find(path.key)
    proposed = bool(proposal and held and held.id in proposal.overlays)
    unsaved = held in list(session.unsaved())
    if held and (proposed or unsaved):
        scene = proposal.scene_of(held) if proposal else held.scene
        data, digest = document_of(held.kind, scene), held.sha256()
    else:
        text = (await asyncio.to_thread(atomic.read, path))[0]
        data, digest = read_object(text, path.key), sha256(text).hexdigest()
    return {
        "path": path.key,
        "type": path.kind,
        "data": data,
        "unsaved": unsaved,
        "graphHash": digest,
    }


async def trait_schema(workspace: Workspace, query: q.TraitSchema) -> Json:
    traits = workspace.libraries.contents().library.traits
    if query.trait is not None and query.trait not in traits:
        raise Refusal(
            "not_found",
            f"No trait is {brief(query.trait)}.{did_you_mean(query.trait, traits)} "
            f"The known ones are: {', '.join(traits)}.",
        )
    return {"traits": {n: t.describe() for n, t in traits.items() if query.trait in (None, n)}}


async def asset_schema(workspace: Workspace, query: q.AssetSchema) -> Json:
    return {
        "type": query.type,
        "suffix": SUFFIXES[query.type],
        "fields": describe_fields(query.type),
        "example": default_document(query.type, "Example"),
    }


async def identity(workspace: Workspace, _: Params) -> Json:
    return {
        "projectRoot": str(workspace.disk.project.root),
        "backendPort": int(workspace.url.rpartition(":")[2]),
        "pid": os.getpid(),
        "version": __version__,
        "packaged": True,
    }
