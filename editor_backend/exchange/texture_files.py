"""An imported model's images, as files. Equal ones share a file, across imports too."""

from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.exchange.engine_cache import drop_stale_cache
from editor_backend.exchange.matching import clues_of, match, numbered
from editor_backend.exchange.names import file_name
from editor_backend.exchange.plan import ImportPlan, guid_in
from editor_backend.exchange.records import digest
from editor_backend.gltf.images import as_png
from editor_backend.gltf.materials import Material, Texture
from editor_backend.jsontext.values import as_object
from editor_backend.scene.library import SIDECAR

_SUFFIXES = {
    "texture": "",
    "normalTexture": "_normal",
    "roughnessTexture": "_rough",
    "metalnessTexture": "_metal",
    "emissiveTexture": "_emissive",
    "aoTexture": "_ao",
}
_COLOR_SLOTS = ("texture", "emissiveTexture")
_ROUNDS = ("name", "hash", "tiling"), ("name", "hash"), ("hash", "colorspace", "tiling"), ("key",)


class _Use(NamedTuple):
    """One way of using an image. Each needs a file, since the engine sets these on the file."""

    texture: Texture
    colorspace: str
    tiling: tuple[float, ...]

    @classmethod
    def of(cls, material: Material, slot: str) -> "_Use":
        colorspace = "srgb" if slot in _COLOR_SLOTS else "linear"
        tiling = tuple(material.values.get("textureRepeat", ()))
        return cls(material.values[slot]._replace(name=""), colorspace, tiling)

    def described(self) -> Json:
        settings = {"colorspace": self.colorspace, **self.texture.settings()}
        hashed = digest(self.texture.content, 8)
        return {"hash": hashed, "settings": settings, "tiling": [*self.tiling]}


class TextureFiles:
    """`last` is what the last import recorded of its images, and `record` is this one's."""

    def __init__(self, plan: ImportPlan, folder: str, owner: str, last: Json) -> None:
        self._plan, self._folder, self._owner = plan, folder, owner
        self._last = {key: as_object(item) for key, item in last.items()}
        self.record: Json = {}
        self.warnings: list[str] = []

    def write(self, materials: list[Material]) -> list[Json]:
        """Returns the values of each material, with a GUID in place of each image."""
        named: dict[_Use, tuple[str, str]] = {}
        for material in materials:
            for slot, value in material.values.items():
                if isinstance(value, Texture):
                    named.setdefault(_Use.of(material, slot), (value.name, _SUFFIXES[slot]))
        uses = dict(zip(numbered(map("".join, named.values())), named, strict=True))
        items = {key: use.described() for key, use in uses.items()}
        pairs = match(_clues(items), _clues(self._last), _ROUNDS)
        guids = {}
        for key, use in uses.items():
            earlier = self._last[pairs[key]] if key in pairs else {}
            self.record[key] = self._write(use, *named[use], items[key], earlier)
            guids[use] = self.record[key]["id"]
        return [
            {
                slot: guids[_Use.of(material, slot)] if isinstance(value, Texture) else value
                for slot, value in material.values.items()
            }
            for material in materials
        ]

    def _write(self, use: _Use, name: str, suffix: str, item: Json, earlier: Json) -> Json:
        """Returns its record."""
        plan = self._plan
        path = self._locate(earlier)
        if path and not plan.other_user_of(earlier, item, self.record.values()):
            plan.listed[path] = None
            if earlier.get("hash") != item["hash"] or not plan.exists(path):
                plan.put(path, self._png(use, name))
                self.warnings += drop_stale_cache(plan, path)
            last, new = ({"texture": each.get("settings")} for each in (earlier, item))
            plan.put_json(path + SIDECAR, plan.merged(path + SIDECAR, last, new))
            return earlier | {"path": path} | item

        guid, content = guid_in({} if path else earlier), self._png(use, name)
        for made in plan.made_equal(item, ()):
            # Without a tiling on record, the game may well be tiling it.
            equal = "tiling" in made and self._locate(made)
            if equal and self._holds(equal, content, item["settings"]):
                plan.borrow(equal, equal + SIDECAR)
                return {"id": made["id"], "path": equal, **item, "isBorrowed": True}
        stem = f"{file_name(name)}_{item['hash']}{suffix}"
        path = plan.claim(f"{self._folder}/textures", stem, ".png", self._owner)
        plan.put(path, content)
        plan.put_json(path + SIDECAR, {"version": 2, "id": guid, "texture": item["settings"]})
        return {"id": guid, "path": path, **item}

    def _png(self, use: _Use, name: str) -> bytes:
        """A kit's one image is unpacked once, and not for each of its models."""
        content, known = use.texture.content, self._plan.pngs
        if (key := digest(content, 32)) not in known:
            known[key] = as_png(content, f"The image {name!r} in {self._owner}")
        return known[key]

    def _locate(self, item: Json) -> str | None:
        sidecar = self._plan.locate(item.get("id"), f"{item.get('path')}{SIDECAR}")
        return sidecar and sidecar.removesuffix(SIDECAR)

    def _holds(self, path: str, content: bytes, settings: Json) -> bool:
        """Whether nobody has painted on it, or changed how it is used."""
        stored = as_object(self._plan.json(path + SIDECAR).get("texture"))
        is_set_so = all(stored.get(name) == value for name, value in settings.items())
        return is_set_so and self._plan.exists(path) and self._plan.read(path) == content


def _clues(items: Json) -> dict[str, Json]:
    return {key: clues_of(key, **(as_object(i.get("settings")) | i)) for key, i in items.items()}
