"""What differs between two versions of a project, by file, entity and field. It blocks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file, reread_file
from editor_backend.gltf.links import linked_path, uris_in
from editor_backend.jsontext.values import read_object
from editor_backend.scene.drafting.trials import inverse_of
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import SIDECAR, Asset, Library, Prefab
from editor_backend.scene.model import Scene
from editor_backend.scene.reading.comparison import Comparison
from editor_backend.scene.reading.diff import Row, asset_rows, diff_page
from editor_backend.scene.reading.sentences import line_through, lines_of
from editor_backend.scene.reading.sprites import sprite_guids
from editor_backend.scene.schema.traits import Trait
from editor_backend.scene.view import View
from editor_backend.store.catalog import scene_identity
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.store.versions import SETTINGS, Version
from editor_backend.workspace.usages import Usages, User, quoted_in


@dataclass
class FileChange:
    """How one file differs. `was` and `now` are its paths, or None on a side that lacks it."""

    kind: str
    was: str | None
    now: str | None
    # Of a scene or a prefab.
    comparison: Comparison | None = None
    rows: list[Row] = field(default_factory=list)
    # For each changed file that a scene uses, its entities that do.
    through: dict[str, list[Entity]] = field(default_factory=dict)
    # Why it can't be compared.
    error: str | None = None

    @property
    def path(self) -> str:
        return self.now or self.was or ""

    @property
    def status(self) -> Literal["added", "deleted", "renamed", "changed"]:
        if not (self.was and self.now):
            return "added" if self.now else "deleted"
        return "changed" if self.was == self.now else "renamed"

    @property
    def users(self) -> list[int]:
        """The keys of the entities that use a changed file."""
        return [entity.key for entities in self.through.values() for entity in entities]

    def row(self) -> Json:
        """The file's item in the output of `diff --git --json`."""
        lines = []
        if comparison := self.comparison:
            lines = lines_of(comparison)
            lines += (line_through(at, comparison.after, e) for at, e in self.through.items())
        diff = diff_page(self.rows)
        row = {"path": self.path, "type": self.kind, "status": self.status}
        row |= {"formerPath": self.was or ""} if self.status == "renamed" else {}
        row |= {"error": self.error} if self.error else {}
        found = {"counts": diff["counts"], "diff": diff, "through": list(self.through)}
        return row | found | {"lines": lines}


class Side:
    """One version's JSON files, read as far as they can be."""

    def __init__(self, version: Version, traits: dict[str, Trait]) -> None:
        self.version = version
        kinds = {key: version.project.kind_of(key) for key in version.files}
        self.kinds = {key: kind for key, kind in kinds.items() if kind}
        # Of a scene, only its id.
        self.data: dict[str, Json] = {}
        for key, kind in self.kinds.items():
            with suppress(Refusal):
                read = scene_identity if kind == "scene" else read_object
                self.data[key] = read(version.read(key), key)
        # Of several files with one GUID, the copy has the longer name.
        longest_first = sorted(self.data, key=lambda key: (len(key), key), reverse=True)
        self.paths = {guid: key for key in longest_first if (guid := self.guid_of(key))}
        prefabs, assets = {}, {}
        for guid, key in self.paths.items():
            if self.kinds[key] == "prefab":
                prefabs[guid] = Prefab(key, self.data[key])
            elif self.kinds[key] != "scene":
                assets[guid] = Asset(key, self.kinds[key], self.data[key])
        self.library = Library(prefabs, traits, assets)

    def guid_of(self, key: str) -> str:
        guid = self.data.get(key, {}).get("id")
        return guid if type(guid) is str else ""

    def base_scenes(self, scene: Scene) -> list[tuple[View, str]]:
        """The scenes beneath one, nearest first, each with its path."""
        found, seen = [], [scene.header.get("id")]
        while type(guid := scene.header.get("baseScene")) is str and guid not in seen:
            if self.kinds.get(path := self.paths.get(guid, "")) != "scene":
                break
            scene = read_file("scene", self.version.read(path), path).scene()
            seen.append(guid)
            found.append((View(scene, self.library), path))
        return found

    def owners(self) -> dict[str, str]:
        """The file that each GUID means. A model or an image stands for its sidecar."""
        owners = dict(self.paths)
        for key in (key for key in self.paths.values() if self.kinds[key] == "meta"):
            owners |= dict.fromkeys(sprite_guids(self.data[key]), key)
        return {guid: key.removesuffix(SIDECAR) for guid, key in owners.items()}


class GitChanges:
    """Compares two versions of a project."""

    def __init__(self, before: Version, after: Version, traits: dict[str, Trait]) -> None:
        self.before, self.after = Side(before, traits), Side(after, traits)

    @property
    def warnings(self) -> list[str]:
        return list(self.before.version.warnings | self.after.version.warnings)

    def heading(self) -> Json:
        """What is compared. The working tree has no `commit`."""
        sides = {"before": self.before.version, "after": self.after.version}
        return {side: {"name": v.name, "commit": v.commit} for side, v in sides.items()}

    @cached_property
    def files(self) -> list[FileChange]:
        """The files that differ, and the scenes that use one of those. Scenes come first."""
        files = {}
        for was, now in self._differing():
            file = self.compare(was, now)
            is_json = file.kind not in ("binary", "settings")
            if file.rows or file.error or was != now or not is_json:
                files[file.path] = file
        self._follow_uses(files)
        order = {"scene": 0, "prefab": 1}
        return sorted(files.values(), key=lambda file: (order.get(file.kind, 2), file.path))

    def of_document(self, path: str) -> FileChange | None:
        """The comparison of one file, changed or not. None if neither side has it."""
        listed = (file for file in self.files if path in (file.was, file.now))
        unchanged = path in self.after.kinds
        return next(listed, None) or (self.compare(path, path) if unchanged else None)

    def _differing(self) -> Iterator[tuple[str | None, str | None]]:
        """The old and the new path of each file that differs.

        A file was renamed if its GUID, or failing one its content, is under another path.
        """
        before, after = self.before.version, self.after.version

        def likeness(side: Side, key: str) -> object:
            return side.kinds.get(key), side.guid_of(key) or side.version.digest(key)

        gone: dict[object, list[str]] = {}
        for key in sorted(before.files.keys() - after.files.keys()):
            gone.setdefault(likeness(self.before, key), []).append(key)
        for key in sorted(after.files):
            if key not in before.files:
                alike = gone and gone.get(likeness(self.after, key))
                yield alike.pop(0) if alike else None, key
            elif not after.has_same(key, before):
                yield key, key
        yield from ((key, None) for keys in gone.values() for key in keys)

    def compare(self, was: str | None, now: str | None) -> FileChange:
        kind = self.after.kinds.get(now or "") or self.before.kinds.get(was or "")
        file = FileChange(kind or ("settings" if SETTINGS in (was, now) else "binary"), was, now)
        try:
            if kind in SCENE_KINDS:
                file.comparison = self._comparison(file)
                file.rows = list(file.comparison.rows())
            elif kind:
                sides = ((self.before.version, was), (self.after.version, now))
                data = [read_object(v.read(key), _titled(key, v)) for v, key in sides if key]
                file.rows = asset_rows(file.path, kind, data[0], data[-1])
        except Refusal as refusal:
            file.error = refusal.message
        return file

    def _comparison(self, file: FileChange) -> Comparison:
        """Compares a scene or a prefab. The newer side gets the keys that a daemon gives it."""
        first, second = self.before.version, self.after.version
        new = file.now and read_file(file.kind, second.read(file.now), _titled(file.now, second))
        if not file.was:
            assert new
            before, after = Scene(new.header), new.scene()
        elif new:
            after = new.scene()
            old, _ = reread_file(first.read(file.was), _titled(file.was, first), new, after)
            before = old.scene()
        else:
            before = read_file(file.kind, first.read(file.was), _titled(file.was, first)).scene()
            after = Scene(before.header)
        wanted = before.patch_to(after.header, after.entities.values())
        views = View(before, self.before.library), View(after, self.after.library)
        return Comparison(*views, inverse_of(before, wanted), wanted, ignores_numbers=True)

    def _follow_uses(self, files: dict[str, FileChange]) -> None:
        """Notes in each scene which changed files it uses on both sides, however indirectly."""
        changed = {
            file.path.removesuffix(SIDECAR)
            for file in files.values()
            if file.status != "renamed" or file.rows
        }
        if not changed:
            return
        usages = self._usages()
        for path in sorted(changed):
            reached = {user.path for user in usages.all_users_of([path])}
            guids = {g for g, owner in usages.owners.items() if owner == path or owner in reached}
            for key in (key for key in reached if self.after.kinds.get(key) == "scene"):
                file = files.get(key) or self.compare(key, key)
                if file.comparison and file.was:
                    before, after = file.comparison.before.scene, file.comparison.after.scene
                    keys = {
                        k for g in guids for k in after.by_mention[g] if k in before.by_mention[g]
                    }
                    base = after.header.get("baseScene")
                    if keys or (type(base) is str and base in guids):
                        file.through[path] = after.ordered(keys)
                        files[key] = file

    def _usages(self) -> Usages:
        version, owners = self.after.version, self.before.owners() | self.after.owners()
        usages, guids = Usages(owners, {}), {guid.encode(errors="replace") for guid in owners}
        for key, kind in self.after.kinds.items():
            if kind != "meta":
                named = quoted_in(version.read(key), guids) - {self.after.guid_of(key)}
                usages.add_guids(User(key), named)
        for key in (key for key in version.files if key.lower().endswith(".gltf")):
            with suppress(Refusal):
                uris = uris_in(read_object(version.read(key), key))
                usages.add(User(key), filter(None, (linked_path(key, uri) for uri in uris)))
        return usages


def _titled(key: str, version: Version) -> str:
    return f"{key} of {version.name}"
