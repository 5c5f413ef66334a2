"""Combines the three versions of one entity, or of the header."""

from editor_backend.contract.base import Json
from editor_backend.contract.conflicts import BOTH_CHANGED
from editor_backend.errors import coded
from editor_backend.jsontext.values import (
    Pointer,
    as_object,
    differences,
    dig,
    place,
    same,
)
from editor_backend.scene.entity import PARENT, Entity, same_data
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.merging.fields import Value, entity_value, header_value, merge_values
from editor_backend.scene.merging.forms import forms_conflict
from editor_backend.scene.merging.mix import Mix
from editor_backend.scene.merging.numbering import set_id
from editor_backend.scene.merging.placement import (
    TRANSFORM,
    Frames,
    copy_placement,
    copy_pose,
    members_conflict,
    pose_places,
    stated_pose,
)
from editor_backend.scene.merging.sides import Dangling, Referent, Side
from editor_backend.scene.prefabs.identity import is_prefab

_REMOVED = coded("removed_since", "It was removed since.")
_MOVED_AND_REPARENTED = coded(
    "moved_and_reparented",
    "One side gave it another parent, and the other side placed it elsewhere. "
    "Its parent and its pose go together.",
)


def merge_header(mix: Mix) -> None:
    was, mine, theirs = (
        header_value(side.header, mix.defaults) for side in (mix.base, mix.live, mix.theirs)
    )
    winner, loser = (theirs, mine) if mix.overwrite else (mine, theirs)
    header, pointers = merge_values(HEADER, was, winner, loser)
    mix.scene.set_header(header)
    for pointer in pointers:
        mix.conflict(HEADER, pointer, BOTH_CHANGED)


def merge_entity(mix: Mix, key: int, *, doubtful: bool = False) -> None:
    """A `doubtful` entity may be another one on each side, so its fields are never mixed."""
    was, mine, theirs = mix.base.get(key), mix.live.get(key), mix.theirs.get(key)
    if _untouched(mix.base, mix.live, key):
        mix.put(key, theirs and theirs.placed(key, _rank(was, mine, theirs)), mix.theirs)
    elif _untouched(mix.base, mix.theirs, key):
        if mine and theirs and (rank := _rank(was, mine, theirs)) != mine.rank:
            mix.put(key, mine.placed(key, rank))
    elif mine and theirs:
        _BothChanged(mix, was, mine, theirs).merge(doubtful)
    elif mine or theirs:
        _merge_removal(mix, key)


def _untouched(base: Side, side: Side, key: int) -> bool:
    was, now = base.get(key), side.get(key)
    if not same_data(was, now):
        return False
    return not (was and type(was.parent) is int) or base.parent(key) == side.parent(key)


def _rank(was: Entity | None, mine: Entity | None, theirs: Entity) -> float:
    return mine.rank if was and mine and mine.rank != was.rank else theirs.rank


def _reparented(base: Side, side: Side, key: int) -> bool:
    was, now = base.get(key), side.get(key)
    if was and now and was.parent == now.parent and type(was.parent) is str:
        return False
    forgotten = base.renumbered and not side.renumbered and isinstance(base.parent(key), Dangling)
    if was and now and forgotten and type(now.parent) is int:
        # Nothing says which entity the old number meant. A new parent would show in the pose.
        return not same(stated_pose(was.data), stated_pose(now.data))
    return base.parent(key) != side.parent(key)


def _merge_removal(mix: Mix, key: int) -> None:
    """One side removed it. That wins if the other side only spelt it anew."""
    keeper = mix.live if mix.live.get(key) else mix.theirs
    was, kept = (entity_value(side.get(key), side, mix.defaults) for side in (mix.base, keeper))
    if same(was.meant, kept.meant) and not _reparented(mix.base, keeper, key):
        mix.put(key, None)
        return
    mix.conflict(key, (), BOTH_CHANGED if keeper is mix.live else _REMOVED)
    if mix.overwrite:
        mix.take(key, ())


class _BothChanged:
    """An entity that both sides have, and that both have changed or added."""

    def __init__(self, mix: Mix, was: Entity | None, mine: Entity, theirs: Entity) -> None:
        self.mix, self.key = mix, mine.key
        self.was, self.mine, self.theirs = was, mine, theirs
        sides = mix.base, mix.live, mix.theirs
        self.values: dict[Side, Value] = {
            side: entity_value(side.get(self.key), side, mix.defaults) for side in sides
        }
        self.winner, self.loser = (mix.theirs, mix.live) if mix.overwrite else sides[1:]
        self.conflicts: dict[Pointer, str] = {}

    def merge(self, doubtful: bool) -> None:
        mix, values = self.mix, self.values
        changers = [side for side in (mix.live, mix.theirs) if self._differ(mix.base, side)]
        contested = len(changers) == 2 and self._differ(mix.live, mix.theirs)
        if contested and (doubtful or self._cannot_be_mixed()):
            self._conflict_as_a_whole()
            return
        if not contested and self.mine.prefab != self.theirs.prefab:
            data, placed_by = values[changers[0]].stored, changers[0]
        else:
            sides = values[mix.base], values[self.winner], values[self.loser]
            data, pointers = merge_values(self.key, *sides)
            self.conflicts = dict.fromkeys(pointers, BOTH_CHANGED)
            if not (placer := self._place(data)):
                self._conflict_as_a_whole()
                return
            placed_by = placer
        merged = self.mine.with_data(set_id(data, self._id()))
        merged = self.theirs if same_data(merged, self.theirs) else merged
        mix.put(
            self.key, merged.placed(self.key, _rank(self.was, self.mine, self.theirs)), placed_by
        )
        for pointer, reason in self.conflicts.items():
            mix.conflict(self.key, pointer, reason)

    def _differ(self, one: Side, other: Side) -> bool:
        alike = same(self.values[one].meant, self.values[other].meant)
        return not alike or _reparented(one, other, self.key)

    def _cannot_be_mixed(self) -> bool:
        was, mine, theirs = (value.meant for value in self.values.values())
        if self.was is None:
            # A row without a nodeGuid goes by its localId, which both sides may have given out.
            return is_prefab(self.mix.scene.header) or self.mine.prefab != self.theirs.prefab
        return forms_conflict(was, mine, theirs) or members_conflict(was, mine, theirs)

    def _conflict_as_a_whole(self) -> None:
        mix, key = self.mix, self.key
        if self.was and self.mine.prefab != self.was.prefab:
            # Its parts have changed too, so the old form can't be put back.
            reason = "It was detached, or given another prefab, since."
            mix.take_back(key, (), coded("prefab_changed_since", reason))
            return
        mix.conflict(key, (), BOTH_CHANGED)
        if mix.overwrite:
            mix.take(key, ())

    def _id(self) -> int | None:
        """A numeric id means nothing outside its own version of the file, so it never conflicts."""
        was, mine, theirs = (
            self.was and self.was.stored_id,
            self.mine.stored_id,
            self.theirs.stored_id,
        )
        if was in (mine, theirs):
            return theirs if was == mine else mine
        return theirs if self.mix.whole and not is_prefab(self.mix.scene.header) else mine

    def _place(self, data: Json) -> Side | None:
        """Gives `data` a parent and a pose that belong together, and returns whose parent that is.

        Returns None if they conflict and can't be told from the rest of the entity.
        """
        mix, key = self.mix, self.key
        movers = [side for side in (self.winner, self.loser) if _reparented(mix.base, side, key)]
        mover = movers[0] if movers else mix.live
        other = mix.theirs if mover is mix.live else mix.live
        if movers:
            place(data, PARENT, dig(self.values[mover].stored, PARENT))
        if len(movers) == 2 and _reparented(mix.live, mix.theirs, key):
            return self._conflict_in_placement(data)
        if not movers or self.was is None:
            return mover
        if self._same_pose(other, mix.base if len(movers) == 1 else mover):
            return mover

        mix.entangled = True
        old_side = other if len(movers) == 1 else mix.base
        frames = Frames(old_side, self._parent(old_side), mover, self._parent(mover))
        if frames.are_equal():
            return mover
        if len(movers) == 2:
            return self._conflict_in_pose(data)
        posed, reparented = (
            (self.mine, self.theirs) if other is mix.live else (self.theirs, self.mine)
        )
        # A parent may have moved too, so it is enough that the world pose was kept in one version.
        parents = self._parent(other), self._parent(mover)
        versions = (Frames(side, parents[0], side, parents[1]) for side in (mix.base, other))
        carried = (one.carried_over(self.was, posed, reparented) for one in (frames, *versions))
        if (transform := next((pose for pose in carried if pose is not None), None)) is None:
            return self._conflict_in_placement(data)
        place(data, TRANSFORM, transform)
        self._forget_pose_conflicts()
        return mover

    def _parent(self, side: Side) -> Referent:
        parent = side.parent(self.key)
        assert parent is not None
        return parent

    def _same_pose(self, one: Side, other: Side) -> bool:
        return same(stated_pose(self.values[one].stored), stated_pose(self.values[other].stored))

    def _conflict_in_placement(self, data: Json) -> Side | None:
        if self.mine.prefab != self.theirs.prefab:
            return None
        copy_placement(self.values[self.winner].stored, data)
        self._forget_pose_conflicts()
        self.conflicts[PARENT] = _MOVED_AND_REPARENTED
        return self.winner

    def _conflict_in_pose(self, data: Json) -> Side | None:
        """Both gave it the same new parent. The old pose can't tell which of them moved it."""
        if self.mine.prefab != self.theirs.prefab:
            return None
        copy_pose(self.values[self.winner].stored, data)
        for at in pose_places(data):
            poses = (as_object(dig(self.values[s].meant, at)) for s in (self.winner, self.loser))
            for pointer, _, _ in differences(next(poses), next(poses), at):
                self.conflicts[pointer] = BOTH_CHANGED
        return self.winner

    def _forget_pose_conflicts(self) -> None:
        for at in pose_places(self.mine.data):
            self.conflicts = {p: why for p, why in self.conflicts.items() if p[: len(at)] != at}
