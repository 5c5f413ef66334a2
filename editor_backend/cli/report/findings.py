"""Finds out all that a report says.

Each version is copied to a temporary folder and gets a daemon of its own. So it is measured,
checked and drawn with its own models, and the project is never touched.
"""

import asyncio
import base64
import tempfile
from collections.abc import Collection
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec

from editor_backend.api.figures import differing_figures, figures_of
from editor_backend.api.pictures import marked, picture_request, region_for
from editor_backend.cli.report.problems import ProblemFinder, both_sides
from editor_backend.contract.base import Json
from editor_backend.contract.pictures import CaptureView
from editor_backend.daemon.running import running
from editor_backend.daemon.startup import Options
from editor_backend.errors import Refusal
from editor_backend.scene.reading.comparison import Comparison
from editor_backend.store.browsers import find_browser
from editor_backend.store.config import Config, read_config
from editor_backend.store.versions import SETTINGS, Version, versions
from editor_backend.workspace.git_changes import FileChange, GitChanges
from editor_backend.workspace.subjects import Subject
from editor_backend.workspace.workspace import Workspace

_MOST_PICTURED = 40


async def find_out(
    root: Path, spelling: str, *, pictures: bool, ignored: Collection[Path] = ()
) -> tuple[Json, dict[str, bytes]]:
    """The report as `--json` has it, and its pictures by file name."""
    config, warnings = read_config(root), list[str]()
    async with AsyncExitStack() as stack:
        sides = stack.enter_context(versions(root, spelling))
        for own in (path for path in ignored if path.is_relative_to(root)):
            for version in sides:
                version.files.pop(f"/{own.relative_to(root).as_posix()}", None)
        changes = GitChanges(*sides, config.schemas())
        rows, images = list[Json](), dict[str, bytes]()
        if changes.files:
            before, after = [await _serve(side, config, stack, warnings) for side in sides]
            rows = await _rows(changes, before, after, warnings)
            if pictures:
                images = await _draw(changes.files, rows, before, after, warnings)
    new = [problem for row in rows for problem in row["newProblems"]]
    found = {"ok": all(problem["severity"] != "error" for problem in new)} | changes.heading()
    return found | {"documents": rows, "warnings": changes.warnings + warnings}, images


async def _serve(
    version: Version, config: Config, stack: AsyncExitStack, warnings: list[str]
) -> Workspace:
    folder = tempfile.TemporaryDirectory(prefix="editor-report-", ignore_cleanup_errors=True)
    # The root's name is kept, since every JSON file in a folder called "scenes" is a scene.
    root = Path(stack.enter_context(folder), version.project.root.name or "project")
    version.copy_to(root)
    try:
        read_config(root)
    except Refusal as refusal:
        warnings.append(f"In {version.name}, {refusal.message} It was left out.")
        (root / SETTINGS[1:]).unlink()
    options = Options(root, port=0, headless=True)
    workspace = (await stack.enter_async_context(running(options, publish=False))).workspace
    # A commit may be anybody's, so it has no say in which program is run.
    workspace.disk.config = msgspec.structs.replace(workspace.disk.config, browser=config.browser)
    return workspace


async def _rows(
    changes: GitChanges, before: Workspace, after: Workspace, warnings: list[str]
) -> list[Json]:
    """One for each changed file, and one for each other scene whose errors differ."""
    finder, rows = ProblemFinder(before, after, warnings), []
    for file in changes.files:
        row: Json = file.row() | await finder.differences(file) | {"figures": [], "pictures": []}
        if file.comparison and (file.rows or file.through):
            try:
                sides = await both_sides(file, before, after)
                figures = [await figures_of(side) if side else None for side in sides]
                row["figures"] = differing_figures(*figures)
            except Refusal as refusal:
                warnings.append(f"{file.path} has no figures. {refusal.message}")
        rows.append(row)
    listed = {file.now for file in changes.files}
    for path, kind in sorted(changes.after.kinds.items()):
        if kind == "scene" and path not in listed:
            file = changes.compare(path, path)
            problems = await finder.differences(file, errors_only=True)
            if any(problems.values()):
                bare = {"status": "unchanged", "figures": [], "pictures": []}
                rows.append(file.row() | problems | bare)
    return rows


async def _draw(
    files: list[FileChange],
    rows: list[Json],
    before: Workspace,
    after: Workspace,
    warnings: list[str],
) -> dict[str, bytes]:
    """Lists each file's `pictures` in its row."""
    shown = [
        (file, file.comparison, row)
        for file, row in zip(files, rows, strict=False)
        if file.comparison and (file.rows or file.through)
    ]
    named, images = after.disk.config.browser, dict[str, bytes]()
    if shown and not find_browser(named):
        missing = f"the browser {named}" if named else "a browser (Chromium or Chrome)"
        warnings.append(f"The pictures are left out, because {missing} was not found.")
        return images
    if len(shown) > _MOST_PICTURED:
        warnings.append(f"Only the first {_MOST_PICTURED} scenes and prefabs have pictures.")
    for number, (file, comparison, row) in enumerate(shown[:_MOST_PICTURED], 1):
        try:
            drawn = await _pictures_of(file, comparison, before, after)
        except Refusal as refusal:
            # Its advice to open the page is about a daemon that is gone by the time it is read.
            cause = refusal.message.partition(" Open http")[0]
            if not images and refusal.code == "no_viewer" and cause != refusal.message:
                warnings.append(f"The pictures are left out, for want of a browser. {cause}")
                break
            warnings.append(f"{file.path} has no pictures. {cause}")
            continue
        for side, picture in drawn.items():
            images[name := f"report-{number}-{side}.png"] = base64.b64decode(picture["image"])
            facts = {key: picture[key] for key in ("camera", "cutAway", "notDrawn")}
            row["pictures"].append({"side": side, "file": name} | facts)
    return images


async def _pictures_of(
    file: FileChange, comparison: Comparison, before: Workspace, after: Workspace
) -> dict[str, Json]:
    region = await region_for(comparison, before, after, file.users)
    request = picture_request(CaptureView(), comparison.after) | {"region": region}
    old, new = await both_sides(file, before, after)
    wanted: dict[str, tuple[Subject | None, Json]] = {"before": (old, {}), "after": (new, {})}
    changes = marked(comparison)
    if old and file.kind == "scene" and any(changes["changes"]["rows"].values()):
        wanted["changes"] = new, changes
    taking = {
        side: subject.workspace.picture_taker.capture(subject, request | more)
        for side, (subject, more) in wanted.items()
        if subject
    }
    pictures = {}
    for side, picture in zip(
        taking, await asyncio.gather(*taking.values(), return_exceptions=True), strict=True
    ):
        if isinstance(picture, BaseException):
            raise picture
        pictures[side] = picture
    return pictures
