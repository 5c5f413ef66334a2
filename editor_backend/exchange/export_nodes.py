"""Adds nodes to a glTF, and keeps track of where each stands."""

from typing import NamedTuple

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.matrix_to_poses import Pose, node_fields, poses_of
from editor_backend.gltf.builder import Builder
from editor_backend.scene.transforms import IDENTITY, Matrix, compose, multiply


class WrittenNode(NamedTuple):
    """A node of the file. `number` is its index there."""

    number: int
    json: Json
    world: Matrix


class NodeWriter:
    """A parent of None stands for the scene."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self.roots: list[int] = []

    def add(self, name: str, parent: WrittenNode | None, pose: Pose | None = None) -> WrittenNode:
        above = parent.world if parent else IDENTITY
        json = {"name": name, **node_fields(pose)} if pose else {"name": name}
        number = self._builder.add("nodes", json)
        (parent.json.setdefault("children", []) if parent else self.roots).append(number)
        return WrittenNode(number, json, multiply(above, compose(pose)) if pose else above)

    def add_at(self, name: str, parent: WrittenNode | None, world: Matrix) -> WrittenNode:
        """Adds one that stands at a world matrix. If that takes shear, a frame goes above it."""
        above = np.array(parent.world if parent else IDENTITY, float).reshape(3, 4)
        wanted = np.array(world, float).reshape(3, 4)
        wanted[:, 3] -= above[:, 3]
        *outer, pose = poses_of(np.linalg.pinv(above[:, :3]) @ wanted)
        for frame in outer:
            parent = self.add(f"{name} frame", parent, frame)
        return self.add(name, parent, pose)._replace(world=world)
