"""Applies the building rules to whatever each op changed."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import as_object
from editor_backend.scene.building import checks
from editor_backend.scene.building.element import Element, elements_in, pose_matrix
from editor_backend.scene.building.elements.openings import Opening, free_places, place_of
from editor_backend.scene.building.index import is_indexed
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import Line
from editor_backend.scene.building_rules import levels, walls
from editor_backend.scene.building_rules.rooms import Rooms
from editor_backend.scene.drafting.draft import MAX_WARNINGS, Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.transforms import IDENTITY
from editor_backend.scene.view import Target

# Changing these can't put an element at fault.
_LOOKS = ("color", "material", "leaf", "hinge", "swing")


class BuildingRules:
    """Lasts one call. Warnings wait for its end, since a later op may mend what they are about."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._suspects: dict[int, None] = {}
        # What the op under way has replaced, and whether any of that is part of a building.
        self._replaced: dict[int, Entity | None] = {}
        self._is_building = False

    def __enter__(self) -> "BuildingRules":
        self._draft.scene.followers[BuildingRules] = self
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        del self._draft.scene.followers[BuildingRules]
        if self._suspects and not failure:
            self._warn()

    @cached_property
    def _around(self) -> Neighbourhood:
        return Neighbourhood(self._draft)

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        self._replaced.setdefault(key, old)
        if (old and is_indexed(old)) or (new and is_indexed(new)):
            self._is_building = True

    def after(self, op: str, subjects: Iterable[Target]) -> None:
        """Call it after each op. Another edit names the op that it is like."""
        if self._is_building:
            self._follow(op, {subject.key for subject in subjects})
            self._suspects |= dict.fromkeys(self._replaced)
            self._is_building = False
        self._replaced.clear()

    def details(self, made: Target) -> Json:
        """For the reply. A room that shares walls can't tell their names from its own."""
        if isinstance(made, Entity) and "Zone" in made.trait_names:
            room = self._around.element(made.key, "Zone")
            if room and room["shareWalls"]:
                return {"walls": Rooms(self._draft, self._around).walls_by_edge(room)}
        return {}

    def _follow(self, op: str, subjects: set[int]) -> None:
        changes = Patch(dict(self._replaced))
        if op == "removeEntity":
            self._keep_shared_walls(changes)
        for key in sorted(subjects.intersection(changes.entities)):
            old = changes.entities[key]
            old_traits = self._draft.traits(old) if old else {}
            for element in self._around.elements(key):
                self._follow_element(op, element, old_traits, changes)

    def _follow_element(self, op: str, element: Element, old_traits: Json, changes: Patch) -> None:
        draft, around, kind = self._draft, self._around, element.kind
        was = next((values for e, values in elements_in(old_traits) if e is kind), None)
        edited = {k for k in kind.fields if was is None or was.get(k) != element.values.get(k)}
        if not kind.is_whole(element, around):
            stored = as_object(draft.traits(element.entity)[kind.name])
            is_lacking = op == "addEntity" and not stored.keys() >= {*kind.required}
            is_spoilt = element.is_complete and not edited.isdisjoint(kind.required)
            if (is_lacking or is_spoilt) and not kind.is_strict and op != "duplicateEntity":
                raise Refusal("invalid_op", f"{kind.needs}, given as [x,z] points.")
            if reset := [
                name for name in kind.required if name in (was or ()) and name not in stored
            ]:
                raise Refusal("invalid_op", f"{kind.name}.{reset[0]} has no default.")
            return
        if op == "duplicateEntity":
            self._set_apart(element)
            return
        if kind.is_strict and (edited.difference(_LOOKS) or op == "reparentEntity"):
            self._refuse_new_faults(element, changes)
        if isinstance(kind, Opening) and element.pose != IDENTITY:
            if op == "reparentEntity":
                draft.set_world(element.entity, draft.world(draft.scene.parent_of(element.entity)))
            elif was is None or element.pose != pose_matrix(old_traits):
                raise posed_opening(element.entity)
        if was is None or not all(field in was for field in kind.required):
            return
        if kind.name == "Wall" and edited & {"start", "end"}:
            walls.follow_ends(draft, around, Line(was["start"], was["end"]), element)
        elif kind.name == "Zone" and "polygon" in edited:
            Rooms(draft, around).refit(element, was["polygon"])
        elif kind.name == "Level" and "height" in edited:
            levels.restack(draft, around, element, was["height"])
            below = draft.scene.subtree(element.entity)
            self._suspects |= {e.key: None for e in below if {"Door", "Window"} & {*e.trait_names}}

    def _refuse_new_faults(self, element: Element, changes: Patch) -> None:
        """A fault that the element had before the op, in the same words, blocks nothing."""
        if not checks.first_fault(self._around, element):
            return
        then, known = self._around.before(changes), set[str]()
        if old := then.element(element.key, element.kind.name):
            known = {*old.range_faults(), *checks.faults_of(then, old)}
        for fault in chain(element.range_faults(), element.kind.faults(element, self._around)):
            if fault not in known:
                raise _refusal(fault)

    def _set_apart(self, copy: Element) -> None:
        draft, around = self._draft, self._around
        if copy.kind.name == "Level":
            levels.move_to_top(draft, copy)
        elif isinstance(copy.kind, Opening) and (wall := around.host(copy)):
            to = walls.nearest_place(place_of(copy, wall), free_places(copy, wall, around))
            if to is not None:
                walls.set_place(draft, copy, to)
            elif fault := checks.first_fault(around, copy):
                raise _refusal(fault)

    def _keep_shared_walls(self, changes: Patch) -> None:
        entities = self._draft.scene.entities
        gone = [old for key, old in changes.entities.items() if old and key not in entities]
        rooms = {link for e in gone if "Zone" in e.trait_names for link in (e.guid, e.stored_id)}
        keys = [e.key for e in gone if "Wall" in e.trait_names and e.parent and e.parent in rooms]
        if not keys:
            return
        then = self._around.before(changes)
        found = [wall for key in sorted(keys) if (wall := then.element(key, "Wall"))]
        heritage = [
            (wall, then.view.world(wall.entity), list(then.scene.subtree(wall.entity)))
            for wall in found
        ]
        Rooms(self._draft, self._around).bequeath(heritage)

    def _warn(self) -> None:
        told = 0
        for key in self._with_openings():
            for fault in checks.faults(self._around, key):
                self._draft.warn(f"{self._draft.scene.entities[key].title}: {fault}.")
                told += 1
            if told > MAX_WARNINGS:
                break

    def _with_openings(self) -> dict[int, None]:
        """A wall that changed may have stranded its own openings, or blocked a neighbour's."""
        keys = dict(self._suspects)
        for key in self._suspects:
            if wall := self._around.element(key, "Wall"):
                for host in (wall, *walls.hosts_near(self._around, wall)):
                    keys |= {o.key: None for o in walls.openings_in(self._around, host)}
        return keys


def _refusal(fault: str) -> Refusal:
    return Refusal("invalid_op", f"{fault[0].upper()}{fault[1:]}.")


def posed_opening(opening: Target) -> Refusal:
    return Refusal(
        "invalid_op",
        f"A Transform doesn't move {opening.title}, since its wall places it. Set its `at` "
        "instead, and leave its Transform at the defaults.",
    )
