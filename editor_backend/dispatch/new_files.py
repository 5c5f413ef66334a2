"""Checks an edit that brings a proposal's new file into the project, or takes it out again."""

import asyncio

from editor_backend.dispatch.routes import Patches, Route
from editor_backend.errors import Refusal, coded
from editor_backend.scene.model import Scene
from editor_backend.session.document import Document
from editor_backend.session.needs import names_file
from editor_backend.workspace.usages import read_usages


async def check_new_files(route: Route, patches: Patches, *, force: bool) -> None:
    """Refuses an edit that would leave only part of such a file, or remove one that is in use."""
    if route.proposal or not any(document.made_in_proposal for document in patches):
        return
    after = {document: document.scene.layered() for document in patches}
    leaving = []
    for document, patch in patches.items():
        after[document].apply(patch)
        if not (document.made_in_proposal and patch):
            continue
        guid = after[document].header.get("id")
        if document.is_blank:
            await _check_arrival(route, document, guid)
        elif guid is None and "id" in document.scene.header:
            _check_is_untouched(document, after[document])
            leaving.append(document)
    if leaving and (said := await _uses_of(route, leaving, after)):
        if not force:
            message = f"{said[0]} Change that first, or pass force to remove it anyway."
            raise Refusal("in_use", message, breaks=said)
        route.command.warnings += said


async def _check_arrival(route: Route, document: Document, guid: object) -> None:
    if guid is None:
        raise Refusal("not_found", f"{document.name} is gone, since its accept was taken back.")
    catalog = route.workspace.disk.catalog
    await catalog.rescan()
    if document.is_absent and (holders := catalog.with_guid(guid)):
        words = (
            f"{holders[0]} has the id of the new {document.name}. Delete that file, or take only "
            "the other changes with entities."
        )
        raise Refusal(
            "already_exists", coded("id_taken", words, path=document.name, holder=holders[0])
        )


def _check_is_untouched(document: Document, after: Scene) -> None:
    if after.header or after.entities:
        words = (
            f"This would remove {document.name}, which has been changed since it was accepted. "
            "Take those changes back first, or the rest with revert-edit and entities."
        )
        message = coded("new_file_changed", words, path=document.name)
        raise Refusal("merge_conflict", message, conflicts=[])


async def _uses_of(
    route: Route, leaving: list[Document], after: dict[Document, Scene]
) -> list[str]:
    usages, edited = await read_usages(route.workspace), {document.name for document in after}

    def find() -> list[str]:
        said: list[str] = []
        for document in leaving:
            users = {user.path for user in usages.users_of([document.name]) if not user.proposal}
            users -= edited
            for other, scene in after.items():
                if names_file(scene.header, scene.entities.values(), document.scene.header["id"]):
                    users.add(other.name)
            said += (f"{user} uses {document.name}, which this removes." for user in sorted(users))
        return said

    return await asyncio.to_thread(find)
