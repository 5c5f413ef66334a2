"""Holds the building laws among the members of an instance, as in a small scene of their own."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, same
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.building.interiors import interior_entities
from editor_backend.scene.building_rules import upkeep
from editor_backend.scene.building_rules.change import BuildingChange, Merging
from editor_backend.scene.drafting.adding import add_entity
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefab_editing import additions
from editor_backend.scene.prefab_editing.added_children import fold
from editor_backend.scene.prefabs.nesting import nested_prefabs
from editor_backend.scene.view import MemberOf, Target, View

# Without one of these, members can break no law.
_STRUCTURE = ("Wall", "Level")


def edited_buildings(view: View, inverse: Patch) -> Iterator[Entity]:
    """The instances, as they were, that a change edited and that have walls or Levels."""
    for key, old in list(inverse.entities.items()):
        new = old and old.prefab and view.scene.entities.get(key)
        if not (old and new and new.prefab == old.prefab and new.text != old.text):
            continue
        if b'"Wall"' in old.text + new.text or _has_structure(view.library, old.prefab):
            yield old


def _has_structure(library: Library, guid: str) -> bool:
    if (_has_structure, guid) not in library.derived:
        prefabs = filter(None, map(library.prefabs.get, {guid, *nested_prefabs(library, guid)}))
        traits = (as_object(row.get("traits")) for prefab in prefabs for row in prefab.rows)
        library.derived[_has_structure, guid] = any(t in own for own in traits for t in _STRUCTURE)
    return bool(library.derived[_has_structure, guid])


def keep_members_lawful(draft: Draft, old: Entity, merging: Merging | None = None) -> None:
    """Brings along what must follow the edit of an instance, or refuses it."""
    interior = Interior(draft, old)
    scene = interior.scene
    if not (inverse := interior.catch_up()):
        return
    change = BuildingChange(View(scene, draft.library), inverse, draft.new_guid, merging)
    upkeep.bring_along(change)
    if breach := next(upkeep.newly_broken(change, upkeep.affected(change)), None):
        raise Refusal(
            "invalid_op", f"In {draft.current(old).title}, " + upkeep.spell(change, breach)
        )
    interior.write_back(scene.apply(change.brought()))


class Interior:
    """An instance's members as plain entities in `scene`, where the rules can work on them."""

    def __init__(self, draft: Draft, instance: Entity) -> None:
        self._draft, self._instance = draft, instance
        self._keys: dict[str, int] = {}
        self._added: dict[str, Target] = {}
        self.scene = Scene(None, self._entities(instance))

    def _entities(self, instance: Entity) -> list[Entity]:
        members = [of.member for of in self._draft.members(instance)]
        return interior_entities(self._draft, instance, members, self._keys, posed=False)

    def catch_up(self) -> Patch:
        """Makes `scene` show the instance as the draft now has it, and returns the way back."""
        entities = self._entities(self._draft.current(self._instance))
        return self.scene.apply(self.scene.patch_to(self.scene.header, entities))

    def entity_for(self, target: Target) -> Entity:
        path = target.member.path if isinstance(target, MemberOf) else ""
        return self.scene.entities[self._keys[f"#{path}"]]

    def target_for(self, guid: str) -> Target:
        draft = self._draft
        if guid.startswith("child "):
            return draft.scene.entities[int(guid.removeprefix("child "))]
        if guid in self._added:
            return draft.current(self._added[guid])
        instance = draft.current(self._instance)
        return next(
            (of for of in draft.members(instance) if f"#{of.member.path}" == guid), instance
        )

    def write_back(self, inverse: Patch) -> None:
        """Stores in the instance what has changed in `scene`. `inverse` is the way back from that.

        A member can't get another parent. So it stays under the old one, where it stands as before,
        and a parent that was removed stays as a plain group.
        """
        versions = [(old, self.scene.entities.get(key)) for key, old in inverse.entities.items()]
        for added in self.scene.top_down([new for old, new in versions if new and not old]):
            self._add(added)
        groups = set()
        for old, new in versions:
            if old and new:
                self._update(old, new)
                groups.add(old.parent)
        for gone in (old for old, new in versions if old and not new):
            target = self.target_for(gone.guid)
            if gone.guid in groups or gone.guid == "#":
                for trait in ELEMENT_NAMES.intersection(gone.trait_names):
                    self._draft.remove_trait(self._draft.current(target), trait)
            elif target != self._draft.current(self._instance):
                self._draft.remove(target)

    def _add(self, entity: Entity) -> None:
        parent = self.target_for(str(entity.parent))
        traits = {name: v for name, v in entity.data["traits"].items() if name != ATTRIBUTES}
        added = add_entity(self._draft, entity.name, traits, additions.owner_of(parent))
        # A plain entity under the instance would be outside it, and meet none of its walls.
        is_inside = parent.key == self._instance.key
        self._added[entity.guid] = fold(self._draft, added, parent) if is_inside else added

    def _update(self, old: Entity, new: Entity) -> None:
        is_handed_over = new.parent != old.parent
        if is_handed_over and {"Door", "Window"}.intersection(new.trait_names):
            raise Refusal(
                "invalid_op",
                f"'{old.name}' would have to go into another wall, which a member of "
                f"{self._instance.title} can't. Edit the prefab, or detach the instance first.",
            )
        for trait, fields in _differences(old.data["traits"], new.data["traits"]):
            if not (is_handed_over and trait == "Transform"):
                self._draft.store_trait(self.target_for(old.guid), trait, fields)


def _differences(old: Json, new: Json) -> Iterator[tuple[str, Json]]:
    for trait in (name for name in new if name != ATTRIBUTES):
        was, now = as_object(old.get(trait)), as_object(new[trait])
        fields = {name: now.get(name, ABSENT) for name in was | now}
        if changed := {k: v for k, v in fields.items() if not same(was.get(k, ABSENT), v)}:
            yield trait, changed
