"""Reads of a scene. They take no lock, so no stalled renderer or save blocks them."""

import asyncio
import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from editor_backend.api.query_values import bad_cursor, to_vector
from editor_backend.contract import queries as q
from editor_backend.contract import reads
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import get
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT
from editor_backend.scene.building import measures
from editor_backend.scene.model import Scene
from editor_backend.scene.reading.chosen_fields import ChosenFields
from editor_backend.scene.reading.listing import (
    Page,
    Place,
    ReshapedInstances,
    page_of_all,
    page_of_matches,
    place_of,
)
from editor_backend.scene.reading.query import Filters, matching, matching_with_members
from editor_backend.scene.reading.rows import entity_row, row_with_overrides
from editor_backend.scene.refs import locate
from editor_backend.scene.schema.values import to_number
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import MemberOf, Target, View
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.ruler import Ruler
    from editor_backend.geometry.shapes import Shapes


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


@get("scene-state", reads.SceneState, tool="get_scene_state", core=True)
async def scene_state(workspace: Workspace, query: q.SceneState) -> Json:
    """A page of a scene's entities. Rows name their traits; any filter gives the values. graphHash
    is the file's, so only saving changes it.
    """
    subject = await find_subject(workspace, query.subject, query.proposal)
    if query.fields:
        keys = ChosenFields(query.fields, View(subject.scene, subject.library)).keys
        query = query.model_copy(update={key: True for key in ("world", "bounds") if key in keys})
    warnings: list[str] = []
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
    reshaped = ReshapedInstances.of(views[0].scene) if query.members else []
    if query.members:
        views[0].scene.order()  # the snapshot shares it, so it is sorted once for all pages
    if not query.bounds and query.near is None:
        if query.members or query.name or query.trait or query.where:
            page = await asyncio.to_thread(_page, views[0].snapshot(), query, reshaped)
        else:
            page = _page(views[0], query, reshaped)
        return reply | page | {"warnings": warnings}

    def measured(scenes: list["Shapes"]) -> Json:
        from editor_backend.geometry.ruler import Ruler

        ruler = Ruler(scenes)
        return _page(scenes[0].view, query, reshaped, ruler) | {
            "warnings": warnings + ruler.warnings()
        }

    return reply | await workspace.measurer.measure(views, measured)


def _after(cursor: str | None) -> Place:
    """The cursor is a place in the file's order, so edits between pages leave no gap."""
    if not cursor:
        return (-math.inf, 0)
    after = tuple(map(to_number, cursor.split(":")))
    if len(after) not in (2, 3) or ABSENT in after:
        raise bad_cursor()
    return after


def _find_page(
    view: View, query: q.SceneState, filters: Filters, ruler: "Ruler | None", reshaped: list[int]
) -> Page:
    scene, after = view.scene, _after(query.cursor)
    listed: Sequence[Target | int]
    if ruler and query.near is not None:
        found = list((matching_with_members if query.members else matching)(view, filters))
        centre = to_vector("near", query.near)
        listed = ruler.near(found, centre, query.radius or 0, by_shape=query.by == "shape")
    elif filters != Filters():
        if query.members:
            return page_of_matches(view, filters, after, query.limit)
        listed = matching(view, filters)
    elif query.members:
        return page_of_all(view, reshaped, after, query.limit)
    else:
        listed = scene.order()

    def target_at(item: Target | int) -> Target:
        return scene.entities[item] if isinstance(item, int) else item

    start = bisect_right(listed, after, key=lambda item: place_of(target_at(item)))
    targets = [target_at(item) for item in listed[start : start + query.limit]]
    return Page(targets, len(listed), start + len(targets) < len(listed))


def _page(
    view: View, query: q.SceneState, reshaped: list[int], ruler: "Ruler | None" = None
) -> Json:
    """`ruler` is there if the query measures, and `reshaped` if it lists members."""
    scene, filters = view.scene, _filters(query, view.scene)
    filtered = filters != Filters() or query.near is not None
    page, total, more = _find_page(view, query, filters, ruler, reshaped)
    rows, chosen = [], ChosenFields(query.fields, view) if query.fields else None
    for target in page:
        if isinstance(target, MemberOf) or query.members:
            row = row_with_overrides(view, target, values=filtered or query.full)
        else:
            row = entity_row(view, target, values=filtered or query.full)
        if query.world:
            row["world"] = {name: tidy(value) for name, value in view.placed(target).pose.items()}
        if ruler and query.bounds:
            row["bounds"] = ruler.bounds(target)
        if chosen:
            row = chosen.of(row, target)
        rows.append(_rounded(row, query.precision) if query.precision else row)
    reply = {
        "entityCount": len(scene.entities),
        "totalCount": total,
        "entities": rows,
        "nextCursor": ":".join(map(repr, place_of(page[-1]))) if more else None,
        "baseScene": scene.header.get("baseScene"),
    }
    if ruler and query.bounds and not filtered and not query.cursor:
        reply["bounds"] = ruler.whole_bounds()
    return reply


@get("measure", reads.Measures, tool="measure")
async def measure(workspace: Workspace, query: q.Measure) -> Json:
    """A building part's area, perimeter, length and volume. A room also has netArea, inside its
    walls, and wallArea. A Level or Building sums its indoor Zones.
    """
    subject = await find_subject(workspace, query.subject, query.proposal)

    def work(scenes: list["Shapes"]) -> Json:
        return measures.measure(scenes[0].view, locate(scenes[0].view, query.guid))

    found = await workspace.measurer.measure([View(subject.scene, subject.library)], work)
    return {"scenePath": subject.document.path, **found}
