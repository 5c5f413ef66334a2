"""The project's prefabs and assets as edits and watchers see them: unsaved work over the files."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from editor_backend.contract.base import Json
from editor_backend.formats.codecs import document_of
from editor_backend.scene.library import Asset, Library, Prefab
from editor_backend.scene.schema.traits import Trait
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session
from editor_backend.store.catalog import Catalog
from editor_backend.store.paths import free_path


class LibraryContents(NamedTuple):
    """The project's prefabs and assets, by path and as a library.

    It is replaced and never mutated, so `is` tells whether a copy is current.
    """

    by_path: dict[str, Asset]
    library: Library


class Libraries:
    """Builds the library of the project, and that of each proposal, and caches them."""

    def __init__(self, session: Session, catalog: Catalog, traits: dict[str, Trait]) -> None:
        self._session = session
        self._catalog = catalog
        self._current = LibraryContents({}, Library({}, traits))
        self._made_at = (-1, -1)
        self._data: WeakKeyDictionary[Document, tuple[int, Json]] = WeakKeyDictionary()
        self._proposed: WeakKeyDictionary[Proposal, tuple[object, LibraryContents]] = (
            WeakKeyDictionary()
        )

    def contents(self, proposal: Proposal | None = None) -> LibraryContents:
        """The prefabs and assets as they are now, or as a proposal would make them."""
        if (now := (self._catalog.revision, self._session.library_revision)) != self._made_at:
            self._current = self._indexed(self._by_path(), self._current)
            self._made_at = now
        overlays = (
            [o for o in proposal.changing() if o.document.kind != "scene"] if proposal else []
        )
        if not (proposal and overlays):
            return self._current
        made_at, contents = self._proposed.get(proposal, (None, self._current))
        if made_at != (now, proposal.revision):
            by_path = dict(self._current.by_path)
            for overlay in overlays:
                path, kind = overlay.document.name, overlay.document.kind
                if overlay.document.is_absent:
                    path = free_path(path, kind, by_path.__contains__)  # as an accept would
                by_path[path] = Asset(path, kind, document_of(kind, overlay.scene))
            contents = self._indexed(by_path, contents)
            self._proposed[proposal] = (now, proposal.revision), contents
        return contents

    def _by_path(self) -> dict[str, Asset]:
        """The catalog's files, with each edited document in the place of its file."""
        listings = self._catalog.files.items()
        files = {path: Asset(path, f.kind, f.data) for path, f in listings if f.data is not None}
        for document in self._session.documents.values():
            current = self._session.is_live(document) and not document.missing
            if document.is_blank:
                if document.dirty:
                    files.pop(document.name, None)
            elif document.kind != "scene" and (current or (document.is_asset and document.dirty)):
                files[document.name] = Asset(document.name, document.kind, self._data_of(document))
        return files

    def _data_of(self, document: Document) -> Json:
        if self._data.get(document, (None,))[0] != document.revision:
            self._data[document] = document.revision, document.data()
        return self._data[document][1]

    def _indexed(self, by_path: dict[str, Asset], earlier: LibraryContents) -> LibraryContents:
        """Builds a library from the files.

        What is unchanged since `earlier` stays the same object, so that caches of it stay valid.
        """
        chosen: dict[str, Asset] = {}
        for path, file in by_path.items():
            guid = file.data.get("id")
            usable = type(guid) is str and guid
            if usable and (guid not in chosen or self._catalog.in_use.get(usable) == path):
                chosen[usable] = file
        old = earlier.library
        prefabs = {g: Prefab(f.path, f.data) for g, f in chosen.items() if f.kind == "prefab"}
        prefabs |= {guid: was for guid, was in old.prefabs.items() if was == prefabs.get(guid)}
        assets = {guid: file for guid, file in chosen.items() if file.kind != "prefab"}
        unchanged = (prefabs, assets) == (old.prefabs, old.assets)
        return LibraryContents(by_path, old if unchanged else Library(prefabs, old.traits, assets))
