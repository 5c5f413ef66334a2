"""`diff --git`, `report` and `picture`, in a real repository with the project in a subfolder."""

import base64
import hashlib
import io
import json
import re
import shutil
import subprocess

import pytest
from PIL import Image

from tests.geometry.support import boxes_model
from tests.support import MAIN, as_text, cube, entity, lamp_prefab, scene, set_trait, write

OAK = {"id": "0a0a0a0a-1111-4111-8111-111111111111", "color": 0x996633}
SQUARE = [[0, 0], [4, 0], [4, 3], [0, 3]]
needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="It needs Chromium.")


def git(root, *arguments):
    who = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    return subprocess.run(["git", *who, *arguments], cwd=root, check=True, capture_output=True)


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "More")


def table(material=OAK["id"], **pose):
    primitive = {"mesh": "cube", "material": material}
    return entity("Table", Transform=pose, Renderable3DPrimitive=primitive)


def lamp(name, **pose):
    traits = {"PrefabInstance": {"source": "p-lamp", "localId": 1}}
    row = {"name": name, "guid": f"g-{name}", "prefab": "p-lamp", "traits": traits}
    return row | {"overrides": {"1": {"Transform": pose}}}


@pytest.fixture
def project(root):
    write(root / MAIN, scene(table(), lamp("Lamp 1", x=3)))
    write(root / "oak.mat.json", OAK)
    write(root / "lamp.prefab.json", lamp_prefab())
    write(root.parent / "outside.scene.json", scene(cube("Far")))
    git(root.parent, "init", "-b", "main")
    commit(root.parent)
    return root


def said(run, *arguments, **options):
    return run("diff", "--git", *arguments, **options).stdout.splitlines()


def report(run, out, *arguments, exits=0):
    result = run("report", *(arguments or ["HEAD"]), "--out", out, "--json", exits=exits)
    return json.loads(result.stdout)


def everything(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def test_the_working_tree_and_ranges_are_compared_by_entity_and_field(project, run):
    assert said(run, "HEAD", "--exit-code") == ["No changes between HEAD and the working tree."]
    write(project / MAIN, scene(table(x=2), lamp("Lamp 1", x=3), lamp("Lamp 2", x=3, z=4)))
    write(project.parent / "outside.scene.json", scene())
    expected = [
        "/main.scene.json: 1 added, 1 changed",
        "  Table moved from (0, 0, 0) to (2, 0, 0)",
        "    Transform.x: (unset) -> 2",
        "  Lamp 2, a lamp, added at (3, 0, 4)",
    ]
    assert said(run, "HEAD", "--exit-code", exits=1) == expected
    assert not (project / ".editor").exists()

    git(project, "switch", "-c", "lamps")
    commit(project)
    git(project, "switch", "main")
    write(project / "levels/two.scene.json", scene(id="s-two.scene.json"))
    commit(project)
    assert said(run, "main~1..lamps") == said(run, "main...lamps") == expected
    assert "/levels/two.scene.json: 2 added" in said(run, "main..lamps")
    (file,) = json.loads(run("diff", "--git", "main...lamps", "--json").stdout)["documents"]
    (row,) = file["diff"]["changed"]
    assert (row["guid"], row["field"], row["before"], row["after"]) == ("g-table", "x", None, 2)


def test_a_changed_prefab_or_material_shows_in_the_scenes_that_use_it(project, run):
    prefab = lamp_prefab()
    prefab["entities"][1]["traits"]["Transform"]["y"] = 3
    write(project / "lamp.prefab.json", prefab)
    write(project / "oak.mat.json", OAK | {"color": 0x802020})
    assert said(run, "HEAD") == [
        "/main.scene.json: uses 2 changed files",
        "  Lamp 1 changed through /lamp.prefab.json",
        "  Table changed through /oak.mat.json",
        "/lamp.prefab.json: 1 changed",
        "  Bulb moved from (0, 2, 0) to (0, 3, 0)",
        "    Transform.y: 2 -> 3",
        "/oak.mat.json: 1 value changed",
        "  color: #996633 -> #802020",
    ]


def test_renamed_added_deleted_and_broken_files(project, run):
    (project / "oak.mat.json").rename(project / "chêne.mat.json")
    (project / "levels/two.scene.json").unlink()
    write(project / "new.prefab.json", b"<<<<<<< HEAD")
    write(project / ".gitignore", b"scratch*")
    write(project / "scratch.scene.json", scene())
    lines = [line for line in said(run, "HEAD", exits=1) if line[0] == "/"]
    assert lines[0] == "/levels/two.scene.json: deleted, 2 removed"
    assert lines[1].startswith("/new.prefab.json: can't be compared. /new.prefab.json of the work")
    assert lines[2:] == ["/chêne.mat.json: renamed from /oak.mat.json"]


def test_line_ends_and_lfs_pointers_are_no_changes(project, run, tmp_path_factory):
    model = boxes_model(((0, 0, 0), (1, 1, 1)))
    oid = hashlib.sha256(model).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(model)}\n"
    write(project / "crate.glb", pointer.encode())
    commit(project)
    write(project / "crate.glb", model)
    for file in (project / MAIN, project / "oak.mat.json"):
        write(file, b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert said(run, "HEAD") == ["No changes between HEAD and the working tree."]

    write(project / "crate.glb", model + b"    ")
    out = tmp_path_factory.mktemp("out")
    assert said(run, "HEAD") == ["/crate.glb: changed"]
    assert "/crate.glb of HEAD is in Git LFS" in report(run, out)["warnings"][0]
    write(project.parent / ".git/lfs/objects" / oid[:2] / oid[2:4] / oid, model)
    assert report(run, out)["warnings"] == []


def test_what_git_cannot_answer_is_a_clear_refusal(project, run):
    for ref in ("nope", "HEAD..nope", "--output=x"):
        assert "git knows no commit" in run("diff", f"--git={ref}", exits=1).stderr
    shutil.rmtree(project.parent / ".git")
    assert "not a git repository" in run("diff", "--git", "HEAD", exits=1).stderr


def test_a_report_lists_problems_and_figures_and_touches_nothing(
    project, editor, run, tmp_path_factory
):
    def rooms(polygon):
        return entity("Level", Level={}), entity("Den", "Level", Zone={"polygon": polygon})

    stray = entity("Stray", "Nobody")
    write(project / MAIN, scene(*rooms(SQUARE), stray, table(OAK["id"].replace("a", "b"))))
    commit(project)
    wider = [[0, 0], [5, 0], [5, 3], [0, 3]]
    write(project / MAIN, scene(cube("Box", x=9), *rooms(wider), stray, table()))
    write(project / "editor.toml", b'browser = "no-such-browser"')
    editor.call("scene-state")
    out, before = tmp_path_factory.mktemp("out"), everything(project.parent / ".git")
    found = report(run, out)
    assert everything(project.parent / ".git") == before
    file = found["documents"][0]
    assert file["newProblems"] == []
    assert [(p["kind"], p["name"]) for p in file["mendedProblems"]] == [
        ("dangling_reference", "Table")
    ]
    text = (out / "report.md").read_text()
    assert "| Den, area | 12.00 m² | 15.00 m² | +3.00 m² |" in text
    assert "| Triangles | 14 | 26 | +12 |" in text
    assert "pictures are left out, because the browser no-such-browser was not found" in text

    commit(project)
    (project / "oak.mat.json").unlink()
    (problem,) = report(run, out, exits=1)["documents"][0]["newProblems"]
    assert (problem["severity"], problem["name"]) == ("error", "Table")


def test_in_a_large_scene_only_the_problems_that_differ_are_listed(project, run):
    boxes = [cube(f"Box {n}", x=n % 40 * 3, z=n // 40 * 3) for n in range(1000)]
    write(
        project / MAIN,
        scene(*boxes, cube("Stuck", x=0.5), cube("Freed", x=30.5), cube("Pushed", z=-9)),
    )
    commit(project)
    write(
        project / MAIN,
        scene(cube("Pushed", x=60.5), cube("Freed", z=-9), *boxes, cube("Stuck", x=0.5)),
    )
    (file,) = report(run, project / "out", "HEAD", "--no-pictures")["documents"]
    pairs = [
        [{p["name"], p["other"]["name"]} for p in file[f]]
        for f in ("newProblems", "mendedProblems")
    ]
    assert pairs == [[{"Pushed", "Box 20"}], [{"Freed", "Box 10"}]]
    assert file["counts"]["changed"] == 4


def test_a_new_error_counts_wherever_it_is(project, run, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    for name, content in (
        ("copy of oak.mat.json", as_text(OAK)),
        ("unused.mat.json", b"{"),
        ("levels/two.scene.json", b"{"),
    ):
        write(project / name, content)
        found = report(run, out, "HEAD", "--no-pictures", exits=1)
        assert sum(len(file["newProblems"]) for file in found["documents"]) == 1
        git(project, "stash", "-u")
    assert not (project / ".editor").exists()


def test_names_stay_text_and_only_a_report_is_replaced(project, run):
    name = "<img src=x> [a](b) | *c* @ann\n# d"
    write(project / MAIN, scene(table(), lamp("Lamp 1", x=3), entity(name, guid="g-odd")))
    report(run, project / "out", "HEAD", "--no-pictures")
    markdown, page = ((project / "out" / f).read_text() for f in ("report.md", "index.html"))
    assert r"- &lt;img src=x&gt; \[a\](b) \| \*c\* @&#8203;ann\\n# d added at" in markdown
    assert "&lt;img src=x&gt;" in page and "<img" not in page

    write(project / "index.html", b"The game")
    assert report(run, project, exits=1)["code"] == "already_exists"
    assert (project / "index.html").read_bytes() == b"The game"


def share(file, test):
    pixels = Image.open(file).convert("RGB").getcolors(1 << 24)
    return sum(n for n, colour in pixels if test(*colour)) / sum(n for n, _ in pixels)


def is_blue(red, green, blue):
    return blue > 2 * max(red, green)


@pytest.mark.slow
@needs_browser
def test_a_report_shows_a_change_under_a_roof_from_one_camera(project, run):
    ops = [
        {"op": "addEntity", "name": "Den", "spec": {"kind": "room", "polygon": SQUARE}},
        {"op": "addEntity", "name": "Roof", "spec": {"kind": "roof", "polygon": SQUARE}},
        set_trait("Table", x=2, y=0.5, z=2),
        {"op": "removeEntity", "entity": "Lamp 1"},
    ]
    run("apply", "-", input=json.dumps(ops))
    commit(project)
    write(project / "oak.mat.json", OAK | {"color": 0x0000FF})
    out = project / "out"
    before, after = report(run, out)["documents"][0]["pictures"]
    assert before["camera"] == after["camera"]
    assert "Roof" in [row["name"] for row in after["cutAway"]]
    assert share(out / before["file"], is_blue) == 0 and share(out / after["file"], is_blue) > 0.01
    held = re.findall(r'src="data:image/png;base64,([^"]+)"', (out / "index.html").read_text())
    assert [*map(base64.b64decode, held)] == [
        (out / p["file"]).read_bytes() for p in (before, after)
    ]
    assert f"]({after['file']})" in (out / "report.md").read_text()


@pytest.mark.slow
@needs_browser
def test_picture_needs_no_daemon(project, run):
    write(project / "oak.mat.json", OAK | {"color": 0x0000FF})
    options = ["--position", "0,0,-3", "--target", "0,0,0", "--width", 200, "--height", 100]
    run("picture", "shots/a.png", *options, "--hide", "Lamp 1")
    assert Image.open(io.BytesIO((project / "shots/a.png").read_bytes())).size == (200, 100)
    assert share(project / "shots/a.png", is_blue) > 0.05
    assert "must end in .png" in run("picture", MAIN, exits=2).stderr


def test_setup_git_takes_no_comment_for_a_rule(root, run):
    git(root, "init")
    (root / ".gitattributes").write_text("# *.scene.json merge=editor-backend\n")
    run("setup", "git", root)
    assert git(root, "check-attr", "merge", "main.scene.json").stdout.endswith(b"editor-backend\n")
