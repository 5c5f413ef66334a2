"""One scene or prefab before and after an edit, and what became of each entity in it."""

from functools import cached_property

from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.members import expand
from editor_backend.scene.prefabs.nesting import changed_instances
from editor_backend.scene.view import MemberOf, Target, View


def may_reshape(scene: Scene, patch: Patch) -> bool:
    """A quick test. False means that the patch renames, moves and removes nothing."""
    for key, new in patch.entities.items():
        old = scene.entities.get(key)
        if old and (new is None or new.prefab or _place(old) != _place(new)):
            return True
    return False


def _place(entity: Entity) -> tuple[object, ...]:
    return entity.name, entity.parent, entity.guid, entity.prefab


def _member_places(instance: Entity, library: Library) -> list[tuple[str, ...]]:
    return [(m.path, m.name, m.steps, m.pin) for m in expand(instance.data, library)]


class SceneChange:
    """Leaves `scene` as it is. The patch is empty for a scene that only sees a prefab change."""

    def __init__(
        self, name: str, scene: Scene, patch: Patch, before: Library, after: Library
    ) -> None:
        self.name, self._patch = name, patch
        self.then, self.now = View(scene, before), View(scene.layered(), after)
        self.now.scene.apply(patch)

    @cached_property
    def reshaped(self) -> list[Entity]:
        """The entities that were renamed, moved or removed, or whose members may have been.

        They are as they were before the edit.
        """
        then = self.then
        found = {e.key: e for e in changed_instances(then.scene, then.library, self.now.library)}
        for key, new in self._patch.entities.items():
            old = then.scene.entities.get(key)
            if old and key not in found and self._differs(old, new):
                found[key] = old
        return list(found.values())

    def _differs(self, old: Entity, new: Entity | None) -> bool:
        if new is None or _place(old) != _place(new):
            return True
        if not old.prefab:
            return False
        return _member_places(old, self.then.library) != _member_places(new, self.now.library)

    def counterpart(self, old: Target) -> Target | None:
        """What an entity or member is after the edit, or None if it was removed."""
        return self._in_same_place(old) or self._edited_by_guid.get(old.guid) or self._namesake(old)

    def _in_same_place(self, old: Target) -> Target | None:
        entity = self.now.scene.entities.get(old.key)
        if entity is None or isinstance(old, Entity):
            return entity
        return _same_member(self.now, entity, old)

    @cached_property
    def _edited_by_guid(self) -> dict[str, Target]:
        """An entity that becomes a member usually keeps its GUID, and so does the reverse."""
        found: dict[str, Target] = {}
        for entity in filter(None, self._patch.entities.values()):
            found |= {
                target.guid: target for target in self.now.with_members(entity) if target.guid
            }
        return found

    def _namesake(self, old: Target) -> Target | None:
        """The new member that stands in for it, in a file that can't keep a member's GUID."""
        if not self._gains_members:
            return None
        names, top = [old.name], self.then.parent(old)
        # Climbs to the nearest ancestor that is still there. The limit ends a parent cycle.
        while top and not self._in_same_place(top) and len(names) < 100:
            names.append(top.name)
            top = self.then.parent(top)
        found = top and self._in_same_place(top)
        for name in reversed(names):
            if found is None or (isinstance(found, Entity) and not found.prefab):
                return None
            alike = [child for child in self.now.children(found) if child.name == name]
            found = alike[0] if len(alike) == 1 else None
        if not isinstance(found, MemberOf):
            return None
        instance = self.then.scene.entities.get(found.key)
        return None if instance and _same_member(self.then, instance, found) else found

    @cached_property
    def _gains_members(self) -> bool:
        return any(entity and entity.prefab for entity in self._patch.entities.values())


def _same_member(view: View, instance: Entity, wanted: MemberOf) -> MemberOf | None:
    """The member of `instance` that comes from the same row of the same prefab."""
    if not instance.prefab:
        return None
    inside = view.expansion(instance)
    member = inside.present.get(wanted.member.path)
    if member is None or member.address.key != wanted.member.address.key:
        return None
    return MemberOf(instance, inside, member)
