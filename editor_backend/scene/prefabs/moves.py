"""Gives moved members their new parents, by the engine's rules."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from editor_backend.scene.prefabs.identity import MEMBER_REFERENCE
from editor_backend.scene.prefabs.member import Member


def with_moves(members: list[Member], guid_of: Callable[[Member], str]) -> list[Member]:
    """The same members after their moves, again each after its parent."""
    moves = {member.path: member.move for member in members if member.move}
    if not moves:
        return members
    homes = {member.path: member.parent for member in members}
    # A member that the scene moved outlives the removal of its old ancestors.
    alive = {""}
    for member in members[1:]:
        is_rescued = member.move is not None and not member.move.by
        if not member.removed and (member.parent in alive or is_rescued):
            alive.add(member.path)

    paths = {MEMBER_REFERENCE + member.steps: member.path for member in members}
    if not all(move.to.startswith(MEMBER_REFERENCE) for move in moves.values()):
        paths |= {guid: member.path for member in members if (guid := guid_of(member))}
    parents, waiting, outside = dict(homes), {}, {}
    for path, move in moves.items():
        if path not in alive:
            continue
        # This is where it stays if its move fails.
        parents[path] = next(above for above in _above(path, homes) if above in alive)
        if move.to not in paths:
            outside[path] = "" if move.to.startswith(MEMBER_REFERENCE) else move.to
        elif paths[move.to] in alive:
            waiting[path] = paths[move.to]
    _make_moves(waiting, parents)

    children: dict[str, list[Member]] = {}
    for member in members[1:]:
        if member.path in moves:
            away = outside.get(member.path, "")
            member = replace(member, parent=parents[member.path], outside=away)
        children.setdefault(member.parent, []).append(member)
    ordered = members[:1]
    for member in ordered:
        ordered += children.get(member.path, ())
    return ordered


def _make_moves(waiting: dict[str, str], parents: dict[str, str]) -> None:
    """A move into the member's own subtree waits, since another move may clear its way."""
    while waiting:
        count = len(waiting)
        for path, target in list(waiting.items()):
            if path != target and path not in _above(target, parents):
                parents[path] = waiting.pop(path)
        if len(waiting) == count:
            return


def _above(path: str, parents: dict[str, str]) -> Iterator[str]:
    """The ancestors, nearest first."""
    while path:
        yield (path := parents[path])
