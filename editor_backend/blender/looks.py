"""Works out the mesh and the materials that an entity's row calls for."""

import hashlib
import json
from base64 import b64decode
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

from ..mirror_state import Json
from .assets import Assets, MeshSource, described_file
from .daemon import Away, Refused
from .materials import TEXTURE_SLOTS, Surface, Texture
from .meshes import Triangles, of_building_part, of_served_part
from .values import Color, color, fields, number, text

MESH_TRAITS = PRIMITIVE, PIECE, SKINNED = "Renderable3DPrimitive", "Renderable3D", "SkinnedModel"
_PAINT = {"roughness": 0.4, "metalness": 0.3}
_PAINTED = Surface("painted", "Painted", _PAINT, takes_object_color=True)
_PAINTED_SHEET = Surface("sheet", "Painted sheet", _PAINT | {"side": "double"}, {}, True)
_BARE = Surface("bare", "Bare", {"color": 0xCCCCCC, "roughness": 0.5})
_AREAS = ("zone", "site")


class Slot(NamedTuple):
    """The triangles of one material slot. Those with equal keys are equal."""

    key: Hashable
    triangles: Callable[[], Triangles]
    surface: Surface


class Look:
    """`below` are the rows of the entity's children."""

    def __init__(self, row: Json, below: Iterator[Json], assets: Assets) -> None:
        self._key, self._traits, self._assets = row["key"], fields(row["traits"]), assets
        self.slots: list[Slot] = []
        self.mesh_name = str(row["name"])
        self.problem = ""
        self._paint: Color | None = None
        shape = fields(row.get("shape"))
        parts = shape.get("parts", [])
        self.is_area = bool(parts) and all(part["role"] in _AREAS for part in parts)
        """Whether it is a zone or a site, which the game doesn't draw."""
        self.slots += map(self._building_part, parts)
        if not parts:
            self.problem = shape.get("fault", "")
        readers: list[Callable[[Json], None]] = [
            self._primitive,
            self._piece,
            partial(self._skinned, below),
        ]
        for trait, read in zip(MESH_TRAITS, readers, strict=True):
            values = fields(self._traits.get(trait))
            try:
                if values and values.get("isVisible") is not False:
                    read(values)
            except Refused as refusal:
                self.problem = str(refusal)

    @property
    def color(self) -> Color:
        return self._paint or color(self.slots[0].surface.values, "color")

    def _building_part(self, part: Json) -> Slot:
        finish = {"color": part["color"], "roughness": 0.8}
        if part["opacity"] < 1:
            finish |= {"transparent": True, "opacity": part["opacity"], "roughness": 0.1}
        plain = Surface((part["color"], part["opacity"]), part["role"].capitalize(), finish)
        key = hashlib.sha256(json.dumps([part["positions"], part["indices"]]).encode()).digest()
        return Slot(key, partial(of_building_part, part), self._material(part["material"]) or plain)

    def _primitive(self, values: Json) -> None:
        name, size = text(values, "mesh") or "cube", number(values, "size", 1)
        try:
            (part,) = self._assets.meshes(MeshSource(name))["parts"]
        except Away:
            raise
        except Refused as refusal:
            raise Refused(f"There is no primitive shape {name}.") from refusal
        if not (surface := self._material(text(values, "material"))):
            surface = _PAINTED_SHEET if name == "plane" else _PAINTED
            self._paint = color(values, "color")
        self.mesh_name = name.capitalize()
        self.slots.append(Slot((name, size), partial(of_served_part, part, size), surface))

    def _piece(self, values: Json) -> None:
        if not (guid := text(values, "mesh")):
            return
        source, chosen = self._assets.piece(guid, self._key), text(values, "material")
        (part,) = self._assets.meshes(source)["parts"]
        is_tinted = "Tint" in self._traits
        if not (surface := self._material(chosen, is_tinted)):
            surface = Surface(source, str(source.piece), part["material"]) if chosen else _BARE
        elif is_tinted:
            self._paint = color(fields(self._traits["Tint"]), "color")
        self.mesh_name = str(source.piece)
        self.slots.append(Slot(source, partial(of_served_part, part), surface))

    def _skinned(self, below: Iterator[Json], values: Json) -> None:
        if not (guid := text(values, "model")):
            return
        model = self._assets.meshes(source := self._assets.model(guid, self._key))
        renderers = (fields(fields(row["traits"]).get("SkinnedMeshRenderer")) for row in below)
        by_node = {text(renderer, "node"): renderer for renderer in renderers}
        for index, part in enumerate(model["parts"]):
            renderer = by_node.get(part["node"], {})
            if renderer.get("visible") is not False:
                chosen = self._material(text(fields(renderer.get("materials")), part["slot"]))
                surface = chosen or _own_material(source, part, model["images"])
                self.slots.append(Slot((source, index), partial(of_served_part, part), surface))

    def _material(self, guid: str, is_tinted: bool = False) -> Surface | None:
        assets = self._assets
        if not (asset := assets.find(guid, "material", self._key)):
            if guid:
                self.problem = f"No material has the GUID {guid}."
            return None
        values, textures = fields(asset["data"]), {}
        for slot in TEXTURE_SLOTS:
            if sidecar := assets.find(text(values, slot), "meta", self._key):
                path, settings = (
                    described_file(sidecar),
                    fields(fields(sidecar["data"]).get("texture")),
                )
                key, name = (path, sidecar["stamp"]), path.rpartition("/")[2]
                textures[slot] = Texture(key, name, settings, partial(assets.file, path))
            elif text(values, slot):
                self.problem = f"Drawn without its {slot}. No image has the GUID {values[slot]}."
        name = asset["path"].rpartition("/")[2].removesuffix(".mat.json")
        return Surface((guid, is_tinted), name, values, textures, is_tinted)


def _own_material(source: MeshSource, part: Json, images: list[Json]) -> Surface:
    values, textures = part["material"], {}
    for slot in values.keys() & TEXTURE_SLOTS:
        image = images[values[slot]]
        read = partial(b64decode, image["content"])
        textures[slot] = Texture((source, values[slot]), image["name"], image, read)
    return Surface((source, json.dumps(values)), part["slot"], values, textures)
