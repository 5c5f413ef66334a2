"""Relates a model's rows to those of its last import, so that each keeps its localId and parent."""

import re

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.matching import match, name_in
from editor_backend.exchange.rows import ROOT, ImportedRow, pose_clue, with_rare_shapes
from editor_backend.jsontext.values import as_list, as_object, dig
from editor_backend.mesh import Array
from editor_backend.scene.entity import PARENT
from editor_backend.scene.transforms import compose, pose_of

FRAME = "frame of "

# From the surest sign that two parts are the same to the weakest. A pose alone is never enough,
# since many models have all their parts at the origin.
_ROUNDS = (
    ("part",),
    ("kind", "name", "shape", "pose"),
    ("kind", "name", "shape", "pose", "key"),
    ("kind", "name", "shape"),
    ("kind", "shape", "pose"),
    ("kind", "name", "material", "pose"),
    ("kind", "name", "pose"),
    ("kind", "name", "material"),
    ("kind", "name"),
    ("kind", "mesh", "pose"),
    ("kind", "rareShape"),
)
# For a record that has only rows, when the model that they were made of is gone.
_ROUNDS_WITHOUT_SHAPES = ("key", "pose"), ("stem", "pose"), ("key",), ("pose", "order", "material")


def recognise(
    rows: list[ImportedRow], record: Json, clues: dict[str, Json], materials: Json
) -> None:
    """Sets each row's `last_key`, and keeps it under the parent that it had where that can be.

    `record` has the rows of the last import by their keys, and `clues` what is known of each.
    """
    if not record:
        return
    if clues:
        old = {key: each | {"key": key} for key, each in clues.items() if key in record}
        new = {row.key: row.clues | {"key": row.key} for row in rows[1:]}
        pairs = match(with_rare_shapes(new), with_rare_shapes(old), _ROUNDS)
    else:
        new = {
            row.key: row.clues | {"key": row.key, "stem": _stem(row.key), "order": row.order}
            for row in rows[1:]
            if row.clues["kind"] != "node"
        }
        pairs = match(new, _clues_of_rows(record, materials), _ROUNDS_WITHOUT_SHAPES)
    for row in rows:
        row.last_key = ROOT if row.key == ROOT else pairs.get(row.key)
    _keep_parents(rows, record)


def _stem(key: str) -> str:
    """A key without the numbers that tell namesakes apart."""
    return re.sub(r"(_+\d+)*(#\d+)?$", "", key)


def _clues_of_rows(record: Json, materials: Json) -> dict[str, Json]:
    names = {as_object(item).get("id"): name_in(key) for key, item in materials.items()}
    worlds: dict[object, Array] = {}
    clues = {}
    for key, row in record.items():
        traits = as_object(row.get("traits"))
        local = np.vstack([np.reshape(compose(pose_of(traits)), (3, 4)), (0, 0, 0, 1)])
        world = worlds[row["localId"]] = worlds.get(dig(row, PARENT), np.eye(4)) @ local
        if key != ROOT and not key.startswith(FRAME):
            clues[key] = {
                "key": key,
                "stem": _stem(key),
                "pose": pose_clue(world),
                "order": as_object(traits.get("EntityAttributes")).get("sortOrder"),
                "material": names.get(as_object(traits.get("Renderable3D")).get("material")),
            }
    return clues


def _keep_parents(rows: list[ImportedRow], record: Json) -> None:
    """Puts no empty node between a part and its parent.

    That would change the GUID that the part has in every instance, and the meaning of any override
    of its pose.
    """
    keys = {row["localId"]: key for key, row in record.items()}
    by_last_key: dict[str | None, ImportedRow] = {
        r.last_key: r for r in rows if r.last_key is not None
    }
    for row in rows[1:]:
        if row.last_key is None:
            continue
        outermost = record.get(FRAME + row.last_key, record[row.last_key])
        former, above = by_last_key.get(keys.get(dig(outermost, PARENT))), row.node
        if former is None or former is row.parent or above is None or "Bone" in row.traits:
            continue
        # The rows that the model now has between the two.
        between, parent = [], row.parent
        while parent and parent is not former:
            between.append(parent)
            parent = parent.parent
        if parent and not any(_can_hold_parts(other) for other in between):
            row.parent = former


def _can_hold_parts(row: ImportedRow) -> bool:
    """Whether it is a piece that isn't squashed flat."""
    return bool(row.piece and row.node and np.linalg.cond(row.node.world[:3, :3]) < 1e6)


def adopted(rows: list[ImportedRow], prefab: Json) -> Json:
    """Stands in for the record of a prefab that the engine imported: its rows, matched by name."""
    stored = [row for row in as_list(prefab.get("entities")) if "localId" in as_object(row)]
    root = next((row for row in stored if row["localId"] == prefab.get("rootLocalId")), None)
    record = {ROOT: root} if root else {}
    namesakes: dict[object, list[Json]] = {}
    for other in stored:
        if other is not root:
            namesakes.setdefault(str(other.get("name")), []).append(other)
    for row in rows[1:]:
        if row.piece:
            trait = "Renderable3D" if row.node or row.offset is not None else "SkinnedMeshRenderer"
        else:
            trait = "Bone" if row.traits else "no trait"
        others = namesakes.get(row.name, [])
        if twin := next((o for o in others if trait in as_object(o.get("traits"))), None):
            record[row.key] = twin
            others.remove(twin)
    for row in rows:
        row.last_key = row.key if row.key in record else None
    _keep_parents(rows, record)
    return record
