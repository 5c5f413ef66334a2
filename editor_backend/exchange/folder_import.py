"""Imports all the models and images in a folder, such as a kit, into one plan."""

import posixpath

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.exchange.asset_import import ENVIRONMENTS, IMAGES, import_asset
from editor_backend.exchange.left_out import grouped_by_file, some, some_data
from editor_backend.exchange.plan import ImportedAsset, ImportPlan
from editor_backend.exchange.records import PLAIN_COPY
from editor_backend.geometry.bounds import enclose
from editor_backend.gltf.limits import MAX_FOLDER_BYTES, MAX_FOLDER_FILES, too_large
from editor_backend.gltf.links import MODELS, stem_of
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.transforms import tidy

_MAX_LISTED = 200
OTHER_MODELS = (".fbx", ".obj", ".blend", ".dae", ".stl", ".usdz")


def import_folder(folder: str, paths: list[str], plan: ImportPlan) -> Json:
    """`paths` are all the files in and below it. Returns the fields of the reply."""
    models = [p for p in paths if p.lower().endswith(MODELS) and not _is_plain_copy(p, plan)]
    images = [path for path in paths if path.lower().endswith(IMAGES + ENVIRONMENTS)]
    if not models and not images:
        raise nothing_to_import(folder)
    if len(models) + len(images) > MAX_FOLDER_FILES:
        raise too_large(folder, f"holds over {MAX_FOLDER_FILES:,} models and images")

    plan.importing.update(models)
    made = {path: _import(folder, path, plan) for path in models}
    # An image that belongs to a model is no asset of its own.
    of_models = {path for each in made.values() for path in (*each.files, *each.linked)}
    made |= {path: _import(folder, path, plan) for path in images if path not in of_models}

    warnings = grouped_by_file((posixpath.basename(p), each.warnings) for p, each in made.items())
    stems = {stem_of(path) for path in models}
    if others := [p for p in paths if p.lower().endswith(OTHER_MODELS) and stem_of(p) not in stems]:
        text = f"These must be converted to .glb first: {some(others)}."
        warnings.append(coded("convert_first", text, **some_data(others)))
    if len(made) > _MAX_LISTED:
        text = f"Only {_MAX_LISTED} of the {len(made):,} are listed. scan-assets has all."
        warnings.append(coded("some_listed", text, count=len(made)))
    return {
        "type": "folder",
        "imported": [_row(path, each) for path, each in list(made.items())[:_MAX_LISTED]],
        "importedCount": len(made),
        "writtenCount": len(plan.writes),
        "triangles": sum(each.triangles for each in made.values()),
        "warnings": warnings,
    }


def nothing_to_import(folder: str) -> Refusal:
    kinds = ", ".join(MODELS + IMAGES + ENVIRONMENTS)
    advice = f"These can be: {kinds}. Convert other models to .glb first."
    return Refusal("not_found", f"{folder} holds nothing to import. {advice}")


def _is_plain_copy(path: str, plan: ImportPlan) -> bool:
    return path.endswith(PLAIN_COPY) and plan.exists(path + SIDECAR)


def _import(folder: str, path: str, plan: ImportPlan) -> ImportedAsset:
    try:
        made = import_asset(path, plan)
    except Refusal as refusal:
        message = refusal.message + coded(
            "nothing_imported", f" So nothing in {folder} was imported."
        )
        raise Refusal(refusal.code, message, path=path) from None
    if sum(map(len, plan.writes.values())) > MAX_FOLDER_BYTES:
        raise too_large(folder, f"would become over {MAX_FOLDER_BYTES >> 30} GiB of files")
    return made


def _row(path: str, made: ImportedAsset) -> Json:
    """As little as it takes to choose among them and to use one."""
    if not made.prefab:
        return {"path": path, "guid": made.guid}
    box = enclose(made.piece_boxes.values()) or (0,) * 6
    row = {"prefab": made.prefab, "size": [tidy(round(box[n + 3] - box[n], 2)) for n in range(3)]}
    return row | ({"clips": made.clips} if made.clips else {})
