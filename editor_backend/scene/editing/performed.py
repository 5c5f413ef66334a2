"""What an edit did, and the checks that end every edit."""

from collections.abc import Callable
from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.lights import keep_aimed
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.document import settle_prefab
from editor_backend.scene.prefabs.identity import is_prefab
from editor_backend.scene.prefabs.old_engine import settle_instances
from editor_backend.scene.reading.tracks import broken_tracks


@dataclass
class Performed:
    """What an edit did: its `fields` of the reply, and its label, `event` and `payload` of history.

    `gesture` names what it edited, if it may coalesce with the next edit of the same.
    """

    fields: Json = field(default_factory=dict)
    label: str = "Edit"
    event: str = "!edit"
    payload: Json = field(default_factory=dict)
    gesture: str | None = None
    patch: Patch = field(default_factory=Patch)


def transact(draft: Draft, edit: Callable[[], Performed]) -> Performed:
    """Changes the draft's scene, or raises and leaves no trace."""
    with draft.scene.transaction() as inverse:
        performed = edit()
        keep_aimed(draft, inverse)
        if is_prefab(draft.scene.header):
            settle_prefab(draft, inverse)
        settle_instances(draft, inverse)
        for warning in broken_tracks(draft, inverse):
            draft.warn(warning)
        performed.fields["warnings"] = draft.warnings()
    performed.patch = draft.scene.changes_since(inverse)
    return performed
