"""Writes a scene, or one subtree in its world pose, as a `.glb`."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.exchange.export_floors import part_floors
from editor_backend.exchange.export_materials import MaterialWriter
from editor_backend.exchange.export_meshes import MeshWriter
from editor_backend.exchange.export_optics import LIGHTS, aim_of, aimed, camera_of, light_of
from editor_backend.exchange.pascal.exporting import export_pascal
from editor_backend.exchange.poses import Pose, node_fields, poses_of
from editor_backend.geometry.bounds import Box, box_of, enclose, spell_box
from editor_backend.geometry.elements import ELEMENT_TRAITS
from editor_backend.geometry.shapes import MESH, PRIMITIVE, SKINNED, Node, Shapes, placed
from editor_backend.gltf.builder import Builder
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import as_object
from editor_backend.mesh import Part
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.transforms import IDENTITY, Matrix, compose, multiply, pose_of
from editor_backend.scene.view import MemberOf, Target

_CARRIED = {"Transform", ATTRIBUTES, "PrefabInstance", "ModelSource", "Light", "Camera"}
_CARRIED |= {PRIMITIVE, MESH, SKINNED, "SkinnedMeshRenderer", "Bone", "Building", "Level"}
_MAX_SKIPPED = 200
# Equal instances with more members than this between them become one node each.
_MAX_REPEATED_MEMBERS = 1500


class Exported(NamedTuple):
    content: bytes
    reply: Json


@dataclass(eq=False)
class _Item:
    """`likeness` is equal for instances whose members could be one shared mesh."""

    entity: Entity
    parent: "_Item | None"
    nodes: list[Node]
    likeness: Hashable = None
    children: list[int] = field(default_factory=list)


def _posed_members(nodes: list[Node]) -> Iterator[tuple[Part, Matrix]]:
    """Each member's parts, in the instance's space."""
    frames: dict[Node | None, Matrix] = {nodes[0]: IDENTITY}
    for node in nodes[1:]:
        frames[node] = multiply(frames[node.parent], compose(pose_of(node.traits)))
        yield from ((part, frames[node]) for part in node.parts if len(part.mesh.triangles))


class _Export:
    def __init__(self, shapes: Shapes) -> None:
        self.builder = Builder()
        self._materials = MaterialWriter(self.builder, shapes.view.library, shapes.models.files)
        self._meshes = MeshWriter(self.builder, self._materials)
        self.roots: list[int] = []
        self.skipped: dict[tuple[int, str, str], Json] = {}
        self.warnings: dict[str, None] = {}
        self.box: Box | None = None
        self.triangles = 0
        self._joined: dict[Hashable, list[Part]] = {}

    def skip(self, entity: Entity, name: str, reason: str) -> None:
        row = {"guid": entity.guid or None, "name": name, "reason": reason}
        self.skipped[id(entity), name, reason] = row

    def add(self, shapes: Shapes, roots: Sequence[Target]) -> None:
        items = list(self._gather(shapes, roots))
        part_floors([node for item in items for node in item.nodes])
        for item in items:
            self._take_in(item)
        repeats = Counter(item.likeness for item in items)
        parents = {id(item.parent) for item in items}
        written: list[tuple[Json, list[int]]] = []
        for item in items:
            first, *members = item.nodes
            poses = [pose_of(first.traits)]
            if not item.parent and (first.parent or shapes.view.scene.parent_of(item.entity)):
                poses = poses_of(np.reshape(first.world, (3, 4)))
            parts, count = self._shown(first), repeats[item.likeness]
            if item.likeness and count > 1 and count * len(members) > _MAX_REPEATED_MEMBERS:
                parts, members = parts + self._join(item, count), []
            siblings = item.parent.children if item.parent else self.roots
            is_leaf = not members and id(item) not in parents
            written.append(
                (self._node(first, parts, poses, siblings, item.children, is_leaf), item.children)
            )
            below, above = {first: item.children}, {member.parent for member in members}
            for node in members:
                assert node.parent
                below[node], poses = [], [pose_of(node.traits)]
                made = self._node(
                    node,
                    self._shown(node),
                    poses,
                    below[node.parent],
                    below[node],
                    node not in above,
                )
                written.append((made, below[node]))
        for made, children in written:
            made |= {"children": children} if children else {}

    def _gather(self, shapes: Shapes, roots: Sequence[Target]) -> Iterator[_Item]:
        scene, seen = shapes.view.scene, set[int]()
        pending: list[tuple[Target, _Item | None]] = [(root, None) for root in reversed(roots)]
        while pending:
            target, parent = pending.pop()
            if isinstance(target, MemberOf):
                entity, every, children = target.instance, shapes.member_nodes(target), []
            else:
                entity, every = target, shapes.nodes(target)
                children = scene.ordered(scene.child_keys(target))
            nodes = [node for node in every if node.active]
            if not nodes or entity.key in seen:
                continue
            seen.add(entity.key)
            if not all(abs(value) < 1e30 for node in nodes for value in node.world):
                self.skip(entity, entity.name, "Its pose is out of range.")
                continue
            yield (item := _Item(entity, parent, nodes))
            pending += ((child, item) for child in reversed(children))

    def _take_in(self, item: _Item) -> None:
        nodes = item.nodes
        for node in nodes:
            self._account_for(item.entity, node)
        if len(nodes) > 2 and not any({"Light", "Camera"} & n.traits.keys() for n in nodes[1:]):
            item.likeness = tuple(
                (part.mesh, self._materials.add(part.material)[0], part.scale, matrix)
                for part, matrix in _posed_members(nodes)
            )

    def _account_for(self, entity: Entity, node: Node) -> None:
        reasons = [node.fault] if node.fault else []
        if others := [name for name in node.traits if name not in _CARRIED | ELEMENT_TRAITS]:
            reasons.append(f"glTF has no equivalent of {', '.join(others)}.")
        if "Light" in node.traits and not light_of(as_object(node.traits["Light"])):
            reasons.append("glTF has no ambient light.")
        if SKINNED in node.traits and node.parts:
            reasons.append("Its skeleton is left out, so it stands in its rest pose.")
        for part in self._shown(node):
            reasons += self._materials.add(part.material)[1]
            self.box = enclose([self.box, box_of(placed(entity, node, part))])
            self.triangles += len(part.mesh.triangles)
        for reason in reasons:
            self.skip(entity, node.name, reason)

    def _shown(self, node: Node) -> list[Part]:
        return [part for part in node.parts if len(part.mesh.triangles) and abs(part.scale) < 1e30]

    def _join(self, item: _Item, count: int) -> list[Part]:
        if item.likeness not in self._joined:
            self._joined[item.likeness] = [
                Part(part.mesh.moved(np.reshape(m, (3, 4)) * [*[part.scale] * 3, 1]), part.material)
                for part, m in _posed_members(item.nodes)
            ]
            note = f"The {count:,} instances like {item.entity.title} are one node each, "
            self.warnings[note + "without their members' names, to keep the file small."] = None
        return self._joined[item.likeness]

    def _node(
        self,
        node: Node,
        parts: list[Part],
        poses: list[Pose],
        siblings: list[int],
        children: list[int],
        is_leaf: bool,
    ) -> Json:
        """A part's size or a light's aim goes on a child, if anything else would feel it."""
        builder, pose = self.builder, poses[-1]
        made: Json = {"name": node.name, **node_fields(pose)}
        index = builder.add("nodes", made)
        for frame in poses[:-1]:
            outer = {"name": f"{node.name} frame", **node_fields(frame), "children": [index]}
            index = builder.add("nodes", outer)
        siblings.append(index)

        def child() -> Json:
            children.append(builder.add("nodes", added := {"name": node.name}))
            return added

        values = as_object(node.traits.get("Light"))
        light = light_of(values) if "Light" in node.traits else None
        sizes = list(dict.fromkeys(part.scale for part in parts))
        is_alone = is_leaf and len(sizes) + bool(light) + ("Camera" in node.traits) == 1
        for size in sizes:
            holder = made if size == 1 or is_alone else child()
            holder["mesh"] = self._meshes.add(node.name, [p for p in parts if p.scale == size])
            if size != 1:
                holder["scale"] = [size * times for times in holder.get("scale", (1, 1, 1))]
        if light:
            holder, aim = made, aim_of(values, node.world)
            if aim is not None and is_alone:
                made.pop("scale", None)
                made |= aimed(aim, compose(pose))
            elif aim is not None:
                holder = child()
                holder |= aimed(aim)
            extensions = builder.json.setdefault(
                "extensions", {builder.uses(LIGHTS): {"lights": []}}
            )
            extensions[LIGHTS]["lights"].append({"name": node.name, **light})
            holder["extensions"] = {LIGHTS: {"light": len(extensions[LIGHTS]["lights"]) - 1}}
        if "Camera" in node.traits:
            camera = {"name": node.name, **camera_of(as_object(node.traits["Camera"]))}
            made["camera"] = builder.add("cameras", camera)
        return made


def export_file(path: str, scenes: list[Shapes], only: Target | None) -> Exported:
    """In the format that the file's name asks for."""
    if path.lower().endswith(".glb"):
        return export_glb(scenes, only)
    if path.lower().endswith(".pascal.json"):
        if isinstance(only, MemberOf):
            raise Refusal("invalid_request", "Pascal takes an instance whole. Give that as only.")
        document, skipped = export_pascal(scenes[0].view, only)
        warnings = ["The base scene is left out. Export it by itself."] * (len(scenes) > 1)
        reply = {"nodes": len(document["nodes"])} | _left_out(skipped, warnings)
        return Exported(new_file(document), reply)
    raise Refusal(
        "wrong_kind", f"{path} can't be exported to. The name must end in .glb or .pascal.json."
    )


def _left_out(skipped: list[Json], warnings: list[str]) -> Json:
    if len(skipped) > _MAX_SKIPPED:
        warnings.append(f"Only {_MAX_SKIPPED} of the {len(skipped):,} things skipped are listed.")
    return {"skipped": skipped[:_MAX_SKIPPED], "warnings": warnings}


def export_glb(scenes: list[Shapes], only: Target | None = None) -> Exported:
    """`scenes` is the scene, then its base scenes. Inactive subtrees are left out."""
    export = _Export(scenes[0])
    if only:
        export.add(scenes[0], [only])
    for shapes in [] if only else scenes:
        scene = shapes.view.scene
        roots = [entity for entity in scene.ordered() if not scene.parent_of(entity)]
        export.add(shapes, roots + [cycle[0] for cycle in scene.cycles()])
    builder, skipped = export.builder, list(export.skipped.values())
    builder.json["scene"] = builder.add("scenes", {"nodes": export.roots} if export.roots else {})
    warnings = list(export.warnings)[:20]
    if not export.roots:
        warnings.append("Nothing is active, so the file is empty.")
    reply = {
        "nodes": len(builder.json.get("nodes", ())),
        "triangles": export.triangles,
        "bounds": spell_box(export.box),
        **_left_out(skipped, warnings),
    }
    return Exported(builder.glb(), reply)
