"""Finds the lights that have a target, below the entities that an edit moved."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from editor_backend.jsontext.values import encode
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.nesting import holders_of
from editor_backend.scene.view import View

# A target field whose value is anything but a plain 0.
_TARGET_FIELD = re.compile(rb'"target[XYZ]"\s*:(?!\s*0\s*[,}])')


class _StatedTargets:
    """The keys of the entities whose own text has a target. A layer notes only what it changes."""

    def __init__(self, scene: Scene) -> None:
        self.keys: set[int] = set()
        keys: Iterable[int] = (
            scene.own_keys() if scene.beneath else scene.with_trait("Light") + scene.instance_keys()
        )
        for key in keys:
            self.note(key, None, scene.entities.get(key))

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        if new and (new.prefab or "Light" in new.trait_names) and _TARGET_FIELD.search(new.text):
            self.keys.add(key)
        else:
            self.keys.discard(key)

    @classmethod
    def in_each_layer(cls, scene: Scene | None) -> Iterator[set[int]]:
        while scene:
            follower = scene.followers.get(cls)
            if not isinstance(follower, cls):
                follower = scene.followers[cls] = cls(scene)
            yield follower.keys
            scene = scene.beneath


def _prefabs_with_targets(library: Library) -> set[str]:
    if (key := "prefabs with targets") not in library.derived:
        prefabs = library.prefabs.items()
        stating = {guid for guid, prefab in prefabs if _TARGET_FIELD.search(encode(prefab.data))}
        library.derived[key] = holders_of(library, stating)
    guids: set[str] = library.derived[key]
    return guids


def may_be_aimed_below(view: View, moved: list[Entity]) -> list[Entity]:
    """Entities below the moved ones. Among them is each that is or holds a light with a target.

    It goes through the subtrees or through those lights, whichever are fewer.
    """
    scene = view.scene
    aimed: list[Collection[int]] = [*_StatedTargets.in_each_layer(scene)]
    aimed += (scene.by_mention[guid] for guid in _prefabs_with_targets(view.library))
    count = sum(map(len, aimed))
    descendants = chain.from_iterable(islice(scene.subtree(top), 1, None) for top in moved)
    if len(below := list(islice(descendants, count + 1))) <= count:
        return below
    tops = {top.key for top in moved}
    candidates = scene.ordered({key for keys in aimed for key in keys if key in scene.entities})
    return [one for one in candidates if any(above.key in tops for above in scene.ancestors(one))]
