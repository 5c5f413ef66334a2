"""A true conflict under the merge driver can't pass for a finished file."""

import json
import subprocess

import pytest

from tests.projects import COMMAND
from tests.support import LAMP, MAIN, OAK, eventually, house, lamp_prefab, write


def git(root, *arguments):
    settings = ("-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "core.editor=true")
    return subprocess.run(["git", *settings, *arguments], cwd=root, capture_output=True, text=True)


def commit_all_set_to(root, value, message):
    scene, prefab = house(), lamp_prefab()
    scene["entities"][5]["traits"]["Transform"]["x"] = value
    prefab["entities"][1]["traits"]["Transform"]["y"] = value
    for path, content in ((MAIN, scene), (LAMP, prefab), (OAK, {"id": "a-oak", "color": value})):
        write(root / path, content)
    git(root, "add", ".")
    assert git(root, "commit", "-m", message).returncode == 0


@pytest.mark.parametrize("served", ["throughout", "afterwards"])
def test_a_conflict_in_a_rebase_keeps_its_commit_and_is_settled_in_the_daemon(serve, root, served):
    git(root, "init", "-b", "main")
    subprocess.run([*COMMAND, "setup", "git", root], check=True)
    commit_all_set_to(root, 1, "base")
    git(root, "branch", "mine")
    commit_all_set_to(root, 2, "upstream")
    git(root, "checkout", "mine")
    commit_all_set_to(root, 3, "mine")
    daemon = serve() if served == "throughout" else None
    assert git(root, "rebase", "main").returncode == 1
    git(root, "add", ".")
    assert git(root, "rebase", "--continue").returncode == 0
    assert git(root, "log", "--format=%s").stdout.split() == ["mine", "upstream", "base"]

    if not daemon:
        checked = subprocess.run([*COMMAND, "validate"], cwd=root, capture_output=True, text=True)
        assert checked.returncode == 1
        for path in (MAIN, LAMP, OAK):
            assert path in checked.stdout
    daemon = daemon or serve()
    daemon.act("open-document", path=LAMP).ok()
    for path in (MAIN, LAMP, OAK):
        assert "mergeConflicts" in daemon.stored(path)
        (row,) = eventually(lambda p=path: daemon.documents().get(f"/{p}", {}).get("conflicts"))
        assert (row["base"], row["live"], row["disk"]) == (1, 2, 3)
        assert daemon.act("resolve-conflicts", keep="disk", scenePath=path).ok()["saved"]
        assert "mergeConflicts" not in daemon.stored(path)
    assert daemon.transform("Table")["x"] == daemon.stored(OAK)["color"] == 3
    assert daemon.get("validate-scene").ok()["warnings"] == []


def test_git_merges_prefabs_and_assets_by_field_and_reports_a_use_of_what_was_deleted(root):
    def commit(scene, prefab, material):
        for path, content in ((MAIN, scene), (LAMP, prefab), (OAK, material)):
            write(root / path, content)
        git(root, "add", ".")
        assert git(root, "commit", "-m", "-").returncode == 0

    def lamp_with(**pose):
        prefab = lamp_prefab()
        prefab["entities"][1]["traits"]["Transform"] |= pose
        return prefab

    without_chair, using_chair = house(), house()
    without_chair["entities"].pop()
    using_chair["entities"][3]["traits"]["Aim"] = {"at": "g-chair"}
    git(root, "init", "-b", "main")
    subprocess.run([*COMMAND, "setup", "git", root], check=True)
    commit(house(), lamp_with(), {"id": "a-oak"})
    git(root, "branch", "other")
    commit(without_chair, lamp_with(x=1), {"id": "a-oak", "color": 1})
    git(root, "checkout", "other")
    commit(using_chair, lamp_with(z=3), {"id": "a-oak", "roughness": 0})

    merged = git(root, "merge", "main")
    assert merged.returncode == 1 and "'Chair'" in merged.stderr
    assert git(root, "diff", "--name-only", "--diff-filter=U").stdout.split() == [MAIN]
    prefab, material = (json.loads((root / p).read_bytes()) for p in (LAMP, OAK))
    assert (prefab, material) == (lamp_with(x=1, z=3), {"id": "a-oak", "color": 1, "roughness": 0})
