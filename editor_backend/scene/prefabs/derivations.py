"""Finds the instance that a derived GUID belongs to, without expanding every instance."""

from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import mark_before, old_engine_steps, root_mark
from editor_backend.scene.prefabs.instances import added_nodes, prefab_guid
from editor_backend.scene.prefabs.members import template


class Derivations:
    def __init__(self, scene: Scene, library: Library) -> None:
        self._scene, self._library = scene, library
        self._roots: dict[int, set[int]] = {}
        self._prefabs: set[str] = set()
        self._steps: set[str] = set()
        for key in scene.instance_keys():
            self.note(key)

    def note(self, key: int) -> None:
        """Call it when an entity changes."""
        entity = self._scene.entities.get(key)
        if not (entity and entity.prefab):
            return
        roots = [(entity.guid, entity.prefab)]
        if b'"children"' in entity.text:
            roots += (
                (str(node.get("guid")), prefab_guid(node)) for node in added_nodes(entity.data)
            )
        for guid, prefab in roots:
            self._roots.setdefault(root_mark(guid), set()).add(key)
            if prefab not in self._prefabs and (made := template(self._library, prefab)):
                self._prefabs.add(prefab)
                self._steps.update(member.steps for member in made.members)
                self._steps.update(old_engine_steps(member.steps) for member in made.members)

    def owners(self, guid: str) -> list[int]:
        """The keys of the instances that may have it."""
        return [key for s in self._steps for key in self._roots.get(mark_before(guid, s), ())]
