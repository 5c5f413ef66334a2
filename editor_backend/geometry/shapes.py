"""What each entity of a scene is made of, and where that stands in the world."""

import time
from collections.abc import Hashable, Iterable, Iterator, Sequence

from editor_backend.contract.base import Json
from editor_backend.errors import brief, coded
from editor_backend.geometry import limits
from editor_backend.geometry.assembly import NO_MEMBERS, Assembly, Figure
from editor_backend.geometry.elements import Built, built_parts, surroundings_of
from editor_backend.geometry.models import Models
from editor_backend.geometry.nodes import Body, ShapeNode, linear_part, sized
from editor_backend.geometry.parts import SKINNED, PartReader
from editor_backend.jsontext.values import as_object
from editor_backend.mesh import Part
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.building.elements.kind import ElementShape
from editor_backend.scene.building.shapes import shapes_of
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.prefabs.edits import edits_members
from editor_backend.scene.prefabs.members import Member, template
from editor_backend.scene.stand_ins import is_stand_in
from editor_backend.scene.transforms import (
    IDENTITY,
    Matrix,
    as_drawn,
    compose,
    determinant,
    multiply,
    pose_of,
    relative_to,
    translation,
)
from editor_backend.scene.view import MemberOf, Target, View


def own_body(entity: Entity, node: ShapeNode, part: Part) -> Body:
    """One of an entity's own parts, in the world."""
    matrix = sized(node.matrix_of(part), part.scale)
    return Body(entity, node, part.mesh, matrix, part.solid, part.role)


class Shapes:
    """Lives for one call. Equal instances share one Assembly, so each costs as one entity does."""

    reader_type = PartReader

    def __init__(self, view: View, models: Models) -> None:
        self.view, self.models = view, models
        self.reader = self.reader_type(view.library, models)
        # By an entity's key, what could not be measured of it.
        self.faults: dict[int, str] = {}
        # By an entity's key. A spatial index carries them over from one call to the next.
        self.known_element_shapes: dict[int, dict[str, ElementShape]] = {}
        # The keys of the instances that have a member under an entity outside them.
        self.with_moved_members: set[int] = set()
        self._deadline = time.monotonic() + limits.MAX_SECONDS
        self._active: dict[int, bool] = {}
        self._likenesses: dict[int, Hashable] = {}
        self._counted: set[Hashable] = set()
        self._member_count = 0
        self._has_elements: dict[Hashable, bool] = {}
        self._assemblies: dict[Hashable, tuple[Assembly, Built | None]] = {}
        self._distorted: dict[tuple[Assembly, Matrix], Assembly] = {}
        # By a Member's identity. An instance shares the members that it doesn't edit.
        self._member_nodes: dict[int, tuple[Member, ShapeNode]] = {}

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise limits.too_slow()

    def expect(self, entities: Iterable[Entity]) -> None:
        """Refuses at once if these would be too much to lay out."""
        for entity in entities:
            if entity.prefab:
                self._likeness(entity)

    def is_active(self, entity: Entity | None) -> bool:
        """Whether it and all above it are active. None stands for the root, which is."""
        chain: list[Entity] = []
        while entity and entity.key not in self._active:
            self._active[entity.key] = True
            chain.append(entity)
            entity = self.view.scene.parent_of(entity)
        active = self._active[entity.key] if entity else True
        for link in reversed(chain):
            active = active and self._is_shown(link, self.view.traits(link))
            self._active[link.key] = active
        return active

    def lay_out(self, entity: Entity) -> tuple[ShapeNode, Figure]:
        """The entity's node, and what it and its members would show if it were active."""
        self.check_time()
        traits = self.view.traits(entity)
        node = ShapeNode(
            entity.name, traits, None, self.view.world(entity), self._is_shown(entity, traits)
        )
        if entity.prefab:
            members, built = self._assembly(entity, traits)
            if entity.prefab not in self.view.library.prefabs:
                node.fault = coded(
                    "prefab_missing", f"No prefab has the GUID {brief(entity.prefab)}."
                )
        else:
            members, built = NO_MEMBERS, self._built(entity, traits, ()).get("")
        if built:
            node.parts, node.fault = list(built.parts), built.fault
        self.reader.fill(node, self.child_traits(entity, members))
        if node.active and (fault := node.fault or members.fault):
            self.faults[entity.key] = f"{entity.title} is not measured in full. " + fault
        if node.parts or node.invisible:
            node.drawn = as_drawn(node.matrix)
        own = [own_body(entity, node, part) for part in node.parts]
        return node, Figure(entity, own, *self._as_drawn(members, node.matrix))

    def figure(self, entity: Entity) -> Figure:
        """What the entity and its members show, which is nothing if it is inactive."""
        if not self.is_active(self.view.scene.parent_of(entity)):
            return Figure(entity, [])
        node, figure = self.lay_out(entity)
        return figure if node.active else Figure(entity, [])

    def figures(self, root: Target) -> list[Figure]:
        """What it and all below it show."""
        if not isinstance(root, MemberOf):
            self.expect(entities := list(self.view.scene.subtree(root)))
            return list(map(self.figure, entities))
        if not (whole := self.figure(root.instance)):
            return []
        below = (node for node in whole.members.subtree(root.member.path) if node.active)
        bodies = [whole.place(node, part) for node in below for part in node.parts]
        return [Figure(root.instance, bodies)]

    def bodies(self, root: Target) -> list[Body]:
        """Those of its `figures`."""
        return [body for figure in self.figures(root) for body in figure.bodies()]

    def element_shapes(
        self, entity: Entity, traits: Json, members: Sequence[Member]
    ) -> dict[str, ElementShape]:
        """Those of its building elements, by member path."""
        if entity.prefab or ELEMENT_NAMES.isdisjoint(traits):
            return shapes_of(self.view, entity, traits, members)
        if entity.key not in self.known_element_shapes:
            self.known_element_shapes[entity.key] = shapes_of(self.view, entity, traits)
        return self.known_element_shapes[entity.key]

    def child_traits(self, entity: Entity, members: Assembly) -> Iterator[Json]:
        yield from (node.traits for node in members.children.get(None, ()))
        scene = self.view.scene
        yield from (self.view.traits(scene.entities[key]) for key in scene.child_keys(entity))

    def _is_shown(self, entity: Entity, traits: Json) -> bool:
        return self._is_on(traits) and not is_stand_in(self.view.scene, entity, traits)

    def _is_on(self, traits: Json) -> bool:
        return as_object(traits.get(ATTRIBUTES)).get("isActive") is not False

    def _built(self, entity: Entity, traits: Json, members: Sequence[Member]) -> dict[str, Built]:
        return built_parts(self.element_shapes(entity, traits, members), self.view.library)

    def _likeness(self, instance: Entity) -> Hashable:
        """Equal for instances whose members are equal. Each new one counts against the limit."""
        if instance.key not in self._likenesses:
            found = template(self.view.library, instance.prefab)
            is_edited = edits_members(instance.data, found.members[0].address) if found else True
            likeness = instance.key if is_edited else instance.prefab
            self._likenesses[instance.key] = likeness
            if likeness not in self._counted:
                self._counted.add(likeness)
                self._count(len(found.members) if found else 0)
        return self._likenesses[instance.key]

    def _count(self, members: int) -> None:
        self._member_count += members
        if self._member_count > limits.MAX_MEMBERS:
            raise limits.too_many_members()

    def _as_drawn(self, members: Assembly, world: Matrix) -> tuple[Assembly, Matrix]:
        """The assembly and its frame. One that the frame would distort is laid out in it anew."""
        if not self._is_distorted(members, world):
            return members, world
        key = members, linear_part(world)
        if key not in self._distorted:
            self._count(len(members.nodes))
            self._distorted[key] = self._laid_out_under(*key)
        return self._distorted[key], translation(world[3::4])

    def _is_distorted(self, members: Assembly, world: Matrix) -> bool:
        return members.is_sheared_by(world)

    def _laid_out_under(self, members: Assembly, frame: Matrix) -> Assembly:
        return members.drawn_under(frame)

    def _members(self, instance: Entity) -> list[Member]:
        return list(self.view.expansion(instance).present.values())[1:]

    def _assembly(self, instance: Entity, traits: Json) -> tuple[Assembly, Built | None]:
        """With the building parts of the root, which its members may shape."""
        likeness = self._likeness(instance)
        if likeness not in self._has_elements:
            self._has_elements[likeness] = any(
                not ELEMENT_NAMES.isdisjoint(member.traits) for member in self._members(instance)
            )
        has_elements = self._has_elements[likeness]
        key = likeness, surroundings_of(self.view, instance, traits) if has_elements else None
        if key not in self._assemblies:
            members = self._members(instance)
            built = self._built(instance, traits, members) if has_elements else {}
            # Only an instance's own edits can move a member out, so that layout isn't shared.
            moved = self._moved_out(instance, members) if likeness == instance.key else {}
            self._assemblies[key] = Assembly(self._nodes(members, built, moved)), built.get("")
        assembly, of_root = self._assemblies[key]
        return assembly, of_root if has_elements else self._built(instance, traits, ()).get("")

    def _moved_out(self, instance: Entity, members: list[Member]) -> dict[str, Matrix]:
        """By path, where the members that have a parent outside the instance are in its frame."""
        if not (moved := [member for member in members if member.outside]):
            return {}
        self.with_moved_members.add(instance.key)
        inside, frame = self.view.expansion(instance), self.view.world(instance)
        worlds = {m.path: self.view.world(MemberOf(instance, inside, m)) for m in moved}
        return {path: relative_to(frame, at) for path, at in worlds.items() if determinant(frame)}

    def _nodes(
        self, members: list[Member], built: dict[str, Built], moved: dict[str, Matrix]
    ) -> list[ShapeNode]:
        nodes: dict[str, ShapeNode] = {}
        for member in members:
            above, known = nodes.get(member.parent), self._member_nodes.get(id(member))
            if known and known[1].parent is above and member.path not in moved:
                nodes[member.path] = known[1]
                continue
            matrix = moved.get(member.path) or multiply(
                above.matrix if above else IDENTITY, compose(pose_of(member.traits))
            )
            active = self._is_on(member.traits) and (above is None or above.active)
            node = ShapeNode(member.name, member.traits, above, matrix, active, member.path)
            if member.path in built:
                node.parts, node.fault = list(built[member.path].parts), built[member.path].fault
            self.reader.fill(node, (m.traits for m in members if m.parent == member.path))
            nodes[member.path] = node
            # The shapes of skinned models and building parts also depend on other members.
            if SKINNED not in member.traits and ELEMENT_NAMES.isdisjoint(member.traits):
                self._member_nodes[id(member)] = member, node
        return list(nodes.values())
