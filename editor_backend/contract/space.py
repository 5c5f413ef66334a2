"""The calls that measure shapes and place them, and their replies."""

from pydantic import Field

from editor_backend.contract.base import Number, optional, required
from editor_backend.contract.queries import OfScene
from editor_backend.contract.results import Changed, Named, Shape, Success


class Raycast(OfScene):
    origin: str = required("x,y,z: the world point where the ray starts.")
    direction: str = required("x,y,z, of any length; 0,-1,0 is down.")
    maxDistance: Number | None = optional("Metres.", ge=0)
    limit: int = Field(default=20, ge=1, le=10_000, description="The most hits.")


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
