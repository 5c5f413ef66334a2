"""Merges two versions of a document, or a change into a document that has moved on."""

from collections.abc import Callable, Collection, Iterable, Mapping

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import Pointer, or_null, same
from editor_backend.scene.entity import PARENT
from editor_backend.scene.merging.conflicts import HEADER, Conflict, value_at
from editor_backend.scene.merging.entities import merge_entity, merge_header
from editor_backend.scene.merging.fields import BUILT_IN, Defaults, header_value, merge_values
from editor_backend.scene.merging.mix import Mix, Place
from editor_backend.scene.merging.numbering import number_entities
from editor_backend.scene.merging.placement import Frames, pose_places
from editor_backend.scene.merging.repair import repair
from editor_backend.scene.merging.sides import Change, Side
from editor_backend.scene.model import Scene

# Holds further laws on a finished mix. Those of buildings are in a layer above this one.
Laws = Callable[[Mix], None] | None


def merge(
    base: Scene,
    live: Scene,
    disk: Scene,
    doubtful: Collection[int] = (),
    defaults: Defaults = BUILT_IN,
    laws: Laws = None,
) -> tuple[Scene, list[Conflict]]:
    """Merges three whole versions, which share keys (see `align`). At a conflict `live` stays.

    The result is a layer over `live`, and holds until that changes.
    """
    mix = Mix(Side(base), Side(live), Side(disk), live.layered(), whole=True, defaults=defaults)
    merge_header(mix)
    for key in (*disk.entities, *(base.entities.keys() - disk.entities.keys())):
        was = base.entities.get(key)
        if disk.entities.get(key) is not was or (was and type(was.parent) is int):
            merge_entity(mix, key, doubtful=key in doubtful)
    finish(mix, laws)
    return mix.scene, sorted(mix.conflicts(), key=lambda conflict: (conflict.key, conflict.pointer))


def merge_change(
    live: Scene,
    layer: Scene,
    change: Change,
    *,
    overwrite: bool,
    guard_references: bool,
    barred: Mapping[int, str],
    defaults: Defaults,
    laws: Laws = None,
) -> Mix:
    """Merges a change into `layer`, a layer over `live`. It costs what the change does.

    `barred` gives the reasons why some of its keys must be left out.
    """
    renumbered = any(
        was and was.stored_id and (now := live.entities.get(key)) and now.stored_id != was.stored_id
        for key, was in change.base.entities.items()
    )
    base, theirs = Side(live, change.base, renumbered), Side(live, change.wanted, renumbered)
    mix = Mix(base, Side(live), theirs, layer, False, overwrite, guard_references, defaults)
    for key in change.keys:
        if key in barred:
            mix.take_back(key, (), barred[key])
        elif key == HEADER:
            merge_header(mix)
        else:
            merge_entity(mix, key)
    finish(mix, laws)
    return mix


def finish(mix: Mix, laws: Laws = None) -> None:
    repair(mix)
    number_entities(mix)
    if laws:
        laws(mix)


def merge_fields(
    key: int, was: Json, mine: Json, theirs: Json, defaults: Defaults = BUILT_IN
) -> tuple[Json, list[Pointer]]:
    """Merges JSON that has no entities, such as an asset. At each conflict `mine` stays."""
    return merge_values(key, *(header_value(side, defaults) for side in (was, mine, theirs)))


def still_open(
    earlier: Iterable[Conflict], new: list[Conflict], live: Scene, disk: Scene
) -> list[Conflict]:
    """The conflicts after a further change of the file, which settles some of the earlier ones."""
    conflicts = {conflict.id: conflict for conflict in new}
    for conflict in earlier:
        theirs = or_null(value_at(disk, conflict.key, conflict.pointer))
        agreed = same(theirs, or_null(value_at(live, conflict.key, conflict.pointer)))
        taken_back = not same(theirs, conflict.disk) and same(theirs, conflict.base)
        if agreed or taken_back:
            conflicts.pop(conflict.id, None)
        else:
            conflicts[conflict.id] = msgspec.structs.replace(conflict, disk=theirs)
    return list(conflicts.values())


def take_disk(live: Scene, disk: Scene, conflicts: Iterable[Conflict]) -> Scene:
    """`live` with the file's side of these conflicts, and whatever that side needs."""
    return take_side(live, Side(disk), [(conflict.key, conflict.pointer) for conflict in conflicts])


def take_side(live: Scene, theirs: Side, places: Iterable[Place]) -> Scene:
    """A layer over `live` that has another whole version's values at these places."""
    mix = Mix(Side(live), Side(live), theirs, live.layered(), whole=True, overwrite=True)
    for key, pointer in places:
        mix.take(key, PARENT if _is_pose_under_another_parent(mix, key, pointer) else pointer)
    finish(mix)
    return mix.scene


def _is_pose_under_another_parent(mix: Mix, key: int, pointer: Pointer) -> bool:
    """One of the sides may have given the entity another parent since its pose conflicted."""
    entity, mine, theirs = mix.get(key), mix.parent(key), mix.theirs.parent(key)
    if entity is None or mine is None or theirs is None or mine == theirs:
        return False
    in_pose = any(pointer[: len(at)] == at for at in pose_places(entity.data))
    return in_pose and not Frames(mix.live, mine, mix.theirs, theirs).are_equal()
