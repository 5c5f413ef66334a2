"""Copy and paste: the content that a caller holds in between, and the two calls."""

from typing import Annotated

from pydantic import Field

from editor_backend.contract.base import (
    InDocument,
    Json,
    Mutation,
    Number,
    Params,
    Ref,
    breaking_references,
    optional,
    required,
)
from editor_backend.contract.results import Success


class CopiedRoot(Params):
    """One of the entities that were asked for, and where it was.

    `pose` is its matrix in the world, or along its wall with `inWall`, or on its Level with
    `onLevel`. What its parent places, such as a door or a Level, has none.
    """

    guid: str
    original: Ref
    parent: Ref | None
    inWall: bool
    onLevel: bool
    pose: Annotated[list[Number], Field(min_length=12, max_length=12)] | None


class Content(Params):
    scenePath: str
    version: int
    entities: list[Json]
    roots: list[CopiedRoot] = Field(min_length=1)
    outside: list[Annotated[list[str], Field(min_length=3, max_length=3)]]


class CopyContent(InDocument):
    entities: list[Ref] = required("The roots of the subtrees.", min_length=1)


class CopiedContent(Success):
    content: Content


class PasteEntities(Mutation):
    content: Content = required("What copy-content gave.")
    parent: Ref | None = optional("Default: the parent that each had here, or else the root.")
    cut: bool = Field(
        default=False, description="Move the originals, as they are now, if they still exist."
    )
    force: bool = breaking_references()
