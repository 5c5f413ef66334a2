"""Runs the calls that go by shapes: their work in the measuring thread, and then their ops."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from editor_backend.api.editing import perform_ops
from editor_backend.contract.base import Json
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.consequences import commit_edit
from editor_backend.dispatch.routes import Route
from editor_backend.geometry.limits import some_warnings
from editor_backend.geometry.measured_edit import MeasuredEdit
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.view import View
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import Subject

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes

SEARCH_SECONDS = 20


def deadline() -> Callable[[], bool]:
    """Makes a function that says whether a search that starts now is out of time."""
    end = time.monotonic() + SEARCH_SECONDS
    return lambda: time.monotonic() > end


async def search(
    subject: Subject, work: Callable[[list["Space"]], Json], *, colliders: bool = False
) -> Json:
    """The fields that `work` finds in a scene and its bases, and what couldn't be measured."""
    warnings: list[str] = []

    def with_faults(spaces: list["Space"]) -> Json:
        fields = work(spaces)
        faults = (fault for space in spaces for fault in space.index.faults.values())
        said = [*warnings, *fields.get("warnings", ()), *faults]
        return fields | {"warnings": some_warnings(said)}

    views = await with_bases(subject, warnings)
    return await subject.workspace.measurer.search(views, with_faults, colliders=colliders)


async def commit_searched(
    route: Route, work: Callable[[list["Space"]], MeasuredEdit]
) -> HandlerResult:
    """For an edit that goes by whatever is near."""

    def as_fields(spaces: list["Space"]) -> Json:
        edit = work(spaces)
        return {"edit": edit, "warnings": edit.warnings}

    found = await search(route.subject, as_fields)
    return await _commit(route, found["edit"], found["warnings"])


async def commit_measured(route: Route, work: Callable[["Shapes"], MeasuredEdit]) -> HandlerResult:
    """For an edit that goes only by the entities that it names, and so needs no index."""

    def with_faults(scenes: list["Shapes"]) -> tuple[MeasuredEdit, list[str]]:
        edit = work(scenes[0])
        return edit, some_warnings([*edit.warnings, *scenes[0].faults.values()])

    views = [View(route.scene, route.library)]
    return await _commit(route, *await route.workspace.measurer.measure(views, with_faults))


async def _commit(route: Route, edit: MeasuredEdit, warnings: list[str]) -> HandlerResult:
    edit_result = await perform_ops(route, edit.ops) if edit.ops else EditResult()
    route.command.warnings += warnings
    fields = edit.fields | {"warnings": edit_result.fields.get("warnings", [])}
    if edit.names_created:
        made: Json = next(iter(edit_result.fields.get("created", ())), {})
        fields |= {name: value for name, value in made.items() if name != "op"}
    edit_result.label, edit_result.fields = edit.label, fields
    return await commit_edit(route, edit_result)
