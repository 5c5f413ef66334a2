"""The fields of the Pascal node that each building element amounts to."""

import math
from collections.abc import Iterable
from itertools import combinations, product

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.scene.building.bays import with_bays
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.fence import path_of
from editor_backend.scene.building.elements.openings import place_of
from editor_backend.scene.building.elements.roof import bearing_of, eave_of
from editor_backend.scene.building.elements.stair import wells_in
from editor_backend.scene.building.elements.wall import centre_line, height_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Line,
    PlanFrame,
    Point,
    Polygon,
    box_of,
    edges_of,
    signed_area,
)
from editor_backend.scene.building.slopes import straightened
from editor_backend.scene.transforms import tidy

FENCE_STYLES = {"picket": "slat", "railing": "rail", "boards": "horizontal", "panel": "privacy"}
# A roof with more corners is not divided into rectangles.
_MOST_CORNERS = 32
UNBUILDABLE = coded("part_unbuildable", "It can't be built as it is.")


class NoEquivalent(Exception):
    """Its argument says why an entity can't be a node."""


def _points(frame: PlanFrame, points: Iterable[Point]) -> list[list[float]]:
    return [[tidy(value) for value in frame.point(point)] for point in points]


def heading(dx: float, dz: float) -> float:
    """The turn about Y that takes +X there."""
    return tidy(-math.atan2(dz, dx))


def site(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """Like each function here, it gets the frame that takes the element to its node's parent."""
    return {"polygon": {"type": "polygon", "points": _points(frame, element["polygon"])}}


def wall(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    start, end = _points(frame, (element["start"], element["end"]))
    is_own = "height" in element.values or element.frame.stretch != 1
    height = tidy(height_of(element, around) * frame.stretch)
    return {
        "start": start,
        "end": end,
        "thickness": tidy(frame.width(element.line, element["thickness"])),
        "height": height if is_own else None,
        "curveOffset": tidy(centre_line(element).under(frame).curve) or None,
        "span": [tidy(frame.floor), tidy(frame.floor + height)],
    }


def fence(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """A path is written as a spline whose spans are straight."""
    path, has_path = _points(frame, path_of(element)), "path" in element.values
    height = tidy(element["height"] * frame.stretch)
    return {
        "start": path[0],
        "end": path[-1],
        "path": path if has_path else None,
        "tangents": [[0, 0] for _ in path] if has_path else None,
        "curveOffset": None if has_path else tidy(centre_line(element).under(frame).curve) or None,
        "style": FENCE_STYLES[element["style"]],
        "thickness": tidy(element["thickness"] * math.sqrt(abs(frame.area))),
        "height": height,
        "color": f"#{element['color']:06x}",
        "span": [tidy(frame.floor), tidy(frame.floor + height)],
    }


def opening(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """`frame` is its wall's."""
    host = around.host(element)
    assert host
    along = frame.line(host.line).length / host.line.length
    middle = (element["sill"] + element["height"] / 2) * frame.stretch
    centre = centre_line(host).under(frame)
    x, z = centre.chord.locate(frame.point(centre_line(host).point(place_of(element, host))))
    return {
        "position": [tidy(x), tidy(middle), tidy(z) if centre.curve else 0],
        "width": tidy(element["width"] * along),
        "height": tidy(element["height"] * frame.stretch),
        "openingKind": None if element.values.get("leaf", True) else "opening",
    }


def facing(opening: Element, wall: Element, frame: PlanFrame, is_turned_round: bool) -> Json:
    """In a curved wall, an opening is turned away from the chord."""
    centre = centre_line(wall)
    angle = (centre.length / 2 - place_of(opening, wall)) / centre.radius
    angle = (angle if frame.area > 0 else -angle) + (math.pi if is_turned_round else 0)
    return {"rotation": [0, tidy(angle), 0]}


def hinges(door: Element, frame: PlanFrame, is_turned_round: bool) -> Json:
    is_right = (door["hinge"] == "end") != is_turned_round
    is_outward = (door["swing"] == "left") != (is_turned_round != (frame.area < 0))
    return {
        "hingesSide": "right" if is_right else "left",
        "swingDirection": "outward" if is_outward else "inward",
    }


def zone(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    polygon = _points(frame, with_bays(element, around))
    return {"polygon": polygon, "color": f"#{element['color']:06x}"}


def slab(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    holes = (*element["holes"], *sorted(wells_in(element, -element["thickness"], around)))
    return {
        "polygon": _points(frame, with_bays(element, around)),
        "holes": [_points(frame, hole) for hole in holes],
        "elevation": tidy(frame.floor),
        "thickness": tidy(element["thickness"] * frame.stretch),
    }


def ceiling(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    top = frame.height(element.values.get("height", around.storey(element)))
    return {
        "polygon": _points(frame, with_bays(element, around)),
        "holes": [_points(frame, hole) for hole in element["holes"]],
        "height": tidy(top) if "height" in element.values or element.frame.floor else None,
    }


def roof_segment(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """A roof with wings is several segments that cross. `siblings` has those after the first."""
    own = eave_of(element)
    eave = frame.line(own if frame.area > 0 else Line(own.end, own.start))
    outline = tuple(eave.locate(frame.point(point)) for point in with_bays(element, around))
    u0, v0, u1, v1 = whole = box_of(outline)
    is_rectangle = (u1 - u0) * (v1 - v0) - abs(signed_area(outline)) <= NEAR * (u1 - u0)
    has_wings = not is_rectangle and element["shape"] in ("hip", "gable")
    wings = _wings(straightened(outline)) if has_wings else []
    if not (is_rectangle or wings):
        raise NoEquivalent(coded("roof_not_rectangle", "Pascal's roofs are rectangles."))
    slope = math.tan(element["pitch"]) * frame.stretch / frame.width(own, 1)
    base = tidy(frame.height(bearing_of(element, around)[0]))

    def over(u0: float, v0: float, u1: float, v1: float) -> Json:
        x, z = eave.point((u0 + u1) / 2, (v0 + v1) / 2)
        is_across = has_wings and v1 - v0 > u1 - u0
        return {
            "position": [tidy(x), base, tidy(z)],
            "rotation": heading(eave.dz, -eave.dx) if is_across else heading(-eave.dx, -eave.dz),
            "roofType": element["shape"],
            "width": tidy(v1 - v0 if is_across else u1 - u0),
            "depth": tidy(u1 - u0 if is_across else v1 - v0),
            "wallHeight": tidy(element["wallHeight"] * frame.stretch),
            "pitch": tidy(round(math.degrees(math.atan(slope)), 8)),
            "overhang": tidy(frame.width(own, element["overhang"])),
        }

    first, *others = (over(*box) for box in wings or [whole])
    is_other_shape = has_wings and element["shape"] == "gable"
    return first | {"siblings": others, "_hips at its outer corners": is_other_shape or None}


def _wings(outline: Polygon) -> list[Box]:
    """The largest rectangles in an outline of right angles. Their hips together are its own."""
    import shapely

    sides = edges_of(outline)
    if len(sides) > _MOST_CORNERS or any(
        min(abs(e.dx), abs(e.dz)) * e.length > NEAR for e in sides
    ):
        return []
    us, vs = (sorted({round(point[axis], 6) for point in outline}) for axis in (0, 1))
    inside = shapely.Polygon(outline).buffer(NEAR, join_style="mitre")
    shapely.prepare(inside)
    spans = product(combinations(us, 2), combinations(vs, 2))
    boxes = [shapely.box(u0, v0, u1, v1) for (u0, u1), (v0, v1) in spans]
    wings: list[shapely.Polygon] = []
    for box in sorted(filter(inside.covers, boxes), key=lambda box: -box.area):
        if not any(wing.covers(box) for wing in wings):
            wings.append(box)
    return [wing.bounds for wing in wings]


def as_old_roof(segment: Json, left: float, right: float) -> Json:
    """The older shape, whose two widths keep their proportion."""
    depth, share = segment["depth"], left / (left + right) if left + right else 0.5
    rise = math.tan(math.radians(segment["pitch"])) * depth / 2
    sizes = {"length": segment["width"], "height": round(rise, 8)}
    sizes |= {"leftWidth": depth * share, "rightWidth": depth * (1 - share)}
    placed = {name: segment[name] for name in ("position", "rotation")}
    return placed | {name: tidy(size) for name, size in sizes.items()}


def landing(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    x0, z0, x1, z1 = box_of(element["polygon"])
    across = Line((x0, z0), (x1, z0))
    return {
        "width": tidy(frame.line(across).length),
        "length": tidy(frame.width(across, z1 - z0)),
        "_place in the chain of segments": [tidy(frame.x), tidy(frame.floor), tidy(frame.z)],
    }
