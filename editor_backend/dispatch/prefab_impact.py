"""Says what an edit of a prefab means for the files that use it."""

import asyncio
import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice

from editor_backend.contract.base import Json
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal, brief, coded
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.members import expand
from editor_backend.scene.prefabs.nesting import changed_instances, holders_of
from editor_backend.scene.prefabs.rows import prefab_data
from editor_backend.scene.reading.prefab_impact import broken_by_prefab_change, masking
from editor_backend.scene.reading.tracks import is_animated
from editor_backend.session.document import Document
from editor_backend.workspace.subjects import subject_at
from editor_backend.workspace.usages import files_naming

MAX_NAMED_FILES = 20


async def warn_of_prefab_impact(
    route: Route, document: Document, patch: Patch, own: Patch | None = None
) -> None:
    """Names the files whose overrides, tracks or references a patch of a prefab breaks.

    `own` is what the same call does to the route's document.
    """
    scene = route.scene_of(document)
    if document.kind != "prefab" or not patch:
        return
    edited, before = scene.layered(), route.library
    edited.apply(patch)
    after = before.with_prefab(changed := Prefab(document.name, prefab_data(edited)))
    holders = holders_of(before, {changed.guid})
    await _warn_of_masking(route, holders, before, after, own)
    if not _may_break(scene, patch, before):
        return
    named = 0
    for key in await _files_naming(route, holders):
        with contextlib.suppress(Refusal):
            path = route.workspace.disk.project.resolve(key)
            user = (await subject_at(route.workspace, path, route.proposal)).scene.snapshot()
            if own and path.key == route.document.path:
                (user := user.layered()).apply(own)
            if lost := await asyncio.to_thread(list, broken_by_prefab_change(user, before, after)):
                warning = f"{path.key} relies on what this changes in {document.name}. " + lost[0]
                if more := len(lost) - 1:
                    words = f" validate-scene lists it and {more:,} more."
                    warning += coded("and_more_faults", words, count=more)
                route.command.warnings.append(warning)
                named += 1
        if named == MAX_NAMED_FILES:
            route.command.warnings.append(
                coded("more_faults", "There may be more. validate-scene lists a file's own.")
            )
            return


async def _warn_of_masking(
    route: Route, holders: set[str], before: Library, after: Library, own: Patch | None
) -> None:
    """Warns of instances whose overrides hide what the edit changes in their prefab.

    Every step of a drag comes here, so it reads no files: closed scenes are left out.
    """
    scenes = {}
    for document in route.workspace.session.documents.values():
        if document.open and document.kind == "scene":
            scenes[document.name] = route.scene_of(document).snapshot()
            if own and document is route.document:
                scenes[document.name] = scenes[document.name].layered()
                scenes[document.name].apply(own)

    def search() -> Iterator[str]:
        users: dict[str, Iterable[Json]] = {one.path: one.rows for one in after.prefabs.values()}
        for path, scene in scenes.items():
            users[path] = (entity.data for entity in changed_instances(scene, before, after))
        for path, entries in users.items():
            if found := [
                (e.get("name"), field) for e, field in masking(entries, holders, before, after)
            ]:
                name, field = found[0]
                said = f"{brief(name)} in {path} overrides {field}, so it won't show this change."
                yield f"{said} Nor will {len(found) - 1:,} more there." if found[1:] else said

    route.command.warnings += await asyncio.to_thread(list, islice(search(), MAX_NAMED_FILES))


def _may_break(prefab: Scene, patch: Patch, library: Library) -> bool:
    """Whether a patch removes, moves or renames something that other files may rely on."""
    for key, new in patch.entities.items():
        if (old := prefab.entities.get(key)) is None:
            continue
        if new is None or old.parent != new.parent or {*old.trait_names} - {*new.trait_names}:
            return True
        if old.name != new.name and is_animated(library):
            return True
        if old.prefab and _shape_of(old, library) != _shape_of(new, library):
            return True
    return False


def _shape_of(row: Entity, library: Library) -> list[object]:
    """The members of a nested instance: their addresses, names and traits, without any values."""
    return [(m.steps, m.address.key, m.name, list(m.traits)) for m in expand(row.data, library)]


async def _files_naming(route: Route, guids: set[str]) -> list[str]:
    """The scenes and prefabs in the session, and the other ones whose text has one of the GUIDs."""
    documents = route.workspace.session.documents.values()
    held = {document.path for document in documents if document.path and not document.is_asset}
    return sorted(held.union(await files_naming(route.workspace.disk, guids, apart_from=held)))
