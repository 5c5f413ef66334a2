"""What a call works on: whether it means one document, and whether a proposal can hold it."""

from editor_backend.contract.base import InDocument, Json
from editor_backend.dispatch.call import Call, OnDocument


def means_a_document(call: Call) -> bool:
    """Whether it works on the active document unless it is given `scenePath`."""
    return issubclass(call.params, InDocument) and not call.names_its_subject


def names_its_document(params: Json) -> bool:
    return "scenePath" in params or "entry" in params


def replaces_the_active(call: Call) -> bool:
    return call.scope == "reset" and call.names_its_subject


def is_proposable(call: Call) -> bool:
    """Whether it is an edit that a proposal can hold."""
    return call.works_in_proposal and call.scope != "session"


def is_only_live(call: Call) -> bool:
    """Whether it can drop or save a document's work, and has no meaning in a proposal.

    The daemon refuses such a call in a proposal, which is safer than letting it reach the document.
    """
    on_document = isinstance(call.handler, OnDocument) and means_a_document(call)
    return on_document and call.effect.kind == "destructive" and not is_proposable(call)


def follows_the_proposal(call: Call) -> bool:
    """Whether an agent that works in a proposal means that proposal by this call."""
    if call.scope == "read":
        return "proposal" in call.params.model_fields
    if call.scope == "file":
        return means_a_document(call) or is_proposable(call)
    return call.works_in_proposal or is_only_live(call) or call.name == "comment"
