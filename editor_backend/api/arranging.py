"""The edits that go by where things are: placing, dropping, snapping, aligning and grouping."""

from typing import TYPE_CHECKING

from editor_backend.api.measured import SEARCH_SECONDS, commit_measured, commit_searched, deadline
from editor_backend.contract import results as r
from editor_backend.contract import space as s
from editor_backend.contract.base import Json
from editor_backend.contract.params import DropEntities
from editor_backend.dispatch.call import ADDS, REMOVES_NOTHING, additive, edit_action
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.geometry.measured_edit import MeasuredEdit, described, outermost, shift_op
from editor_backend.scene.refs import locate_parent, ref_to
from editor_backend.scene.transforms import tidy
from editor_backend.workspace.references import prefab_guid

if TYPE_CHECKING:
    from editor_backend.geometry.drop import Landing
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes


@edit_action("drop-entities", s.Dropped, REMOVES_NOTHING, core=True)
async def drop_entities(route: Route, params: DropEntities) -> HandlerResult:
    """Rest each entity on the surface below it, or lift it out of the one that it is sunk in."""

    def work(spaces: list["Space"]) -> MeasuredEdit:
        from editor_backend.geometry.drop import drop

        view, is_late = spaces[0].shapes.view, deadline()
        targets = outermost(view, (x if type(x) is str else ref_to(x) for x in params.entities))

        def check() -> None:
            if is_late():
                raise Refusal("too_large", f"That takes over {SEARCH_SECONDS} s. Drop fewer.")

        landings = drop(spaces, targets, check, locate_parent(view, params.on))
        return MeasuredEdit(
            [shift_op(view, entity, 1, rise) for entity, rise, *_ in landings if rise],
            f"Drop {described(targets)}",
            {"dropped": list(map(_spelled, landings))},
            [warning for landing in landings for warning in _warnings(landing)],
        )

    return await commit_searched(route, work)


def _spelled(landing: "Landing") -> Json:
    on = landing.on.named() if landing.on else None
    return landing.entity.named() | {"on": on, "moved": tidy(landing.rise)}


def _warnings(landing: "Landing") -> list[str]:
    title = landing.entity.title
    if not landing.has_shape:
        return [f"{title} shows no shape, so it stays where it is."]
    warnings = [f"{title} still goes into {other.title}." for other in landing.clipped]
    if landing.on and landing.overhangs:
        warnings.append(f"{title} rests on {landing.on.title}, but its centre is past the edge.")
    if not landing.on:
        warnings.append(f"Nothing is below {title}, so it stays where it is.")
    return warnings


@edit_action("place", s.PlacedMany, ADDS, core=True)
async def place(route: Route, params: s.Place) -> HandlerResult:
    """Add many instances, at world [x,z] points: a grid, along a line, or scattered."""
    guids = {each: await prefab_guid(route.subject, each) for each in dict.fromkeys(params.prefabs)}

    def work(spaces: list["Space"]) -> MeasuredEdit:
        from editor_backend.geometry.placing.placing import place

        return place(spaces, params, [guids[named] for named in params.prefabs])

    return await commit_searched(route, work)


@edit_action("snap", s.Snapped, REMOVES_NOTHING)
async def snap(route: Route, params: s.Snap) -> HandlerResult:
    """Put an entity flush against another, with its back to a wall."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.snapping import snap

        return snap(params, shapes)

    return await commit_measured(route, work)


@edit_action("look-at", s.Aimed, REMOVES_NOTHING)
async def look_at(route: Route, params: s.LookAt) -> HandlerResult:
    """Aim a camera, light or prop."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.snapping import look_at

        return look_at(params, shapes)

    return await commit_measured(route, work)


@edit_action("add-in-clear", s.AddedInClear, ADDS, tool="arrange")
async def add_in_clear(route: Route, params: s.AddInClear) -> HandlerResult:
    """Add one thing at the nearest spot that has floor under it and room for it."""
    prefab = await prefab_guid(route.subject, params.prefab) if params.prefab else None

    def work(spaces: list["Space"]) -> MeasuredEdit:
        from editor_backend.geometry.placing.adding import add_in_clear

        return add_in_clear(spaces, params, prefab)

    return await commit_searched(route, work)


@edit_action("align-entities", s.Arranged, REMOVES_NOTHING, tool="arrange")
async def align_entities(route: Route, params: s.AlignEntities) -> HandlerResult:
    """Line up one side of each entity's bounds with that side of them all."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.arranging import align

        return align(params, shapes)

    return await commit_measured(route, work)


@edit_action("group-entities", r.EntityMade, ADDS, tool="arrange")
async def group_entities(route: Route, params: s.GroupEntities) -> HandlerResult:
    """Put entities under a new group, which has its pivot in their middle. Nothing moves."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.arranging import group

        return group(params, shapes)

    return await commit_measured(route, work)


@edit_action(
    "ungroup-entities",
    s.Arranged,
    additive("It removes only bare groups, and undo takes it back."),
    tool="arrange",
)
async def ungroup_entities(route: Route, params: s.UngroupEntities) -> HandlerResult:
    """Hand each group's children to its parent, and remove the group. Nothing moves."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.placing.arranging import ungroup

        return ungroup(params, shapes)

    return await commit_measured(route, work)
