"""Imports what a .zip holds in one plan, so that a folder arrives whole or not at all."""

import io
import posixpath
import zipfile
import zlib
from contextlib import suppress

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.exchange.asset_import import ENVIRONMENTS, IMAGES, import_file
from editor_backend.exchange.folder_import import import_folder
from editor_backend.exchange.plan import ImportPlan
from editor_backend.formats.scene_file import is_pascal
from editor_backend.gltf.limits import MAX_FOLDER_FILES, Allowance, too_large
from editor_backend.gltf.links import MODELS
from editor_backend.jsontext.values import read_object

_STORED = (*MODELS, ".bin", *IMAGES, *ENVIRONMENTS, ".json")
# The other methods can't be told to stop at the size that the archive states.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def unpack(name: str, content: bytes) -> dict[str, bytes]:
    """The models, images and Pascal files in an archive, by their paths in it."""
    files, allowance = {}, Allowance(name)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                path = _path_of(member, name)
                if not path.lower().endswith(_STORED) or not member.file_size:
                    continue
                if member.compress_type not in _METHODS:
                    raise NotImplementedError(f"{path} is packed in an unusual way")
                allowance.spend(member.file_size)
                with archive.open(member) as packed:
                    files[path] = packed.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Refusal("unreadable_file", f"{name} can't be unpacked: {error}.") from None
    files = {path: data for path, data in files.items() if _is_wanted(path, data)}
    if len(files) > MAX_FOLDER_FILES:
        raise too_large(name, f"holds over {MAX_FOLDER_FILES:,} models and images")
    # An archive of a folder often holds that folder, and not only its contents.
    top = posixpath.splitext(name)[0] + "/"
    if all(path.startswith(top) for path in files):
        return {path.removeprefix(top): data for path, data in files.items()}
    return files


def _path_of(member: zipfile.ZipInfo, archive: str) -> str:
    """Empty for a hidden file, such as those that macOS adds."""
    steps = [step for step in member.filename.replace("\\", "/").split("/") if step != "."]
    if ".." in steps or steps[:1] == [""]:
        message = f"{archive} holds {brief(member.filename)}, which leads out of its folder."
        raise Refusal("path_outside_root", message)
    return "" if any(step.startswith(".") for step in steps) else "/".join(steps)


def _is_wanted(path: str, content: bytes) -> bool:
    if not is_house(path):
        return True
    with suppress(Refusal):
        return is_pascal(read_object(content, path))
    return False


def is_house(path: str) -> bool:
    """Of the files that `unpack` gives, only Pascal's are JSON."""
    return path.lower().endswith(".json")


def import_unpacked(folder: str, paths: list[str], plan: ImportPlan) -> Json:
    """A house takes the models that it uses. Without one, the folder is a kit."""
    houses = [import_file(path, plan) for path in paths if is_house(path)]
    if not houses:
        return import_folder(folder, paths, plan)
    return houses[0] | {
        key: [item for house in houses for item in house[key]]
        for key in ("files", "warnings", "notDrawn")
    }
