"""Makes assets and prefabs inside a proposal. Their files are written once it is accepted."""

import asyncio
import os

from editor_backend.assets.edits import replace_data
from editor_backend.assets.schemas import default_document
from editor_backend.contract import params as p
from editor_backend.contract.base import Json
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.dispatch.consequences import commit_edit
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import refuse_unless_listed
from editor_backend.dispatch.proposal_route import ProposalRoute
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import same
from editor_backend.scene.drafting.draft import random_guid
from editor_backend.scene.editing.prefab_actions import create_prefab
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.store.paths import ProjectPath, windows_warnings
from editor_backend.workspace.new_files import blank_document
from editor_backend.workspace.opening import held_document

ID_REPLACED = "The id given is taken or isn't a GUID, so the file has a new one."


def _blank(command: Command, proposal: Proposal, path: ProjectPath) -> Document:
    refuse_unless_listed(path)
    command.warnings += windows_warnings(path.key)
    return blank_document(command.workspace, proposal, path)


async def propose_asset(
    command: Command, params: p.CreateAsset | p.AssetWrite, path: ProjectPath
) -> HandlerResult:
    """Makes an asset, or for `asset-write` replaces the one that the proposal sees there."""
    workspace, session, kind = command.workspace, command.workspace.session, params.type
    proposal = session.proposal(params.proposal or "")
    if kind == "scene":
        raise Refusal("no_live_world", "A proposal can make assets and prefabs, but no scene.")
    document = None
    if isinstance(params, p.AssetWrite):
        document, held = proposal.new_file(path.key), session.find(path.key)
        if not document and (os.path.exists(path.file) or (held and held.dirty)):
            document = await held_document(workspace, path)
    route = ProposalRoute(command, document or _blank(command, proposal, path), proposal)
    check_expectations(command, route.document.sha256, route.revisions)
    old = route.scene.header
    data: Json = default_document(kind, path.stem)
    if isinstance(params, p.AssetWrite):
        data, warnings = replace_data(kind, old, params.data, path.key, route.library)
        command.warnings += warnings
    if document is None:
        identity = {"id": _free_guid(route, data.get("id"))}
        data = identity | data | identity
    label = f"{'Write' if document else 'Create'} {path.key}"
    patch = Patch() if same(data, old) else Patch(header=data)
    fields = {"path": path.key, "guid": data.get("id")}
    done = await commit_edit(route, EditResult(fields, label, "!edit", patch=patch))
    route.describe()
    return done


def _free_guid(route: ProposalRoute, given: object) -> str:
    is_usable = type(given) is str and given and not route.workspace.disk.catalog.with_guid(given)
    if is_usable and not route.library.has(str(given)):
        return str(given)
    if given is not None:
        route.command.warnings.append(ID_REPLACED)
    return random_guid()


async def propose_prefab(
    route: ProposalRoute, params: p.Prefab, path: ProjectPath
) -> HandlerResult:
    """Makes a prefab of a subtree, and that subtree an instance of it, in one step."""
    if route.workspace.session.liveness != "all":
        # A renderer holds one document, so the prefab could never be accepted.
        route.command.refuse_unless_writing()
    document, guid = _blank(route.command, route.proposal, path), random_guid()
    scene, library = route.scene, route.library

    def work() -> tuple[EditResult, Patch]:
        prefab, edit_result = create_prefab(scene, library, params, path.key, guid)
        file = read_file("prefab", new_file(prefab.data), path.key)
        return edit_result, Patch({entity.key: entity for entity in file}, file.header)

    edit_result, content = await asyncio.to_thread(work)
    edit_result.fields |= {"path": path.key, "prefabGuid": guid, "prefabSaved": False}
    patches = {route.document: edit_result.patch, document: content}
    return await commit_edit(route, edit_result, patches)
