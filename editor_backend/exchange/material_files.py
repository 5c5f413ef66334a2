"""An imported model's materials, as files. Equal ones share a file, across imports too."""

from collections.abc import Iterable

from editor_backend.contract.base import Json
from editor_backend.exchange.matching import clues_of, match, numbered
from editor_backend.exchange.names import file_name
from editor_backend.exchange.plan import ImportPlan, guid_in
from editor_backend.exchange.texture_files import TextureFiles
from editor_backend.gltf.materials import Material, Texture, material_key
from editor_backend.jsontext.values import as_list, as_object, same

_ROUNDS = ("name", "values"), ("name",), ("key",), ("values",)


class MaterialFiles:
    """Adds a model's materials and textures to the plan.

    `last` is the record of the last import. `record` is this one's, from which the next can tell
    what the user has edited.
    """

    def __init__(
        self, plan: ImportPlan, folder: str, owner: str, last: Json, generated: Json
    ) -> None:
        self._plan, self._folder, self._owner = plan, folder, owner
        self._last = {k: as_object(item) for k, item in as_object(last.get("materials")).items()}
        # The engine's own import leaves only a list of paths.
        self._by_engine = [] if last else as_list(generated.get("materials"))
        self.textures = TextureFiles(plan, folder, owner, as_object(last.get("textures")))
        self.record: Json = {}

    def write(self, materials: Iterable[Material]) -> dict[Material, str]:
        """Returns the GUID of each."""
        firsts: dict[object, Material] = {}
        first_of = {m: firsts.setdefault((m.name, material_key(m.values)), m) for m in materials}
        keyed = dict(zip(numbered(m.name for m in firsts.values()), firsts.values(), strict=True))
        for key, material in keyed.items():
            self._take_over(key, material)
        ours = {key: material for key, material in keyed.items() if key not in self.record}
        values = dict(zip(ours, self.textures.write(list(ours.values())), strict=True))
        pairs = match(
            {key: clues_of(key, values=values[key]) for key in ours},
            {key: clues_of(key, values=item.get("values")) for key, item in self._last.items()},
            _ROUNDS,
        )
        for key, material in ours.items():
            earlier = self._last[pairs[key]] if key in pairs else {}
            self.record[key] = self._write(material, values[key], earlier)
        guids = {material: self.record[key]["id"] for key, material in keyed.items()}
        return {material: guids[first] for material, first in first_of.items()}

    def _take_over(self, key: str, material: Material) -> None:
        """Records the file that the engine's import made of a material. That is left as it is."""
        item = self._last.get(key, {})
        if item and "values" not in item:
            path = self._plan.locate(item.get("id"), item.get("path"))
        else:
            wanted = f"{_file_stem(material)}.mat.json"
            names = (str(listed).rpartition("/")[2] for listed in self._by_engine)
            places = (f"{self._folder}/materials/{n}" for n in names if file_name(n) == wanted)
            path = next((self._plan.made_fetchable(p) for p in places if self._plan.json(p)), None)
        if path and (guid := self._plan.json(path).get("id")):
            self._plan.listed[path] = None
            self.record[key] = {"id": str(guid), "path": path}

    def _write(self, material: Material, values: Json, earlier: Json) -> Json:
        """Returns its record."""
        plan, item = self._plan, {"values": values}
        path, guid = plan.locate(earlier.get("id"), earlier.get("path")), guid_in(earlier)
        if path is None:
            data = {"id": guid, "version": 1, **values}
        elif other := plan.other_user_of(earlier, item, self.record.values()):
            # The file stays as the other model has it. The user's edits come along to a new one.
            guid = guid_in({})
            data = plan.merged(path, as_object(other.get("values")), values) | {"id": guid}
        else:
            plan.put_json(path, plan.merged(path, as_object(earlier.get("values")), values))
            return earlier | {"path": path} | item
        if equal := self._equal_file(material, item, data):
            plan.borrow(equal)
            return {"id": plan.json(equal)["id"], "path": equal, **item, "isBorrowed": True}
        path = plan.claim(
            f"{self._folder}/materials", _file_stem(material), ".mat.json", self._owner
        )
        plan.put_json(path, data)
        return {"id": guid, "path": path, **item}

    def _equal_file(self, material: Material, item: Json, data: Json) -> str | None:
        """A file that an import made of such a material, and that holds this data now.

        A plain one must have its name too: a white Seat and white Legs are two things to paint.
        """
        is_textured = any(isinstance(value, Texture) for value in material.values.values())
        own_names = (f"/{_file_stem(material)}.mat.json", f"_{_file_stem(material)}.mat.json")
        for made in self._plan.made_equal(item, self.record.values()):
            path = self._plan.locate(made.get("id"), made.get("path"))
            if not path or not (is_textured or path.endswith(own_names)):
                continue
            if same(self._plan.json(path), data | {"id": made["id"]}):
                return path
        return None


def _file_stem(material: Material) -> str:
    return file_name(material.name.replace(".", "_") or f"mat_{material.values['color']:06x}")
