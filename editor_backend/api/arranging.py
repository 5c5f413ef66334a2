"""The calls that add a thing in the clear, and that align, group and ungroup entities."""

from typing import TYPE_CHECKING

from editor_backend.api.measured import commit_measured, commit_searched
from editor_backend.contract import results as r
from editor_backend.contract import space as s
from editor_backend.dispatch.call import ADDS, REMOVES_NOTHING, action, additive, edits
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.routes import Route
from editor_backend.geometry.measured_edit import MeasuredEdit
from editor_backend.workspace.references import prefab_guid

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes


@action("add-in-clear", s.AddedInClear, ADDS, tool="arrange", headless=True)
@edits()
async def add_in_clear(route: Route, params: s.AddInClear) -> HandlerResult:
    """Add one thing at the nearest spot that has floor under it and room for it."""
    prefab = await prefab_guid(route.workspace.disk, params.prefab) if params.prefab else None

    def work(spaces: list["Space"]) -> MeasuredEdit:
        from editor_backend.geometry.placing.adding import add_in_clear

        return add_in_clear(spaces, params, prefab)

    return await commit_searched(route, work)


@action("align-entities", s.Arranged, REMOVES_NOTHING, tool="arrange", headless=True)
@edits()
async def align_entities(route: Route, params: s.AlignEntities) -> HandlerResult:
    """Line up one side of each entity's bounds with that side of them all."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.arranging import align

        return align(params, shapes)

    return await commit_measured(route, work)


@action("group-entities", r.EntityMade, ADDS, tool="arrange", headless=True)
@edits()
async def group_entities(route: Route, params: s.GroupEntities) -> HandlerResult:
    """Put entities under a new group, which has its pivot in their middle. Nothing moves."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.arranging import group

        return group(params, shapes)

    return await commit_measured(route, work)


@action(
    "ungroup-entities",
    s.Arranged,
    additive("It removes only bare groups, and undo takes it back."),
    tool="arrange",
    headless=True,
)
@edits()
async def ungroup_entities(route: Route, params: s.UngroupEntities) -> HandlerResult:
    """Hand each group's children to its parent, and remove the group. Nothing moves."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.arranging import ungroup

        return ungroup(params, shapes)

    return await commit_measured(route, work)
