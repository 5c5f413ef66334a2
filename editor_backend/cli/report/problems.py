"""Which problems one version of a file has that the other hasn't."""

from collections.abc import Hashable

from editor_backend.api.problems import faults_of, problems_of
from editor_backend.checks.advice import influenced_by
from editor_backend.checks.problem import Problem
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.model import Scene
from editor_backend.scene.view import MemberOf, Target, identity
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.workspace.git_changes import FileChange
from editor_backend.workspace.subjects import Subject, find_subject
from editor_backend.workspace.workspace import Workspace

_LARGE_SCENE = 1000
_OF_THE_PROJECT = ("bad_file", "duplicate_id", "merge_conflict")

_Problems = dict[Hashable, Problem]


async def both_sides(file: FileChange, before: Workspace, after: Workspace) -> list[Subject | None]:
    """The file as a document, before and after. None stands for a side that lacks it."""
    sides = ((before, file.was), (after, file.now))
    return [await find_subject(workspace, path) if path else None for workspace, path in sides]


class ProblemFinder:
    def __init__(self, before: Workspace, after: Workspace, warnings: list[str]) -> None:
        self._before, self._after, self._warnings = before, after, warnings
        # Every scene has the project's problems, such as an unreadable material. They count once.
        self._listed: set[tuple[str, str]] = set()

    async def differences(self, file: FileChange, *, errors_only: bool = False) -> Json:
        """`newProblems` and `mendedProblems`. To delete a file mends nothing."""
        old: _Problems = {}
        new: _Problems = {}
        if file.now and file.kind in SCENE_KINDS:
            aligned = file.comparison.before.scene if file.comparison else None
            focus = set[int]() if errors_only else await self._focus(file)
            new = await self._find(self._after, file.now, None, focus)
            if file.was:
                old = await self._find(self._before, file.was, aligned, focus)
            if not file.comparison:
                # What the unreadable side would have had is unknown.
                old, new = (_only_unreadable(found) for found in (old, new))
        elif file.now and file.error:
            old, new = _unreadable(self._before, file.was), _unreadable(self._after, file.now)
        return {
            "newProblems": self._rows("new", [p for key, p in new.items() if key not in old]),
            "mendedProblems": self._rows("mended", [p for key, p in old.items() if key not in new]),
        }

    def _rows(self, section: str, problems: list[Problem]) -> list[Json]:
        rows = []
        for problem in problems:
            if problem.target is None and problem.kind in _OF_THE_PROJECT:
                if (section, problem.message) in self._listed:
                    continue
                self._listed.add((section, problem.message))
            rows.append(problem.row())
        return rows

    async def _focus(self, file: FileChange) -> set[int] | None:
        """The entities whose advice may differ, by the later side's keys. None stands for all.

        To check all of a large scene would end at a time limit, and elsewhere on each side.
        """
        comparison = file.comparison
        if not (comparison and file.was) or len(comparison.after.scene.entities) < _LARGE_SCENE:
            return None
        if comparison.wanted.header is not None or not all(file.through.values()):
            return None  # its base scene may differ
        changed, focus = {*comparison.keys_to_show(), *file.users}, set[int]()
        for workspace, view in ((self._before, comparison.before), (self._after, comparison.after)):
            focus |= await workspace.measurer.search([view], lambda s: influenced_by(s[0], changed))
        return focus

    async def _find(
        self, workspace: Workspace, path: str, aligned: Scene | None, focus: set[int] | None
    ) -> _Problems:
        """`aligned` is the same file with the later side's keys. `focus` limits only the advice."""
        try:
            subject = await find_subject(workspace, path)
        except Refusal as refusal:
            return {"unreadable": Problem("bad_file", refusal.message, None, severity="error")}
        scene = subject.scene
        keys = dict(zip(scene.order(), (aligned or scene).order(), strict=True))
        problems = [Problem.of_fault(fault) for fault in await faults_of(subject)]
        if focus != set():
            near = None if focus is None else {own for own, key in keys.items() if key in focus}
            found, _, is_whole = await problems_of(subject, near)
            problems += (problem for problem in found if problem.severity == "advice")
            warning = (
                f"The checks of {path} ended at a limit, so its problems may be listed wrongly."
            )
            if not is_whole and warning not in self._warnings:
                self._warnings.append(warning)

        def party(target: Target) -> Hashable:
            key, member = identity(target)
            entity = target.instance if isinstance(target, MemberOf) else target
            own = scene.entities.get(key)
            # Anything else is of a base scene.
            return (keys[key] if own and own.guid == entity.guid else entity.guid), member

        return {
            (p.kind, frozenset(party(one) for one in (p.target, p.other) if one), p.detail): p
            for p in problems
        }


def _only_unreadable(problems: _Problems) -> _Problems:
    return {key: problem for key, problem in problems.items() if key == "unreadable"}


def _unreadable(workspace: Workspace, path: str | None) -> _Problems:
    listing = workspace.disk.catalog.files.get(path or "")
    if not (listing and listing.unreadable):
        return {}
    return {"unreadable": Problem("bad_file", listing.unreadable, None, severity="error")}
