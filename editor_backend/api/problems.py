"""Finds a document's errors and advice, in threads and on snapshots."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from editor_backend.errors import Refusal, coded
from editor_backend.geometry.limits import some_warnings
from editor_backend.jsontext.values import as_object
from editor_backend.scene.faults import Fault
from editor_backend.scene.stand_ins import is_stand_in
from editor_backend.scene.validation import find_faults
from editor_backend.scene.view import View
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import Subject

if TYPE_CHECKING:
    from editor_backend.checks.problem import Problem
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes

MAX_FAULTS = 1000


class Findings(NamedTuple):
    """Errors come first. `is_whole` is false if a limit ended the search."""

    problems: list["Problem"]
    warnings: list[str]
    is_whole: bool


async def faults_of(subject: Subject, focus: set[int] | None = None) -> list[Fault]:
    """With a `focus`, it leaves out the faults of other entities."""
    of_bases: list[str] = []
    views = await with_bases(subject, of_bases)
    found = [*_project_faults(subject, views), *(Fault("bad_file", text) for text in of_bases)]
    guids = {file.guid for file in subject.workspace.disk.catalog.files.values() if file.guid}
    view = views[0].snapshot()
    keys = None if focus is None else [key for key in focus if key in view.scene.entities]
    return found + await asyncio.to_thread(list, islice(find_faults(view, guids, keys), MAX_FAULTS))


def _project_faults(subject: Subject, views: list[View]) -> Iterator[Fault]:
    """What is wrong with the document's file, and with the files that it may use."""
    catalog, document = subject.workspace.disk.catalog, subject.document
    unreadable = [document.disk_error.message] if document.disk_error else []
    files = catalog.files.values()
    unreadable += sorted(f.unreadable for f in files if f.unreadable and f.kind != "scene")
    yield from (Fault("bad_file", message) for message in dict.fromkeys(unreadable))
    scenes = [view.scene.header.get("id") for view in views]
    for guid, used in catalog.in_use.items():
        if catalog.files[used].kind != "scene" or guid in scenes:
            copies = ", ".join(catalog.with_guid(guid)[1:])
            message = f"{copies} has the same id as {used}, which is the one in use."
            yield Fault("duplicate_id", message)
    for key in catalog.unmerged():
        if key != document.path:
            advice = "resolve-conflicts with that scenePath settles them."
            text = f"A git merge left conflicts in {key}. {advice}"
            yield Fault("merge_conflict", coded("git_conflicts", text, path=key))


async def problems_of(subject: Subject, focus: set[int] | None = None) -> Findings:
    """With a `focus`, it may leave out the problems of other entities."""
    faults = await faults_of(subject, focus)

    def work(spaces: list["Space"]) -> Findings:
        from editor_backend.checks.advice import find_advice
        from editor_backend.checks.inspection import Inspection

        advice, is_whole = find_advice(Inspection(spaces, focus))
        warnings = some_warnings([fault for s in spaces for fault in s.index.faults.values()])
        if not is_whole:
            warnings.append("The search for advice ended at a limit, so there may be more.")
        return Findings(advice, warnings, is_whole)

    try:
        found = await subject.workspace.measurer.search(await with_bases(subject, []), work)
        # This reads all the buildings, and nobody can bake a proposal.
        if focus is None and not subject.proposal:
            found.problems.extend(await _stale_bakes(subject))
    except Refusal as refusal:
        if refusal.code != "too_large":
            raise
        found = Findings([], ["There is no advice. " + refusal.message], False)

    from editor_backend.checks.problem import Problem

    problems = [*map(Problem.of_fault, faults), *found.problems]
    return Findings(problems, found.warnings, found.is_whole and len(faults) < MAX_FAULTS)


async def _stale_bakes(subject: Subject) -> list["Problem"]:
    """Advice on each bake that stands in for the scene's buildings, and differs from them."""
    view, prefabs = View(scene := subject.scene, subject.library), subject.library.prefabs
    bakes = (
        guid for guid, prefab in prefabs.items() if "Baked" in as_object(prefab.root.get("traits"))
    )
    instances = scene.ordered(key for guid in bakes for key in scene.by_prefab[guid])
    if not (stand_ins := [e for e in instances if is_stand_in(scene, e, view.traits(e))]):
        return []

    def work(scenes: list["Shapes"]) -> list["Problem"]:
        from editor_backend.checks.problem import Problem, quoted
        from editor_backend.exchange.bake import is_current

        advice = "doesn't match the scene's buildings. Bake again, or remove it."
        stale = (entity for entity in stand_ins if not is_current(entity, scenes[0]))
        return [Problem("stale_bake", f"{quoted(one)} {advice}", one) for one in stale]

    return await subject.workspace.measurer.aside([view], work)
