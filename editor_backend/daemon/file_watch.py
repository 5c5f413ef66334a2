"""Feeds the file watcher's hints to the catalog and the open scene."""

import asyncio
from pathlib import Path

from editor_backend.daemon.editor import Editor
from editor_backend.daemon.opening import retry_unopened
from editor_backend.daemon.outside import looks_changed, note_twins, take_in_assets, take_in_scene
from editor_backend.store import atomic
from editor_backend.store.watcher import hints

# Each of our own saves causes a hint too, so comparing content waits for a pause.
QUIET_SECONDS = 0.25


class FileWatch:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._assets: set[str] = set()
        self._due = asyncio.Event()
        self._suspect = False

    def start(self) -> None:
        self._editor.spawn(self._follow_hints())
        self._editor.spawn(self._take_in())

    def _folders(self) -> set[Path]:
        editor = self._editor
        opened = editor.workspace.open
        own = (editor.project.root / opened.path[1:]).parent if opened and opened.path else None
        return editor.catalog.folders | ({own} if own and own.is_dir() else set())

    async def _follow_hints(self) -> None:
        editor, root = self._editor, self._editor.project.root
        async for paths in hints(self._folders, editor.notices.append):
            keys = {
                "/" + p.relative_to(root).as_posix()
                for p in paths or ()
                if p.suffix.lower() == ".json"
            }
            if paths is not None and not keys:
                continue
            opened, assets = editor.workspace.open, editor.workspace.session.assets.keys()
            self._suspect |= paths is None or bool(opened and opened.path in keys)
            self._due.set()
            await (editor.catalog.rescan() if paths is None else editor.catalog.refresh(keys))
            self._assets |= assets if paths is None else assets & keys
            if paths is None or keys != {opened and opened.path}:
                note_twins(editor)
                self._due.set()

    async def _take_in(self) -> None:
        """Apart from the hints, so that a stalled renderer's lock doesn't hold up the catalog."""
        editor = self._editor
        while True:
            try:
                await asyncio.wait_for(self._due.wait(), QUIET_SECONDS if self._suspect else None)
            except TimeoutError:
                self._suspect = False
                await self._compare_content()
                continue
            self._due.clear()
            opened = editor.workspace.open
            lost = bool(opened and opened.missing)
            if lost or self._assets or editor.unopened or looks_changed(editor):
                async with editor.live_lock:
                    assets, self._assets = list(self._assets), set()
                    take_in_assets(editor, assets)
                    await take_in_scene(editor, thorough=lost)
                    await retry_unopened(editor)

    async def _compare_content(self) -> None:
        editor, opened = self._editor, self._editor.workspace.open
        if opened and opened.path:
            file = editor.project.root / opened.path[1:]
            if not await asyncio.to_thread(atomic.holding, file, opened.file.pieces):
                async with editor.live_lock:
                    await take_in_scene(editor, thorough=True)
