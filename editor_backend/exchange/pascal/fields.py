"""The fields of the Pascal node that each building element amounts to."""

import math
from collections.abc import Iterable

from editor_backend.contract.base import Json
from editor_backend.scene.building.elements.openings import place_of
from editor_backend.scene.building.elements.roof import bearing_of, eave_of
from editor_backend.scene.building.elements.stair import rise_of, steps_of, wells_in
from editor_backend.scene.building.elements.wall import height_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.piece import Piece
from editor_backend.scene.building.plane import NEAR, Frame, Line, Point, box_of, signed_area
from editor_backend.scene.transforms import tidy


class NoEquivalent(Exception):
    """Says why an entity can't be a node."""


def _points(frame: Frame, points: Iterable[Point]) -> list[list[float]]:
    return [[tidy(value) for value in frame.point(point)] for point in points]


def _heading(dx: float, dz: float) -> float:
    """The turn about Y that takes +X there."""
    return tidy(-math.atan2(dz, dx))


def site(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    """Like each function here, it gets the frame that takes the piece to its node's parent."""
    return {"polygon": {"type": "polygon", "points": _points(frame, piece["polygon"])}}


def wall(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    start, end = _points(frame, (piece["start"], piece["end"]))
    is_own = "height" in piece.values or piece.frame.stretch != 1
    return {
        "start": start,
        "end": end,
        "thickness": tidy(frame.width(piece.line, piece["thickness"])),
        "height": tidy(height_of(piece, around) * frame.stretch) if is_own else None,
        "_height above the floor": tidy(frame.floor) or None,
    }


def opening(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    """`frame` is its wall's."""
    host = around.host(piece)
    assert host
    along = frame.line(host.line).length / host.line.length
    middle = (piece["sill"] + piece["height"] / 2) * frame.stretch
    return {
        "position": [tidy(place_of(piece, host) * along), tidy(middle), 0],
        "width": tidy(piece["width"] * along),
        "height": tidy(piece["height"] * frame.stretch),
        "openingKind": None if piece.values.get("leaf", True) else "opening",
    }


def zone(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    return {"polygon": _points(frame, piece["polygon"]), "color": f"#{piece['color']:06x}"}


def slab(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    holes = (*piece["holes"], *sorted(wells_in(piece, -piece["thickness"], around)))
    return {
        "polygon": _points(frame, piece["polygon"]),
        "holes": [_points(frame, hole) for hole in holes],
        "elevation": tidy(frame.floor),
        "thickness": tidy(piece["thickness"] * frame.stretch),
    }


def ceiling(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    top = frame.height(piece.values.get("height", around.storey(piece)))
    return {
        "polygon": _points(frame, piece["polygon"]),
        "holes": [_points(frame, hole) for hole in piece["holes"]],
        "height": tidy(top) if "height" in piece.values or piece.frame.floor else None,
    }


def roof_segment(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    own = eave_of(piece)
    eave = frame.line(own if frame.area > 0 else Line(own.end, own.start))
    outline = [eave.locate(frame.point(point)) for point in piece["polygon"]]
    u0, v0, u1, v1 = box_of(outline)
    if (u1 - u0) * (v1 - v0) - abs(signed_area(outline)) > NEAR * (u1 - u0):
        raise NoEquivalent("Pascal's roofs are rectangles.")
    x, z = eave.point((u0 + u1) / 2, (v0 + v1) / 2)
    slope = math.tan(piece["pitch"]) * frame.stretch / frame.width(own, 1)
    return {
        "position": [tidy(x), tidy(frame.height(bearing_of(piece, around)[0])), tidy(z)],
        "rotation": _heading(-eave.dx, -eave.dz),
        "roofType": piece["shape"],
        "width": tidy(u1 - u0),
        "depth": tidy(v1 - v0),
        "wallHeight": tidy(piece["wallHeight"] * frame.stretch),
        "pitch": tidy(round(math.degrees(math.atan(slope)), 8)),
        "overhang": tidy(frame.width(own, piece["overhang"])),
    }


def as_old_roof(segment: Json, left: float, right: float) -> Json:
    """The older shape, whose two widths keep their proportion."""
    depth, share = segment["depth"], left / (left + right) if left + right else 0.5
    rise = math.tan(math.radians(segment["pitch"])) * depth / 2
    sizes = {"length": segment["width"], "height": round(rise, 8)}
    sizes |= {"leftWidth": depth * share, "rightWidth": depth * (1 - share)}
    placed = {name: segment[name] for name in ("position", "rotation")}
    return placed | {name: tidy(size) for name, size in sizes.items()}


def stair_segment(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    line, rise = frame.line(piece.line), rise_of(piece, around)
    return {
        "position": [tidy(line.start[0]), tidy(frame.floor), tidy(line.start[1])],
        "rotation": _heading(line.dz, -line.dx),
        "segmentType": "stair",
        "width": tidy(frame.width(piece.line, piece["width"])),
        "length": tidy(line.length),
        "height": tidy(rise * frame.stretch),
        "stepCount": steps_of(piece, rise),
    }


def landing(piece: Piece, frame: Frame, around: Neighbourhood) -> Json:
    x0, z0, x1, z1 = box_of(piece["polygon"])
    across = Line((x0, z0), (x1, z0))
    return {
        "width": tidy(frame.line(across).length),
        "length": tidy(frame.width(across, z1 - z0)),
        "_place in the chain of segments": [tidy(frame.x), tidy(frame.floor), tidy(frame.z)],
    }
