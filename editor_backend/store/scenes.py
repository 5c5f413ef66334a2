"""Scenes that aren't open, kept parsed so that the file route doesn't reread them."""

import asyncio
import time
from dataclasses import dataclass

from editor_backend.formats.scene_file import SceneFile, read_scene_file
from editor_backend.scene.model import Scene
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath

KEPT_SCENES = 8
KEPT_ENTITIES = 250_000
# The coarsest timestamps of common file systems. A younger signature can hide a change.
SETTLED_NS = 2_000_000_000


@dataclass
class Loaded:
    file: SceneFile
    scene: Scene
    signature: atomic.Signature | None
    settled: bool = False


def load_scene(path: ProjectPath) -> Loaded:
    text, signature = atomic.read(path)
    file = read_scene_file(text, path.key)
    return Loaded(file, file.scene(), signature)


class SceneCache:
    def __init__(self) -> None:
        self._kept: dict[str, Loaded] = {}

    async def get(self, path: ProjectPath, *, to_write: bool = False) -> Loaded:
        """A write compares content anyway, so `to_write` lets the signature do."""
        loaded = self._kept.get(path.key)
        now, signature = time.time_ns(), atomic.signature(path.file)
        if loaded and not (signature and signature == loaded.signature):
            loaded = None
        if loaded and signature and not (loaded.settled or to_write):
            if await asyncio.to_thread(atomic.holding, path.file, loaded.file.pieces):
                loaded.settled = now - max(signature.changed, signature.modified) > SETTLED_NS
            else:
                loaded = None
        self.forget(path.key)
        self._kept[path.key] = loaded = loaded or await asyncio.to_thread(load_scene, path)
        while len(self._kept) > 1 and (
            len(self._kept) > KEPT_SCENES
            or sum(len(kept.scene.entities) for kept in self._kept.values()) > KEPT_ENTITIES
        ):
            del self._kept[next(iter(self._kept))]
        return loaded

    def forget(self, key: str) -> None:
        self._kept.pop(key, None)
