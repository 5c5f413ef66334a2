"""Carries a change over to content that has moved on since: a three-way merge over its keys.

Accepting a proposal and reverting an old entry are both this. It costs what the change does.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import ABSENT, Pointer, dig, or_null, place
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, Link, same_data, same_entity
from editor_backend.scene.merging.conflicts import HEADER, trait_and_field
from editor_backend.scene.merging.forms import forms_clash, parts_of_form
from editor_backend.scene.merging.merge import merge_fields
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.identity import free_local_id, is_prefab


class Change(NamedTuple):
    """Some keys as they were, and as they are wanted. The header counts if both have one."""

    base: Patch
    wanted: Patch

    @property
    def keys(self) -> list[int]:
        return [HEADER] * (self.wanted.header is not None) + list(self.wanted.entities)


class Clash(NamedTuple):
    """A place where other work is in the change's way. An empty pointer is the whole entity."""

    key: int
    pointer: Pointer
    reason: str

    def describe(self, scene: Scene, change: Change) -> Json:
        entities = [side.entities.get(self.key) for side in (change.base, scene, change.wanted)]
        documents = [entity.data if entity else ABSENT for entity in entities]
        if self.key == HEADER:
            documents = [change.base.header, scene.header, change.wanted.header]
        values = (or_null(dig(data, self.pointer)) for data in documents)
        named = entities[1] or entities[2] or entities[0]
        return {
            "guid": named.guid or None if named else None,
            "name": named.name if named else None,
            **trait_and_field(self.pointer),
            **dict(zip(("base", "live", "wanted"), values, strict=True)),
            "reason": self.reason,
        }


class Picked(NamedTuple):
    """`layer` is the content with `patch` applied, and `keys` those taken from the change."""

    layer: Scene
    patch: Patch
    keys: set[int]
    clashes: list[Clash]


def pick(
    scene: Scene,
    change: Change,
    keys: Collection[int] | None = None,
    *,
    overwrite: bool = False,
    guard_references: bool = False,
    barred: Mapping[int, str] | None = None,
    doubtful: Mapping[int, str] | None = None,
) -> Picked:
    """Takes `keys` and what they need. At a clash the content stays, or with `overwrite` yields.

    Either way the result has no new orphan, cycle or duplicate GUID. With `guard_references`, a
    reference to an entity is in the way of removing it. `barred` and `doubtful` give the reasons
    of clashes that the caller knows of, and only the second kind can be overwritten.
    """
    chosen = set(change.keys) if keys is None else _with_needs(scene, change, set(keys))
    layer, barred, doubtful = scene.layered(), barred or {}, doubtful or {}
    with layer.transaction() as inverse:
        picker = _Picker(scene, layer, change, overwrite, guard_references)
        ordered = [key for key in change.keys if key in chosen]
        for key in ordered:
            if reason := barred.get(key) or doubtful.get(key):
                picker.clash(key, (), reason)
            if not reason or (overwrite and key not in barred):
                picker.merge(key)
        picker.mend([key for key in ordered if key != HEADER])
    return Picked(layer, layer.changes_since(inverse), chosen, list(picker.clashes.values()))


def _links(entity: Entity | None) -> set[Link]:
    return {link for link in (entity.guid, entity.stored_id) if link} if entity else set()


def _parts(scene: Scene, change: Change) -> dict[int, list[int]]:
    """For each entity that becomes an instance or stops being one, the keys that go with that."""
    base, wanted = change.base.entities, change.wanted.entities
    keys = [k for k, new in wanted.items() if new and (old := base[k]) and old.prefab != new.prefab]
    if not keys:
        return {}
    before, after = scene.layered(), scene.layered()
    before.apply(Patch(dict(base)))
    after.apply(Patch(dict(wanted)))
    return {key: parts_of_form(before, after, key) for key in keys}


def _with_needs(scene: Scene, change: Change, chosen: set[int]) -> set[int]:
    base, wanted = change.base.entities, change.wanted.entities
    # For each GUID or id: the key that brings it, the key that frees it, and those that leave it.
    bringing = {link: k for k in wanted for link in _links(wanted[k]) - _links(base[k])}
    freeing = {link: k for k in wanted for link in _links(base[k]) - _links(wanted[k])}
    leaving: dict[Link, list[int]] = {}
    moved: set[int] = set()
    for key, old in base.items():
        if old and not ((new := wanted[key]) and new.parent == old.parent):
            leaving.setdefault(old.parent, []).append(key)
            moved.add(key)
    whole = scene.layered()
    whole.apply(Patch(dict(wanted)))
    parts = _parts(scene, change)
    wholes = {part: key for key in parts for part in parts[key]}

    def needs(key: int) -> Iterator[int | None]:
        old, new = base[key], wanted[key]
        yield from (wholes.get(key), *parts.get(key, ()))
        if new:
            yield from map(bringing.get, (new.parent, *new.mentions))
            yield freeing.get(new.guid)
            if not old and change.wanted.header and "rootLocalId" in change.wanted.header:
                yield HEADER  # a prefab counts its rows there
            if key in moved:
                yield from _crossed_moves(scene, whole, key, moved)
        for link in _links(old) - _links(new):
            yield from leaving.get(link, ())

    queue = list(chosen)
    for key in queue:
        for needed in needs(key) if key != HEADER else ():
            if needed is not None and needed not in chosen:
                chosen.add(needed)
                queue.append(needed)
    return chosen


def _crossed_moves(scene: Scene, whole: Scene, key: int, moved: set[int]) -> Iterator[int]:
    """The moves above an entity's new place, if without them it would go below itself."""
    above, now = list(whole.ancestors(whole.entities[key])), scene.entities.get(key)
    present = (scene.entities.get(ancestor.key) for ancestor in above)
    if now and any(other and scene.is_within(other, now) for other in present):
        yield from (ancestor.key for ancestor in above if ancestor.key in moved)


class _Picker:
    def __init__(
        self, scene: Scene, layer: Scene, change: Change, overwrite: bool, guard_references: bool
    ) -> None:
        self.scene, self.layer, self.change = scene, layer, change
        self.overwrite, self.guard_references = overwrite, guard_references
        self.clashes: dict[tuple[int, Pointer], Clash] = {}

    def clash(self, key: int, pointer: Pointer, reason: str) -> None:
        self.clashes.setdefault((key, pointer), Clash(key, pointer, reason))

    def merge(self, key: int) -> None:
        base, wanted = self.change
        if key == HEADER:
            now = self.scene.header
            self.layer.set_header(self.fields(key, base.header or {}, now, wanted.header or {}))
        else:
            entities = base.entities[key], self.scene.entities.get(key), wanted.entities[key]
            self.layer.put(key, self.entity(key, *entities))

    def entity(
        self, key: int, was: Entity | None, now: Entity | None, wanted: Entity | None
    ) -> Entity | None:
        if same_entity(was, now):
            return wanted
        if same_data(now, wanted):
            return now
        if was and now and wanted and forms_clash(was, now, wanted):
            if now.prefab != was.prefab:
                self.clash(key, (), "It was detached, or given another prefab, since.")
                return now  # its parts have changed too, so the old form can't be put back
        elif now and wanted:
            merged = self.fields(key, was.data if was else {}, now.data, wanted.data)
            return now.with_data(merged)
        if not same_data(was, now):
            self.clash(key, (), "It was changed since." if now else "It was removed since.")
        return wanted if self.overwrite or same_data(was, now) else now

    def fields(self, key: int, was: Json, now: Json, wanted: Json) -> Json:
        merged, pointers = merge_fields(
            key, was, *((wanted, now) if self.overwrite else (now, wanted))
        )
        for pointer in pointers:
            # An entity's outer name only mirrors the real one.
            if pointer != ("name",) or not any(p[-2:] == (ATTRIBUTES, "name") for p in pointers):
                self.clash(key, pointer, "It was changed since.")
        return dict(merged)

    def mend(self, keys: list[int]) -> None:
        """A repair only takes something back or away, so the rounds come to an end."""
        self.keep_parts(keys)
        self.renumber(keys)
        checks = self.free_guid, self.keep_dependants, self.find_parent, self.break_cycle
        while any([check(key) for check in checks for key in keys]):  # noqa: C419
            pass

    def keep_parts(self, keys: list[int]) -> None:
        for key, parts in _parts(self.scene, self.change).items():
            new, wanted = self.layer.entities.get(key), self.change.wanted.entities[key]
            if new and wanted and new.prefab != wanted.prefab:
                for part in set(parts).intersection(keys):
                    self.clash(part, (), f"It goes with the change of {new.title}.")
                    self.layer.put(part, self.scene.entities.get(part))

    def set_parent(self, entity: Entity, link: object) -> None:
        data = entity.data
        place(data, PARENT, link)
        self.layer.put(entity.key, entity.with_data(data))

    def renumber(self, keys: list[int]) -> None:
        """An entity that arrives with a numeric id which was given out meanwhile gets another."""
        layer, own = self.layer, set(keys)
        for key in keys:
            new = layer.entities.get(key)
            if not (new and new.stored_id) or key in self.scene.entities:
                continue
            if len(layer.by_stored_id[new.stored_id]) > 1:
                number = free_local_id(layer) if is_prefab(layer.header) else layer.free_stored_id()
                if number and "nextLocalId" in layer.header:
                    layer.set_header(layer.header | {"nextLocalId": number + 1})
                layer.put(key, new.with_data(new.data | {"id": number}))
                for child in layer.ordered(own.intersection(layer.by_parent[new.stored_id])):
                    self.set_parent(child, number)

    def free_guid(self, key: int) -> bool:
        now, new = self.scene.entities.get(key), self.layer.entities.get(key)
        if not new or (now and now.guid == new.guid) or len(self.layer.by_guid[new.guid]) < 2:
            return False
        self.clash(key, (), "Another entity has its GUID now.")
        self.layer.put(key, now)
        return True

    def keep_dependants(self, key: int) -> bool:
        layer, now, new = self.layer, self.scene.entities.get(key), self.layer.entities.get(key)
        lost = [link for link in _links(now) - _links(new) if not layer.linked(link)]
        children = [layer.entities[k] for link in lost for k in layer.by_parent[link]]
        if new:
            for child in children:
                self.set_parent(child, new.guid or new.stored_id)
            return False
        guarded = self.guard_references and now and now.guid in lost
        referrers = layer.ordered(layer.by_mention[now.guid]) if guarded and now else []
        if not (dependants := children + referrers):
            return False
        self.clash(key, (), f"{dependants[0].title} {'is under' if children else 'refers to'} it.")
        if not self.overwrite:
            layer.put(key, now)
            return True
        for doomed in [entity for child in children for entity in layer.subtree(child)]:
            layer.put(doomed.key, None)
        return bool(children)

    def find_parent(self, key: int) -> bool:
        now, new = self.scene.entities.get(key), self.layer.entities.get(key)
        if not (new and new.parent) or self.layer.parent_of(new):
            return False
        if now and now.parent == new.parent:
            return False
        self.clash(key, PARENT if now else (), "Its parent was removed since.")
        if now:
            self.set_parent(new, dig(now.data, PARENT))
        elif self.overwrite and "rootLocalId" not in self.layer.header:
            self.set_parent(new, "")
        else:
            self.layer.put(key, None)
        return True

    def break_cycle(self, key: int) -> bool:
        layer, now, new = self.layer, self.scene.entities.get(key), self.layer.entities.get(key)
        if not (now and new) or now.parent == new.parent:
            return False
        parent, former = layer.parent_of(new), self.scene.parent_of(now)
        if not parent or (former and former.key == parent.key) or not layer.is_within(parent, new):
            return False
        self.clash(key, PARENT, f"{parent.title} is under it now.")
        self.set_parent(new, dig(now.data, PARENT))
        return True
