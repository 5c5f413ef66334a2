"""Rays, overlaps and walks, which see the base scenes too, and the colliders that they go by."""

import math
import re
from typing import TYPE_CHECKING

from editor_backend.api.measured import SEARCH_SECONDS, commit_measured, deadline, search
from editor_backend.api.query_values import to_vector
from editor_backend.contract import space as s
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import additive, edit_action, get
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.geometry.measured_edit import MeasuredEdit
from editor_backend.scene.refs import locate
from editor_backend.scene.transforms import Vector
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes

_NUMBERS = re.compile(r"[-+\d\s.eE\[\]]*(,[-+\d\s.eE\[\]]*)+")
# Further out, a column's height has too few digits left.
_FARTHEST = 1e6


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
    found = await search(subject, work, colliders=query.against == "colliders")
    return {"scenePath": subject.document.path, **found}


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


def _point_or_entity(name: str, text: str) -> Vector | str:
    if not _NUMBERS.fullmatch(text):
        return text
    point = to_vector(name, text)
    if max(map(abs, point)) > _FARTHEST:
        raise Refusal("invalid_request", f"{name} must be within {_FARTHEST:,.0f} m of 0.")
    return point


@get("walk", s.Walked, tool="walk")
async def walk(workspace: Workspace, query: s.Walk) -> Json:
    """Whether one can walk there, with no jump: the path, or what blocks it."""
    ends = _point_or_entity("from", query.start), _point_or_entity("to", query.to)

    def by(against: str, spaces: list["Space"]) -> Json:
        from editor_backend.geometry.walking.footholds import Walker
        from editor_backend.geometry.walking.walk import has_fixed_colliders, walk

        # Unless the caller has chosen, a scene with no colliders is walked by its shapes.
        if against == "colliders" and query.against is None and not has_fixed_colliders(spaces):
            return {}
        walker = Walker(query.radius, query.height, query.step, math.tan(query.slope) + 1e-6)
        return walk(spaces, ends, walker, deadline()) | {"against": against}

    subject, found = await find_subject(workspace, query.subject, query.proposal), {}
    if query.against != "shapes":
        found = await search(subject, lambda spaces: by("colliders", spaces), colliders=True)
    if "reachable" not in found:
        found = await search(subject, lambda spaces: by("shapes", spaces))
    return {"scenePath": subject.document.path, **found}


@edit_action(
    "fit-colliders", s.Fitted, additive("It replaces only colliders, and undo takes it back.")
)
async def fit_colliders(route: Route, params: s.FitColliders) -> HandlerResult:
    """Give every mesh at or below these a collider. For a prefab, give its scenePath."""

    def work(shapes: "Shapes") -> MeasuredEdit:
        from editor_backend.geometry.fitting import fit_colliders

        return fit_colliders(params, shapes)

    return await commit_measured(route, work)
