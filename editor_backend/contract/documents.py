"""The parameters of the calls that open, close and copy between documents."""

from pydantic import Field

from editor_backend.contract.base import Mutation, Ref, optional, required


class OpenDocument(Mutation):
    path: str = required('The scene or prefab file; "" is an untitled scene.')
    activate: bool = Field(default=False, description="Also make it the active document.")


class CloseDocument(Mutation):
    path: str = required('The open scene or prefab; "" is the untitled scene.')
    force: bool = Field(default=False, description="Drop unsaved edits (kept as a checkpoint).")


class CopyEntities(Mutation):
    guids: list[str] = required("The roots of the subtrees, in scenePath.", min_length=1)
    to: str = required("The scene or prefab that gets the copies.")
    parent: Ref | None = optional("Their parent there. Default: the root.")

    @property
    def subject(self) -> str:
        return self.to
