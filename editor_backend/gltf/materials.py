"""Turns glTF materials into the engine's."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from editor_backend.gltf.document import Gltf, Json
from editor_backend.gltf.extensions import EMISSIVE_STRENGTH, OTHER_IMAGE_FORMATS, TRANSFORM, UNLIT
from editor_backend.gltf.links import stem_of

WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
KTX2_TEXTURE = "a KTX2 texture"
_NEAREST = 9728
_TRANSMISSION = "KHR_materials_transmission"
_GLOSSY = "KHR_materials_pbrSpecularGlossiness"


class Texture(NamedTuple):
    name: str
    content: bytes
    wrap_s: str = "repeat"
    wrap_t: str = "repeat"
    # Whether it shows hard-edged pixels from close up.
    is_pixelated: bool = False

    @classmethod
    def described(cls, name: str, content: bytes, settings: Json) -> "Texture":
        """Makes one from an image and the `texture` block of its sidecar."""
        wraps = str(settings.get("wrapS")), str(settings.get("wrapT"))
        return cls(name, content, *wraps, settings.get("magFilter") == "nearest")

    def settings(self) -> Json:
        """For the `texture` block of its sidecar. The engine has no filter, but an export does."""
        wraps = {"wrapS": self.wrap_s, "wrapT": self.wrap_t}
        return wraps | ({"magFilter": "nearest"} if self.is_pixelated else {})

    def sampler(self) -> Json:
        """How it wraps and is filtered, as a glTF sampler."""
        wraps = {"wrapS": self.wrap_s, "wrapT": self.wrap_t}
        sampler = {axis: WRAPS.get(wrap, WRAPS["repeat"]) for axis, wrap in wraps.items()}
        return sampler | ({"magFilter": _NEAREST} if self.is_pixelated else {})


@dataclass(eq=False)
class Material:
    """A material in the engine's terms.

    `values` is a `.mat.json` whose texture slots hold a Texture in place of a GUID. `lost` names
    the features of the glTF material that it can't hold.
    """

    name: str
    values: Json
    lost: list[str] = field(default_factory=list)


def material_key(values: Json) -> Hashable:
    """Is equal for two materials that have the same values."""
    return tuple((k, v if isinstance(v, Texture) else repr(v)) for k, v in values.items())


def packed_color(linear: Sequence[float]) -> int:
    channels = (min(max(value, 0), 1) for value in linear[:3])
    red, green, blue = (
        round(255 * (12.92 * c if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055))
        for c in channels
    )
    return int(red << 16 | green << 8 | blue)


def linear_color(packed: int) -> list[float]:
    channels = ((packed >> shift & 255) / 255 for shift in (16, 8, 0))
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]


def texture_uses(material: Json) -> Iterator[tuple[str, Json]]:
    """Each of the engine's slots that a glTF material fills, with its texture info."""
    pbr, glossy = (
        material.get("pbrMetallicRoughness", {}),
        material.get("extensions", {}).get(_GLOSSY),
    )
    uses = {
        "texture": pbr.get("baseColorTexture") or (glossy or {}).get("diffuseTexture"),
        "normalTexture": material.get("normalTexture"),
        "roughnessTexture": pbr.get("metallicRoughnessTexture"),
        "metalnessTexture": pbr.get("metallicRoughnessTexture"),
        "emissiveTexture": material.get("emissiveTexture"),
        "aoTexture": material.get("occlusionTexture"),
    }
    return ((slot, use) for slot, use in uses.items() if use)


class UvMapping(NamedTuple):
    """Which texture coordinates a map reads, and how they are moved first."""

    coordinates: int = 0
    offset: tuple[float, ...] = (0, 0)
    rotation: float = 0
    scale: tuple[float, ...] = (1, 1)

    @property
    def only_tiles(self) -> bool:
        return self == UvMapping(scale=self.scale) and min(self.scale) > 0


def mappings(material: Json) -> list[UvMapping]:
    """The distinct mappings of a material's maps. That of its colour map comes first."""
    found: dict[UvMapping, None] = {}
    for _, use in texture_uses(material):
        moved = use.get("extensions", {}).get(TRANSFORM, {})
        coordinates = moved.get("texCoord", use.get("texCoord", 0))
        offset, scale = tuple(moved.get("offset", (0, 0))), tuple(moved.get("scale", (1, 1)))
        found[UvMapping(coordinates, offset, moved.get("rotation", 0), scale)] = None
    return list(found) or [UvMapping()]


def image_of(texture: Json) -> int | None:
    """The index of a texture's image, or None if it has it only as KTX2."""
    extensions = texture.get("extensions", {})
    choices = (texture, *(extensions.get(name, {}) for name in OTHER_IMAGE_FORMATS))
    return next((choice["source"] for choice in choices if "source" in choice), None)


def baked_mapping(gltf: Gltf, material: Json) -> UvMapping | None:
    """The mapping that must go into the vertices, because the engine's materials can't hold it.

    They can only tile, and the engine makes every tiled texture repeat.
    """
    mapping = mappings(material)[0]
    if not mapping.only_tiles:
        return mapping
    textures = (gltf.item("textures", use["index"]) for _, use in texture_uses(material))
    samplers = (gltf.item("samplers", t["sampler"]) for t in textures if "sampler" in t)
    wraps = {sampler.get(axis) for sampler in samplers for axis in ("wrapS", "wrapT")}
    repeats = wraps <= {None, WRAPS["repeat"]}
    return None if repeats or mapping == UvMapping() else mapping


def _number(value: float) -> float:
    return round(float(value), 6)


class Materials:
    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._made: dict[tuple[int | None, bool, bool], Material] = {}
        self._images: dict[int, bytes] = {}

    def of(self, primitive: Json) -> Material:
        """Vertex colours and flat shading belong to the mesh in glTF, but to the material here."""
        index, attributes = primitive.get("material"), primitive["attributes"]
        key = index, "COLOR_0" in attributes, "NORMAL" not in attributes
        if key not in self._made:
            made = self._convert({} if index is None else self._gltf.item("materials", index))
            made.values |= {"vertexColors": key[1], "flatShading": key[2]}
            self._made[key] = made
        return self._made[key]

    def _convert(self, source: Json) -> Material:
        extensions, pbr = source.get("extensions", {}), source.get("pbrMetallicRoughness", {})
        if not pbr and (glossy := extensions.get(_GLOSSY)) is not None:
            pbr = {
                "baseColorFactor": glossy.get("diffuseFactor", (1, 1, 1, 1)),
                "roughnessFactor": 1 - glossy.get("glossinessFactor", 1),
                "metallicFactor": 0,
            }
        color, mode = pbr.get("baseColorFactor", (1, 1, 1, 1)), source.get("alphaMode", "OPAQUE")
        # The engine has no transmission, and glass is nearer to a faint surface than to a solid.
        clear = extensions.get(_TRANSMISSION, {}).get("transmissionFactor", 0)
        clear *= 1 - pbr.get("metallicFactor", 1)
        opacity = color[3] if mode != "OPAQUE" else 1 - 0.75 * clear
        strength = extensions.get(EMISSIVE_STRENGTH, {}).get("emissiveStrength", 1)
        values = {
            "type": "unlit" if UNLIT in extensions else "pbr",
            "color": packed_color(color),
            "roughness": _number(pbr.get("roughnessFactor", 1)),
            "metalness": _number(pbr.get("metallicFactor", 1)),
            "emissive": packed_color(source.get("emissiveFactor", (0, 0, 0))),
            "emissiveIntensity": _number(strength),
            "transparent": mode == "BLEND" or (mode == "OPAQUE" and clear > 0),
            "opacity": _number(opacity),
            "side": "double" if source.get("doubleSided") else "front",
            "alphaTest": _number(source.get("alphaCutoff", 0.5)) if mode == "MASK" else 0,
            "normalScale": _number(source.get("normalTexture", {}).get("scale", 1)),
            "aoMapIntensity": _number(source.get("occlusionTexture", {}).get("strength", 1)),
        }
        lost = [name for name in extensions if name not in (UNLIT, EMISSIVE_STRENGTH)]
        for slot, use in texture_uses(source):
            if texture := self._texture(use["index"]):
                values[slot] = texture
                lost += ["hard-edged pixels (nearest filtering)"] if texture.is_pixelated else []
            else:
                lost.append(KTX2_TEXTURE)
        mapping, *others = mappings(source)
        if mapping != UvMapping() and not baked_mapping(self._gltf, source):
            values["textureRepeat"] = [_number(times) for times in mapping.scale]
        if others:
            lost.append("maps that are laid out differently from each other")
        return Material(str(source.get("name", "")), values, lost)

    def _texture(self, index: int) -> Texture | None:
        gltf = self._gltf
        texture = gltf.item("textures", index)
        if (source := image_of(texture)) is None:
            return None
        if source not in self._images:
            self._images[source] = gltf.image(source)
        image = gltf.item("images", source)
        stem = stem_of(image.get("uri", ""))
        sampler = gltf.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        names = {code: name for name, code in WRAPS.items()}
        wrap_s, wrap_t = (names.get(sampler.get(axis, 0), "repeat") for axis in ("wrapS", "wrapT"))
        is_pixelated = sampler.get("magFilter") == _NEAREST
        name = image.get("name") or texture.get("name") or stem or f"texture{source}"
        return Texture(str(name), self._images[source], wrap_s, wrap_t, is_pixelated)
