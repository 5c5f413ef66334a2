"""What imports record in their models' sidecars, and an index of the files that they made."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object, dig
from editor_backend.scene.entity import canonical
from editor_backend.scene.library import SIDECAR

# The engine keeps what holds only for one machine in a second sidecar.
LOCAL_SIDECAR = ".meta.local.json"
# The key, in a model's sidecar, of what the last import made.
RECORD = "editorImport"
# The ending of the copy that the engine loads in place of a model that it can't.
PLAIN_COPY = ".decoded.glb"


def digest(content: bytes, length: int = 12) -> str:
    return sha256(content).hexdigest()[:length]


def source_of(sidecar: str, data: Json) -> str:
    """The file that was imported: the one that the sidecar describes, or that one's original."""
    path, name = sidecar.removesuffix(SIDECAR), dig(data, (RECORD, "source"))
    is_copy = path.endswith(PLAIN_COPY) and type(name) is str and "/" not in name
    return f"{path.rpartition('/')[0]}/{name}" if is_copy else path


def content_of(item: Json) -> str:
    """Is equal for the records of two equal materials, or of two equal uses of an image."""
    parts = [item.get(key) for key in ("values", "hash", "settings")]
    return digest(canonical([*parts, item.get("tiling") or []]))


class Made(NamedTuple):
    """A material or an image, as the import of the model `source` recorded it."""

    source: str
    item: Json


class MadeFiles:
    """Finds the materials and images of all imports, by their GUID or by their `content_of`."""

    def __init__(self) -> None:
        self._by_clue: dict[str, dict[str, Made]] = {}
        self._clues_in: dict[str, set[str]] = {}

    def note(self, sidecar: str, data: Json) -> None:
        """Takes what a sidecar now holds in place of what it held."""
        for clue in self._clues_in.pop(sidecar, ()):
            del self._by_clue[clue][sidecar]
        for item in _items_in(data):
            for clue in (str(item.get("id")), content_of(item)):
                self._by_clue.setdefault(clue, {})[sidecar] = Made(source_of(sidecar, data), item)
                self._clues_in.setdefault(sidecar, set()).add(clue)

    def find(self, clue: str) -> list[Made]:
        """Any thread may ask."""
        return list(self._by_clue.get(clue, {}).values())


def _items_in(sidecar: Json) -> Iterator[Json]:
    for kind in ("materials", "textures"):
        yield from map(as_object, as_object(dig(sidecar, (RECORD, kind))).values())
