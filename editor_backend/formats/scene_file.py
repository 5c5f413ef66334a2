"""A scene file's exact bytes, split by entity so that a save splices only what changed."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec

from editor_backend.contract.base import Json
from editor_backend.formats.align import Alignment, align, number
from editor_backend.jsontext.spans import members, rewrite
from editor_backend.jsontext.style import Style
from editor_backend.jsontext.values import read_object, reading
from editor_backend.scene.entity import Entity, canonical, in_file_order
from editor_backend.scene.model import Patch, Scene

BLOCK_ENTITIES = 256

_raw_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_GAP = re.compile(rb"[\s,]*")


class Habits(msgspec.Struct):
    """How the file spelled things that it may hold again, so that undo gives back its bytes.

    Only what `Style` would spell differently is kept.
    """

    separators: dict[int, bytes] = {}
    entities: dict[int, dict[bytes, bytes]] = {}
    frames: dict[bytes, bytes] = {}


class Block(NamedTuple):
    """A run of entities, and their text with a separator before each."""

    entities: list[Entity]
    text: bytes


@dataclass(frozen=True)
class Layout:
    """`frame` is the file with `[]` for its entities. The rest is the white space inside that."""

    frame: bytes
    style: Style
    opening: bytes
    separator: bytes
    closing: bytes
    empty: bytes = b""


@dataclass(frozen=True, eq=False)
class SceneFile:
    """Immutable but for `habits`. A patched file shares its unchanged blocks."""

    header: Json
    layout: Layout
    blocks: list[Block]
    habits: Habits
    # The entities that the last patch brought in, as this file spells them.
    spelled: list[Entity] = field(default_factory=list)
    pieces: list[bytes] = field(init=False)
    _hashes: list[Any] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        layout = self.layout
        cut = members(layout.frame)["entities"].start + 1
        body = [layout.empty]
        if self.blocks:
            first = self.blocks[0]
            start = first.text[len(self._separator(first.entities[0])) :]
            body = [layout.opening + start, *(b.text for b in self.blocks[1:]), layout.closing]
        object.__setattr__(self, "pieces", [layout.frame[:cut], *body, layout.frame[cut:]])

    def __iter__(self) -> Iterator[Entity]:
        return (entity for block in self.blocks for entity in block.entities)

    def text(self) -> bytes:
        return b"".join(self.pieces)

    def holds(self, text: bytes) -> bool:
        offsets = accumulate(map(len, self.pieces), initial=0)
        return len(text) == sum(map(len, self.pieces)) and all(
            map(text.startswith, self.pieces, offsets)
        )

    def scene(self) -> Scene:
        return Scene(self.header, self)

    def sha256(self, earlier: "SceneFile | None" = None) -> str:
        """Given the file that this was patched from, it resumes after their common start."""
        if not self._hashes:
            hashes = []
            if earlier:
                for old, new, state in zip(
                    earlier.pieces, self.pieces, earlier._hashes, strict=False
                ):
                    if old != new:
                        break
                    hashes.append(state)
            for piece in self.pieces[len(hashes) :]:
                hashes.append(hashes[-1].copy() if hashes else hashlib.sha256())
                hashes[-1].update(piece)
            self._hashes[:] = hashes
        return str(self._hashes[-1].hexdigest())

    def patched(self, patch: Patch, before: Patch) -> "SceneFile":
        """`before` holds, for each key of `patch`, the entity that this file has (its inverse)."""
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
        for index, keys in gone.items():
            for entity in blocks[index].entities:
                if entity.key in keys:
                    self.remember(entity)
        all_spelled = []
        runs = [[block] for block in blocks] if self.blocks else [[]]
        for index in gone.keys() | come.keys():
            keys = gone.get(index, set())
            kept = [entity for entity in blocks[index].entities if entity.key not in keys]
            spelled = [self._spelled(entity) for entity in come.get(index, ())]
            all_spelled += spelled
            runs[index] = self._blocks(sorted(kept + spelled, key=in_file_order))

        header, layout = self.header, self.layout
        if patch.header is not None:
            self.habits.frames[_header_key(header)] = layout.frame
            header = patch.header
            frame = self.habits.frames.get(_header_key(header))
            layout = replace(layout, frame=frame or rewrite(layout.frame, header, layout.style))
        blocks = [block for run in runs for block in run]
        return SceneFile(header, layout, blocks, self.habits, all_spelled)

    def remember(self, entity: Entity) -> None:
        """Keeps an entity's spelling for when it comes back."""
        data = entity.data
        if entity.text != self.layout.style.spell(data, 2):
            self.habits.entities.setdefault(entity.key, {})[canonical(data)] = entity.text
        elif known := self.habits.entities.get(entity.key):
            known.pop(canonical(data), None)

    def _spelled(self, entity: Entity) -> Entity:
        data, known = entity.data, self.habits.entities.get(entity.key)
        text = known and known.get(canonical(data))
        return msgspec.structs.replace(entity, text=text or self.layout.style.spell(data, 2))

    def _separator(self, entity: Entity) -> bytes:
        return self.habits.separators.get(entity.key, self.layout.separator)

    def _blocks(self, entities: list[Entity]) -> list[Block]:
        return _blocks(entities, self.layout.separator, self.habits.separators)


def _header_key(header: Json) -> bytes:
    return msgspec.json.encode(header, order="sorted")


def _blocks(entities: list[Entity], usual: bytes, odd: dict[int, bytes]) -> list[Block]:
    size = BLOCK_ENTITIES if len(entities) > 2 * BLOCK_ENTITIES else len(entities) or 1
    blocks = []
    for start in range(0, len(entities), size):
        run = entities[start : start + size]
        if odd:
            text = b"".join([odd.get(entity.key, usual) + entity.text for entity in run])
        else:
            text = usual.join([b"", *(entity.text for entity in run)])
        blocks.append(Block(run, text))
    return blocks


class Split(NamedTuple):
    """A file taken apart. `odd_separators` is by the position of the entity that follows."""

    header: Json
    layout: Layout
    texts: list[bytes]
    odd_separators: dict[int, bytes]

    def assemble(self, entities: list[Entity], habits: Habits | None = None) -> SceneFile:
        habits = msgspec.structs.replace(habits or Habits(), separators={})
        habits.separators.update((entities[at].key, gap) for at, gap in self.odd_separators.items())
        blocks = _blocks(entities, self.layout.separator, habits.separators)
        return SceneFile(self.header, self.layout, blocks, habits)


def _gaps(text: bytes, position: int, items: list[bytes]) -> tuple[list[bytes], int]:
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


def split(text: bytes, path: str) -> Split:
    with reading(text, path):
        span = members(text).get("entities")
        if span is None or text[span.start] != ord("["):
            raise msgspec.ValidationError("a scene needs a list named entities")
        texts = [bytes(raw) for raw in _raw_items(memoryview(text)[span.start : span.end])]
    frame = text[: span.start] + b"[]" + text[span.end :]
    style = Style.of(text)
    layout = Layout(frame, style, style.line(2), style.comma(2), style.line(1))

    gaps, position = _gaps(text, span.start + 1, texts)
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
        return parts.assemble(number(parts.texts))


def reread_scene_file(
    text: bytes, path: str, earlier: SceneFile, *others: Scene
) -> tuple[SceneFile, Alignment]:
    """Reads a later version of a file, in which entities keep their keys. See `align`."""
    parts = split(text, path)
    with reading(b"", path):
        alignment = align(parts.texts, list(earlier), *others)
    restyled = parts.layout.style != earlier.layout.style
    file = parts.assemble(alignment.entities, None if restyled else earlier.habits)
    file.habits.frames = {}
    return file, alignment
