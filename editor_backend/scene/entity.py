"""One entity: its JSON text, and the few facts that the indexes need from it."""

from array import array
from functools import lru_cache
from itertools import accumulate, chain
from operator import attrgetter
from sys import intern
from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.style import Style
from editor_backend.jsontext.values import (
    ABSENT,
    MAX_DEPTH,
    Pointer,
    as_object,
    check_depth,
    collect_strings,
    decode,
    dig,
    encode,
    same,
)

ATTRIBUTES = "EntityAttributes"
PARENT = ("traits", ATTRIBUTES, "parentId")
GUID = ("traits", ATTRIBUTES, "guid")
NO_PARENT = (ABSENT, "", 0)

# A parent is named by GUID, or in older files by numeric id. "" is the root.
Link = str | int

_CANONICAL = Style()
# The key under which an imported entity, or a scene's header, keeps what Pascal's file said of it.
PASCAL_ORIGIN = "pascal"
# Any other key may hold references. The ids in Pascal's node are only a record of the file.
_USUAL_KEYS = frozenset(("id", "name", "traits", PASCAL_ORIGIN))


class TextRun(msgspec.Struct, frozen=True, gc=False):
    """Part of a file's text, and the offsets at which each entity in it starts and ends."""

    text: bytes
    bounds: "array[int]"


class Entity(msgspec.Struct, frozen=True, gc=False):
    """One entity, immutable and held as JSON text. Text is small, and decoding it makes a copy.

    `key` is its identity while the scene is loaded, and `rank` its place in the file. A stored
    entity is number `at` in a run of its file's text, so that no text is held twice. `mentions` has
    the strings in it that may be GUIDs.
    """

    key: int
    rank: float
    source: bytes | TextRun
    guid: str
    name: str
    parent: Link
    stored_id: int | None
    prefab: str
    trait_names: tuple[str, ...]
    mentions: tuple[str, ...]
    at: int = 0

    @property
    def text(self) -> bytes:
        if isinstance(source := self.source, bytes):
            return source
        return source.text[source.bounds[2 * self.at] : source.bounds[2 * self.at + 1]]

    @property
    def id(self) -> int:
        """The numeric id that replies give: the file's, or the key if the file has none."""
        return self.key if self.stored_id is None else self.stored_id

    @property
    def data(self) -> Json:
        """Its JSON, decoded anew each time, so the caller may change it."""
        data: Json = decode(self.text)
        return data

    @property
    def guid_pointer(self) -> Pointer:
        """Where in its JSON the GUID belongs. An instance has it at the top."""
        return ("guid",) if self.prefab else GUID

    @property
    def title(self) -> str:
        """How messages name it."""
        return f"'{self.name[:80]}' ({self.guid[:80] or f'id {self.id}'})"

    def named(self) -> Json:
        """How replies name it: by id, GUID and name."""
        return {"id": self.id, "guid": self.guid or None, "name": self.name}

    def with_data(self, data: Json) -> "Entity":
        return make_entity(self.key, self.rank, data)

    def respelled(self, text: bytes) -> "Entity":
        """The same entity with another text, which must give the indexes the same facts."""
        return msgspec.structs.replace(self, source=text, at=0)

    def detached(self) -> "Entity":
        """The same entity with a text of its own, so that keeping it doesn't keep its whole run."""
        return self if isinstance(self.source, bytes) else self.respelled(self.text)

    def placed(self, key: int, rank: float) -> "Entity":
        """The same entity under another key and rank."""
        if key == self.key and rank == self.rank:
            return self
        return msgspec.structs.replace(self, key=key, rank=rank)


in_file_order = attrgetter("rank", "key")


def joined(entities: list[Entity], separators: list[bytes]) -> tuple[list[Entity], bytes]:
    """Joins the entities' texts, each after its separator.

    Returns the same entities as parts of the joined text, and that text.
    """
    texts = [entity.text for entity in entities]
    pieces = list(chain.from_iterable(zip(separators, texts, strict=True)))
    run = TextRun(b"".join(pieces), array("I", accumulate(map(len, pieces))))
    replace = msgspec.structs.replace
    return [replace(entity, source=run, at=at) for at, entity in enumerate(entities)], run.text


def read_entity(key: int, rank: float, text: bytes) -> Entity:
    """Makes an entity from its JSON text."""
    data = decode(text)
    if type(data) is not dict:
        raise msgspec.ValidationError(f"entities holds {text[:40].decode(errors='replace')}")
    return _describe(key, rank, text, data)


def make_entity(key: int, rank: float, data: Json) -> Entity:
    """Makes an entity from decoded JSON."""
    text = encode(data)
    if len(text) > MAX_DEPTH * 2 - 4:
        # An entity stands two levels into its file, which has to stay readable.
        check_depth(text, "The edited entity", MAX_DEPTH - 2)
    return _describe(key, rank, text, data)


def instance_name(entry: Json) -> str | None:
    """A prefab instance's name. The engine reads it among the root's edits, so those come first."""
    root = str(as_object(dig(entry, ("traits", "PrefabInstance"))).get("localId"))
    for edits in (("members", "/", "traits"), ("overrides", root)):
        if type(name := dig(entry, (*edits, ATTRIBUTES, "name"))) is str:
            return name
    return name if type(name := entry.get("name")) is str else None


def _describe(key: int, rank: float, text: bytes, data: Json) -> Entity:
    """Makes an entity, reading from its JSON the facts that the indexes need."""
    traits = as_object(data.get("traits"))
    attributes = as_object(traits.get(ATTRIBUTES))
    guid, name = attributes.get("guid"), attributes.get("name")
    parent, stored_id, prefab = attributes.get("parentId"), data.get("id"), data.get("prefab")

    mentions: set[str] = set()
    for trait, fields in traits.items():
        if trait != "Transform" and trait != ATTRIBUTES:
            collect_strings(fields, mentions)
    if not data.keys() <= _USUAL_KEYS:
        collect_strings([v for name, v in data.items() if name not in _USUAL_KEYS], mentions)
    if type(prefab) is str and prefab:
        guid, name = data.get("guid") or guid, instance_name(data)
    else:
        prefab, guid = "", guid or data.get("guid")
    if type(name) is not str:
        name = data.get("name")

    return lean_entity(
        key,
        rank,
        text,
        guid if type(guid) is str else "",
        name if type(name) is str else "",
        parent if parent and (type(parent) is str or type(parent) is int) else "",
        stored_id if type(stored_id) is int else None,
        prefab,
        tuple(traits),
        tuple(mentions),
    )


def lean_entity(
    key: int,
    rank: float,
    text: bytes,
    guid: str,
    name: str,
    parent: Link,
    stored_id: int | None,
    prefab: str,
    trait_names: tuple[str, ...],
    mentions: tuple[str, ...],
) -> Entity:
    """Makes an entity that shares its strings and numbers with equal ones, to save memory."""
    return Entity(
        key,
        key if rank == key else rank,
        text,
        guid,
        name,
        intern(parent) if type(parent) is str else parent,
        key if stored_id == key else stored_id,
        prefab and intern(prefab),
        _shared(trait_names),
        _shared(mentions),
    )


@lru_cache(maxsize=4096)
def _shared(strings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(intern, strings))


def canonical(data: Any) -> bytes:
    """A text that is equal for values which differ only in white space and spelling."""
    return _CANONICAL.spell(data)


def same_entity(a: Entity | None, b: Entity | None) -> bool:
    """Whether two entities have the same content and the same place in the file."""
    if a is None or b is None:
        return a is b
    if a.rank != b.rank:
        return False
    if (one := a.text) == (other := b.text):
        return True
    first, second = decode(one), decode(other)
    return first == second and (
        encode(first) == encode(second) or canonical(first) == canonical(second)
    )


def same_data(a: Entity | None, b: Entity | None) -> bool:
    """Whether two entities have the same content, whatever their places and the order of keys."""
    return same_entity(a, b) or bool(a and b and same(a.data, b.data))
