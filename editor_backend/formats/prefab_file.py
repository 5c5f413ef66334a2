"""A prefab's file: stored as rows, edited as a scene's entities are."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.formats.align import Alignment, align, read_entities
from editor_backend.formats.scene_file import SceneFile, Split, split
from editor_backend.formats.stored import OriginalFormatting, StoredFile
from editor_backend.jsontext.values import (
    Pointer,
    decode,
    dig,
    encode,
    place,
    reading,
    with_whole_numbers,
)
from editor_backend.scene.entity import (
    PARENT,
    Entity,
    canonical,
    in_file_order,
    make_entity,
    read_entity,
)
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.rows import entities_of_rows, rows_of_entities


class PrefabFile(StoredFile):
    """A prefab's bytes, and its rows as entities.

    A row's text depends on the rows that it names, so a patch works them all out again.
    """

    def __init__(self, header: Json, entities: list[Entity], rows: SceneFile) -> None:
        super().__init__("prefab", header, rows.layout, rows.formatting, rows.pieces)
        self._entities = entities
        self._rows = rows
        self._meant = rows_of_entities(header, entities)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self._entities)

    def patched(self, patch: Patch, before: Patch) -> "PrefabFile":
        header = self.header if patch.header is None else patch.header
        now = {entity.key: entity for entity in self._entities} | patch.entities
        entities = sorted(filter(None, now.values()), key=in_file_order)
        meant, stored = rows_of_entities(header, entities), {row.key: row for row in self._rows}
        changed: dict[int, Entity | None] = dict.fromkeys(stored.keys() - meant.keys())
        for entity in entities:
            key, old = entity.key, stored.get(entity.key)
            if not old or old.rank != entity.rank or encode(meant[key]) != encode(self._meant[key]):
                changed[key] = make_entity(key, entity.rank, meant[key])
        replaced = Patch({key: stored.get(key) for key in changed})
        self.learn_spellings(replaced.entities)
        stored_header = patch.header and {
            key: value
            for key, value in header.items()
            if key != "rootLocalId" or key in self._rows.header
        }
        return PrefabFile(
            header, entities, self._rows.patched(Patch(changed, stored_header), replaced)
        )

    def learn_spellings(self, rows: dict[int, Entity | None]) -> None:
        """Remembers how rows were written, where we would write them otherwise, for undo."""
        for key, row in rows.items():
            if row and row.text != self.layout.style.spell(self._meant[key], 2):
                self.formatting.entities.setdefault(key, {})[canonical(self._meant[key])] = row.text


def _parse(text: bytes, path: str) -> tuple[Split, Json, list[bytes]]:
    """The file's parts, and its header and entities as they are edited."""
    parts = split(text, path)
    with reading(b"", path):
        rows = [decode(read_entity(0, 0, text).text) for text in parts.texts]
    header = dict(parts.header)
    _make_whole(header, ("rootLocalId",))
    for row in rows:
        _make_whole(row, ("localId",))
        _make_whole(row, PARENT)
    if "rootLocalId" not in header:
        header = header | {"rootLocalId": rows[0].get("localId", 1) if rows else 1}
    return parts, header, [encode(data) for data in entities_of_rows(header, rows)]


def _make_whole(data: Json, pointer: Pointer) -> None:
    """Some programs write the id 1 as 1.0."""
    place(data, pointer, with_whole_numbers(dig(data, pointer)))


def _assemble(
    parts: Split, header: Json, entities: list[Entity], formatting: OriginalFormatting | None = None
) -> PrefabFile:
    rows = [read_entity(e.key, e.rank, text) for e, text in zip(entities, parts.texts, strict=True)]
    file = PrefabFile(header, entities, parts.assemble(rows, formatting))
    file.learn_spellings({row.key: row for row in rows})
    return file


def read_prefab_file(text: bytes, path: str) -> PrefabFile:
    parts, header, texts = _parse(text, path)
    return _assemble(parts, header, read_entities(texts))


def reread_prefab_file(
    text: bytes, path: str, earlier: StoredFile, *others: Scene
) -> tuple[PrefabFile, Alignment]:
    parts, header, texts = _parse(text, path)
    alignment = align(texts, list(earlier), *others)
    return _assemble(parts, header, alignment.entities, parts.inherited(earlier)), alignment


def reopen_prefab_file(
    text: bytes, path: str, keys: list[int], ranks: list[float], formatting: OriginalFormatting
) -> PrefabFile:
    parts, header, texts = _parse(text, path)
    entities = [read_entity(*row) for row in zip(keys, ranks, texts, strict=True)]
    return _assemble(parts, header, entities, formatting)
