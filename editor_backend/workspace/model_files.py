"""The files that make up one model. They are moved and deleted together."""

import os
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.exchange.records import LOCAL_SIDECAR, RECORD, source_of
from editor_backend.gltf.links import MODELS, linked_path
from editor_backend.jsontext.values import as_list, as_object, collect_strings, dig
from editor_backend.scene.library import SIDECAR
from editor_backend.store.catalog import Catalog, is_skipped
from editor_backend.store.paths import SUFFIXES, Project, ProjectPath

MAX_FOLDER_FILES = 50_000


class ModelFiles(NamedTuple):
    """The paths of one model's files, without their sidecars.

    `loaded` is the file that the engine loads: the source, or its plain copy. `made` has the
    materials, images and clips, which other models may share. `linked` has the files that the
    source points to.
    """

    source: str
    loaded: str
    prefab: str | None = None
    meshes: tuple[str, ...] = ()
    made: tuple[str, ...] = ()
    linked: tuple[str, ...] = ()

    @property
    def names(self) -> set[str]:
        """The paths that each stand for the whole model."""
        return {self.source, self.loaded, self.prefab or self.source}

    @property
    def all(self) -> set[str]:
        return {*self.names, *self.meshes, *self.made, *self.linked}


async def read_models(catalog: Catalog) -> dict[str, ModelFiles]:
    """The models of the last scan, imported or not, each under all its `names`."""
    uris = await catalog.model_uris()
    meshes: dict[str, list[str]] = {}
    for key, listing in catalog.of_kind("mesh"):
        meshes.setdefault(str((listing.data or {}).get("model")), []).append(key)
    models = {path: ModelFiles(path, path) for path in uris}
    # A plain copy comes last, since its source may still have the sidecar of an earlier import.
    sidecars = [(key, f.data or {}) for key, f in catalog.of_kind("meta")]
    for key, data in sorted(sidecars, key=lambda s: source_of(*s) + SIDECAR != s[0]):
        if (loaded := key.removesuffix(SIDECAR)).lower().endswith(MODELS):
            models.pop(loaded, None)
            model = ModelFiles(source_of(key, data), loaded)
            # A sidecar that was copied along with its model describes the original's files.
            if catalog.with_guid(data.get("id"))[:1] == [key]:
                made = tuple(dict.fromkeys(_made_of(catalog, loaded, data)))
                prefab = _prefab_of(catalog, loaded, data)
                model = ModelFiles(*model[:2], prefab, tuple(meshes.get(data["id"], ())), made)
            models[model.source] = model
    found: dict[str, ModelFiles] = {}
    for source, model in models.items():
        linked = tuple(filter(None, (linked_path(source, uri) for uri in uris.get(source, ()))))
        found |= dict.fromkeys(model.names, model._replace(linked=linked))
    return found


def _prefab_of(catalog: Catalog, model: str, sidecar: Json) -> str | None:
    """The path of the prefab that the model's import made."""
    if RECORD in sidecar:
        return next(iter(catalog.with_guid(dig(sidecar, (RECORD, "prefab", "id")), "prefab")), None)
    # The engine's import keeps no record, but its prefab names the model.
    path, mentioned = posixpath.splitext(model)[0] + SUFFIXES["prefab"], set[str]()
    collect_strings(path in catalog.files and catalog.files[path].data, mentioned)
    return path if sidecar["id"] in mentioned else None


def _made_of(catalog: Catalog, model: str, sidecar: Json) -> Iterator[str]:
    """The paths of the materials, images and clips that the model's import made."""
    for kind in ("materials", "textures", "clips"):
        for item in as_object(dig(sidecar, (RECORD, kind))).values():
            yield from (k.removesuffix(SIDECAR) for k in catalog.with_guid(dig(item, ("id",)))[:1])
        # The engine lists paths from its own root, which may not be the project's.
        for listed in map(str, as_list(dig(sidecar, ("generated", kind)))):
            beside = posixpath.join(posixpath.dirname(model), *listed.split("/")[-2:])
            if beside in catalog.files or beside + SIDECAR in catalog.files:
                yield beside


def with_sidecars(project: Project, path: str) -> list[str]:
    """Those of a file and its sidecars that exist."""
    paths = (path + ending for ending in ("", SIDECAR, LOCAL_SIDECAR))
    return [each for each in paths if os.path.isfile(project.file_of(each))]


def files_to_move(folder: ProjectPath) -> list[str]:
    """Every file in and below a folder. Refuses a folder that isn't ours to move. It blocks."""
    if folder.key == "/" or any(map(is_skipped, folder.key.split("/"))):
        raise Refusal("invalid_request", f"{folder.key} is no folder of assets.")
    keys: list[str] = []
    for parent, folders, names in os.walk(folder.file):
        prefix = folder.key + parent.removeprefix(str(folder.file)).replace(os.sep, "/")
        links = (name for name in (*folders, *names) if os.path.islink(os.path.join(parent, name)))
        if odd := next(filter(is_skipped, folders), None) or next(links, None):
            raise Refusal(
                "invalid_request",
                f"{prefix}/{odd} is a link or a folder of another program. Move it out first.",
            )
        keys += (f"{prefix}/{name}" for name in names)
        if len(keys) > MAX_FOLDER_FILES:
            message = f"{folder.key} holds over {MAX_FOLDER_FILES:,} files, which is the limit."
            raise Refusal("too_large", f"{message} Take one of its folders at a time.")
    if not keys:
        raise Refusal("not_found", f"{folder.key} holds no file.")
    return sorted(keys)


def remove_empty_folders(folder: ProjectPath) -> None:
    for parent, _, _ in os.walk(folder.file, topdown=False):
        if not os.listdir(parent):
            os.rmdir(parent)
