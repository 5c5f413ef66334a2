"""Runs geometry in a thread, on snapshots, and keeps each scene's spatial index between calls.

The geometry libraries are loaded by the first measure, in that thread.
"""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from editor_backend.contract.base import Json
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Follower, Patch, Scene
from editor_backend.scene.view import View
from editor_backend.store.files import ProjectFiles

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space, SpatialIndex
    from editor_backend.geometry.models import Models
    from editor_backend.geometry.shapes import Shapes

T = TypeVar("T")
Entities = dict[int, Entity | None]


class _Trail:
    """Leads from one snapshot of a scene, or of a layer over it, to the next.

    So a proposal shares its document's indexes, and costs only what it changes.
    """

    def __init__(self) -> None:
        # What the last snapshot had, wherever the scene may now differ.
        self._way_back: Entities = {}
        # The rest belongs to the measuring thread.
        self._followers: dict[type, Follower] = {}
        # One index for what is seen and one for colliders, each with what it hasn't heard of.
        self._indexes: dict[type[Shapes], tuple[SpatialIndex, Patch]] = {}

    @classmethod
    def of(cls, scene: Scene) -> "_Trail":
        """The trail of the scene under all of this one's layers. It is made on first use."""
        trail = scene.bottom.followers.setdefault(cls, cls())
        assert isinstance(trail, cls)
        return trail

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        """Remembers what a key held before its first change since the last snapshot."""
        if key not in self._way_back:
            self._way_back[key] = old and old.detached()

    def leave(self, scene: Scene) -> Entities:
        """Takes `scene` as the next snapshot. Returns what the last had where they may differ."""
        own = scene.over_bottom()
        earlier = {key: scene.bottom.entities.get(key) for key in own} | self._way_back
        self._way_back = own
        return earlier

    def arrive(self, snapshot: Scene, earlier: Entities) -> None:
        """Hands the indexes over to a snapshot, and tells them what changed.

        For the measuring thread.
        """
        snapshot.followers = self._followers
        now = snapshot.entities.get
        changed = {key: old for key, old in earlier.items() if old is not now(key)}
        for follower in self._followers.values():
            for key, old in changed.items():
                follower.note(key, old, now(key))
        for _, unindexed in self._indexes.values():
            unindexed.absorb(Patch(changed))

    def space(self, shapes: "Shapes") -> "Space":
        """The shapes with their spatial index, brought up to date."""
        from editor_backend.geometry.index import Space, SpatialIndex

        # One that fails half way is made anew.
        index, unindexed = self._indexes.pop(type(shapes), (SpatialIndex(), Patch()))
        index.follow(shapes, unindexed)
        self._indexes[type(shapes)] = index, Patch()
        return Space(shapes, index)


class Measurer:
    """Runs geometry off the event loop.

    Each method's `views` are a scene and then its base scenes, as they are at the call.
    """

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        # One thread, so that a trail's snapshots arrive in order.
        self._thread = ThreadPoolExecutor(1, "measuring")

    @cached_property
    def models(self) -> "Models":
        from editor_backend.geometry.models import Models

        return Models(self._files)

    def _shapes(self, views: Sequence[View]) -> list["Shapes"]:
        from editor_backend.geometry.shapes import Shapes

        return [Shapes(view, self.models) for view in views]

    async def measure(self, views: Sequence[View], work: Callable[[list["Shapes"]], T]) -> T:
        """Runs `work` on the shapes of the views, in the measuring thread."""
        steps = [(trail := _Trail.of(view.scene), trail.leave(view.scene)) for view in views]
        frozen = [view.snapshot() for view in views]

        def run() -> T:
            for view, (trail, earlier) in zip(frozen, steps, strict=True):
                trail.arrive(view.scene, earlier)
            return work(self._shapes(frozen))

        # A step that was skipped would break the trail, so a cancelled call still runs.
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(run)))

    async def search(
        self, views: Sequence[View], work: Callable[[list["Space"]], T], *, colliders: bool = False
    ) -> T:
        """As `measure`, with each scene's index. With `colliders`, those are the shapes."""
        trails = [_Trail.of(view.scene) for view in views]

        def indexed(scenes: list["Shapes"]) -> T:
            if colliders:
                from editor_backend.geometry.colliders import Colliders

                scenes = [Colliders(shapes.view, self.models) for shapes in scenes]
            return work(list(map(_Trail.space, trails, scenes)))

        return await self.measure(views, indexed)

    async def aside(self, views: Sequence[View], work: Callable[[list["Shapes"]], T]) -> T:
        """As `measure`, but in another thread and with no caches, so that it holds up no measure.

        It is for work that reads the whole scene anyway.
        """
        frozen = [view.snapshot() for view in views]
        return await asyncio.to_thread(lambda: work(self._shapes(frozen)))

    async def prefab_bounds(self, guids: Sequence[str], library: Library) -> list[Json | None]:
        def work() -> list[Json | None]:
            from editor_backend.geometry.bounds import prefab_bounds, spell_box

            return [spell_box(prefab_bounds(guid, library, self.models)) for guid in guids]

        return await asyncio.to_thread(work)
