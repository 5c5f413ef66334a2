"""What an agent is told beyond each call's own description."""

import re

from editor_backend.contract.registry import BY_NAME, CALLS
from editor_backend.contract.schemas import op_schemas
from editor_backend.mcp_bridge.reach import SETTLE_A_PROPOSAL

_INSTRUCTIONS = """\
You edit 3D scenes that people and other agents may be editing too. The best loop:
1. Read: get_editor_state, get_scene_state (filter it; bounds:true gives sizes), list_assets. \
open_document makes another scene or prefab yours.
2. Propose: {propose} Put related edits in one mutate_scene: all or none, one undo step.
3. Place by measure, not by guess: read bounds, then drop_entities to rest things on what is below.
4. Check: find_overlaps, get_diff. 5. Look: capture_view.
6. Hand over: give the person the proposal's name and get_editor_state's viewerUrl. {hand_over}

Units are metres and radians, Y is up, and floor plans are [x,z] points. Any colour may be given \
as "#rrggbb". Name an entity by its GUID or exact name, and a part of a prefab instance as \
{{"instance":NAME,"member":"Seat/Cushion"}}. Give a GUID to an argument that says guid, and for \
an asset. describe_schema has the traits.
A result that names a `proposal` changed or read only that, whatever its route says. \
A refusal has a code, an error that says what to do, and mutationApplied (null means unknown). \
A result that was too long says what is missing in `cut`. undo takes back only your own edits.

Most tools also take scenePath and proposal, to mean another than yours for one call{outside}. \
Edits take label (names the undo step), save (overrides the mode), coalesceKey (merges quick \
repeats), expectedRevision, expectedHash and expectedScene (refuse if that changed) and \
requestId (applies at most once; set for you)."""


def instructions(*, review: bool) -> str:
    if review:
        return _INSTRUCTIONS.format(
            propose="all your edits go into a proposal, which nobody else sees until a person "
            "accepts it. Call propose first to name it, and again for each alternative.",
            hand_over="You can't accept, save or write files.",
            outside="",
        )
    return _INSTRUCTIONS.format(
        propose="after propose, your edits and reads go to that proposal, which nobody else sees "
        "until it is accepted. Call it again for each alternative.",
        hand_over="Accept it yourself only if you were asked for the finished change. Outside a "
        "proposal edits are live, and only saved:true means on disk (else save_all).",
        outside=' (proposal:"" is none)',
    )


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
    "create_entity": (
        'A room: {"kind":"room","polygon":[[0,0],[4,0],[4,3],[0,3]],"shareWalls":true}. Edge N '
        "gets the wall \"NAME Wall N\", unless a neighbour has one there. A door's or window's "
        "parent is a wall. A storey is a level with a slab; a roof goes on the top one. "
        "mutate_scene adds many at once, and takes a parent by name."
    ),
    "export_scene": "A proposal must be accepted first.",
    "import_asset": "It writes files at once, even while you are in a proposal.",
    "raycast": "Use it to find a floor's or a shelf's height.",
    "get_editor_state": "Start here. `yours` is where your calls land.",
    "capture_view": "Look after you edit.",
    "persistence": "The mode is shared with everyone; a proposal is yours alone.",
    "load_scene": "It moves the person's view, which open_document doesn't.",
    "open_document": (
        "It becomes yours: your later calls mean it. You stay in your proposal, unless proposal "
        'names another, or is "" for none.'
    ),
    "propose": "Your later edits, reads and pictures go to it. It starts from the real document.",
    "list_proposals": "get_diff with proposal shows one.",
}

_TOOL_OF = {call.name: call.tool for call in CALLS if call.tool and "-" in call.name}
_TOOL_OF |= dict.fromkeys(SETTLE_A_PROPOSAL, "settle_proposal")
# Not inside a path or a quoted name, which are the user's own text.
_CALL_NAME = re.compile(rf"(?<![\w/'(-])({'|'.join(_TOOL_OF)})(?![\w'/)-]|\.\w)")
_LISTING_READ = re.compile(r"(?<=\. )(diff|history|proposals)(?= lists them)")


def in_tool_names(message: str) -> str:
    """The daemon's advice names HTTP calls, which an agent knows by their tools' names."""
    message = _LISTING_READ.sub(lambda match: str(BY_NAME[match[1]].tool), message)
    return _CALL_NAME.sub(lambda match: _TOOL_OF[match[1]], message)
