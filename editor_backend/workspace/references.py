"""Looks up the other files that ops and scenes name: prefabs and base scenes."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded, did_you_mean
from editor_backend.jsontext.values import read_object
from editor_backend.scene.view import View
from editor_backend.session.proposal import Proposal
from editor_backend.store import atomic
from editor_backend.store.disk import Disk
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.new_files import find_unwritten
from editor_backend.workspace.subjects import Subject, subject_at
from editor_backend.workspace.workspace import Workspace


async def find_file(disk: Disk, guid_or_path: str, *kinds: str) -> ProjectPath:
    """Finds a file by GUID or path.

    It refreshes the catalog for that file, since the watcher may not have fired yet.
    """
    catalog = disk.catalog
    for rescanned in (False, True):
        await catalog.refresh(catalog.with_guid(guid_or_path, *kinds))
        if keys := catalog.with_guid(guid_or_path, *kinds):
            return disk.project.resolve(keys[0])
        if guid_or_path.lower().endswith(".json") or "/" in guid_or_path:
            path = disk.project.resolve(guid_or_path, *kinds)
            await catalog.refresh([path.key])
            if path.key in catalog.files:
                return path
        if not rescanned:
            await catalog.rescan()
    wanted = kinds[0] if len(kinds) == 1 else "asset"
    hint = did_you_mean(guid_or_path, (key for key, _ in catalog.of_kind(*kinds)))
    raise Refusal(
        "not_found",
        coded(
            "asset_missing",
            f"No {wanted} is {brief(guid_or_path)}.{hint} scan-assets lists them.",
            kind=wanted,
        ),
    )


async def prefab_guid(subject: Subject, guid_or_path: str) -> str:
    """The GUID by which instances name a prefab. Refuses one with no id of its own."""
    disk = subject.workspace.disk
    new = find_unwritten(subject.workspace, subject.proposal, guid_or_path)
    if new and new.kind == "prefab":
        return str(Subject(subject.workspace, new, subject.proposal).scene.header["id"])
    path = await find_file(disk, guid_or_path, "prefab")
    guid = disk.catalog.files[path.key].guid
    if guid is None:
        read_object((await asyncio.to_thread(atomic.read, path))[0], path.key)
        raise Refusal(
            "invalid_asset", f"{path.key} has no id, so nothing can refer to it. Add one."
        )
    if (listed := disk.catalog.with_guid(guid)[0]) != path.key:
        raise Refusal("invalid_asset", f"{path.key} has the same id as {listed}. Give it its own.")
    return guid


async def base_scenes(
    workspace: Workspace, header: Json, faults: list[str], proposal: Proposal | None = None
) -> AsyncIterator[Subject]:
    """The scenes beneath one, nearest first. A cycle or a dangling GUID ends the walk."""
    seen = [header.get("id")]
    while guid := header.get("baseScene"):
        if guid in seen:
            faults.append(f"The base scenes form a cycle through {brief(guid)}.")
            return
        seen.append(guid)
        try:
            path = await find_file(workspace.disk, str(guid), "scene")
            base = await subject_at(workspace, path, proposal)
        except Refusal as refusal:
            faults.append("A base scene can't be loaded. " + refusal.message)
            return
        yield base
        header = base.scene.header


async def with_bases(subject: Subject, faults: list[str]) -> list[View]:
    """Views of the scene and then of its base scenes. They are valid until the next await."""
    bases = base_scenes(subject.workspace, subject.scene.header, faults, subject.proposal)
    subjects = [subject, *[base async for base in bases]]
    return [View(each.scene, subject.library) for each in subjects]


async def _base_guid(subject: Subject, guid_or_path: str) -> str:
    """The GUID of a scene that is to become the base scene. Refuses one that would make a cycle."""
    workspace = subject.workspace
    path = await find_file(workspace.disk, guid_or_path, "scene")
    base = await subject_at(workspace, path)
    chain = [base, *[below async for below in base_scenes(workspace, base.scene.header, [])]]
    own = subject.scene.header.get("id")
    for link in chain:
        ids = link.scene.header.get("id"), link.scene.header.get("baseScene")
        if link.document.path == subject.document.path or (own and own in ids):
            raise Refusal(
                "invalid_op", f"{path.key} is or rests on this scene, so that would be a cycle."
            )
    if type(guid := base.scene.header.get("id")) is not str or not guid:
        raise Refusal("invalid_op", f"{path.key} has no id, so it can't be a base scene. Add one.")
    return guid


async def with_guids(subject: Subject, ops: list[Any]) -> list[Any]:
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
                    prefab_guid(subject, named) if field == "prefab" else _base_guid(subject, named)
                )
        except Refusal as refusal:
            refusal.details["opIndex"] = index
            raise
        resolved[index] = op | {field: guids[field, named]}
    return resolved
