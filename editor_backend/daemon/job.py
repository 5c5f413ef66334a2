"""One mutating call on its way through the daemon."""

import asyncio
import time
import uuid
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from editor_backend.contract.base import Json, Mode, Mutation
from editor_backend.contract.registry import Call
from editor_backend.daemon.requests import Ticket
from editor_backend.errors import Refusal
from editor_backend.session.protocol import origin_of
from editor_backend.session.steps import Origin
from editor_backend.store.paths import ProjectPath

P = TypeVar("P", bound=Mutation, covariant=True)


@dataclass
class Job(Generic[P]):
    """`body` is the parameters as the caller sent them, and `scene` the scene that they name."""

    call: Call
    params: P
    body: Json
    ticket: Ticket | None
    scene: ProjectPath | None = None
    arrived: float = field(default_factory=time.monotonic)
    warnings: list[str] = field(default_factory=list)
    debt: "Debt | None" = None

    def saves(self, mode: Mode) -> bool:
        """The one persistence policy."""
        if self.params.save is not None:
            return self.params.save
        return mode == "auto" and self.params.source != "human"

    def origin(self, label: str) -> Origin:
        return origin_of(self.body, label)

    def refuse_unless_writing(self) -> None:
        if self.params.save is False:
            raise Refusal(
                "no_live_world",
                "save:false can't be honoured: this call can only write the file. "
                "Leave it out, or open the scene in a renderer and edit it live.",
            )

    def stable_guid(self, path: str) -> str:
        """A new file's GUID. It is the same on a retry, which then recognises its own file."""
        if self.ticket is None:
            return str(uuid.uuid4())
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{path}#{self.ticket.id}"))


@dataclass
class Debt:
    """A save that a call is waiting for: of an asset, or with None of the open scene."""

    job: Job[Mutation]
    reply: Json
    asset: str | None
    refusal: Refusal | None = None
    settled: asyncio.Event = field(default_factory=asyncio.Event)
