"""Boxes around 2D things, in the reference pixels of their canvas, with Y down."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from io import BytesIO

from PIL import ImageFont

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.geometry.models import binary_path
from editor_backend.geometry.parts import or_default
from editor_backend.geometry.shapes import Shapes
from editor_backend.gltf.images import opened
from editor_backend.jsontext.values import as_object, dig, is_number
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.prefabs.identity import guid_of_seed
from editor_backend.scene.view import Target, identity

Point = tuple[float, float]
_SPRITE, _TEXT, _COLLIDER = "Renderable2D", "Text2D", "Collider2D"
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_SQUARE: list[Point] = [(0, 0), (1, 0), (1, 1), (0, 1)]
_CIRCLE = [
    (0.5 + math.cos(n * math.tau / 64) / 2, 0.5 + math.sin(n * math.tau / 64) / 2)
    for n in range(64)
]
_SHAPES: dict[str, list[Point]] = {"square": _SQUARE, "triangle": [(0.5, 0), (1, 1), (0, 1)]}
# A font is measured at this size, so that its rounding to whole pixels doesn't count.
_EM = 2048


class FlatBounds:
    """Boxes of whole subtrees, each entity measured once. It lives for one call.

    What is inactive or invisible has a box of its own, but adds nothing to those above it.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._shapes, self._view, self._library = shapes, shapes.view, shapes.view.library
        self._own: dict[tuple[int, str], Box | None] = {}
        self._shown: dict[tuple[int, str], Box | None] = {}
        self._sizes: dict[str, Point] = {}
        self._fonts: dict[str, ImageFont.FreeTypeFont] = {}

    def of(self, root: Target) -> Box | None:
        pending: list[tuple[Target, list[Target]]] = []
        found = [root]
        for target in found:
            if identity(target) not in self._shown:
                self._shapes.check_time()
                self._shown[identity(target)] = None
                pending.append((target, children := self._view.children(target)))
                found += children
        for target, children in reversed(pending):
            self._measure(target, [self._shown[identity(child)] for child in children])
        return self._own[identity(root)]

    def of_scene(self) -> Box | None:
        scene = self._view.scene
        roots = [entity for entity in scene.entities.values() if not scene.parent_of(entity)]
        for root in roots:
            self.of(root)
        return enclose(self._shown[identity(root)] for root in roots)

    def _measure(self, target: Target, below: list[Box | None]) -> None:
        traits = self._view.traits(target)
        boxes = {name: self._box(target, name) for name in (_SPRITE, _TEXT) if name in traits}
        self._own[identity(target)] = enclose([*boxes.values(), *below])
        if dig(traits, (ATTRIBUTES, "isActive")) is not False:
            shown = (
                b for name, b in boxes.items() if dig(traits, (name, "isVisible")) is not False
            )
            self._shown[identity(target)] = enclose([*shown, *below])

    def _box(self, target: Target, trait: str) -> Box | None:
        traits, pose = self._view.traits(target), self._view.placed(target).pose
        try:
            points = self._sprite(traits) if trait == _SPRITE else self._text(traits)
        except Refusal as refusal:
            self._shapes.faults[target.key] = f"{target.title} is not measured. " + refusal.message
            return None
        cos, sin = math.cos(pose["rz"]), math.sin(pose["rz"])
        scaled = ((x * pose["sx"], y * pose["sy"]) for x, y in points)
        placed = ((pose["x"] + x * cos - y * sin, pose["y"] + x * sin + y * cos) for x, y in scaled)
        return enclose((x, y, 0, x, y, 0) for x, y in placed)

    def _values(self, traits: Json, trait: str) -> Json:
        """Its fields, with the default for each that is absent or of the wrong type."""
        stored = as_object(traits.get(trait))
        defaults = self._library.traits[trait].defaults.items()
        return {name: or_default(stored.get(name), default) for name, default in defaults}

    def _sprite(self, traits: Json) -> list[Point]:
        values = self._values(traits, _SPRITE)
        across, down = (-1 if values[flip] else 1 for flip in ("flipX", "flipY"))
        name, width, height = values["sprite"], 2 * values["width"], 2 * values["height"]
        if name == "collider":
            outline = _outline(self._values(traits, _COLLIDER)) if _COLLIDER in traits else []
            return [(x * across, y * down) for x, y in outline]
        is_image = name in self._images
        if is_image and values["keepAspect"]:
            wide, high = self._image_size(name)
            scale = min(width / wide, height / high)
            width, height = wide * scale, high * scale
        return [
            ((x - values["pivotX"]) * width * across, (y - values["pivotY"]) * height * down)
            for x, y in (_SQUARE if is_image else _SHAPES.get(name, _CIRCLE))
        ]

    @cached_property
    def _images(self) -> dict[object, tuple[str, object]]:
        """By a sprite's GUID: its image's GUID, and the rectangle of a slice."""
        images: dict[object, tuple[str, object]] = {}
        for guid, asset in self._library.assets.items():
            if asset.path.endswith(SIDECAR):
                images[guid] = images[guid_of_seed(f"sprite:{guid}")] = guid, None
                slices = asset.data.get("sprites")
                for piece in map(as_object, slices if type(slices) is list else ()):
                    images[str(piece.get("guid"))] = guid, piece.get("rect")
        return images

    def _image_size(self, sprite: str) -> Point:
        guid, rect = self._images[sprite]
        wide, high = (as_object(rect).get(side, 0) for side in "wh")
        if is_number(wide) and is_number(high) and min(wide, high) > 0:
            return wide, high
        if (path := binary_path(self._library, guid)) not in self._sizes:
            with opened(self._shapes.models.files.read(path), path) as image:
                self._sizes[path] = image.size
        return self._sizes[path]

    def _font(self, guid: str) -> ImageFont.FreeTypeFont:
        if (path := binary_path(self._library, guid)) not in self._fonts:
            content = BytesIO(self._shapes.models.files.read(path))
            try:
                self._fonts[path] = ImageFont.FreeTypeFont(content, _EM)
            except OSError:
                raise Refusal("unreadable_file", f"{path} is not a font.") from None
        return self._fonts[path]

    def _text(self, traits: Json) -> list[Point]:
        """The block that the game lays out. It shows no text that has no font."""
        values = self._values(traits, _TEXT)
        if not (values["font"] and values["text"]):
            return []
        font, scale = self._font(values["font"]), values["fontSize"] / _EM

        def width_of(line: str) -> float:
            return float(font.getlength(line) * scale + len(line) * values["letterSpacing"])

        limit = max(values["maxWidth"], 0)
        lines = list(_wrapped(values["text"], lambda line: not limit or width_of(line) <= limit))
        width = limit or max(map(width_of, lines))
        height = len(lines) * font.font.height * scale * values["lineSpacing"]
        return [
            ((x - values["anchorX"]) * width, (y - values["anchorY"]) * height) for x, y in _SQUARE
        ]


def _wrapped(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    for paragraph in text.split("\n"):
        line, *words = paragraph.split(" ")
        for word in words:
            if fits(f"{line} {word}"):
                line += f" {word}"
            else:
                yield line
                line = word
        yield line


def _outline(collider: Json) -> list[Point]:
    shape, across = collider["shape"], 2 * collider["radius"]
    if shape == "box":
        return [
            ((2 * x - 1) * collider["halfW"], (2 * y - 1) * collider["halfH"]) for x, y in _SQUARE
        ]
    if shape in ("circle", "capsule"):
        ends = (-collider["halfH"], collider["halfH"]) if shape == "capsule" else (0,)
        return [((x - 0.5) * across, (y - 0.5) * across + end) for x, y in _CIRCLE for end in ends]
    numbers = [float(number) for number in _NUMBER.findall(collider["points"])]
    return list(zip(numbers[::2], numbers[1::2], strict=False))
