"""Doors and windows. Their parent is a wall, and it alone says where they are."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from editor_backend.errors import coded
from editor_backend.scene.building.curves import CentreLine
from editor_backend.scene.building.elements.kind import (
    Breach,
    ElementKind,
    ElementShape,
    Finish,
    Measures,
    Recipe,
    ShapePart,
    finish_of,
)
from editor_backend.scene.building.elements.wall import Hole, centre_line, height_of, neighbours_of
from editor_backend.scene.building.plane import NEAR, SHALLOW, Line, Point, Span, gaps_in
from editor_backend.scene.transforms import transform_point

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


FRAME = 0.05
FRAME_FINISH = Finish(0xF7F5F0)


class OpeningRecipe(Recipe, frozen=True):
    start: Point
    end: Point
    curve: float
    hole: Hole
    depth: float
    filling: str
    finish: Finish
    # Takes the wall's space to the opening's own, so that its Transform has no effect.
    unpose: tuple[float, ...]
    hinge: str
    swing: str

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        line, (u0, y0, u1, y1) = Line(self.start, self.end), self.hole
        centre = CentreLine((0, 0), (line.length, 0), self.curve)
        edge = min(FRAME, (u1 - u0) / 4, (y1 - y0) / 4)
        sill = edge if self.filling == "pane" else 0
        inner = u0 + edge, y0 + sill, u1 - edge, y1 - edge

        def block(box: Hole, depth: float) -> solids.Solid:
            outline = centre.strip(box[0], box[2], -depth / 2, depth / 2)
            return solids.prism(solids.region(outline), box[1], box[3])

        def part(role: str, solid: solids.Solid, finish: Finish) -> ShapePart:
            solid = solids.posed(solids.along(solid, line), self.unpose)
            return ShapePart(role, solids.mesh_of(solid), finish)

        frame = block(self.hole, self.depth + 0.02) - block(inner, self.depth + 0.06)
        parts = [part("frame", frame, FRAME_FINISH)]
        if self.filling:
            depth = min(0.04 if self.filling == "leaf" else 0.02, self.depth)
            parts.append(part(self.filling, block(inner, depth), self.finish))
        face = self.depth / (2 if self.swing == "right" else -2)
        shut = Line(*(line.point(*centre.point(u, face)) for u in (u0 + edge, u1 - edge)))
        hinge, latch = (0, shut.length)[:: 1 if self.hinge == "start" else -1]
        swing = _swing(shut, hinge, latch, face) if self.filling == "leaf" else []
        swing = [transform_point(self.unpose, (x, 0, z))[::2] for x, z in swing]
        return ElementShape(tuple(parts), symbol=tuple(pairwise(swing)))


def _swing(line: Line, hinge: float, latch: float, face: float) -> list[Point]:
    """The hinge, and then the arc from the open leaf's tip to the latch.

    `line` is the shut leaf, and the sign of `face` is the side to which it opens.
    """
    turns = (step * math.pi / 16 for step in range(8, -1, -1))
    reach = math.copysign(latch - hinge, face)
    arc = ((hinge + (latch - hinge) * math.cos(t), reach * math.sin(t)) for t in turns)
    return [line.point(u, v) for u, v in ((hinge, 0), *arc)]


class Opening(ElementKind):
    def filling(self, element: Element) -> tuple[str, Finish]:
        raise NotImplementedError

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return around.host(element) is not None

    def hole(self, element: Element, wall: Element) -> Hole | None:
        at, half, sill = place_of(element, wall), element["width"] / 2, element["sill"]
        is_real = half > 0 and element["height"] > 0
        return (at - half, sill, at + half, sill + element["height"]) if is_real else None

    def breaches(self, element: Element, around: Neighbourhood) -> Iterator[Breach]:
        wall = around.host(element)
        if not wall or not (hole := self.hole(element, wall)):
            return
        (u0, y0, u1, y1), height, noun = hole, height_of(wall, around), self.name.lower()
        if y0 < -NEAR or y1 > height + NEAR:
            words = (
                f"the {noun} reaches from {y0:g} to {y1:g} m up, and so leaves the wall "
                f"{wall.entity.title}. Its sill and height must fit between 0 and {height:g}"
            )
            yield Breach("opening's height", element.key, words, (wall.key,))
        beside = _beside(element, wall, around)
        if other := next((o for o, (a, b) in beside if a < u1 - NEAR and u0 < b - NEAR), None):
            what = f"overlaps {other.entity.title}"
        elif u0 < -NEAR or u1 > centre_line(wall).length + NEAR:
            other, what = wall, f"leaves the wall {wall.entity.title}"
        elif other := blocker_of(element, wall, around):
            what = f"is blocked: the wall {other.entity.title} runs into the {noun}"
        else:
            return
        free = free_places(element, wall, around)[:8]
        fits = " or ".join(f"{a:g} to {b:g}" for a, b in free)
        advice = f"It fits with at from {fits}" if fits else "No free stretch is as wide as it"
        words = f"the {noun}, {u1 - u0:g} m wide at {(u0 + u1) / 2:g}, {what}. {advice}"
        data = {"what": what, "kind": noun, "width": u1 - u0, "free": free}
        words = coded("opening_misfit", words, **data)
        yield Breach("opening", element.key, words, (other.key, wall.key))

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe | None:
        wall = around.host(element)
        if not wall or not (hole := self.hole(element, wall)):
            return None
        centre, depth = centre_line(wall), abs(wall["thickness"]) or 0.01
        filling, finish = self.filling(element)
        hinge, swing = (element.values.get(name, "") for name in ("hinge", "swing"))
        return OpeningRecipe(
            wall["start"], wall["end"], centre.curve, hole, depth, filling, finish,
            element.unpose(), hinge, swing,
        )  # fmt: skip

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        wall = around.host(element)
        assert wall
        scale, line = around.scale(wall), centre_line(wall).tangent(place_of(element, wall))
        width, height = max(element["width"], 0), max(element["height"], 0)
        length = width * scale.length(line) / line.length
        return {
            "length": length,
            "area": width * height * scale.face(line),
            "perimeter": 2 * (length + height * scale.up),
        }


class Door(Opening):
    needs = "Door needs a Wall as its parent"
    spec = ("at", "width", "height", "hinge", "swing", "color", "material")

    def filling(self, element: Element) -> tuple[str, Finish]:
        return "leaf" if element["leaf"] else "", finish_of(element)


class Window(Opening):
    needs = "Window needs a Wall as its parent"
    spec = ("at", "width", "height", "sill", "color", "material")

    def filling(self, element: Element) -> tuple[str, Finish]:
        return "pane", finish_of(element)._replace(opacity=0.4)


def place_of(opening: Element, wall: Element) -> float:
    """How far its centre is from the wall's start."""
    at: float = opening.values.get("at", centre_line(wall).length / 2)
    return at


def free_places(opening: Element, wall: Element, around: Neighbourhood) -> list[Span]:
    """The ranges of `at` in which it is inside the wall, and clear of other openings and walls.

    For a wall mount, which must have a hole, they are where the middle of that can be.
    """
    others = (*_beside(opening, wall, around), *_junctions(opening, wall, around))
    taken = [span for _, span in others]
    half = _size_of(opening, wall)[0] / 2
    gaps = gaps_in((0, centre_line(wall).length), taken, 2 * half - 1e-9)
    return [(round(low + half, 6), round(high - half, 6)) for low, high in gaps]


def _size_of(opening: Element, wall: Element) -> tuple[float, float, float]:
    """The width, bottom and top of the hole that an opening or a wall mount makes."""
    if isinstance(opening.kind, Opening):
        return opening["width"], opening["sill"], opening["sill"] + opening["height"]
    hole = opening.kind.hole(opening, wall)
    assert hole
    u0, bottom, u1, top = hole
    return u1 - u0, bottom, top


def blocker_of(opening: Element, wall: Element, around: Neighbourhood) -> Element | None:
    """The wall that runs into the opening, if one does."""
    at, half = place_of(opening, wall), opening["width"] / 2
    junctions = _junctions(opening, wall, around)
    u0, u1 = at - half + NEAR, at + half - NEAR
    return next((other for other, (low, high) in junctions if low < u1 and u0 < high), None)


def _beside(opening: Element, wall: Element, around: Neighbourhood) -> list[tuple[Element, Span]]:
    """The wall's other holes at the opening's height, each with its stretch of the wall."""
    _, bottom, top = _size_of(opening, wall)
    return [
        (other, (u0, u1))
        for other, (u0, y0, u1, y1) in around.holes(wall)
        if other.key != opening.key and y0 < top - NEAR and bottom + NEAR < y1
    ]


def _junctions(
    opening: Element, wall: Element, around: Neighbourhood
) -> Iterator[tuple[Element, Span]]:
    """Where other walls come up to this one, at the opening's height."""
    _, bottom, top = _size_of(opening, wall)
    for other, body in neighbours_of(wall, around):
        line = body.line
        is_level = body.bottom < top and bottom < body.top
        if is_level and abs(line.dz) > SHALLOW:
            u, half = line.start[0] - line.start[1] * line.dx / line.dz, body.half / abs(line.dz)
            yield other, (u - half, u + half)
