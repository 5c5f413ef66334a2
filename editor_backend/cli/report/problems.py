"""Which problems one version of a file has that the other hasn't."""

from collections.abc import Hashable

from editor_backend.api.problems import faults_of, problems_of
from editor_backend.checks.problem import Problem
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.model import Scene
from editor_backend.scene.view import MemberOf, Target, identity
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.workspace.git_changes import FileChange
from editor_backend.workspace.subjects import Subject, find_subject
from editor_backend.workspace.workspace import Workspace

_Problems = dict[Hashable, Problem]


async def subjects_of(
    file: FileChange, before: Workspace, after: Workspace
) -> list[Subject | None]:
    sides = ((before, file.was), (after, file.now))
    return [await find_subject(workspace, path) if path else None for workspace, path in sides]


class ProblemFinder:
    def __init__(self, before: Workspace, after: Workspace, warnings: list[str]) -> None:
        self._before, self._after, self._warnings = before, after, warnings
        # Every scene has the project's problems, such as an unreadable material. They count once.
        self._told: set[tuple[str, str]] = set()

    async def differences(self, file: FileChange, *, errors_only: bool = False) -> Json:
        """`newProblems` and `mendedProblems`. To delete a file mends nothing."""
        old: _Problems = {}
        new: _Problems = {}
        if file.now and file.kind in SCENE_KINDS:
            aligned = file.comparison.before.scene if file.comparison else None
            new = await self._find(self._after, file.now, None, errors_only)
            if file.was:
                old = await self._find(self._before, file.was, aligned, errors_only)
            if not file.comparison:
                # What the unreadable side would have had is unknown.
                old, new = (_of_files(found) for found in (old, new))
        elif file.now and file.error:
            old, new = _unreadable(self._before, file.was), _unreadable(self._after, file.now)
        return {
            "newProblems": self._rows("new", [p for key, p in new.items() if key not in old]),
            "mendedProblems": self._rows("mended", [p for key, p in old.items() if key not in new]),
        }

    def _rows(self, fate: str, problems: list[Problem]) -> list[Json]:
        rows = []
        for problem in problems:
            if problem.target is None and problem.kind in (
                "bad_file",
                "duplicate_id",
                "merge_conflict",
            ):
                if (fate, problem.message) in self._told:
                    continue
                self._told.add((fate, problem.message))
            rows.append(problem.row())
        return rows

    async def _find(
        self, workspace: Workspace, path: str, aligned: Scene | None, errors_only: bool
    ) -> _Problems:
        """`aligned` is the same file with the keys of the other side."""
        try:
            subject = await find_subject(workspace, path)
        except Refusal as refusal:
            return {"unreadable": Problem("bad_file", refusal.message, None, severity="error")}
        if errors_only:
            problems = [Problem.of_fault(fault) for fault in await faults_of(subject)]
        else:
            problems, _, is_whole = await problems_of(subject)
            warning = (
                f"The checks of {path} ended at a limit, so its problems may be listed wrongly."
            )
            if not is_whole and warning not in self._warnings:
                self._warnings.append(warning)
        scene = subject.scene
        keys = dict(zip(scene.order(), (aligned or scene).order(), strict=True))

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


def _of_files(problems: _Problems) -> _Problems:
    return {key: problem for key, problem in problems.items() if key == "unreadable"}


def _unreadable(workspace: Workspace, path: str | None) -> _Problems:
    listing = workspace.disk.catalog.files.get(path or "")
    if not (listing and listing.unreadable):
        return {}
    return {"unreadable": Problem("bad_file", listing.unreadable, None, severity="error")}
