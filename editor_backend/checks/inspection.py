"""What every check is given."""

import time
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

import numpy as np

from editor_backend.geometry.bounds import Box
from editor_backend.geometry.boxtree import meet
from editor_backend.geometry.index import Space
from editor_backend.geometry.nodes import Body
from editor_backend.plans.storeys import House, Storey, StoreyFinder, WorldElement
from editor_backend.scene.view import Target, identity

MAX_SECONDS = 20


class Inspection:
    """One look at a scene. `spaces` are the scene and then its base scenes.

    With a `focus`, a check may leave out the problems of all other entities. That is what keeps
    a small proposal cheap to check in a large scene.
    """

    def __init__(self, spaces: list[Space], focus: set[int] | None = None) -> None:
        self.spaces, self.shapes, self.view = spaces, spaces[0].shapes, spaces[0].shapes.view
        self.focus = None if focus is None else {k for k in focus if k in self.view.scene.entities}
        self.ran_out_of_time = False
        # Laying out a wall is slow, and each is near many things.
        self.figure = lru_cache(8192)(Space.figure)
        self._deadline = time.monotonic() + MAX_SECONDS

    def keys(self) -> Collection[int]:
        """Of the entities to look at."""
        return self.view.scene.entities.keys() if self.focus is None else self.focus

    def is_late(self) -> bool:
        """A check that loops over much asks this, and then stops. The reply says so."""
        self.ran_out_of_time = time.monotonic() > self._deadline
        return self.ran_out_of_time

    @cached_property
    def houses(self) -> list[House]:
        """Those that have something to look at."""
        keys = self.keys()
        return [
            house
            for house in StoreyFinder(self.shapes).houses
            if any(e.target.key in keys for storey in house.storeys for e in storey.elements)
        ]

    def elements(self, trait: str) -> Iterator[tuple[Storey, WorldElement]]:
        """The building elements to look at that have this trait."""
        keys = self.keys()
        for storey in (storey for house in self.houses for storey in house.storeys):
            for element in storey.elements:
                is_wanted = trait in element.traits and element.target.key in keys
                if is_wanted and not self.is_late() and element.shape.parts:
                    yield storey, element

    def solids_in(self, box: Box, *left_out: Target | None) -> Iterator[Body]:
        """The solid bodies that may reach into a box, those of base scenes too."""
        own = {identity(target) for target in left_out if target}
        for space in self.spaces:
            # A base scene has keys of its own.
            skipped = own if space is self.spaces[0] else ()
            for figure in (self.figure(space, key) for key in space.index.meeting(box)):
                near = np.flatnonzero(meet(figure.rough_boxes(), np.array(box))).tolist()
                yield from (b for b in figure.bodies(near) if b.solid and b.place not in skipped)
