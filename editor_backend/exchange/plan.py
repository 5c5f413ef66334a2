"""The files that an import will write, under names that take nothing else's place."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Protocol
from uuid import uuid4

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.exchange.names import composed, fetchable_name, folded, url_fault
from editor_backend.exchange.records import MadeFiles, content_of
from editor_backend.geometry.bounds import Box
from editor_backend.geometry.models import Files
from editor_backend.jsontext.style import Style, new_file
from editor_backend.jsontext.values import read_object, same
from editor_backend.scene.editing.specs import SCENE_VERSION
from editor_backend.scene.library import SIDECAR, Library
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.merging.merge import merge_fields

_STEM_AND_SUFFIX = re.compile(r"(.*?)((?:\.\w+)?(?:\.json)?)", re.DOTALL)


class Folders(Files, Protocol):
    """A project's files, and what an import must know of the folders that hold them."""

    def names_in(self, folder: str) -> list[str]:
        """Empty if there is no such folder. The root is ""."""

    def changed_at(self, path: str) -> int:
        """When a file was last written, in any unit."""


@dataclass
class ImportedAsset:
    """`files` is all that the import consists of, and `writes` those of them that change."""

    type: str
    guid: str
    writes: dict[str, bytes]
    files: list[str]
    warnings: list[str] = field(default_factory=list)
    prefab: str | None = None
    prefab_data: Json = field(default_factory=dict)
    piece_boxes: dict[str, Box] = field(default_factory=dict)
    triangles: int = 0
    clips: list[str] = field(default_factory=list)
    # The files that its source points to.
    linked: list[str] = field(default_factory=list)


def guid_in(data: Json) -> str:
    """The `id` of a file's data, or a new GUID if it has none."""
    guid = data.get("id")
    return guid if type(guid) is str and guid else str(uuid4())


class ImportPlan:
    """Reads as the project will once it is written. One plan may hold several imports.

    `library` gives the project's files by GUID, and brings `made` up to date. That costs a look at
    the whole project, which the import of a new model never asks for.
    """

    def __init__(self, library: Callable[[], Library], files: Folders, made: MadeFiles) -> None:
        self._library, self._files = cache(library), files
        self._made_before, self._made_here = made, MadeFiles()
        self.scene_version = SCENE_VERSION
        # Whether pieces get colliders. None leaves each model as its last import had it.
        self.colliders: bool | None = None
        # The models that this plan imports, or is going to.
        self.importing: set[str] = set()
        self.writes: dict[str, bytes] = {}
        # For each file that is renamed: its new path, and its old one.
        self.renamed_from: dict[str, str] = {}
        # What the current import consists of, and the user's edits that won over it.
        self.listed: dict[str, None] = {}
        self.kept_edits: list[str] = []
        # The images that were checked and made into PNGs, by the digest of what they were.
        self.pngs: dict[str, bytes] = {}
        self.borrowed: set[str] = set()
        self._names: dict[str, dict[str, str]] = {}

    @property
    def library(self) -> Library:
        return self._library()

    def read(self, path: str) -> bytes:
        return self.writes[path] if path in self.writes else self.stored(path)

    def stored(self, path: str) -> bytes:
        """What a file holds before the plan is written."""
        return self._files.read(self.renamed_from.get(path, path))

    def is_stored(self, path: str) -> bool:
        if path in self.renamed_from.values():
            return False
        return path in self.renamed_from or self._files.stamp(path) is not None

    def exists(self, path: str) -> bool:
        return path in self.writes or self.is_stored(path)

    def has_folder(self, name: str) -> bool:
        """At the root, in any letter case."""
        return folded(name) in self._names_in("")

    def is_newer(self, path: str, other: str) -> bool:
        return self._files.changed_at(path) > self._files.changed_at(other)

    def json(self, path: str | None) -> Json:
        """Empty if there is no such file."""
        return read_object(self.read(path), path) if path and self.exists(path) else {}

    def locate(self, guid: object, last_seen: object = None) -> str | None:
        """The JSON file that has this id, wherever it was moved to.

        One whose name the engine can't fetch is given another, and that path is returned.
        """
        if type(guid) is not str:
            return None
        renamed = {old: new for new, old in self.renamed_from.items()}
        if type(last_seen) is str and self.json(renamed.get(last_seen)).get("id") == guid:
            return renamed[last_seen]
        if type(last_seen) is str and self.json(last_seen).get("id") == guid:
            return self.made_fetchable(last_seen)
        known = self.library.assets.get(guid) or self.library.prefabs.get(guid)
        if known and self.json(known.path).get("id") == guid:
            return self.made_fetchable(known.path)
        return None

    def is_copy(self, sidecar: str) -> bool:
        """Whether a sidecar was copied along with its file, and so has another file's GUID."""
        guid = self.json(sidecar).get("id")
        known = self.library.assets.get(str(guid)) if guid else None
        return known is not None and known.path != sidecar and self.exists(known.path)

    def is_fetchable(self, path: str) -> bool:
        """Whether the engine finds a file. Only some systems do under either form of an accent."""
        return not url_fault(path) and (composed(path) == path or self.exists(composed(path)))

    def refuse_unless_fetchable(self, path: str) -> None:
        if not self.is_fetchable(path):
            fault = url_fault(path)
            cause = (
                f"the {brief(fault)}" if fault else "a letter that is stored apart from its accent"
            )
            raise Refusal(
                "invalid_request",
                f"The engine can't fetch {brief(path, 200)}, because of {cause}. Rename it first.",
            )

    def made_fetchable(self, path: str) -> str:
        """Renames a file if its name needs that, and a sidecar along with its image."""
        old, folder = path.removesuffix(SIDECAR), path.rpartition("/")[0]
        if self.is_fetchable(path) or not self.is_fetchable(folder):
            return path
        new = self.claim_like(old, folder)
        for ending in ("", SIDECAR):
            if self.is_stored(old + ending):
                self.renamed_from[new + ending] = old + ending
        return new + path.removeprefix(old)

    def spelled(self, path: str) -> str:
        """A path in the letter case of the folders and file that exist, or that are planned.

        `textures` beside `Textures` would be two folders on Linux, and one elsewhere.
        """
        found = ""
        for name in path.split("/")[1:]:
            if not self.exists(f"{found}/{name}"):
                name = self._names_in(found).get(folded(name), name)
            found = f"{found}/{name}"
        return found

    def _names_in(self, folder: str) -> dict[str, str]:
        if folder not in self._names:
            self._names[folder] = {folded(name): name for name in self._files.names_in(folder)}
        return self._names[folder]

    def _reserve(self, path: str) -> None:
        while path:
            path, _, name = path.rpartition("/")
            self._names_in(path).setdefault(folded(name), name)

    def claim(self, folder: str, name: str, suffix: str, owner: str = "") -> str:
        """A free path: the plain name if possible, else with its owner's, else with a number."""
        folder, name = self.spelled(folder), fetchable_name(name)
        taken, longer = self._names_in(folder), f"{owner}_{name}" if owner else name
        numbered = (f"{longer}_{number}" for number in count(2))
        stem = next(
            stem
            for stems in ((name, longer), numbered)
            for stem in stems
            if folded(stem + suffix) not in taken and folded(stem + suffix + SIDECAR) not in taken
        )
        self._reserve(path := f"{folder}/{stem}{suffix}")
        return path

    def claim_like(self, path: str, folder: str) -> str:
        """A free path in a folder, under the name that a file has or one like it."""
        parts = _STEM_AND_SUFFIX.fullmatch(path.rpartition("/")[2])
        assert parts
        return self.claim(folder, parts[1], parts[2])

    def put(self, path: str, content: bytes) -> None:
        self.listed[path] = None
        if not self.exists(path) or self.read(path) != content:
            self.writes[path] = content
            self._reserve(path)

    def put_json(self, path: str, data: Json) -> None:
        """Keeps the file's style, and leaves it alone if it already holds this data."""
        self.listed[path] = None
        if not self.exists(path):
            self.put(path, new_file(data))
        elif not same(self.json(path), data):
            style = Style.of(self.read(path))
            self.put(path, style.spell(data) + style.newline)

    def merged(self, path: str, last: Json, new: Json) -> Json:
        """A file's data with the model's changes from `last` to `new`. The user's edits stay."""
        merged, conflicts = merge_fields(HEADER, last, self.json(path), new)
        self.kept_edits += (f"{'.'.join(pointer)} in {path}" for pointer in conflicts)
        return merged

    def put_record(self, sidecar: str, data: Json) -> None:
        """Puts a model's sidecar, and offers its materials and images to later imports."""
        self.put_json(sidecar, data)
        self._made_here.note(sidecar, data)

    def borrow(self, *paths: str) -> None:
        """Makes files of other imports part of this one."""
        self.listed |= dict.fromkeys(paths)
        self.borrowed.update(
            p for p in paths if p not in self.writes and p not in self.renamed_from
        )

    def made_equal(self, item: Json, own: Iterable[Json]) -> list[Json]:
        """The records of the files that were made of such a material or image, one for each.

        `own` has those of the import that is under way.
        """
        content = content_of(item)
        found = [*self._made_before.find(content), *self._made_here.find(content)]
        items = [*(made.item for made in found), *(o for o in own if content_of(o) == content)]
        return list({str(each.get("id")): each for each in items}.values())

    def other_user_of(self, earlier: Json, item: Json, own: Iterable[Json]) -> Json | None:
        """The record of another use of the file of `earlier` that doesn't want `item` in it."""
        guid, content = str(earlier.get("id")), content_of(item)
        others = [*(made.item for made in self._made_here.find(guid))]
        others += (each for each in own if each["id"] == guid)
        if content != content_of(earlier):
            self._library()  # a model that came a moment ago may share the file too
            before = self._made_before.find(guid)
            others += (made.item for made in before if made.source not in self.importing)
        return next((other for other in others if content_of(other) != content), None)
