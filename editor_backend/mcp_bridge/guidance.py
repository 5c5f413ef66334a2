"""What an agent is told beyond each call's own description."""

import re

from editor_backend.contract.schemas import op_schemas
from editor_backend.mcp_bridge.tools.names import TOOL_OF_CALL

INSTRUCTIONS = """\
You edit a 3D scene that people and other agents may be editing too. Work in this loop:
1. Read: get_editor_state, then get_scene_state with filters. describe_schema lists the traits.
2. Try: persistence mode=manual keeps edits off the disk (in auto, each is saved at once). The \
mode is shared with everyone. Put related edits in one mutate_scene: all or none, one undo step.
3. Look: capture_view. 4. Check: get_diff. 5. Keep it with save_all, or undo each call.

Units are metres and radians, Y is up, and floor plans are [x,z] points. Name an entity by its \
GUID or exact name, but give a GUID to an argument that says guid, and for an asset. Only \
saved:true means that a change is on disk.
A refusal has a code, an error that says what to do, and mutationApplied (null means unknown). \
A result that was too long says what is missing in `cut`.
undo takes back only your own edits; force takes back a person's, so ask first. Emptying a scene \
is refused unless you use clear_scene.

Every tool that edits also takes: save (overrides the mode), label (names the undo step), \
coalesceKey (merges quick repeats into one step), expectedRevision and expectedHash (refuse if \
the scene changed since), expectedScene (default: your scene) and \
requestId (the edit applies at most once; set for you)."""


def _op_signatures() -> str:
    signatures = []
    for name, schema in op_schemas().items():
        fields = [field for field in schema["properties"] if field != "op"]
        marked = ",".join(field + "?" * (field not in schema["required"]) for field in fields)
        signatures.append(f"{name}({marked.replace('entity?,select?', 'entity|select')})")
    return " ".join(signatures)


TOOL_ADVICE = {
    "mutate_scene": (
        f"Ops: {_op_signatures()}. Later ops see what earlier ones made. Example: "
        '[{"op":"addEntity","name":"Box","spec":{"kind":"primitive","color":"#ff8800"}},'
        '{"op":"setTrait","entity":"Box","trait":"Transform","fields":{"y":0.5}}]'
    ),
    "create_entity": 'A room: {"kind":"room","polygon":[[0,0],[4,0],[4,3],[0,3]]}.',
    "get_editor_state": "Start here.",
    "get_diff": "Read it before save_all.",
    "capture_view": "Look after you edit.",
    "persistence": "Then look, get_diff, and save_all or undo.",
}

_TOOL_OF = {call: tool for call, tool in TOOL_OF_CALL.items() if "-" in call}
# Not inside a path or a quoted name, which are the user's own text.
_CALL_NAME = re.compile(rf"(?<![\w/'(-])({'|'.join(_TOOL_OF)})(?![\w'/)-]|\.\w)")


def in_tool_names(message: str) -> str:
    """The daemon's advice names HTTP calls, which an agent knows by their tools' names."""
    return _CALL_NAME.sub(lambda match: _TOOL_OF[match[1]], message)
