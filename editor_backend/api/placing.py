"""The calls that lay out a level: many instances at once, one against another, and aiming."""

from typing import TYPE_CHECKING

from editor_backend.api.measured import commit_measured, commit_searched
from editor_backend.contract import space as s
from editor_backend.dispatch.call import ADDS, REMOVES_NOTHING, action, edits
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.routes import Route
from editor_backend.geometry.measured_edit import MeasuredEdit
from editor_backend.workspace.references import prefab_guid

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes


@action("place", s.PlacedMany, ADDS, core=True, headless=True)
@edits()
async def place(route: Route, params: s.Place) -> HandlerResult:
    """Add many instances, at world [x,z] points: a grid, along a line, or scattered."""
    disk = route.workspace.disk
    guids = {named: await prefab_guid(disk, named) for named in dict.fromkeys(params.prefabs)}

    def work(spaces: list["Space"]) -> MeasuredEdit:
        from editor_backend.geometry.placing.placing import place

        return place(spaces, params, [guids[named] for named in params.prefabs])

    return await commit_searched(route, work)


@action("snap", s.Snapped, REMOVES_NOTHING, headless=True)
@edits()
async def snap(route: Route, params: s.Snap) -> HandlerResult:
    """Put an entity flush against another, with its back to a wall."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.snapping import snap

        return snap(params, shapes)

    return await commit_measured(route, work)


@action("look-at", s.Aimed, REMOVES_NOTHING, headless=True)
@edits()
async def look_at(route: Route, params: s.LookAt) -> HandlerResult:
    """Aim a camera, light or prop."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.snapping import look_at

        return look_at(params, shapes)

    return await commit_measured(route, work)
