"""Rays, overlaps and drops. Each sees the base scenes too."""

import math
from typing import TYPE_CHECKING

from editor_backend.api.measured import SEARCH_SECONDS, commit_searched, deadline, search
from editor_backend.api.scene_reads import to_vector
from editor_backend.contract import space as s
from editor_backend.contract.base import Json
from editor_backend.contract.params import DropEntities
from editor_backend.dispatch.call import (
    REMOVES_NOTHING,
    action,
    edits,
    get,
)
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.geometry.measured_edit import MeasuredEdit, described, outermost, shift_op
from editor_backend.scene.refs import locate, locate_parent, ref_to
from editor_backend.scene.transforms import tidy
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.drop import Landing
    from editor_backend.geometry.index import Space


@get("raycast", s.Hits, tool="raycast", advice="Use it to find a floor's or a shelf's height.")
async def raycast(workspace: Workspace, query: s.Raycast) -> Json:
    """Where a ray first hits each entity's triangles, nearest first."""
    origin, direction = to_vector("origin", query.origin), to_vector("direction", query.direction)
    if not any(direction):
        raise Refusal("invalid_request", "direction can't be 0,0,0. Down is 0,-1,0.")
    if not all(abs(value) < 1e12 for value in (*origin, *direction)):
        raise Refusal("invalid_request", "origin and direction must be within 1e12 of 0.")
    reach = math.inf if query.maxDistance is None else query.maxDistance

    def work(spaces: list["Space"]) -> Json:
        from editor_backend.geometry.rays import raycast

        hits = raycast(spaces, origin, direction, reach, query.limit + 1)
        return {"hits": hits[: query.limit], "truncated": len(hits) > query.limit}

    subject = await find_subject(workspace, query.subject, query.proposal)
    return {"scenePath": subject.document.path, **await search(subject, work)}


@get("overlaps", s.Pairs, tool="find_overlaps", core=True)
async def overlaps(workspace: Workspace, query: s.Overlaps) -> Json:
    """The pairs of solids that go into each other, deepest first. Touching doesn't count."""

    def work(spaces: list["Space"]) -> Json:
        from editor_backend.geometry.overlaps import overlaps

        only = None if query.guid is None else locate(spaces[0].shapes.view, query.guid)
        pairs, cut = overlaps(spaces, only, query.tolerance, query.limit, deadline())
        why = "limit" if len(pairs) == query.limit else f"{SEARCH_SECONDS} s"
        warning = f"The search ended at {why}, so there may be more. Narrow it with guid."
        return {"pairs": pairs, "truncated": cut, "warnings": [warning] if cut else []}

    subject = await find_subject(workspace, query.subject, query.proposal)
    return {"scenePath": subject.document.path, **await search(subject, work)}


@action("drop-entities", s.Dropped, REMOVES_NOTHING, core=True, headless=True)
@edits()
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
