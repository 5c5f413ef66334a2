"""What files the project has: their kinds and GUIDs, and the contents of all but scenes."""

import asyncio
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.exchange.records import MadeFiles, source_of
from editor_backend.gltf.links import MODELS, linked_path, uris_in
from editor_backend.jsontext.spans import members
from editor_backend.jsontext.values import decode, read_object, reading
from editor_backend.scene.merging.recorded import RECORD_KEY
from editor_backend.store import atomic
from editor_backend.store.paths import SUFFIXES, Project, ProjectPath

_SKIPPED_FOLDERS = ("node_modules", "__pycache__")
BINARIES = (*MODELS, ".png", ".jpg", ".jpeg", ".webp", ".hdr")
_IMPORTABLE = (*BINARIES, ".pascal.json")
_WALKED = (".json", *_IMPORTABLE)
_LEADING_ID = re.compile(rb'[^{]*\{\s*"id"\s*:\s*("[^"\\]*")')


def is_skipped(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name in _SKIPPED_FOLDERS


def _walk(top: Path) -> Iterator[tuple[str, list[str]]]:
    """Each folder in which assets are looked for, with the names of its files."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [
            name
            for name in subfolders
            if not is_skipped(name) and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))
        ]
        yield folder, names


def files_below(top: ProjectPath) -> list[str]:
    """The keys of the files in and below a folder, but for hidden ones and links. It blocks."""
    return sorted(
        posixpath.join(top.key, *Path(folder).relative_to(top.file).parts, name)
        for folder, names in _walk(top.file)
        for name in names
        if name[0] != "." and name.isprintable() and not os.path.islink(os.path.join(folder, name))
    )


class Listing(NamedTuple):
    """What the catalog knows of one file.

    `binary` is the signature of the file that a `.meta.json` describes. A file is `foreign` unless
    this daemon wrote it.
    """

    kind: str
    guid: str | None
    name: str
    signature: atomic.Signature | None
    data: Json | None = None
    binary: atomic.Signature | None = None
    foreign: bool = True
    unreadable: str | None = None


class Catalog:
    """The project's JSON files, by path and by GUID."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.files: dict[str, Listing] = {}
        self.folders: set[Path] = set()
        self.made = MadeFiles()
        # For each GUID that several files have, the one that references to it mean.
        self.in_use: dict[str, str] = {}
        # Rises when a file other than a scene changes.
        self.revision = 0
        self.listeners: list[Callable[[dict[str, Listing]], None]] = []
        self.formerly_in_use: Callable[[str], str | None] = lambda guid: None
        self._holders: dict[str, list[str]] = {}
        # The files of a kind that can be imported, as of the last scan.
        self._binaries: list[str] = []
        self._uris: dict[str, tuple[atomic.Signature | None, list[str]]] = {}
        self._lock = asyncio.Lock()

    def of_kind(self, *kinds: str) -> list[tuple[str, Listing]]:
        return sorted(item for item in self.files.items() if item[1].kind in kinds)

    def unmerged(self) -> list[str]:
        """The prefabs and assets in which a git merge left conflicts."""
        return sorted(key for key, f in self.files.items() if f.data and RECORD_KEY in f.data)

    def with_guid(self, guid: object, *kinds: str) -> list[str]:
        """The paths of the files that have this GUID. The one that references mean comes first."""
        holders = self._holders.get(guid, ()) if isinstance(guid, str) else ()
        return [key for key in holders if not kinds or self.files[key].kind in kinds]

    async def rescan(self, *, sweep: bool = False) -> None:
        """Looks at the whole project again.

        `sweep` removes temporary files that a crash left, so no write may be under way.
        """
        async with self._lock:
            self.folders, keys = await asyncio.to_thread(self._scan, sweep)
            await self._update(keys | self.files.keys())
            self._binaries = [
                k for k in keys if k.lower().endswith(_IMPORTABLE) and k.isprintable()
            ]

    async def model_uris(self) -> dict[str, list[str]]:
        """For each model of the last scan, how it names the other files that it needs."""

        def look(key: str) -> tuple[atomic.Signature | None, list[str]]:
            signature, known = atomic.signature(f"{self.project.root}{key}"), self._uris.get(key)
            return known if known and known[0] == signature else (signature, self._read_uris(key))

        models = [key for key in self._binaries if key.lower().endswith(MODELS)]
        self._uris = await asyncio.to_thread(lambda: {key: look(key) for key in models})
        return {key: uris for key, (_, uris) in self._uris.items()}

    def _read_uris(self, key: str) -> list[str]:
        """The URIs in a model, or none if it can't be read. Of a `.glb` only the JSON is read."""
        try:
            if not (file := self.project.resolve(key).file).is_file():
                return []
            with open(file, "rb") as stream:
                start = stream.read(20)
                is_binary = start.startswith(b"glTF")
                length = int.from_bytes(start[12:16], "little")
                text = stream.read(length).rstrip(b"\0") if is_binary else start + stream.read()
            return uris_in(read_object(text, key))
        except (Refusal, OSError):
            return []

    async def importable(self) -> list[str]:
        """The models and images of the last scan that aren't imported, nor part of one that is."""
        uris = await self.model_uris()
        sidecars = ((key, f.data or {}) for key, f in self.files.items() if f.kind == "meta")
        done: set[str | None] = set()
        for key, data in sidecars:
            source = source_of(key, data)
            done |= {key.removesuffix(SUFFIXES["meta"]), source}
            done.update(linked_path(source, uri) for uri in uris.get(source, ()))
        return sorted(key for key in self._binaries if key not in done)

    async def refresh(self, keys: Iterable[str], *, foreign: bool = True) -> None:
        """Looks at just these files again."""
        async with self._lock:
            await self._update(keys, foreign)

    async def follow_moves(self, moves: Mapping[str, str]) -> None:
        """Updates the catalog after moves. A file in use stays in use under its new path."""
        async with self._lock:
            self.in_use = {guid: moves.get(path, path) for guid, path in self.in_use.items()}
            await self._update([*moves, *moves.values()])

    def _scan(self, sweep: bool) -> tuple[set[Path], set[str]]:
        root = self.project.root
        folders, keys = set[Path](), set[str]()
        if sweep:  # the walk below leaves out `.editor/`
            for temporary in self.project.state.rglob(f"*{atomic.TEMPORARY_SUFFIX}"):
                atomic.discard(temporary)
        for folder, names in _walk(root):
            folders.add(Path(folder))
            prefix = "/".join(("", *Path(folder).relative_to(root).parts, ""))
            keys.update(prefix + name for name in names if name.lower().endswith(_WALKED))
            for name in names if sweep else ():
                if name.endswith(atomic.TEMPORARY_SUFFIX):
                    atomic.discard(Path(folder, name))
        return folders, keys

    async def _update(self, keys: Iterable[str], foreign: bool = True) -> None:
        """Reads those of the files that have changed, and tells the listeners."""
        found = await asyncio.to_thread(lambda: {key: self._look(key) for key in keys})
        changed, guids = {}, dict[str, list[str]]()
        for key, new in found.items():
            if new is (old := self.files.get(key)):
                continue
            changed[key] = (new or self.files.pop(key))._replace(foreign=foreign)
            if new:
                self.files[key] = new
            if changed[key].kind == "meta":
                self.made.note(key, (new and new.data) or {})
            for listing in (old, new):
                if listing and listing.guid:
                    guids.setdefault(listing.guid, []).append(key)
        for guid, keys in guids.items():
            self._rank(guid, keys)
        if any(listing.kind != "scene" for listing in changed.values()):
            self.revision += 1
        for listener in self.listeners if changed else ():
            listener(changed)

    def _rank(self, guid: str, changed: list[str]) -> None:
        """Orders the files that share a GUID.

        The one in use stays first, or else the shortest path.
        """
        earlier = self._holders.pop(guid, [])
        used = self.in_use.pop(guid, earlier[0] if earlier else self.formerly_in_use(guid))
        known = (key for key in {*earlier, *changed} if key in self.files)
        holders = [key for key in known if self.files[key].guid == guid]
        if holders:
            self._holders[guid] = sorted(holders, key=lambda key: (key != used, len(key), key))
        if len(holders) > 1:
            self.in_use[guid] = self._holders[guid][0]

    def _look(self, key: str) -> Listing | None:
        """A file's listing, or None if it isn't to be listed. An unchanged file isn't read."""
        kind, known = self.project.kind_of(key), self.files.get(key)
        signature = atomic.signature(f"{self.project.root}{key}") if kind else None
        if signature is None or kind is None:
            return None
        described = f"{self.project.root}{key}"[: -len(SUFFIXES["meta"])]
        binary = atomic.signature(described) if kind == "meta" else None
        if known and (known.signature, known.binary) == (signature, binary):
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
                _read_scene_identity(path)
                if kind == "scene"
                else read_object(atomic.read(path)[0], key)
            )
        except (Refusal, OSError) as error:
            # Half-written, perhaps: instances keep their prefab until it can be read again.
            return (known or Listing(kind, None, path.stem, signature))._replace(
                signature=signature, unreadable=str(error)
            )
        guid, name = data.get("id"), data.get("name")
        return Listing(
            kind,
            guid if type(guid) is str and guid else None,
            name if type(name) is str and name else path.stem,
            signature,
            None if kind == "scene" else data,
            binary,
        )


def _read_scene_identity(path: ProjectPath) -> Json:
    """A scene's `id`. A scene may be large, so its start is tried first."""
    with open(path.file, "rb") as stream:
        leading = _LEADING_ID.match(stream.read(4096))
    return scene_identity(leading[0] if leading else atomic.read(path)[0], path.key)


def scene_identity(text: bytes, key: str) -> Json:
    """A scene's `id`, from its text or from a start of that which has it."""
    if leading := _LEADING_ID.match(text):
        with reading(leading[1], key):
            return {"id": decode(leading[1])}
    with reading(text, key):
        span = members(text).get("id")
        return {"id": decode(text[span.start : span.end])} if span else {}
