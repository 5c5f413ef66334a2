"""The calls that bring models in and take scenes out, and their replies."""

from pydantic import Field

from editor_backend.contract.base import Mutation, Ref, optional, required
from editor_backend.contract.results import Changed, FileChanged, Shape


class Importing(Mutation):
    colliders: bool | None = optional("Make each mesh solid in the game. Default: as last time.")


class ImportAsset(Importing):
    path: str = required("A folder, .glb, .gltf, .png, .jpg, .webp, .hdr or Pascal .json.")


class UploadAsset(Importing):
    name: str = required("The file's name, such as sofa.glb.", min_length=1, max_length=200)
    folder: str | None = optional("Default: models or textures, inside assets if that exists.")
    overwrite: bool = Field(default=False, description="Replace another file of that name.")


class ExportScene(Mutation):
    to: str = required(
        "In the project: .glb, .pascal.json, a plan (.svg, .dxf) or a schedule (.csv). "
        "A .prefab.json bakes the buildings, with colliders: instantiate it once for the game."
    )
    only: Ref | None = optional("Only this subtree, in its world pose. For a plan, a Level.")
    overwrite: bool = Field(default=False, description="Replace an existing file.")


class Skipped(Shape):
    guid: str | None
    name: str
    reason: str


class ImportedFile(Shape):
    """A model has its `prefab` and `size`, and any other file its `path` and `guid`."""

    prefab: str | None = None
    size: list[float] | None = None
    clips: list[str] | None = None
    path: str | None = None
    guid: str | None = None


class Imported(Changed):
    """A folder has `imported` and the counts, in place of `guid`, `files` and `written`."""

    path: str
    type: str
    trash: list[str]
    guid: str | None = None
    files: list[str] = Field(default=[])
    written: list[str] = Field(default=[])
    imported: list[ImportedFile] | None = None
    importedCount: int | None = None
    writtenCount: int | None = None
    clips: list[str] | None = None
    prefab: str | None = None
    scene: str | None = None
    notDrawn: list[Skipped] | None = None
    bounds: dict[str, list[float]] | None = None
    triangles: int | None = None


class FilesChanged(FileChanged):
    """`files` has the first 20 of all that went along."""

    files: list[str] = Field(default=[])
    fileCount: int = 1


class Exported(Changed):
    path: str
    bytes: int
    skipped: list[Skipped]
    trash: str | None = None
    bounds: dict[str, list[float]] | None = None
    triangles: int | None = None
    scale: int | None = None
    rows: int | None = None
    # Of a bake: how many files changed, and the scene's instance that stands in for its buildings.
    writtenCount: int | None = None
    instance: str | None = None
