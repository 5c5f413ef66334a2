"""The reads that tell what uses an asset and what a scene costs, and their replies."""

from pydantic import Field

from editor_backend.contract.base import Params, optional, required
from editor_backend.contract.queries import OfScene
from editor_backend.contract.results import Named, Shape, Success


class Usages(Params):
    path: str = required("An asset, prefab or model, or its GUID.")
    entities: int = Field(default=10, ge=0, le=100_000, description="The most entities for a file.")


class UsingFile(Shape):
    """`direct` is false if it uses the asset only through other files."""

    path: str
    type: str
    direct: bool
    proposal: str | None = None
    entities: list[Named] = Field(default=[])
    entityCount: int = 0


class UsedBy(Success):
    path: str
    usedBy: list[UsingFile]
    totalCount: int


class Stats(OfScene):
    guid: str | None = optional("Only this subtree: a GUID or name.")
    top: int = Field(default=5, ge=0, le=1000, description="How many of the heaviest to list.")


class Drawn(Shape):
    """`triangles` is the sum over all its `uses`."""

    name: str
    uses: int
    triangles: int


class LoadedTexture(Shape):
    name: str
    size: list[int]
    bytes: int


class Heaviest(Shape):
    meshes: list[Drawn]
    materials: list[Drawn]
    textures: list[LoadedTexture]


class SceneStats(Success):
    scenePath: str | None
    triangles: int
    draws: int
    meshes: int
    materials: int
    textures: int
    textureBytes: int
    heaviest: Heaviest
    warnings: list[str]
