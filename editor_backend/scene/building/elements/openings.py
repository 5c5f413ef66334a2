"""Doors and windows. Their parent is a wall, and it alone says where they are."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar

from editor_backend.scene.building.elements.element import (
    Element,
    Finish,
    Measures,
    Part,
    Plan,
    Shape,
    distance,
    finish_fields,
    finish_of,
    rectangle,
    size,
)
from editor_backend.scene.building.elements.wall import Hole, height_of, neighbours_of
from editor_backend.scene.building.plane import (
    NEAR,
    Line,
    Point,
    Span,
    gaps_in,
)
from editor_backend.scene.schema.fields import Field, choice

if TYPE_CHECKING:
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale


FRAME = 0.05
FRAME_FINISH = Finish(0xF7F5F0)


class OpeningPlan(Plan, frozen=True):
    start: Point
    end: Point
    hole: Hole
    depth: float
    filling: str
    finish: Finish
    # Takes the wall's space to the opening's own, so that its Transform has no effect.
    unpose: tuple[float, ...]
    hinge: str
    swing: str

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        line, (u0, y0, u1, y1) = Line(self.start, self.end), self.hole
        edge = min(FRAME, (u1 - u0) / 4, (y1 - y0) / 4)
        sill = edge if self.filling == "pane" else 0
        inner = rectangle(u0 + edge, y0 + sill, u1 - edge, y1 - edge)

        def part(role: str, area: solids.Region, depth: float, finish: Finish) -> Part:
            solid = solids.posed(solids.along(solids.panel(area, depth), line), self.unpose)
            return Part(role, solids.mesh_of(solid), finish)

        frame = solids.region(rectangle(*self.hole), [inner])
        parts = [part("frame", frame, self.depth + 0.02, FRAME_FINISH)]
        if self.filling:
            depth = min(0.04 if self.filling == "leaf" else 0.02, self.depth)
            parts.append(part(self.filling, solids.region(inner), depth, self.finish))
        hinge, latch = (u0 + edge, u1 - edge)[:: 1 if self.hinge == "start" else -1]
        face = self.depth / (2 if self.swing == "right" else -2)
        swing = _swing(line, hinge, latch, face) if self.filling == "leaf" else []
        m = self.unpose
        swing = [(m[0] * x + m[2] * z + m[3], m[8] * x + m[10] * z + m[11]) for x, z in swing]
        return Shape(tuple(parts), symbol=tuple(pairwise(swing)))


def _swing(line: Line, hinge: float, latch: float, face: float) -> list[Point]:
    turns = (step * math.pi / 16 for step in range(8, -1, -1))
    reach = math.copysign(latch - hinge, face)
    arc = ((hinge + (latch - hinge) * math.cos(t), reach * math.sin(t)) for t in turns)
    return [line.point(u, face + v) for u, v in ((hinge, 0), *arc)]


class Opening(Element):
    def filling(self, piece: Piece) -> tuple[str, Finish]:
        raise NotImplementedError

    def is_whole(self, piece: Piece, around: Neighbourhood) -> bool:
        return around.host(piece) is not None

    def hole(self, piece: Piece, wall: Piece) -> Hole | None:
        at, half, sill = place_of(piece, wall), piece["width"] / 2, piece["sill"]
        is_real = half > 0 and piece["height"] > 0
        return (at - half, sill, at + half, sill + piece["height"]) if is_real else None

    def faults(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        yield from super().faults(piece, around)
        wall = around.host(piece)
        if not wall or not (hole := self.hole(piece, wall)):
            return
        (u0, y0, u1, y1), height, kind = hole, height_of(wall, around), self.name.lower()
        if y0 < -NEAR or y1 > height + NEAR:
            yield (
                f"the {kind} reaches from {y0:g} to {y1:g} m up, and so leaves the wall "
                f"{wall.entity.title}. Its sill and height must fit between 0 and {height:g}"
            )
        beside = _beside(piece, wall, around)
        hit = next((other for other, (a, b) in beside if a < u1 - NEAR and u0 < b - NEAR), None)
        if hit or u0 < -NEAR or u1 > wall.line.length + NEAR:
            what = f"overlaps {hit.entity.title}" if hit else f"leaves the wall {wall.entity.title}"
            fits = " or ".join(f"{a:g} to {b:g}" for a, b in free_places(piece, wall, around)[:8])
            advice = f"It fits with at from {fits}" if fits else "No free stretch is as wide as it"
            yield f"the {kind}, {u1 - u0:g} m wide at {(u0 + u1) / 2:g}, {what}. {advice}"

    def clashes(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        wall = around.host(piece)
        if wall and (blocker := blocker_of(piece, wall, around)):
            yield f"the wall {blocker.entity.title} runs into the {self.name.lower()}"

    def plan(self, piece: Piece, around: Neighbourhood) -> Plan | None:
        wall = around.host(piece)
        if not wall or not (hole := self.hole(piece, wall)):
            return None
        line, depth = wall.line, abs(wall["thickness"]) or 0.01
        filling, finish = self.filling(piece)
        hinge, swing = (piece.values.get(name, "") for name in ("hinge", "swing"))
        return OpeningPlan(
            line.start, line.end, hole, depth, filling, finish, piece.unpose(), hinge, swing
        )

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        wall = around.host(piece)
        assert wall
        scale, line = around.scale(wall), wall.line
        width, height = max(piece["width"], 0), max(piece["height"], 0)
        length = width * scale.length(line) / line.length
        return {
            "length": length,
            "area": width * height * scale.face(line),
            "perimeter": 2 * (length + height * scale.up),
        }


class Door(Opening):
    description = (
        "In its parent Wall, with its centre `at` metres from the start, or in the middle. "
        "hinge and swing are as seen along the wall from its start, and show on floor plans."
    )
    fields: ClassVar = {
        "at": distance(),
        "width": size(0.9),
        "height": size(2.1),
        "sill": distance(0),
        "leaf": Field("boolean", True),
        "hinge": choice("start", "end"),
        "swing": choice("right", "left"),
        **finish_fields(0xA9774B),
    }
    needs = "Door needs a Wall as its parent"
    spec = ("at", "width", "height", "color", "material")

    def filling(self, piece: Piece) -> tuple[str, Finish]:
        return "leaf" if piece["leaf"] else "", finish_of(piece)


class Window(Opening):
    description = "In its parent Wall, placed like a Door, and `sill` metres above the floor."
    fields: ClassVar = {
        "at": distance(),
        "width": size(1.5),
        "height": size(1.5),
        "sill": distance(0.9),
        **finish_fields(0xA9DCF5),
    }
    needs = "Window needs a Wall as its parent"
    spec = ("at", "width", "height", "sill", "color", "material")

    def filling(self, piece: Piece) -> tuple[str, Finish]:
        return "pane", finish_of(piece)._replace(opacity=0.4)


def place_of(opening: Piece, wall: Piece) -> float:
    at: float = opening.values.get("at", wall.line.length / 2)
    return at


def free_places(
    opening: Piece, wall: Piece, around: Neighbourhood, *, clear_of_walls: bool = False
) -> list[Span]:
    """The ranges of `at` in which it is inside the wall and overlaps no other opening."""
    taken = [span for _, span in _beside(opening, wall, around)]
    if clear_of_walls:
        taken += [span for _, span in _junctions(opening, wall, around)]
    half = opening["width"] / 2
    gaps = gaps_in((0, wall.line.length), taken, 2 * half - 1e-9)
    return [(round(low + half, 6), round(high - half, 6)) for low, high in gaps]


def blocker_of(opening: Piece, wall: Piece, around: Neighbourhood) -> Piece | None:
    at, half = place_of(opening, wall), opening["width"] / 2
    junctions = _junctions(opening, wall, around)
    return next((other for other, span in junctions if abs(sum(span) / 2 - at) < half - NEAR), None)


def _beside(opening: Piece, wall: Piece, around: Neighbourhood) -> list[tuple[Piece, Span]]:
    """The other holes at its height."""
    bottom, top = opening["sill"] + NEAR, opening["sill"] + opening["height"] - NEAR
    return [
        (other, (u0, u1))
        for other, (u0, y0, u1, y1) in around.holes(wall)
        if other.key != opening.key and y0 < top and bottom < y1
    ]


def _junctions(opening: Piece, wall: Piece, around: Neighbourhood) -> Iterator[tuple[Piece, Span]]:
    """Where other walls come up to this one, at the opening's height."""
    for other, run in neighbours_of(wall, around):
        line = run.line
        is_level = run.bottom < opening["sill"] + opening["height"] and opening["sill"] < run.top
        if is_level and abs(line.dz) > 0.02:
            u, half = line.start[0] - line.start[1] * line.dx / line.dz, run.half / abs(line.dz)
            yield other, (u - half, u + half)
