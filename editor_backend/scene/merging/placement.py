"""An entity's parent and its local pose, which only mean something together.

A merge has no prefabs at hand, since git merges one file at a time. So it knows an instance's pose
only as far as the instance overrides it, and what it can't work out is a conflict.
"""

from collections.abc import Iterator
from functools import reduce

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, Pointer, as_object, dig, object_at, place, same
from editor_backend.scene.entity import PARENT, Entity
from editor_backend.scene.merging.fields import forget
from editor_backend.scene.merging.sides import ROOT, Dangling, Referent, Side
from editor_backend.scene.poses import changed_fields, local_at
from editor_backend.scene.prefabs.instances import MARKER, added_nodes, prefab_guid
from editor_backend.scene.transforms import IDENTITY, Matrix, close, compose, multiply, pose_of

TRANSFORM = ("traits", "Transform")


def pose_places(data: Json) -> list[Pointer]:
    """Where an entity's own pose may be stored, weakest first."""
    if not prefab_guid(data):
        return [TRANSFORM]
    root = as_object(dig(data, ("traits", MARKER))).get("localId", 1)
    return [TRANSFORM, ("overrides", str(root), "Transform"), ("members", "/", *TRANSFORM)]


def stated_pose(data: Json) -> Json:
    """A plain entity's whole pose, or the fields that an instance overrides."""
    if not prefab_guid(data):
        return pose_of(as_object(data.get("traits")))
    return {k: v for at in pose_places(data) for k, v in as_object(dig(data, at)).items()}


def copy_pose(source: Json, data: Json) -> None:
    for pointer in pose_places(source):
        if (pose := dig(source, pointer)) is ABSENT:
            forget(data, pointer)
        else:
            place(data, pointer, pose)


def copy_placement(source: Json, data: Json) -> None:
    copy_pose(source, data)
    place(data, PARENT, dig(source, PARENT))


class Frames:
    """The spaces of two parents, each in its own version, from their nearest common ancestor."""

    def __init__(self, old_side: Side, old: Referent, new_side: Side, new: Referent) -> None:
        chains = _chain(old_side, old), _chain(new_side, new)
        while all(chains) and chains[0][-1] == chains[1][-1]:
            chains[0].pop()
            chains[1].pop()
        self._old, self._new = _matrix(old_side, chains[0]), _matrix(new_side, chains[1])

    def are_equal(self) -> bool:
        """Whether a local pose means the same under both, as after grouping at the origin."""
        return bool(self._old and self._new and close(self._old, self._new, 1e-9))

    def carried_over(self, was: Entity, posed: Entity, reparented: Entity) -> Json | None:
        """The Transform that keeps the world pose of `posed` under the new parent.

        There is one only if the other side changed nothing but the parent: it kept the world pose.
        """
        if not (self._old and self._new) or was.prefab or posed.prefab or reparented.prefab:
            return None
        before, moved, kept = (stated_pose(entity.data) for entity in (was, posed, reparented))
        if not close(multiply(self._old, compose(before)), multiply(self._new, compose(kept))):
            return None
        world = multiply(self._old, compose(moved))
        try:
            local = local_at(self._new, kept, world)
        except Refusal:
            return None  # the new parent has no size
        if not close(multiply(self._new, compose(local)), world):
            return None  # it would take a shear
        return object_at(reparented.data, TRANSFORM) | changed_fields(kept, local)


def _chain(side: Side, start: Referent) -> list[Referent]:
    """A parent and its ancestors, nearest first."""
    chain: dict[Referent, None] = {}
    at: Referent | None = start
    while at is not None and at != ROOT and at not in chain:
        chain[at] = None
        at = None if isinstance(at, Dangling) else side.parent(at)
    return list(chain)


def _matrix(side: Side, chain: list[Referent]) -> Matrix | None:
    matrices = []
    for key in reversed(chain):
        entity = None if isinstance(key, Dangling) else side.get(key)
        if entity is None or entity.prefab:
            return None
        matrices.append(compose(stated_pose(entity.data)))
    return reduce(multiply, matrices, IDENTITY)


# The members of an instance


def members_conflict(was: Json, one: Json, other: Json) -> bool:
    """Whether one side gave a member another parent, and the other side placed it under the old."""
    return _moved_against(was, one, other) or _moved_against(was, other, one)


def _moved_against(was: Json, mover: Json, other: Json) -> bool:
    moved = _differing(_member_parents(was), _member_parents(mover))
    moved &= _differing(_member_parents(mover), _member_parents(other))
    posed = _differing(_member_poses(was), _member_poses(other))
    # Two ways of naming a member can't be told apart without the prefab.
    if any(a == b or a[0] != b[0] for a in moved for b in posed):
        return True
    before, after = dict(_added_parents(was)), dict(_added_parents(mover))
    if any(before[child] != after[child] for child in before.keys() & after.keys()):
        nodes = [list(added_nodes(data)) for data in (was, mover, other)]
        return not same(nodes[2], nodes[0]) and not same(nodes[2], nodes[1])
    return False


def _differing(one: dict[Pointer, object], other: dict[Pointer, object]) -> set[Pointer]:
    return {name for name in one | other if not same(one.get(name), other.get(name))}


def _member_parents(entry: Json) -> dict[Pointer, object]:
    found: dict[Pointer, object] = {}
    for row, parent in as_object(entry.get("moved")).items():
        found["overrides", row] = parent
    for chain, slot in as_object(entry.get("nestedStructure")).items():
        for row, parent in as_object(dig(slot, ("moved",))).items():
            found["nestedOverrides", chain, row] = parent
    for path, parent in as_object(entry.get("templateMoved")).items():
        found["templateMoved", path] = parent
    for key, row in as_object(entry.get("members")).items():
        found["members", key] = as_object(row).get("parent")
    return found


def _member_poses(entry: Json) -> dict[Pointer, object]:
    places: list[Pointer] = [("overrides", row) for row in as_object(entry.get("overrides"))]
    for chain, rows in as_object(entry.get("nestedOverrides")).items():
        places += [("nestedOverrides", chain, row) for row in as_object(rows)]
    found: dict[Pointer, object] = {at: as_object(dig(entry, at)).get("Transform") for at in places}
    for key, row in as_object(entry.get("members")).items():
        found["members", key] = as_object(dig(row, ("traits",))).get("Transform")
    for own in pose_places(entry):
        found.pop(own[:2], None)
    return found


def _added_parents(entry: Json) -> Iterator[tuple[object, str]]:
    """Each child that an instance adds, with the list that holds it or its topmost ancestor."""
    rows = as_object(entry.get("members"))
    lists = {f"members{key}": {"added": as_object(row).get("own")} for key, row in rows.items()}
    lists |= {name: {name: entry.get(name)} for name in ("added", "children")}
    for name, holder in lists.items():
        for node in added_nodes(holder):
            if identity := node.get("guid") or node.get("key"):
                yield str(identity), name
