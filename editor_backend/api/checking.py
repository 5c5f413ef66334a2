"""Reads of what is wrong with a scene: its errors, and advice."""

from typing import TYPE_CHECKING

from editor_backend.api.new_problems import brought_by_proposal
from editor_backend.api.problems import MAX_FAULTS, faults_of, problems_of
from editor_backend.contract import queries as q
from editor_backend.contract import reads
from editor_backend.contract.base import Json
from editor_backend.contract.checks import Checks, Problems
from editor_backend.dispatch.call import get
from editor_backend.scene.view import View
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.shapes import Shapes


@get("validate-scene", reads.Validation, tool="validate_scene")
async def validate_scene(workspace: Workspace, query: q.OfScene) -> Json:
    """A scene's faults: wrong values, dangling references, cycles, duplicate GUIDs."""
    await workspace.disk.catalog.rescan()
    subject = await find_subject(workspace, query.subject, query.proposal)
    warnings = [fault.message for fault in await faults_of(subject)]
    if len(warnings) >= MAX_FAULTS:
        warnings.append(f"Only the first {MAX_FAULTS} faults are listed.")
    return {"scenePath": subject.document.path, "warnings": warnings}


@get(
    "checks",
    Problems,
    tool="check_scene",
    core=True,
    advice="Mend the new ones before you hand over.",
)
async def checks(workspace: Workspace, query: Checks) -> Json:
    """A scene's errors, and advice such as a blocked door or an overlap. In a proposal, `new`
    marks those that it brings.
    """
    await workspace.disk.catalog.rescan()
    subject = await find_subject(workspace, query.subject, query.proposal)
    problems, warnings, is_whole = await problems_of(subject)
    counts = {kind: sum(p.severity == kind for p in problems) for kind in ("error", "advice")}
    new = set()
    if subject.proposal:
        new = {problem.identity for problem in await brought_by_proposal(subject, problems)}
        counts["new"] = sum(problem.identity in new for problem in problems)
    listed = sorted(problems, key=lambda problem: problem.identity not in new)[: query.limit]

    def rows(scenes: list["Shapes"]) -> list[Json]:
        from editor_backend.checks.advice import with_boxes

        return [
            problem.row() | ({"new": problem.identity in new} if subject.proposal else {})
            for problem in with_boxes(scenes[0], listed)
        ]

    return {
        "scenePath": subject.document.path,
        "problems": await workspace.measurer.measure([View(subject.scene, subject.library)], rows),
        "counts": counts,
        "truncated": len(listed) < len(problems) or not is_whole,
        "warnings": warnings,
    }
