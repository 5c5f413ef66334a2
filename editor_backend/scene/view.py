"""A scene as its prefabs make it: effective traits and world poses."""

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object, is_number
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import effective_traits
from editor_backend.scene.schema.traits import LEVEL_HEIGHT
from editor_backend.scene.transforms import IDENTITY, Matrix, compose, multiply, pose_of


def level_height(traits: Json, inherited: float) -> float:
    if "Level" not in traits:
        return inherited
    height = as_object(traits["Level"]).get("height")
    return float(height) if is_number(height) else LEVEL_HEIGHT  # type: ignore[arg-type]


class View:
    """Lives for one call. It remembers poses, so a deep chain is walked once."""

    def __init__(self, scene: Scene, library: Library) -> None:
        self.scene = scene
        self.library = library
        self._frames: dict[int, tuple[Matrix, float]] = {}
        self._dependants: dict[int, list[int]] = {}

    def snapshot(self) -> "View":
        """For a long read in another thread, while edits go on."""
        return View(self.scene.snapshot(), self.library)

    def traits(self, entity: Entity) -> Json:
        return effective_traits(entity.data, self.library)

    def world(self, entity: Entity | None) -> Matrix:
        return self.frame(entity)[0] if entity else IDENTITY

    def frame(self, entity: Entity) -> tuple[Matrix, float]:
        """The world matrix, and the height of the nearest Level at or above the entity."""
        if entity.key in self._frames:
            return self._frames[entity.key]
        chain = [entity]
        above: int | None = None
        for ancestor in self.scene.ancestors(entity):
            if ancestor.key in self._frames:
                above = ancestor.key
                break
            chain.append(ancestor)
        matrix, height = (IDENTITY, LEVEL_HEIGHT) if above is None else self._frames[above]
        for link in reversed(chain):
            traits = self.traits(link)
            matrix, height = (
                multiply(matrix, compose(pose_of(traits))),
                level_height(traits, height),
            )
            self._frames[link.key] = matrix, height
            if above is not None:
                self._dependants.setdefault(above, []).append(link.key)
            above = link.key
        return matrix, height

    def forget(self, key: int) -> None:
        """Call it when an entity changes."""
        stale = [key]
        while stale:
            key = stale.pop()
            if self._frames.pop(key, None):
                stale += self._dependants.pop(key, ())
