"""Pictures of a scene, and of changes to one."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING

from editor_backend.api.comparing import Compared, compare
from editor_backend.contract.base import Json
from editor_backend.contract.pictures import Captured, CaptureView
from editor_backend.contract.queries import Diff
from editor_backend.dispatch.call import READS, action
from editor_backend.errors import Refusal, brief
from editor_backend.scene.reading.comparison import Comparison
from editor_backend.scene.reading.rows import base_scene_rows, watch_key, watch_rows
from editor_backend.scene.refs import locate
from editor_backend.scene.view import View
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.store.versions import versions
from editor_backend.workspace.git_changes import GitChanges
from editor_backend.workspace.subjects import Subject, find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.changed_region import ChangedBoxes
    from editor_backend.geometry.shapes import Shapes

# The parameters that choose what is drawn. The page gets the others.
_SUBJECT = {"scenePath", "proposal", "changes", "entry", "git"}


@action("capture-view", Captured, READS, core=True, cancellable=True, advice="Look after you edit.")
async def capture_view(workspace: Workspace, params: CaptureView) -> Json:
    """A PNG of any scene or prefab, unsaved work included. notDrawn says what it lacks."""
    if params.git is not None:
        return await _of_git_range(workspace, params, params.git)
    if params.scenePath is None and params.proposal is None and params.entry is None:
        _ = workspace.active
    subject = await find_subject(workspace, params.scenePath, params.proposal)
    if not params.changes and params.entry is None:
        request = picture_request(params, View(subject.scene, subject.library))
        return await workspace.picture_taker.capture(subject, request)

    def work(compared: Compared) -> tuple[Subject, Comparison, Json]:
        comparison = compared.comparison()
        assets = [row for _, row in compared.asset_rows()]
        request = picture_request(params, comparison.after) | marked(comparison, assets)
        return Subject(workspace, compared.document, subject.proposal), comparison, request

    query = Diff(scenePath=params.scenePath, proposal=params.proposal, entry=params.entry)
    shown, comparison, request = await compare(workspace, query, work)
    region = await region_for(comparison, workspace, workspace)
    return await workspace.picture_taker.capture(shown, request | {"region": region})


def picture_request(params: CaptureView, view: View) -> Json:
    """What a tab is asked to draw: the parameters, with each entity given by its row's key."""

    def key(ref: object) -> str | None:
        return None if ref is None else watch_key(view.scene, locate(view, ref))

    return params.model_dump(exclude=_SUBJECT) | {
        "focus": key(params.focus),
        "only": key(params.only),
        "hide": [key(ref) for ref in params.hide or ()],
    }


def marked(comparison: Comparison, assets: Iterable[Json] = ()) -> Json:
    """The part of a request that has the changes drawn in colour, with ghosts."""
    return {"changes": {"rows": comparison.rows_to_draw(), "assets": [*assets], "side": "after"}}


async def region_for(
    comparison: Comparison, before: Workspace, after: Workspace, also: Iterable[int] = ()
) -> Json | None:
    """Where the changes, and the entities `also`, are. Each side has its own workspace's models."""
    keys = {*comparison.keys_to_show(), *also}

    def boxes(shapes: list["Shapes"]) -> "ChangedBoxes":
        from editor_backend.geometry.changed_region import changed_boxes

        return changed_boxes(shapes[0], keys)

    sides = await asyncio.gather(
        before.measurer.aside([comparison.before], boxes),
        after.measurer.aside([comparison.after], boxes),
    )
    from editor_backend.geometry.changed_region import region_of

    return region_of(list(sides))


async def _of_git_range(workspace: Workspace, params: CaptureView, spelling: str) -> Json:
    """No tab follows a commit, so the request holds the whole scene and its assets."""
    if params.proposal is not None or params.entry is not None:
        raise Refusal("invalid_request", "Give only one of git, entry and proposal.")
    subject, project = await find_subject(workspace, None), workspace.disk.project
    path = subject.document.name
    if params.scenePath:
        path = project.resolve(params.scenePath, *SCENE_KINDS).key
    traits = subject.library.traits

    def work() -> tuple[Comparison, Json, list[int]]:
        with versions(project.root, spelling) as sides:
            changes = GitChanges(*sides, traits)
            file = changes.of_document(path)
            if file is None:
                raise Refusal("not_found", f"Neither side of {brief(spelling)} has {path}.")
            if file.comparison is None:
                raise Refusal("unreadable_file", file.error or "")
            after = file.comparison.after
            bases = changes.after.base_scenes(after.scene)
        rows = [row for base in bases[::-1] for row in base_scene_rows(*base)]
        rows += (row for e in after.scene.ordered() for row in watch_rows(after, e, resolved=True))
        known = changes.before.library.assets | after.library.assets
        assets = [
            {"path": asset.path, "guid": guid, "assetType": asset.kind, "data": asset.data}
            for guid, asset in known.items()
            if asset.kind != "meta"
        ]
        request = picture_request(params, after) | marked(file.comparison)
        return (
            file.comparison,
            request | {"scene": {"entities": rows, "assets": assets}},
            file.users,
        )

    comparison, request, users = await asyncio.to_thread(work)
    region = await region_for(comparison, workspace, workspace, users)
    return await workspace.picture_taker.capture(subject, request | {"region": region})
