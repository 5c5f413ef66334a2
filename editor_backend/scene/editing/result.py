"""What an edit did."""

from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.scene.model import Patch
from editor_backend.scene.view import Target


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

    @classmethod
    def of_placed(cls, verb: str, event: str, targets: list[Target]) -> "EditResult":
        """For a paste or a move, whose reply lists what arrived as `created`."""
        named = [target.named() for target in targets]
        label = f"{verb} {named[0]['name'] if len(named) == 1 else f'{len(named)} entities'}"
        return cls({"created": named}, label, event, {"entities": named[:50]})
