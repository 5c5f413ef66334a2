"""Turns any spelling of a path into one key, and keeps it inside the project."""

import os
import unicodedata
from pathlib import Path
from typing import NamedTuple

from editor_backend.errors import Refusal, brief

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
    kind: f".{kind}.json" for kind in ("mesh", "atlas", "shader", "animset", "meta")
}
ASSET_KINDS = ("particle", "animation", "timeline", "material", "spriteanim")


class ProjectPath(NamedTuple):
    """`key` is how replies spell it, and `file` has no symlink left in it."""

    key: str
    file: Path
    kind: str | None

    @property
    def stem(self) -> str:
        return self.file.name.removesuffix(SUFFIXES.get(self.kind or "", "")).removesuffix(".json")


class Project:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.state = self.root / STATE_FOLDER
        self._prefix = os.path.join(self.root, "")
        self._folds_case = False

    def prepare(self) -> None:
        self.state.mkdir(mode=0o700, exist_ok=True)
        self.state.chmod(0o700)
        if not (ignore := self.state / ".gitignore").exists():
            ignore.write_text("*\n")
        self._folds_case = (self.root / STATE_FOLDER.upper() / ".gitignore").exists()

    def kind_of(self, key: str) -> str | None:
        folder, _, name = key.lower().rpartition("/")
        for kind, suffix in SUFFIXES.items():
            if name.endswith(suffix):
                return kind
        in_scenes = "scenes" in (self.root.name, *folder.split("/"))
        return "scene" if in_scenes and name.endswith(".json") and name[0] != "." else None

    def resolve(self, spelling: str, *kinds: str) -> ProjectPath:
        """With `kinds`, the resolved name must have one of their suffixes."""
        if "\0" in spelling or len(spelling) > 4096:
            raise Refusal("invalid_request", f"{brief(spelling)} is not a usable path.")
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
        key = "/" + "/".join(self._as_on_disk(parts) if self._folds_case else parts)
        kind = self.kind_of(key)
        if kinds and kind not in kinds:
            raise Refusal(
                "wrong_kind",
                f"{brief(key, 200)} is not a {' or '.join(kinds)} file. "
                f"The name must end in {' or '.join(SUFFIXES[kind] for kind in kinds)}.",
            )
        return ProjectPath(key, Path(real), kind)

    def _as_on_disk(self, parts: list[str]) -> list[str]:
        """Where `A` and `a` are one file, both get the spelling that the folder lists."""
        spelled: list[str] = []
        for part in parts:
            folder = self.root.joinpath(*spelled)
            names = os.listdir(folder) if os.path.isdir(folder) else []
            twins = (name for name in names if _folded(name) == _folded(part))
            spelled.append(part if part in names else next(twins, part))
        return spelled


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
