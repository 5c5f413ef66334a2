"""Writes skinned models: their skeletons, skins and clips."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.exchange.export_animations import AnimationToWrite, ChannelToWrite, Samples
from editor_backend.exchange.export_meshes import MeshWriter
from editor_backend.exchange.export_nodes import NodeWriter, WrittenNode
from editor_backend.exchange.export_values import number
from editor_backend.exchange.matrix_to_poses import POSE_FIELDS, Pose, poses_of
from editor_backend.geometry.parts import PartReader
from editor_backend.gltf.animation import animation_names
from editor_backend.gltf.builder import Builder
from editor_backend.gltf.document import interpreting
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Node, Piece
from editor_backend.jsontext.values import as_list, as_object
from editor_backend.mesh import Array, Mesh, Part
from editor_backend.scene.library import Library
from editor_backend.scene.transforms import multiply


@dataclass(eq=False)
class Rig:
    """One entity's copy of a model's nodes, by their indices in the model."""

    model: Model
    nodes: dict[int, WrittenNode] = field(default_factory=dict)
    by_name: dict[str, WrittenNode] = field(default_factory=dict)
    # The nodes whose meshes have morph targets.
    morphed: dict[int, list[WrittenNode]] = field(default_factory=dict)


def _bindable(model: Model, piece: Piece) -> Mesh:
    """The piece's mesh with its joints, weights and morph targets."""
    mesh, rows = model.mesh(piece), model.vertices(piece)
    joints, weights = model.skinning(piece) or (None, None)
    names = ("POSITION",) if mesh.normals is None else ("POSITION", "NORMAL")
    still = np.zeros_like(mesh.positions)
    targets = tuple(
        {name: model.gltf.values(target[name])[rows] if name in target else still for name in names}
        for target in piece.primitive.get("targets", ())
    )
    if joints is None and not targets:
        return mesh
    return replace(mesh, joints=joints, weights=weights, targets=targets)


def _samples(model: Model, sampler: Json) -> Samples:
    with interpreting(model.path):
        times = model.gltf.values(sampler["input"])[:, 0].astype(float)
        interpolation = sampler.get("interpolation", "LINEAR")
        rows = 3 if interpolation == "CUBICSPLINE" else 1
        values = model.gltf.values(sampler["output"]).reshape(len(times), rows, -1)
        if not (np.isfinite(times).all() and np.isfinite(values).all()):
            raise ValueError("an animation holds something that isn't a number")
        if model.gltf.item("accessors", sampler["output"])["type"] == "VEC4" and rows == 1:
            values = values / np.maximum(np.linalg.norm(values, axis=2, keepdims=True), 1e-30)
    return Samples(times, values, interpolation)


def _clips(model: Model) -> dict[str, tuple[Json, float]]:
    """Its animations and their durations, under the names that three.js gives them."""
    clips: dict[str, tuple[Json, float]] = {}
    with interpreting(model.path):
        for at, name in enumerate(animation_names(model.gltf)):
            clip = model.gltf.item("animations", at)
            inputs = {sampler["input"] for sampler in clip["samplers"]}
            duration = max((float(model.gltf.values(each).max()) for each in inputs), default=0)
            clips[f"{name} ({at})" if name in clips else name] = clip, duration
    return clips


def _rest_pose(node: Node) -> Pose:
    return poses_of(node.local)[-1]


def _rows(matrix: Array) -> tuple[float, ...]:
    return tuple(matrix[:3].ravel().tolist())


class SkinWriter:
    def __init__(
        self, builder: Builder, nodes: NodeWriter, meshes: MeshWriter, reader: PartReader
    ) -> None:
        self._builder, self._nodes, self._meshes, self._reader = builder, nodes, meshes, reader
        self._bindable, self._clips = cache(_bindable), cache(_clips)
        self._rest_pose = cache(_rest_pose)
        self._binds: dict[tuple[Model, int], int] = {}

    def add(
        self, model: Model, holder: WrittenNode, renderers: list[Json], posed: dict[str, Pose]
    ) -> Rig:
        """Copies the model's nodes under `holder`. `posed` has the poses of its Bone entities."""
        rig = Rig(model)
        for node in model.nodes:
            parent = rig.nodes[node.parent.index] if node.parent else holder
            name = str(node.json.get("name") or f"node {node.index}")
            pose = posed.get(node.name) or self._rest_pose(node)
            rig.nodes[node.index] = self._nodes.add(name, parent, pose)
            rig.by_name.setdefault(node.name, rig.nodes[node.index])
        groups: dict[tuple[Node, bool], list[tuple[Piece, Part]]] = {}
        skins: dict[int, int] = {}
        with interpreting(model.path):
            for piece, material in self._reader.shown_pieces(model, renderers):
                part = Part(self._bindable(model, piece), material)
                is_bound = part.mesh.joints is not None
                groups.setdefault((piece.node, is_bound), []).append((piece, part))
            for (node, is_bound), group in groups.items():
                piece, parts = group[0][0], [part for _, part in group]
                fields: Json = {"mesh": self._meshes.add(node.label or piece.name, parts)}
                if is_bound:
                    if (skin := node.json["skin"]) not in skins:
                        skins[skin] = self._skin(rig, skin, holder)
                    fields["skin"] = skins[skin]
                if morphs := len(parts[0].mesh.targets):
                    fields["weights"] = [*model.weights(piece), *[0] * morphs][:morphs]
                for shown in self._holders(rig, piece, is_bound):
                    shown.json.update(fields)
                    if morphs:
                        rig.morphed.setdefault(node.index, []).append(shown)
        return rig

    def _holders(self, rig: Rig, piece: Piece, is_bound: bool) -> list[WrittenNode]:
        """The nodes that show a piece: its own, or a child of that for each GPU instance."""
        own, places = rig.nodes[piece.node.index], rig.model.placements[piece]
        if is_bound or places[0] is piece.node.world:
            return [self._nodes.add(piece.name, own) if "mesh" in own.json else own]
        inside = (np.linalg.pinv(piece.node.world) @ place for place in places)
        return [self._nodes.add_at(piece.name, own, multiply(own.world, _rows(m))) for m in inside]

    def _skin(self, rig: Rig, index: int, holder: WrittenNode) -> int:
        source = rig.model.gltf.item("skins", index)
        joints = [
            rig.nodes.get(j) or self._nodes.add(f"node {j}", holder) for j in source["joints"]
        ]
        skin: Json = {"joints": [joint.number for joint in joints]}
        if "inverseBindMatrices" in source:
            if (key := (rig.model, index)) not in self._binds:
                matrices = rig.model.gltf.values(source["inverseBindMatrices"])[: len(joints)]
                self._binds[key] = self._builder.numbers(matrices)
            skin["inverseBindMatrices"] = self._binds[key]
        return self._builder.add("skins", skin)

    def animations(
        self, rig: Rig, traits: Json, library: Library
    ) -> tuple[list[AnimationToWrite], list[str]]:
        """Its model's clips and its AnimationLibrary's, the current one first, and what is lost."""
        animator = as_object(traits.get("SkeletalAnimator"))
        borrowed, lost = as_object(traits.get("AnimationLibrary")), []
        found: dict[str, AnimationToWrite] = {}

        def add_clips(source: Model, targets: dict[int, WrittenNode], clip_set: Json) -> None:
            rows = {str(r.get("name")): r for r in map(as_object, as_list(clip_set.get("clips")))}
            for name, (clip, duration) in self._clips(source).items():
                # A set's values replace those that the animator leaves at their default.
                row, speed = rows.get(name, {}), number(animator, "speed", 1, -1e6)
                speed = number(row, "speed", 1, -1e6) if speed == 1 else speed
                loops = animator.get("loop") is not False and row.get("loop") is not False
                morphed = rig.morphed if source is rig.model else {}
                channels = partial(_channels, source, clip, targets, morphed)
                found.setdefault(name, AnimationToWrite(name, duration, speed, loops, channels))

        own_set = library.assets.get(str(animator.get("animSet")))
        add_clips(rig.model, rig.nodes, own_set.data if own_set else {})
        for guid in map(str, as_list(borrowed.get("animSets"))):
            if not (asset := library.assets.get(guid)):
                text = f"A set of clips is missing: no file has the GUID {brief(guid)}."
                lost.append(coded("clip_set_missing", text, guid=guid))
            elif borrowed.get("retarget") is True:
                text = f"The clips of {asset.path} are left out, as they need retargeting."
                lost.append(coded("clips_need_retargeting", text, path=asset.path))
            else:
                try:
                    source = self._reader.model(asset.data.get("source"))
                    renamed = as_object(as_object(borrowed.get("boneMaps")).get(guid))
                    bones = {str(renamed.get(name, name)): n for name, n in rig.by_name.items()}
                    same = {
                        n.index: bones[n.name] for n in source.nodes if n.name and n.name in bones
                    }
                    add_clips(source, same, asset.data)
                except Refusal as refusal:
                    text = f"The clips of {asset.path} are left out."
                    left_out = coded("clips_left_out", text, path=asset.path)
                    lost.append(left_out + " " + refusal.message)
        return sorted(found.values(), key=lambda each: each.name != animator.get("clip")), lost


def _channels(
    source: Model,
    clip: Json,
    targets: dict[int, WrittenNode],
    morphed: dict[int, list[WrittenNode]],
) -> Iterator[ChannelToWrite]:
    with interpreting(source.path):
        for channel in clip["channels"]:
            index, path = channel["target"].get("node"), channel["target"]["path"]
            sampler = clip["samplers"][channel["sampler"]]
            moved = morphed.get(index, []) if path == "weights" else []
            if path in POSE_FIELDS and index in targets:
                moved = [targets[index]]
            motion = source, sampler["input"], sampler["output"], sampler.get("interpolation")
            for node in moved:
                yield ChannelToWrite(node.number, path, motion, partial(_samples, source, sampler))
