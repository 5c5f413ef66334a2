"""Runs the checks. A new one is a function that yields problems, and a line in `CHECKS`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from editor_backend.checks.access import unreachable_places
from editor_backend.checks.clearance import blocked_doors, low_rooms, low_stairs, steep_stairs
from editor_backend.checks.inspection import Inspection
from editor_backend.checks.overlapping import overlapping_solids
from editor_backend.checks.problem import Problem
from editor_backend.checks.resting import (
    floating_or_sunk,
    ill_fitting_colliders,
    mounts_beyond_walls,
)
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Bounds, enclose, widened
from editor_backend.geometry.index import Space
from editor_backend.geometry.shapes import Shapes

# Those that look at every entity come last, so that the others are done if time runs out.
CHECKS: tuple[Callable[[Inspection], Iterator[Problem]], ...] = (
    unreachable_places,
    blocked_doors,
    low_rooms,
    low_stairs,
    steep_stairs,
    mounts_beyond_walls,
    overlapping_solids,
    ill_fitting_colliders,
    floating_or_sunk,
)
MOST_OF_A_CHECK = 1000
# How far away, in metres, a change can bring a problem: a door's swing, or a ceiling's height.
_INFLUENCE = 2.5


def find_advice(inspection: Inspection) -> tuple[list[Problem], bool]:
    """Runs every check. Returns the advice, and whether that is all of it."""
    found = [list(islice(check(inspection), MOST_OF_A_CHECK)) for check in CHECKS]
    is_cut = inspection.ran_out_of_time or any(len(some) == MOST_OF_A_CHECK for some in found)
    return [problem for some in found for problem in some], not is_cut


def with_boxes(shapes: Shapes, problems: Iterable[Problem]) -> Iterator[Problem]:
    """Gives each problem that has no box its target's bounds, or else its target's origin."""
    for problem in problems:
        if problem.target and not problem.box:
            origin = shapes.view.world(problem.target)[3::4]
            box = None
            # An instance that is too large to measure is one of the errors to be placed.
            with suppress(Refusal):
                box = Bounds(shapes).of(problem.target)
            problem = replace(problem, box=box or (*origin, *origin))
        yield problem


def influenced_by(space: Space, changed: Iterable[int]) -> set[int]:
    """The keys of the entities whose problems may depend on these: those below, near or linked."""
    scene = space.shapes.view.scene
    roots = scene.top_down([scene.entities[key] for key in changed if key in scene.entities])
    below: set[int] = set()
    for root in roots:
        if root.key not in below:
            below.update(entity.key for entity in scene.subtree(root))
    found = below.union(*(scene.by_mention[root.guid] for root in roots if root.guid))
    for key in below:
        if box := enclose(space.figure(key).boxes()):
            found.update(space.index.meeting(widened(box, _INFLUENCE)))
    return found
