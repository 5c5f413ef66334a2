"""Where a light shines, and how a light that has a target is turned to face it.

Later engines aim a light at its `targetX`, `targetY` and `targetZ`, unless all three are 0.
Modoki 0.3.0 ignores them and goes by the light's rotation. So in a file that it may load, we
keep the rotation facing the target, and every engine lights the scene alike.
"""

import math
from collections.abc import Collection, Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import as_object, is_number
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.faults import Fault
from editor_backend.scene.ids import suits_old_engine
from editor_backend.scene.model import Patch
from editor_backend.scene.poses import TURN, changed_fields, local_for
from editor_backend.scene.reading.aimed_lights import may_be_aimed_below
from editor_backend.scene.transforms import Vector, drawn_pose, pose_of
from editor_backend.scene.view import MemberOf, Target, View

_TARGET = ("targetX", "targetY", "targetZ")
# About a fifth of a degree, so that angles rounded to a few decimals still count as aimed.
_AIMED_WITHIN = 3e-3


def direction_of(view: View, light: Target) -> Vector:
    """The direction, in the world, in which a spot or directional light shines."""
    return _toward_target(view, light) or _direction_by_rotation(view, light)


def keep_aimed(draft: Draft, inverse: Patch) -> None:
    """Turns the lights that an edit aimed, moved or carried along to face their targets.

    A light that the edit only turned loses its target instead, since the turn is what was meant.
    """
    if not suits_old_engine(draft.scene.header):
        return
    for light, old in list(_edited_lights(draft, inverse)):
        if not _misses_target(draft, light):
            continue
        now, before = draft.traits(light), draft.traits(old) if old else {}
        changed = changed_fields(pose_of(before), pose_of(now))
        if not (old and _target_of(before) == _target_of(now) and _link(old) == _link(light)):
            _face_target(draft, light)
        elif changed.keys() & TURN:
            draft.set_trait(light, "Light", dict.fromkeys(_TARGET, 0))
            draft.warn(f"{light.title} now shines the way it is turned, so its target is cleared.")
        elif changed or _was_carried(light, old):
            _face_target(draft, light)
    if moved := list(_moved_parents(draft, inverse)):
        for entity in draft.scene.top_down(may_be_aimed_below(draft, moved)):
            for light in _missing_their_targets(draft, [entity.key]):
                _face_target(draft, light)


def _moved_parents(draft: Draft, inverse: Patch) -> Iterator[Entity]:
    """The entities that an edit moved, and that have children."""
    for key, old in inverse.entities.items():
        new = draft.scene.entities.get(key)
        if not (old and new and any(draft.scene.child_keys(new))):
            continue
        if old.parent != new.parent or pose_of(draft.traits(old)) != pose_of(draft.traits(new)):
            yield new


def _edited_lights(draft: Draft, inverse: Patch) -> Iterator[tuple[Target, Target | None]]:
    """The entities that an edit changed and their aimed members, each with what it was."""
    for key, old in inverse.entities.items():
        if not (entity := draft.scene.entities.get(key)):
            continue
        yield entity, old
        if not entity.prefab or draft.partial_expansion(entity).shares_tree:
            continue
        if lights := [one for one in draft.members(entity) if _target_of(one.member.traits)]:
            were = {one.member.path: one for one in draft.members(old)} if old else {}
            yield from ((light, were.get(light.member.path)) for light in lights)


def _link(light: Target) -> object:
    return light.member.parent if isinstance(light, MemberOf) else light.parent


def _was_carried(light: Target, old: Target) -> bool:
    """Whether a member moved along with its instance, or with a member above it."""

    def poses_above(member: MemberOf) -> list[dict[str, float]]:
        above = [member.inside.root, *member.inside.lineage(member.member)[:-1]]
        return [pose_of(one.traits) for one in above]

    if isinstance(light, MemberOf) and isinstance(old, MemberOf):
        return poses_above(light) != poses_above(old)
    return False


def aim_all(draft: Draft) -> None:
    for light in list(_missing_their_targets(draft)):
        _face_target(draft, light)


def aim_faults(view: View, keys: Collection[int] | None = None) -> Iterator[Fault]:
    words = (
        "it isn't turned to face its target, which Modoki 0.3.0 ignores. "
        "Run `editor-backend upgrade` to mend that"
    )
    return (Fault.of(light, "needs_upgrade", words) for light in _missing_their_targets(view, keys))


def _missing_their_targets(view: View, keys: Collection[int] | None = None) -> Iterator[Target]:
    scene = view.scene
    if keys is None:
        keys = {*scene.with_trait("Light"), *scene.instance_keys()}
    for entity in scene.ordered(keys):
        yield from (light for light in view.with_members(entity) if _misses_target(view, light))


def _misses_target(view: View, light: Target) -> bool:
    if isinstance(light, Entity) and not (light.prefab or "Light" in light.trait_names):
        return False
    wanted = _toward_target(view, light) if suits_old_engine(view.scene.header) else None
    return bool(wanted and math.dist(wanted, _direction_by_rotation(view, light)) > _AIMED_WITHIN)


def _target_of(traits: Json) -> list[float] | None:
    values = as_object(traits.get("Light"))
    target = [values[name] if is_number(values.get(name)) else 0 for name in _TARGET]
    has_direction = values.get("lightType") not in ("ambient", "point")
    return target if has_direction and any(target) else None


def _toward_target(view: View, light: Target) -> Vector | None:
    target = _target_of(view.traits(light))
    if target is None:
        return None
    x, y, z = (to - at for to, at in zip(target, view.world(light)[3::4], strict=True))
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length) if 0 < length < math.inf else None


def _direction_by_rotation(view: View, light: Target) -> Vector:
    """The engine reads the world `rx` as a pitch and `ry` as a heading, and ignores `rz`.

    That is the light's own -Z only while one of the two is 0.
    """
    pose = drawn_pose(view.world(light)) if view.parent(light) else pose_of(view.traits(light))
    rx, ry = pose["rx"], pose["ry"]
    return -math.sin(ry) * math.cos(rx), math.sin(rx), -math.cos(ry) * math.cos(rx)


def _face_target(draft: Draft, light: Target) -> None:
    light = draft.current(light)
    x, y, z = direction_of(draft, light)
    # The engine gives a child a heading of at most a quarter turn, so +Z is reached by pitch.
    side = -1 if z > 0 else 1
    turn = {
        "rx": math.atan2(y, side * math.hypot(x, z)),
        "ry": math.atan2(-side * x, abs(z)),
        "rz": 0.0,
    }
    now = pose_of(draft.traits(light))
    try:
        local = local_for(draft.placed(draft.parent(light)), now, turn)
    except Refusal as refusal:
        draft.warn(f"{light.title} can't be turned to face its target. " + refusal.message)
        return
    rounded = {name: round(local[name], 6) for name in TURN}
    draft.set_trait(light, "Transform", changed_fields(now, rounded))
