"""Finds what stands on a storey, and draws its outlines as seen from above."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import shapely
from shapely import affinity

from editor_backend.geometry.bounds import enclose
from editor_backend.geometry.elements import MEASURED_BY_SHAPE
from editor_backend.geometry.index import Space
from editor_backend.geometry.nodes import Body, linear_part
from editor_backend.geometry.surface import normals_of
from editor_backend.mesh import Mesh
from editor_backend.plans import flat
from editor_backend.plans.contents import Contents
from editor_backend.plans.drawing import GREY, PAPER, Mark, Pen, areas, strokes
from editor_backend.plans.flat import Flat
from editor_backend.plans.storeys import StoreyFinder
from editor_backend.plans.structure import CUT_HEIGHT
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import IDENTITY, Matrix, multiply, relative_to
from editor_backend.scene.view import identity

_BLANK, _EDGE = Pen("Furniture", 0, fill=PAPER), Pen("Furniture", 0.13, GREY)
# A mesh with more triangles is drawn as its convex hull.
_MOST_TRIANGLES = 4000
# In metres: a part that is narrower doesn't show on paper.
_SMALLEST = 0.02
_NOT_FURNITURE = MEASURED_BY_SHAPE | {"Site", "Guide"}


class Furniture(NamedTuple):
    """One body of an entity, with the height of its top."""

    entity: Entity
    outline: Flat
    top: float


def furniture_on(
    space: Space, finder: StoreyFinder, contents: Contents, extent: Flat
) -> list[Furniture]:
    """What stands in the building and reaches below the cut, whatever its parent is."""
    if extent.is_empty:
        return []
    floor, indoors = contents.storey.floor, extent.convex_hull
    openings = {identity(opening.element.target) for opening in contents.openings}
    back = relative_to(finder.turn, IDENTITY)
    x0, z0, x1, z1 = affinity.affine_transform(indoors, [*back[0:3:2], *back[8:11:2], 0, 0]).bounds
    found: list[Furniture] = []
    for key in space.index.meeting((x0, floor + 0.005, z0, x1, floor + CUT_HEIGHT, z1)):
        figure = space.figure(key)
        box = enclose(figure.boxes())
        is_opening = any(identity(one) in openings for one in finder.view.lineage(figure.entity))
        # What reaches far below the floor belongs to a lower storey, as a tree does.
        is_own = box and (box[1] > floor - 0.5 or figure.members.shown)
        if is_opening or not is_own:
            continue
        for body in figure.bodies():
            _, bottom, _, _, top, _ = body.box()
            stands_here = floor - 0.5 < bottom < floor + contents.storey.height and top > floor
            if stands_here and _NOT_FURNITURE.isdisjoint(body.node.traits):
                outline = _outline(body, finder.turn)
                if (outline & indoors).area > outline.area / 2:
                    found.append(Furniture(figure.entity, outline, top))
    return sorted(found, key=lambda one: one.top)


def _outline(body: Body, turn: Matrix) -> Flat:
    matrix = multiply(turn, body.matrix)
    return affinity.translate(_silhouette(body.mesh, linear_part(matrix)), matrix[3], matrix[11])


@lru_cache(512)
def _silhouette(mesh: Mesh, matrix: Matrix) -> Flat:
    corners = mesh.corners(matrix)
    upward = corners[normals_of(corners)[:, 1] > 0]
    whole = flat.hull(corners) if len(upward) > _MOST_TRIANGLES else flat.shadow(upward)
    parts = (shapely.Polygon(part.exterior) for part in flat.polygons_in(whole))
    return flat.united(part.simplify(0.003) for part in parts if part.area > _SMALLEST**2)


def draw_furniture(furniture: list[Furniture]) -> Iterator[Mark]:
    """Lines that something higher covers are left out, since a CAD program hides none."""
    outlines = [one.outline for one in furniture]
    yield from areas(_BLANK, flat.united(outlines))
    tree = shapely.STRtree(outlines)
    for number, outline in enumerate(outlines):
        higher = flat.united(outlines[n] for n in tree.query(outline).tolist() if n > number)
        hidden = flat.grown(flat.grown(higher, _SMALLEST), -_SMALLEST - 0.001)
        yield from strokes(_EDGE, shapely.line_merge(outline.boundary - hidden))
