"""Says in plain words what an edit did: "Moved Sofa, added Lamp and 3 more"."""

from itertools import islice

from editor_backend.jsontext.values import Pointer, differences
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.model import Patch, Scene

_NAMED = 2
_VERBS = {
    **dict.fromkeys(("x", "y", "z"), "moved"),
    **dict.fromkeys(("rx", "ry", "rz"), "turned"),
    **dict.fromkeys(("sx", "sy", "sz", "size"), "resized"),
    "color": "recoloured",
    "name": "renamed",
    "parentId": "reparented",
}


def summarise(scene: Scene, patch: Patch, file_name: str) -> str:
    """Call it before the patch is applied. Its cost doesn't grow with the patch."""
    phrases = [
        _phrase(scene.entities.get(key), new) for key, new in islice(patch.entities.items(), _NAMED)
    ]
    if not phrases and patch.header is not None:
        keys = list(dict.fromkeys(at[0] for at, _, _ in differences(scene.header, patch.header)))
        listed = ", ".join(key[:40] for key in keys[:3]) + ("…" if len(keys) > 3 else "")
        phrases = [f"changed {listed} of {file_name}"]
    more = len(patch.entities) - _NAMED
    text = ", ".join(phrases) + (f" and {more:,} more" if more > 0 else "")
    return text[:1].upper() + text[1:]


def _phrase(old: Entity | None, new: Entity | None) -> str:
    if old is None or new is None:
        return f"{'added' if new else 'removed'} {_name(new or old)}"
    if old.name != new.name:
        return f"renamed {_name(old)} to {_name(new)}"
    if old.parent != new.parent:
        return f"reparented {_name(new)}"
    verbs = {_verb(at, was, now) for at, was, now in differences(old.data, new.data)}
    if verbs > {"moved"} and verbs <= {"moved", "turned"}:
        verbs = {"moved"}
    return f"{verbs.pop() if len(verbs) == 1 else 'changed'} {_name(new)}"


def _verb(at: Pointer, was: object, now: object) -> str:
    # An instance's first override arrives as one nested object.
    whole = now if type(now) is dict else was
    while type(whole) is dict and whole:
        key = next(iter(whole))
        at, whole = (*at, key), whole[key]
    known = "Transform" in at or ATTRIBUTES in at or at[-1] in ("color", "size")
    return _VERBS.get(at[-1], "changed") if known else "changed"


def _name(entity: Entity | None) -> str:
    return (entity and entity.name[:80]) or "an unnamed entity"
