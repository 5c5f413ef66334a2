"""Turns any spelling of a path into one key, and keeps it inside the project."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from editor_backend.errors import Refusal, brief
from editor_backend.formats.scene_file import not_imported

STATE_FOLDER = ".editor"

WRITABLE = {
    "scene": ".scene.json",
    "prefab": ".prefab.json",
    "particle": ".particle.json",
    "animation": ".anim.json",
    "timeline": ".timeline.json",
    "material": ".mat.json",
    "spriteanim": ".spriteanim.json",
}
SUFFIXES = WRITABLE | {
    kind: f".{kind}.json" for kind in ("mesh", "atlas", "shader", "animset", "rig2d", "meta")
}
SCENE_KINDS = ("scene", "prefab")
ASSET_KINDS = ("particle", "animation", "timeline", "material", "spriteanim")
# The engine's levels and Pascal's buildings are kept beside scenes.
_NOT_SCENES = (".level.json", ".pascal.json")
_PASCAL = re.compile(rb'"nodes"\s*:\s*\{')

_NOT_ON_WINDOWS = re.compile(
    r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³])(?= *(\.|$))', re.I
)


class ProjectPath(NamedTuple):
    """A checked path inside the project.

    `key` is how replies spell it, such as `/main.scene.json`. `file` has no symlink left in it.
    """

    key: str
    file: Path
    kind: str | None

    @property
    def stem(self) -> str:
        return self.file.name.removesuffix(SUFFIXES.get(self.kind or "", "")).removesuffix(".json")


def free_path(key: str, kind: str, is_taken: Callable[[str], bool]) -> str:
    """The path itself, or else one such as `/oak-2.mat.json`."""
    stem, suffix = key[: -len(SUFFIXES[kind])], SUFFIXES[kind]
    numbered = (f"{stem}-{number}{suffix}" for number in count(2))
    return next(path for path in chain([key], numbered) if not is_taken(path))


def _is_pascal(file: Path) -> bool:
    with suppress(OSError):
        if file.suffix.lower() == ".json" and file.is_file():
            with file.open("rb") as opened:
                return bool(_PASCAL.search(opened.read(1 << 16)))
    return False


class Project:
    """A project's folder, and the paths inside it."""

    def __init__(self, root: Path) -> None:
        self._folds_case = False
        self.move_to(root)

    def move_to(self, root: Path) -> None:
        """Follows a renamed root. Keys stay valid, but a `ProjectPath` must be resolved again."""
        self.root = real_path(root)
        self.state = self.root / STATE_FOLDER
        self._prefix = os.path.join(self.root, "")

    def prepare(self) -> None:
        """Makes `.editor/`, private and ignored by git, and learns if the disk ignores case."""
        self.state.mkdir(mode=0o700, exist_ok=True)
        self.state.chmod(0o700)
        # A full disk may have left it empty.
        if not (ignore := self.state / ".gitignore").exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")
        self._folds_case = (self.root / STATE_FOLDER.upper() / ".gitignore").exists()

    def file_of(self, key: str) -> Path:
        """Where the file with this key is. For a path that a caller gave, use `resolve`."""
        return self.root / key.lstrip("/")

    def kind_of(self, key: str) -> str | None:
        """The kind of file that a path names, such as "scene". None if it is no known kind."""
        folder, _, name = key.lower().rpartition("/")
        for kind, suffix in SUFFIXES.items():
            if name.endswith(suffix):
                return kind
        if name.endswith(_NOT_SCENES):
            return None
        in_scenes = "scenes" in (self.root.name, *folder.split("/"))
        return "scene" if in_scenes and name.endswith(".json") and name[0] != "." else None

    def resolve(self, spelling: str, *kinds: str) -> ProjectPath:
        """Checks a path that a caller gave. Refuses one that leads outside the project.

        With `kinds`, the file must be of one of those.
        """
        if "\0" in spelling or len(spelling) > 4096:
            raise Refusal("invalid_request", f"{brief(spelling)} is not a usable path.")
        if os.name == "nt" and (faults := windows_warnings(spelling.replace(os.sep, "/"))):
            raise Refusal("invalid_request", faults[0])
        real = os.path.realpath(self._prefix + spelling.lstrip("/"))
        parts = real.removeprefix(self._prefix).split(os.sep)
        outside = not os.path.join(real, "").startswith(self._prefix)
        if outside or any(part.lower() == STATE_FOLDER for part in parts if real != str(self.root)):
            raise Refusal(
                "path_outside_root",
                f"{brief(spelling)} leads outside the project or into {STATE_FOLDER}/. "
                "Give a path relative to the project's root.",
            )
        if real == str(self.root):
            parts = []
        if self._folds_case:
            parts = _as_listed(self.root, parts)
        key = "/" + "/".join(parts)
        kind = self.kind_of(key)
        if "scene" in kinds and kind is None and _is_pascal(Path(real)):
            raise not_imported(key)
        if kinds and kind not in kinds:
            raise Refusal(
                "wrong_kind",
                f"{brief(key, 200)} is not a {' or '.join(kinds)} file. "
                f"The name must end in {' or '.join(SUFFIXES[kind] for kind in kinds)}.",
            )
        return ProjectPath(key, self.root.joinpath(*parts), kind)

    def respelled(self, path: ProjectPath, spelling: str) -> ProjectPath | None:
        """The target of a rename of case alone, which `resolve` would take for `path` itself."""
        name, old = os.path.basename(spelling), path.file.name
        if name == old or _folded(name) != _folded(old) or self.resolve(spelling).key != path.key:
            return None
        return ProjectPath(path.key.removesuffix(old) + name, path.file.with_name(name), path.kind)


def real_path(path: Path) -> Path:
    """Absolute, without symlinks, and in the letter case that the disk has."""
    real = Path(os.path.realpath(path))
    if not os.path.exists(real):
        return real
    return Path(real.anchor, *_as_listed(Path(real.anchor), real.parts[1:]))


def windows_warnings(key: str) -> list[str]:
    """Warns of names in a new file's path that would stop git from checking it out on Windows."""
    return [
        f"Windows can't hold the name {brief(name)}, because of {brief(fault[0])}. "
        "Choose another if the project is to be used there."
        for name in key.split("/")
        if name not in (".", "..") and (fault := _NOT_ON_WINDOWS.search(name))
    ]


def _as_listed(folder: Path, parts: Iterable[str]) -> list[str]:
    """The parts of a path as their folders list them, for a disk where `A` and `a` are one file."""
    spelled: list[str] = []
    for part in parts:
        try:
            names = os.listdir(folder.joinpath(*spelled))
        except OSError:
            names = []
        matches = (name for name in names if _folded(name) == _folded(part))
        spelled.append(part if part in names else next(matches, part))
    return spelled


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
