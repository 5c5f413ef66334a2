"""The traits of buildings.

A game may have a Door or a Roof of its own, so those traits are lenient here. They are checked
strictly once an entity proves to be a building element (see `scene.building`).
"""

import math

from msgspec.structs import replace

from editor_backend.scene.schema.fields import (
    FARTHEST,
    Field,
    Trait,
    asset,
    choice,
    color,
    lenient_trait,
    share,
    trait,
)

LEVEL_HEIGHT = 2.5
MOST_STEPS = 500
# Five turns of a spiral stair.
MOST_SWEEP = 32
WALL_COLOR = 0xE6E2DA


def _size(default: float | None = None) -> Field:
    return Field("number", default, above=0, max=FARTHEST, unit="m")


def _distance(default: float | None = None, least: float = -FARTHEST) -> Field:
    return Field("number", default, min=least, max=FARTHEST, unit="m")


def _finish(default_color: int) -> dict[str, Field]:
    return {
        "color": Field("color", default_color, lenient=True),
        "material": _MATERIAL,
    }


_POINT, _POLYGON, _HOLES = Field("point"), Field("polygon"), Field("polygons", [])
_CURVE, _SIDE_COLOR = replace(_distance(0), lenient=True), Field("color", lenient=True)
_PIXEL = Field("point", unit="px")
_MATERIAL = Field("string", "", asset="material", lenient=True)
_COVERS_LEVEL = Field("boolean", False, description="Its polygon follows its Level's outline.")

# fmt: off
BUILDING_TRAITS: dict[str, Trait] = {
    "Site": trait(
        "The plot, as [x,z] points.",
        polygon=Field("polygon", [[-15, -15], [15, -15], [15, 15], [-15, 15]]),
    ),
    "Building": trait("Holds Levels."),
    "Level": trait("A storey. Its Transform.y is its floor.", level=0, height=_size(LEVEL_HEIGHT)),
    "Wall": trait(
        "From start to end, as [x,z]. Without a height it is as high as its Level. curve is how "
        "far its middle bulges to the left. Left and right are as seen along it from its start.",
        start=_POINT, end=_POINT, thickness=_size(0.1), height=_size(), curve=_CURVE,
        **_finish(WALL_COLOR), leftColor=_SIDE_COLOR, leftMaterial=_MATERIAL,
        rightColor=_SIDE_COLOR, rightMaterial=_MATERIAL,
    ),
    "Zone": trait(
        "A floor area, as [x,z] points. With shareWalls it reuses its neighbours' walls. "
        "A room is closed up to `height`, or its Level's. An outdoor Zone is left out of totals.",
        polygon=_POLYGON, color=color(0x3B82F6), shareWalls=Field("boolean", False, lenient=True),
        height=replace(_size(), lenient=True), outdoor=Field("boolean", False, lenient=True),
    ),
    "Door": lenient_trait(
        "In its parent Wall, with its centre `at` metres from the start, or in the middle. "
        "hinge and swing are as seen along the wall from its start, and show on floor plans.",
        at=_distance(), width=_size(0.9), height=_size(2.1), sill=_distance(0), leaf=True,
        hinge=choice("start", "end"), swing=choice("right", "left"), **_finish(0xA9774B),
    ),
    "Window": lenient_trait(
        "In its parent Wall, placed like a Door, and `sill` metres above the floor.",
        at=_distance(), width=_size(1.5), height=_size(1.5), sill=_distance(0.9),
        **_finish(0xA9DCF5),
    ),
    "Slab": lenient_trait(
        "A floor, with its top at the origin. A Stair that comes up to it opens it.",
        polygon=_POLYGON, holes=_HOLES, thickness=_size(0.2), **_finish(0xCFC8BA),
        coversLevel=_COVERS_LEVEL,
    ),
    "Ceiling": lenient_trait(
        "A thin lid with its top at `height`, or else at the top of its Level.",
        polygon=_POLYGON, holes=_HOLES, height=_size(), thickness=_size(0.01), **_finish(0xF7F5F0),
        coversLevel=_COVERS_LEVEL,
    ),
    "Stair": lenient_trait(
        "Rises from start to end, as [x,z]. Without a height it reaches the next Level. An l or "
        "u has its landing at the end, after turnAt steps. A curved or spiral winds about the end.",
        start=_POINT, end=_POINT, width=_size(1), height=_size(),
        steps=Field("integer", min=1, max=MOST_STEPS),
        shape=choice("straight", "l", "u", "curved", "spiral"), turn=choice("right", "left"),
        turnAt=Field("integer", min=1, max=MOST_STEPS),
        sweep=Field("number", round(1.5 * math.pi, 6), above=0, max=MOST_SWEEP, unit="rad"),
        railing=choice("none", "left", "right", "both"), **_finish(0xC0905F),
    ),
    "Fence": lenient_trait(
        "A fence or a railing, from start to end as a Wall is, or along a path of [x,z] points.",
        start=_POINT, end=_POINT, style=choice("picket", "railing", "boards", "panel"),
        height=_size(1.2), thickness=_size(0.08), curve=_CURVE, path=_POLYGON, **_finish(0xD9CDB8),
    ),
    "Roof": lenient_trait(
        "Covers a polygon of [x,z] points. pitch is in radians, from the longest or the first edge "
        "(eave). Without an elevation it sits on its Level's walls. wallHeight raises it further.",
        polygon=_POLYGON, shape=choice("gable", "hip", "shed", "flat"),
        pitch=Field("number", 0.6, unit="rad"), overhang=_distance(0.3, least=0),
        thickness=_size(0.1), eave=choice("longest", "first"), elevation=_distance(),
        wallHeight=_distance(0, least=0), **_finish(0xA5533F), coversLevel=_COVERS_LEVEL,
    ),
    "Furnishing": lenient_trait(
        "A box that stands on the origin, in place of a model.",
        width=_size(), height=_size(), depth=_size(), **_finish(0xB8B2A7),
    ),
    "WallMount": lenient_trait(
        "Moves with its parent Wall. `hole`, as [x,y] points of its own, cuts that wall.",
        hole=_POLYGON,
    ),
    "Underlay": lenient_trait(
        "A scanned plan to trace over, with its top left corner at the origin. start and end are "
        "two of its pixels, as [right,down], that are `length` metres apart.",
        start=_PIXEL, end=_PIXEL, length=_size(), image=asset("texture"), opacity=share(0.6),
    ),
}
# fmt: on
