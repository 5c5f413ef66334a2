"""Opening scenes: at the start, for a new renderer, and on `load-scene` and `new-scene`."""

import asyncio
from itertools import islice
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.contract.params import LoadScene, NewScene
from editor_backend.daemon import basic
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.open_scene import OpenScene
from editor_backend.daemon.outside import note_twins, take_in_assets, take_in_scene
from editor_backend.daemon.renderer import resync, take_steps
from editor_backend.daemon.replies import acknowledge, envelope
from editor_backend.daemon.saving import keep_checkpoint, settle
from editor_backend.daemon.scene_choice import default_scene, new_scene_file, scaffold
from editor_backend.daemon.workspace import UNTITLED
from editor_backend.errors import Refusal
from editor_backend.scene.editing.draft import MAX_WARNINGS, random_guid
from editor_backend.scene.model import Scene
from editor_backend.scene.reading.validate import structure_faults, version_warnings
from editor_backend.session.state import Session
from editor_backend.session.steps import Note
from editor_backend.store.scenes import load_scene


class Candidate(NamedTuple):
    """A scene that is ready to be shown. `past` is its session, if it was set aside."""

    opened: OpenScene
    scene: Scene
    past: Session | None = None


async def _prepare(editor: Editor, key: str | None) -> Candidate:
    if (key or UNTITLED) in editor.workspace.shelved:
        opened, past = editor.workspace.read_shelved(key or UNTITLED)
        return Candidate(opened, past.scene, past)
    if key is None:
        file = new_scene_file(await scaffold(editor), random_guid())
        return Candidate(OpenScene(None, file), file.scene())
    editor.scenes.forget(key)
    loaded = await asyncio.to_thread(load_scene, editor.project.resolve(key, "scene"))
    return Candidate(OpenScene(key, loaded.file, loaded.signature), loaded.scene)


def _blank(key: str | None) -> Candidate:
    file = new_scene_file([], random_guid())
    return Candidate(OpenScene(key, file), file.scene())


def _show(editor: Editor, candidate: Candidate) -> None:
    editor.workspace.drop_shelved(candidate.opened.path or UNTITLED)
    editor.workspace.show(*candidate)
    editor.wanted_scene = editor.unopened = None
    if candidate.past is None:
        note_twins(editor)
    if editor.relay and editor.relay.replica:
        resync(editor)


async def open_for_renderer(editor: Editor, key: str | None, *, untitled: bool = False) -> None:
    """Never fails, whatever state the file is in. With no `key` it opens the default scene."""
    workspace = editor.workspace
    async with editor.file_lock:
        key = None if untitled else key or default_scene(editor)
        if workspace.open is None or workspace.open.path != key:
            workspace.shelve()
            try:
                _show(editor, await _prepare(editor, key))
            except Refusal as refusal:
                await _stand_in(editor, key, refusal)
        editor.wanted_scene = None
    await take_in_scene(editor)
    take_in_assets(editor, list(workspace.session.assets))
    workspace.flush()


async def _stand_in(editor: Editor, key: str | None, refusal: Refusal) -> None:
    if editor.basic_renderer:
        # It says that it has this scene open, so calls must not go to the file.
        _show(editor, _blank(key))
        return
    last = editor.workspace.last_path
    try:
        _show(editor, await _prepare(editor, None))
    except Refusal:
        _show(editor, _blank(None))
    editor.unopened = key or last or "", refusal.message


async def retry_unopened(editor: Editor) -> None:
    """Opens the scene that was unreadable at the start, unless work has begun in its stand-in."""
    history = editor.workspace.session.history
    if editor.unopened and not (editor.open.dirty or history.undo or history.redo):
        async with editor.file_lock:
            try:
                _show(editor, await _prepare(editor, editor.unopened[0]))
            except Refusal:
                return
        editor.workspace.flush()


async def release_departed(editor: Editor) -> None:
    """Sets the scene aside once a renderer that won't be restarted is gone."""
    relay = editor.relay
    if relay and relay.peer.closed and not editor.supervised:
        if editor.workspace.open:
            basic.absorb_unasked(editor, relay)
            await settle(editor)
        editor.relay = None
        editor.workspace.shelve(keep_history=relay.replica)
        editor.workspace.flush()


async def switch_scene(editor: Editor, job: Job[NewScene]) -> Json:
    workspace, leaving = editor.workspace, editor.open
    key = None
    if isinstance(job.params, LoadScene):
        key = editor.project.resolve(job.params.path, "scene").key
    if leaving.dirty and not job.params.force:
        raise Refusal(
            "unsaved_changes",
            f"{leaving.path or 'The untitled scene'} has unsaved changes. "
            "Use save-all first, or pass force:true to leave them in a checkpoint.",
        )
    async with editor.file_lock:
        if not workspace.shelved.get(key or UNTITLED):
            workspace.drop_shelved(key or UNTITLED)
        candidate = await _prepare(editor, key)
        fields: Json = {}
        # While its file can't be read, the live scene is the only good copy.
        if leaving.dirty or leaving.disk_error:
            text = leaving.rendered(workspace.scene).text()
            fields["checkpoint"] = await keep_checkpoint(editor, job.call.name, leaving.path, text)
            job.warnings.append(f"The scene that was open is kept as {fields['checkpoint']}.")
        if editor.basic_renderer:
            fields |= await basic.tell(editor, job, document=candidate.scene.document())
        del leaving  # so that its memory is free before the new scene is logged
        _show(editor, candidate)

    if candidate.past:
        job.warnings.append("This scene's unsaved work from before is back.")
    job.warnings += version_warnings(candidate.scene.header)
    job.warnings += islice(structure_faults(candidate.scene), MAX_WARNINGS)
    take_steps(editor, [Note("!load", job.origin(f"Open {key or 'a new scene'}"), {"path": key})])
    fields["entityCount"] = len(candidate.scene.entities)
    reply = acknowledge(editor, job, envelope(editor, job, fields, live=True))
    await take_in_scene(editor)
    return reply | {"revision": workspace.revision}
