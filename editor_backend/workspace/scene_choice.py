"""Which scene to open when nobody says, and what an empty one holds."""

import os

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile, read_scene_file
from editor_backend.jsontext.style import new_file
from editor_backend.scene.editing.copying import fresh_copies
from editor_backend.scene.editing.draft import random_guid
from editor_backend.scene.library import Library
from editor_backend.scene.specs import new_header, scaffold_entities
from editor_backend.scene.view import View
from editor_backend.session.document import UNTITLED
from editor_backend.store.disk import Disk
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.workspace import Workspace


def default_scene(workspace: Workspace, *, live: bool = False) -> str | None:
    """None is an untitled scene. Only for a `live` one may it be that, or a prefab, by choice."""
    session, disk = workspace.session, workspace.disk
    chosen, last = session.chosen, session.last_path
    if workspace.startup.wanted_scene:
        return workspace.startup.wanted_scene
    if live and chosen:
        # One that was renamed meanwhile is then followed.
        holders = disk.catalog.with_guid(chosen.file.header.get("id"), chosen.kind)
        in_use = chosen.dirty or (chosen.path is None and chosen.history)
        if in_use or set(holders) - set(chosen.twins) or chosen.path in disk.catalog.files:
            return chosen.path
    if any(waiting.name == last for waiting in session.waiting()) and (live or last != UNTITLED):
        return None if last == UNTITLED else last
    for key in (last, "/main.scene.json"):
        if key and key != UNTITLED and os.path.isfile(disk.project.root / key[1:]):
            return key
    return min((key for key, f in disk.catalog.files.items() if f.kind == "scene"), default=None)


async def scene_for_file_route(workspace: Workspace) -> ProjectPath:
    disk, key = workspace.disk, default_scene(workspace)
    if key is None or not os.path.isfile(disk.project.root / key[1:]):
        await disk.catalog.rescan()
        key = default_scene(workspace)
    if key is None:
        raise Refusal("not_found", "The project has no scene. Make one with create-asset.")
    return disk.project.resolve(key, "scene")


async def scaffold(disk: Disk) -> list[Json]:
    """The entities of an empty scene, under fresh GUIDs."""
    if disk.config.scaffold is None:
        return scaffold_entities(random_guid)
    try:
        loaded = await disk.closed.get(disk.project.resolve(disk.config.scaffold, "scene"))
    except Refusal as refusal:
        cause = str(refusal)
        if refusal.code == "not_found":
            # The usual advice, create-asset, needs the scaffold itself.
            cause = f"{disk.config.scaffold} doesn't exist. Save or copy a scene to that path."
        raise Refusal(refusal.code, f"The scaffold of editor.toml can't be used. {cause}") from None
    entities = fresh_copies(View(loaded.scene, Library()), loaded.scene.ordered(), random_guid)
    return [{key: value for key, value in data.items() if key != "id"} for data in entities]


def new_scene_file(entities: list[Json], guid: str) -> SceneFile:
    return read_scene_file(new_file(new_header(guid) | {"entities": entities}), UNTITLED)
