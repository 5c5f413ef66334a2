"""How far a call reaches: whether it means one document, and whether a proposal can hold it."""

from editor_backend.contract.base import InDocument, Json
from editor_backend.contract.params import FileCall
from editor_backend.contract.registry import Call

REPLACE_THE_ACTIVE = ("load-scene", "new-scene")
SETTLE_A_PROPOSAL = ("accept-proposal", "reject-proposal", "restore-proposal")
_NAME_THEIR_OWN = (
    *REPLACE_THE_ACTIVE, *SETTLE_A_PROPOSAL, "open-document", "close-document", "revert-edit",
    "delete-checkpoint", "discard-asset-edits", "import-asset", "upload-asset",
)  # fmt: skip
# The daemon refuses these in a proposal, which is safer than letting them reach the real document.
_ONLY_LIVE = ("save-all", "clear-scene", "revert-scene", "restore-checkpoint", "resolve-conflicts")


def means_a_document(call: Call) -> bool:
    """Whether it works on the active document unless it is given `scenePath`."""
    of_a_file = call.scope == "asset" or issubclass(call.params, FileCall)
    return issubclass(call.params, InDocument) and not (of_a_file or call.name in _NAME_THEIR_OWN)


def names_its_document(params: Json) -> bool:
    return "scenePath" in params or "entry" in params


def is_only_live(call: Call) -> bool:
    return call.name in _ONLY_LIVE


def is_proposable(call: Call) -> bool:
    """Whether it is an edit that a proposal can hold."""
    edits = call.scope in ("scene", "asset", "history")
    return edits and not is_only_live(call) and call.name not in SETTLE_A_PROPOSAL


def follows_the_proposal(call: Call) -> bool:
    """Whether an agent that works in a proposal means that proposal by this call."""
    if call.scope in ("read", "file"):
        return call.name == "asset-def" or means_a_document(call)
    return is_proposable(call) or is_only_live(call)
