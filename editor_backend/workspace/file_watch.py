"""Feeds the file watcher's hints to the catalog and the documents."""

import asyncio
from pathlib import Path

from editor_backend.store.paths import SUFFIXES
from editor_backend.store.watcher import hints
from editor_backend.workspace.disk_sync import documents_to_sync, looks_changed, merge_from_disk
from editor_backend.workspace.opening import hold_unmerged, retry_unopened
from editor_backend.workspace.renames import note_same_id_files
from editor_backend.workspace.workspace import Workspace

# Each of our own saves causes a hint too, so comparing content waits for a pause.
QUIET_SECONDS = 0.25


class FileWatch:
    """The background tasks that notice what other programs do to the project's files."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._disk = workspace.disk
        self._due = asyncio.Event()
        self._suspects: set[str] = set()
        self._looked_at = 0

    def start(self) -> None:
        self._workspace.tasks.spawn(self._follow_hints())
        self._workspace.tasks.spawn(self._merge_changed_files())

    def _folders(self) -> set[Path]:
        project, documents = self._disk.project, self._workspace.session.documents.values()
        own = {project.file_of(document.path).parent for document in documents if document.path}
        return {project.root, *self._disk.catalog.folders, *own}

    def _keys(self, paths: set[Path]) -> set[str]:
        """The catalog's keys for changed paths.

        A binary file goes by the `.meta.json` beside it.
        """
        root, listed = self._disk.project.root, self._disk.catalog.files
        keys = {"/" + p.relative_to(root).as_posix() for p in paths if p.is_relative_to(root)}
        sidecars = {key + SUFFIXES["meta"] for key in keys}
        return {key for key in keys if key.lower().endswith(".json")} | (sidecars & listed.keys())

    async def _follow_hints(self) -> None:
        """Refreshes the catalog at each hint, and wakes the task that merges."""
        workspace, catalog = self._workspace, self._disk.catalog
        async for paths in hints(self._folders):
            keys = self._keys(paths or set())
            if paths is None:
                workspace.recovery_log.locate()
            if (paths is not None and not keys) or self._disk.project_lock.lost:
                continue
            held = {document.name for document in documents_to_sync(workspace.session)}
            self._suspects |= held & keys
            self._due.set()
            with workspace.transaction():
                await (catalog.rescan() if paths is None else catalog.refresh(keys))
                if paths is None or not keys <= held:
                    for document in documents_to_sync(workspace.session):
                        note_same_id_files(self._disk, document)
                    self._due.set()

    async def _merge_changed_files(self) -> None:
        """Merges changed files into their documents.

        It is a task of its own, so that a stalled renderer doesn't hold up the catalog.
        """
        workspace, session = self._workspace, self._workspace.session
        while True:
            try:
                async with asyncio.timeout(QUIET_SECONDS if self._suspects else None):
                    await self._due.wait()
            except TimeoutError:
                await self._compare_content()
                continue
            self._due.clear()
            due = (
                d for d in documents_to_sync(session) if d.missing or looks_changed(self._disk, d)
            )
            if workspace.startup.unopened or any(due) or self._unmerged():
                async with workspace.turn():
                    async with workspace.merge_lock:
                        for document in documents_to_sync(session):
                            await merge_from_disk(workspace, document, thorough=document.missing)
                    await hold_unmerged(workspace)
                    await retry_unopened(workspace)

    def _unmerged(self) -> bool:
        """Whether a prefab or an asset has conflicts from a git merge.

        It looks only once the catalog has changed, so that saving a scene costs no scan.
        """
        catalog, before = self._disk.catalog, self._looked_at
        self._looked_at = catalog.revision
        return before != catalog.revision and bool(catalog.unmerged())

    async def _compare_content(self) -> None:
        """Compares the hinted files by content, since `stat` can miss a change."""
        workspace = self._workspace
        suspects = self._suspects
        self._suspects = set()
        for document in documents_to_sync(workspace.session):
            if document.displaced or document.path not in suspects:
                continue
            if not await self._disk.holds(document.name, document.file):
                async with workspace.turn(), workspace.merge_lock:
                    if document in documents_to_sync(workspace.session):
                        await merge_from_disk(workspace, document, thorough=True)
