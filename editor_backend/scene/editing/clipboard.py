"""Makes content that outlives its originals, and pastes it, or moves them, under a parent."""

from contextlib import suppress
from typing import Any, NamedTuple, cast

from editor_backend.contract.clipboard import Content, CopiedRoot
from editor_backend.errors import Refusal, brief
from editor_backend.scene import transforms
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.openings import Opening, free_places
from editor_backend.scene.building.elements.wall import centre_line, wall_matrix
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building_rules.openings import slide_clear
from editor_backend.scene.building_rules.rules import keeping_laws
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.copying import check_wall_for, copy_out, is_in_wall, paste
from editor_backend.scene.editing.ops import remove_all, reparent
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.entity import Entity, make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import scene_version_like
from editor_backend.scene.refs import lasting_ref, locate
from editor_backend.scene.transforms import Matrix, Vector, translation
from editor_backend.scene.view import Target, View, identity

_PLACED_BY_PARENT = frozenset(("Site", "Building", "Level", "Underlay"))
_DRAWN_ON_A_LEVEL = frozenset(("Wall", "Zone", "Slab", "Ceiling", "Stair", "Roof", "Fence"))


class Destination(NamedTuple):
    """Each root's parent, and how far in the world each must go. Both are by its GUID."""

    parents: dict[str, Target | None]
    shifts: dict[str, Vector]


def content_of(view: View, refs: list[Any], path: str | None) -> Content:
    copied = copy_out(view, refs)
    # Whatever is copied along with a building's parts goes with them from Level to Level.
    on_level = any(_DRAWN_ON_A_LEVEL & _traits_in(view, root) for root in copied.roots.values())
    roots = [_described(view, guid, root, on_level=on_level) for guid, root in copied.roots.items()]
    return Content(
        scenePath=path or "",
        version=scene_version_like(copied.header),
        entities=copied.entities,
        roots=roots,
        outside=list(map(list, copied.outside)),
    )


def _traits_in(view: View, root: Target) -> set[str]:
    below = view.scene.subtree(root) if isinstance(root, Entity) else [root]
    return {trait for target in below for trait in view.traits(target)}


def _level_frame(view: View, target: Target | None) -> Matrix:
    """The world matrix of the Level that it is, or is on. With none, the world is the Level."""
    levels = (one for one in view.lineage(target) if "Level" in view.traits(one))
    return view.world(next(levels, None))


def _described(view: View, guid: str, target: Target, *, on_level: bool) -> CopiedRoot:
    parent, traits = view.parent(target), view.traits(target)
    is_placed = is_in_wall(view, target) or _PLACED_BY_PARENT & _traits_in(view, target)
    pose = None if is_placed else view.world(target)
    wall = _wall_at(view, parent) if "WallMount" in traits else None
    if wall and pose:
        x, _, z = transforms.relative_to(view.world(parent), pose)[3::4]
        at = centre_line(wall).nearest((x, z))
        along = transforms.relative_to(_frame_at(view, wall, at), pose)
        pose, on_level = transforms.multiply(translation((at, 0, 0)), along), False
    elif on_level and pose:
        pose = transforms.relative_to(_level_frame(view, parent), pose)
    return CopiedRoot(
        guid=guid,
        original=lasting_ref(target),
        parent=lasting_ref(parent) if parent else None,
        inWall=bool(wall) or is_in_wall(view, target),
        onLevel=on_level,
        pose=list(map(float, pose)) if pose else None,
    )


def _wall_at(view: View, target: Target | None) -> Element | None:
    wall = Neighbourhood(view).element(target.key, "Wall") if isinstance(target, Entity) else None
    return wall if wall and wall.is_complete else None


def _frame_at(view: View, wall: Element, at: float) -> Matrix:
    """In the world: the origin is that far along the wall, and +X runs the way it does."""
    line = centre_line(wall).tangent(at)
    along = transforms.multiply(wall_matrix(line), translation((at, 0, 0)))
    return transforms.multiply(view.world(wall.entity), along)


def still_there(view: View, ref: Any) -> Target | None:
    with suppress(Refusal):
        return locate(view, ref)
    return None


def unpacked(content: Content, library: Library) -> Draft:
    """The content as a scene of its own."""
    entities = (make_entity(at, at, data) for at, data in enumerate(content.entities, 1))
    return Draft(Scene({"version": content.version}, entities), library)


def parents_for(
    view: View, content: Content, parent: Target | None, *, is_source: bool
) -> dict[str, Target | None]:
    """What belongs in a wall goes beside another such thing, and not under it."""

    def parent_for(root: CopiedRoot) -> Target | None:
        if parent is None:
            return still_there(view, root.parent) if is_source and root.parent else None
        is_beside = root.inWall and (is_in_wall(view, parent) or "WallMount" in view.traits(parent))
        return view.parent(parent) if is_beside else parent

    return {root.guid: parent_for(root) for root in content.roots}


def newcomers(view: View, content: Content, parent: Target, *, is_source: bool) -> list[CopiedRoot]:
    """The loose roots that had another parent, and so may need a place in this one."""

    def had_it(root: CopiedRoot) -> bool:
        had = still_there(view, root.parent) if is_source and root.parent else None
        return had is not None and identity(had) == identity(parent)

    return [root for root in content.roots if root.pose and not (root.inWall or had_it(root))]


def pose_under(view: View, root: CopiedRoot, parent: Target | None) -> Matrix:
    """Where in the world a loose root is under that parent, before it is shifted."""
    pose = cast(Matrix, tuple(root.pose or ()))
    return transforms.multiply(_level_frame(view, parent), pose) if root.onLevel else pose


def paste_content(content: Content, to: Destination, draft: Draft) -> EditResult:
    """Each paste gets GUIDs of its own."""
    roots = {root.guid: root for root in content.roots}
    copied = copy_out(unpacked(content, draft.library), [{"guid": guid} for guid in roots])
    copied = copied._replace(outside=[(a, b, c) for a, b, c in content.outside])
    pasted = [roots[target.guid] for target in copied.roots.values()]
    for root, target in zip(pasted, copied.roots.values(), strict=True):
        if root.inWall:
            check_wall_for(draft, target.name, to.parents[root.guid])
    with keeping_laws(draft) as building_rules:
        made = paste(draft, copied, [to.parents[root.guid] for root in pasted])
        made = [_put(draft, one, root, to) for one, root in zip(made, pasted, strict=True)]
        building_rules.after("duplicateEntity", made)
    return EditResult.of_placed("Paste", "!create", made)


def move_originals(content: Content, to: Destination, draft: Draft) -> EditResult:
    """Within their own document they keep their GUIDs."""
    moved = []
    with keeping_laws(draft) as building_rules:
        for root in content.roots:
            target, parent = locate(draft, root.original), to.parents[root.guid]
            if root.inWall:
                check_wall_for(draft, target.name, parent)
            target = reparent(draft, target, parent and draft.current(parent), keep_world=False)
            moved.append(_put(draft, target, root, to))
            around = Neighbourhood(draft)
            for element in around.elements(target.key) if root.inWall else ():
                if isinstance(element.kind, Opening) and (wall := around.host(element)):
                    slide_clear(draft, around, element, wall)
        building_rules.after("reparentEntity", moved)
    return EditResult.of_placed("Move", "!reparent", moved)


def remove_originals(content: Content, draft: Draft) -> EditResult:
    originals = [locate(draft, root.original) for root in content.roots]
    with keeping_laws(draft) as building_rules:
        building_rules.after("removeEntity", remove_all(draft, originals))
    return EditResult()


def _put(draft: Draft, target: Target, root: CopiedRoot, to: Destination) -> Target:
    target = draft.current(target)
    if root.pose is None:
        return target
    if not root.inWall:
        pose = pose_under(draft, root, draft.parent(target))
        shift = translation(to.shifts.get(root.guid, (0, 0, 0)))
        return draft.set_world(target, transforms.multiply(shift, pose))
    if not (wall := _wall_at(draft, draft.parent(target))):
        return target
    pose, length = cast(Matrix, tuple(root.pose)), centre_line(wall).length
    at = pose[3] if pose[3] <= length else length / 2
    off_the_line = transforms.multiply(translation((-pose[3], 0, 0)), pose)

    def mounted_at(at: float) -> Target:
        frame = _frame_at(draft, wall, at)
        return draft.set_world(draft.current(target), transforms.multiply(frame, off_the_line))

    target = mounted_at(at)
    slide = _shift_to_free_stretch(draft, target, wall)
    return mounted_at(at + slide) if slide else target


def _shift_to_free_stretch(view: View, target: Target, wall: Element) -> float:
    """How far along the wall a mount must slide for its hole to be clear, as a window's would."""
    around = Neighbourhood(view)
    mount = around.element(target.key, "WallMount")
    if not (mount and (hole := mount.kind.hole(mount, wall))):
        return 0
    middle = (hole[0] + hole[2]) / 2
    places = free_places(mount, wall, around)
    if not places:
        raise Refusal(
            "no_room",
            f"No free stretch of {wall.entity.title} is as wide as {brief(target.name)}. "
            "Choose another wall.",
        )
    return min((min(max(middle, low), high) - middle for low, high in places), key=abs)
