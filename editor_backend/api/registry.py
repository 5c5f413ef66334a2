"""Every call, gathered from the files of the features."""

from editor_backend.api import (
    arranging,
    assets,
    checking,
    checkpoints,
    clipboard,
    comments,
    comparing,
    deleting,
    documents,
    editing,
    exporting,
    files,
    history_reads,
    importing,
    moving,
    pictures,
    plans,
    prefabs,
    project,
    reviewing,
    save_all,
    scene_reads,
    spatial,
    undoing,
    usages,
)
from editor_backend.contract.base import Json, Params
from editor_backend.contract.spellings import respelled
from editor_backend.dispatch.call import Call
from editor_backend.dispatch.parsing import decode_body, parse_params
from editor_backend.errors import Refusal, brief, did_you_mean

# In the order in which the reference and the list of tools show them.
_FEATURES = (
    editing,
    clipboard,
    spatial,
    arranging,
    prefabs,
    assets,
    undoing,
    save_all,
    documents,
    reviewing,
    comments,
    checkpoints,
    files,
    moving,
    deleting,
    importing,
    exporting,
    scene_reads,
    checking,
    usages,
    plans,
    comparing,
    history_reads,
    pictures,
    project,
)

BY_NAME = {
    call.name: call
    for feature in _FEATURES
    for call in vars(feature).values()
    if isinstance(call, Call)
}
CALLS = tuple(BY_NAME.values())
ACTIONS = {call.name: call for call in CALLS if call.is_action}


def find_action(name: object) -> Call:
    if isinstance(name, str) and name in ACTIONS:
        return ACTIONS[name]
    problem = "The body needs an action." if name is None else f"Unknown action {brief(name)}."
    raise Refusal(
        "invalid_request",
        f"{problem}{did_you_mean(str(name), ACTIONS)} The actions are: {', '.join(ACTIONS)}.",
    )


def parse_request(call: Call | None, text: bytes) -> tuple[Call, Params, Json]:
    """Reads a POST body. Returns the call, its parameters, and the same parameters as JSON.

    Without `call` the body names an action, which is taken out of it.
    """
    body = decode_body(text)
    call = call or find_action(body.pop("action", None))
    body = respelled(call.params, body)
    return call, parse_params(call, body), body
