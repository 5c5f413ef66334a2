"""Paths, writes and browsers on other systems, as far as Linux can stand in for them."""

import os

import pytest

from editor_backend.store import atomic
from editor_backend.store.browsers import find_browser
from editor_backend.store.paths import Project, real_path, windows_warnings


@pytest.fixture
def held_open(monkeypatch):
    """`held_open(tries)` makes that many renames fail as they do on Windows."""
    replace = os.replace

    def hold(tries, meanwhile=lambda: None, winerror=5):
        failures = iter(range(tries))

        def refusing(source, target):
            if next(failures, None) is None:
                return replace(source, target)
            meanwhile()
            error = PermissionError(13, "Access is denied")
            error.winerror = winerror
            raise error

        monkeypatch.setattr(os, "replace", refusing)

    return hold


def test_a_rename_waits_for_a_program_that_has_the_file_open(tmp_path, held_open):
    file = tmp_path / "a.json"
    held_open(4)
    atomic.write_atomically(file, b"first")
    held_open(4)
    atomic.rename(atomic.stage(file, [b"second"]), file, atomic.signature(file))
    for tries, winerror in ((100, 32), (1, 112)):
        held_open(tries, winerror=winerror)
        with pytest.raises(PermissionError):
            atomic.write_atomically(file, b"third")
    assert file.read_bytes() == b"second" and os.listdir(tmp_path) == ["a.json"]


def test_what_that_program_writes_meanwhile_is_not_replaced(tmp_path, held_open):
    (file := tmp_path / "a.json").write_bytes(b"first")
    held_open(1, lambda: file.write_bytes(b"theirs"))
    with pytest.raises(atomic.FileChanged):
        atomic.rename(atomic.stage(file, [b"ours"]), file, atomic.signature(file))
    assert file.read_bytes() == b"theirs"


def test_read_only_is_judged_by_the_mode_whoever_asks(tmp_path):
    file = tmp_path / "a.json"
    assert not atomic.is_read_only(file)
    file.touch()
    for mode, expected in ((0o644, False), (0o444, True), (0o000, True), (0o464, False)):
        file.chmod(mode)
        assert atomic.is_read_only(file) == expected


def test_a_level_file_is_no_scene(root):
    kind_of = Project(root).kind_of
    assert [kind_of(f"/scenes/a{end}.json") for end in ("", ".level")] == ["scene", None]


def test_names_that_windows_cannot_hold():
    for name in ("con.scene.json", "a:b", "q?", "NUL", "com1 .x", "a./b", "a /b", "a\\b", "a\tb"):
        assert len(windows_warnings("/" + name)) == 1, name
    for name in ("console.scene.json", "com10.x", "a.con", "été/家 1.mat.json", ".a/b"):
        assert windows_warnings("/" + name) == [], name


def test_a_project_follows_its_renamed_root(root):
    project = Project(root)
    project.move_to(moved := root.rename(root.with_name("moved")))
    assert project.resolve("oak.mat.json").file == moved / "oak.mat.json"
    assert project.state == moved / ".editor"


def test_where_case_matters_a_root_keeps_its_spelling(root):
    if not (other := root.with_name("PROJECT")).exists():
        assert real_path(other) == other


def test_where_the_file_system_ignores_case_all_spellings_share_a_key(root):
    project = Project(root)
    # Makes this file system answer the probe as one that ignores case does.
    (root / ".EDITOR").mkdir()
    (root / ".EDITOR/.gitignore").touch()
    project.prepare()
    path = project.resolve("FX/Spin.anim.json")
    assert (path.key, path.file) == ("/fx/spin.anim.json", root / "fx/spin.anim.json")
    assert project.respelled(path, "fx/Spin.anim.json").key == "/fx/Spin.anim.json"
    for spelling in ("fx/spin.anim.json", "Spin.anim.json", "fx/turn.anim.json"):
        assert project.respelled(path, spelling) is None


@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("PATH", "microsoft-edge"),
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_edge_and_a_chrome_of_one_user_are_found(tmp_path, monkeypatch, variable, program):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    monkeypatch.setenv(variable, str(tmp_path))
    (file := tmp_path / program).parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o755)
    assert find_browser() == str(file)
    assert find_browser("another") is None
