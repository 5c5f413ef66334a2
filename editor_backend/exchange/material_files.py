"""An imported model's materials and textures, as files."""

from collections import Counter
from hashlib import sha256
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.exchange.plan import Plan, file_name, guid_in, with_edits
from editor_backend.geometry.models import SIDECAR
from editor_backend.gltf.images import as_png
from editor_backend.gltf.materials import Material, Texture
from editor_backend.jsontext.values import as_list, as_object

_SUFFIXES = {
    "texture": "",
    "normalTexture": "_normal",
    "roughnessTexture": "_rough",
    "metalnessTexture": "_metal",
    "emissiveTexture": "_emissive",
    "aoTexture": "_ao",
}
_COLOR_SLOTS = ("texture", "emissiveTexture")


class MaterialFiles:
    """`record` says what was made of what, so that the next import can tell the user's edits."""

    def __init__(self, plan: Plan, folder: str, owner: str, record: Json, generated: Json) -> None:
        self._plan, self._folder, self._owner = plan, folder, owner
        self._earlier = {kind: as_object(record.get(kind)) for kind in ("materials", "textures")}
        # The engine's own import leaves only a list of paths.
        self._by_engine = [] if record else as_list(generated.get("materials"))
        self.record: Json = {"materials": {}, "textures": {}}
        self._guids: list[tuple[Material, str]] = []
        self._textures: dict[tuple[Texture, bool], str] = {}
        self._repeats = Counter[str]()

    def _key(self, kind: str, name: str) -> str:
        self._repeats[kind + name] += 1
        return f"{name}#{self._repeats[kind + name]}"

    def guid(self, material: Material) -> str:
        for other, guid in self._guids:
            if other.name == material.name and other.values == material.values:
                return guid
        self._guids.append((material, self._write(material)))
        return self._guids[-1][1]

    def _write(self, material: Material) -> str:
        plan, key = self._plan, self._key("materials", material.name)
        name = file_name(material.name.replace(".", "_") or f"mat_{material.values['color']:06x}")
        plain = f"{self._folder}/materials/{name}.mat.json"
        if plain in self._by_engine and (data := plan.json(plain)).get("id"):
            plan.listed[plain] = None
            self.record["materials"][key] = {"id": data["id"], "path": plain}
            return guid_in(data)

        earlier = as_object(self._earlier["materials"].get(key))
        guid = guid_in(earlier)
        path = plan.locate(guid, earlier.get("path"))
        if path and "values" not in earlier:
            plan.listed[path], self.record["materials"][key] = None, earlier | {"path": path}
            return guid
        values = {slot: self._stored(slot, value) for slot, value in material.values.items()}
        if path:
            data = with_edits(as_object(earlier["values"]), plan.json(path), values)
        else:
            path = plan.claim(f"{self._folder}/materials", name, ".mat.json", self._owner)
            data = {"id": guid, "version": 1, **values}
        plan.put_json(path, data)
        self.record["materials"][key] = {"id": guid, "path": path, "values": values}
        return guid

    def _stored(self, slot: str, value: Any) -> Any:
        if not isinstance(value, Texture):
            return value
        use = value._replace(name=""), slot in _COLOR_SLOTS
        if use not in self._textures:
            self._textures[use] = self._write_texture(value, slot)
        return self._textures[use]

    def _write_texture(self, texture: Texture, slot: str) -> str:
        plan, key = self._plan, self._key("textures", texture.name + _SUFFIXES[slot])
        earlier = as_object(self._earlier["textures"].get(key))
        guid, digest = guid_in(earlier), sha256(texture.content).hexdigest()[:8]
        if sidecar := plan.locate(guid, f"{earlier.get('path')}{SIDECAR}" if earlier else None):
            path = sidecar.removesuffix(SIDECAR)
        else:
            name = f"{file_name(texture.name)}_{digest}{_SUFFIXES[slot]}"
            path = plan.claim(f"{self._folder}/textures", name, ".png", self._owner)
        plan.listed[path] = None
        if earlier.get("hash") != digest or not plan.exists(path):
            plan.put(path, as_png(texture.content, f"The image {texture.name!r} in {self._owner}"))
        settings = {
            "colorspace": "srgb" if slot in _COLOR_SLOTS else "linear",
            "wrapS": texture.wrap_s,
            "wrapT": texture.wrap_t,
        }
        data = {"version": 2, "id": guid, "texture": settings}
        if sidecar:
            data = with_edits({"texture": earlier.get("settings")}, plan.json(sidecar), data)
        plan.put_json(path + SIDECAR, data)
        self.record["textures"][key] = {
            "id": guid,
            "path": path,
            "hash": digest,
            "settings": settings,
        }
        return guid
