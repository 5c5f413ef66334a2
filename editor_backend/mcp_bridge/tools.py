"""The tools: every call of the registry that names one, and two that rearrange such calls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from editor_backend.contract import results
from editor_backend.contract.base import AssetType, Json, Mutation, Number, Params, Ref, optional
from editor_backend.contract.params import OnScene
from editor_backend.contract.parsing import parse_params
from editor_backend.contract.registry import BY_NAME, CALLS, Call, Effect
from editor_backend.contract.schemas import plain_schema
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge import guidance

Request = tuple[Call, Json]

# The bridge speaks as one agent, since the source and the actor decide who may undo an edit.
BRIDGE_OWNED = ("source", "actor")
# Every mutation takes these. They are explained once, in the instructions, to keep the list short.
_SHARED = tuple(name for name in Mutation.model_fields if name not in BRIDGE_OWNED)
_ONLY_FOR_UNDO_STEPS = ("label", "coalesceKey")
_VERDICT_FIELDS = {"ok": {"type": "boolean"}, "code": {"type": "string"}}


@dataclass(frozen=True)
class Tool:
    call: Call
    translate: Callable[[Call, Json], Request] = lambda call, arguments: (call, arguments)

    @property
    def name(self) -> str:
        return self.call.tool or self.call.name

    @property
    def description(self) -> str:
        return f"{self.call.description} {guidance.TOOL_ADVICE.get(self.name, '')}".strip()

    @property
    def annotations(self) -> Json:
        return {
            "readOnlyHint": self.call.effect.kind == "read",
            "destructiveHint": self.call.effect.kind == "destructive",
            "openWorldHint": False,
        }

    @cached_property
    def arguments(self) -> Json:
        """The schema of all that the tool accepts."""
        schema = plain_schema(self.call.params)
        schema.pop("description", None)
        own, shared = schema["properties"], {}
        if issubclass(self.call.params, Mutation):
            shared = {name: {"type": own.pop(name)["type"]} for name in _SHARED}
            for name in BRIDGE_OWNED:
                del own[name]
        if "cursor" in own:
            own["limit"] = {"type": "integer", "description": "The most rows in a page."}
        return schema | {"properties": own | shared}

    @property
    def input_schema(self) -> Json:
        """The arguments, less what tells an agent nothing: the list costs it context."""
        idle = () if self.call.scope in ("scene", "asset") else _ONLY_FOR_UNDO_STEPS
        listed = {
            name: {key: value for key, value in field.items() if value is not False}
            for name, field in self.arguments["properties"].items()
            if name not in idle
        }
        return self.arguments | {"properties": listed}

    @cached_property
    def output_schema(self) -> Json:
        """Requires only `ok`, because clients hold refusals and cut results to it as well."""
        fields = plain_schema(self.call.result, nulls=True)["properties"]
        unlisted = {"image", "scenePathRef"}
        if issubclass(self.call.result, results.Changed):
            unlisted |= results.Changed.model_fields.keys() - {"saved"}
        own = {
            name: {"type": field["type"]} for name, field in fields.items() if name not in unlisted
        }
        return {"type": "object", "properties": own | _VERDICT_FIELDS, "required": ["ok"]}

    def listing(self) -> Json:
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": self.input_schema,
            "outputSchema": self.output_schema,
            "annotations": self.annotations,
        }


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


class _Described(results.TraitSchema, results.AssetSchema):
    pass


def _describe_schema(call: Call, arguments: Json) -> Request:
    if arguments.keys() >= {"trait", "type"}:
        raise Refusal("invalid_request", "describe_schema: give trait or type, not both.")
    return BY_NAME["asset-schema" if "type" in arguments else "trait-schema"], arguments


# fmt: off
_REARRANGED = (
    Tool(
        Call(
            "set_transform", _SetTransform, results.Mutated, "scene",
            Effect("additive", "It removes nothing and only sets a pose."),
            "Move, turn or scale one entity. What you leave out stays.",
            BY_NAME["scene-mutate"].route, "set_transform",
        ),
        _set_transform,
    ),
    Tool(
        Call(
            "describe_schema", _DescribeSchema, _Described, "read", BY_NAME["trait-schema"].effect,
            "The fields, types, defaults and an example of the traits, or of one asset type.",
            BY_NAME["trait-schema"].route, "describe_schema", "GET",
        ),
        _describe_schema,
    ),
)
# fmt: on

TOOLS = {tool.name: tool for tool in (*(Tool(call) for call in CALLS if call.tool), *_REARRANGED)}
