"""The parameters of each call that can change something."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, WithJsonSchema, field_validator, model_validator

from editor_backend.contract.base import (
    AssetType,
    GuidOrId,
    InScene,
    Mode,
    Mutation,
    Name,
    Number,
    Params,
    breaking_references,
    only_trying,
    optional,
    required,
)
from editor_backend.contract.ops import Op, Spec

# Checked by the asset rules rather than here, so that a wrong one is `invalid_asset`.
Document = Annotated[Any, WithJsonSchema({"type": "object"})]


def _given(params: Params, *names: str) -> list[Any]:
    """The values of parameters that are spellings of one thing, as one list."""
    values = [value for name in names if (value := getattr(params, name)) is not None]
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _one_of(params: Params, *names: str, needed: bool = True) -> Any:
    values = _given(params, *names)
    if len(values) > 1 or (needed and not values):
        raise ValueError(f"give {'exactly' if needed else 'only'} one of {', '.join(names)}")
    return values[0] if values else None


class OnScene(Mutation, InScene):
    pass


class SceneMutate(OnScene):
    ops: list[Op] = required("Applied in order, all or none, as one undo entry.")
    returnScene: bool = Field(default=False, description="Also return the whole scene document.")
    dryRun: bool = Field(default=False, description="Return the diff and change nothing.")
    force: bool = breaking_references()


class _OneEntity(Mutation):
    guid: str | None = optional("The entity's GUID.")
    id: int | None = optional("Or its numeric id.")

    @property
    def entity(self) -> Any:
        return _one_of(self, "guid", "id")

    @model_validator(mode="after")
    def _names_an_entity(self) -> Self:
        _ = self.entity
        return self


class _UnderParent(Mutation):
    parentGuid: str | None = optional('The parent\'s GUID; "" is the root.')
    parentId: GuidOrId | None = optional("Or its numeric id; 0 is the root.")

    @property
    def parent(self) -> Any:
        return _one_of(self, "parentGuid", "parentId", needed=False)

    @model_validator(mode="after")
    def _names_one_parent(self) -> Self:
        _ = self.parent
        return self


class CreateEntity(_UnderParent):
    spec: Spec = required("What to make.")
    name: str | None = optional("Its name.")


class DuplicateEntity(_OneEntity):
    name: str | None = optional("The copy's name.")


class ReparentEntity(_OneEntity, _UnderParent):
    sortOrder: Number | None = optional("Its place among its new siblings.")
    force: bool = breaking_references()

    @model_validator(mode="after")
    def _names_the_parent(self) -> Self:
        if not self.model_fields_set & {"parentGuid", "parentId"}:
            raise ValueError("give parentGuid or parentId (0 is the root)")
        return self


class ManyEntities(Mutation):
    guids: list[str] | None = optional("The entities' GUIDs.")
    guid: str | None = optional("One GUID.")
    ids: list[int] | None = optional("Numeric ids.")
    id: int | None = optional("One numeric id.")

    @property
    def entities(self) -> list[Any]:
        return _given(self, "guids", "guid", "ids", "id")


class _SomeEntities(ManyEntities):
    @model_validator(mode="after")
    def _names_some(self) -> Self:
        if not self.entities:
            raise ValueError("give guids, guid, ids or id")
        return self


class DeleteEntities(_SomeEntities):
    pass


class DropEntities(_SomeEntities):
    on: str | None = optional("Land only on this entity or one below it.")


class Prefab(_UnderParent):
    prefabAction: Literal["instantiate", "create", "detach", "apply", "revert", "replace"] = (
        required("What to do.")
    )
    path: str | None = optional("instantiate, create, replace: the .prefab.json file.")
    entityGuid: str | None = optional("All but instantiate: the entity's GUID.")
    entityId: int | None = optional("Or its numeric id.")
    name: str | None = optional("instantiate: the instance's name.")
    member: str | None = optional('apply, revert: only this member\'s overrides; "" is the root.')
    trait: str | None = optional("apply, revert: only this trait's.")
    field: str | None = optional("apply, revert: only this field's.")
    force: bool = breaking_references()

    @property
    def entity(self) -> Any:
        return _one_of(self, "entityGuid", "entityId", needed=self.prefabAction != "instantiate")

    @model_validator(mode="after")
    def _has_what_the_action_needs(self) -> Self:
        _ = self.entity
        if self.path is None and self.prefabAction in ("instantiate", "create", "replace"):
            raise ValueError(f"{self.prefabAction} needs path")
        if self.prefabAction not in ("apply", "revert") and _given(
            self, "member", "trait", "field"
        ):
            raise ValueError("member, trait and field are for apply and revert")
        return self


class UndoRedo(Mutation):
    force: bool = Field(
        default=False, description="Even if it is someone else's, or breaks a track."
    )


class SaveAll(Mutation):
    path: str | None = optional("Save as this file. An untitled scene needs it.")
    overwrite: bool = Field(
        default=False,
        description="Replace an existing `path`, an unreadable scene or an asset changed on disk.",
    )


class NewScene(Mutation):
    force: bool = Field(default=False, description="Drop unsaved edits (kept as a checkpoint).")


class LoadScene(NewScene):
    path: str = required("The scene file.")


class ClearScene(OnScene):
    reason: str = required("Why the scene is emptied; goes in the journal.", max_length=2000)

    @field_validator("reason")
    @classmethod
    def _not_blank(cls, reason: str) -> str:
        if not reason.strip():
            raise ValueError("give a few words on why the scene should be emptied")
        return reason


class Checkpoint(OnScene):
    name: Name = required("The checkpoint's name.")


class RestoreCheckpoint(Checkpoint):
    entities: list[str] | None = optional("Only these GUIDs, and what they need.")
    dryRun: bool = only_trying()


class ResolveConflicts(Mutation):
    keep: Literal["live", "disk"] = required("The side that wins.")
    ids: list[str] | None = optional("Conflict ids. Default: all.")


class AssetEdit(Mutation):
    """Its `subject` is the asset, whatever `scenePath` says."""


class ParticleSet(AssetEdit):
    path: str = required("The .particle.json file.")
    definition: Document = required("The whole effect.", alias="def")

    subject_kind = "particle"

    @property
    def subject(self) -> str:
        return self.path


class _ClipEdit(AssetEdit):
    clipPath: str = required("The .anim.json file.")

    subject_kind = "animation"

    @property
    def subject(self) -> str:
        return self.clipPath


class AnimSetClip(_ClipEdit):
    clip: Document = required("The whole clip.")


class AnimAddKey(_ClipEdit):
    path: str = Field(default="", description='Name path below the Animator; "" is itself.')
    trait: Name = required("The animated trait.")
    field: Name = required("The animated field.")
    time: Number = required("Seconds.")
    value: Annotated[Any, WithJsonSchema({"type": ["number", "boolean", "string"]})] = required(
        'A number, a boolean or "#rrggbb".'
    )
    type: Literal["number", "color", "boolean", "enum"] | None = optional("For a new track.")


class _TimelineEdit(AssetEdit):
    timelinePath: str = required("The .timeline.json file.")

    subject_kind = "timeline"

    @property
    def subject(self) -> str:
        return self.timelinePath


class TimelineSet(_TimelineEdit):
    timeline: Document = required("The whole timeline.")


class TimelineAddClip(_TimelineEdit):
    trackType: Literal["animation", "signal", "audio", "activation", "control", "video"] = required(
        "The track's type."
    )
    target: str = Field(default="", description="The track's target.")
    item: Document = required(
        "animation {start,clip}; signal {t,action}; audio {t,clip}; activation {start,end}; "
        "control {start,prefab}; video {start,clip}."
    )


class DiscardAssetEdits(Mutation):
    paths: list[str] | None = optional("The assets to put back.")
    all: bool = Field(default=False, description="Every unsaved asset.")

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if bool(self.paths) == self.all:
            raise ValueError("give either paths or all:true")
        return self


class FileCall(Mutation):
    discardUnsaved: bool = Field(default=False, description="Drop unsaved edits of the file.")


class AssetWrite(FileCall):
    path: str = required("The asset file.")
    type: AssetType = required("Must match the file's suffix.")
    data: Document = required("The whole document. The file's id is kept.")


class CreateAsset(FileCall):
    type: Literal[AssetType, "scene"] = required("Must match the file's suffix.")
    path: str = required("The new file.")


class MoveFile(FileCall):
    origin: str = required("A file or folder.", alias="from")
    to: str = required("Its new path.")
    name: Name | None = optional("Replaces the name in a prefab or asset.")


class DeleteAsset(FileCall):
    path: str = required("A file or folder.")
    force: bool = Field(default=False, description="Even if other files refer to it.")


class Persistence(Params):
    mode: Mode | None = optional("auto saves every edit; manual waits for save-all.")
    remember: bool = Field(default=False, description="Also write the mode into editor.toml.")


class Stop(Params):
    force: bool = Field(default=False, description="Even if unsaved work is not in the log.")
