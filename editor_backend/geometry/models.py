"""The project's model files, each read once for as long as it doesn't change."""

from collections.abc import Hashable
from threading import Lock
from typing import NamedTuple, Protocol

from editor_backend.errors import Refusal, brief, coded
from editor_backend.gltf.model import Model
from editor_backend.scene.library import SIDECAR, Library

_KEPT_BYTES = 512 << 20


class Files(Protocol):
    """A project's files, by paths such as `/models/sofa.glb`. Both may raise a Refusal."""

    def read(self, path: str) -> bytes: ...

    def stamp(self, path: str) -> Hashable:
        """Changes when the file does, and is None if there is none."""


def binary_path(library: Library, guid: object) -> str:
    """Of the model or image whose sidecar has this id."""
    asset = library.assets.get(guid) if type(guid) is str else None
    if asset is None or not asset.path.endswith(SIDECAR):
        text = f"No file has the GUID {brief(guid)}."
        raise Refusal("not_found", coded("file_of_guid_missing", text, guid=str(guid)))
    return asset.path.removesuffix(SIDECAR)


class _Read(NamedTuple):
    stamp: Hashable
    size: int
    outcome: Model | str


class Models:
    """One for a project. Any thread may use it."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._read: dict[str, _Read] = {}
        self._lock = Lock()

    def at(self, path: str, stamp: Hashable) -> Model | str:
        """The model, or what is wrong with it."""
        with self._lock:
            known = self._read.pop(path, None)
            if known is None or known.stamp != stamp:
                known = self._load(path, stamp)
                while self._read and sum(r.size for r in self._read.values()) > _KEPT_BYTES:
                    del self._read[next(iter(self._read))]
            self._read[path] = known
        return known.outcome

    def _load(self, path: str, stamp: Hashable) -> _Read:
        try:
            content = self.files.read(path)
            return _Read(stamp, len(content), Model(path, content, self.files.read))
        except Refusal as refusal:
            return _Read(stamp, 0, refusal.message)
