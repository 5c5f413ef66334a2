"""Writes the chosen entities and members as the nodes of a `.glb`."""

import math
from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.exchange.export_animations import AnimationWriter, animation_of
from editor_backend.exchange.export_items import Item
from editor_backend.exchange.export_materials import MaterialWriter
from editor_backend.exchange.export_merging import Merged
from editor_backend.exchange.export_meshes import MeshWriter
from editor_backend.exchange.export_nodes import NodeWriter, WrittenNode
from editor_backend.exchange.export_optics import aimed, camera_of, light_of
from editor_backend.exchange.export_report import POSE_OUT_OF_RANGE, SkippedRows, export_too_large
from editor_backend.exchange.export_skins import Rig, SkinWriter
from editor_backend.exchange.export_traits import game_traits
from editor_backend.exchange.export_values import LARGEST
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.geometry.nodes import box_under, sized
from editor_backend.geometry.parts import SKINNED
from editor_backend.geometry.shapes import Shapes
from editor_backend.gltf.builder import Builder
from editor_backend.gltf.extensions import LIGHTS
from editor_backend.gltf.limits import MAX_UNPACKED_BYTES
from editor_backend.jsontext.values import as_object, dig
from editor_backend.mesh import Part
from editor_backend.scene.transforms import Matrix, as_drawn, close, compose, multiply, pose_of


class GlbWriter:
    def __init__(self, shapes: Shapes, skipped: SkippedRows) -> None:
        self.builder = builder = Builder()
        self.box: Box | None = None
        self.triangles = 0
        self._shapes, self._skipped = shapes, skipped
        self._materials = MaterialWriter(builder, shapes.view.library, shapes.models.files)
        self._meshes, self._nodes = MeshWriter(builder, self._materials), NodeWriter(builder)
        self._skins = SkinWriter(builder, self._nodes, self._meshes, shapes.reader)
        self._animations = AnimationWriter(builder)
        self._merged: dict[Merged, int] = {}
        self._rigs: dict[str, Rig] = {}
        # A Bone is here from when its model is written: it is that model's joint.
        self._written: dict[Item, WrittenNode] = {}

    def write(self, roots: list[Item]) -> None:
        attached = self._write_trees([(root, None) for root in roots])
        # What hangs on a bone waits until every skeleton is there.
        for item, parent in attached:
            self._write_item(item, self._socket(item) or parent)
            attached += self._write_trees([(child, self._written[item]) for child in item.children])
        for item in self._written:
            if item.clips:
                self._write_clips(item)
        self._animations.finish()
        scene = {"nodes": self._nodes.roots} if self._nodes.roots else {}
        self.builder.json["scene"] = self.builder.add("scenes", scene)

    def _write_trees(
        self, tops: list[tuple[Item, WrittenNode | None]]
    ) -> list[tuple[Item, WrittenNode | None]]:
        """Writes these and all below them, except for the BoneAttachments, which it returns."""
        pending, attached = tops[::-1], []
        while pending:
            item, parent = pending.pop()
            if "BoneAttachment" in item.traits:
                attached.append((item, parent))
                continue
            self._write_item(item, parent)
            pending += ((child, self._written[item]) for child in reversed(item.children))
        return attached

    def _skip(self, item: Item, reasons: list[str]) -> None:
        self._skipped.add(item.entity, item.node.name, *reasons)

    def _check_limits(self) -> None:
        self._shapes.check_time()
        if self.builder.size > MAX_UNPACKED_BYTES:
            raise export_too_large(f"{MAX_UNPACKED_BYTES >> 20} MiB of geometry and images")

    def _write_item(self, item: Item, parent: WrittenNode | None) -> None:
        self._check_limits()
        is_joint = item in self._written
        if not is_joint:
            self._written[item] = self._new_node(item, parent)
        node = self._written[item]
        extras = {"guid": item.guid, "traits": game_traits(item.node, item.traits)}
        if extras := {key: value for key, value in extras.items() if value}:
            node.json["extras"] = extras
        if not all(abs(value) < LARGEST for value in node.world):
            self._skip(item, [POSE_OUT_OF_RANGE])
            for name in ("translation", "scale"):
                node.json.pop(name, None)
            return
        drawn = as_drawn(node.world)
        for part in item.parts:
            self._skip(item, self._materials.add(part.material)[1])
            matrix = sized(node.world if part.role else drawn, part.scale)
            self.box = enclose([self.box, box_under(part.mesh.span, matrix)])
            self.triangles += len(part.mesh.triangles)

        parts = [part for part in item.parts if not part.is_posed]
        values = as_object(item.traits.get("Light"))
        light = light_of(values) if "Light" in item.traits else None
        has_rig = len(parts) < len(item.parts)
        # A part's size or a light's aim may go on the node itself if nothing else would feel it.
        held = len({part.scale for part in parts}) + bool(light) + ("Camera" in item.traits)
        is_alone = held == 1 and not (
            item.children or item.merged or item.is_animated or has_rig or is_joint
        )
        self._write_parts(node, parts, drawn, is_alone)
        if item.merged:
            self._write_merged(item, node, *item.merged)
        if has_rig:
            self._write_rig(item, node, drawn)
        if light:
            self._write_light(item, node, light, is_alone and not item.stands_in)
        if "Camera" in item.traits:
            camera = {"name": item.node.name, **camera_of(as_object(item.traits["Camera"]))}
            node.json["camera"] = self.builder.add("cameras", camera)

    def _new_node(self, item: Item, parent: WrittenNode | None) -> WrittenNode:
        name, pose = item.node.name, pose_of(item.traits)
        if item.stands_in and not parent:
            if not item.is_animated:
                return self._nodes.add_at(name, None, multiply(item.stands_in, compose(pose)))
            parent = self._nodes.add_at(f"{name} frame", None, item.stands_in)
        return self._nodes.add(name, parent, pose)

    def _holder(self, node: WrittenNode, world: Matrix, *, may_be_itself: bool) -> WrittenNode:
        """A node for a mesh that is drawn at this world matrix: this one, or a new child."""
        if world is not node.world and not close(world, node.world):
            return self._nodes.add_at(node.json["name"], node, world)
        if may_be_itself and "mesh" not in node.json:
            return node
        return self._nodes.add(node.json["name"], node)

    def _write_parts(
        self, node: WrittenNode, parts: list[Part], drawn: Matrix, is_alone: bool
    ) -> None:
        groups: dict[tuple[float, Matrix], list[Part]] = {}
        for part in parts:
            groups.setdefault((part.scale, node.world if part.role else drawn), []).append(part)
        for (size, world), group in groups.items():
            may_be_itself = size == 1 or (is_alone and len(groups) == 1)
            holder = self._holder(node, world, may_be_itself=may_be_itself).json
            holder["mesh"] = self._meshes.add(node.json["name"], group)
            if size != 1:
                holder["scale"] = [size * times for times in holder.get("scale", (1, 1, 1))]

    def _write_merged(self, item: Item, node: WrittenNode, merged: Merged, frame: Matrix) -> None:
        if not merged.assembly.shown:
            return
        if merged not in self._merged:
            parts = merged.parts()
            self._merged[merged] = self._meshes.add(item.node.name, parts)
            for part in parts:
                self._skip(item, self._materials.add(part.material)[1])
        # On a bone, an instance stands elsewhere than the scene has it.
        frame = node.world if frame == item.node.matrix else frame
        self._holder(node, frame, may_be_itself=True).json["mesh"] = self._merged[merged]
        self.box = enclose([self.box, box_under(merged.assembly.span, frame)])
        self.triangles += merged.assembly.triangles

    def _write_light(self, item: Item, node: WrittenNode, light: Json, is_alone: bool) -> None:
        holder, aim = node.json, item.aim
        if aim is not None and is_alone:
            holder.pop("scale", None)
            holder |= aimed(aim, compose(pose_of(item.traits)))
        elif aim is not None:
            holder = self._nodes.add(item.node.name, node).json
            holder |= aimed(aim)
        extensions = self.builder.json.setdefault("extensions", {})
        lights = extensions.setdefault(self.builder.uses(LIGHTS), {"lights": []})["lights"]
        lights.append({"name": item.node.name, **light})
        holder["extensions"] = {LIGHTS: {"light": len(lights) - 1}}

    def _write_rig(self, item: Item, node: WrittenNode, drawn: Matrix) -> None:
        model = self._shapes.reader.model(dig(item.traits, (SKINNED, "model")))
        bones = dict(reversed(list(_bones_below(item))))
        posed = {name: pose_of(b.traits) for name, b in bones.items() if "Transform" in b.traits}
        holder = node if drawn is node.world else self._nodes.add_at(item.node.name, node, drawn)
        rig = self._skins.add(model, holder, [child.traits for child in item.children], posed)
        self._rigs[item.guid] = rig
        self._written |= {b: rig.by_name[name] for name, b in bones.items() if name in rig.by_name}
        animations, lost = self._skins.animations(rig, item.traits, self._shapes.view.library)
        self._skip(item, lost + self._animations.add(item.node.name, item.guid, animations))

    def _socket(self, item: Item) -> WrittenNode | None:
        """A node that follows the bone of a BoneAttachment, but not the bone's scale."""
        attachment = as_object(item.traits["BoneAttachment"])
        rig = self._rigs.get(str(attachment.get("target")))
        if not (bone := rig.by_name.get(str(attachment.get("bone"))) if rig else None):
            text = "Its BoneAttachment names no bone in the file, so it stays put."
            self._skip(item, [coded("bone_missing", text)])
            return None
        x, y, z = (1 / (math.hypot(*bone.world[column::4]) or 1) for column in range(3))
        unscaled = pose_of({"Transform": {"sx": x, "sy": y, "sz": z}})
        return self._nodes.add(f"{item.node.name} socket", bone, unscaled)

    def _write_clips(self, item: Item) -> None:
        self._check_limits()
        targets = {
            path: (self._written[target].number, pose_of(target.traits))
            for path, target in item.targets.items()
        }
        animations = [animation_of(clip, targets) for clip in item.clips]
        self._skip(item, self._animations.add(item.node.name, item.guid, animations))


def _bones_below(model: Item) -> Iterator[tuple[str, Item]]:
    """The Bones of a skinned model, by name. Those below another model are that one's."""
    pending = list(model.children)
    for item in pending:
        if name := as_object(item.traits.get("Bone")).get("name"):
            yield str(name), item
        if SKINNED not in item.traits:
            pending += item.children
