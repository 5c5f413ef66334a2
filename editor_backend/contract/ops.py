"""The ops of `scene-mutate`. They stay plain dicts, because a call may hold 100,000."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, with_config
from typing_extensions import TypedDict

from editor_backend.contract.base import STRICT, GuidOrId, Json, Number, Ref

Kind = Literal[
    "empty", "primitive", "2d", "camera", "light", "particle",
    "level", "wall", "zone", "room", "door", "window", "slab", "stair", "roof",
    "ceiling", "fence", "railing", "furnishing", "wallmount", "underlay",
]  # fmt: skip


@with_config(STRICT)
class Spec(TypedDict, total=False):
    """A ready-made entity. Besides `kind`, a kind takes only its own fields."""

    kind: Annotated[Kind, Field(description="Default: empty. A level goes on top of the others.")]
    mesh: Annotated[
        str, Field(description="primitive: cube, sphere, cylinder, cone, plane, torus, capsule.")
    ]
    shape: Annotated[
        str,
        Field(
            description="2d: square, circle, triangle. roof: gable, hip, shed, flat. "
            "stair: straight, l, u, spiral."
        ),
    ]
    light: Annotated[str, Field(description="light: directional, ambient, point or spot.")]
    effect: Annotated[str, Field(description="particle: the effect's GUID.")]
    start: Annotated[list[Number], Field(description="[x,z]. underlay: a pixel.")]
    end: list[Number]
    curve: Annotated[Number, Field(description="wall: bulge to the left.")]
    polygon: Annotated[
        list[list[Number]],
        Field(description="[x,z] each. slab, roof: optional."),
    ]
    holes: Annotated[list[list[list[Number]]], Field(description="slab: polygons.")]
    shareWalls: Annotated[bool, Field(description="room: false doubles its neighbours' walls.")]
    inside: Annotated[list[Number], Field(description="room: [x,z] within a loop of walls.")]
    outdoor: Annotated[bool, Field(description="zone: leave it out of totals.")]
    at: Annotated[
        Number,
        Field(description="Metres from its parent wall's start to its centre."),
    ]
    width: Number
    height: Number
    depth: Number
    thickness: Number
    sill: Annotated[Number, Field(description="Metres above the floor.")]
    hinge: Annotated[str, Field(description="door: start, end.")]
    swing: Annotated[str, Field(description="door: left, right.")]
    turn: Annotated[str, Field(description="stair: left, right.")]
    railing: Annotated[str, Field(description="stair: left, right, both.")]
    side: Annotated[str, Field(description="wallmount: left, right.")]
    style: str
    image: Annotated[str, Field(description="underlay: a GUID.")]
    length: Annotated[Number, Field(description="underlay: metres.")]
    pitch: Annotated[Number, Field(description="roof: radians.")]
    overhang: Annotated[Number, Field(description="roof: metres.")]
    color: Annotated[GuidOrId, Field(description='"#rrggbb".')]
    material: Annotated[str, Field(description="Of a building's part: a material's GUID.")]


@with_config(STRICT)
class Select(TypedDict, total=False):
    """Every entity that passes all the given filters."""

    name: Annotated[str, Field(description="Part of the name.")]
    trait: str
    parent: Ref
    where: Annotated[str, Field(description="Such as Transform.y>3.")]
    members: Annotated[bool, Field(description="Also instances' parts.")]


@with_config(STRICT)
class Targeted(TypedDict, total=False):
    entity: Ref
    select: Select


class SetTrait(Targeted):
    """Merges `fields` into a trait. With none, adds a tag."""

    op: Literal["setTrait"]
    trait: Annotated[str, Field(min_length=1)]
    fields: NotRequired[Json | None]
    space: NotRequired[Literal["local", "world"]]


class RemoveTrait(Targeted):
    """Removes any trait but Transform and EntityAttributes."""

    op: Literal["removeTrait"]
    trait: str


@with_config(STRICT)
class AddEntity(TypedDict):
    """Adds an entity from a `spec`, from `traits`, or from both."""

    op: Literal["addEntity"]
    name: NotRequired[str | None]
    spec: NotRequired[Spec]
    traits: NotRequired[dict[str, Any]]
    parent: NotRequired[Ref | None]
    parentId: NotRequired[GuidOrId | None]


class RemoveEntity(Targeted):
    """Removes an entity with its subtree."""

    op: Literal["removeEntity"]


@with_config(STRICT)
class ReparentEntity(TypedDict):
    """Moves an entity under `parent` (null is the root), by default keeping its world pose."""

    op: Literal["reparentEntity"]
    entity: Ref
    parent: Ref | None
    sortOrder: NotRequired[Number | None]
    keepWorld: NotRequired[bool]


@with_config(STRICT)
class DuplicateEntity(TypedDict):
    """Copies a subtree with fresh GUIDs, remapping the references inside it."""

    op: Literal["duplicateEntity"]
    entity: Ref
    name: NotRequired[str | None]


@with_config(STRICT)
class InstantiatePrefab(TypedDict):
    """Adds an instance of a prefab, given by path or GUID. `transform` holds Transform fields."""

    op: Literal["instantiatePrefab"]
    prefab: str
    name: NotRequired[str | None]
    parent: NotRequired[Ref | None]
    transform: NotRequired[Json]


@with_config(STRICT)
class MoveWall(TypedDict):
    """Moves a wall by [dx,dz]. What meets it or is bounded by it follows."""

    op: Literal["moveWall"]
    entity: Ref
    by: list[Number]


@with_config(STRICT)
class SplitRoom(TypedDict):
    """Adds a partition. The new room is on its right, seen from above."""

    op: Literal["splitRoom"]
    entity: Ref
    start: list[Number]
    end: list[Number]
    name: NotRequired[str | None]
    thickness: NotRequired[Number]


@with_config(STRICT)
class MergeRooms(TypedDict):
    """Removes what divides rooms. The first stays, with the furniture of all."""

    op: Literal["mergeRooms"]
    entities: list[Ref]


@with_config(STRICT)
class SetBaseScene(TypedDict):
    """Sets the scene loaded beneath this one, by path or GUID; null removes it. Always writes."""

    op: Literal["setBaseScene"]
    baseScene: str | None


Op = Annotated[
    SetTrait
    | RemoveTrait
    | AddEntity
    | RemoveEntity
    | ReparentEntity
    | DuplicateEntity
    | InstantiatePrefab
    | MoveWall
    | SplitRoom
    | MergeRooms
    | SetBaseScene,
    Field(discriminator="op"),
]
