"""A Stair as Pascal has it: a chain of flights and landings, or one that winds about a point."""

import math

from editor_backend.contract.base import Json
from editor_backend.exchange.pascal.fields import UNBUILDABLE, NoEquivalent, heading
from editor_backend.exchange.pascal.nodes import PascalNode
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.stair import WINDING, recipe_of, rise_of, steps_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import PlanFrame
from editor_backend.scene.building.treads import StairSizes
from editor_backend.scene.schema.building import MOST_STEPS, MOST_SWEEP
from editor_backend.scene.transforms import tidy

_OTHER_SIDE = {"left": "right", "right": "left"}


def is_winding(stair: PascalNode) -> bool:
    return stair.data.get("stairType") in WINDING


def read_railing(stair: PascalNode | None) -> Json:
    """Pascal names the sides of a winding stair as seen on the way down."""
    side = stair.data.get("railingMode") if stair else None
    if not stair or side not in ("left", "right", "both"):
        return {}
    return {"railing": _side(side, is_winding(stair))}


def read_winding(stair: PascalNode, rise: float) -> Json:
    """The fields of its Stair. Its steps lie evenly on both sides of its +X."""
    shape, width = stair.data["stairType"], max(stair.number("width", 1), 0.4)
    inner = max(stair.number("innerRadius", 0.9), 0.05 if shape == "spiral" else 0.2)
    sweep, radius = stair.number("sweepAngle", math.pi / 2), inner + width / 2
    return {
        "start": [tidy(radius * math.cos(sweep / 2)), tidy(-radius * math.sin(sweep / 2))],
        "end": [0, 0],
        "shape": shape,
        "turn": "right" if sweep > 0 else "left",
        "sweep": max(0.01, min(abs(sweep), MOST_SWEEP)),
        "width": width,
        "height": max(rise, 0.1),
        "steps": min(max(round(stair.number("stepCount", 10)), 2), MOST_STEPS),
    } | read_railing(stair)


def _side(side: str, is_swapped: bool) -> str:
    return _OTHER_SIDE.get(side, side) if is_swapped else side


def railing_mode(element: Element, frame: PlanFrame) -> str:
    return _side(element["railing"], (element["shape"] in WINDING) != (frame.area < 0))


def flight(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """A straight flight that came from Pascal as one segment of a chain."""
    line, rise = frame.line(element.line), rise_of(element, around)
    return {
        "position": [tidy(line.start[0]), tidy(frame.floor), tidy(line.start[1])],
        "rotation": heading(line.dz, -line.dx),
        "segmentType": "stair",
        "width": tidy(frame.width(element.line, element["width"])),
        "length": tidy(line.length),
        "height": tidy(rise * frame.stretch),
        "stepCount": steps_of(element, rise),
        "railingMode": railing_mode(element, frame),
        "_turn": None if element["shape"] == "straight" else element["shape"],
    }


def stair(element: Element, frame: PlanFrame, around: Neighbourhood) -> Json:
    """A whole stair. `segments` holds the fields of the nodes that it needs as children."""
    if not (recipe := recipe_of(element, around)):
        raise NoEquivalent(UNBUILDABLE)
    whole, line = flight(element, frame, around), frame.line(element.line)
    sizes = recipe.sizes._replace(length=line.length, width=whole["width"], height=whole["height"])
    turn = _side(element["turn"], frame.area < 0)
    found = {
        name: whole[name] for name in ("position", "rotation", "width", "stepCount", "railingMode")
    }
    found["totalRise"] = sizes.height
    if sizes.shape not in WINDING:
        return found | {"stairType": "straight", "segments": _chain(sizes, turn)}
    sweep = sizes.sweep if turn == "right" else -sizes.sweep
    return found | {
        "stairType": sizes.shape,
        "position": [tidy(line.end[0]), tidy(frame.floor), tidy(line.end[1])],
        "rotation": tidy(math.remainder(heading(-line.dx, -line.dz) - sweep / 2, math.tau)),
        "innerRadius": tidy(sizes.length - sizes.width / 2),
        "sweepAngle": sweep,
    }


def _chain(sizes: StairSizes, turn: str) -> list[Json]:
    def link(length: float, steps: int, side: str = "front") -> Json:
        return {
            "position": [0, 0, 0],
            "segmentType": "stair" if steps else "landing",
            "attachmentSide": side,
            "width": sizes.width,
            "length": tidy(length),
            "height": tidy(sizes.height * steps / sizes.steps),
            "stepCount": steps,
        }

    if sizes.shape == "straight":
        return [link(sizes.length, sizes.steps)]
    lower, above = sizes.length - sizes.width, sizes.steps - sizes.turn_at
    landings = [link(sizes.width, 0), *([link(sizes.width, 0, turn)] if sizes.shape == "u" else [])]
    return [link(lower, sizes.turn_at), *landings, link(lower * above / sizes.turn_at, above, turn)]
