"""The members of an instance, laid out once for all the instances that equal it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from editor_backend.geometry.nodes import Body, ShapeNode, box_under, linear_part, sized
from editor_backend.mesh import Array, Part
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import IDENTITY, Matrix, as_drawn, multiply

# Up to this many parts, trying them all is quicker than choosing among them with numpy.
FEW_PARTS = 8
_REMEMBERED_TURNS = 256


class Assembly:
    """`nodes` are the members, each after its parent. Those just below the root have no parent."""

    def __init__(self, nodes: list[ShapeNode]) -> None:
        self.nodes = nodes
        self.shown = [(node, part) for node in nodes if node.active for part in node.parts]
        self.fault = next((node.fault for node in nodes if node.fault and node.active), "")
        self._spans: dict[tuple[float, ...], tuple[float, float]] = {}

    @cached_property
    def triangles(self) -> int:
        return sum(len(part.mesh.triangles) for _, part in self.shown)

    @cached_property
    def by_path(self) -> dict[str, ShapeNode]:
        return {node.path: node for node in self.nodes}

    @cached_property
    def children(self) -> dict[ShapeNode | None, list[ShapeNode]]:
        children: dict[ShapeNode | None, list[ShapeNode]] = {}
        for node in self.nodes:
            children.setdefault(node.parent, []).append(node)
        return children

    def subtree(self, path: str) -> list[ShapeNode]:
        """The member, then those below it."""
        nodes = [self.by_path[path]]
        for node in nodes:
            nodes += self.children.get(node, ())
        return nodes

    @cached_property
    def _turns(self) -> Array:
        """The distinct ways in which members with a shape are turned and scaled."""
        shaped = (n for n in self.nodes if n.invisible or not all(part.role for part in n.parts))
        turns = {linear_part(node.matrix) for node in shaped}
        return np.array(list(turns), float).reshape(-1, 3, 4)[..., :3]

    def is_sheared_by(self, frame: Matrix) -> bool:
        """Whether the axes of some member aren't at right angles once the frame has moved it."""
        if not len(self._turns):
            return False
        with np.errstate(all="ignore"):
            axes = np.array(frame, float).reshape(3, 4)[:, :3] @ self._turns
            axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
            cosines = (axes * axes.take((1, 2, 0), 2)).sum(1)
        return bool((np.abs(cosines) > 1e-7).any())

    def drawn_under(self, frame: Matrix) -> "Assembly":
        """A copy that the frame has moved, with each member's shear left out as the engine does."""
        copies: dict[ShapeNode | None, ShapeNode] = {}
        for node in self.nodes:
            matrix = multiply(frame, node.matrix)
            parent = copies.get(node.parent)
            copies[node] = replace(node, parent=parent, matrix=matrix, drawn=as_drawn(matrix))
        return Assembly(list(copies.values()))

    @cached_property
    def _part_boxes(self) -> tuple[Array, Array]:
        """The box around each part, turned as the part is: its centre and its three half sides."""
        meshes = {part.mesh for _, part in self.shown}
        own = {mesh: box_under(mesh.span, IDENTITY) for mesh in meshes}
        boxes = np.array([own[part.mesh] for _, part in self.shown], float).reshape(-1, 6)
        boxes *= np.array([part.scale for _, part in self.shown])[:, None]
        matrices = np.array([n.matrix_of(p) for n, p in self.shown], float).reshape(-1, 3, 4)
        linear, middles = matrices[..., :3], (boxes[:, :3] + boxes[:, 3:]) / 2
        with np.errstate(all="ignore"):
            centres = (linear @ middles[..., None])[..., 0] + matrices[..., 3]
            sides = linear * (boxes[:, 3:] - middles)[:, None]
        return np.ascontiguousarray(centres.T), np.ascontiguousarray(sides.transpose(2, 1, 0))

    def _rough_spans(self, directions: Array) -> tuple[Array, Array]:
        """For each direction and part, a span that holds the part's own."""
        centres, sides = self._part_boxes
        with np.errstate(all="ignore"):
            middles, reaches = directions @ centres, np.abs(directions @ sides).sum(0)
            return middles - reaches, middles + reaches

    def rough_boxes(self, frame: Matrix) -> Array:
        """A world box for each of `shown`. It holds the part, but may not be tight."""
        rows = np.array(frame, float).reshape(3, 4)
        lows, highs = self._rough_spans(rows[:, :3])
        return np.concatenate([lows + rows[:, 3:], highs + rows[:, 3:]]).T

    def span(self, x: float, y: float, z: float) -> tuple[float, float]:
        """As a Mesh's, for all that it shows."""
        if (known := self._spans.get((x, y, z))) is None:
            if len(self._spans) >= _REMEMBERED_TURNS:
                self._spans.clear()
            known = self._spans[x, y, z] = self._span(x, y, z)
        return known

    def _span(self, x: float, y: float, z: float) -> tuple[float, float]:
        if len(self.shown) <= FEW_PARTS:
            spans = [_span_of(node, part, x, y, z) for node, part in self.shown]
            return min(low for low, _ in spans), max(high for _, high in spans)
        lows, highs = self._rough_spans(np.array((x, y, z), float))
        return -self._reach(-lows, -x, -y, -z), self._reach(highs, x, y, z)

    def _reach(self, at_most: Array, x: float, y: float, z: float) -> float:
        """How far the parts extend. Only those whose box could be outermost are measured."""
        farthest = -math.inf
        for at in np.argsort(-at_most):
            if at_most[at] <= farthest + 1e-12:
                break
            node, part = self.shown[int(at)]
            farthest = max(farthest, _span_of(node, part, x, y, z)[1])
        return farthest


def _span_of(node: ShapeNode, part: Part, x: float, y: float, z: float) -> tuple[float, float]:
    m, size = node.matrix_of(part), part.scale
    a, b, c, shift = (x * m[at] + y * m[at + 4] + z * m[at + 8] for at in range(4))
    low, high = part.mesh.span(a * size, b * size, c * size)
    return low + shift, high + shift


NO_MEMBERS = Assembly([])


@dataclass(slots=True, eq=False)
class Figure:
    """What one entity shows: its own bodies, then the parts of its members.

    A member's Body is made only when it is asked for. `frame` puts the assembly in the world.
    """

    entity: Entity
    own: list[Body]
    members: Assembly = NO_MEMBERS
    frame: Matrix = IDENTITY

    def __len__(self) -> int:
        return len(self.own) + len(self.members.shown)

    @property
    def triangles(self) -> int:
        return self.members.triangles + sum(len(body.mesh.triangles) for body in self.own)

    def place(self, member: ShapeNode, part: Part) -> Body:
        matrix = sized(multiply(self.frame, member.matrix_of(part)), part.scale)
        return Body(self.entity, member, part.mesh, matrix, part.solid, part.role)

    def body(self, at: int) -> Body:
        if at < len(self.own):
            return self.own[at]
        return self.place(*self.members.shown[at - len(self.own)])

    def bodies(self, chosen: Iterable[int] | None = None) -> list[Body]:
        return list(map(self.body, range(len(self)) if chosen is None else chosen))

    def boxes(self) -> list[tuple[float, ...]]:
        """A few boxes, around which lies the tight box of the whole."""
        boxes = [body.box() for body in self.own]
        if self.members.shown:
            boxes.append(box_under(self.members.span, self.frame))
        return boxes

    def rough_boxes(self) -> Array:
        """A row for each body: a box that holds it, but may not be tight."""
        own = np.array([body.box() for body in self.own], float).reshape(-1, 6)
        if not self.members.shown:
            return own
        return np.concatenate([own, self.members.rough_boxes(self.frame)])
