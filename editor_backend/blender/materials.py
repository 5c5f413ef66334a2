"""Makes Blender materials of the engine's."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..mirror_state import Json
from .blocks import Blocks
from .daemon import Refused
from .values import color, number

TEXTURE_SLOTS = (
    "texture", "alphaTexture", "normalTexture", "roughnessTexture", "metalnessTexture",
    "emissiveTexture",
)  # fmt: skip
_COLOR_SLOTS = ("texture", "emissiveTexture")
_BUILD = "editor_backend_build"
_WRAPS = {"clamp": "EXTEND", "mirror": "MIRROR"}


@dataclass
class Texture:
    """`key` changes with the image. `settings` are those of its sidecar."""

    key: Hashable
    name: str
    settings: Json
    read: Callable[[], bytes] = field(compare=False)


@dataclass
class Surface:
    """A material as it should be. `values` are as in a `.mat.json`.

    One that `takes_object_color` serves objects of any colour, so a new colour costs no material.
    """

    key: Hashable
    name: str
    values: Json
    textures: dict[str, Texture] = field(default_factory=dict)
    takes_object_color: bool = False


class _Built(NamedTuple):
    surface: Surface
    problem: str
    number: int


class Materials:
    def __init__(self) -> None:
        self._materials, self._images = Blocks("materials"), Blocks("images")
        self._built: dict[Hashable, _Built] = {}
        self._builds = itertools.count()

    def get(self, surface: Surface) -> tuple[Any, str]:
        """The material, changed in place if need be, and what it lacks."""
        key = surface.key
        if not (material := self._materials.get(key)):
            material = self._materials.new(key, surface.name)
            self._built.pop(key, None)
        if key not in self._built or self._built[key].surface != surface:
            images, problem = {}, ""
            for slot, texture in surface.textures.items():
                try:
                    images[slot] = self._image(texture, slot)
                except Refused as refusal:
                    problem = f"Drawn without its {slot}. {refusal}"
            _Shader(material, surface, images).build()
            material[_BUILD] = build = next(self._builds)
            self._built[key] = _Built(surface, problem, build)
        return material, self._built[key].problem

    def retry_failures(self) -> None:
        self._built = {key: built for key, built in self._built.items() if not built.problem}

    def find_again(self) -> None:
        """Only those that Blender's undo took back are built again, which is slow."""
        self._materials.find_again()
        self._images.find_again()
        for key, built in list(self._built.items()):
            if not (material := self._materials.get(key)) or material.get(_BUILD) != built.number:
                del self._built[key]

    def free_unused(self) -> None:
        self._materials.free_unused()
        self._images.free_unused()

    def _image(self, texture: Texture, slot: str) -> Any:
        is_color = slot in _COLOR_SLOTS and texture.settings.get("colorspace") != "linear"
        if not (image := self._images.get((texture.key, is_color))):
            content = texture.read()
            image = self._images.new((texture.key, is_color), texture.name, 1, 1)
            image.pack(data=content, data_len=len(content))
            image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
            image.colorspace_settings.is_data = not is_color
        return image


class _Shader:
    """Fills a material's node tree. An input is given either a value or another node's output."""

    def __init__(self, material: Any, surface: Surface, images: dict[str, Any]) -> None:
        if material.node_tree is None:  # Before Blender 5, a new material has none.
            material.use_nodes = True
        self._material, self._tree = material, material.node_tree
        self._surface, self._values, self._images = surface, surface.values, images
        self._samplers: dict[str, Any] = {}

    def build(self) -> None:
        material, values = self._material, self._values
        self._tree.nodes.clear()
        inputs = self._unlit() if values.get("type") == "unlit" else self._lit()
        shader = self._node("BsdfPrincipled", inputs | {"Alpha": self._alpha()})
        self._node("OutputMaterial", {"Surface": shader.outputs[0]})
        self._spread_out()
        blends = values.get("transparent") is True
        material.surface_render_method = "BLENDED" if blends else "DITHERED"
        material.use_backface_culling = values.get("side") not in ("double", "back")
        # For Solid shading, which reads no nodes.
        opacity = number(values, "opacity", 1) if blends else 1
        material.diffuse_color = (*color(values, "color")[:3], opacity)
        material.roughness = number(values, "roughness", 1)
        material.metallic = number(values, "metalness", 0)

    def _lit(self) -> Json:
        values = self._values
        inputs = {
            "Base Color": self._base_color(),
            "Roughness": self._by_channel(number(values, "roughness", 1), "roughnessTexture", 1),
            "Metallic": self._by_channel(number(values, "metalness", 0), "metalnessTexture", 2),
            "Emission Color": self._by_image(color(values, "emissive", 0), "emissiveTexture"),
            "Emission Strength": number(values, "emissiveIntensity", 1),
        }
        if normals := self._sampler("normalTexture"):
            bumps = {"Color": normals.outputs[0], "Strength": number(values, "normalScale", 1)}
            inputs["Normal"] = self._node("NormalMap", bumps).outputs[0]
        return inputs

    def _unlit(self) -> Json:
        dull = {"Base Color": (0, 0, 0, 1), "Specular IOR Level": 0}
        return dull | {"Emission Color": self._base_color(), "Emission Strength": 1}

    def _base_color(self) -> Any:
        base: Any = color(self._values, "color")
        if self._surface.takes_object_color:
            base = self._node("ObjectInfo", {}).outputs["Color"]
        if self._values.get("vertexColors") is True:
            base = self._mixed(base, self._node("VertexColor", {}, layer_name="Color").outputs[0])
        return self._by_image(base, "texture")

    def _alpha(self) -> Any:
        cutoff = number(self._values, "alphaTest", 0)
        if self._values.get("transparent") is not True and not cutoff:
            return 1
        alpha = self._by_channel(number(self._values, "opacity", 1), "alphaTexture", 1)
        if base := self._sampler("texture"):
            alpha = self._math("MULTIPLY", alpha, base.outputs["Alpha"])
        if not cutoff:
            return alpha
        is_kept = self._math("GREATER_THAN", alpha, cutoff)
        return (
            self._math("MULTIPLY", alpha, is_kept) if self._values.get("transparent") else is_kept
        )

    def _by_image(self, tint: Any, slot: str) -> Any:
        sampler = self._sampler(slot)
        return self._mixed(tint, sampler.outputs[0]) if sampler else tint

    def _by_channel(self, factor: float, slot: str, channel: int) -> Any:
        if not (sampler := self._sampler(slot)):
            return factor
        channels = self._node("SeparateColor", {0: sampler.outputs[0]})
        return self._math("MULTIPLY", factor, channels.outputs[channel])

    def _mixed(self, first: Any, second: Any) -> Any:
        # A Mix node has sockets for each data type. These are the ones for colours.
        inputs = {0: 1, 6: first, 7: second}
        return self._node("Mix", inputs, data_type="RGBA", blend_type="MULTIPLY").outputs[2]

    def _math(self, operation: str, first: Any, second: Any) -> Any:
        return self._node("Math", {0: first, 1: second}, operation=operation).outputs[0]

    def _sampler(self, slot: str) -> Any:
        if slot in self._images and slot not in self._samplers:
            settings = self._surface.textures[slot].settings
            self._samplers[slot] = self._node(
                "TexImage",
                self._tiling(),
                image=self._images[slot],
                extension=_WRAPS.get(str(settings.get("wrapS")), "REPEAT"),
                interpolation="Closest" if settings.get("magFilter") == "nearest" else "Linear",
            )
        return self._samplers.get(slot)

    def _tiling(self) -> Json:
        stored, flips = self._values.get("textureRepeat"), self._values.get("flipY") is True
        pair = dict(zip("xy", stored if type(stored) is list else [stored] * 2, strict=False))
        x, y = (max(number(pair, axis, 1), 0) or 1 for axis in "xy")
        if (x, y, flips) == (1, 1, False):
            return {}
        mapping = {
            "Vector": self._node("TexCoord", {}).outputs["UV"],
            "Location": (0, y if flips else 1 - y, 0),
            "Scale": (x, -y if flips else y, 1),
        }
        return {"Vector": self._node("Mapping", mapping).outputs[0]}

    def _node(self, kind: str, inputs: dict[Any, Any], **settings: Any) -> Any:
        node = self._tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for name, given in inputs.items():
            if isinstance(given, int | float | tuple):
                node.inputs[name].default_value = given
            else:
                self._tree.links.new(given, node.inputs[name])
        return node

    def _spread_out(self) -> None:
        """Each node was made after those that feed it, so a row reads from left to right."""
        for index, node in enumerate(self._tree.nodes):
            node.location.x = 300 * index
