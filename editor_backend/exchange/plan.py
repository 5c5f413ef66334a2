"""The files that an import will write, under names that take nothing else's place."""

import re
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from uuid import uuid4

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import Box
from editor_backend.geometry.models import SIDECAR, Files
from editor_backend.jsontext.style import Style, new_file
from editor_backend.jsontext.values import ABSENT, read_object, same
from editor_backend.scene.library import Library

_UNFIT = re.compile(r'[/\\:*?"<>|\s\x00-\x1f]|^\.|\.$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass
class Imported:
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


def file_name(name: str) -> str:
    """One that every system can hold."""
    name = _UNFIT.sub("_", name.encode(errors="replace")[:90].decode(errors="ignore")) or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def guid_in(data: Json) -> str:
    guid = data.get("id")
    return guid if type(guid) is str and guid else str(uuid4())


def with_edits(base: Any, edited: Any, new: Any) -> Any:
    """`new`, but for what was edited since `base`."""
    if type(base) is type(edited) is type(new) is dict:
        values = (
            (key, with_edits(*(side.get(key, ABSENT) for side in (base, edited, new))))
            for key in edited | new
        )
        return {key: value for key, value in values if value is not ABSENT}
    return new if same(base, edited) else edited


class Plan:
    """Reads as the project will once it is written. One plan may hold several imports."""

    def __init__(self, library: Library, files: Files) -> None:
        self.library, self._files = library, files
        self.writes: dict[str, bytes] = {}
        self.listed: dict[str, None] = {}
        self._taken = {a.path.removesuffix(SIDECAR).casefold() for a in library.assets.values()}
        self._taken |= {prefab.path.casefold() for prefab in library.prefabs.values()}

    def read(self, path: str) -> bytes:
        return self.writes[path] if path in self.writes else self._files.read(path)

    def exists(self, path: str) -> bool:
        return path in self.writes or self._files.stamp(path) is not None

    def json(self, path: str | None) -> Json:
        """Empty if there is no such file."""
        return read_object(self.read(path), path) if path and self.exists(path) else {}

    def locate(self, guid: object, last_seen: object = None) -> str | None:
        """The JSON file that has this id. It may have been moved."""
        if type(guid) is not str:
            return None
        known = self.library.assets.get(guid) or self.library.prefabs.get(guid)
        paths = (last_seen, known.path if known else None)
        return next((p for p in paths if type(p) is str and self.json(p).get("id") == guid), None)

    def claim(self, folder: str, name: str, suffix: str, owner: str = "") -> str:
        """A free path: the plain name if possible, else with its owner's, else with a number."""
        for attempt in count():
            stem = name if attempt == 0 or not owner else f"{owner}_{name}"
            number = attempt + (not owner)
            path = f"{folder}/{stem}{f'_{number}' if number > 1 else ''}{suffix}"
            if not (
                path.casefold() in self._taken or self.exists(path) or self.exists(path + SIDECAR)
            ):
                break
        self._taken.add(path.casefold())
        return path

    def put(self, path: str, content: bytes) -> None:
        self.listed[path] = None
        if not self.exists(path) or self.read(path) != content:
            self.writes[path] = content

    def put_json(self, path: str, data: Json) -> None:
        self.listed[path] = None
        if not self.exists(path):
            self.writes[path] = new_file(data)
        elif not same(self.json(path), data):
            style = Style.of(self.read(path))
            self.writes[path] = style.spell(data) + style.newline
