"""A scene file's exact bytes, split by entity so that a save splices only what changed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice
from typing import NamedTuple

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.formats.align import Alignment, align, clear_of_ids
from editor_backend.formats.stored import Layout, OriginalFormatting, StoredFile, frame_key
from editor_backend.jsontext.spans import members, rewrite
from editor_backend.jsontext.style import Style
from editor_backend.jsontext.surrogates import without_lone_surrogates
from editor_backend.jsontext.values import as_object, decode, read_object, reading
from editor_backend.scene.entity import Entity, canonical, in_file_order, joined, read_entity
from editor_backend.scene.model import Patch, Scene

BLOCK_ENTITIES = 256

_raw_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_GAP = re.compile(rb"[\s,]*")
_FIRST_KEY = re.compile(rb'\{(\s*)"(?:[^"\\]|\\.)*"(\s*:\s*)')
_PASCAL_TYPES = ("site", "building", "level", "wall", "slab", "zone", "item", "roof", "ceiling")


class Block(NamedTuple):
    """A run of entities, and their text with a separator before each. They point into it."""

    entities: list[Entity]
    text: bytes


class SceneFile(StoredFile):
    """A scene's bytes, in blocks of entities. A patched file shares its unchanged blocks."""

    def __init__(
        self, header: Json, layout: Layout, blocks: list[Block], formatting: OriginalFormatting
    ) -> None:
        cut = members(layout.frame)["entities"].start + 1
        body = [layout.empty]
        if blocks:
            separator = formatting.separators.get(blocks[0].entities[0].key, layout.separator)
            start = layout.opening + blocks[0].text[len(separator) :]
            body = [start, *(block.text for block in blocks[1:]), layout.closing]
        pieces = [layout.frame[:cut], *body, layout.frame[cut:]]
        super().__init__("scene", header, layout, formatting, pieces)
        self.blocks = blocks

    def __iter__(self) -> Iterator[Entity]:
        return (entity for block in self.blocks for entity in block.entities)

    def patched(self, patch: Patch, before: Patch) -> "SceneFile":
        firsts = [in_file_order(block.entities[0]) for block in self.blocks]
        gone: dict[int, set[int]] = {}
        come: dict[int, list[Entity]] = {}
        for key, new in patch.entities.items():
            if old := before.entities[key]:
                gone.setdefault(bisect_right(firsts, in_file_order(old)) - 1, set()).add(key)
            if new:
                come.setdefault(max(bisect_right(firsts, in_file_order(new)) - 1, 0), []).append(
                    new
                )

        blocks = self.blocks or [Block([], b"")]
        replaced = {
            entity.key: entity
            for index, keys in gone.items()
            for entity in blocks[index].entities
            if entity.key in keys
        }
        for entity in replaced.values():
            self.remember(entity)
        rewritten: list[Entity] = []
        runs = [[block] for block in blocks] if self.blocks else [[]]
        for index in gone.keys() | come.keys():
            keys = gone.get(index, set())
            kept = [entity for entity in blocks[index].entities if entity.key not in keys]
            spelled = [self._spelled(new, replaced.get(new.key)) for new in come.get(index, ())]
            runs[index] = self._blocks(sorted(kept + spelled, key=in_file_order))
            rewritten += (entity for block in runs[index] for entity in block.entities)

        header, layout = self.header, self.layout
        if patch.header is not None:
            self.formatting.frames[frame_key(header)] = layout.frame
            header = patch.header
            frame = self.formatting.frames.get(frame_key(header))
            layout = replace(layout, frame=frame or rewrite(layout.frame, header, layout.style))
        blocks = [block for run in runs for block in run]
        file = SceneFile(header, layout, blocks, self.formatting)
        file.rewritten = rewritten
        return file

    def remember(self, entity: Entity) -> None:
        data = entity.data
        if entity.text != self.layout.style.spell(data, 2):
            self.formatting.entities.setdefault(entity.key, {})[canonical(data)] = entity.text
        elif known := self.formatting.entities.get(entity.key):
            known.pop(canonical(data), None)

    def _spelled(self, entity: Entity, old: Entity | None) -> Entity:
        """The entity as this file would hold it. One that only gains an id keeps its layout."""
        data, known = entity.data, self.formatting.entities.get(entity.key)
        text = known and known.get(canonical(data))
        if not text and old and old.stored_id is None and entity.stored_id is not None:
            with_id = _with_leading_id(old.text, entity.stored_id)
            if "id" not in old.data and canonical(decode(with_id)) == canonical(data):
                text = with_id
        return entity.respelled(text or self.layout.style.spell(data, 2))

    def _blocks(self, entities: list[Entity]) -> list[Block]:
        """Joins entities into one block, or into several once they are too many for one."""
        size = BLOCK_ENTITIES if len(entities) > 2 * BLOCK_ENTITIES else len(entities) or 1
        runs = (entities[start : start + size] for start in range(0, len(entities), size))
        return [_block(run, self.layout, self.formatting) for run in runs]


def _with_leading_id(text: bytes, number: int) -> bytes:
    """An entity's text with an `id` before its first key, spaced as that key is."""
    first = _FIRST_KEY.match(text)
    if first is None:
        return b'{"id":%d}' % number
    lead, colon = first.groups()
    gap = lead or colon.partition(b":")[2]
    return b'{%b"id"%b%d,%b%b' % (lead, colon, number, gap, text[first.end(1) :])


def _block(run: list[Entity], layout: Layout, formatting: OriginalFormatting) -> Block:
    odd, usual = formatting.separators, layout.separator
    separators = [odd.get(entity.key, usual) for entity in run] if odd else [usual] * len(run)
    return Block(*joined(run, separators))


class Split(NamedTuple):
    """A file taken apart. `odd_separators` is by the position of the entity that follows."""

    header: Json
    layout: Layout
    items: Sequence[msgspec.Raw]
    odd_separators: dict[int, bytes]

    @property
    def texts(self) -> Iterator[bytes]:
        return map(bytes, self.items)

    def inherited(self, earlier: StoredFile) -> OriginalFormatting | None:
        """The earlier version's formatting, if the file's style is still the same."""
        restyled = self.layout.style != earlier.layout.style
        return None if restyled else msgspec.structs.replace(earlier.formatting, frames={})

    def assemble(
        self, entities: Iterable[Entity], formatting: OriginalFormatting | None = None
    ) -> SceneFile:
        """Builds the file from these parts and its entities.

        It takes a block at a time, so that a large file is never held in both forms.
        """
        formatting = msgspec.structs.replace(formatting or OriginalFormatting(), separators={})
        remaining, odd = iter(entities), self.odd_separators
        blocks: list[Block] = []
        while run := list(islice(remaining, BLOCK_ENTITIES)):
            placed = enumerate(run, len(blocks) * BLOCK_ENTITIES) if odd else ()
            formatting.separators.update(
                (entity.key, odd[at]) for at, entity in placed if at in odd
            )
            blocks.append(_block(run, self.layout, formatting))
        return SceneFile(self.header, self.layout, blocks, formatting)


def _gaps(text: bytes, position: int, items: list[msgspec.Raw]) -> tuple[list[bytes], int]:
    """What stands before each item, and where the last one ends."""
    gaps: list[bytes] = []
    while len(gaps) < len(items):
        gap = _GAP.match(text, position)[0]  # type: ignore[index]
        # Separators are nearly always alike, so whole runs are tried before single items.
        run = (
            items[len(gaps) : len(gaps) + BLOCK_ENTITIES] if len(gaps) % BLOCK_ENTITIES == 1 else []
        )
        if not (run and text.startswith(gap.join(run), position + len(gap))):
            run = [items[len(gaps)]]
        gaps += [gap] * len(run)
        position += len(gap) * len(run) + sum(map(len, run))
    return gaps, position


def is_pascal(document: Json) -> bool:
    """Whether it holds Pascal's nodes. Many other kinds of JSON have a `nodes` object too."""
    nodes = as_object(document.get("nodes")).values()
    return "entities" not in document and any(_is_pascal_node(as_object(node)) for node in nodes)


def _is_pascal_node(node: Json) -> bool:
    kind = node.get("type")
    return kind in _PASCAL_TYPES and (
        node.get("object") == "node" or str(node.get("id")).startswith(f"{kind}_")
    )


def not_imported(path: str) -> Refusal:
    """The refusal for a Pascal file that is given where a scene is wanted."""
    return Refusal(
        "wrong_kind",
        coded(
            "pascal_file",
            f"{path} is a Pascal file, not a scene. Import it: "
            "import-asset writes a scene beside it.",
            path=path,
        ),
    )


def split(text: bytes, path: str) -> Split:
    """Takes a scene's text apart into header, layout and the entities' undecoded texts."""
    masked = without_lone_surrogates(text)
    with reading(masked, path):
        span = members(text).get("entities")
        if span is None and is_pascal(read_object(text, path)):
            raise not_imported(path)
        if span is None or text[span.start] != ord("["):
            raise msgspec.ValidationError("a scene needs a list named entities")
        texts = _raw_items(memoryview(masked)[span.start : span.end])
    frame = text[: span.start] + b"[]" + text[span.end :]
    style = Style.of(text)
    layout = Layout(frame, style, style.line(2), style.comma(2), style.line(1))

    gaps, position = _gaps(masked, span.start + 1, texts)
    if masked is not text:
        ends = accumulate(len(gap) + len(item) for gap, item in zip(gaps, texts, strict=True))
        body = text[span.start + 1 :]
        texts = [
            msgspec.Raw(body[end - len(item) : end]) for end, item in zip(ends, texts, strict=True)
        ]
    rest = text[position : span.end - 1]
    if texts:
        separator = gaps[1] if len(gaps) > 1 else b"," + gaps[0] if gaps[0] else style.comma(2)
        layout = replace(layout, opening=gaps[0], separator=separator, closing=rest)
    else:
        layout = replace(layout, empty=rest)
    odd = {at: gap for at, gap in enumerate(gaps) if at and gap != layout.separator}
    return Split(read_object(frame, path), layout, texts, odd)


def read_scene_file(text: bytes, path: str) -> SceneFile:
    parts = split(text, path)
    with reading(b"", path):
        file = parts.assemble(read_entity(at, at, text) for at, text in enumerate(parts.texts, 1))
    entities = list(file)
    rekeyed = clear_of_ids(entities)
    return file if rekeyed is entities else parts.assemble(rekeyed)


def reread_scene_file(
    text: bytes, path: str, earlier: StoredFile, *others: Scene
) -> tuple[SceneFile, Alignment]:
    parts = split(text, path)
    with reading(b"", path):
        alignment = align(list(parts.texts), list(earlier), *others)
    return parts.assemble(alignment.entities, parts.inherited(earlier)), alignment


def reopen_scene_file(
    text: bytes, path: str, keys: list[int], ranks: list[float], formatting: OriginalFormatting
) -> SceneFile:
    parts = split(text, path)
    rows = zip(keys, ranks, parts.texts, strict=True)
    return parts.assemble((read_entity(*row) for row in rows), formatting)
