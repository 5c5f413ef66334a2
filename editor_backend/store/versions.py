"""A project's files as a commit has them, or as the working tree does. Everything here blocks.

It only reads. It uses git's plumbing, since `git diff` and `git status` may rewrite the index.
"""

import hashlib
import re
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from editor_backend.errors import Refusal, brief
from editor_backend.store.catalog import BINARIES, is_skipped
from editor_backend.store.git import run_git
from editor_backend.store.paths import Project

SETTINGS = "/editor.toml"
_DRAWN = (*BINARIES, ".bin", ".avif", ".ttf", ".otf", ".woff", ".woff2")
_TEXT = (".json", ".gltf", ".toml")
_LINK, _SUBMODULE = "120000", "160000"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s.*?\boid sha256:([0-9a-f]{64})\s", re.S)
_LONGEST_POINTER = 1024


class _File(NamedTuple):
    """Where git keeps a file. `blob` is its id in the repository around `folder`, if it has one."""

    folder: Path
    blob: str | None


class Version:
    """The project's files in one commit.

    `commit` is None for the working tree, which is without the files that git ignores.
    """

    def __init__(self, root: Path, name: str, commit: str | None, stack: ExitStack) -> None:
        self.project, self.name, self.commit = Project(root), name, commit
        # What could not be read as it should be: each warning once, in order.
        self.warnings: dict[str, None] = {}
        self._stack, self._readers = stack, dict[Path, subprocess.Popen[bytes]]()
        self.files = {key: file for key, file in self._list(root, commit) if self._matters(key)}

    def _list(self, folder: Path, commit: str | None, at: str = "/") -> Iterator[tuple[str, _File]]:
        for name, (mode, blob) in _committed(folder, commit) if commit else _working(folder):
            if mode == _SUBMODULE and (folder / name / ".git").exists():
                yield from self._list(folder / name, commit and blob, f"{at}{name}/")
            elif mode == _SUBMODULE:
                self._warn(f"The submodule {at}{name} is not checked out, so is left out.")
            elif mode != _LINK:
                yield at + name, _File(folder, blob)

    def _warn(self, warning: str) -> None:
        self.warnings[warning] = None

    def _matters(self, key: str) -> bool:
        if any(map(is_skipped, key.split("/")[:-1])) or re.search("[\ud800-\udfff]", key):
            return False
        return bool(key == SETTINGS or self.project.kind_of(key) or key.lower().endswith(_DRAWN))

    def read(self, key: str) -> bytes:
        """A file's bytes. One in Git LFS is looked for on this machine, and never fetched."""
        content = self._stored(key)
        if not (oid := _lfs_oid(content)):
            return content
        folder = self.files[key].folder
        objects = (
            folder / run_git(folder, "rev-parse", "--git-common-dir").strip() / "lfs" / "objects"
        )
        for file in (objects / oid[:2] / oid[2:4] / oid, self.project.file_of(key)):
            if file.is_file() and hashlib.sha256(found := file.read_bytes()).hexdigest() == oid:
                return found
        advice = "`git lfs fetch --all` gets it."
        self._warn(f"{key} of {self.name} is in Git LFS and was not fetched. {advice}")
        return content

    def digest(self, key: str) -> str:
        """A hash that is the same for a file and its LFS pointer, and with either line end."""
        content = self._stored(key)
        if key.lower().endswith(_TEXT):
            content = self.read(key).replace(b"\r\n", b"\n")
        return _lfs_oid(content) or hashlib.sha256(content).hexdigest()

    def has_same(self, key: str, other: "Version") -> bool:
        blob = self.files[key].blob
        is_same_blob = blob is not None and blob == other.files[key].blob
        return is_same_blob or self.digest(key) == other.digest(key)

    def copy_to(self, root: Path) -> None:
        root.mkdir(parents=True)
        copy = Project(root)
        for key in self.files:
            file = copy.resolve(key).file
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(self.read(key))

    def _stored(self, key: str) -> bytes:
        folder, blob = self.files[key]
        file = self.project.file_of(key)
        # A sparse checkout lacks files that are part of the working tree all the same.
        if blob is None or (self.commit is None and file.is_file()):
            return file.read_bytes()
        if folder not in self._readers:
            command, pipe = ["git", "cat-file", "--batch"], subprocess.PIPE
            process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, bufsize=-1)
            self._readers[folder] = self._stack.enter_context(process)
        reader = self._readers[folder]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{blob}\n".encode())
        reader.stdin.flush()
        heading = reader.stdout.readline().split()
        if len(heading) != 3:
            raise Refusal("unreadable_file", f"git doesn't have {key} of {self.name}.")
        content: bytes = reader.stdout.read(int(heading[2]))
        reader.stdout.read(1)
        return content


@contextmanager
def versions(root: Path, spelling: str) -> Iterator[tuple[Version, Version]]:
    """The two sides of `REF`, `A..B` or `A...B`, which mean what they do to `git diff`."""
    run_git(root, "rev-parse", "--git-dir")
    first, *rest = re.split(r"(\.\.\.?)", spelling, maxsplit=1)
    first = first or "HEAD"
    start, second, end = _commit(root, first), "the working tree", None
    if rest:
        second = rest[1] or "HEAD"
        end = _commit(root, second)
        if rest[0] == "...":
            advice = f"{first} and {second} share no commit here. A shallow clone needs a fetch."
            start = run_git(root, "merge-base", start, end, advice=advice).strip()
    with ExitStack() as stack:
        before, after = Version(root, first, start, stack), Version(root, second, end, stack)
        if not (before.files or after.files):
            raise Refusal("not_found", f"git knows of no scene or asset in {root}.")
        yield before, after


def _commit(root: Path, name: str) -> str:
    advice = f"git knows no commit {brief(name)}. In a shallow clone, fetch it first."
    arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return run_git(root, *arguments, advice=advice).strip()


_Listing = Iterator[tuple[str, tuple[str, str | None]]]


def _committed(folder: Path, commit: str) -> _Listing:
    for line in _names(folder, "ls-tree", "-r", "-z", commit):
        facts, _, name = line.partition("\t")
        mode, _, blob = facts.split()
        yield name, (mode, blob)


def _working(folder: Path) -> _Listing:
    found: dict[str, tuple[str, str | None]] = {}
    for line in _names(folder, "ls-files", "-z", "--stage"):
        facts, _, name = line.partition("\t")
        mode, blob, _ = facts.split()
        found[name] = mode, blob
    touched = _names(folder, "diff-files", "-z", "--name-only", "--relative", "--ignore-submodules")
    for name in (*touched, *_names(folder, "ls-files", "-z", "--others", "--exclude-standard")):
        found.pop(name, None)
        if (folder / name).is_file() and not (folder / name).is_symlink():
            found[name] = "", None
    yield from found.items()


def _lfs_oid(content: bytes) -> str | None:
    pointer = len(content) < _LONGEST_POINTER and _LFS_POINTER.match(content)
    return pointer[1].decode() if pointer else None


def _names(folder: Path, *arguments: str) -> list[str]:
    return run_git(folder, *arguments).split("\0")[:-1]
