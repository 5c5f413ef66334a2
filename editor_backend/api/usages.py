"""What uses an asset, and what a scene costs to draw."""

import os
from typing import TYPE_CHECKING

from editor_backend.contract import usages as u
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import get
from editor_backend.errors import Refusal, listed_by
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.refs import locate
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.workspace.model_files import read_models
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.usages import User, read_usages
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.shapes import Shapes

_MAX_FILES = 200


@get("usages", u.UsedBy)
async def usages(workspace: Workspace, query: u.Usages) -> Json:
    """The files and entities that use an asset, through prefabs and other assets too."""
    graph, project = await read_usages(workspace), workspace.disk.project
    path = graph.owners.get(query.path) or project.resolve(query.path).key.removesuffix(SIDECAR)
    if path not in graph.kinds and not os.path.isfile(f"{project.root}{path}"):
        raise Refusal("not_found", f"{path} is no file of the project." + listed_by("scan-assets"))
    model = (await read_models(workspace.disk.catalog)).get(path)
    own = {*model.names, *model.meshes} if model and path != model.prefab else {path}
    users, direct = graph.all_users_of(own), graph.users_of(own)
    reached = own | {user.path for user in users}
    guids = {guid: owner for guid, owner in graph.owners.items() if owner in reached}
    order = {"scene": 0, "prefab": 1}
    listed = sorted(users, key=lambda user: (order.get(graph.kinds.get(user.path, ""), 2), user))
    rows = []
    for user in listed[:_MAX_FILES]:
        kind = graph.kinds.get(user.path, "meta")
        row = {"path": user.path, "type": "binary" if kind == "meta" else kind}
        row |= {"proposal": user.proposal} if user.proposal else {}
        entities = await _entities(workspace, user, guids, query) if kind in SCENE_KINDS else {}
        rows.append(row | {"direct": user in direct} | entities)
    return {"path": path, "usedBy": rows, "totalCount": len(users)}


async def _entities(
    workspace: Workspace, user: User, guids: dict[str, str], query: u.Usages
) -> Json:
    """Those of a scene or prefab that name one of the GUIDs. A file that can't be read has none."""
    try:
        spelling = user.path if user.path.startswith("/") else ""
        scene = (await find_subject(workspace, spelling, user.proposal or None)).scene
    except Refusal:
        return {}
    others = (guid for guid, owner in guids.items() if owner != user.path)
    keys = {key for guid in others for key in scene.by_mention[guid]}
    entities = [entity.named() for entity in scene.ordered(keys)[: query.entities]]
    return {"entities": entities, "entityCount": len(keys)}


@get("stats", u.SceneStats)
async def stats(workspace: Workspace, query: u.Stats) -> Json:
    """The triangles, meshes, materials and texture memory of what is shown, and the heaviest."""
    subject = await find_subject(workspace, query.subject, query.proposal)
    warnings: list[str] = []

    def work(scenes: list["Shapes"]) -> Json:
        from editor_backend.geometry.stats import stats_of

        only = None if query.guid is None else locate(scenes[0].view, query.guid)
        return stats_of(scenes, only, query.top, warnings)

    found = await workspace.measurer.aside(await with_bases(subject, warnings), work)
    return {"scenePath": subject.document.path, **found}
