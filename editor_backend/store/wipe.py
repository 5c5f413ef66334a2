"""The wipe guard's measure: how much a scene holds."""

from collections.abc import Iterable
from enum import IntEnum

from editor_backend.errors import Refusal
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch, Scene

ADVICE = (
    "To empty a project on purpose, call clear_scene (over HTTP, clear-scene). To remove only a "
    "part, such as the only room, build its replacement first."
)


class Fill(IntEnum):
    """A write that lowers a stored scene's fill is a wipe."""

    NOTHING = 0
    STRUCTURE = 1
    CONTENT = 2


class WipeGuard:
    def __init__(self, structure: frozenset[str], enabled: bool) -> None:
        self.structure = structure
        self.enabled = enabled

    def fill(self, entities: Iterable[Entity]) -> Fill:
        fill = Fill.NOTHING
        for entity in entities:
            if self.structure.isdisjoint(entity.trait_names):
                return Fill.CONTENT
            fill = Fill.STRUCTURE
        return fill

    def fill_after(self, scene: Scene, patch: Patch | None = None) -> Fill:
        """What the scene's fill would be with the patch, at the patch's cost."""
        is_content, shapes = self.structure.isdisjoint, scene.by_shape
        content = sum(len(shapes[shape]) for shape in shapes if is_content(shape))
        total = len(scene.entities)
        for key, new in patch.entities.items() if patch and content <= len(patch.entities) else ():
            for entity, sign in ((scene.entities.get(key), -1), (new, 1)):
                if entity:
                    total += sign
                    content += sign * is_content(entity.trait_names)
        return Fill.CONTENT if content else Fill.STRUCTURE if total else Fill.NOTHING

    def blocks(self, stored: Fill, new: Fill) -> bool:
        return self.enabled and new < stored


def wipe_refusal(path: str | None) -> Refusal:
    return Refusal(
        "scene_wipe_blocked",
        f"This would wipe {path}, so it was refused and the project did not change. {ADVICE}",
    )
