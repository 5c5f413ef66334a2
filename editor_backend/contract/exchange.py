"""The calls that bring models in and take scenes out, and their replies."""

from pydantic import Field

from editor_backend.contract.base import Mutation, Ref, optional, required
from editor_backend.contract.results import Changed, Shape


class ImportAsset(Mutation):
    path: str = required("A .glb, .gltf, .png, .jpg, .webp, .hdr or Pascal .json in the project.")


class UploadAsset(Mutation):
    name: str = required("The file's name, such as sofa.glb.", min_length=1, max_length=200)
    folder: str | None = optional("Default: models or textures, inside assets if that exists.")
    overwrite: bool = Field(default=False, description="Replace another file of that name.")


class ExportScene(Mutation):
    to: str = required("The .glb or .pascal.json file to write, in the project.")
    only: Ref | None = optional("Only this subtree, in its world pose.")
    overwrite: bool = Field(default=False, description="Replace an existing file.")


class Skipped(Shape):
    guid: str | None
    name: str
    reason: str


class Imported(Changed):
    path: str
    type: str
    guid: str
    files: list[str]
    written: list[str]
    trash: list[str]
    prefab: str | None = None
    scene: str | None = None
    notDrawn: list[Skipped] | None = None
    bounds: dict[str, list[float]] | None = None
    triangles: int | None = None


class Exported(Changed):
    path: str
    bytes: int
    skipped: list[Skipped]
    trash: str | None = None
    bounds: dict[str, list[float]] | None = None
    triangles: int | None = None
