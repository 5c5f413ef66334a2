"""The animations of a model with no skin, as clips for an Animator on its prefab's root."""

from collections import Counter
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.exchange.keyframes import Link, Sheared, keys_of
from editor_backend.exchange.matching import match, numbered
from editor_backend.exchange.matrix_to_poses import node_fields, poses_of
from editor_backend.exchange.names import file_name
from editor_backend.exchange.plan import ImportPlan, guid_in
from editor_backend.exchange.records import digest
from editor_backend.exchange.rows import ImportedRow
from editor_backend.gltf.animation import Animation
from editor_backend.gltf.limits import MAX_KEYS
from editor_backend.jsontext.values import as_list, as_object, dig, encode
from editor_backend.mesh import Array
from editor_backend.scene.entity import ATTRIBUTES, PARENT


class Clip(NamedTuple):
    """`keys` go by a row and a field of its Transform."""

    name: str
    duration: float
    keys: dict[tuple[ImportedRow, str], list[Json]]


def clips_of(animations: list[Animation], rows: list[ImportedRow]) -> tuple[list[Clip], list[str]]:
    """The clips, and a warning for each motion that they can't hold."""
    clips, warnings, keys_left = [], [], MAX_KEYS
    nodes = {row: row.nodes() for row in rows}
    rest: dict[ImportedRow, Json] = {}
    names = (key.removesuffix("#1") for key in numbered(a.name for a in animations))
    for name, animation in zip(names, animations, strict=True):
        keys: dict[tuple[ImportedRow, str], list[Json]] = {}
        for row in rows:
            moving = [animation.channels.get(node.index, {}) for node in nodes[row]]
            keys_left -= sum(len(channel.times) for each in moving for channel in each.values())
            if not any(moving) or keys_left < 0:
                continue
            links = [
                Link(_rest(node.local) if "matrix" in node.json else node.json, channels)
                for node, channels in zip(nodes[row], moving, strict=True)
            ]
            if row.offset is not None:
                links.append(Link(_rest(row.offset), {}))
            try:
                *frames, rest[row] = row.poses()
                if frames:
                    raise Sheared
                keys |= {(row, field): each for field, each in keys_of(links).items()}
            except Sheared:
                text = (
                    f"The motion of {row.name!r} in {name!r} is left out: where it stands in the "
                    "prefab, it would shear. A copy of the model, imported anew, will have it."
                )
                warnings.append(coded("motion_left_out", text, name=row.name, clip=name))
        if keys_left < 0:
            text = f"The animation {name!r} is left out: the limit is {MAX_KEYS:,} keys."
            warnings.append(coded("too_many_keys", text, clip=name))
        elif keys:
            clips.append(Clip(name, round(animation.duration, 6), keys))
    # A field that no clip changes gets no track, and so stays free for edits and overrides.
    changed = {
        (row, field)
        for clip in clips
        for (row, field), keys_of_field in clip.keys.items()
        if len(keys_of_field) > 1 or abs(keys_of_field[0]["v"] - rest[row][field]) > 1e-5
    }
    _make_reachable(rows, {row for row, _ in changed})
    return [
        clip._replace(keys={at: each for at, each in clip.keys.items() if at in changed})
        for clip in clips
    ], warnings


def _rest(matrix: Array) -> Json:
    return node_fields(poses_of(matrix)[0])


def _make_reachable(rows: list[ImportedRow], targets: set[ImportedRow]) -> None:
    """A track finds its row by names, so none on the way to it may share one with a sibling."""
    on_the_way = targets.union(*(row.ancestors() for row in targets))
    holders = Counter((row.parent, row.name) for row in rows)
    for row in reversed(rows):
        name, number = row.name, 1
        if row in on_the_way and holders[row.parent, name] > 1:
            while holders[row.parent, row.name]:
                number += 1
                row.name = f"{name}__{number}"
            holders[row.parent, name] -= 1
            holders[row.parent, row.name] += 1


class ClipFiles:
    """`last` is what the last import recorded of its clips, and `record` is this one's."""

    def __init__(
        self, plan: ImportPlan, folder: str, owner: str, clips: list[Clip], last: Json
    ) -> None:
        self._plan, self._folder, self._owner, self._clips = plan, folder, owner, clips
        new = {
            c.name: {"name": c.name, "hash": _hash(c.duration, [*c.keys.values()])} for c in clips
        }
        old = {name: as_object(item) | {"name": name} for name, item in last.items()}
        pairs = match(new, old, (("name",), ("hash",)))
        self._last = {name: old[pairs[name]] if name in pairs else {} for name in new}
        self.record = {
            name: {"id": guid_in(self._last[name]), "hash": new[name]["hash"]} for name in new
        }

    def animator(self) -> Json:
        rows = [{"name": name, "clip": item["id"]} for name, item in self.record.items()]
        return {"clips": encode(rows).decode(), "clip": self._clips[0].name}

    def write(self, prefab: Json, made: dict[str, Json]) -> None:
        """The tracks go by the names in `prefab`, where the user may have changed some."""
        plan, stored = self._plan, {row.get("localId"): row for row in prefab["entities"]}
        for clip in self._clips:
            item, last = self.record[clip.name], self._last[clip.name]
            tracks = [
                {
                    "path": names,
                    "trait": "Transform",
                    "field": field,
                    "type": "number",
                    "keys": keys,
                }
                for (row, field), keys in clip.keys.items()
                if (names := _path_to(made[row.key]["localId"], stored))
            ]
            item["written"] = _hash(clip.duration, [track["keys"] for track in tracks])
            if path := plan.locate(last.get("id"), last.get("path")):
                data = plan.json(path)
                keys = [as_object(track).get("keys") for track in as_list(data.get("tracks"))]
                if _hash(data.get("duration"), keys) == last.get("written"):
                    data |= {"duration": clip.duration, "tracks": tracks}
                elif item["hash"] != last.get("hash"):
                    plan.kept_edits.append(f"the keys in {path}")
            else:
                folder, name = f"{self._folder}/animations", file_name(clip.name.replace(".", "_"))
                path = plan.claim(folder, name, ".anim.json", self._owner)
                data = {"id": item["id"], "name": clip.name, "duration": clip.duration}
                data |= {"frameRate": 60, "loop": True, "tracks": tracks}
            plan.put_json(path, data)
            item["path"] = path


def _hash(duration: object, keys: list[object]) -> str:
    """Is the same however an editor spells the numbers."""

    def numbers(key: object) -> list[object]:
        return [as_object(key).get(name) for name in ("t", "v", "inTangent", "outTangent")]

    values = [duration, *(n for track in keys for key in as_list(track) for n in numbers(key))]
    return digest(encode([float(v) if type(v) is int else v for v in values]))


def _path_to(local_id: object, rows: dict[object, Json]) -> str:
    """The names from below the root down to a row. Empty if the prefab no longer has it."""
    names: list[str] = []
    while local_id in rows and len(names) <= len(rows):
        names.append(str(dig(rows[local_id], ("traits", ATTRIBUTES, "name"))))
        local_id = dig(rows[local_id], PARENT)
    return "/".join(reversed(names[:-1]))
