"""Writes the engine's materials, and their textures, into a glTF."""

from collections.abc import Callable
from typing import Any

from PIL import Image

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.export_values import LARGEST, color, number
from editor_backend.geometry.models import Files, binary_path
from editor_backend.gltf.builder import Builder
from editor_backend.gltf.extensions import EMISSIVE_STRENGTH, TRANSFORM, UNLIT
from editor_backend.gltf.images import as_png, eight_bit, media_type, opened, png_of
from editor_backend.gltf.links import stem_of
from editor_backend.gltf.materials import Texture, material_key
from editor_backend.jsontext.values import as_list, as_object, is_number
from editor_backend.scene.library import Library

_UNMATCHED = ("bumpTexture", "displacementTexture", "lightTexture", "envTexture", "wireframe")


def _channel(texture: Texture | None, name: str, size: tuple[int, int]) -> Image.Image:
    if texture is None:
        return Image.new("L", size, 255)
    with opened(texture.content, texture.name) as image:
        return eight_bit(image).convert("RGBA").getchannel(name).resize(size)


def _packed(*channels: tuple[Texture | None, str]) -> Texture:
    """An image of other images' channels, as big as the first of them."""
    first = next(texture for texture, _ in channels if texture)
    with opened(first.content, first.name) as image:
        bands = [_channel(texture, name, image.size) for texture, name in channels]
    return first._replace(content=png_of(Image.merge("RGBA"[: len(bands)], bands)))


class MaterialWriter:
    def __init__(self, builder: Builder, library: Library, files: Files) -> None:
        self._builder, self._library, self._files = builder, library, files
        self._written: dict[object, tuple[int, list[str]]] = {}
        self._indices: dict[object, int] = {}
        self._loaded: dict[str, Texture] = {}

    def _once(self, kind: str, key: object, make: Callable[[], Json]) -> int:
        if (kind, key) not in self._indices:
            self._indices[kind, key] = self._builder.add(kind, make())
        return self._indices[kind, key]

    def add(self, values: Json) -> tuple[int, list[str]]:
        """The material's index, and what of it was lost."""
        if (key := material_key(values)) not in self._written:
            lost: list[str] = []
            self._written[key] = self._builder.add("materials", self._convert(values, lost)), lost
        return self._written[key]

    def is_textured(self, index: int) -> bool:
        material = self._builder.json["materials"][index]
        return any(
            key.endswith("Texture") for key in (*material, *material["pbrMetallicRoughness"])
        )

    def _load(self, value: Any, lost: list[str]) -> Texture | None:
        if not value:
            return None
        try:
            if not isinstance(value, Texture):
                path = binary_path(self._library, value)
                if path not in self._loaded:
                    settings = as_object(self._library.assets[value].data.get("texture"))
                    content = self._files.read(path)
                    self._loaded[path] = Texture.described(stem_of(path), content, settings)
                value = self._loaded[path]
            texture: Texture = value
            content = texture.content
            with opened(content, texture.name) as image:
                image.load()
                is_plain = media_type(content) and image.mode != "CMYK"
            return texture if is_plain else texture._replace(content=as_png(content, texture.name))
        except Refusal as refusal:
            lost.append(coded("texture_left_out", "A texture is left out.") + " " + refusal.message)
            return None

    def _use(self, texture: Texture, values: Json) -> Json:
        builder, content = self._builder, texture.content
        fields = {"name": texture.name, "mimeType": media_type(content)}
        source = self._once(
            "images", content, lambda: fields | {"bufferView": builder.view(content)}
        )
        sampler = self._once("samplers", tuple(texture.sampler().items()), texture.sampler)
        pair = {"source": source, "sampler": sampler}
        use: Json = {"index": self._once("textures", (source, sampler), lambda: pair)}
        repeat = values.get("textureRepeat")
        times = [n for n in as_list(repeat) or [repeat] * 2 if is_number(n)]
        x, y = times if len(times) == 2 else (1, 1)
        moved = {"scale": [x, -y], "offset": [0, 1]} if values.get("flipY") else {"scale": [x, y]}
        if moved != {"scale": [1, 1]}:
            use["extensions"] = {builder.uses(TRANSFORM): moved}
        return use

    def _convert(self, values: Json, lost: list[str]) -> Json:
        def texture(slot: str) -> Texture | None:
            return self._load(values.get(slot), lost)

        blends, cutoff = values.get("transparent") is True, number(values, "alphaTest", 0)
        opacity = number(values, "opacity", 1, high=1) if blends or cutoff else 1
        pbr: Json = {
            "baseColorFactor": [*color(values, "color", 0xFFFFFF), opacity],
            "metallicFactor": number(values, "metalness", 0, high=1),
            "roughnessFactor": number(values, "roughness", 1, high=1),
        }
        material: Json = {"pbrMetallicRoughness": pbr}
        if asset := self._library.assets.get(str(values.get("id"))):
            material["name"] = asset.path.rpartition("/")[2].removesuffix(".mat.json")
        if blends or cutoff:
            material |= (
                {"alphaMode": "BLEND"} if blends else {"alphaMode": "MASK", "alphaCutoff": cutoff}
            )
        if values.get("side") in ("double", "back"):
            material["doubleSided"] = True
        base, alpha = texture("texture"), texture("alphaTexture")
        if alpha:
            base = _packed((base, "R"), (base, "G"), (base, "B"), (alpha, "G"))
        if base:
            pbr["baseColorTexture"] = self._use(base, values)

        unmatched = [key for key in _UNMATCHED if values.get(key)]
        unmatched += ["side back"] if values.get("side") == "back" else []
        unmatched += [] if values.get("type", "pbr") in ("pbr", "unlit") else ["shader"]
        for what in unmatched:
            text = f"glTF has no equivalent of its material's {what}."
            lost.append(coded("material_field_left_out", text, field=what))
        if values.get("type") == "unlit":
            return material | {"extensions": {self._builder.uses(UNLIT): {}}}

        rough, metal = texture("roughnessTexture"), texture("metalnessTexture")
        if rough != metal and not (rough and pbr["metallicFactor"] == 0):
            rough = _packed((None, "R"), (rough, "G"), (metal, "B"))
        if rough:
            pbr["metallicRoughnessTexture"] = self._use(rough, values)
        if normal := texture("normalTexture"):
            scale = number(values, "normalScale", 1, -LARGEST)
            material["normalTexture"] = self._use(normal, values) | {"scale": scale}
        if shade := texture("aoTexture"):
            strength = number(values, "aoMapIntensity", 1, high=1)
            material["occlusionTexture"] = self._use(shade, values) | {"strength": strength}
        if any(glow := color(values, "emissive", 0)):
            material["emissiveFactor"] = glow
            if glowing := texture("emissiveTexture"):
                material["emissiveTexture"] = self._use(glowing, values)
            if (strength := number(values, "emissiveIntensity", 1)) != 1:
                extension = self._builder.uses(EMISSIVE_STRENGTH)
                material["extensions"] = {extension: {"emissiveStrength": strength}}
        return material
