"""Tells the instance that stands in for a scene's own buildings, in a game that has no daemon."""

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import dig
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Scene
from editor_backend.scene.schema.traits import IDENTITY_POSE
from editor_backend.scene.transforms import pose_of


def is_stand_in(scene: Scene, entity: Entity, traits: Json) -> bool:
    """Whether it is a bake of this scene that lies just where the buildings do.

    Only the game shows it. Whatever can draw the buildings themselves would have them twice.
    """
    return (
        bool(entity.prefab)
        and "Baked" in traits
        and dig(traits, ("Baked", "scene")) == scene.header.get("id")
        and not scene.parent_of(entity)
        and pose_of(traits) == IDENTITY_POSE
    )
