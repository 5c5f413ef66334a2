"""An imported model's `.mesh.json` files: one for each piece."""

import posixpath

from editor_backend.contract.base import Json
from editor_backend.exchange.names import file_name
from editor_backend.exchange.plan import ImportPlan, guid_in
from editor_backend.gltf.nodes import Piece


class MeshFiles:
    """`model` is the model's GUID, and `listed` what its sidecar says the last import made."""

    def __init__(
        self, plan: ImportPlan, folder: str, owner: str, model: str, listed: list[str]
    ) -> None:
        self._plan, self._folder, self._owner, self._model = plan, folder, owner, model
        self._listed = [self._in_project(path) for path in listed if type(path) is str]
        self.paths: list[str] = []

    def _in_project(self, path: str) -> str:
        """The engine lists paths from its own root, which may not be the project's."""
        beside = f"{self._folder}/meshes/{posixpath.basename(path)}"
        return path if self._plan.exists(path) or not self._plan.exists(beside) else beside

    def write(
        self, materials: dict[Piece, str], earlier: dict[Piece, str], last_model: object
    ) -> dict[Piece, str]:
        """Writes a file for each piece of `materials`, and returns their GUIDs.

        `earlier` has the GUID that a piece had in the last import. Without any such record, a
        file is taken over by the name of its piece. `last_model` is the GUID that they then named.
        """
        files = self._existing(last_model)
        by_guid = {data.get("id"): path for path, data in files.items()}
        paths = {piece: by_guid.get(guid) for piece, guid in earlier.items()}
        free = {} if earlier else {data.get("mesh"): path for path, data in files.items()}
        guids, used = {}, set[str]()
        for piece, material in materials.items():
            path = paths.get(piece) or free.get(piece.name)
            if path and path not in used:
                used.add(path)
                data, path = files[path], self._plan.made_fetchable(path)
            else:
                folder, name = f"{self._folder}/meshes", file_name(piece.name)
                path = self._plan.claim(folder, name, ".mesh.json", self._owner)
                # A file that was deleted comes back under its GUID.
                known = earlier.get(piece)
                data = {"id": known} if known and known not in by_guid else {}
            guids[piece] = guid_in(data)
            fields = {"id": guids[piece], "version": 1, "model": self._model, "mesh": piece.name}
            fields |= {"postprocessor": data.get("postprocessor", "none"), "material": material}
            self._plan.put_json(path, data | fields)
            self.paths.append(path)
        return guids

    def _existing(self, last_model: object) -> dict[str, Json]:
        plan, paths = self._plan, list(self._listed)
        models = (self._model, last_model or self._model)
        if not all(map(plan.exists, paths)):
            paths += (a.path for a in plan.library.assets.values() if a.data.get("model") in models)
        # Another model that the engine imported may have taken a listed file over.
        return {path: data for path in paths if (data := plan.json(path)).get("model") in models}
