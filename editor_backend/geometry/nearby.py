"""The bodies in a part of the world."""

from collections.abc import Iterator, Sequence

import numpy as np

from editor_backend.errors import Refusal
from editor_backend.geometry.assembly import FEW_PARTS
from editor_backend.geometry.bounds import centre_of
from editor_backend.geometry.boxtree import meet
from editor_backend.geometry.index import Space
from editor_backend.geometry.limits import MAX_PARTS_IN_THE_WAY
from editor_backend.geometry.nodes import Body

_SAME_HEIGHT = 0.01


def bodies_near(spaces: list[Space], box: Sequence[float]) -> Iterator[tuple[Space, Body]]:
    """Those that meet a box, and perhaps a few more. They are counted before any is made."""
    found, count = [], 0
    for space in spaces:
        for figure in map(space.figure, space.index.meeting(tuple(box))):
            if len(figure) > FEW_PARTS:
                chosen = np.flatnonzero(meet(figure.rough_boxes(), np.array(box))).tolist()
            else:
                chosen = list(range(len(figure)))
            found.append((space, figure, chosen))
            if (count := count + len(chosen)) > MAX_PARTS_IN_THE_WAY:
                raise Refusal(
                    "too_large",
                    f"Over {MAX_PARTS_IN_THE_WAY:,} parts are in the way, which is the limit. "
                    "Find the height with a ray, and set it.",
                )
    return ((space, body) for space, figure, chosen in found for body in figure.bodies(chosen))


def bodies_in(spaces: list[Space], box: Sequence[float]) -> list[Body]:
    wanted = np.array(box)
    return [body for _, body in bodies_near(spaces, box) if meet(np.array(body.box()), wanted)]


def without_painted_floors(bodies: list[Body]) -> list[Body]:
    """Leaves out each Zone that lies on a slab, since it would cover that slab's holes."""
    slabs = [body.box() for body in bodies if body.role == "slab"]

    def is_on_a_slab(zone: Sequence[float]) -> bool:
        x, _, z = centre_of(zone)
        return any(
            abs(slab[4] - zone[4]) < _SAME_HEIGHT
            and slab[0] < x < slab[3]
            and slab[2] < z < slab[5]
            for slab in slabs
        )

    return [body for body in bodies if not (body.role == "zone" and is_on_a_slab(body.box()))]
