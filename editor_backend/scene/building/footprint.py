"""The outline that a slab, a ceiling or a roof needs in order to cover a Level."""

from editor_backend.scene.building.enclosure import floor_of, line_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import PlanFrame, Polygon, oriented
from editor_backend.scene.building.slopes import straightened


def level_outline(around: Neighbourhood, level: int) -> Polygon | None:
    """The outline around a Level's indoor Zones and closed loops of walls, in its own space.

    A Level with neither takes the outline of the nearest below. Of several separate buildings it
    is the largest's.
    """
    storeys = [(level, PlanFrame())]
    if own := around.element(level, "Level"):
        below = (other for other in around.beside(own) if other.frame.floor < own.frame.floor)
        storeys += [(other.key, other.frame.seen_from(own.frame)) for other in below][::-1]
    for key, frame in storeys:
        if outline := _built_on(around, key):
            return tuple(map(frame.point, outline))
    return None


def _built_on(around: Neighbourhood, level: int) -> Polygon | None:
    from editor_backend.scene.building import regions

    zones = around.on_level(level, "Zone")
    floors = [floor_of(zone) for zone in zones if not zone["outdoor"]]
    outdoors = regions.union(floor_of(zone) for zone in zones if zone["outdoor"])
    loops = regions.loops(map(line_of, around.on_level(level, "Wall")))
    indoors = [loop for loop in loops if not outdoors.contains(loop.point_on_surface())]
    pieces = regions.parts(regions.union([*floors, *indoors]))
    if not pieces:
        return None
    corners = tuple((round(x, 6), round(z, 6)) for x, z in pieces[0].exterior.coords[:-1])
    corners = straightened(oriented(corners))
    first = corners.index(min(corners))
    return corners[first:] + corners[:first]
