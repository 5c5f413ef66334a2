"""Reads of the editor and the project, and the table of all reads."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Any

from editor_backend import __version__
from editor_backend.assets.schemas import SCHEMAS, default_document
from editor_backend.contract import queries as q
from editor_backend.contract.base import Json, Params
from editor_backend.daemon import scene_reads
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.references import find_file
from editor_backend.daemon.scene_reads import freshen, offset_of
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.jsontext.values import read_object
from editor_backend.scene.bounds import prefab_bounds, spell_box
from editor_backend.store import atomic
from editor_backend.store.paths import SUFFIXES


async def _editor_state(editor: Editor, _: Params) -> Json:
    await freshen(editor)
    return editor.state()


async def persistence(editor: Editor, _: Params) -> Json:
    await freshen(editor)
    return {"mode": editor.workspace.mode, "unsavedChanges": editor.unsaved}


async def _journal(editor: Editor, query: q.Journal) -> Json:
    await freshen(editor)
    events = [
        event
        for event in editor.workspace.session.journal
        if event["seq"] > (query.since or 0)
        and query.type in (None, event["type"], event["type"][1:])
        and query.source in (None, event["source"])
    ]
    page = events[-query.limit :] if query.since is None else events[: query.limit]
    return {"editor": page, "totalCount": len(events)}


async def _scenes(editor: Editor, _: Params) -> Json:
    await editor.catalog.rescan()
    return {"scenes": [{"path": key, "guid": f.guid} for key, f in editor.catalog.of_kind("scene")]}


async def _scan_assets(editor: Editor, query: q.ScanAssets) -> Json:
    await editor.catalog.rescan()
    rows: list[Json] = []
    for key, listing in sorted(editor.catalog.files.items()):
        row = {"path": key, "guid": listing.guid, "name": listing.name, "type": listing.kind}
        described = key[: -len(SUFFIXES["meta"])]
        if listing.kind == "meta" and os.path.isfile(f"{editor.project.root}{described}"):
            row |= {"path": described, "type": "binary"}
        part = (query.name or "").casefold()
        if query.type in (None, row["type"]) and part in f"{key}\n{listing.name}".casefold():
            rows.append(row)
    start = offset_of(query.cursor)
    end = start + (query.limit or len(rows))
    library = editor.catalog.library
    for listed in rows[start:end]:
        if listed["type"] == "prefab":
            prefab = library.prefabs.get(listed["guid"])
            listed["bounds"] = spell_box(prefab_bounds(prefab, library)) if prefab else None
    more = end < len(rows)
    return {
        "assets": rows[start:end],
        "totalCount": len(rows),
        "nextCursor": str(end) if more else None,
    }


async def _checkpoints(editor: Editor, _: Params) -> Json:
    return {"checkpoints": await asyncio.to_thread(editor.checkpoints.listed)}


async def _asset_def(editor: Editor, query: q.AssetDef) -> Json:
    kinds = [kind for kind in SUFFIXES if kind != "scene"]
    if editor.project.kind_of(query.path) or "/" in query.path:
        path = editor.project.resolve(query.path, *kinds)
    else:
        path = await find_file(editor, query.path, *kinds)
    asset = editor.workspace.session.assets.get(path.key)
    parked = asset.text.encode() if asset and asset.parked else None
    text = parked or (await asyncio.to_thread(atomic.read, path))[0]
    return {
        "path": path.key,
        "type": path.kind,
        "data": read_object(text, path.key),
        "unsaved": bool(parked),
    }


async def _trait_schema(editor: Editor, query: q.TraitSchema) -> Json:
    traits = editor.catalog.library.traits
    if query.trait is not None and query.trait not in traits:
        raise Refusal(
            "not_found",
            f"No trait is {brief(query.trait)}.{did_you_mean(query.trait, traits)} "
            f"The known ones are: {', '.join(traits)}.",
        )
    return {"traits": {n: t.describe() for n, t in traits.items() if query.trait in (None, n)}}


async def _asset_schema(editor: Editor, query: q.AssetSchema) -> Json:
    return {
        "type": query.type,
        "suffix": SUFFIXES[query.type],
        "fields": {name: rule.describe() for name, rule in SCHEMAS[query.type].items()},
        "example": default_document(query.type, "Example"),
    }


async def _identity(editor: Editor, _: Params) -> Json:
    return {
        "projectRoot": str(editor.project.root),
        "backendPort": int(editor.url.rpartition(":")[2]),
        "pid": os.getpid(),
        "version": __version__,
        "packaged": True,
    }


READS: dict[str, Callable[[Editor, Any], Awaitable[Json]]] = {
    "get-persistence": persistence,
    "editor-state": _editor_state,
    "scene-state": scene_reads.scene_state,
    "diff": scene_reads.diff,
    "editor-journal": _journal,
    "scenes": _scenes,
    "scan-assets": _scan_assets,
    "checkpoints": _checkpoints,
    "asset-def": _asset_def,
    "trait-schema": _trait_schema,
    "asset-schema": _asset_schema,
    "validate-scene": scene_reads.validate_scene,
    "identity": _identity,
}
