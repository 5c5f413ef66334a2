"""The parameters of the calls that pick from history and from proposals."""

from typing import Literal

from pydantic import Field

from editor_backend.contract.base import (
    Mutation,
    Name,
    breaking_references,
    only_trying,
    optional,
    required,
)


class PickChanges(Mutation):
    entities: list[str] | None = optional(
        "Only these GUIDs and what they need, or a file's path for all of its changes."
    )
    onConflict: Literal["skip", "overwrite"] | None = optional(
        "What to do where other work is in the way. Default: refuse."
    )
    dryRun: bool = only_trying()


class RevertEdit(PickChanges):
    entry: int = required("The entry's id, from history.")
    force: bool = Field(default=False, description="Even if the entry is someone else's.")


class NamedProposal(Mutation):
    name: Name = required("The proposal's name.")


class Propose(NamedProposal):
    description: str | None = optional("What it is for.", max_length=10_000)


class AcceptProposal(NamedProposal, PickChanges):
    expectedProposal: int | None = optional(
        "Refuse unless the proposal is still at this revision, as proposals listed it."
    )
    force: bool = breaking_references()


class RejectProposal(NamedProposal):
    reason: str | None = optional("Why. Whoever proposed it is told.", max_length=10_000)


class RestoreProposal(NamedProposal):
    id: int | None = optional("Which of several rejected ones of that name. Default: the last.")
