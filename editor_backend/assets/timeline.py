"""Timeline items: which are valid, and where a new one goes."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.jsontext.values import as_list, as_object, is_number


class _Track(NamedTuple):
    items: str
    time: str
    is_valid: Callable[[Json], object]
    shape: str


def _filled(value: Any) -> bool:
    return type(value) is str and bool(value.strip())


_TRACKS = {
    "animation": _Track(
        "clips",
        "start",
        lambda i: _filled(i.get("clip")),
        "{start, duration?, clip}, clip not empty",
    ),
    "signal": _Track(
        "markers", "t", lambda i: _filled(i.get("action")), "{t, action, params?}, action not empty"
    ),
    "audio": _Track(
        "cues",
        "t",
        lambda i: _filled(i.get("clip")),
        "{t, clip, bus?, volume?, pitch?}, clip not empty",
    ),
    "video": _Track(
        "clips",
        "start",
        lambda i: _filled(i.get("clip")),
        "{start, duration?, clip}, clip a video's GUID",
    ),
    "activation": _Track(
        "spans",
        "start",
        lambda i: is_number(i.get("end")) and i["end"] > i["start"],
        "{start, end}, end after start",
    ),
    "control": _Track(
        "clips",
        "start",
        lambda i: (
            _filled(i.get("prefab")) or any(i.get(k) is True for k in ("particle", "subdirector"))
        ),
        "{start, duration?} with prefab, particle:true or subdirector:true",
    ),
}


def items_of(track_type: Any) -> str | None:
    """The name of a track's list, or None for a type that we don't model."""
    return _TRACKS[track_type].items if type(track_type) is str and track_type in _TRACKS else None


def item_fault(track_type: str, item: Any) -> str | None:
    track, fields = _TRACKS[track_type], as_object(item)
    timed = is_number(fields.get(track.time)) and is_number(fields.get("duration", 0))
    if timed and track.is_valid(fields):
        return None
    text = (
        f"{brief(item)} is no valid {track_type} item. Give {track.shape}, with times in seconds."
    )
    return coded("wrong_timeline_item", text, type=track_type)


def time_of(item: Any, field: str) -> float:
    time = as_object(item).get(field)
    return float(time) if is_number(time) else 0  # type: ignore[arg-type]


def add_item(timeline: Json, track_type: str, target: str, item: Any, new_id: str) -> None:
    if fault := item_fault(track_type, item):
        raise Refusal("invalid_asset", fault)
    kind, tracks = _TRACKS[track_type], timeline.setdefault("tracks", [])
    for track in map(as_object, tracks):
        if track.get("type") == track_type and track.get("target", "") == target:
            break
    else:
        name = target or track_type.title()
        track = {"id": new_id, "name": name, "target": target, "muted": False, "type": track_type}
        tracks.append(track)
    items = track[kind.items] = as_list(track.get(kind.items))
    items.sort(key=lambda other: time_of(other, kind.time))
    items.insert(bisect_right(items, item[kind.time], key=lambda o: time_of(o, kind.time)), item)
