"""What files the project has: their kinds and GUIDs, and the prefabs' contents."""

import asyncio
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.spans import members
from editor_backend.jsontext.values import decode, read_object, reading
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.schema.traits import Trait
from editor_backend.store import atomic
from editor_backend.store.paths import Project, ProjectPath

_SKIPPED_FOLDERS = ("node_modules", "__pycache__")
_LEADING_ID = re.compile(rb'[^{]*\{\s*"id"\s*:\s*("[^"\\]*")')


class Listing(NamedTuple):
    kind: str
    guid: str | None
    name: str
    signature: atomic.Signature
    data: Json | None = None


class Catalog:
    def __init__(self, project: Project, traits: dict[str, Trait]) -> None:
        self.project = project
        self.files: dict[str, Listing] = {}
        self.folders: set[Path] = set()
        # Replaced, never mutated, so identity tells whether a copy is current.
        self.library = Library({}, traits)
        self.listeners: list[Callable[[dict[str, Listing]], None]] = []
        self._lock = asyncio.Lock()

    def of_kind(self, *kinds: str) -> list[tuple[str, Listing]]:
        return sorted(item for item in self.files.items() if item[1].kind in kinds)

    def with_guid(self, guid: object, *kinds: str) -> list[str]:
        return sorted(k for k, f in self.files.items() if f.guid == guid and f.kind in kinds)

    async def rescan(self, *, sweep: bool = False) -> None:
        """`sweep` removes temporary files that a crash left, so no write may be under way."""
        async with self._lock:
            self.folders, keys = await asyncio.to_thread(self._walk, sweep)
            await self._update(keys | self.files.keys())

    async def refresh(self, keys: Iterable[str]) -> None:
        async with self._lock:
            await self._update(keys)

    def _walk(self, sweep: bool) -> tuple[set[Path], set[str]]:
        root = self.project.root
        folders, keys = set[Path](), set[str]()
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = [
                name
                for name in subfolders
                if name[0] != "."
                and name not in _SKIPPED_FOLDERS
                and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))
            ]
            folders.add(Path(folder))
            prefix = "/".join(("", *Path(folder).relative_to(root).parts, ""))
            keys.update(prefix + name for name in names if name.lower().endswith(".json"))
            for name in names if sweep else ():
                if name.endswith(atomic.TEMPORARY_SUFFIX):
                    atomic.discard(Path(folder, name))
        return folders, keys

    async def _update(self, keys: Iterable[str]) -> None:
        found = await asyncio.to_thread(lambda: {key: self._look(key) for key in keys})
        changed = {}
        for key, new in found.items():
            if new is not (old := self.files.get(key)):
                changed[key] = new or self.files.pop(key)
                if new:
                    self.files[key] = new
                if old and new and old.kind == "prefab" and old.data == new.data:
                    del changed[key]
        if any(listing.kind == "prefab" for listing in changed.values()):
            prefabs = reversed(self.of_kind("prefab"))
            known = {f.guid: Prefab(key, f.data) for key, f in prefabs if f.guid and f.data}
            self.library = Library(known, self.library.traits)
        for listener in self.listeners if changed else ():
            listener(changed)

    def _look(self, key: str) -> Listing | None:
        kind, known = self.project.kind_of(key), self.files.get(key)
        signature = atomic.signature(f"{self.project.root}{key}") if kind else None
        if signature is None or kind is None:
            return None
        if known and known.signature == signature:
            return known
        try:
            key.encode()
            path = self.project.resolve(key)
        except (Refusal, UnicodeEncodeError):
            return None
        if path.key != key or not path.file.is_file():
            return None  # a symlink: its target is listed under its own key
        try:
            data = (
                _scene_identity(path) if kind == "scene" else read_object(atomic.read(path)[0], key)
            )
        except (Refusal, OSError):
            # Half-written, perhaps: instances keep their prefab until it can be read again.
            return (known or Listing(kind, None, path.stem, signature))._replace(
                signature=signature
            )
        guid, name = data.get("id"), data.get("name")
        return Listing(
            kind,
            guid if type(guid) is str and guid else None,
            name if type(name) is str and name else path.stem,
            signature,
            data if kind == "prefab" else None,
        )


def _scene_identity(path: ProjectPath) -> Json:
    """A scene may be large, and its id is nearly always its first key."""
    with open(path.file, "rb") as stream:
        leading = _LEADING_ID.match(stream.read(4096))
    text = leading[1] if leading else atomic.read(path)[0]
    with reading(text, path.key):
        if leading:
            return {"id": decode(text)}
        span = members(text).get("id")
        return {"id": decode(text[span.start : span.end])} if span else {}
