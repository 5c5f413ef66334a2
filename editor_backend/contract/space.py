"""The calls that measure shapes and place them, and their replies."""

from typing import Annotated, Literal, Self

from pydantic import Field, WithJsonSchema, field_validator, model_validator

from editor_backend.contract.base import (
    Mutation,
    Name,
    Number,
    Params,
    Ref,
    breaking_references,
    optional,
    required,
)
from editor_backend.contract.ops import Spec
from editor_backend.contract.queries import OfScene
from editor_backend.contract.results import Changed, EntityMade, Named, Shape, Success

# The same as any reference, without its explanation.
EntityRef = Annotated[Ref, WithJsonSchema({"type": ["string", "object"]})]
Coordinate = Annotated[Number, Field(ge=-1e9, le=1e9)]
Point = Annotated[list[Coordinate], Field(min_length=3, max_length=3)]
PlanPoint = Annotated[list[Coordinate], Field(min_length=2, max_length=2)]
Length = Annotated[Number, Field(gt=0, le=1e9)]
Side = Literal["left", "right", "front", "back", "top", "bottom"]
Against = Literal["shapes", "colliders"]
ColliderShape = Literal["box", "sphere", "capsule", "cylinder", "cone", "convex", "trimesh"]
MAX_PLACED = 100_000
Axis = Literal["x", "y", "z"]
Extreme = Literal["min", "centre", "max"]


class Raycast(OfScene):
    origin: str = required("x,y,z: the world point where the ray starts.")
    direction: str = required("x,y,z, of any length; 0,-1,0 is down.")
    maxDistance: Number | None = optional("Metres.", ge=0)
    limit: int = Field(default=20, ge=1, le=10_000, description="The most hits.")
    against: Against | None = None


class Overlaps(OfScene):
    guid: str | None = optional("Only pairs with this entity or one below it: a GUID or name.")
    tolerance: Number = Field(default=0.01, ge=0, description="The depth to ignore, in metres.")
    limit: int = Field(default=200, ge=1, le=100_000, description="The most pairs.")


class Hit(Named):
    point: list[float]
    normal: list[float]
    distance: float
    member: str | None = None


class Hits(Success):
    scenePath: str | None
    hits: list[Hit]
    truncated: bool
    warnings: list[str]


class Pair(Shape):
    a: str | None
    b: str | None
    aName: str
    bName: str
    depth: float


class Pairs(Success):
    scenePath: str | None
    pairs: list[Pair]
    truncated: bool
    warnings: list[str]


class Landed(Named):
    on: Named | None
    moved: float


class Dropped(Changed):
    dropped: list[Landed]


class AddInClear(Mutation):
    prefab: str | None = optional("A prefab's path or GUID.")
    spec: Spec | None = optional("Or a ready-made entity.")
    name: str | None = optional("Its name.")
    parent: EntityRef | None = optional(
        "The room, level or group to put it in. Default: the one that it lands in."
    )
    at: Point | None = optional("The world point to land on or near. Default: the parent's middle.")

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if bool(self.prefab) == (self.spec is not None):
            raise ValueError("give either prefab or spec")
        return self


class AddedInClear(EntityMade):
    on: Named | None


class _OnEntities(Mutation):
    guids: list[EntityRef] = required("The entities' GUIDs or names.", min_length=1)


class AlignEntities(_OnEntities):
    axis: Axis = required("The world axis along which they move.")
    side: Extreme = Field(default="centre", description="The side of their bounds to line up.")


class GroupEntities(_OnEntities):
    name: str = Field(default="Group", description="The group's name.")
    force: bool = breaking_references()


class UngroupEntities(_OnEntities):
    force: bool = breaking_references()


class Arranged(Changed):
    changed: int


class Grid(Params):
    origin: PlanPoint = required("The first tile's pivot.")
    count: list[Annotated[int, Field(ge=1, le=MAX_PLACED)]] = Field(min_length=2, max_length=2)
    step: PlanPoint | Coordinate | None = optional("Default: the prefab's size.")


class Along(Params):
    points: list[PlanPoint] = Field(min_length=2, max_length=10_000)
    spacing: Length | None = optional("Default: end to end.")
    closed: bool = False
    smooth: bool = False


class Scatter(Params):
    polygon: list[PlanPoint] = Field(min_length=3, max_length=10_000)
    count: int = Field(ge=1, le=MAX_PLACED)
    spacing: Number | None = Field(default=None, ge=0, le=1e9)


class Place(Mutation):
    prefabs: list[str] = required("Paths; seed picks among them.", min_length=1, max_length=1000)
    parent: EntityRef | None = None
    name: Name | None = None
    grid: Grid | None = None
    along: Along | None = None
    scatter: Scatter | None = None
    on: EntityRef | None = optional("The entity or group to stand on.")
    seed: int = 0
    randomTurn: bool = False
    randomSize: list[Length] | None = optional("[least,most] scale.", min_length=2, max_length=2)
    followSlope: bool = False

    @model_validator(mode="after")
    def _has_one_pattern(self) -> Self:
        if [self.grid, self.along, self.scatter].count(None) != 2:
            raise ValueError("give exactly one of grid, along and scatter")
        return self

    @field_validator("randomSize")
    @classmethod
    def _is_ascending(cls, scales: list[float] | None) -> list[float] | None:
        if scales and scales[0] > scales[1]:
            raise ValueError("give the smaller scale first")
        return scales


class PlacedMany(Changed):
    count: int
    bounds: dict[str, list[float]] | None
    first: str
    last: str


class Snap(Mutation):
    guid: EntityRef
    to: EntityRef
    side: Side | None = optional("Of `to`. Default: the nearest.")


class Snapped(Changed):
    side: Side
    position: list[float]


class LookAt(Mutation):
    guid: EntityRef
    target: Point | EntityRef = required("[x,y,z] or an entity.")


class Aimed(Changed):
    target: list[float]


class FitColliders(Mutation):
    guids: list[EntityRef] | None = optional("Default: all.", min_length=1)
    shape: ColliderShape | None = None


class Fitted(Changed):
    fitted: int
    shapes: dict[str, int]


class Walk(OfScene):
    start: str = required("x,y,z or an entity.", alias="from")
    to: str
    radius: Number = Field(default=0.3, ge=0.02, le=20)
    height: Number = Field(default=1.8, ge=0.05, le=100)
    step: Number = Field(default=0.35, ge=0)
    slope: Number = Field(default=0.8, ge=0, le=1.5, description="Radians.")
    against: Against | None = None

    @model_validator(mode="after")
    def _has_a_body(self) -> Self:
        if self.step >= self.height:
            raise ValueError("step must be less than height")
        return self


class Blocker(Named):
    member: str | None = None


class Walked(Success):
    scenePath: str | None
    against: Against
    reachable: bool
    path: list[list[float]]
    length: float
    nearest: list[float] | None = None
    reason: Literal["obstacle", "gap", "slope", "height", "start"] | None = None
    blockedBy: Blocker | None = None
    warnings: list[str]
