"""Reads of a scene. They answer from the replica, so no stalled renderer or save blocks them."""

import asyncio
import math
from bisect import bisect_right
from itertools import chain, islice
from typing import Any, NamedTuple

from editor_backend.contract import queries as q
from editor_backend.contract.base import Json
from editor_backend.daemon.basic import UNREPORTED
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.outside import looks_changed
from editor_backend.daemon.references import base_scenes
from editor_backend.daemon.router import catch_up
from editor_backend.daemon.scene_choice import scene_for_file_route
from editor_backend.errors import Refusal
from editor_backend.formats.restoring import restoring
from editor_backend.formats.scene_file import SceneFile
from editor_backend.jsontext.values import ABSENT, differences, read_object, spell_pointer
from editor_backend.scene.bounds import Bounds, enclose, spell_box
from editor_backend.scene.editing import trials
from editor_backend.scene.entity import in_file_order
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.diff import Row, diff_page, diff_rows
from editor_backend.scene.reading.query import Filters, matching
from editor_backend.scene.reading.rows import entity_row
from editor_backend.scene.reading.validate import all_faults
from editor_backend.scene.schema.values import to_number
from editor_backend.scene.transforms import decompose
from editor_backend.scene.view import View

MAX_FAULTS = 1000


class Subject(NamedTuple):
    path: str | None
    scene: Scene
    file: SceneFile
    live: bool


async def freshen(editor: Editor) -> None:
    """Doesn't wait for the watcher to notice a change, nor for a call that is under way."""
    if not editor.live_lock.locked() and looks_changed(editor):
        async with editor.live_lock:
            await catch_up(editor)


async def subject_of(editor: Editor, query: q.OfScene) -> Subject:
    named = None if query.path is None else editor.project.resolve(query.path, "scene")
    await freshen(editor)
    if editor.is_live(named):
        return Subject(editor.open.path, editor.workspace.scene, editor.open.file, True)
    path = await scene_for_file_route(editor, named)
    loaded = await editor.scenes.get(path)
    return Subject(path.key, loaded.scene, loaded.file, False)


def _bad_cursor() -> Refusal:
    return Refusal("invalid_request", "cursor must be the nextCursor of an earlier page.")


def offset_of(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 15):
        raise _bad_cursor()
    return int(cursor or 0)


def _filters(query: q.SceneState, scene: Scene) -> Filters:
    near = None
    if query.near is not None or query.radius is not None:
        point = [to_number(part) for part in (query.near or "").strip("[]").split(",")]
        if len(point) != 3 or ABSENT in point or query.radius is None:
            raise Refusal("invalid_request", "near=x,y,z and radius=metres go together.")
        near = (point[0], point[1], point[2]), query.radius
    parent: Any = query.parent
    if parent and not scene.by_guid[parent] and type(number := to_number(parent)) is int:
        parent = {"id": number} if number == 0 or scene.with_id(number) else parent
    return Filters(query.guid, query.id, query.name, query.trait, parent, query.where, near)


def _rounded(value: Any, digits: int) -> Any:
    if type(value) is dict:
        return {key: _rounded(item, digits) for key, item in value.items()}
    if type(value) is list:
        return [_rounded(item, digits) for item in value]
    return float(f"{value:.{digits}g}") if type(value) is float and math.isfinite(value) else value


async def scene_state(editor: Editor, query: q.SceneState) -> Json:
    subject = await subject_of(editor, query)
    scene, library = subject.scene, editor.catalog.library
    warnings = [UNREPORTED] if subject.live and editor.unreported else []
    beneath = (
        [s async for _, s in base_scenes(editor, scene.header, warnings)] if query.bounds else []
    )
    view, filters = View(scene, library), _filters(query, scene)
    filtered = filters != Filters()
    keys = [entity.key for entity in matching(view, filters)] if filtered else scene.order()

    # The cursor is a place in the file's order, so edits between pages leave no gap.
    start = 0
    if query.cursor:
        after = tuple(map(to_number, query.cursor.split(":")))
        if len(after) != 2 or ABSENT in after:
            raise _bad_cursor()
        start = bisect_right(keys, after, key=lambda key: in_file_order(scene.entities[key]))
    page = [scene.entities[key] for key in keys[start : start + query.limit]]

    bounds, rows = Bounds(view), []
    for entity in page:
        row = entity_row(view, entity, values=filtered or query.full)
        if query.world:
            row["world"] = decompose(view.world(entity))
        if query.bounds:
            row["bounds"] = spell_box(bounds.of(entity))
        rows.append(_rounded(row, query.precision) if query.precision else row)
    more = start + len(page) < len(keys)
    reply = {
        "scenePath": subject.path,
        "entityCount": len(scene.entities),
        "totalCount": len(keys),
        "entities": rows,
        "nextCursor": f"{page[-1].rank!r}:{page[-1].key}" if more else None,
        "graphHash": editor.open.sha256() if subject.live else subject.file.sha256(),
        "revision": editor.workspace.revision if subject.live else None,
        "baseScene": scene.header.get("baseScene"),
        "warnings": warnings,
    }
    if query.bounds and not filtered and not query.cursor:
        boxes = [bounds.of_scene(), *(Bounds(View(base, library)).of_scene() for base in beneath)]
        reply["bounds"] = spell_box(enclose(chain(*boxes)))
    return reply


async def diff(editor: Editor, query: q.Diff) -> Json:
    name, start = query.checkpoint, offset_of(query.cursor)
    kept = None if name is None else await asyncio.to_thread(editor.checkpoints.get, name)
    subject = await subject_of(editor, query)
    scene, rows = subject.scene, list[Row]()
    if kept and name:
        current = editor.open.rendered(scene) if subject.live else subject.file
        before, _ = restoring(scene, current, Scene(), kept.text, name)
        rows += diff_rows(before, trials.inverse_of(scene, before))
    elif subject.live:
        opened = editor.open
        if opened.path is None or opened.missing:
            everything = Patch(dict(scene.entities))
            rows += diff_rows(Patch(dict.fromkeys(scene.entities)), everything)
        else:
            rows += diff_rows(opened.unsaved, opened.edits(scene))
    for path in editor.workspace.session.parked() if name is None else ():
        asset = editor.workspace.session.assets[path]
        was, now = (read_object(text.encode(), path) for text in (asset.stored, asset.text))
        pointers = [spell_pointer(pointer) for pointer, _, _ in differences(was, now)]
        rows.append(("assets", {"path": path, "changed": len(pointers), "pointers": pointers[:20]}))
    end = start + query.limit
    return {
        "scenePath": subject.path,
        "diff": diff_page(rows, start, query.limit),
        "nextCursor": str(end) if end < len(rows) else None,
    }


async def validate_scene(editor: Editor, query: q.OfScene) -> Json:
    await editor.catalog.rescan()
    subject = await subject_of(editor, query)
    warnings: list[str] = []
    async for _ in base_scenes(editor, subject.scene.header, warnings):
        pass
    guids = {listing.guid for listing in editor.catalog.files.values() if listing.guid}
    warnings += islice(all_faults(View(subject.scene, editor.catalog.library), guids), MAX_FAULTS)
    if len(warnings) >= MAX_FAULTS:
        warnings.append(f"Only the first {MAX_FAULTS} faults are listed.")
    if subject.live and editor.open.disk_error:
        warnings.insert(0, editor.open.disk_error.message)
    return {"scenePath": subject.path, "warnings": warnings}
