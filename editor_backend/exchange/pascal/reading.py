"""The traits that each type of Pascal node stands for."""

import math
from collections.abc import Callable

from editor_backend.contract.base import Json
from editor_backend.errors import brief, coded
from editor_backend.exchange.pascal.curves import arc_of, place_over, spline_of
from editor_backend.exchange.pascal.fields import FENCE_STYLES
from editor_backend.exchange.pascal.heights import (
    Heights,
    elevation_of,
    is_landing,
    stated_rise,
    thickness_of,
)
from editor_backend.exchange.pascal.nodes import PascalNode, as_number
from editor_backend.exchange.pascal.pose_fields import matrix_of, split, transform_of
from editor_backend.exchange.pascal.stairs import is_winding, read_railing, read_winding
from editor_backend.jsontext.values import as_list
from editor_backend.scene.building.elements.wall import wall_matrix
from editor_backend.scene.building.plane import Line, rectangle
from editor_backend.scene.schema.values import to_color, to_polygon
from editor_backend.scene.transforms import IDENTITY, Matrix, multiply, tidy

# Our nearest shape for each of Pascal's. Any other is a gable.
_ROOF_SHAPES = {"hip": "hip", "shed": "shed", "flat": "flat", "mansard": "hip", "dutch": "hip"}


class NotDrawn(Exception):
    """Its argument says why a node is only kept."""


def _lacks(what: str) -> NotDrawn:
    return NotDrawn(coded("node_incomplete", f"It has no {what}.", lacks=what))


class NodeReader:
    """Gives the traits of each node. Ask for a parent's before its children's."""

    def __init__(self, nodes: list[PascalNode]) -> None:
        self._heights = Heights(nodes)
        self._rises: dict[PascalNode, float] = {}
        # Pascal's frame for a node's children, in the space of the node's entity.
        self._frames: dict[PascalNode | None, Matrix] = {}
        self._last_segments: dict[PascalNode | None, PascalNode] = {}
        self._poses: dict[PascalNode, Matrix] = {}

    def traits(self, node: PascalNode) -> Json:
        if node.type not in _READERS:
            text = f"The type {brief(node.data.get('type'))} is kept, but not drawn."
            raise NotDrawn(coded("node_type_unknown", text, type=node.type))
        return _READERS[node.type](self, node)

    def site(self, node: PascalNode) -> Json:
        name = "polygon" if type(node.data.get("polygon")) is list else "polygon.points"
        return {"Site": _given(polygon=node.read(name, to_polygon))}

    def building(self, node: PascalNode) -> Json:
        pose = transform_of(node.triple("position"), node.triple("rotation"))
        return {"Transform": pose, "Building": {}}

    def level(self, node: PascalNode) -> Json:
        level = {"level": node.number("level", 0), "height": self._heights.storey(node)}
        return {"Transform": transform_of((0, self._heights.floors[node], 0)), "Level": level}

    def wall(self, node: PascalNode) -> Json:
        if not (ends := node.ends()):
            raise _lacks("start and end that differ")
        self._frames[node] = wall_matrix(Line(ends["start"], ends["end"]))
        bottom, top = self._heights.span(node)
        fills_level = (bottom, top) == (0, self._heights.storey(node.parent))
        follows_level = fills_level and node.type == "wall" and node.number("height") is None
        sizes = _given(
            thickness=node.number("thickness", 0.08 if node.type == "fence" else None),
            height=None if follows_level else tidy(top - bottom),
            curve=arc_of(node).curve or None,
        )
        return {"Transform": transform_of((0, bottom, 0)), "Wall": ends | sizes}

    def fence(self, node: PascalNode) -> Json:
        """One that has a gate or anything else in it is a Wall, since only that takes openings."""
        if node.children:
            return self.wall(node)
        if path := spline_of(node):
            course: Json = {"path": path}
        elif course := node.ends():
            course |= _given(curve=arc_of(node).curve or None)
        else:
            raise _lacks("start and end that differ")
        bottom, top = self._heights.span(node)
        styles = (ours for ours, name in FENCE_STYLES.items() if name == node.data.get("style"))
        fields = {
            "style": next(styles, "picket"),
            "height": tidy(top - bottom),
            "thickness": node.number("thickness", 0.08),
            "color": node.read("color", to_color, 0xFFFFFF),
        }
        return {"Transform": transform_of((0, bottom, 0)), "Fence": course | fields}

    def opening(self, node: PascalNode) -> Json:
        if not _is_wall(node.parent) or node.parent not in self._frames:
            raise NotDrawn(coded("not_in_wall", "Its parent is not a wall."))
        width, height = (0.9, 2.1) if node.type == "door" else (1.5, 1.5)
        width, height = node.number("width", width), node.number("height", height)
        x, y, _ = node.triple("position")
        assert node.parent
        at = tidy(place_over(arc_of(node.parent), x))
        fields = {"at": at, "width": width, "height": height, "sill": tidy(y - height / 2)}
        if node.type == "door" and node.data.get("openingKind") == "opening":
            fields["leaf"] = False
        if node.type == "door":
            is_turned = is_turned_round(node.data)
            if (node.data.get("hingesSide") == "right") != is_turned:
                fields["hinge"] = "end"
            if (node.data.get("swingDirection") == "outward") != is_turned:
                fields["swing"] = "left"
        return {node.type.title(): fields}

    def slab(self, node: PascalNode) -> Json:
        return {
            "Transform": transform_of((0, elevation_of(node), 0)),
            "Slab": _outline(node) | {"thickness": thickness_of(node)},
        }

    def ceiling(self, node: PascalNode) -> Json:
        height, storey = node.number("height"), self._heights.storey(node.parent)
        self._frames[node] = matrix_of((0, storey if height is None else height, 0))
        return {"Ceiling": _outline(node) | _given(height=height)}

    def zone(self, node: PascalNode) -> Json:
        polygon = _outline(node)["polygon"]
        return {"Zone": _given(polygon=polygon, color=node.read("color", to_color))}

    def item(self, node: PascalNode) -> Json:
        (x, y, z), rotation = node.triple("position"), node.triple("rotation")
        position = [x, y + self._heights.support(node), z + push_of(node)]
        scale = node.triple("scale", 1)
        if 0 in scale:
            raise NotDrawn(coded("scale_zero", "Its scale is zero."))
        # What stands on an item is not scaled with it.
        self._frames[node] = matrix_of((0, 0, 0), scale=[1 / value for value in scale])
        if (frame := self._frames.get(node.parent, IDENTITY)) != IDENTITY:
            position, rotation, scale = split(multiply(frame, matrix_of(position, rotation, scale)))
        is_mounted = _is_wall(node.parent) and node.parent in self._frames
        return {"Transform": transform_of(position, rotation, scale)} | (
            {"WallMount": {}} if is_mounted else {}
        )

    def roof(self, node: PascalNode) -> Json:
        if not is_old_roof(node.data):
            return {"Transform": _turned(node)}
        text = "it is a roof of the older shape, and is drawn as one gable"
        node.warn(coded("roof_simplified", text, given="older", drawn="gable"))
        depth = node.number("leftWidth", 2.2) + node.number("rightWidth", 2.2)
        pitch = math.atan2(node.number("height", 1.5), depth / 2)
        roof = _roof(node.number("length", 4), depth, "gable" if pitch else "flat", pitch)
        return {"Transform": _turned(node), "Roof": roof}

    def roof_segment(self, node: PascalNode) -> Json:
        kind = node.read("roofType", str, "gable")
        shape = _ROOF_SHAPES.get(kind, "gable")
        if kind != shape:
            text = f"a {brief(kind)} roof is drawn as a {shape} roof"
            node.warn(coded("roof_simplified", text, given=kind, drawn=shape))
        pitch = math.radians(node.number("pitch", 40))
        roof = _roof(
            node.number("width", 8), node.number("depth", 6), shape if pitch else "flat", pitch
        )
        roof |= {name: node.number(name, v) for name, v in (("wallHeight", 0.5), ("overhang", 0.3))}
        return {"Transform": _turned(node), "Roof": roof}

    def stair(self, node: PascalNode) -> Json:
        pose = _turned(node, self._heights.support(node))
        if is_winding(node):
            return {"Transform": pose, "Stair": read_winding(node, self._heights.total_rise(node))}
        if not node.children:
            raise _lacks("segments")
        self._rises |= self._heights.rises(node)
        return {"Transform": pose}

    def stair_segment(self, node: PascalNode) -> Json:
        if node.parent and is_winding(node.parent):
            return {}  # left over from when the stair was straight, and unused in Pascal too
        pose = IDENTITY
        if last := self._last_segments.get(node.parent):
            width, length, height = self._flight(last)
            side = {"left": 1, "right": -1}.get(str(node.data.get("attachmentSide")), 0)
            start = side * width / 2, height, length / 2 if side else length
            pose = multiply(self._poses[last], matrix_of(start, (0, side * math.pi / 2, 0)))
        self._last_segments[node.parent], self._poses[node] = node, pose
        width, length, height = self._flight(node)
        traits = {"Transform": transform_of(*split(pose))}
        if is_landing(node):
            polygon = [list(point) for point in rectangle(-width / 2, 0, width / 2, length)]
            return traits | {"Slab": {"polygon": polygon, "thickness": 0.1}}
        flight = {"start": [0, 0], "end": [0, length], "width": width, "height": height}
        steps = {"steps": round(node.number("stepCount", 10))}
        return traits | {"Stair": flight | steps | read_railing(node.parent)}

    def _flight(self, segment: PascalNode) -> tuple[float, float, float]:
        """Its width, length and rise."""
        rise = self._rises.get(segment, stated_rise(segment))
        return segment.number("width", 1), segment.number("length", 3), rise


_READERS: dict[str, Callable[[NodeReader, PascalNode], Json]] = {
    "site": NodeReader.site,
    "building": NodeReader.building,
    "level": NodeReader.level,
    "wall": NodeReader.wall,
    "fence": NodeReader.fence,
    "door": NodeReader.opening,
    "window": NodeReader.opening,
    "slab": NodeReader.slab,
    "ceiling": NodeReader.ceiling,
    "zone": NodeReader.zone,
    "item": NodeReader.item,
    "roof": NodeReader.roof,
    "roof-segment": NodeReader.roof_segment,
    "stair": NodeReader.stair,
    "stair-segment": NodeReader.stair_segment,
}


def push_of(item: PascalNode) -> float:
    """How far an item on a wall's side stands from the middle of the wall."""
    if (
        not item.parent
        or item.read("asset.attachTo", str) != "wall-side"
        or not _is_wall(item.parent)
    ):
        return 0
    side = -1 if item.data.get("side") == "back" else 1
    return float(side * item.parent.number("thickness", 0.1) / 2)


def is_old_roof(data: Json) -> bool:
    return data.get("type") == "roof" and "children" not in data


def is_turned_round(door: Json) -> bool:
    """Whether it faces its wall's back. That swaps its left and right, and its in and out."""
    rotation = as_list(door.get("rotation"))
    return len(rotation) == 3 and math.cos(as_number(rotation[1], 0)) < 0


def _is_wall(node: PascalNode | None) -> bool:
    return node is not None and node.type in ("wall", "fence")


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _outline(node: PascalNode) -> Json:
    if not (outline := node.outline()):
        raise _lacks("polygon")
    return outline


def _turned(node: PascalNode, lift: float = 0) -> Json:
    x, y, z = node.triple("position")
    return transform_of((x, y + lift, z), (0, node.number("rotation", 0), 0))


def _roof(width: float, depth: float, shape: str, pitch: float) -> Json:
    """The first edge is the one at +Z, from which a shed rises."""
    polygon = [list(map(tidy, p)) for p in rectangle(width / 2, depth / 2, -width / 2, -depth / 2)]
    return {
        "polygon": polygon,
        "shape": shape,
        "pitch": tidy(pitch),
        "eave": "first",
        "elevation": 0,
    }
