"""Works out a patch without changing the scene."""

from editor_backend.contract.base import Json
from editor_backend.scene.entity import make_entity
from editor_backend.scene.model import Patch, Scene


def inverse_of(scene: Scene, patch: Patch) -> Patch:
    return Patch({key: scene.entities.get(key) for key in patch.entities}, scene.header)


def clearing(scene: Scene, scaffold: list[Json]) -> tuple[Patch, Json]:
    patch = Patch(dict.fromkeys(scene.entities))
    for at, data in enumerate(scaffold):
        key = scene.next_key + at
        patch.entities[key] = make_entity(key, scene.next_rank + at, data)
    return patch, {"cleared": {"removed": max(len(scene.entities) - len(scaffold), 0)}}
