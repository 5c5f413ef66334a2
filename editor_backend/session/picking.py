"""Cherry-picks a change: merges some of its keys into a document that has moved on since.

Accepting a proposal and reverting an old entry are both this. It costs what the change does.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from editor_backend.scene.editing.merge_laws import BuildingLaws, building_needs
from editor_backend.scene.entity import Link
from editor_backend.scene.merging.conflicts import HEADER, Conflict
from editor_backend.scene.merging.fields import BUILT_IN, Defaults
from editor_backend.scene.merging.forms import parts_of_form
from editor_backend.scene.merging.merge import merge_change
from editor_backend.scene.merging.sides import Change, links_of
from editor_backend.scene.model import Patch, Scene

__all__ = ["Change", "Picked", "pick"]


@dataclass(frozen=True)
class Picked:
    """The outcome of a cherry-pick. `layer` is the document with `patch` applied."""

    layer: Scene
    patch: Patch
    # The keys that were chosen, with those that they need.
    keys: set[int]
    conflicts: list[Conflict]
    # Of those, the ones whose change is not wholly in the patch.
    left_out: set[int]
    # Whether the outcome for some entity depended on other entities.
    entangled: bool
    # The keys that were changed only because a building's laws ask for it.
    brought: frozenset[int] = frozenset()


def pick(
    scene: Scene,
    change: Change,
    keys: Collection[int] | None = None,
    *,
    overwrite: bool = False,
    guard_references: bool = False,
    barred: Mapping[int, str] | None = None,
    defaults: Defaults = BUILT_IN,
    laws: BuildingLaws | None = None,
) -> Picked:
    """Merges the change's `keys`, and those that they need, into a layer over the scene.

    At a conflict the scene's value stays, or with `overwrite` the change's wins. Either way the
    result keeps the laws in `merging.repair`, and any `laws` of buildings.

    With `guard_references`, a reference to an entity is in the way of removing it. `barred` gives
    the reasons of conflicts that the caller knows of, which can't be overwritten.
    """
    if laws:
        laws = replace(laws, as_made=Patch(change.base.entities | change.wanted.entities))
    if len(change.base.entities) > len(change.wanted.entities):
        change = change.only(change.keys)
    whole, chosen = change, set(change.keys if keys is None else keys)
    while True:
        if keys is not None:
            chosen = _with_needs(scene, whole, chosen)
            change = whole.only(key for key in whole.keys if key in chosen)
        left_behind = set(whole.keys) - chosen
        layer = scene.layered()
        with layer.transaction() as inverse:
            mix = merge_change(
                scene,
                layer,
                change,
                overwrite=overwrite,
                guard_references=guard_references,
                barred=barred or {},
                defaults=defaults,
                laws=laws.without(left_behind) if laws and left_behind else laws,
            )
        if not (laws and (needed := building_needs(mix, whole, chosen, left_behind))):
            break
        chosen |= needed
    conflicts = mix.conflicts()
    left_out = mix.taken_back if overwrite else {conflict.key for conflict in conflicts}
    patch, brought = layer.changes_since(inverse), frozenset(mix.brought)
    return Picked(layer, patch, chosen, conflicts, left_out & chosen, mix.entangled, brought)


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
    """Adds to the chosen keys those without which they would be orphans, or point at nothing."""
    base, wanted = change.base.entities, change.wanted.entities
    # For each GUID or id: the key that brings it, the key that frees it, and those that leave it.
    bringing = {link: k for k in wanted for link in links_of(wanted[k]) - links_of(base[k])}
    freeing = {link: k for k in wanted for link in links_of(base[k]) - links_of(wanted[k])}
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
        for link in links_of(old) - links_of(new):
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
