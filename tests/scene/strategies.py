"""Random scenes and edits, and the pure plumbing to apply them."""

import json
from itertools import count

from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import read_scene_file
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.ops import apply_ops
from editor_backend.scene.library import Library, Prefab
from tests.support import as_text, cube, house, lamp_prefab

LIBRARY = Library({"p-lamp": Prefab("/lamp.prefab.json", lamp_prefab())})
NAMES = ["Level", "Kitchen", "Table", "Chair", "Sun", "Vase", "A", "B"]

names = st.sampled_from(NAMES)
numbers = st.sampled_from([0, 1, -2, 0.5, 1e-7, 1e9, 2.0])


def _op(op, **fields):
    return st.fixed_dictionaries({"op": st.just(op), **fields})


def _fields(*keys, values=numbers):
    return st.dictionaries(st.sampled_from(keys), values, min_size=1)


def _add(name, parent):
    traits = {"EntityAttributes": {"guid": f"g-{name.lower()}"}}
    return {"op": "addEntity", "name": name, "parent": parent, "traits": traits}


# These mint no GUID, so any two runs of them give the same bytes.
plain_ops = st.one_of(
    _op("setTrait", entity=names, trait=st.just("Transform"), fields=_fields("x", "y", "ry")),
    _op(
        "setTrait",
        entity=names,
        trait=st.just("Loot"),
        fields=_fields("k", "é", values=st.text(max_size=3) | st.booleans()),
    ),
    _op(
        "setTrait",
        entity=names,
        trait=st.just("EntityAttributes"),
        fields=_fields("name", values=names),
    ),
    _op("removeTrait", entity=names, trait=st.sampled_from(["Loot", "Light"])),
    st.builds(_add, names, st.none() | names),
    _op("removeEntity", entity=names),
    _op("reparentEntity", entity=names, parent=st.none() | names, keepWorld=st.booleans()),
)
all_ops = st.one_of(
    plain_ops,
    plain_ops,
    _op("duplicateEntity", entity=names, name=names),
    _op("instantiatePrefab", prefab=st.just("p-lamp"), name=names, parent=st.none() | names),
    _op(
        "addEntity",
        name=names,
        spec=st.just({"kind": "room", "polygon": [[0, 0], [1, 0], [0, 1]], "shareWalls": False}),
    ),
)


def numbered(document, guids=True):
    """The older kind of file: numeric ids and parents, and perhaps no GUIDs."""
    document = json.loads(json.dumps(document))
    ids = {
        e["traits"]["EntityAttributes"]["guid"]: n for n, e in enumerate(document["entities"], 1)
    }
    for entity in document["entities"]:
        attributes = entity["traits"]["EntityAttributes"]
        entity["id"] = ids[attributes["guid"] if guids else attributes.pop("guid")]
        attributes["parentId"] = ids.get(attributes.get("parentId"), 0)
    return document | {"version": 9}


def hand_formatted(document):
    lines = [json.dumps(entity, separators=(", ", " : ")) for entity in document["entities"]]
    body = "".join(f"{',' * bool(n)}{chr(10) * (n % 3)}  {line}" for n, line in enumerate(lines))
    return f'{{ "id" : "s-main", "scale": 1.50,\n  "entities" : [{body} ], "z": [ ] }}'.encode()


SPELLINGS = {
    "clean": as_text,
    "bom": lambda document: b"\xef\xbb\xbf" + as_text(document),
    "crlf": lambda document: as_text(document).replace(b"\n", b"\r\n"),
    "tabs": lambda document: json.dumps(document, indent="\t", ensure_ascii=False).encode(),
    "four spaces": lambda document: json.dumps(document, indent=4, ensure_ascii=False).encode(),
    "minified": lambda d: json.dumps(d, separators=(",", ":"), ensure_ascii=False).encode(),
    "one line": lambda document: json.dumps(document, ensure_ascii=False).encode(),
    "sorted keys": lambda d: json.dumps(d, indent=2, sort_keys=True, ensure_ascii=False).encode(),
    "escaped": lambda document: json.dumps(document, indent=2).encode(),
}

_HOUSE = house(title="Café 家")
_HOUSE["entities"].append(cube("Vase", x=1.0))
documents = st.sampled_from([_HOUSE, numbered(_HOUSE), numbered(_HOUSE, guids=False)])
files = st.builds(
    lambda spell, document: spell(document),
    st.sampled_from([*SPELLINGS.values(), hand_formatted]),
    documents,
)


def guids(prefix="new"):
    numbers = count()
    return lambda: f"{prefix}-{next(numbers)}"


def run(scene, ops, new_guid=None):
    """Applies a batch, and returns the patch that it made with its inverse."""
    with scene.transaction() as inverse:
        apply_ops(Draft(scene, LIBRARY, new_guid or guids()), ops)
    return scene.changes_since(inverse), inverse


def edited(text, ops, prefix="new"):
    """The file after those of the ops that are accepted."""
    file, new_guid = read_scene_file(text, "test"), guids(prefix)
    scene = file.scene()
    for op in ops:
        try:
            file = file.patched(*run(scene, [op], new_guid))
        except Refusal:
            continue
    return file.text()
