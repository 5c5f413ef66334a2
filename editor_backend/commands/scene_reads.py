"""Reads of a scene. They take no lock, so no stalled renderer or save blocks them."""

import asyncio
import math
from bisect import bisect_right
from itertools import islice
from typing import TYPE_CHECKING, Any

from editor_backend.contract import queries as q
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT
from editor_backend.renderers.third_party import UNREPORTED
from editor_backend.scene.building import measures
from editor_backend.scene.entity import in_file_order
from editor_backend.scene.model import Scene
from editor_backend.scene.reading.query import Filters, matching
from editor_backend.scene.reading.rows import entity_row
from editor_backend.scene.reading.validate import all_faults
from editor_backend.scene.refs import find
from editor_backend.scene.schema.values import to_number
from editor_backend.scene.transforms import Vector, decompose
from editor_backend.scene.view import View
from editor_backend.workspace.references import base_scenes, with_bases
from editor_backend.workspace.subjects import Subject, find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.ruler import Ruler
    from editor_backend.geometry.shapes import Shapes

MAX_FAULTS = 1000


def _bad_cursor() -> Refusal:
    return Refusal("invalid_request", "cursor must be the nextCursor of an earlier page.")


def offset_of(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 15):
        raise _bad_cursor()
    return int(cursor or 0)


def to_vector(name: str, text: str) -> Vector:
    numbers = [to_number(part) for part in text.strip("[]").split(",")]
    if len(numbers) != 3 or ABSENT in numbers:
        raise Refusal("invalid_request", f"{name} is {brief(text)}: give three numbers, as x,y,z.")
    return numbers[0], numbers[1], numbers[2]


def _filters(query: q.SceneState, scene: Scene) -> Filters:
    if (query.near is None) != (query.radius is None) or (query.by == "shape" and not query.near):
        raise Refusal("invalid_request", "near=x,y,z and radius=metres go together.")
    parent: Any = query.parent
    if parent and not scene.by_guid[parent] and type(number := to_number(parent)) is int:
        parent = {"id": number} if number == 0 or scene.with_id(number) else parent
    return Filters(query.guid, query.id, query.name, query.trait, parent, query.where)


def _rounded(value: Any, digits: int) -> Any:
    if type(value) is dict:
        return {key: _rounded(item, digits) for key, item in value.items()}
    if type(value) is list:
        return [_rounded(item, digits) for item in value]
    return float(f"{value:.{digits}g}") if type(value) is float and math.isfinite(value) else value


async def _beneath(subject: Subject, faults: list[str]) -> list[Subject]:
    bases = base_scenes(subject.workspace, subject.scene.header, faults, subject.proposal)
    return [base async for base in bases]


async def scene_state(workspace: Workspace, query: q.SceneState) -> Json:
    subject = await find_subject(workspace, query.subject, query.proposal)
    warnings = [UNREPORTED] * workspace.has_unreported(subject.document)
    views = (
        await with_bases(subject, warnings)
        if query.bounds
        else [View(subject.scene, subject.library)]
    )
    reply = {
        "scenePath": subject.document.path,
        "graphHash": subject.document.sha256(),
        "revision": subject.revision,
    }
    if not query.bounds and query.near is None:
        if query.name or query.trait or query.where:
            page = await asyncio.to_thread(_page, views[0].snapshot(), query)
        else:
            page = _page(views[0], query)
        return reply | page | {"warnings": warnings}

    def measured(scenes: list["Shapes"]) -> Json:
        from editor_backend.geometry.ruler import Ruler

        ruler = Ruler(scenes)
        return _page(scenes[0].view, query, ruler) | {"warnings": warnings + ruler.warnings()}

    return reply | await workspace.measurer.measure(views, measured)


def _page(view: View, query: q.SceneState, ruler: "Ruler | None" = None) -> Json:
    """`ruler` is there if the query measures."""
    scene, filters = view.scene, _filters(query, view.scene)
    filtered = filters != Filters() or query.near is not None
    found = matching(view, filters) if filtered else []
    if ruler and query.near is not None:
        centre = to_vector("near", query.near)
        found = ruler.near(found, centre, query.radius or 0, by_shape=query.by == "shape")
    keys = [entity.key for entity in found] if filtered else scene.order()

    # The cursor is a place in the file's order, so edits between pages leave no gap.
    start = 0
    if query.cursor:
        after = tuple(map(to_number, query.cursor.split(":")))
        if len(after) != 2 or ABSENT in after:
            raise _bad_cursor()
        start = bisect_right(keys, after, key=lambda key: in_file_order(scene.entities[key]))
    page = [scene.entities[key] for key in keys[start : start + query.limit]]

    rows = []
    for entity in page:
        row = entity_row(view, entity, values=filtered or query.full)
        if query.world:
            row["world"] = decompose(view.world(entity))
        if ruler and query.bounds:
            row["bounds"] = ruler.bounds(entity)
        rows.append(_rounded(row, query.precision) if query.precision else row)
    more = start + len(page) < len(keys)
    reply = {
        "entityCount": len(scene.entities),
        "totalCount": len(keys),
        "entities": rows,
        "nextCursor": f"{page[-1].rank!r}:{page[-1].key}" if more else None,
        "baseScene": scene.header.get("baseScene"),
    }
    if ruler and query.bounds and not filtered and not query.cursor:
        reply["bounds"] = ruler.whole_bounds()
    return reply


async def measure(workspace: Workspace, query: q.Measure) -> Json:
    subject = await find_subject(workspace, query.subject, query.proposal)
    found = measures.measure(View(subject.scene, subject.library), find(subject.scene, query.guid))
    return {"scenePath": subject.document.path, **found}


async def validate_scene(workspace: Workspace, query: q.OfScene) -> Json:
    catalog = workspace.disk.catalog
    await catalog.rescan()
    subject = await find_subject(workspace, query.subject, query.proposal)
    document = subject.document
    warnings = [document.disk_error.message] if document.disk_error else []
    scenes = [s.scene.header.get("id") for s in (subject, *await _beneath(subject, warnings))]
    for guid, used in catalog.in_use.items():
        if catalog.files[used].kind != "scene" or guid in scenes:
            copies = ", ".join(catalog.with_guid(guid)[1:])
            warnings.append(f"{copies} has the same id as {used}, which is the one in use.")
    guids = {listing.guid for listing in catalog.files.values() if listing.guid}
    faults = all_faults(View(subject.scene, subject.library).snapshot(), guids)
    warnings += await asyncio.to_thread(list, islice(faults, MAX_FAULTS))
    if len(warnings) >= MAX_FAULTS:
        warnings.append(f"Only the first {MAX_FAULTS} faults are listed.")
    return {"scenePath": document.path, "warnings": warnings}
