"""Which of the project's files use which: on disk, in unsaved work and in proposals."""

import asyncio
import contextlib
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from editor_backend.errors import Refusal
from editor_backend.exchange.records import source_of
from editor_backend.gltf.links import linked_path
from editor_backend.jsontext.values import collect_strings, encode
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.reading.sprites import sprite_guids
from editor_backend.store import atomic
from editor_backend.store.catalog import Listing
from editor_backend.store.disk import Disk
from editor_backend.store.paths import Project
from editor_backend.workspace.new_files import unwritten_files
from editor_backend.workspace.workspace import Workspace

_CHUNK_BYTES = 1 << 20
_LONGEST_GUID = 256


class User(NamedTuple):
    """A file, or what a proposal would make of it."""

    path: str
    proposal: str = ""

    def __str__(self) -> str:
        return f"the proposal {self.proposal!r}" if self.proposal else self.path


class Usages:
    """Which file uses which.

    A model or an image goes by its own path, and not by that of its sidecar.
    """

    def __init__(self, owners: dict[str, str], kinds: dict[str, str]) -> None:
        # The file that each GUID means, and the kind of each file.
        self.owners = owners
        self.kinds = kinds
        self._uses: dict[str, set[str]] = {}
        self._users: dict[str, set[User]] = {}

    def add(self, user: User, used: Iterable[str]) -> None:
        for path in used:
            if path != user.path:
                self._uses.setdefault(user.path, set()).add(path)
                self._users.setdefault(path, set()).add(user)

    def add_guids(self, user: User, strings: Iterable[str]) -> None:
        self.add(user, (self.owners[text] for text in strings if text in self.owners))

    def users_of(self, paths: Collection[str]) -> set[User]:
        """Those that name one of these files, and aren't among them."""
        users = {user for path in paths for user in self._users.get(path, ())}
        return {user for user in users if user.path not in paths}

    def all_users_of(self, paths: Collection[str]) -> set[User]:
        """The users of these files, the users of those, and so on."""
        found, reached = set[User](), set(paths)
        while users := self.users_of(reached):
            found |= users
            reached |= {user.path for user in users}
        return found

    def unshared(self, paths: set[str], certain: set[str]) -> set[str]:
        """`certain`, and those of `paths` that nothing needs once the result has gone."""
        left = paths | certain
        while shared := {
            path
            for path in left - certain
            if any(user.path not in left for user in self._users.get(path, ()))
        }:
            left -= shared
        return left

    def reached_by_scenes(self) -> set[str]:
        """The scenes and all that they use. No scene names an atlas, but it serves its sprites."""
        reached = set[str]()
        pending = [path for path, kind in self.kinds.items() if kind == "scene"]
        while pending:
            if (path := pending.pop()) not in reached:
                reached.add(path)
                pending += self._uses.get(path, ())
        atlases = (path for path, kind in self.kinds.items() if kind == "atlas")
        return reached | {path for path in atlases if reached & self._uses.get(path, set())}


async def read_usages(workspace: Workspace) -> Usages:
    """Finds which file uses which.

    It reads every scene, so it costs as much as the project is large.
    """
    catalog, session = workspace.disk.catalog, workspace.session
    await catalog.rescan()
    uris, files = await catalog.model_uris(), dict(catalog.files)
    in_use = {key for key, f in files.items() if catalog.with_guid(f.guid)[:1] == [key]}
    edits = [(User(d.name), d.kind, d.edits()) for d in session.documents.values()]
    edits += [
        (User(overlay.document.name, proposal.name), overlay.document.kind, overlay.change.wanted)
        for proposal in session.listed_proposals()
        for overlay in proposal.changing()
    ]
    unsaved = [
        (user, [encode(patch.header), *(e.text for e in patch.entities.values() if e)])
        for user, _, patch in edits
    ]
    unwritten = {str(h["id"]): d.name for d, h in unwritten_files(workspace, None).items()}
    kinds = {user.path: kind for user, kind, _ in edits}
    kinds |= {key.removesuffix(SIDECAR): listing.kind for key, listing in files.items()}

    def work() -> Usages:
        owners = {g: key.removesuffix(SIDECAR) for key in in_use for g in _guids_of(files[key])}
        owners |= unwritten
        usages, guids = Usages(owners, kinds), {guid.encode(errors="replace") for guid in owners}
        for key, listing in files.items():
            if listing.kind == "meta":
                usages.add(User(key.removesuffix(SIDECAR)), [source_of(key, listing.data or {})])
            elif listing.data is None or listing.unreadable:
                text = _text_of(workspace.disk.project, key)
                usages.add_guids(User(key), quoted_in(text, guids) - {listing.guid})
            else:
                collect_strings(listing.data, strings := set[str]())
                usages.add_guids(User(key), strings - {listing.guid})
        for model, each in uris.items():
            usages.add(User(model), filter(None, (linked_path(model, uri) for uri in each)))
        for user, texts in unsaved:
            usages.add_guids(user, quoted_in(b"".join(texts), guids))
        return usages

    return await asyncio.to_thread(work)


async def files_naming(
    disk: Disk, guids: Collection[str], *, apart_from: Collection[str]
) -> dict[str, list[str]]:
    """The scenes and prefabs on disk whose text has some of the GUIDs, each with those."""
    keys = [key for key, _ in disk.catalog.of_kind("scene", "prefab") if key not in apart_from]

    def named_in(key: str) -> list[str]:
        text = _text_of(disk.project, key)
        return [guid for guid in sorted(guids) if encode(guid)[1:-1] in text]

    return await asyncio.to_thread(lambda: {key: found for key in keys if (found := named_in(key))})


def _guids_of(listing: Listing) -> Iterator[str]:
    """The GUIDs that mean a file. An image also answers to those of its sprites."""
    yield str(listing.guid)
    if listing.kind == "meta":
        yield from sprite_guids(listing.data or {})


def _text_of(project: Project, key: str) -> bytes:
    with contextlib.suppress(Refusal):
        return atomic.read(project.resolve(key))[0]
    return b""


def quoted_in(text: bytes, wanted: set[bytes]) -> set[str]:
    """The wanted GUIDs that a text quotes, even inside a string of JSON such as Animator.clips."""
    found = set[bytes]()
    for start in range(0, len(text), _CHUNK_BYTES):
        chunk = text[start : start + _CHUNK_BYTES + _LONGEST_GUID]
        found |= wanted.intersection(chunk.replace(b"\\", b"").split(b'"')[1:-1])
    return {guid.decode() for guid in found}
