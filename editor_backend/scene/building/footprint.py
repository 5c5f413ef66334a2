"""The outline that a slab, a ceiling or a roof needs in order to cover a Level."""

from editor_backend.scene.building.element import Element
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR, PlanFrame, Polygon, signed_area
from editor_backend.scene.building.slopes import straightened


def level_outline(around: Neighbourhood, level: int) -> Polygon | None:
    """Around its indoor Zones and its closed loops of walls, in its own space.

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
    import shapely

    from editor_backend.scene.building import regions

    def all_of(name: str) -> list[Element]:
        keys = sorted(around.index.on_level(level, name))
        return [element for key in keys if (element := around.element(key, name))]

    floors: list[regions.Region] = []
    terraces: list[regions.Region] = []
    for zone in all_of("Zone"):
        floor = regions.region(tuple(map(zone.frame.point, zone["polygon"])))
        (terraces if zone["outdoor"] else floors).append(floor)
    # Ends that nearly meet count as joined.
    lines = (wall.frame.line(wall.line) for wall in all_of("Wall"))
    strokes = [shapely.LineString((e.point(-NEAR), e.point(e.length + NEAR))) for e in lines]
    loops = shapely.get_parts(shapely.polygonize([shapely.union_all(strokes, grid_size=1e-9)]))
    outdoors = regions.union(terraces)
    indoors = [loop for loop in loops if not outdoors.contains(loop.point_on_surface())]
    pieces = regions.parts(regions.union([*floors, *indoors]))
    if not pieces:
        return None
    corners = tuple((round(x, 6), round(z, 6)) for x, z in pieces[0].exterior.coords[:-1])
    corners = straightened(corners if signed_area(corners) > 0 else corners[::-1])
    first = corners.index(min(corners))
    return corners[first:] + corners[:first]
