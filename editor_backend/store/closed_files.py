"""Files that aren't open, kept parsed so that each read doesn't parse them again."""

import asyncio
import time
from dataclasses import dataclass

from editor_backend.formats.codecs import StoredFile, read_file
from editor_backend.scene.model import Scene
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath

KEPT_FILES = 8
KEPT_ENTITIES = 250_000
# The coarsest timestamps of common file systems. A younger signature can hide a change.
SETTLED_NS = 2_000_000_000


@dataclass
class Loaded:
    """A parsed file. It is `settled` once it is old enough for its signature to be trusted."""

    file: StoredFile
    scene: Scene
    signature: object
    settled: bool = False


def load(path: ProjectPath) -> Loaded:
    text, signature = atomic.read(path)
    file = read_file(path.kind or "", text, path.key)
    return Loaded(file, file.scene(), signature)


class ClosedFiles:
    """A cache of the files that were read last."""

    def __init__(self) -> None:
        self._kept: dict[str, Loaded] = {}

    async def get(self, path: ProjectPath) -> Loaded:
        """The file as it is on disk now. It is parsed again only if it has changed."""
        loaded = self._kept.get(path.key)
        now, signature = time.time_ns(), atomic.signature(path.file)
        if loaded and not (signature and signature == loaded.signature):
            loaded = None
        if loaded and signature and not loaded.settled:
            if await asyncio.to_thread(atomic.signature_if_holds, path.file, loaded.file.pieces):
                loaded.settled = now - max(signature.changed, signature.modified) > SETTLED_NS
            else:
                loaded = None
        self.forget(path.key)
        self._kept[path.key] = loaded = loaded or await asyncio.to_thread(load, path)
        while len(self._kept) > 1 and (
            len(self._kept) > KEPT_FILES
            or sum(len(kept.scene.entities) for kept in self._kept.values()) > KEPT_ENTITIES
        ):
            del self._kept[next(iter(self._kept))]
        return loaded

    def forget(self, key: str) -> None:
        self._kept.pop(key, None)
