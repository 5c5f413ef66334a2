"""The one place that decides whether storing a scene would wipe it."""

from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING

from editor_backend.errors import Refusal, coded
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch, Scene

if TYPE_CHECKING:
    from editor_backend.session.document import Document

ADVICE = (
    "To empty a project on purpose, call clear_scene (over HTTP, clear-scene). To remove only a "
    "part, such as the only room, build its replacement first."
)


class ContentLevel(IntEnum):
    """How much a scene holds. Structure is what a new scene has: levels, lights and cameras."""

    NOTHING = 0
    STRUCTURE = 1
    CONTENT = 2


class WipePolicy:
    """Refuses a save that would leave a scene without its content, or without even its structure.

    A state that the user emptied on purpose is allowed: one that was stored, cleared or restored
    so, or that comes from such a state by edits which removed nothing more.
    """

    def __init__(self, structure: frozenset[str], enabled: bool = True) -> None:
        self._is_content = structure.isdisjoint
        self._enabled = enabled

    def content_level(self, scene: Scene, patch: Patch | None = None) -> ContentLevel:
        """How much the scene would hold after the patch. It looks only at what that changes."""
        shapes, total = scene.by_shape, len(scene.entities)
        content = sum(len(shapes[shape]) for shape in shapes if self._is_content(shape))
        for key, new in patch.entities.items() if patch and content <= len(patch.entities) else ():
            for entity, sign in ((scene.entities.get(key), -1), (new, 1)):
                if entity:
                    total += sign
                    content += sign if self._is_content(entity.trait_names) else 0
        if content:
            return ContentLevel.CONTENT
        return ContentLevel.STRUCTURE if total else ContentLevel.NOTHING

    def may_stay_empty(self, document: "Document", patch: Patch) -> bool:
        """Whether a scene that is empty on purpose still counts as that after the patch."""
        scene = document.scene
        return (
            document.may_be_empty
            and self.content_level(scene) <= self.content_level(scene, patch) < ContentLevel.CONTENT
        )

    def would_wipe(
        self,
        document: "Document",
        patch: Patch | None = None,
        *,
        permitted: bool | None = None,
        being_saved: bool = False,
    ) -> bool:
        """Whether saving the document, after the patch if there is one, would wipe its file.

        `permitted` says whether the result may be empty, if the caller knows, as an undo does. With
        `being_saved`, the present state counts as the stored one.
        """
        if not self._enabled or document.kind != "scene" or not document.has_file:
            return False
        after = self.content_level(document.scene, patch)
        if after == ContentLevel.CONTENT:
            return False
        if permitted is None:
            permitted = self.may_stay_empty(document, patch or Patch())
        stored = self.content_level(document.scene, None if being_saved else document.unsaved)
        return after < stored and not permitted

    def would_wipe_other(self, document: "Document", replaced: Iterable[Entity]) -> bool:
        """Whether saving the document over a scene that holds `replaced` would wipe that."""
        fills = (
            ContentLevel.CONTENT if self._is_content(e.trait_names) else ContentLevel.STRUCTURE
            for e in replaced
        )
        emptied_on_purpose = document.may_be_empty and document.has_file and document.dirty
        lower = self.content_level(document.scene) < max(fills, default=ContentLevel.NOTHING)
        return self._enabled and lower and not emptied_on_purpose


def wipe_refusal(path: str | None) -> Refusal:
    return Refusal(
        "scene_wipe_blocked",
        coded(
            "wipe_refused",
            f"This would wipe {path}, so it was refused and the project did not change. {ADVICE}",
            path=path,
        ),
    )
