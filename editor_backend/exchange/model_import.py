"""Turns a model into a prefab and the files that it draws, laid out as by the engine's import."""

import posixpath
from contextlib import suppress
from uuid import uuid4

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.bake_marks import marks_of, scene_baked_into
from editor_backend.exchange.clips import ClipFiles, clips_of
from editor_backend.exchange.engine_cache import drop_stale_cache
from editor_backend.exchange.last_import import FRAME, adopted, recognise
from editor_backend.exchange.left_out import loss_warnings, size_warnings, some, some_data
from editor_backend.exchange.material_files import MaterialFiles
from editor_backend.exchange.mesh_files import MeshFiles
from editor_backend.exchange.names import fetchable_name, file_name, model_name
from editor_backend.exchange.plan import ImportedAsset, ImportPlan, guid_in
from editor_backend.exchange.prefab_file import as_the_engine_made, merge_rows, number_rows
from editor_backend.exchange.records import PLAIN_COPY, RECORD, digest, source_of
from editor_backend.exchange.rows import ROOT, ImportedRow, rows_of
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.gltf.animation import animation_names, animations_of
from editor_backend.gltf.document import interpreting
from editor_backend.gltf.images import opened
from editor_backend.gltf.limits import MAX_IMAGE_BYTES, too_large
from editor_backend.gltf.materials import KTX2_TEXTURE, Material, Texture
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Piece
from editor_backend.gltf.plain import needs_plain_copy, plain_copy
from editor_backend.jsontext.values import as_list, as_object, dig
from editor_backend.scene.library import SIDECAR


def import_model(path: str, plan: ImportPlan, *, is_in_metres: bool = True) -> ImportedAsset:
    """Adds the files of the model at `path` to the plan. Nothing is written.

    If it should be in metres, an unlikely size gets a warning.
    """
    path = source_of(path + SIDECAR, plan.json(path + SIDECAR))
    plan.listed, plan.kept_edits = {}, []
    plan.importing.add(path)
    plan.refuse_unless_fetchable(path.rpartition("/")[0])
    model = Model(path, plan.read(path), plan.read)
    if not model.triangles:
        raise Refusal("invalid_asset", f"{path} has no triangles, so there is nothing to import.")
    _check_images(model)
    with interpreting(path):
        return _ModelImport(model, plan).run(is_in_metres)


class _ModelImport:
    def __init__(self, model: Model, plan: ImportPlan) -> None:
        self.model, self.plan = model, plan
        self.folder, _, self.name = model.path.rpartition("/")
        self.stem = posixpath.splitext(self.name)[0]
        self.title = model_name(model.path)
        # Goes in front of a file's name where another model has taken the plain one.
        self.owner = file_name(self.stem)
        self.engine_path = self._file_for_engine()
        paths = (self.engine_path, model.path)
        self.last_path = next((path for path in paths if self._has_own_sidecar(path)), None)
        self.last_sidecar = plan.json(self.last_path and self.last_path + SIDECAR)
        self.last = as_object(self.last_sidecar.get(RECORD))
        self.generated = as_object(self.last_sidecar.get("generated"))
        is_same_file = self.last_path == self.engine_path
        self.guid = guid_in(self.last_sidecar) if is_same_file else str(uuid4())
        self.warnings: list[str] = []
        self.record: Json = {"source": self.name, "path": self.engine_path}
        self.clips = animation_names(model.gltf) if model.is_skinned else []
        self.baked_scene = scene_baked_into(model.gltf.json)
        if self.last.get("colliders") if plan.colliders is None else plan.colliders:
            self.record["colliders"] = True

    def run(self, is_in_metres: bool) -> ImportedAsset:
        plan, model = self.plan, self.model
        shown = (piece for piece in model.pieces if piece.node.is_shown)
        boxes = {piece.name: box for piece in shown if (box := _box(model, piece))}
        if not self.baked_scene:
            self.warnings += size_warnings(enclose(boxes.values())) if is_in_metres else ()
            self.warnings += loss_warnings(model)
        for path in dict.fromkeys((self.engine_path, model.path)):
            self.warnings += drop_stale_cache(plan, path)

        materials = MaterialFiles(plan, self.folder, self.owner, self.last, self.generated)
        material_guids = materials.write(
            material for piece, material in model.materials.items() if not _project_material(piece)
        )
        self.warnings += materials.textures.warnings
        self.record |= {"materials": materials.record, "textures": materials.textures.record}
        listed = as_list(self.generated.get("meshes"))
        meshes = MeshFiles(plan, self.folder, self.owner, self.guid, listed)
        path, prefab = self._write_prefab(meshes, material_guids)
        self._write_sidecar(meshes.paths)
        if plan.kept_edits:
            text = f"Your edits win over the model's changes: {some(plan.kept_edits)}."
            self.warnings.append(coded("edits_kept", text, **some_data(plan.kept_edits)))
        return ImportedAsset(
            "model",
            self.guid,
            plan.writes,
            files=list(plan.listed),
            warnings=list(dict.fromkeys(self.warnings)),
            prefab=path,
            prefab_data=prefab,
            piece_boxes=boxes,
            triangles=model.triangles,
            clips=self.clips,
            linked=model.gltf.linked,
        )

    def _file_for_engine(self) -> str:
        """The source or, if the engine can't load that, a plain copy. Once made, a copy stays."""
        plan, source = self.plan, self.model
        numbers = ("", *(f"_{number}" for number in range(2, 10)))
        stems = dict.fromkeys((fetchable_name(self.stem), self.stem))
        paths = (f"{self.folder}/{stem}{n}{PLAIN_COPY}" for stem in stems for n in numbers)
        copies = (p for p in paths if dig(plan.json(p + SIDECAR), (RECORD, "source")) == self.name)
        if copy := next(copies, None):
            copy = plan.made_fetchable(copy)
        elif needs_plain_copy(source) or not plan.is_fetchable(source.path):
            copy = plan.claim(self.folder, self.stem, PLAIN_COPY)
        else:
            return source.path
        plan.put(copy, plain_copy(source))
        return copy

    def _has_own_sidecar(self, path: str) -> bool:
        sidecar = self.plan.json(path + SIDECAR)
        is_recorded = dig(sidecar, (RECORD, "path")) == path
        return is_recorded or (bool(sidecar) and not self.plan.is_copy(path + SIDECAR))

    def _find_prefab(self) -> str | None:
        plan, last = self.plan, as_object(self.last.get("prefab"))
        if self.last:
            return plan.locate(last.get("id"), last.get("path"))
        # The engine's import keeps no record, but its prefab names the model.
        path, guid = f"{self.folder}/{self.stem}.prefab.json", self.last_sidecar.get("id")
        fields = ("traits", "ModelSource", "glbPath"), ("traits", "SkinnedModel", "model")
        rows = as_list(plan.json(path).get("entities")) if guid else []
        names_model = any(dig(row, field) == guid for row in rows for field in fields)
        return plan.made_fetchable(path) if names_model else None

    def _write_prefab(self, meshes: MeshFiles, materials: dict[Material, str]) -> tuple[str, Json]:
        plan, model, last = self.plan, self.model, as_object(self.last.get("prefab"))
        # A model that was renamed keeps the name that its instances have.
        known = dig(last, ("rows", ROOT, "traits", "ModelSource", "prefix"))
        prefix = known if type(known) is str else self.title.lower()
        root = ImportedRow(ROOT, prefix.capitalize())
        source = {"glbPath": self.guid, "postprocessor": "none", "prefix": prefix}
        root.traits["ModelSource"] = source
        if self.baked_scene:
            root.traits["Baked"] = {"scene": self.baked_scene}
        animations = [] if model.is_skinned else animations_of(model.gltf)
        rows = rows_of(model, root, {node for each in animations for node in each.channels})

        path = self._find_prefab()
        prefab = plan.json(path) or {"id": guid_in(last), "version": 1, "name": self.title}
        if last_rows := as_object(last.get("rows")):
            clues = as_object(last.get("clues")) or self._clues_of_replaced_model(last_rows)
            recognise(rows, last_rows, clues, as_object(self.last.get("materials")))
        is_adopted = not last_rows
        last_rows = last_rows or adopted(rows, prefab)

        if model.is_skinned:
            rows = self._add_rig_traits(rows, materials)
        else:
            self._add_mesh_traits(rows, meshes, materials, {} if is_adopted else last_rows)
        clips, warnings = clips_of(animations, rows)
        self.warnings += warnings
        clip_files = ClipFiles(
            plan, self.folder, self.owner, clips, as_object(self.last.get("clips"))
        )
        if clips:
            self.clips = [clip.name for clip in clips]
            root.traits["Animator"] = clip_files.animator()

        made = number_rows(rows, last_rows, prefab, last.get("nextLocalId"))
        base = as_the_engine_made(last_rows, made.rows) if is_adopted else last_rows
        prefab, kept_edits = merge_rows(prefab, base, made)
        path = path or plan.claim(self.folder, self.stem, ".prefab.json")
        plan.kept_edits += (f"{edit} in {path}" for edit in kept_edits)
        plan.put_json(path, prefab)
        clip_files.write(prefab, made.rows)

        kept = {row.last_key for row in rows}
        gone = (r["name"] for k, r in last_rows.items() if not (k in kept or k.startswith(FRAME)))
        if names := list(gone):
            text = f"The model no longer has {some(list(map(repr, names)))}."
            self.warnings.append(coded("model_parts_gone", text, **some_data(names)))
        self.record["prefab"] = {
            "id": prefab.get("id"),
            "path": path,
            "nextLocalId": made.next_id,
            "rows": made.rows,
            "clues": {row.key: row.clues for row in rows[1:]},
        }
        if clips:
            self.record["clips"] = clip_files.record
        return path, prefab

    def _clues_of_replaced_model(self, last_rows: Json) -> dict[str, Json]:
        """A record may have no clues. They can still be had if the old model is being replaced."""
        path = self.last_path
        if path and path in self.plan.writes and self.plan.is_stored(path):
            with suppress(Refusal):
                model = Model(path, self.plan.stored(path), self.plan.stored)
                clues = {row.key: row.clues for row in rows_of(model, ImportedRow(ROOT, ""))}
                if all(key in clues or key.startswith(FRAME) for key in last_rows):
                    return {key: each for key, each in clues.items() if key != ROOT}
        return {}

    def _add_mesh_traits(
        self,
        rows: list[ImportedRow],
        meshes: MeshFiles,
        materials: dict[Material, str],
        last_rows: Json,
    ) -> None:
        """Writes the mesh files, and gives each piece's row the trait that draws it."""
        used = {
            piece: _project_material(piece) or materials[material]
            for piece, material in self.model.materials.items()
        }
        earlier: dict[Piece, str] = {}
        for row in rows:
            mesh = dig(last_rows.get(str(row.last_key)), ("traits", "Renderable3D", "mesh"))
            if row.piece and row.last_key is not None and type(mesh) is str:
                earlier.setdefault(row.piece, mesh)
        guids = meshes.write(used, earlier, self.last_sidecar.get("id"))
        for row in rows:
            if row.piece:
                drawn = {"mesh": guids[row.piece], "material": used[row.piece], "isVisible": True}
                row.traits["Renderable3D"] = drawn
                collides = marks_of(row.piece.node.json).get("collides", True)
                if self.record.get("colliders") and collides:
                    row.traits["Collider3D"] = {"shape": "trimesh"}

    def _add_rig_traits(
        self, rows: list[ImportedRow], materials: dict[Material, str]
    ) -> list[ImportedRow]:
        """Gives the root the whole model to draw, and a renderer to each node that the engine has.

        The engine may take several of the file's nodes for one. The first of their rows gets the
        renderer. The others go, unless the prefab already has them.
        """
        if self.record.get("colliders"):
            text = "A rigged model gets no collider. Fit a capsule to its instance."
            self.warnings.append(coded("rig_has_no_collider", text))
        rows[0].traits["SkinnedModel"] = {"model": self.guid}
        rows[0].traits["SkeletalAnimator"] = {"clip": next(iter(self.clips), "")}
        pieces: dict[str, list[Piece]] = {}
        for piece in self.model.pieces:
            pieces.setdefault(piece.renderer_node, []).append(piece)
        for row in rows:
            if row.piece and (drawn := pieces.pop(row.piece.renderer_node, None)):
                row.traits["SkinnedMeshRenderer"] = self._renderer(drawn, materials)
        return [row for row in rows if row.traits or not row.piece or row.last_key]

    def _renderer(self, pieces: list[Piece], materials: dict[Material, str]) -> Json:
        slots: dict[str, list[Material]] = {}
        for piece in pieces:
            slots.setdefault(piece.material_slot, []).append(self.model.materials[piece])
        # A slot that is left out keeps the model's own materials. That is right where no one file
        # can stand for them: when they differ, or have KTX2 textures.
        chosen = {
            slot: materials[used[0]]
            for slot, used in slots.items()
            if len({materials[each] for each in used}) == 1 and KTX2_TEXTURE not in used[0].lost
        }
        renderer: Json = {"node": pieces[0].renderer_node, "materials": chosen}
        if not any(piece.node.is_shown for piece in pieces):
            renderer["visible"] = False
        return renderer

    def _write_sidecar(self, meshes: list[str]) -> None:
        plan, path, record = self.plan, self.engine_path + SIDECAR, self.record
        lists = {"meshes": meshes}
        for kind in ("materials", "textures"):
            # The engine deletes these along with the model, so another model's aren't among them.
            lists[kind] = [
                item["path"] for item in record[kind].values() if "isBorrowed" not in item
            ]
        if any("values" not in item for item in record["materials"].values()):
            # The materials that the engine made use the textures that it made.
            of_engine = as_list(self.generated.get("textures"))
            lists["textures"] = list(dict.fromkeys(of_engine + lists["textures"]))
        before = [file for kind in lists for file in as_list(self.generated.get(kind))]
        before += (dig(clip, ("path",)) for clip in as_object(self.last.get("clips")).values())
        in_use = {*plan.listed, *lists["textures"]}
        if unused := [p for p in before if type(p) is str and p not in in_use and plan.exists(p)]:
            text = f"The model no longer uses these files, which were kept: {some(unused)}."
            self.warnings.append(coded("files_unused", text, **some_data(unused)))

        sidecar = (plan.json(path) or {"version": 2}) | {"id": self.guid}
        sidecar.setdefault("postprocessor", "none")
        sidecar["generated"] = lists
        if self.model.is_skinned:
            rig = {"expandSkeleton": True} | as_object(sidecar.get("rig"))
            sidecar["rig"] = rig | {"clips": self.clips}
        sidecar[RECORD] = record | {"hash": digest(plan.read(self.engine_path))}
        plan.put_record(path, sidecar)


def _project_material(piece: Piece) -> str | None:
    """A baked part goes on using its material's file, so that edits of that reach the game."""
    guid = marks_of(piece.node.json).get("material")
    return guid if type(guid) is str else None


def _check_images(model: Model) -> None:
    values = (value for made in set(model.materials.values()) for value in made.values.values())
    size = 0
    for texture in {value for value in values if isinstance(value, Texture)}:
        with opened(texture.content, f"The image {texture.name!r} in {model.path}") as image:
            size += image.width * image.height * 4
    if size > MAX_IMAGE_BYTES:
        raise too_large(model.path, f"has images that unpack to over {MAX_IMAGE_BYTES >> 30} GiB")


def _box(model: Model, piece: Piece) -> Box | None:
    meshes = (mesh.positions for mesh in model.posed(piece) if len(mesh.positions))
    return enclose((*points.min(0).tolist(), *points.max(0).tolist()) for points in meshes)
