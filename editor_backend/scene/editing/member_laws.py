"""Holds the building laws among the members of an instance, as in a small scene of their own."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, same
from editor_backend.scene.building.interiors import interior_entities
from editor_backend.scene.building_rules import upkeep
from editor_backend.scene.building_rules.change import BuildingChange, Merging
from editor_backend.scene.drafting.adding import add_entity
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefab_editing import additions
from editor_backend.scene.prefabs.nesting import nested_prefabs
from editor_backend.scene.view import Target, View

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
    new, keys = draft.current(old), dict[str, int]()
    before, after = (
        interior_entities(draft, one, [of.member for of in draft.members(one)], keys, posed=False)
        for one in (old, new)
    )
    scene = Scene(None, before)
    if not (inverse := scene.apply(scene.patch_to(scene.header, after))):
        return
    change = BuildingChange(View(scene, draft.library), inverse, draft.new_guid, merging)
    upkeep.bring_along(change)
    if breach := next(upkeep.newly_broken(change, upkeep.affected(change)), None):
        raise Refusal("invalid_op", f"In {new.title}, {upkeep.spell(change, breach)}")
    made: dict[str, Target] = {}

    def target_of(guid: str) -> Target:
        if guid.startswith("child "):
            return draft.scene.entities[int(guid.removeprefix("child "))]
        instance = draft.current(new)
        members: dict[str, Target] = {f"#{of.member.path}": of for of in draft.members(instance)}
        return made.get(guid) or members.get(guid, instance)

    brought = change.brought().entities
    for key, entity in brought.items():
        if entity and key not in scene.entities:
            parent = target_of(str(entity.parent))
            traits = {name: v for name, v in entity.data["traits"].items() if name != ATTRIBUTES}
            added = add_entity(draft, entity.name, traits, additions.stand_in(parent))
            made[entity.guid] = additions.settle(draft, added, parent)
    for key, entity in brought.items():
        if entity and (was := scene.entities.get(key)):
            if entity.parent != was.parent:
                raise Refusal(
                    "invalid_op",
                    f"'{was.name}' would have to go into another wall, which a member of "
                    f"{new.title} can't. Edit the prefab, or detach the instance first.",
                )
            for trait, fields in _differences(was.data["traits"], entity.data["traits"]):
                draft.store_trait(target_of(was.guid), trait, fields)
    for key in (key for key, entity in brought.items() if not entity):
        if (gone := target_of(scene.entities[key].guid)) != draft.current(new):
            draft.remove(gone)


def _differences(old: Json, new: Json) -> Iterator[tuple[str, Json]]:
    for trait in (name for name in new if name != ATTRIBUTES):
        was, now = as_object(old.get(trait)), as_object(new[trait])
        fields = {name: now.get(name, ABSENT) for name in was | now}
        if changed := {k: v for k, v in fields.items() if not same(was.get(k, ABSENT), v)}:
            yield trait, changed
