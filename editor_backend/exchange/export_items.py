"""Chooses what goes into a glTF export: a tree of the active entities and members."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.exchange.export_clips import AnimatorClip, ClipFinder
from editor_backend.exchange.export_floors import Floors
from editor_backend.exchange.export_merging import Merged, pays_to_merge, plain_members
from editor_backend.exchange.export_optics import aim_of
from editor_backend.exchange.export_report import (
    INACTIVE,
    POSE_OUT_OF_RANGE,
    SIZE_OUT_OF_RANGE,
    SkippedRows,
    export_too_large,
)
from editor_backend.exchange.export_traits import has_default_ground, not_shown
from editor_backend.exchange.export_values import LARGEST
from editor_backend.geometry.assembly import Assembly, Figure
from editor_backend.geometry.nodes import Place, ShapeNode
from editor_backend.geometry.shapes import Shapes
from editor_backend.mesh import Array, Part
from editor_backend.scene.entity import Entity
from editor_backend.scene.stand_ins import is_stand_in
from editor_backend.scene.transforms import Matrix, multiply
from editor_backend.scene.view import MemberOf, Target, identity

MAX_NODES = 500_000


@dataclass(eq=False, slots=True)
class Item:
    """An entity or a member that becomes a node. For a member, `entity` is its instance."""

    entity: Entity
    node: ShapeNode
    guid: str
    traits: Json
    parts: list[Part]
    children: list["Item"] = field(default_factory=list)
    # The world matrix of its parent, if that is not in the file.
    stands_in: Matrix | None = None
    # An instance's plain members as one mesh, and the world matrix of that mesh.
    merged: tuple[Merged, Matrix] | None = None
    # The clips of its Animator, and the item that each of their name paths leads to.
    clips: Sequence[AnimatorClip] = ()
    targets: dict[str, "Item"] = field(default_factory=dict)
    is_animated: bool = False
    # Where its light shines, if not along its own -Z.
    aim: Array | None = None


@dataclass(eq=False, slots=True)
class _Chosen:
    """An entity, or the one member that is exported. `members` are the active ones below it."""

    target: Target
    node: ShapeNode
    figure: Figure
    members: list[ShapeNode]
    # By path, the parts of those members that lose something to a floor.
    trimmed: dict[str, list[Part]] = field(default_factory=dict)
    merged: Merged | None = None


class ExportTree:
    """The items of an export, under their `roots`, and what was left out on the way."""

    def __init__(self, *, merges_repeats: bool = True) -> None:
        self._merges_repeats = merges_repeats
        self.roots: list[Item] = []
        self.skipped = SkippedRows()
        self.warnings: list[str] = []
        self._node_count = 0
        self._active = cache(_active_members)
        self._built = cache(_built_members)

    def add_scene(self, shapes: Shapes) -> None:
        scene = shapes.view.scene
        roots = [entity for entity in scene.ordered() if not scene.parent_of(entity)]
        self.add(shapes, roots + [cycle[0] for cycle in scene.cycles()])

    def add(self, shapes: Shapes, roots: Sequence[Target]) -> None:
        """Adds subtrees of one scene."""
        if not any(isinstance(root, MemberOf) for root in roots):
            scene = shapes.view.scene
            below = (e for root in roots for e in scene.subtree(scene.entities[root.key]))
            shapes.expect(filter(shapes.is_active, below))
        chosen, finder = list(self._choose(shapes, roots)), ClipFinder(shapes.view)
        self._trim_under_floors(shapes, chosen)
        if self._merges_repeats:
            self._merge_repeats(chosen, finder)
        self._node_count += sum(1 + len(each.members) for each in chosen)
        if self._node_count > MAX_NODES:
            raise export_too_large(f"{MAX_NODES:,} nodes")
        made: list[tuple[Target, Item]] = []
        for each in chosen:
            shapes.check_time()
            made += self._items(shapes, each)
        items = {identity(target): item for target, item in made}
        view, tops = shapes.view, set(map(identity, roots))
        for target, item in made:
            shapes.check_time()
            above = view.parent(target)
            if above and identity(above) in items and identity(target) not in tops:
                items[identity(above)].children.append(item)
            else:
                self.roots.append(item)
                item.stands_in = view.world(above) if above else None
            if "Light" in item.traits:
                item.aim = aim_of(view, target)
            if "Animator" in item.traits:
                self._link_clips(finder, target, item, items)

    def _choose(self, shapes: Shapes, roots: Sequence[Target]) -> Iterator[_Chosen]:
        scene, seen = shapes.view.scene, set[int]()
        pending = list(reversed(roots))
        while pending:
            target = pending.pop()
            if target.key in seen:
                continue
            seen.add(target.key)
            entity = scene.entities[target.key]
            node, figure = shapes.lay_out(entity)
            members, children = self._active(figure.members), []
            if isinstance(target, MemberOf):
                node, *below = figure.members.subtree(target.member.path)
                members = [member for member in below if member.active]
            else:
                children = scene.ordered(scene.child_keys(entity))
            if not node.active:
                # A bake that stands in for the buildings is no loss, since they are exported.
                if not is_stand_in(scene, entity, node.traits):
                    self.skipped.add(entity, node.name, INACTIVE)
            elif "Underlay" in node.traits and not (node.parts or members or children):
                self.skipped.add(
                    entity, node.name, coded("underlay_left_out", "It is a plan to trace over.")
                )
            elif not all(abs(value) < LARGEST for value in node.matrix):
                self.skipped.add(entity, node.name, POSE_OUT_OF_RANGE)
            else:
                yield _Chosen(target, node, figure, members)
                pending += reversed(children)

    def _trim_under_floors(self, shapes: Shapes, chosen: list[_Chosen]) -> None:
        built = [(each, node, world) for each in chosen for node, world in self._built_in(each)]
        floors = Floors([(node.traits, world) for _, node, world in built])
        for each, node, world in built:
            shapes.check_time()
            if (parts := floors.trimmed(node.parts, world)) is not node.parts:
                each.trimmed[node.path] = parts

    def _built_in(self, chosen: _Chosen) -> Iterator[tuple[ShapeNode, Matrix]]:
        """Its building parts, each with its world matrix."""
        members = self._built(chosen.figure.members)
        if isinstance(chosen.target, MemberOf):
            inside = {chosen.node, *chosen.members}
            members = [member for member in members if member in inside]
        elif any(part.role for part in chosen.node.parts):
            yield chosen.node, chosen.node.matrix
        yield from ((node, multiply(chosen.figure.frame, node.matrix)) for node in members)

    def _merge_repeats(self, chosen: list[_Chosen], finder: ClipFinder) -> None:
        """Many equal instances share one mesh in place of their plain members."""
        animated = {
            key
            for each in chosen
            if "Animator" in each.node.traits
            for key, path in finder.targets(each.target, each.node.traits).values()
            if path
        }
        groups: dict[Hashable, list[_Chosen]] = {}
        for each in chosen:
            is_whole = isinstance(each.target, Entity) and each.target.key not in animated
            if is_whole and each.members and "SkinnedModel" not in each.node.traits:
                meshes = [(path, *(p.mesh for p in parts)) for path, parts in each.trimmed.items()]
                groups.setdefault((each.figure.members, *meshes), []).append(each)
        for first, *others in groups.values():
            plain = plain_members(first.members) if others else []
            if not pays_to_merge(plain, 1 + len(others)):
                continue
            entity = first.figure.entity
            self._name_inactive(entity, first.figure.members)
            parts = [
                (node, part) for node in plain for part in self._shown(first, node, node.traits)
            ]
            merged, gone = Merged(parts), set(plain)
            kept = [node for node in first.members if node not in gone]
            for each in (first, *others):
                each.merged, each.members = merged, kept
            count = 1 + len(others)
            text = (
                f"The {count:,} instances like {entity.title} are one node each, to keep "
                f"the file small. The names and GUIDs of {len(plain):,} members of each, which "
                "have no game traits, are left out."
            )
            self.warnings.append(coded("instances_merged", text, count=count, name=entity.name))

    def _items(self, shapes: Shapes, chosen: _Chosen) -> Iterator[tuple[Target, Item]]:
        """Its item, and then its members'."""
        view, target, entity = shapes.view, chosen.target, chosen.figure.entity
        top = self._item(chosen, chosen.node, target.guid, view.traits(target))
        if chosen.merged:
            top.merged = chosen.merged, chosen.figure.frame
        elif isinstance(target, Entity):
            self._name_inactive(entity, chosen.figure.members)
        yield target, top
        for node in chosen.members:
            inside = view.expansion(entity)
            member = MemberOf(entity, inside, inside.present[node.path])
            yield member, self._item(chosen, node, member.guid, member.member.traits)

    def _item(self, chosen: _Chosen, node: ShapeNode, guid: str, traits: Json) -> Item:
        return Item(chosen.figure.entity, node, guid, traits, self._shown(chosen, node, traits))

    def _shown(self, chosen: _Chosen, node: ShapeNode, traits: Json) -> list[Part]:
        """The parts that are written. Whatever else the node should show is named as skipped."""
        parts, reasons = chosen.trimmed.get(node.path, node.parts), list(not_shown(node, traits))
        if has_default_ground(traits):
            parts = [part for part in parts if part.role != "site"]
        elif node.parts and not parts:
            text = "Its surface is left out, as a floor in the same plane covers it."
            reasons.append(coded("surface_covered", text))
        if not all(abs(part.scale) < LARGEST for part in parts):
            parts = [part for part in parts if abs(part.scale) < LARGEST]
            reasons.append(SIZE_OUT_OF_RANGE)
        self.skipped.add(chosen.figure.entity, node.name, *reasons)
        return parts

    def _name_inactive(self, instance: Entity, members: Assembly) -> None:
        for node in members.nodes:
            if not node.active and (node.parent is None or node.parent.active):
                self.skipped.add(instance, node.name, INACTIVE)

    def _link_clips(
        self, finder: ClipFinder, owner: Target, item: Item, items: dict[Place, Item]
    ) -> None:
        item.clips, lost = finder.clips(item.traits)
        places = finder.targets(owner, item.traits)
        for clip in item.clips:
            for path in clip.curves:
                if (place := places.get(path)) is None or place not in items:
                    text = f"The clip '{clip.name}' moves '{path}', which is not in the file."
                    lost.append(coded("clip_target_missing", text, clip=clip.name, path=path))
                elif "Transform" in (target := items[place]).traits:
                    item.targets[path], target.is_animated = target, True
        self.skipped.add(item.entity, item.node.name, *lost)


def _active_members(members: Assembly) -> list[ShapeNode]:
    return [node for node in members.nodes if node.active]


def _built_members(members: Assembly) -> list[ShapeNode]:
    return list(dict.fromkeys(node for node, part in members.shown if part.role))
