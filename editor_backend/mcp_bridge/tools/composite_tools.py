"""Tools that are no plain call: one spelt more simply, or several under one name."""

from base64 import b64decode
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from editor_backend.api.registry import BY_NAME
from editor_backend.contract import reads
from editor_backend.contract.base import (
    AssetType,
    Json,
    Mutation,
    Number,
    Params,
    Ref,
    optional,
    required,
)
from editor_backend.contract.comments import MAX_WAIT_SECONDS
from editor_backend.contract.exchange import UploadAsset
from editor_backend.contract.params import OnScene
from editor_backend.contract.queries import ScanAssets
from editor_backend.contract.review import AcceptProposal
from editor_backend.contract.space import Axis, Extreme
from editor_backend.contract.usages import Stats
from editor_backend.dispatch.call import Call, additive
from editor_backend.dispatch.parsing import parse_params
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge.tools.tool import Request, Tool, Translate, as_given

_Vector = Annotated[list[Number], Field(min_length=3, max_length=3)]
_Scale = Annotated[
    _Vector | Number, WithJsonSchema({"type": ["array", "number"], "items": {"type": "number"}})
]
_AXES: dict[str, tuple[str, ...]] = {
    "position": ("x", "y", "z"),
    "rotation": ("rx", "ry", "rz"),
    "scale": ("sx", "sy", "sz"),
}


class _SetTransform(OnScene):
    entity: Ref
    position: _Vector | None = optional("[x,y,z] in metres, Y up.")
    rotation: _Vector | None = optional("[x,y,z] in radians.")
    scale: _Scale | None = optional("[x,y,z], or one number for all three.")
    space: Literal["local", "world"] = "local"


def _set_transform(call: Call, arguments: Json) -> Request:
    parse_params(call, arguments)
    rest = dict(arguments)
    fields: Json = {}
    for part, axes in _AXES.items():
        if (value := rest.pop(part, None)) is not None:
            values = value if isinstance(value, list) else [value] * 3
            fields.update(zip(axes, values, strict=True))
    if not fields:
        raise Refusal("invalid_request", "set_transform: give position, rotation or scale.")
    target: Json = {name: rest.pop(name) for name in ("entity", "space") if name in rest}
    op: Json = {"op": "setTrait", "trait": "Transform", "fields": fields, **target}
    return BY_NAME["scene-mutate"], rest | {"ops": [op]}


class _DescribeSchema(Params):
    trait: str | None = optional("Only this trait.")
    type: AssetType | None = optional("An asset type, instead of the traits.")
    tool: str | None = optional("A tool: all that it takes and returns.")


class _Described(reads.TraitSchema, reads.AssetSchema):
    pass


def _describe_schema(call: Call, arguments: Json) -> Request:
    if len(arguments) > 1:
        raise Refusal("invalid_request", "describe_schema: give only one of trait, type and tool.")
    return BY_NAME["asset-schema" if "type" in arguments else "trait-schema"], arguments


class _SettleProposal(AcceptProposal):
    decision: Literal["accept", "reject", "restore"] = required(
        "restore brings back one of the last 20 rejected."
    )
    id: int | None = optional("With restore: which of that name.")
    reason: str | None = None


def _settle_proposal(call: Call, arguments: Json) -> Request:
    parse_params(call, arguments)
    rest = dict(arguments)
    return BY_NAME[f"{rest.pop('decision')}-proposal"], rest


class _ListProposals(Params):
    proposal: str | None = optional("Instead: its comments and decisions.")
    cursor: str | None = None


def _list_proposals(call: Call, arguments: Json) -> Request:
    return BY_NAME["comments" if "proposal" in arguments else "proposals"], arguments


class _Comment(Params):
    text: str | None = None
    entity: str | None = None
    point: list[Number] | None = None
    replyTo: int | None = None
    resolve: bool = False
    proposal: str | None = None
    requestId: str | None = None


def _comment(call: Call, arguments: Json) -> Request:
    if arguments.get("resolve") and "replyTo" in arguments and not arguments.get("text"):
        return BY_NAME["resolve-comment"], {"id": arguments["replyTo"]}
    return BY_NAME["comment"], arguments


class _WaitForReview(Params):
    proposal: str | None = None
    timeout: Number = Field(default=50, ge=0, le=MAX_WAIT_SECONDS, description="Seconds.")


_ARRANGEMENTS = {
    "add": "add-in-clear",
    "align": "align-entities",
    "group": "group-entities",
    "ungroup": "ungroup-entities",
}


class _Arrange(Mutation):
    how: Literal["add", "align", "group", "ungroup"]
    prefab: str | None = None
    spec: Json | None = None
    parent: str | None = None
    at: list[Number] | None = None
    name: str | None = None
    guids: list[str] | None = None
    axis: Axis | None = None
    side: Extreme | None = None
    force: bool = False


def _arrange(call: Call, arguments: Json) -> Request:
    rest = dict(arguments)
    parse_params(call, {"how": rest.get("how")})
    return BY_NAME[_ARRANGEMENTS[rest.pop("how")]], rest


class _ListAssets(ScanAssets):
    usersOf: str | None = optional("Instead: the files and entities that use this asset.")


def _list_assets(call: Call, arguments: Json) -> Request:
    if (rest := dict(arguments)).pop("usersOf", None) is None:
        return BY_NAME["scan-assets"], rest
    if rest:
        raise Refusal("invalid_request", f"list_assets: usersOf doesn't go with {min(rest)}.")
    return BY_NAME["usages"], {"path": arguments["usersOf"]}


class _Measure(Stats):
    guid: str | None = optional("The entity's GUID, or its name.")
    stats: bool = Field(
        default=False,
        description="Instead: the triangles, meshes, materials and texture memory of the scene "
        "or guid.",
    )


def _measure(call: Call, arguments: Json) -> Request:
    parse_params(call, arguments)
    rest = dict(arguments)
    return BY_NAME["stats" if rest.pop("stats", False) else "measure"], rest


class _UploadAsset(UploadAsset):
    base64: str = required("The file's bytes, up to about 3 MB.")


def _upload_asset(call: Call, arguments: Json) -> Request:
    rest = dict(arguments)
    try:
        content = b64decode("".join(rest.pop("base64").split()), validate=True)
    except (KeyError, AttributeError, ValueError):
        raise Refusal("invalid_request", "upload_asset: give the file's bytes as base64.") from None
    return BY_NAME["upload-asset"], rest | {"content": content}


def _composite(
    tool: str, call: str, params: type[Params], translate: Translate = as_given, **changes: Any
) -> Tool:
    """A tool that is described as `call` is, but for its arguments and the `changes`."""
    return Tool(tool, replace(BY_NAME[call], params=params, **changes), translate)


COMPOSITE_TOOLS = (
    _composite(
        "list_proposals",
        "proposals",
        _ListProposals,
        _list_proposals,
        description="The open and the rejected proposals, or with proposal its comments.",
        advice="get_diff shows its changes.",
    ),
    _composite(
        "comment",
        "comment",
        _Comment,
        _comment,
        description="Comment on your proposal, or answer the comment replyTo. resolve closes that "
        "thread, with or without text.",
    ),
    _composite("wait_for_review", "wait-for-review", _WaitForReview),
    _composite("list_assets", "scan-assets", _ListAssets, _list_assets),
    _composite("measure", "measure", _Measure, _measure),
    _composite(
        "arrange",
        "add-in-clear",
        _Arrange,
        _arrange,
        description="add puts a prefab or spec on clear floor, in parent (a room or group) or "
        "near at. The others take guids.",
    ),
    _composite(
        "set_transform",
        "scene-mutate",
        _SetTransform,
        _set_transform,
        name="set_transform",
        advice="",
        effect=additive("It removes nothing and only sets a pose."),
        description="Move, turn or scale one entity. What you leave out stays.",
    ),
    _composite(
        "describe_schema",
        "trait-schema",
        _DescribeSchema,
        _describe_schema,
        name="describe_schema",
        result=_Described,
        core=True,
        description="The fields, types, defaults and an example of the traits or an asset type.",
    ),
    _composite(
        "settle_proposal",
        "accept-proposal",
        _SettleProposal,
        _settle_proposal,
        description="Accept a proposal, whole or in part, as one undo entry, or reject it. "
        "That is the person's decision, unless they left it to you.",
    ),
    _composite(
        "upload_asset",
        "upload-asset",
        _UploadAsset,
        _upload_asset,
        description="Store a small file in the project and import it. For one that is there "
        "already, use import_asset.",
    ),
)
