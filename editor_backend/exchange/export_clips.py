"""Reads the clips of an Animator, and finds what their tracks move."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import brief, coded
from editor_backend.exchange.export_curves import Curve
from editor_backend.exchange.export_values import number
from editor_backend.geometry.nodes import Place
from editor_backend.jsontext.values import as_list, as_object
from editor_backend.scene.schema.traits import IDENTITY_POSE
from editor_backend.scene.view import Target, View, identity

# By the name path of what is moved, and then by its Transform field.
Curves = dict[str, dict[str, Curve]]


@dataclass(frozen=True)
class AnimatorClip:
    name: str
    duration: float
    speed: float
    loops: bool
    curves: Curves


def _clip_rows(animator: Json) -> list[Json]:
    """The engine stores them as JSON in a string."""
    rows = animator.get("clips")
    if type(rows) is str:
        with suppress(msgspec.DecodeError, RecursionError):
            rows = msgspec.json.decode(rows)
    return [row for row in as_list(rows) if type(row) is dict]


def _read_tracks(clip: Json) -> tuple[Curves, list[str]]:
    """The curves of Transform fields, and the names of the other fields that it animates."""
    curves: Curves = {}
    others: dict[str, None] = {}
    for track in map(as_object, as_list(clip.get("tracks"))):
        trait, field = str(track.get("trait")), str(track.get("field"))
        if trait != "Transform" or field not in IDENTITY_POSE:
            others[f"{trait}.{field}"] = None
        elif curve := Curve.of(track):
            path = "/".join(filter(None, str(track.get("path") or "").split("/")))
            curves.setdefault(path, {})[field] = curve
    return curves, list(others)


class ClipFinder:
    """Reads each clip file once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._read: dict[str, tuple[Curves, list[str]]] = {}

    def clips(self, traits: Json) -> tuple[list[AnimatorClip], list[str]]:
        """The Animator's clips with the current one first, and what glTF can't hold of them."""
        animator, clips, lost = as_object(traits["Animator"]), [], []
        for row in _clip_rows(animator):
            name, guid = str(row.get("name") or "Clip"), str(row.get("clip"))
            if not (asset := self._view.library.assets.get(guid)):
                text = f"The clip '{name}' is missing: no file has the GUID {brief(guid)}."
                lost.append(coded("clip_missing", text, clip=name))
                continue
            if guid not in self._read:
                self._read[guid] = _read_tracks(asset.data)
            curves, others = self._read[guid]
            if others:
                text = (
                    f"The clip '{name}' is written without its tracks of {', '.join(others)}: "
                    "glTF animates only poses."
                )
                lost.append(coded("tracks_left_out", text, clip=name, fields=others))
            speed = number(row, "speed", number(animator, "speed", 1, -1e6), -1e6)
            loops = row["loop"] if type(row.get("loop")) is bool else animator.get("loop")
            duration = number(asset.data, "duration", 1, 1e-3, 1e9)
            clips.append(AnimatorClip(name, duration, speed, loops is not False, curves))
        clips.sort(key=lambda clip: clip.name != animator.get("clip"))
        return clips, lost

    def targets(self, owner: Target, traits: Json) -> dict[str, Place]:
        """What each name path of the owner's clips leads to, if anything."""
        children: dict[Place, dict[str, Target]] = {}

        def follow(path: str) -> Target | None:
            target = owner
            for name in filter(None, path.split("/")):
                if (place := identity(target)) not in children:
                    # Of siblings with one name, the engine finds the last.
                    children[place] = {child.name: child for child in self._view.children(target)}
                if name not in children[place]:
                    return None
                target = children[place][name]
            return target

        paths = {path for clip in self.clips(traits)[0] for path in clip.curves}
        return {path: identity(found) for path in paths if (found := follow(path))}
