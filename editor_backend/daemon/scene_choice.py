"""Which scene to open when nobody says, and what an empty one holds."""

import os
from datetime import UTC, datetime

from editor_backend.contract.base import Json
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.workspace import UNTITLED
from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile, read_scene_file
from editor_backend.jsontext.style import new_file
from editor_backend.scene.editing.copying import fresh_copies
from editor_backend.scene.editing.draft import random_guid
from editor_backend.scene.specs import new_header, scaffold_entities
from editor_backend.store.paths import ProjectPath


def default_scene(editor: Editor) -> str | None:
    """None is an untitled scene."""
    workspace = editor.workspace
    last, opened = workspace.last_path, workspace.open
    if editor.wanted_scene:
        return editor.wanted_scene
    if (opened and opened.dirty) or workspace.shelved.get(last or ""):
        if last != UNTITLED:
            return last
        if editor.supervised or editor.relay:
            return None
    guid = opened.file.header.get("id") if opened and opened.path else None
    if opened and guid and set(editor.catalog.with_guid(guid, "scene")) - set(opened.twins):
        return opened.path  # perhaps renamed meanwhile, in which case it is then followed
    for key in (last, "/main.scene.json"):
        if key and key != UNTITLED and os.path.isfile(editor.project.root / key[1:]):
            return key
    return min((key for key, f in editor.catalog.files.items() if f.kind == "scene"), default=None)


async def scene_for_file_route(editor: Editor, named: ProjectPath | None) -> ProjectPath:
    if named:
        return named
    key = default_scene(editor)
    if key is None or not os.path.isfile(editor.project.root / key[1:]):
        await editor.catalog.rescan()
        key = default_scene(editor)
    if key is None:
        raise Refusal("not_found", "The project has no scene. Make one with create-asset.")
    return editor.project.resolve(key, "scene")


async def scaffold(editor: Editor) -> list[Json]:
    """The entities of an empty scene, under fresh GUIDs."""
    if editor.config.scaffold is None:
        return scaffold_entities(random_guid)
    try:
        loaded = await editor.scenes.get(editor.project.resolve(editor.config.scaffold, "scene"))
    except Refusal as refusal:
        cause = str(refusal)
        if refusal.code == "not_found":
            # The usual advice, create-asset, needs the scaffold itself.
            cause = f"{editor.config.scaffold} doesn't exist. Save or copy a scene to that path."
        raise Refusal(refusal.code, f"The scaffold of editor.toml can't be used. {cause}") from None
    entities = fresh_copies(loaded.scene, loaded.scene.ordered(), random_guid)
    return [{key: value for key, value in data.items() if key != "id"} for data in entities]


def new_scene_file(entities: list[Json], guid: str) -> SceneFile:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return read_scene_file(new_file(new_header(guid, now) | {"entities": entities}), UNTITLED)
