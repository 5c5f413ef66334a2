"""Which problems a proposal brings, at the cost of what it changes."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from editor_backend.api.problems import problems_of
from editor_backend.errors import Refusal
from editor_backend.scene.view import View
from editor_backend.session.proposal import Proposal
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.workspace.subjects import Subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.checks.problem import Problem
    from editor_backend.geometry.index import Space

# The list of proposals must stay quick while others edit. It waits long for a count only after
# the proposal's own edit, when its author wants to know, and only if the scene is small.
_SHORT_WAIT_SECONDS, _LONG_WAIT_SECONDS = 0.3, 5
_SMALL_SCENE = 1000


async def brought_by_proposal(subject: Subject, problems: list["Problem"]) -> list["Problem"]:
    """Those of a proposal's problems that its document doesn't have without it."""
    if not problems:
        return []
    focus = {problem.target.key for problem in problems if problem.target}
    before = await problems_of(replace(subject, proposal=None), focus)
    known = {problem.identity for problem in before.problems}
    return [problem for problem in problems if problem.identity not in known]


class _Count(NamedTuple):
    """It holds while `stamp` is the same."""

    stamp: object
    proposal_revision: int
    task: asyncio.Task[int | None]


_counts = WeakKeyDictionary[Proposal, _Count]()


async def count_new_problems(workspace: Workspace, proposals: list[Proposal]) -> list[int | None]:
    """None for a count that isn't ready. It goes on, and a later call has it."""
    seconds = _LONG_WAIT_SECONDS if any(map(_is_worth_a_wait, proposals)) else _SHORT_WAIT_SECONDS
    stamps = [_stamp(workspace, proposal) for proposal in proposals]

    async def count(proposal: Proposal, stamp: object) -> int | None:
        # One count runs at a time for each proposal, however fast the edits come.
        while (last := _counts.get(proposal)) and not last.task.done():
            await asyncio.wait([last.task])
        if not last or last.stamp != stamp:
            task = workspace.tasks.spawn(_count(workspace, proposal))
            last = _counts[proposal] = _Count(stamp, proposal.revision, task)
        return await asyncio.shield(last.task)

    waits = [asyncio.ensure_future(wait) for wait in map(count, proposals, stamps)]
    try:
        if waits:
            await asyncio.wait(waits, timeout=seconds)
        return [w.result() if w.done() and not w.exception() else None for w in waits]
    finally:
        for wait in waits:
            wait.cancel()


def _is_worth_a_wait(proposal: Proposal) -> bool:
    last = _counts.get(proposal)
    is_small = all(len(o.scene.entities) < _SMALL_SCENE for o in proposal.overlays.values())
    return is_small and not (last and last.proposal_revision == proposal.revision)


def _stamp(workspace: Workspace, proposal: Proposal) -> object:
    """Any edit of a document can bring a problem, such as a door put behind a proposed wardrobe."""
    documents = [overlay.document.revision for overlay in proposal.overlays.values()]
    files = workspace.disk.catalog.revision, workspace.session.library_revision
    return proposal.revision, documents, files


async def _count(workspace: Workspace, proposal: Proposal) -> int | None:
    changed = {o.document: set(o.change.wanted.entities) for o in proposal.changing()}
    # A changed prefab or asset may show anywhere.
    is_everywhere = any(document.kind != "scene" for document in changed)
    total = 0
    for document in {proposal.subject, *changed}:
        if document.kind in SCENE_KINDS:
            subject = Subject(workspace, document, proposal)
            try:
                focus = None if is_everywhere else await _focus(subject, changed.get(document))
            except Refusal:
                return None
            if focus != set():
                found = await problems_of(subject, focus)
                total += len(await brought_by_proposal(subject, found.problems))
    return total


async def _focus(subject: Subject, changed: set[int] | None) -> set[int]:
    """The entities that the changes bear on, where things were and where they would be."""

    def work(spaces: list["Space"]) -> set[int]:
        from editor_backend.checks.advice import influenced_by

        return influenced_by(spaces[0], changed or ())

    focus: set[int] = set()
    for side in (replace(subject, proposal=None), subject) if changed else ():
        focus |= await subject.workspace.measurer.search([View(side.scene, side.library)], work)
    return focus
