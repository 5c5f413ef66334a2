"""Holds the building laws on the result of a merge: an accept, a revert, or a file's changes.

What must follow the merged change does. Where a law is still broken, the change is taken back
there, which is a conflict.
"""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count, product
from uuid import UUID

from editor_backend.errors import Refusal, coded
from editor_backend.jsontext.values import dig, same
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.index import is_indexed, last_library
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building_rules import upkeep
from editor_backend.scene.building_rules.change import BuildingChange, Merging, concerns_buildings
from editor_backend.scene.building_rules.covers import COVERS
from editor_backend.scene.building_rules.merged_covers import merge_cover_outlines
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.member_laws import edited_buildings, keep_members_lawful
from editor_backend.scene.entity import same_entity
from editor_backend.scene.library import Library
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.merging.merge import finish
from editor_backend.scene.merging.mix import Mix
from editor_backend.scene.merging.sides import Change, Side
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.view import View

_BREAKS_BUILDING = coded("breaks_building", "It would break a building.")
_ENDS = ("traits", "Wall", "start"), ("traits", "Wall", "end")


@dataclass(frozen=True)
class BuildingLaws:
    """Give it to a merge as its `laws`.

    `is_unseen` tells whether an entity may have changed since the merged change was made, and
    is None if none has. Unless it `insists`, a change that breaks a law is left in, so that a
    proposal can show it. `as_made` has the change's entities, and those that they were fitted to,
    as its author left them.
    """

    library: Library | None = None
    is_unseen: Callable[[int], bool] | None = lambda key: True
    insists: bool = True
    as_made: Patch = field(default_factory=Patch)

    def without(self, left_behind: Container[int]) -> "BuildingLaws":
        """For a part of a change. What is left behind is not as the change's author saw it."""
        was = self.is_unseen
        return replace(self, is_unseen=lambda key: key in left_behind or bool(was and was(key)))

    def __call__(self, mix: Mix) -> None:
        if not (is_unseen := self.is_unseen):
            return  # the result is just what the change's author made
        library = self.library or last_library(mix.live.scene)
        merge_cover_outlines(mix)
        while True:
            view, inverse = View(mix.scene, library), _way_back(mix)
            brought, culprits = _follow(mix, view, inverse, is_unseen, self.as_made)
            if not (culprits and self.insists):
                break
            for key, reason in culprits.items():
                mix.take_back(key, (), reason)
            finish(mix)
        mix.needs.update(brought.entities)
        mix.scene.apply(brought)
        mix.brought, mix.entangled = set(brought.entities), mix.entangled or bool(brought)


def _follow(
    mix: Mix, view: View, inverse: Patch, is_unseen: Callable[[int], bool], as_made: Patch
) -> tuple[Patch, dict[int, str]]:
    """What must follow, and the keys that can't be merged, each with the reason."""
    if mix.whole and not _differs_from_theirs(mix):
        return Patch(), {}
    new_guid = _repeatable_guids(mix.scene, inverse)
    brought, culprits = Patch(), dict[int, str]()
    if concerns_buildings(view, inverse):
        mix.scene.reserve(mix.theirs.scene.next_key if mix.whole else 0, 0)
        change = BuildingChange(view, inverse, new_guid, _merging(mix, view, is_unseen, as_made))
        merged = {key for key in inverse.entities if not _is_only_renumbered(mix, key)}
        try:
            upkeep.bring_along(change)
        except Refusal as refusal:
            return brought, dict.fromkeys(_building_keys(change, merged), refusal.message)
        brought = change.brought()
        for breach in (*_breaches(change), *_overruled(mix, brought), *_half_moved(mix)):
            mix.needs.update((breach.key, *breach.others))
            if breach.key not in culprits:
                reason = _BREAKS_BUILDING + " " + upkeep.spell(change, breach)
                culprits |= dict.fromkeys(_blamed(change, merged, breach), reason)
    layer = mix.scene.layered()
    layer.apply(brought)
    for old in edited_buildings(view, inverse):
        if same_entity(mix.get(old.key), mix.theirs.get(old.key)):
            continue  # only one side has edited it
        try:
            with layer.transaction():
                draft = Draft(layer, view.library, new_guid)
                keep_members_lawful(draft, old, Merging(lambda _: True))
        except Refusal as refusal:
            culprits[old.key] = refusal.message
    written = Patch({key: mix.get(key) for key in layer.own_keys()}, mix.scene.header)
    return layer.changes_since(written), culprits


def _merging(mix: Mix, view: View, is_unseen: Callable[[int], bool], as_made: Patch) -> Merging:
    if not mix.whole:
        made = Side(mix.live.scene, as_made).scene
        return Merging(is_unseen, as_made=Neighbourhood(View(made, view.library)))
    theirs = Neighbourhood(View(mix.theirs.scene, view.library))
    return Merging(lambda key: not same_entity(mix.get(key), mix.theirs.get(key)), theirs, theirs)


def keep_laws_after_choice(scene: Scene, inverse: Patch, file: Scene | None) -> None:
    """For a scene in which conflicts were just settled for the other side, which is `file`."""
    view = View(scene, last_library(scene))
    if not concerns_buildings(view, inverse):
        return
    theirs = Neighbourhood(View(file, view.library)) if file else None

    def is_unseen(key: int) -> bool:
        return not (file and same_entity(scene.entities.get(key), file.entities.get(key)))

    guids = _repeatable_guids(scene, inverse)
    change = BuildingChange(view, inverse, guids, Merging(is_unseen, theirs, theirs))
    upkeep.bring_along(change)
    if breach := next(_breaches(change), None):
        raise Refusal(
            "invalid_op",
            "Taking that side would break a building. "
            + upkeep.spell(change, breach)
            + " Mend that first, settle the conflicts together, or keep the live side.",
        )
    scene.apply(change.brought())


def building_needs(mix: Mix, whole: Change, chosen: set[int], left_behind: set[int]) -> set[int]:
    """What a part of a change needs of the rest: where that has what must follow, it is taken."""
    base, wanted = whole.base.entities, whole.wanted.entities
    needed = mix.needs & left_behind
    made = filter(None, (mix.get(key) for key in mix.brought if not mix.live.get(key)))
    walled = {wall.parent for wall in made}
    # An opening goes with the new ends of the wall that it is in, and of one that it leaves.
    placed = (side[key] for key in chosen if key != HEADER for side in (base, wanted))
    hosts = {e.parent for e in placed if e and {"Door", "Window", "WallMount"} & {*e.trait_names}}
    for key in left_behind - {HEADER}:
        old, new = base[key], wanted[key]
        if new and "Wall" in new.trait_names:
            is_moved = old and not all(same(dig(old.data, at), dig(new.data, at)) for at in _ENDS)
            if (new.guid in hosts and is_moved) or (not old and new.parent in walled):
                needed.add(key)
    return needed


def _way_back(mix: Mix) -> Patch:
    was = {key: mix.live.get(key) for key in mix.touched}
    return Patch({key: old for key, old in was.items() if not same_entity(old, mix.get(key))})


def _is_only_renumbered(mix: Mix, key: int) -> bool:
    old, new = mix.live.get(key), mix.get(key)
    return bool(old and new and same(old.data | {"id": 0}, new.data | {"id": 0}))


def _differs_from_theirs(mix: Mix) -> bool:
    """A file's buildings that meet no other change are taken as they are."""
    for one, other in ((mix.scene, mix.theirs.scene), (mix.theirs.scene, mix.scene)):
        for key, entity in one.entities.items():
            may_build = is_indexed(entity) or entity.prefab
            if may_build and not same_entity(entity, other.entities.get(key)):
                return True
    return False


def _repeatable_guids(scene: Scene, inverse: Patch) -> Callable[[], str]:
    """The same merge gives the same GUIDs, so that what a proposal shows is what gets accepted."""

    def guids() -> Iterator[str]:
        sides = (scene.entities.get(key) or old for key, old in inverse.entities.items())
        seed = sha256(" ".join(sorted(entity.guid for entity in sides if entity)).encode())
        for number in count():
            digest = sha256(seed.digest() + str(number).encode()).digest()
            guid = str(UUID(bytes=digest[:16], version=4))
            if not (scene.by_guid[guid] or (scene.beneath and scene.beneath.by_guid[guid])):
                yield guid

    return guids().__next__


def _breaches(change: BuildingChange) -> Iterator[Breach]:
    """An opening that comes whole with its wall, as it was elsewhere, is taken faults and all."""
    for breach in upkeep.newly_broken(change, upkeep.affected(change)):
        is_new = (key not in change.then.scene.entities for key in (breach.key, *breach.others))
        if not (breach.others and all(is_new)) or breach in change.obstacles:
            yield breach


def _overruled(mix: Mix, brought: Patch) -> Iterator[Breach]:
    """At a conflict the live side stays, so nothing may be brought along there."""
    for key, pointer in mix.reasons:
        if key in brought.entities and (key in mix.taken_back or not mix.overwrite):
            was, new = (e.data if e else {} for e in (mix.get(key), brought.entities[key]))
            if not same(dig(was, pointer), dig(new, pointer)):
                yield Breach("conflict", key, "it would have to follow, but is in conflict")


def _half_moved(mix: Mix) -> Iterator[Breach]:
    """A wall that has a conflict at one end, and so would get one end from each side."""
    for key in {key for key, pointer in mix.reasons if pointer in _ENDS}:
        versions = filter(None, (mix.get(key), mix.live.get(key), mix.theirs.get(key)))
        merged, *sides = [[dig(entity.data, at) for at in _ENDS] for entity in versions] or [[]]
        if merged and merged not in sides:
            yield Breach("conflict", key, "both sides have moved it")


def _building_keys(change: BuildingChange, merged: set[int]) -> list[int]:
    holders = change.given.index.ancestor_frames, change.then.index.ancestor_frames
    return [
        key
        for key in sorted(merged)
        if _elements(change, key) or any(key in known for known in holders)
    ]


def _elements(change: BuildingChange, key: int) -> list[Element]:
    return [
        e for around in (change.then, change.given) for e in around.elements(key) if e.is_complete
    ]


def _blamed(change: BuildingChange, merged: set[int], breach: Breach) -> list[int]:
    """An opening that is at fault goes back alone. Walls and rooms go with all that they touch."""
    scenes = (change.then.scene, change.given.scene)
    if (
        breach.law.startswith("opening")
        and breach.key in merged
        and not (merged.intersection(breach.others))
    ):
        return [breach.key]
    found, queue = dict[int, None](), [breach.key, *breach.others]
    for key in queue:
        if key in merged:
            found[key] = None
        for element, around in product(_elements(change, key), (change.then, change.given)):
            near = (
                e.key for trait in ("Zone", "Wall", *COVERS) for e in around.near(element, trait)
            )
            linked = (*near, *element.kind.dependants(element, around))
            queue += {k for k in linked if k in merged and k not in found and k not in queue}
    if found:
        return list(found)
    above = (
        a.key for s in scenes for k in queue if k in s.entities for a in s.ancestors(s.entities[k])
    )
    return [key for key in above if key in merged] or _building_keys(change, merged)
