"""Makes a mix of two sound scenes sound: no cycle, orphan, duplicate or dangling reference."""

from collections.abc import Iterator

from editor_backend.jsontext.values import Pointer, differences, dig, encode, or_null, place
from editor_backend.scene.entity import PARENT, Entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import free_local_id, is_prefab
from editor_backend.scene.prefabs.instances import held_guids

Place = tuple[int, Pointer]


def repair(mix: Scene, winner: Scene, loser: Scene, *, resolving: bool = False) -> list[Place]:
    """Moves `mix` toward `winner` until it is sound, and returns where it had to.

    A fault that one of the two scenes has by itself is left as it is. So, when `resolving`, is the
    loser's reference to what the winner removed: that removal was just chosen.
    """
    mender = _Mender(mix, winner, loser)
    mender.mend_guids()
    mender.mend_links()
    while mender.mend_cycles() or mender.mend_references(resolving):
        mender.mend_links()
    return mender.places


def renumber(mix: Scene, keeper: Scene) -> None:
    """Where both sides gave out one numeric id, the entity that `keeper` has keeps it."""
    for number in mix.by_stored_id.shared():
        holders = mix.ordered(mix.by_stored_id[number])
        keeping = set(keeper.by_stored_id[number]) & set(mix.by_stored_id[number])
        for entity in holders:
            if entity.key not in (keeping or {holders[0].key}):
                free = free_local_id(mix) if is_prefab(mix.header) else mix.free_stored_id()
                mix.put(entity.key, entity.with_data(entity.data | {"id": free}))
                if free and "nextLocalId" in mix.header:
                    mix.header = mix.header | {"nextLocalId": free + 1}


class _Mender:
    def __init__(self, mix: Scene, winner: Scene, loser: Scene) -> None:
        self.mix, self.winner, self.loser = mix, winner, loser
        self.places: list[Place] = []
        self.suspects = list(mix.entities)
        self.reverted: set[Place] = set()

    def revert(self, key: int, pointer: Pointer) -> bool:
        """False if it was done before, which bounds the work."""
        if (key, pointer) in self.reverted:
            return False
        self.reverted.add((key, pointer))
        self.places.append((key, pointer))
        now, wanted = self.mix.entities.get(key), self.winner.entities.get(key)
        if now and not pointer:
            self.suspects += self.mix.child_keys(now)
        if now and wanted and pointer:
            wanted = _with(now, pointer, dig(wanted.data, pointer))
        self.mix.put(key, wanted)
        self.suspects.append(key)
        if wanted and not pointer:
            self._mend_guid(wanted.guid)
        return True

    def mend_guids(self) -> None:
        for guid in self.mix.by_guid.shared():
            self._mend_guid(guid)

    def _mend_guid(self, guid: str) -> None:
        holders = set(self.mix.by_guid[guid])
        if len(holders) > 1 and not holders <= set(self.loser.by_guid[guid]):
            for key in holders.difference(self.winner.by_guid[guid]):
                self.revert(key, ())

    def mend_links(self) -> None:
        while self.suspects:
            child = self.mix.entities.get(self.suspects.pop())
            if child and child.parent:
                self._mend_link(child)

    def _meant_parent(self, side: Scene, child: Entity) -> Entity | None:
        there = side.entities.get(child.key)
        return side.parent_of(there) if there and there.parent == child.parent else None

    def _mend_link(self, child: Entity) -> None:
        by_winner = self._meant_parent(self.winner, child)
        meant = [p.key for p in (by_winner, self._meant_parent(self.loser, child)) if p]
        actual = self.mix.parent_of(child)
        if not meant or (actual and actual.key in meant):
            return
        if parent := next(filter(None, map(self.mix.entities.get, meant)), None):
            # The parent is there under another GUID or id.
            if link := parent.guid or parent.stored_id:
                self.mix.put(child.key, _with(child, PARENT, link))
            elif self.revert(parent.key, ()):
                self.suspects.append(child.key)
        elif by_winner:
            if self.revert(by_winner.key, ()):
                self.suspects.append(child.key)
        else:
            self.revert(child.key, PARENT if child.key in self.winner.entities else ())

    def mend_cycles(self) -> bool:
        mended = False
        for cycle in self.mix.cycles():
            if all(self._meant_parent(self.loser, entity) for entity in cycle):
                continue
            moved = [e for e in cycle if not self._meant_parent(self.winner, e)]
            known = [e for e in moved if e.key in self.winner.entities]
            mended |= any(self.revert(e.key, PARENT if known else ()) for e in known or moved)
        return mended

    def mend_references(self, resolving: bool) -> bool:
        """Where one side removed what the other began to refer to."""
        mended = False
        sides = (self.winner, self.loser), (self.loser, self.winner)
        for side, other in sides[:1] if resolving else sides:
            for guid, target in list(self._lost(side)):
                for key in set(self.mix.by_mention[guid]) & set(side.by_mention[guid]):
                    if key in other.by_mention[guid] or key not in self.mix.entities:
                        continue
                    places = [(target.key, ())] if side is self.winner else self._places(key, guid)
                    mended |= sum(self.revert(*at) for at in places) > 0
        return mended

    def _lost(self, side: Scene) -> Iterator[tuple[str, Entity]]:
        """The GUIDs that a side has and the mix lacks, with the entities that hold them."""
        for key, entity in side.entities.items():
            now = self.mix.entities.get(key)
            if now is None or now.guid != entity.guid:
                held = held_guids(entity.data) if entity.prefab and not now else ()
                guids = (guid for guid in (entity.guid, *held) if guid)
                yield from ((guid, entity) for guid in guids if not self.mix.by_guid[guid])

    def _places(self, key: int, guid: str) -> list[Place]:
        if key not in self.winner.entities:
            return [(key, ())]
        changes = differences(self.winner.entities[key].data, self.mix.entities[key].data)
        named = encode(guid)
        return [(key, at) for at, _, now in changes if named in encode([at, or_null(now)])]


def _with(entity: Entity, pointer: Pointer, value: object) -> Entity:
    data = entity.data
    place(data, pointer, value)
    return entity.with_data(data)
