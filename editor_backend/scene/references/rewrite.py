"""The replacements that make one document follow an edit, and the patch that they come to."""

import re
from dataclasses import dataclass, field
from functools import partial

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import clone, map_strings, replace_strings, same
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.identity import (
    MEMBER_REFERENCE,
    NESTED_MEMBER,
    is_prefab,
    map_references,
)
from editor_backend.scene.reading.tracks import path_key, track_rows


@dataclass
class Rewrite:
    """Each table goes from the old spelling to the new one."""

    track_paths: dict[str, str] = field(default_factory=dict)
    guids: dict[str, str] = field(default_factory=dict)
    # By the GUID of an instance: the row numbers that lead from its root to a member.
    member_steps: dict[str, dict[str, str]] = field(default_factory=dict)

    def patch_for(self, kind: str, content: Scene) -> Patch:
        if kind in ("scene", "prefab"):
            return self._patch_of_entities(content)
        data = clone(content.header)
        key = path_key(kind)
        for track in track_rows(kind, data):
            track[key] = self.track_paths.get(track[key], track[key])
        data = replace_strings(data, self.guids)
        return Patch(header=None if same(data, content.header) else data)

    def _patch_of_entities(self, scene: Scene) -> Patch:
        keys = {key for guid in self.guids for key in scene.by_mention[guid]}
        if self.member_steps and is_prefab(scene.header):
            keys.update(scene.entities)
        for guid in self.member_steps:
            owners = scene.ordered(scene.by_guid[guid])
            keys.update(owner.key for owner in owners if MEMBER_REFERENCE.encode() in owner.text)
        patch = Patch()
        for entity in scene.ordered(keys):
            old = entity.data
            data = self._with_new_steps(replace_strings(old, self.guids), entity.guid)
            if not same(data, old):
                patch.entities[entity.key] = entity.with_data(data)
        return patch

    def _with_new_steps(self, data: Json, own_guid: str) -> Json:
        def of_other(match: re.Match[str]) -> str:
            guid, steps = match.groups()
            return f"{guid}|{self.member_steps.get(guid, {}).get(steps, steps)}"

        def of_own(steps: str) -> str | None:
            moved = self.member_steps.get(own_guid, {}).get(steps)
            return moved and MEMBER_REFERENCE + moved

        data = map_strings(data, partial(NESTED_MEMBER.sub, of_other))
        followed: Json = map_references(data, of_own)
        return followed
