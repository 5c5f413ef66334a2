"""Imports a file by its kind: a model, an image, an environment or a Pascal building."""

import posixpath
import re

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.engine_cache import drop_stale_cache
from editor_backend.exchange.model_import import import_model
from editor_backend.exchange.pascal.importing import import_pascal
from editor_backend.exchange.plan import ImportedAsset, ImportPlan, guid_in
from editor_backend.geometry.bounds import enclose, spell_box
from editor_backend.gltf.images import opened
from editor_backend.gltf.limits import MAX_PIXELS, too_large
from editor_backend.gltf.links import MODELS
from editor_backend.scene.library import SIDECAR

IMAGES, ENVIRONMENTS = (".png", ".jpg", ".jpeg", ".webp"), (".hdr",)
_RADIANCE = re.compile(
    rb"#\?\S+\r?\n(?:[^\r\n]+\r?\n){0,100}\r?\n[-+]Y (\d{1,9}) [-+]X (\d{1,9})\r?\n"
)


def import_file(path: str, plan: ImportPlan) -> Json:
    """Adds what the file becomes to the plan, and returns the fields of the reply."""
    if path.lower().endswith(".json"):
        return import_pascal(path, plan)
    made = import_asset(path, plan)
    fields = {"type": made.type, "guid": made.guid, "files": made.files, "warnings": made.warnings}
    if not made.prefab:
        return fields
    return fields | {
        "prefab": made.prefab,
        "prefabGuid": made.prefab_data.get("id"),
        "bounds": spell_box(enclose(made.piece_boxes.values())),
        "triangles": made.triangles,
        **({"clips": made.clips} if made.clips else {}),
    }


def import_asset(path: str, plan: ImportPlan) -> ImportedAsset:
    suffix = posixpath.splitext(path)[1].lower()
    if suffix in MODELS:
        return import_model(path, plan)
    if suffix in IMAGES:
        with opened(plan.read(path), path) as image:
            image.load()
        kind, settings = "image", {"type": "3d", "texture": {"colorspace": "srgb"}}
    elif suffix in ENVIRONMENTS:
        _check_radiance(plan.read(path), path)
        kind, settings = "environment", {"environment": {"format": "hdr"}}
    else:
        text = (
            f"{path} can't be imported. These can: {', '.join(MODELS + IMAGES + ENVIRONMENTS)}, "
            "and Pascal's .json. Convert other models to .glb first."
        )
        raise Refusal("wrong_kind", coded("not_importable", text))
    plan.refuse_unless_fetchable(path)
    warnings = drop_stale_cache(plan, path)
    sidecar = plan.json(path + SIDECAR)
    guid = guid_in({} if plan.is_copy(path + SIDECAR) else sidecar)
    plan.put_json(
        path + SIDECAR, (sidecar or {"version": 2, "id": guid, **settings}) | {"id": guid}
    )
    return ImportedAsset(kind, guid, plan.writes, [path + SIDECAR], warnings)


def _check_radiance(content: bytes, path: str) -> None:
    """Walks the run lengths without unpacking them."""
    if not (header := _RADIANCE.match(content)):
        raise Refusal("unreadable_file", f"{path} is not a Radiance HDR image.")
    height, width, at = int(header[1]), int(header[2]), header.end()
    if max(width * height, height) > MAX_PIXELS:
        raise too_large(path, f"has over {MAX_PIXELS:,} pixels")
    if content[at : at + 2] != b"\2\2":
        at += width * height * 4
    else:
        for _ in range(height):
            at, left = at + 4, width * 4
            while left > 0 and at < len(content):
                run = content[at]
                at, left = (at + 2, left - run + 128) if run > 128 else (at + 1 + run, left - run)
            if left > 0:
                at = len(content) + 1
                break
    if at > len(content):
        raise Refusal("unreadable_file", f"{path} is cut short.")
