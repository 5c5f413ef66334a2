"""What `capture-view` takes and gives."""

from typing import Literal, Self

from pydantic import Field, model_validator

from editor_backend.contract.base import InDocument, Number, Ref, optional
from editor_backend.contract.results import Shape, Success
from editor_backend.contract.space import Coordinate, Point


class CaptureView(InDocument):
    view: Literal["orbit", "top", "front", "side", "camera"] = Field(
        default="orbit", description="camera looks through the scene's Camera."
    )
    focus: Ref | None = optional("Frame this entity, leaving out what hides it.")
    only: Ref | None = optional("Draw only this entity's subtree.")
    hide: list[Ref] | None = optional("Leave out these subtrees.", max_length=10_000)
    position: Point | None = optional("The camera's [x,y,z].")
    target: Point | None = optional("The [x,y,z] to look at.")
    fov: Number | None = optional("Vertical, in degrees.", ge=1, le=179)
    cutHeight: Coordinate | None = optional("Cut away all above this y. With top: a floor plan.")
    labels: bool = Field(default=False, description="Write names, and rooms' areas.")
    colliders: bool = Field(default=False, description="Draw colliders.")
    path: list[Point] | None = optional("Draw this walk's path.", max_length=10_000)
    changes: bool = Field(default=False, description="Colour what a proposal changes.")
    entry: int | None = optional("Colour this entry's changes.")
    git: str | None = optional("Colour those of REF or A..B.", min_length=1, max_length=1000)
    width: int = Field(default=960, ge=16, le=4096, description="Pixels.")
    height: int = Field(default=600, ge=16, le=4096, description="Pixels.")
    time: Number | None = optional("Seconds into clips, timelines and effects.", ge=0)

    @model_validator(mode="after")
    def _has_a_direction(self) -> Self:
        if self.position and self.position == self.target:
            raise ValueError("position and target must differ")
        return self


class PictureCamera(Shape):
    position: list[float]
    target: list[float]
    projection: Literal["perspective", "orthographic"]
    fov: float | None
    orthoSize: float | None = None


class Pictured(Shape):
    """For a prefab's member, `guid` is its instance's."""

    name: str | None
    guid: str | None
    member: str | None = None


class NotDrawn(Pictured):
    reason: str


class Drawing(Shape):
    """A watcher that answers with an image alone leaves the rest null."""

    image: str
    camera: PictureCamera | None = None
    notDrawn: list[NotDrawn] | None = None
    notDrawnCount: int | None = None
    cutAway: list[Pictured] | None = None
    labels: list[str] | None = None
    unlabelled: list[Pictured] | None = None


class Captured(Drawing, Success):
    revision: int | None
