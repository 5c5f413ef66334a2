"""The fields of the Pascal node that each building element amounts to."""

import math
from collections.abc import Iterable

from editor_backend.contract.base import Json
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.openings import place_of
from editor_backend.scene.building.elements.roof import bearing_of, eave_of
from editor_backend.scene.building.elements.stair import rise_of, steps_of, wells_in
from editor_backend.scene.building.elements.wall import height_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR, Line, PlanFrame, Point, box_of, signed_area
from editor_backend.scene.transforms import tidy


class NoEquivalent(Exception):
    """Says why an entity can't be a node."""


def _points(frame: PlanFrame, points: Iterable[Point]) -> list[list[float]]:
    return [[tidy(value) for value in frame.point(point)] for point in points]


def _heading(dx: float, dz: float) -> float:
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
        "span": [tidy(frame.floor), tidy(frame.floor + height)],
    }


def opening(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """`frame` is its wall's."""
    host = around.host(element)
    assert host
    along = frame.line(host.line).length / host.line.length
    middle = (element["sill"] + element["height"] / 2) * frame.stretch
    return {
        "position": [tidy(place_of(element, host) * along), tidy(middle), 0],
        "width": tidy(element["width"] * along),
        "height": tidy(element["height"] * frame.stretch),
        "openingKind": None if element.values.get("leaf", True) else "opening",
    }


def hinges(door: Element, frame: PlanFrame, is_turned_round: bool) -> Json:
    is_right = (door["hinge"] == "end") != is_turned_round
    is_outward = (door["swing"] == "left") != (is_turned_round != (frame.area < 0))
    return {
        "hingesSide": "right" if is_right else "left",
        "swingDirection": "outward" if is_outward else "inward",
    }


def zone(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    return {"polygon": _points(frame, element["polygon"]), "color": f"#{element['color']:06x}"}


def slab(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    holes = (*element["holes"], *sorted(wells_in(element, -element["thickness"], around)))
    return {
        "polygon": _points(frame, element["polygon"]),
        "holes": [_points(frame, hole) for hole in holes],
        "elevation": tidy(frame.floor),
        "thickness": tidy(element["thickness"] * frame.stretch),
    }


def ceiling(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    top = frame.height(element.values.get("height", around.storey(element)))
    return {
        "polygon": _points(frame, element["polygon"]),
        "holes": [_points(frame, hole) for hole in element["holes"]],
        "height": tidy(top) if "height" in element.values or element.frame.floor else None,
    }


def roof_segment(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    own = eave_of(element)
    eave = frame.line(own if frame.area > 0 else Line(own.end, own.start))
    outline = [eave.locate(frame.point(point)) for point in element["polygon"]]
    u0, v0, u1, v1 = box_of(outline)
    if (u1 - u0) * (v1 - v0) - abs(signed_area(outline)) > NEAR * (u1 - u0):
        raise NoEquivalent("Pascal's roofs are rectangles.")
    x, z = eave.point((u0 + u1) / 2, (v0 + v1) / 2)
    slope = math.tan(element["pitch"]) * frame.stretch / frame.width(own, 1)
    return {
        "position": [tidy(x), tidy(frame.height(bearing_of(element, around)[0])), tidy(z)],
        "rotation": _heading(-eave.dx, -eave.dz),
        "roofType": element["shape"],
        "width": tidy(u1 - u0),
        "depth": tidy(v1 - v0),
        "wallHeight": tidy(element["wallHeight"] * frame.stretch),
        "pitch": tidy(round(math.degrees(math.atan(slope)), 8)),
        "overhang": tidy(frame.width(own, element["overhang"])),
    }


def as_old_roof(segment: Json, left: float, right: float) -> Json:
    """The older shape, whose two widths keep their proportion."""
    depth, share = segment["depth"], left / (left + right) if left + right else 0.5
    rise = math.tan(math.radians(segment["pitch"])) * depth / 2
    sizes = {"length": segment["width"], "height": round(rise, 8)}
    sizes |= {"leftWidth": depth * share, "rightWidth": depth * (1 - share)}
    placed = {name: segment[name] for name in ("position", "rotation")}
    return placed | {name: tidy(size) for name, size in sizes.items()}


def stair_segment(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    line, rise = frame.line(element.line), rise_of(element, around)
    return {
        "position": [tidy(line.start[0]), tidy(frame.floor), tidy(line.start[1])],
        "rotation": _heading(line.dz, -line.dx),
        "segmentType": "stair",
        "width": tidy(frame.width(element.line, element["width"])),
        "length": tidy(line.length),
        "height": tidy(rise * frame.stretch),
        "stepCount": steps_of(element, rise),
    }


def landing(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    x0, z0, x1, z1 = box_of(element["polygon"])
    across = Line((x0, z0), (x1, z0))
    return {
        "width": tidy(frame.line(across).length),
        "length": tidy(frame.width(across, z1 - z0)),
        "_place in the chain of segments": [tidy(frame.x), tidy(frame.floor), tidy(frame.z)],
    }
