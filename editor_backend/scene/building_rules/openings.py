"""Keeps doors, windows and what hangs on a wall where they are, while walls change under them."""

import math
from collections.abc import Iterable, Iterator

from editor_backend.scene import transforms
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.elements.openings import Opening, free_places, place_of
from editor_backend.scene.building.elements.wall import centre_line, half_thickness, wall_matrix
from editor_backend.scene.building.enclosure import line_of, on_one_floor
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR, Line, Point, box_of
from editor_backend.scene.building_rules.change import BuildingChange, OpeningSpot, rounded
from editor_backend.scene.building_rules.edges import are_parallel, on_one_line
from editor_backend.scene.drafting.draft import Draft

# In this order, reversing the tuple swaps left and right.
SIDE_FINISHES = ("leftColor", "leftMaterial", "rightMaterial", "rightColor")
_OTHER_WAY = {"start": "end", "end": "start", "left": "right", "right": "left"}


def openings_in(around: Neighbourhood, wall: Element) -> list[Element]:
    return [child for child in around.children(wall.entity) if isinstance(child.kind, Opening)]


def _opening_at(around: Neighbourhood, key: int) -> Element | None:
    return next((e for e in around.elements(key) if isinstance(e.kind, Opening)), None)


def spot_of(opening: Element, wall: Element) -> Line:
    """A line of the Level that starts at its centre, and runs the way its wall does."""
    return wall.frame.line(_spot_in(wall, place_of(opening, wall)))


def _spot_in(wall: Element, at: float) -> Line:
    """Like `spot_of` for any place along a wall, but in the wall's own space."""
    return centre_line(wall).tangent(at).stretch((at, at + 1))


def slide_clear(
    draft: Draft, around: Neighbourhood, opening: Element, wall: Element
) -> float | None:
    """Puts it at the nearest free place in its wall, and returns that, if there is one."""
    at = place_of(opening, wall)
    places = (min(max(at, low), high) for low, high in free_places(opening, wall, around))
    if (to := min(places, key=lambda to: abs(to - at), default=None)) is not None:
        draft.set_trait(draft.current(opening.entity), opening.kind.name, {"at": rounded(to)})
    return to


def shift_along(was: Line, now: Line) -> float:
    """How much farther from its start something is, once a wall has gone from `was` to `now`.

    It goes along with a wall that is moved whole or turned, and stays when ends are moved.
    """
    if not are_parallel(was, now) or math.isclose(was.length, now.length, abs_tol=1e-7):
        return 0
    low, high = sorted(now.locate(end)[0] for end in (was.start, was.end))
    return now.locate(was.start)[0] if low < now.length and high > 0 else 0


def _facing_as(was: Line, now: Line) -> Line:
    """`now`, with its ends swapped back if it was only turned round."""
    is_turned_round = are_parallel(was, now) and was.cosine(now) < 0
    return Line(now.end, now.start) if is_turned_round else now


def carried_spot(spot: Line, was: Line, now: Line) -> Line:
    now = _facing_as(was, now)
    shift, places = shift_along(was, now), map(was.locate, (spot.start, spot.end))
    return Line(*(now.point(u + shift, v) for u, v in places))


def remember_spots(change: BuildingChange, wall: Element, to: Line | None = None) -> None:
    """Notes where a wall's openings belong, for `find_walls`. Call it before changing the wall.

    They stay where they are, unless they are carried along with the wall `to` another line.
    """
    for opening in openings_in(change.now, wall):
        spot = change.spots.setdefault(opening.key, OpeningSpot(wall, (spot_of(opening, wall),)))
        if to:
            moved = carried_spot(spot.lines[0], line_of(wall), to)
            change.spots[opening.key] = OpeningSpot(wall, (moved,))


def stay_in_place(change: BuildingChange) -> None:
    """Keeps openings in place where the change set their wall's ends, or gave them a new wall."""
    for old, new in list(change.changed("Wall", "start", "end", "curve")):
        if old and new and (old["start"], old["end"]) == (new["end"], new["start"]):
            new = _turn_round(change, old, new)
        if old and new and any(old[name] != new[name] for name in ("start", "end", "curve")):
            _stay_in_wall(change, old, new)
        if new:
            _offer_to_stray_openings(change, new)
    for key in change.touched():
        if (mount := change.given.element(key, "WallMount")) and _has_posed(change, mount):
            _mount_as_made(change, mount)
        before, opening = _opening_at(change.then, key), _opening_at(change.given, key)
        if not opening:
            continue
        if not before or before.values.get("at") != opening.values.get("at"):
            _put_as_made(change, opening)
            continue
        was, wall = change.then.host(before), change.now.host(opening)
        if change.merging or not (was and wall and was.key != wall.key):
            continue
        if on_one_floor(was, wall) and _holds(wall, opening, spot := spot_of(before, was)):
            _put(change, opening, wall, spot)


def _turn_round(change: BuildingChange, old: Element, new: Element) -> Element | None:
    """A wall whose ends are swapped keeps its bulge and its finishes where they were."""
    if change.has_overlooked(new, *SIDE_FINISHES):
        swapped = dict(
            zip(SIDE_FINISHES, map(old.values.get, reversed(SIDE_FINISHES)), strict=True)
        )
        if fields := {name: to for name, to in swapped.items() if to != old.values.get(name)}:
            change.set(new, fields)
    if old["curve"] and change.has_overlooked(new, "curve"):
        change.set(new, {"curve": -old["curve"]})
    return change.current(new)


def _is_same_arc(old: Element, new: Element) -> bool:
    """Whether a wall only had its ends swapped, and still bulges the same way."""
    return (old["start"], old["end"], old["curve"]) == (new["end"], new["start"], -new["curve"])


def _reshaped_host(change: BuildingChange, element: Element) -> tuple[Element, Element] | None:
    """Its wall as it was where the element was placed, and as it is, if the ends differ."""
    if not change.as_made or not (wall := change.now.host(element)):
        return None
    placed = change.as_made.element(element.key, element.kind.name)
    was = change.as_made.host(placed) if placed else None
    if was and was.key == wall.key and any(was[name] != wall[name] for name in ("start", "end")):
        return was, wall
    return None


def _put_as_made(change: BuildingChange, opening: Element) -> None:
    """A merged `at` is measured along the wall as its author had that."""
    if "at" in opening.values and (hosts := _reshaped_host(change, opening)):
        was, wall = hosts
        if not (was["curve"] or wall["curve"]):
            spot = wall.frame.line(_spot_in(was, opening["at"]))
            spot = carried_spot(spot, wall.frame.line(was.line), line_of(wall))
            _put(change, opening, wall, spot)
            change.spots[opening.key] = OpeningSpot(wall, (spot,))


def _mount_as_made(change: BuildingChange, mount: Element) -> None:
    if hosts := _reshaped_host(change, mount):
        _carry_mount(change.draft, mount, *hosts)


def _stay_in_wall(change: BuildingChange, old: Element, new: Element) -> None:
    move_mounts(change, old, new)
    is_curved = old["curve"] or new["curve"]
    if is_curved and not _is_same_arc(old, new):
        return
    was = new.frame.line(old.line)
    for opening in openings_in(change.now, new):
        before = _opening_at(change.then, opening.key)
        is_kept = before and before.entity.parent == opening.entity.parent
        if is_kept and change.has_overlooked(opening, "at"):
            spot = new.frame.line(_spot_in(old, place_of(opening, old)))
            if "at" in opening.values or on_one_line(was, line_of(new)):
                _put(change, opening, new, carried_spot(spot, was, line_of(new)))
    remember_spots(change, new)


def _offer_to_stray_openings(change: BuildingChange, wall: Element) -> None:
    """An opening that lies beyond the end of its own wall may be in this one."""
    if not change.now.has_openings(wall.level):
        return
    for other in change.now.near(wall, "Wall"):
        for opening in openings_in(change.now, other):
            spot = spot_of(opening, other)
            if not _holds(other, opening, spot) and _holds(wall, opening, spot):
                remember_spots(change, other)


def move_mounts(change: BuildingChange, old: Element, new: Element) -> None:
    """What is mounted on a wall keeps its place on it, as an opening does."""
    for child in change.now.children(new.entity):
        if child.kind.name == "WallMount" and not _has_posed(change, child):
            _carry_mount(change.draft, child, old, new)


def _carry_mount(draft: Draft, mount: Element, old: Element, new: Element) -> None:
    was, now = map(wall_matrix, _lines_under(mount, old, new))
    if not transforms.close(was, now):
        pose = transforms.multiply(now, transforms.relative_to(was, mount.pose))
        draft.set_world(mount.entity, transforms.multiply(draft.world(new.entity), pose))


def _lines_under(mount: Element, old: Element, new: Element) -> tuple[Line, Line]:
    """The wall before and after. On a curve, a mount stays as far along it, in proportion."""
    if (old["curve"] or new["curve"]) and not _is_same_arc(old, new):
        before, after = centre_line(old), centre_line(new)
        share = before.nearest((mount.pose[3], mount.pose[11])) / before.length
        return _spot_in(old, share * before.length), _spot_in(new, share * after.length)
    was, now = old.line, _facing_as(old.line, new.line)
    shift = shift_along(was, now)
    return was, now.stretch((shift, shift + 1))


def _has_posed(change: BuildingChange, mount: Element) -> bool:
    """Whether the change itself made the mount, or set its Transform."""
    old, given = (around.element(mount.key, "WallMount") for around in (change.then, change.given))
    return not (old and given and old.pose == given.pose)


def find_walls(change: BuildingChange) -> None:
    """Puts each opening whose spot was remembered into the wall that stands there in the end."""
    for key, spot in change.spots.items():
        if not (opening := _opening_at(change.now, key)):
            continue
        host = change.now.host(opening)
        homes = (
            (wall, line)
            for line in spot.lines
            for wall in (*filter(None, [host]), *walls_at(change.now, spot.wall, line.start))
            if _holds(wall, opening, line)
        )
        if home := next(homes, host and (host, spot.lines[0])):
            _put(change, opening, *home)
        else:
            words = "its wall would be gone, and no other stands there. Move or remove it first"
            change.obstacles.append(Breach("opening", key, words, (spot.wall.key,)))


def walls_at(around: Neighbourhood, like: Element, point: Point) -> list[Element]:
    walls = around.within(like.level, "Wall", [box_of([point], NEAR)])
    return sorted((wall for wall in walls if on_one_floor(like, wall)), key=lambda wall: wall.order)


def _holds(wall: Element, opening: Element, spot: Line) -> bool:
    """Whether the opening would be wholly in this wall at this spot."""
    centre, own = centre_line(wall), wall.frame.inverse().line(spot)
    (u, v), half = centre.locate(own.start), opening["width"] / 2 - NEAR
    is_inside = half <= u <= centre.length - half and abs(v) <= half_thickness(wall) + NEAR
    return is_inside and are_parallel(centre.tangent(u), own)


def _put(change: BuildingChange, opening: Element, wall: Element, spot: Line) -> None:
    """Makes an opening the wall's child at this spot. A door still swings as it did."""
    change.draft.set_parent(change.draft.current(opening.entity), wall.entity)
    centre, own = centre_line(wall), wall.frame.inverse().line(spot)
    at = centre.locate(own.start)[0]
    if not math.isclose(at, place_of(opening, wall), abs_tol=1e-7):
        change.set(opening, {"at": rounded(at)})
    if centre.locate(own.end)[0] < at and "hinge" in opening.values:
        change.set(opening, {name: _OTHER_WAY[opening[name]] for name in ("hinge", "swing")})


def taken_out(change: BuildingChange, keys: Iterable[int]) -> Iterator[Breach]:
    """The openings that were in a wall, and now are in none. One that never was is a game's own."""
    for key in keys:
        before, opening = _opening_at(change.then, key), _opening_at(change.now, key)
        if before and opening and not change.now.host(opening):
            theirs = change.merging and change.merging.theirs
            in_theirs = theirs and _opening_at(theirs, key)
            if (wall := change.then.host(before)) and not (
                theirs and in_theirs and not theirs.host(in_theirs)
            ):
                words = "it would leave its wall. It needs a Wall as its parent: move the wall too"
                yield Breach("opening", key, words, (wall.key,))
