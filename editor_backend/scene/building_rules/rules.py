"""Holds the building laws on the ops of one call.

After each op, what must follow it does. The laws are judged when the call ends, since a later op
may mend what an earlier one broke.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded, sentence
from editor_backend.jsontext.values import as_object
from editor_backend.scene.building import checks
from editor_backend.scene.building.element import Element, elements_in, pose_matrix
from editor_backend.scene.building.elements.openings import Opening
from editor_backend.scene.building.enclosure import outline_of, walls_along
from editor_backend.scene.building.laws import breaches_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import edges_of
from editor_backend.scene.building_rules import upkeep
from editor_backend.scene.building_rules.change import BuildingChange, concerns_buildings
from editor_backend.scene.building_rules.copies import set_apart
from editor_backend.scene.drafting.draft import MAX_WARNINGS, Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.transforms import IDENTITY
from editor_backend.scene.view import Target

T = TypeVar("T")


@contextmanager
def keeping_laws(draft: Draft) -> Iterator["BuildingRules"]:
    """Holds the laws on what the block does. They are judged when the outermost block ends."""
    followers = draft.scene.followers
    if isinstance(outer := followers.get(BuildingRules), BuildingRules):
        yield outer
        return
    rules = followers[BuildingRules] = BuildingRules(draft)
    try:
        yield rules
        rules.finish()
    finally:
        del followers[BuildingRules]


def rearrange(draft: Draft, edit: Callable[[BuildingChange], T]) -> T:
    """Runs an edit of a plan that has to see the scene as it was, too."""
    change = BuildingChange(draft, Patch(), draft.new_guid)
    result = edit(change)
    _commit(draft, change)
    return result


def _commit(draft: Draft, change: BuildingChange) -> None:
    """Writes what the rules have brought along into the draft, or refuses the change."""
    if change.obstacles:
        raise Refusal("invalid_op", upkeep.spell(change, change.obstacles[0]))
    brought = change.brought()
    for key, entity in brought.entities.items():
        if entity:
            draft.write(entity, entity.data)
        else:
            draft.removed_guids.append(draft.scene.entities[key].guid)
            draft.scene.put(key, None)
            draft.touched.append(key)
            draft.writes += 1
    if brought.header is not None:
        draft.scene.set_header(brought.header)
    change.draft.removed_guids.clear()
    for warning in change.draft.warnings():
        draft.warn(warning)


class BuildingRules:
    """Follows the changes that one call makes to a scene, and brings along what they need."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # What the call, and what the op under way, has replaced.
        self._by_call: dict[int, Entity | None] = {}
        self._by_op: dict[int, Entity | None] = {}
        # How many ops there were, and the last one that changed a building at each key.
        self._ops = 0
        self._last_op: dict[int, int] = {}
        # What was copied along with something else, faults and all, and by which op.
        self._copies: dict[int, int] = {}

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        self._by_call.setdefault(key, old)
        self._by_op.setdefault(key, old)

    def after(self, op: str, subjects: Iterable[Target]) -> None:
        """Call it after each op. Another edit names the op that it is like."""
        self._follow(op, subjects)
        self._ops += 1

    def _follow(self, op: str, subjects: Iterable[Target]) -> None:
        draft, inverse = self._draft, Patch(self._by_op)
        if self._by_op and concerns_buildings(draft, inverse):
            around = Neighbourhood(draft)
            keys = sorted({subject.key for subject in subjects} & inverse.entities.keys())
            if op == "duplicateEntity":
                self._copies |= dict.fromkeys(inverse.entities.keys() - keys, self._ops)
                set_apart(draft, around, keys)
            else:
                for element in [element for key in keys for element in around.elements(key)]:
                    self._check_values(op, element, around, inverse)
            change = BuildingChange(draft, Patch(dict(self._by_op)), draft.new_guid)
            upkeep.bring_along(change)
            _commit(draft, change)
            self._last_op |= dict.fromkeys(self._by_op, self._ops)
        self._by_op = {}

    def details(self, made: Target) -> Json:
        """The walls of a new room, for the reply. Shared ones aren't named after it."""
        if not (isinstance(made, Entity) and "Zone" in made.trait_names):
            return {}
        around = Neighbourhood(self._draft)
        room = around.element(made.key, "Zone")
        if not (room and room["shareWalls"]):
            return {}
        walls = [
            {"edge": number, "guid": wall.entity.guid or None, "name": wall.entity.name}
            for number, edge in enumerate(edges_of(outline_of(room)), 1)
            for wall, _ in walls_along(room, edge, around)
        ]
        return {"walls": walls}

    def _check_values(
        self, op: str, element: Element, around: Neighbourhood, inverse: Patch
    ) -> None:
        """Refuses values of its own that an op has just made senseless."""
        draft, kind, old = self._draft, element.kind, inverse.entities[element.key]
        old_traits = draft.traits(old) if old else {}
        was = next((values for e, values in elements_in(old_traits) if e is kind), None)
        edited = {k for k in kind.fields if was is None or was.get(k) != element.values.get(k)}
        if not kind.is_whole(element, around):
            stored = as_object(draft.traits(element.entity)[kind.name])
            is_lacking = op == "addEntity" and not stored.keys() >= {*kind.required}
            is_spoilt = element.is_complete and not edited.isdisjoint(kind.required)
            if (is_lacking or is_spoilt) and not kind.is_strict:
                raise Refusal("invalid_op", f"{kind.needs}, given as [x,z] points.")
            if reset := [
                name for name in kind.required if name in (was or ()) and name not in stored
            ]:
                raise Refusal(
                    "invalid_op",
                    coded("no_default", f"{kind.name}.{reset[0]} has no default.", field=reset[0]),
                )
            return
        if kind.is_strict and edited - upkeep.COSMETIC_FIELDS:
            _refuse_new_faults(element, around, inverse)
        if isinstance(kind, Opening) and element.pose != IDENTITY:
            if op == "reparentEntity":
                draft.set_world(element.entity, draft.world(draft.scene.parent_of(element.entity)))
            elif was is None or element.pose != pose_matrix(old_traits):
                raise posed_opening(element.entity)

    def finish(self) -> None:
        """Refuses the call if it breaks a law, and warns of lesser faults."""
        self._follow("", ())
        if not self._last_op:
            return
        draft = self._draft
        change = BuildingChange(draft, Patch(dict(self._by_call)), draft.new_guid)
        keys = upkeep.affected(change)
        last = max(self._last_op.values())
        judged = [key for key in keys if not self._is_mere_copy(change, key)]
        if breach := next(upkeep.newly_broken(change, judged), None):
            blamed = (self._last_op[k] for k in (breach.key, *breach.others) if k in self._last_op)
            op = min(max(blamed, default=last), self._ops - 1)
            message = upkeep.spell(change, breach)
            if op < 0:
                raise Refusal("invalid_op", message)
            raise Refusal(
                "invalid_op", f"Op {op}: " + message if self._ops > 1 else message, opIndex=op
            )
        told = 0
        for key in keys:
            for fault in checks.lesser_faults(change.given, key):
                draft.warn(f"{draft.scene.entities[key].title}: " + fault + ".")
                told += 1
            if told > MAX_WARNINGS:
                break

    def _is_mere_copy(self, change: BuildingChange, key: int) -> bool:
        """Whether all that it is at fault with was copied with it, and not edited since."""
        if key not in self._copies:
            return False
        involved = {key, *(k for breach in breaches_of(change.given, key) for k in breach.others)}
        return all(self._last_op.get(other) == self._copies[key] for other in involved)


def _refuse_new_faults(element: Element, around: Neighbourhood, inverse: Patch) -> None:
    """A fault that the element had before the op, in the same words, blocks nothing."""
    broken = [breach.words for breach in element.kind.breaches(element, around)]
    if not (broken or checks.first_fault(around, element)):
        return
    then, known = around.before(inverse), set[str]()
    if old := then.element(element.key, element.kind.name):
        known = {*old.range_faults(), *checks.faults_of(then, old)}
    if not breaches_of(then, element.key):
        broken = []  # a later op may mend it, and the end of the call will tell
    for fault in chain(element.range_faults(), element.kind.faults(element, around), broken):
        if fault not in known:
            raise Refusal("invalid_op", sentence(fault))


def posed_opening(opening: Target) -> Refusal:
    return Refusal(
        "invalid_op",
        coded(
            "wall_places_it",
            f"A Transform doesn't move {opening.title}, since its wall places it. Set its `at` "
            "instead, and leave its Transform at the defaults.",
            name=opening.name,
        ),
    )
