"""Turns a model into the files that the engine's own import writes."""

import posixpath
from collections.abc import Iterator
from uuid import uuid4

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.exchange.material_files import MaterialFiles
from editor_backend.exchange.plan import Imported, Plan, file_name, guid_in
from editor_backend.exchange.poses import poses_of
from editor_backend.exchange.prefab_file import ROOT, Row, piece_rows, skinned_rows, write_rows
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.geometry.models import SIDECAR
from editor_backend.gltf.document import interpreting
from editor_backend.gltf.images import opened
from editor_backend.gltf.limits import MAX_IMAGE_BYTES, too_large
from editor_backend.gltf.materials import Texture
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Piece, primitives_of
from editor_backend.gltf.plain import needs_plain_copy, plain_copy
from editor_backend.jsontext.values import as_list, as_object, dig

MODELS = (".glb", ".gltf")
# The key, in the model's sidecar, of what the last import made.
RECORD = "editorImport"
_USUAL_METRES = 0.025, 20


def import_model(path: str, plan: Plan) -> Imported:
    """Adds the files of the model at `path` to the plan. Nothing is written."""
    plan.listed = {}
    source = Model(path, plan.read(path), plan.read)
    if not source.triangles:
        raise Refusal("invalid_asset", f"{path} has no triangles, so there is nothing to import.")
    _check_images(source)
    folder, stem = path.rpartition("/")[0], posixpath.splitext(posixpath.basename(path))[0]
    model, earlier = _engine_copy(source, plan, folder, stem)
    sidecar, record = plan.json(model.path + SIDECAR), as_object(earlier.get(RECORD))
    guid = guid_in(sidecar) if _is_own(plan, model.path, sidecar) else str(uuid4())
    owner, generated = file_name(stem), as_object(earlier.get("generated"))

    materials = MaterialFiles(plan, folder, owner, record, generated)
    meshes = _MeshFiles(plan, folder, owner, guid, as_list(generated.get("meshes")))
    root: Json = {"Transform": poses_of(np.eye(4))[0]}
    root["ModelSource"] = {"glbPath": guid, "postprocessor": "none", "prefix": stem.lower()}
    with interpreting(path):
        clips = [
            str(a.get("name", f"animation_{n}")) for n, a in enumerate(model.gltf.all("animations"))
        ]
        if model.is_skinned:
            root |= {"SkinnedModel": {"model": guid}, "SkeletalAnimator": {"clip": [*clips, ""][0]}}
            rows = list(skinned_rows(model, materials.guid))
        else:
            rows = list(
                piece_rows(
                    model,
                    lambda p: meshes.guid(p, materials.guid(model.materials[p])),
                    materials.guid,
                )
            )
        boxes = {piece.name: box for piece in model.pieces if (box := _box(model, piece))}
        warnings = list(_warnings(source, enclose(boxes.values())))
    rows.insert(0, Row(ROOT, None, stem.lower().capitalize(), root))

    made = as_object(record.get("prefab"))
    prefab_path = plan.locate(made.get("id"), made.get("path"))
    if (
        not prefab_path
        and not record
        and _names_model(plan.json(f"{folder}/{stem}.prefab.json"), guid)
    ):
        prefab_path = f"{folder}/{stem}.prefab.json"
    prefab = plan.json(prefab_path) or {"id": guid_in(made), "version": 1, "name": stem}
    if not prefab_path:
        prefab_path, made = plan.claim(folder, stem, ".prefab.json"), {}
    made = {"id": prefab.get("id"), "path": prefab_path, **write_rows(rows, prefab, made)}
    plan.put_json(prefab_path, prefab)

    lists = {
        kind: [item["path"] for item in items.values()] for kind, items in materials.record.items()
    }
    lists = {"meshes": meshes.paths, **lists}
    if any("values" not in item for item in materials.record["materials"].values()):
        lists["textures"] = list(
            dict.fromkeys(as_list(generated.get("textures")) + lists["textures"])
        )
    before = (p for kind in lists for p in as_list(generated.get(kind)) if p not in lists[kind])
    if unused := [p for p in before if type(p) is str and plan.exists(p)]:
        warnings.append(
            f"The model no longer uses these files, which were kept: {', '.join(unused[:10])}."
        )
    sidecar = (sidecar or {"version": 2}) | {"id": guid}
    sidecar.setdefault("postprocessor", "none")
    sidecar["generated"] = lists
    if model.is_skinned:
        sidecar["rig"] = {"expandSkeleton": True} | as_object(sidecar.get("rig")) | {"clips": clips}
    sidecar[RECORD] = {"source": posixpath.basename(path), "prefab": made, **materials.record}
    plan.put_json(model.path + SIDECAR, sidecar)
    files = list(plan.listed)
    return Imported(
        "model", guid, plan.writes, files, warnings, prefab_path, prefab, boxes, model.triangles
    )


def _is_own(plan: Plan, path: str, sidecar: Json) -> bool:
    """A sidecar that was copied along with its model describes the original's files."""
    known = plan.library.assets.get(str(sidecar.get("id")))
    return known is None or known.path == path + SIDECAR or not plan.exists(known.path)


def _names_model(prefab: Json, guid: str) -> bool:
    pointer = ("traits", "ModelSource", "glbPath")
    return any(dig(row, pointer) == guid for row in as_list(prefab.get("entities")))


def _engine_copy(source: Model, plan: Plan, folder: str, stem: str) -> tuple[Model, Json]:
    """The model that the engine will load, and the sidecar of the last import."""
    name, copy = posixpath.basename(source.path), None
    for number in ("", *(f"_{n}" for n in range(2, 10))):
        candidate = f"{folder}/{stem}{number}.decoded.glb"
        if dig(plan.json(candidate + SIDECAR), (RECORD, "source")) == name:
            copy = copy or candidate
    with interpreting(source.path):
        if copy or needs_plain_copy(source):
            copy = copy or plan.claim(folder, stem, ".decoded.glb")
            plan.put(copy, plain_copy(source))
    paths = (path for path in (copy, source.path) if path)
    sidecars = ((path, plan.json(path + SIDECAR)) for path in paths)
    earlier = next((data for path, data in sidecars if data and _is_own(plan, path, data)), {})
    return Model(copy, plan.read(copy), plan.read) if copy else source, earlier


def _check_images(model: Model) -> None:
    values = (value for made in set(model.materials.values()) for value in made.values.values())
    size = 0
    for texture in {value for value in values if isinstance(value, Texture)}:
        with opened(texture.content, f"The image {texture.name!r} in {model.path}") as image:
            size += image.width * image.height * 4
    if size > MAX_IMAGE_BYTES:
        raise too_large(model.path, f"has images that unpack to over {MAX_IMAGE_BYTES >> 30} GiB")


class _MeshFiles:
    def __init__(self, plan: Plan, folder: str, owner: str, model: str, earlier: list[str]) -> None:
        self._plan, self._folder, self._owner, self._model = plan, folder, owner, model
        self.paths: list[str] = []
        assets = plan.library.assets.values()
        moved = [asset.path for asset in assets if asset.data.get("model") == model]
        listed = [p for p in earlier if type(p) is str and plan.exists(p)]
        # Another model that the engine imported may have taken a listed file over.
        self._earlier = {
            str(data.get("mesh")): (path, data)
            for path in (*moved, *listed)
            if (data := plan.json(path)) and self._is_of_owner(data, model)
        }

    def _is_of_owner(self, data: Json, model: str) -> bool:
        other = self._plan.library.assets.get(str(data.get("model")))
        name = posixpath.basename(other.path) if other else ""
        return data.get("model") == model or file_name(name) == f"{self._owner}.glb{SIDECAR}"

    def guid(self, piece: Piece, material: str) -> str:
        path, data = self._earlier.get(piece.name) or (
            self._plan.claim(
                f"{self._folder}/meshes", file_name(piece.name), ".mesh.json", self._owner
            ),
            {},
        )
        guid = guid_in(data)
        fields = {"id": guid, "version": 1, "model": self._model, "mesh": piece.name}
        fields |= {"postprocessor": data.get("postprocessor", "none"), "material": material}
        self._plan.put_json(path, data | fields)
        self.paths.append(path)
        return guid


def _box(model: Model, piece: Piece) -> Box | None:
    meshes = (mesh.positions for mesh in model.posed(piece) if len(mesh.positions))
    return enclose((*points.min(0).tolist(), *points.max(0).tolist()) for points in meshes)


def _warnings(model: Model, box: Box | None) -> Iterator[str]:
    longest = max(box[axis + 3] - box[axis] for axis in range(3)) if box else 1
    if not _USUAL_METRES[0] <= longest <= _USUAL_METRES[1]:
        fix = "0.01 for centimetres, 0.0254 for inches or 0.001 for millimetres"
        yield (
            f"The model is {longest:.4g} m long, so it may be in other units than metres. "
            f"If so, scale its instances{f' by {fix}' if longest > 1 else ' up'}."
        )
    for material in dict.fromkeys(model.materials.values()):
        if material.lost:
            lost = ", ".join(material.lost)
            yield f"The engine has no exact match for {lost}, in material {material.name!r}."
    gltf = model.gltf
    left_out = {
        "cameras": any("camera" in node.json for node in model.nodes),
        "lights": any("KHR_lights_punctual" in n.json.get("extensions", ()) for n in model.nodes),
        "animations": gltf.all("animations") and not model.is_skinned,
        "points and lines": any(len(primitives_of(gltf, n)) > len(n.pieces) for n in model.nodes),
    }
    if kinds := [kind for kind, present in left_out.items() if present]:
        yield f"The model's {' and '.join(kinds)} are left out, as in the engine."
