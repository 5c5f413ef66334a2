"""What an edit did."""

from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.scene.model import Patch


@dataclass
class EditResult:
    """What an edit did: its `fields` of the reply, and its label, `event` and `payload` of history.

    `gesture` names what it edited, if it may coalesce with the next edit of the same.
    """

    fields: Json = field(default_factory=dict)
    label: str = "Edit"
    event: str = "!edit"
    payload: Json = field(default_factory=dict)
    gesture: str | None = None
    patch: Patch = field(default_factory=Patch)
