"""What an agent is told beyond each call's own description."""

import re

from editor_backend.api.registry import BY_NAME, CALLS
from editor_backend.contract.schemas import op_schemas
from editor_backend.dispatch.call import Call

_INSTRUCTIONS = """\
You edit 3D scenes that people and other agents may be editing too. The best loop:
1. Read: get_editor_state, get_scene_state (filter it; bounds:true gives sizes), list_assets. \
open_document makes another scene or prefab yours.
2. Propose: {propose} Put related edits in one mutate_scene: all or none, one undo step.
3. Place by measure: read bounds, then drop_entities rests things on what is below.
4. Check: check_scene (mend what is `new`), get_diff. 5. Look: capture_view.
6. Hand over: give the person the proposal's name and get_editor_state's viewerUrl. \
{hand_over}{talk}

Units are metres and radians, Y is up, and floor plans are [x,z] points. Any colour may be given \
as "#rrggbb". Name an entity by its GUID or exact name, and a part of a prefab instance as \
{{"instance":NAME,"member":"Seat/Cushion"}}. Give a GUID to an argument that says guid, and for \
an asset. describe_schema has the traits.
A result that names a `proposal` changed or read only that, whatever its route says. \
A refusal says what to do, and mutationApplied (null means unknown). \
`cut` says what a long result lacks. undo takes back only your own edits.

Most tools also take scenePath and proposal, to mean another than yours for one call{outside}. \
Edits take label (names the undo step), save (overrides the mode), coalesceKey (merges quick \
repeats), expectedRevision, expectedHash and expectedScene (refuse if that changed) and \
requestId (applies at most once; set for you)."""

_TALK = """
7. wait_for_review. Do what each comment asks, answer it with comment, and wait again until it is \
decided. Any result may bring newComments."""


def instructions(*, review: bool, can_talk: bool = True) -> str:
    talk = _TALK if can_talk else ""
    if review:
        return _INSTRUCTIONS.format(
            propose="all your edits go into a proposal, which nobody else sees until a person "
            "accepts it. Call propose first to name it, and again for each alternative.",
            hand_over="You can't accept or save. New assets get their files once accepted.",
            outside="",
            talk=talk,
        )
    return _INSTRUCTIONS.format(
        propose="after propose, your edits and reads go to that proposal, which nobody else sees "
        "until it is accepted. Call it again for each alternative.",
        hand_over="Accept it yourself only if you were asked for the finished change. Outside a "
        "proposal edits are live, and only saved:true means on disk (else save_all).",
        outside=' (proposal:"" is none)',
        talk=talk,
    )


def advice_of(call: Call) -> str:
    """The call's advice, with a line of signatures in place of `{ops}`."""
    return call.advice.replace("{ops}", _op_signatures()) if "{ops}" in call.advice else call.advice


def _op_signatures() -> str:
    signatures = []
    for name, schema in op_schemas().items():
        fields = [field for field in schema["properties"] if field != "op"]
        marked = ",".join(f if f in schema["required"] else f"{f}?" for f in fields)
        signatures.append(f"{name}({marked.replace('entity?,select?', 'entity|select')})")
    return " ".join(signatures)


_TOOL_OF = {call.name: call.tool for call in CALLS if call.tool and "-" in call.name}
# Not inside a path or a quoted name, which are the user's own text.
_CALL_NAME = re.compile(rf"(?<![\w/'(-])({'|'.join(_TOOL_OF)})(?![\w'/)-]|\.\w)")
_LISTING_READ = re.compile(r"(?<=\. )(diff|history|proposals)(?= lists them)")


def in_tool_names(message: str) -> str:
    """The daemon's advice names HTTP calls, which an agent knows by their tools' names."""
    message = _LISTING_READ.sub(lambda match: str(BY_NAME[match[1]].tool), message)
    return _CALL_NAME.sub(lambda match: _TOOL_OF[match[1]], message)
