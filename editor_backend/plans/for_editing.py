"""A plan as the page's Plan view takes it: the same drawing, with outlines to click on."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.geometry.index import Space
from editor_backend.plans import flat
from editor_backend.plans.drawing import Drawing
from editor_backend.plans.flat import Flat
from editor_backend.plans.floor_plan import FloorPlan
from editor_backend.plans.svg import write_svg
from editor_backend.scene.view import Target


def plan_for_editing(space: Space, level: Target, scale: int) -> Json:
    plan = FloorPlan(space, level)
    drawing = Drawing(plan.storey.name, scale, plan.box, plan.marks(scale))
    below = flat.united(wall.footprint for s in plan.lower[-1:] for wall in s.having("Wall"))
    everything = plan.structure.extent | below
    return {
        "svg": write_svg(drawing, on_paper=False),
        "scale": scale,
        "turn": plan.turn,
        "box": None if everything.is_empty else list(everything.bounds),
        "outlines": [
            target.named() | {"kind": kind, "rings": _rings(area)}
            for kind, target, area in _outlines(plan)
        ],
        "below": _rings(below),
    }


def _outlines(plan: FloorPlan) -> Iterator[tuple[str, Target, Flat]]:
    for zone in sorted(plan.storey.having("Zone"), key=lambda zone: -zone.footprint.area):
        yield "room", zone.target, zone.footprint
    # An entity is as high up as its highest body.
    bodies: dict[int, list[Flat]] = {}
    for one in plan.furniture:
        bodies[one.entity.key] = [*bodies.pop(one.entity.key, ()), one.outline]
    for key, outlines in bodies.items():
        yield "furniture", plan.contents.view.scene.entities[key], flat.united(outlines)
    for trait in ("Stair", "Fence", "Wall"):
        yield from ((trait.lower(), one.target, one.footprint) for one in plan.storey.having(trait))
    for opening in plan.contents.openings:
        yield "opening", opening.element.target, opening.gap


def _rings(area: Flat) -> list[list[list[float]]]:
    rings = (ring for part in flat.polygons_in(area) for ring in (part.exterior, *part.interiors))
    return [[[round(x, 4), round(z, 4)] for x, z in flat.points_of(ring)[:-1]] for ring in rings]
