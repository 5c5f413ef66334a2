"""Looks up the other files that ops and scenes name: prefabs and base scenes."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.daemon.editor import Editor
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.jsontext.values import read_object
from editor_backend.scene.model import Scene
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath


async def find_file(editor: Editor, guid_or_path: str, *kinds: str) -> ProjectPath:
    """The catalog is then current for that file, even if the watcher hasn't fired yet."""
    catalog = editor.catalog
    for rescanned in (False, True):
        await catalog.refresh(catalog.with_guid(guid_or_path, *kinds))
        if keys := catalog.with_guid(guid_or_path, *kinds):
            return editor.project.resolve(keys[0])
        if guid_or_path.lower().endswith(".json") or "/" in guid_or_path:
            path = editor.project.resolve(guid_or_path, *kinds)
            await catalog.refresh([path.key])
            if path.key in catalog.files:
                return path
        if not rescanned:
            await catalog.rescan()
    wanted = kinds[0] if len(kinds) == 1 else "asset"
    hint = did_you_mean(guid_or_path, (key for key, _ in catalog.of_kind(*kinds)))
    raise Refusal(
        "not_found",
        f"No {wanted} is {brief(guid_or_path)}.{hint} scan-assets lists them.",
    )


async def prefab_guid(editor: Editor, guid_or_path: str) -> str:
    path = await find_file(editor, guid_or_path, "prefab")
    guid = editor.catalog.files[path.key].guid
    if guid is None:
        read_object((await asyncio.to_thread(atomic.read, path))[0], path.key)
        raise Refusal(
            "invalid_asset", f"{path.key} has no id, so nothing can refer to it. Add one."
        )
    if (listed := editor.catalog.library.prefabs[guid].path) != path.key:
        raise Refusal("invalid_asset", f"{path.key} has the same id as {listed}. Give it its own.")
    return guid


async def scene_at(editor: Editor, path: ProjectPath) -> Scene:
    return editor.workspace.scene if editor.is_live(path) else (await editor.scenes.get(path)).scene


async def base_scenes(
    editor: Editor, header: Json, faults: list[str]
) -> AsyncIterator[tuple[str, Scene]]:
    """The scenes beneath one, nearest first. A cycle or a dangling GUID ends the walk."""
    seen = [header.get("id")]
    while guid := header.get("baseScene"):
        if guid in seen:
            faults.append(f"The base scenes form a cycle through {brief(guid)}.")
            return
        seen.append(guid)
        try:
            path = await find_file(editor, str(guid), "scene")
            scene = await scene_at(editor, path)
        except Refusal as refusal:
            faults.append(f"A base scene can't be loaded. {refusal}")
            return
        yield path.key, scene
        header = scene.header


async def _base_guid(editor: Editor, guid_or_path: str, scene: str | None, header: Json) -> str:
    path = await find_file(editor, guid_or_path, "scene")
    base = (await scene_at(editor, path)).header
    chain = [(path.key, base), *[(key, s.header) async for key, s in base_scenes(editor, base, [])]]
    own = header.get("id")
    if any(key == scene or (own and own in (h.get("id"), h.get("baseScene"))) for key, h in chain):
        raise Refusal(
            "invalid_op", f"{path.key} is or rests on this scene, so that would be a cycle."
        )
    if type(guid := base.get("id")) is not str or not guid:
        raise Refusal("invalid_op", f"{path.key} has no id, so it can't be a base scene. Add one.")
    return guid


async def with_guids(editor: Editor, ops: list[Any], scene: str | None, header: Json) -> list[Any]:
    """The ops with each file that they name replaced by its GUID."""
    guids: dict[tuple[str, str], str] = {}
    resolved = list(ops)
    for index, op in enumerate(ops):
        field = "prefab" if "prefab" in op else "baseScene"
        if not (named := op.get(field)):
            continue
        try:
            if (field, named) not in guids:
                guids[field, named] = await (
                    prefab_guid(editor, named)
                    if field == "prefab"
                    else _base_guid(editor, named, scene, header)
                )
        except Refusal as refusal:
            refusal.details["opIndex"] = index
            raise
        resolved[index] = op | {field: guids[field, named]}
    return resolved
