"""Takes in what others did to the files. All of it runs under the live lock."""

import asyncio
import contextlib
import hashlib

from editor_backend.daemon.editor import Editor
from editor_backend.daemon.open_scene import OpenScene
from editor_backend.daemon.renderer import edit_scene, resync, take_steps
from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile, reread_scene_file
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.merging.merge import merge, still_open
from editor_backend.scene.model import Patch, Scene, patch_between
from editor_backend.session.protocol import origin_of
from editor_backend.session.steps import AssetChanged, AssetStored, EndAsset, Reserve, Step
from editor_backend.store import atomic


def looks_changed(editor: Editor) -> bool:
    opened = editor.workspace.open
    if opened is None or opened.path is None:
        return False
    return atomic.signature(f"{editor.project.root}{opened.path}") != opened.signature


async def take_in_scene(editor: Editor, *, thorough: bool = False) -> None:
    """`thorough` compares content even if the file's signature is as it was."""
    workspace, opened = editor.workspace, editor.workspace.open
    if opened is None or opened.path is None or not (thorough or looks_changed(editor)):
        return None
    was = opened.missing, opened.disk_error and opened.disk_error.message
    seen = atomic.signature(f"{editor.project.root}{opened.path}")
    try:
        text, seen = await asyncio.to_thread(atomic.read, editor.project.resolve(opened.path))
        await _take_in_text(editor, opened, text)
        opened.missing, opened.disk_error = False, None
    except Refusal as refusal:
        gone = refusal.code == "not_found"
        if gone and await _follow_rename(editor, opened):
            return await take_in_scene(editor, thorough=True)
        opened.missing, opened.disk_error = gone, None if gone else refusal
    opened.signature = seen
    if was != (opened.missing, opened.disk_error and opened.disk_error.message):
        workspace.changed_otherwise()
    workspace.flush()
    return None


async def _take_in_text(editor: Editor, opened: OpenScene, text: bytes) -> None:
    workspace, scene = editor.workspace, editor.workspace.scene
    if opened.file.holds(text):
        return
    if opened.unsaved and (rendered := opened.rendered(scene)).holds(text):
        # Our own save, which a crash kept out of the log.
        workspace.mark_saved(rendered)
        workspace.count_write(opened.path or "")
        return
    file, patch, conflicts = await asyncio.to_thread(_merge_file, opened, scene, text)
    was_clean = not opened.unsaved
    origin = origin_of({"source": "disk"}, "Change on disk")
    edit_scene(
        editor, patch, "!disk", origin, {"count": len(patch.entities), "conflicts": len(conflicts)}
    )
    opened.file = file
    opened.unsaved = Patch() if was_clean else scene.patch_to(file.header, file)
    opened.conflicts = conflicts if opened.unsaved else []
    if held_back := [entity for entity in opened.unsaved.entities.values() if entity]:
        top_key, top_rank = max(e.key for e in held_back), max(e.rank for e in held_back)
        take_steps(editor, [Reserve(top_key + 1, top_rank // 1 + 1)])
    if not opened.unsaved:
        opened.cleared = False
        workspace.mark_safe()
    workspace.changed_otherwise()
    if patch and (relay := editor.basic_renderer):
        if relay.unreported:
            # Replacing its world would destroy edits that only the renderer has.
            relay.notify("file-changed", {"scenePath": opened.path, "document": scene.document()})
        else:
            resync(editor)


def _merge_file(
    opened: OpenScene, live: Scene, text: bytes
) -> tuple[SceneFile, Patch, list[Conflict]]:
    file, alignment = reread_scene_file(text, opened.path or "", opened.file, live)
    conflicts: list[Conflict] = []
    if opened.unsaved:
        disk = file.scene()
        mix, found = merge(opened.file.scene(), live, disk, alignment.doubtful)
        conflicts = still_open(opened.conflicts, found, mix, disk)
        patch = live.patch_to(mix.header, mix.entities.values())
    else:
        # The two files share their untouched entities, which spares comparing them.
        stored = {entity.key: entity for entity in opened.file}
        patch = patch_between(opened.file.header, stored, file.header, file)
    if file.layout.style == opened.file.layout.style:
        for entity in opened.file:
            if entity.key in patch.entities:
                file.remember(entity)
    return file, patch, conflicts


def note_twins(editor: Editor) -> None:
    opened, catalog = editor.workspace.open, editor.catalog
    if opened and opened.path in catalog.files and not opened.missing:
        twins = [k for k in _same_id(editor, opened) if k != opened.path]
        # The catalog may have seen a rename's new name before its old one.
        if twins != opened.twins and atomic.signature(f"{editor.project.root}{opened.path}"):
            opened.twins = twins
            editor.workspace.changed_otherwise()


def _same_id(editor: Editor, opened: OpenScene) -> list[str]:
    guid = opened.file.header.get("id")
    return editor.catalog.with_guid(guid, "scene") if guid else []


async def _follow_rename(editor: Editor, opened: OpenScene) -> bool:
    await editor.catalog.rescan()
    taken = {*opened.twins, *editor.workspace.shelved, opened.path}
    candidates = [key for key in _same_id(editor, opened) if key not in taken]
    if len(candidates) == 1:
        await follow_move(editor, candidates[0])
    return len(candidates) == 1


async def follow_move(editor: Editor, path: str) -> None:
    old = editor.open.path
    set_path(editor, path)
    editor.workspace.flush()
    # The checkpoints only lose their link to the scene if this fails.
    with contextlib.suppress(Refusal):
        await asyncio.to_thread(editor.checkpoints.follow_move, old or "", path)


def set_path(editor: Editor, path: str) -> None:
    """The open scene now belongs to another file. Its world and history stay."""
    workspace = editor.workspace
    editor.open.path, editor.wanted_scene, editor.unopened = path, None, None
    editor.scenes.forget(path)
    workspace.remember_path()
    workspace.changed_otherwise()
    workspace.on_reset()
    if relay := editor.basic_renderer:
        relay.notify("scene-moved", {"scenePath": path})
    else:
        resync(editor)


def take_in_assets(editor: Editor, paths: list[str]) -> None:
    """An asset's undo entries end when another hand changes its file. Unsaved edits stay."""
    steps: list[Step] = []
    for path in paths:
        if (asset := editor.workspace.session.assets.get(path)) is None:
            continue
        text = b""
        with contextlib.suppress(Refusal):
            text = atomic.read(editor.project.resolve(path))[0]
        outside = None if text == asset.stored.encode() else hashlib.sha256(text).hexdigest()
        if asset.parked and text == asset.text.encode():
            steps.append(AssetStored(path))
        elif outside != asset.outside:
            steps.append(AssetChanged(path, outside) if asset.parked else EndAsset(path))
    if steps:
        take_steps(editor, steps)
        editor.workspace.flush()
