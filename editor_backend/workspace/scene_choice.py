"""Which scene to open when nobody says, and what an empty one holds."""

import asyncio
import os
import re
from pathlib import Path

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile, read_scene_file
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import read_object
from editor_backend.scene.drafting.draft import random_guid
from editor_backend.scene.editing.copying import fresh_copies
from editor_backend.scene.editing.specs import SCENE_VERSION, new_header, scaffold_entities
from editor_backend.scene.ids import numbered
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.view import View
from editor_backend.session.document import UNTITLED
from editor_backend.store.disk import Disk
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.workspace import Workspace

# The engine rewrites the traits of a file that claims to be older than this.
_OLDEST_VERSION = 8
_LEADING_VERSION = re.compile(rb'[^{]*\{[^{\[]*"version"\s*:\s*(\d{1,9})\s*,')


def default_scene(workspace: Workspace, *, live: bool = False) -> str | None:
    """The path of the scene to use when a call names none. None is an untitled scene.

    With `live`, the document that was last active comes first, even a prefab or an untitled scene.
    """
    session, disk = workspace.session, workspace.disk
    last_active, last_path = session.last_active, session.last_path
    if workspace.startup.wanted_scene:
        return workspace.startup.wanted_scene
    if live and last_active:
        # One that was renamed meanwhile is then followed.
        holders = disk.catalog.with_guid(last_active.file.header.get("id"), last_active.kind)
        in_use = last_active.dirty or (last_active.path is None and last_active.history)
        if (
            in_use
            or set(holders) - set(last_active.same_id_files)
            or last_active.path in disk.catalog.files
        ):
            return last_active.path
    if any(waiting.name == last_path for waiting in session.waiting()) and (
        live or last_path != UNTITLED
    ):
        return None if last_path == UNTITLED else last_path
    for key in (last_path, "/main.scene.json"):
        if key and key != UNTITLED and os.path.isfile(disk.project.file_of(key)):
            return key
    return min((key for key, f in disk.catalog.files.items() if f.kind == "scene"), default=None)


async def scene_for_file_route(workspace: Workspace) -> ProjectPath:
    """The scene file that a call means when it names none and nothing is open."""
    disk, key = workspace.disk, default_scene(workspace)
    if key is None or not os.path.isfile(disk.project.file_of(key)):
        await disk.catalog.rescan()
        key = default_scene(workspace)
    if key is None:
        raise Refusal("not_found", "The project has no scene. Make one with create-asset.")
    return disk.project.resolve(key, "scene")


async def scaffold(disk: Disk) -> list[Json]:
    """The entities of an empty scene, with numeric ids and fresh GUIDs."""
    return _entities_like(await _configured_scaffold(disk))


async def empty_scene_file(disk: Disk, guid: str) -> SceneFile:
    """A new scene that holds the scaffold.

    A configured scaffold gives its version too, since its prefab instances are written for that.
    """
    model = await _configured_scaffold(disk)
    version = model.header.get("version") if model else None
    if type(version) is not int:
        version = await version_for_new_scene(disk)
    return new_scene_file(_entities_like(model), guid, version)


def new_scene_file(entities: list[Json], guid: str, version: int = SCENE_VERSION) -> SceneFile:
    return read_scene_file(new_file(new_header(guid, version) | {"entities": entities}), UNTITLED)


async def version_for_new_scene(disk: Disk) -> int:
    """The version that the project's engine writes, if that is older than ours.

    A scene of our own version tells nothing about the engine, since we may have written it.
    """
    files = [disk.project.file_of(key) for key, _ in disk.catalog.of_kind("scene")]
    versions = await asyncio.to_thread(lambda: {_version_of(file) for file in files})
    newest = max((v for v in versions if v and v != SCENE_VERSION), default=SCENE_VERSION)
    return min(max(newest, _OLDEST_VERSION), SCENE_VERSION)


def _version_of(file: Path) -> int | None:
    """A scene file's version, or None. A scene may be large, so its start is tried first."""
    try:
        with file.open("rb") as stream:
            start = stream.read(4096)
            if leading := _LEADING_VERSION.match(start):
                return int(leading[1])
            version = read_object(start + stream.read(), file.name).get("version")
    except (OSError, Refusal):
        return None
    return version if type(version) is int else None


async def _configured_scaffold(disk: Disk) -> Scene | None:
    """The scene that `editor.toml` names as the model for new ones, if it names one."""
    if disk.config.scaffold is None:
        return None
    try:
        return (await disk.closed.get(disk.project.resolve(disk.config.scaffold, "scene"))).scene
    except Refusal as refusal:
        cause = refusal.message
        if refusal.code == "not_found":
            # The usual advice, create-asset, needs the scaffold itself.
            cause = f"{disk.config.scaffold} doesn't exist. Save or copy a scene to that path."
        raise Refusal(refusal.code, "The scaffold of editor.toml can't be used. " + cause) from None


def _entities_like(model: Scene | None) -> list[Json]:
    """Copies of the model's entities with fresh GUIDs, or for None the built-in scaffold."""
    if model is None:
        return scaffold_entities(random_guid)
    return numbered(fresh_copies(View(model, Library()), model.ordered(), random_guid))
