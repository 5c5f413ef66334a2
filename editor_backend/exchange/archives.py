"""Imports what a .zip holds in one plan, so that a folder arrives whole or not at all."""

import io
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.exchange.asset_import import ENVIRONMENTS, IMAGES, import_file
from editor_backend.exchange.folder_import import OTHER_MODELS, import_folder, nothing_to_import
from editor_backend.exchange.left_out import scenes_need_no_import
from editor_backend.exchange.names import composed, folded
from editor_backend.exchange.plan import ImportPlan
from editor_backend.formats.scene_file import is_pascal
from editor_backend.gltf.limits import MAX_FOLDER_FILES, Allowance, too_large
from editor_backend.gltf.links import MODELS, linked_path, uris_in
from editor_backend.jsontext.values import read_object

_IMPORTED = (*MODELS, *IMAGES, *ENVIRONMENTS, ".json")
# A model may need these too.
_STORED = (*_IMPORTED, ".bin", ".ktx2", ".avif")
# The other methods can't be told to stop at the size that the archive states.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED_FLAG = 1


class Unpacked(NamedTuple):
    """An archive's models, images and Pascal files, by their paths in its folder.

    `other_models` are the paths of those in formats that can't be imported. `scenes` are the
    names of the engine's scenes and prefabs, which are left out too.
    """

    files: dict[str, bytes]
    other_models: list[str]
    scenes: list[str]


def unpack(name: str, content: bytes, is_skipped: Callable[[str], bool]) -> Unpacked:
    """Leaves out hidden files, links, and the folders whose name `is_skipped`."""
    try:
        # Finder writes its names in UTF-8, and doesn't say so.
        with zipfile.ZipFile(io.BytesIO(content), metadata_encoding="utf-8") as archive:
            files, others, scenes = _read(archive, name, is_skipped)
    except UnicodeDecodeError:
        message = f"The names in {name} aren't encoded as UTF-8. Unpack it, and import the folder."
        raise Refusal("unreadable_file", message) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError):
        message = f"{name} can't be unpacked. It is damaged, cut short, or not a .zip."
        raise Refusal("unreadable_file", message) from None
    if not any(path.lower().endswith(_IMPORTED) for path in files):
        if scenes:
            raise Refusal("not_found", scenes_need_no_import(scenes))
        raise nothing_to_import(name)
    # An archive of a folder often holds that folder, and not only its contents.
    top = next(iter(files)).partition("/")[0] + "/"
    is_its_folder = folded(top) == folded(posixpath.splitext(name)[0] + "/")
    if is_its_folder and all(path.startswith(top) for path in files):
        files = {path.removeprefix(top): data for path, data in files.items()}
        others = [path.removeprefix(top) for path in others]
    # Accents are composed by now, but a model needs its files under the names that it gives.
    linked = {composed(path): path for path in _linked_paths(files)}
    files = {linked.get(path, path): data for path, data in files.items()}
    return Unpacked(files, others, scenes)


def _read(archive: zipfile.ZipFile, name: str, is_skipped: Callable[[str], bool]) -> Unpacked:
    found, allowance = Unpacked({}, [], []), Allowance(name)
    by_folded: dict[str, str] = {}
    for member in archive.infolist():
        spelling = composed(member.orig_filename)
        is_file = member.file_size and not stat.S_ISLNK(member.external_attr >> 16)
        if not (is_file and spelling.lower().endswith(_STORED + OTHER_MODELS)):
            continue
        path = "/".join(steps := _steps_of(spelling, name))
        if steps[-1].startswith(".") or any(map(is_skipped, steps[:-1])):
            continue
        if path.lower().endswith(OTHER_MODELS):
            found.other_models.append(path)
            continue
        allowance.spend(member.file_size)
        data = _content_of(archive, member, name)
        if _is_house(path) and not is_pascal(document := _json_of(data)):
            if "entities" in document:
                found.scenes.append(steps[-1])
            continue
        first = by_folded.setdefault(folded(path), path)
        if found.files.setdefault(first, data) != data:
            raise Refusal(
                "invalid_request",
                f"{name} holds both {brief(first)} and {brief(path)}, which are one file on macOS "
                "and Windows. Rename one.",
            )
        if len(found.files) > MAX_FOLDER_FILES:
            raise too_large(name, f"holds over {MAX_FOLDER_FILES:,} files to import")
    return found


def _steps_of(spelling: str, archive: str) -> list[str]:
    """A member's folders, and then its file. Some programs for Windows write backslashes."""
    steps = [step for step in re.split(r"[/\\]", spelling) if step not in ("", ".")]
    if ".." in steps or re.match(r"([A-Za-z]:)?[/\\]", spelling):
        message = f"{archive} holds {brief(spelling)}, which leads out of its folder."
        raise Refusal("path_outside_root", message)
    return steps


def _content_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    if member.flag_bits & _ENCRYPTED_FLAG:
        fault = "has a password"
    elif member.compress_type not in _METHODS:
        fault = "is compressed with another method than Deflate"
    else:
        with archive.open(member) as packed:
            return packed.read(member.file_size)
    raise Refusal("unreadable_file", f"{name} {fault}. Unpack it, and import the folder.")


def _json_of(content: bytes) -> Json:
    """Empty unless it is a JSON object."""
    with suppress(Refusal):
        return read_object(content, "")
    return {}


def _linked_paths(files: dict[str, bytes]) -> Iterator[str]:
    for model, content in files.items():
        for uri in uris_in(_json_of(content)) if model.lower().endswith(".gltf") else ():
            if path := linked_path(model, uri):
                yield path.removeprefix("/")


def _is_house(path: str) -> bool:
    """Of the files that `unpack` gives, only Pascal's are JSON."""
    return path.lower().endswith(".json")


def import_unpacked(folder: str, paths: list[str], unpacked: Unpacked, plan: ImportPlan) -> Json:
    """`paths` are where the plan has the files.

    A house takes the models that it uses. Without one, the folder is a kit.
    """
    if houses := [import_file(path, plan) for path in paths if _is_house(path)]:
        fields = houses[0] | {"written": [*plan.writes]}
        for key in ("files", "warnings", "notDrawn"):
            fields[key] = [item for house in houses for item in house[key]]
    else:
        others = [f"{folder}/{path}" for path in unpacked.other_models]
        fields = import_folder(folder, paths + others, plan)
    left_out = [scenes_need_no_import(unpacked.scenes)] if unpacked.scenes else []
    return fields | {"warnings": left_out + fields["warnings"]}
