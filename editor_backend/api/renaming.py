"""Changes the name that is stored inside a prefab or an asset, as `move-file` does with `name`."""

from typing import TYPE_CHECKING

from editor_backend.errors import Refusal, brief
from editor_backend.formats.codecs import read_file
from editor_backend.jsontext.values import place
from editor_backend.scene.entity import ATTRIBUTES, Entity, instance_name
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.instances import added_nodes, prefab_guid
from editor_backend.store.paths import SCENE_KINDS, WRITABLE, ProjectPath
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.usages import read_usages
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.exchange.plan import ImportPlan


async def users_of_root_name(workspace: Workspace, path: ProjectPath) -> list[str]:
    """The documents in which an instance of this prefab has no name but that of its root.

    The engine writes such instances. Renaming the root would rename them in the game, where tracks
    and code find them by name.
    """
    listing = workspace.disk.catalog.files.get(path.key)
    if path.kind != "prefab" or not (listing and listing.guid):
        return []
    usages, guid, found = await read_usages(workspace), listing.guid, []
    for user in sorted(usages.users_of([path.key])):
        is_untitled = not user.path.startswith("/")
        if not is_untitled and usages.kinds.get(user.path) not in SCENE_KINDS:
            continue
        try:
            spelling = "" if is_untitled else user.path
            scene = (await find_subject(workspace, spelling, user.proposal or None)).scene
        except Refusal:
            found.append(str(user))  # it can't be read, so it may have one
            continue
        holders = (scene.entities[key].data for key in scene.by_mention[guid])
        entries = (entry for data in holders for entry in (data, *added_nodes(data)))
        # The engine doesn't read an entry's own `name`.
        if any(prefab_guid(e) == guid and not instance_name(e | {"name": None}) for e in entries):
            found.append(str(user))
    return found


def rename_content(
    plan: "ImportPlan", path: ProjectPath, name: str, root_name_users: list[str]
) -> list[str]:
    """Puts the renamed file into the plan, and returns warnings.

    A file that holds no name goes by its file name, and gets none. A prefab's root follows if it
    was named after the prefab, unless `root_name_users` need it as it is.
    """
    if path.kind not in WRITABLE:
        return []
    file = read_file(path.kind, plan.read(path.key), path.key)
    patch = Patch(header=file.header | {"name": name} if "name" in file.header else None)
    old_name, warnings = str(file.header.get("name") or path.stem), []
    root = next((e for e in file if e.stored_id == file.header.get("rootLocalId")), None)
    if root and not root.prefab and root.name != name and root.name.lower() == old_name.lower():
        if root_name_users:
            warnings.append(
                f"The prefab's topmost entity is still named {brief(root.name)}, because an "
                f"instance in {root_name_users[0]} takes its name from that."
            )
        else:
            patch.entities[root.key] = _named(root, name)
    if patch:
        before = Patch({entity.key: entity for entity in file if entity.key in patch.entities})
        plan.put(path.key, file.patched(patch, before).text())
    return warnings


def _named(entity: Entity, name: str) -> Entity:
    data = entity.data
    place(data, ("traits", ATTRIBUTES, "name"), name)
    return entity.with_data(data | {"name": name})
