"""Types and limits that all the declarations share."""

from typing import Annotated, Any, ClassVar, Literal, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    WithJsonSchema,
)
from pydantic_core import CoreSchema

MAX_REQUEST_BYTES = 64 << 20
MAX_FILE_BYTES = 2 << 30
MAX_UPLOAD_BYTES = 512 << 20
MAX_OPS = 100_000

STRICT = ConfigDict(extra="forbid", strict=True, defer_build=True)

Mode = Literal["auto", "manual"]
AssetType = Literal["material", "particle", "animation", "timeline", "spriteanim"]
Json = dict[str, Any]

_REF_TYPES = {"guid": str, "name": str, "id": int}


def _check_ref(ref: Any) -> Any:
    is_member = type(ref) is dict and ref.keys() == {"instance", "member"}
    if is_member and type(ref["member"]) is str:
        _check_entity_ref(ref["instance"])
        return ref
    return _check_entity_ref(ref)


def _check_entity_ref(ref: Any) -> Any:
    if type(ref) is str:
        return ref
    if type(ref) is dict and len(ref) == 1:
        ((kind, value),) = ref.items()
        if type(value) is _REF_TYPES.get(kind):
            return ref
    raise ValueError(
        'give a GUID or name, or one of {"guid":"…"}, {"id":1}, {"name":"…"}, '
        '{"instance":"…","member":"Seat/Cushion"}'
    )


def _check_guid_or_id(value: Any) -> Any:
    if type(value) in (str, int):
        return value
    raise ValueError("give a GUID or a numeric id")


Ref = Annotated[
    Any,
    AfterValidator(_check_ref),
    WithJsonSchema(
        {
            "type": ["string", "object"],
            "description": 'A GUID, an exact name, {"guid":…}, {"id":…}, {"name":…} or '
            '{"instance":…,"member":"Seat/Cushion"}.',
        }
    ),
]
GuidOrId = Annotated[
    Any, AfterValidator(_check_guid_or_id), WithJsonSchema({"type": ["string", "integer"]})
]
Number = Annotated[float, Field(allow_inf_nan=False)]
Name = Annotated[str, Field(min_length=1, max_length=500)]


def optional(description: str, **limits: Any) -> Any:
    return Field(default=None, description=description, **limits)


def required(description: str, **limits: Any) -> Any:
    return Field(description=description, **limits)


def only_trying() -> Any:
    return Field(default=False, description="Only say what it would take.")


def breaking_references() -> Any:
    return Field(default=False, description="Even if it breaks tracks or references.")


def _stop_lists_at_first_fault(schema: Any, handler: GetCoreSchemaHandler) -> None:
    if isinstance(schema, dict) and schema.get("type") == "definition-ref":
        schema = handler.resolve_ref_schema(cast(CoreSchema, schema))
    if isinstance(schema, dict) and schema.get("type") == "list":
        schema["fail_fast"] = True
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            _stop_lists_at_first_fault(part, handler)


class Params(BaseModel):
    model_config = STRICT

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        """Stops a list's validation at its first fault.

        A report on each of a million wrong items would use up the daemon's memory.
        """
        schema = handler(source)
        _stop_lists_at_first_fault(schema, handler)
        return schema


class InDocument(Params):
    scenePath: str | None = optional('The document. Default: the active one; "" is untitled.')
    proposal: str | None = optional("Work on the document with this proposal's changes on top.")

    @property
    def subject(self) -> str | None:
        """The path of the document that the call works on."""
        return self.scenePath


class InScene(InDocument):
    """Its `scenePath` may be spelt `path` too."""


class Mutation(InDocument):
    """The parameters of every call that can change something."""

    # The kind of file that `subject` must be, if the call has a say in that.
    subject_kind: ClassVar[str | None] = None

    save: bool | None = optional("Overrides the persistence mode for this call.")
    source: Literal["agent", "human"] = Field(
        default="agent", description="A human's live edit is saved only with save or autoSave."
    )
    autoSave: bool = Field(default=False, description="A human's edit follows the mode too.")
    actor: Name | None = optional("Who is editing; shown in history and the journal.")
    label: str | None = optional("The undo entry's name.", max_length=500)
    coalesceKey: Name | None = optional(
        "Edits of the same fields with the same key within 1 s are one undo entry."
    )
    requestId: Name | None = optional("The call applies at most once under this id.")
    expectedRevision: int | None = optional("Refuse unless the live revision equals this.")
    expectedHash: str | None = optional("Refuse unless the file's graphHash equals this.")
    expectedScene: str | None = optional('Refuse unless this scene is open ("" is untitled).')
