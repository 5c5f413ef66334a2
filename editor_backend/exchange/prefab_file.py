"""An imported model's prefab: its rows, and how they go into the file of an earlier import."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.plan import with_edits
from editor_backend.exchange.poses import Pose, poses_of
from editor_backend.gltf.materials import Material
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Node, Piece, primitives_of
from editor_backend.jsontext.values import as_list, as_object, dig, place
from editor_backend.mesh import Array
from editor_backend.scene.entity import ATTRIBUTES, PARENT

ROOT = ""


class Row(NamedTuple):
    """`key` tells it from the others from one import to the next. `parent` is a key."""

    key: str
    parent: str | None
    name: str
    traits: Json
    order: int = 0


def _placed(row: Row, matrix: Array) -> Iterator[Row]:
    """A Transform can't shear, but one inside another can."""
    *outer, pose = poses_of(matrix)
    for frame in outer:
        key = f"frame of {row.key}"
        yield Row(key, row.parent, f"{row.name}_frame", {"Transform": _tidied(frame)}, row.order)
        row = row._replace(parent=key)
    yield row._replace(traits={"Transform": _tidied(pose), **row.traits})


def _tidied(pose: Pose) -> Pose:
    """A model holds 32-bit numbers, whose last digits are noise."""
    return {
        name: 0 if abs(value) < 1e-7 and name[0] != "s" else float(f"{value:.8g}")
        for name, value in pose.items()
    }


def piece_rows(
    model: Model, mesh: Callable[[Piece], str], material: Callable[[Material], str]
) -> Iterator[Row]:
    # For each node, the row that what is below it goes under, and that row's world matrix.
    homes: dict[Node | None, tuple[str, Array]] = {None: (ROOT, np.eye(4))}
    for node in model.nodes:
        parent, frame = homes[node] = homes[node.parent]
        for piece in node.pieces:
            drawn = {"mesh": mesh(piece), "material": material(model.materials[piece])}
            traits = {"Renderable3D": drawn | {"isVisible": True}}
            for copy, world in enumerate(places := model.placements[piece]):
                row = Row(f"{piece.name}#{copy}", parent, piece.name, traits, piece.number)
                yield from _placed(row, np.linalg.solve(frame, world))
            is_whole = len(places) == len(primitives_of(model.gltf, node)) == 1
            if is_whole and np.linalg.cond(places[0][:3, :3]) < 1e6:
                homes[node] = row.key, places[0]


def skinned_rows(model: Model, material: Callable[[Material], str]) -> Iterator[Row]:
    joints = {joint for skin in model.gltf.all("skins") for joint in skin["joints"]}
    homes: dict[Node | None, str] = {None: ROOT}
    for number, node in enumerate(model.nodes):
        parent = homes[node] = homes[node.parent]
        if node.pieces:
            name, used = node.label or node.pieces[0].name, map(model.materials.get, node.pieces)
            materials = {item.name: material(item) for item in used if item}
            renderer = {"SkinnedMeshRenderer": {"node": name, "materials": materials}}
            yield from _placed(Row(f"skin {node.pieces[0].name}", ROOT, name, renderer), np.eye(4))
        if node.index in joints and node.name:
            key = homes[node] = f"bone {node.name}"
            traits = {"Transform": _tidied(poses_of(node.local)[0]), "Bone": {"name": node.name}}
            yield Row(key, parent, node.name, traits, number)


def _adopted(rows: list[Row], prefab: Json) -> Json:
    """A record for a prefab that the engine imported: only the poses count as ours."""
    record = {}
    stored = [as_object(row) for row in as_list(prefab.get("entities"))]
    for row in rows:
        for other in stored:
            traits = as_object(other.get("traits"))
            is_root = other.get("localId") == prefab.get("rootLocalId")
            is_twin = other.get("name") == row.name and traits.keys() >= row.traits.keys()
            if is_root if row.key == ROOT else is_twin and not is_root:
                record[row.key] = {"localId": other.get("localId"), "adopted": True}
                stored.remove(other)
                break
    return record


def write_rows(rows: list[Row], prefab: Json, record: Json) -> Json:
    """Brings `prefab` up to date, keeping its localIds and the user's edits. Returns its record."""
    earlier = as_object(record.get("rows")) or _adopted(rows, prefab)
    stored = {row.get("localId"): row for row in map(as_object, as_list(prefab.get("entities")))}
    counters = (prefab.get("nextLocalId"), record.get("nextLocalId"))
    used = (*(n + 1 for n in stored if type(n) is int), *(n for n in counters if type(n) is int))
    next_id, made = max(used, default=1), dict[str, Json]()
    for row in rows:
        base = as_object(earlier.get(row.key))
        local_id = base.get("localId", next_id)
        next_id += "localId" not in base
        parent = 0 if row.parent is None else made[row.parent]["localId"]
        attributes = {
            "name": row.name,
            "isActive": True,
            "sortOrder": row.order,
            "parentId": parent,
        }
        attributes |= {"layer": "3d" if "Renderable3D" in row.traits else "", "guid": ""}
        new = {
            "localId": local_id,
            "name": row.name,
            "traits": row.traits | {ATTRIBUTES: attributes},
        }
        made[row.key] = new
        if base.get("adopted"):
            poses = {"Transform": dig(stored[local_id], ("traits", "Transform"))}
            base = new | {
                "traits": row.traits | {ATTRIBUTES: attributes} | (poses if parent else {})
            }
        if local_id in stored:
            stored[local_id] = with_edits(base, stored[local_id], new)
        elif not base and (row.parent is None or parent in stored):
            stored[local_id] = new

    root = made[ROOT]["localId"]
    gone = [as_object(earlier[key]).get("localId") for key in earlier.keys() - made.keys()]
    prefab["entities"] = [row for local_id, row in stored.items() if local_id not in gone]
    for kept in prefab["entities"]:
        if dig(kept, PARENT) in gone:
            place(kept, PARENT, root)
    prefab["rootLocalId"] = root
    if "nextLocalId" in prefab:
        prefab["nextLocalId"] = next_id
    return {"nextLocalId": next_id, "rows": made}
