"""The laws that the result of every merge must keep, and how a mix is made to keep them.

Each side is sound by itself, but together they may make a duplicate, an orphan or a cycle. A law
looks at what the merge touched, never at the whole scene. Where it is broken, the law takes their
change back with `Mix.take_back`, which is a conflict. With `overwrite` it first tries to make room
for their change. A fault that a side has by itself is left as it is.

To hold a further law on every kind of merge, add it to `LAWS`.
"""

from collections.abc import Callable, Iterator

from editor_backend.errors import coded
from editor_backend.jsontext.values import Pointer, differences, encode, or_null
from editor_backend.scene.entity import PARENT, Entity, same_data
from editor_backend.scene.merging.forms import parts_of_form
from editor_backend.scene.merging.mix import Mix
from editor_backend.scene.merging.sides import ROOT, Dangling
from editor_backend.scene.prefabs.instances import held_guids


def repair(mix: Mix) -> None:
    """Applies the laws until none changes anything. Each repair is made once, so that ends."""
    writes = -1
    while writes != mix.writes:
        writes = mix.writes
        for law in LAWS:
            law(mix)


def _make_room(mix: Mix, key: int, pointer: Pointer) -> bool:
    """Takes more of their version, if that is known and is to win."""
    return mix.overwrite and mix.whole and mix.take(key, pointer)


def parts_go_with_their_form(mix: Mix) -> None:
    """An instance that stays an instance doesn't also get its detached parts, nor the reverse."""
    for key in [key for key, pointer in mix.reasons if not pointer]:
        kept, theirs = mix.get(key), mix.theirs.get(key)
        if not (kept and theirs) or kept.prefab == theirs.prefab:
            continue
        for side in (mix.live, mix.theirs):
            for part in parts_of_form(mix.base.scene, side.scene, key):
                differs = not same_data(mix.live.get(part), mix.theirs.get(part))
                if differs and part not in mix.taken_back:
                    reason = f"It goes with the change of {kept.title}."
                    mix.take_back(part, (), coded("goes_with", reason, name=kept.name))


def guids_are_unique(mix: Mix) -> None:
    for key in list(mix.touched):
        new, live = mix.get(key), mix.live.get(key)
        if not (new and new.guid) or (live and live.guid == new.guid):
            continue
        for other in [other for other in mix.scene.by_guid[new.guid] if other != key]:
            twin = mix.theirs.get(other)
            if mix.whole and twin and twin.guid == new.guid:
                continue
            if not _make_room(mix, other, ()):
                mix.take_back(
                    key, (), coded("guid_taken_since", "Another entity has its GUID now.")
                )
                break


def parents_exist(mix: Mix) -> None:
    """What they put under an entity that is gone is left out: its pose has no meaning elsewhere."""
    queue = list(mix.new_parents)
    for key in queue:
        parent = mix.new_parents.get(key, ROOT)
        if isinstance(parent, Dangling):
            if mix.whole:
                continue
        elif parent == ROOT or parent in mix.scene.entities:
            continue
        elif _make_room(mix, parent, ()):
            queue.append(parent)
            continue
        reason = coded("parent_removed", "Its parent was removed since.")
        mix.take_back(key, PARENT if mix.live.get(key) else (), reason)


def children_keep_their_parent(mix: Mix) -> None:
    """With `overwrite`, removing an entity takes along what was built under it."""
    queue = [key for key in mix.touched if not mix.get(key)]
    for key in queue:
        removed = None if mix.get(key) else mix.live.get(key)
        if not (removed and (children := _stranded(mix, removed))):
            continue
        reason = coded("has_child", f"{children[0].title} is under it.", name=children[0].name)
        if not mix.overwrite or any(child.key in mix.taken_back for child in children):
            mix.take_back(key, (), reason)
            if isinstance(above := mix.live.parent(key), int):
                queue.append(above)
            continue
        mix.conflict(key, (), reason)
        mix.entangled = True
        for child in children:
            doomed = [child]
            for entity in doomed:
                elsewhere = mix.theirs.parent(entity.key) not in (None, mix.live.parent(entity.key))
                if not (elsewhere and _make_room(mix, entity.key, PARENT)):
                    mix.put(entity.key, None)
                    doomed += _stranded(mix, entity)


def _stranded(mix: Mix, parent: Entity) -> list[Entity]:
    """The live children that are still under it, but for those that their file has as orphans."""
    keys = mix.live.scene.child_keys(parent)
    under = (key for key in keys if key in mix.scene.entities and key not in mix.new_parents)
    return mix.live.scene.ordered(
        key for key in under if not (mix.whole and isinstance(mix.theirs.parent(key), Dangling))
    )


def no_cycles(mix: Mix) -> None:
    """Only an entity that both sides have, and that they moved, can close a cycle."""
    # The keys that are known to lead up to no cycle.
    clear: set[int] = set()
    for key in list(mix.new_parents):
        if key not in mix.new_parents or not mix.live.get(key):
            continue
        above = {key: None}
        parent = mix.parent(key)
        while isinstance(parent, int) and parent not in above and parent not in clear:
            above[parent] = None
            parent = mix.parent(parent)
        if parent != key:
            if parent not in above:
                clear.update(above)
            continue
        moved_by_us = [other for other in above if mix.theirs.parent(other) != mix.parent(other)]
        if mix.whole and not moved_by_us:
            continue
        clear.clear()
        known = (other for other in moved_by_us if mix.theirs.get(other))
        if not any(_make_room(mix, other, PARENT) for other in known):
            below = mix.scene.entities[list(above)[:2][-1]]
            reason = coded("closes_cycle", f"{below.title} is under it now.", name=below.name)
            mix.take_back(key, PARENT, reason)


def live_references_hold(mix: Mix) -> None:
    """They removed what the live side has begun to refer to."""
    if not (mix.whole or mix.guard_references):
        return
    for key in list(mix.touched):
        for guid in _lost_guids(mix, mix.live.get(key)):
            referrers = [
                other
                for other in mix.scene.by_mention[guid]
                if _mentions(mix.live.get(other), guid)
                and not (mix.whole and _mentions(mix.theirs.get(other), guid))
            ]
            if not referrers:
                continue
            first = mix.scene.ordered(referrers)[0]
            reason = coded("referred_to", f"{first.title} refers to it.", name=first.name)
            if mix.overwrite:
                mix.conflict(key, (), reason)
            else:
                mix.take_back(key, (), reason)


def their_references_hold(mix: Mix) -> None:
    """They have begun to refer to what the live side removed, or to what had to be left out."""
    lacking = mix.theirs.scene.entities if mix.whole else [key for key, _ in mix.reasons]
    for key in [key for key in lacking if mix.get(key) is not mix.theirs.get(key)]:
        target = mix.theirs.get(key)
        for guid in _lost_guids(mix, target):
            for referrer in list(mix.scene.by_mention[guid]):
                if _mentions(mix.live.get(referrer), guid) or mix.scene.by_guid[guid]:
                    continue
                if _make_room(mix, key, ()):
                    break
                reason = coded("referent_removed", "What it refers to was removed since.")
                for pointer in _places_naming(mix, referrer, guid):
                    mix.take_back(referrer, pointer, reason)


def _lost_guids(mix: Mix, entity: Entity | None) -> Iterator[str]:
    """The GUIDs that a side's entity holds, and that nothing in the mix has."""
    now = entity and mix.get(entity.key)
    if entity and not (now and now.guid == entity.guid):
        held = held_guids(entity.data) if entity.prefab and not now else ()
        yield from (guid for guid in (entity.guid, *held) if guid and not mix.scene.by_guid[guid])


def _mentions(entity: Entity | None, guid: str) -> bool:
    return bool(entity and guid in entity.mentions)


def _places_naming(mix: Mix, key: int, guid: str) -> list[Pointer]:
    live, now = mix.live.get(key), mix.get(key)
    if not (live and now):
        return [()]
    changes, named = differences(live.data, now.data), encode(guid)
    return [at for at, _, value in changes if named in encode([at, or_null(value)])]


LAWS: tuple[Callable[[Mix], None], ...] = (
    parts_go_with_their_form,
    guids_are_unique,
    parents_exist,
    children_keep_their_parent,
    no_cycles,
    live_references_hold,
    their_references_hold,
)
