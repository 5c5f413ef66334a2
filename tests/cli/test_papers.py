"""Advice and plans from the command line."""

from tests.building.support import box, room


def test_check_gives_advice_and_export_prints_a_proposal(root, editor, run):
    editor.propose("Cell")
    editor.mutate([room("Cell", box(20, 0, 24, 3))], proposal="Cell")
    assert "no_door" not in run("check", "main.scene.json").stdout
    said = run("check", "main.scene.json", "--proposal", "Cell").stdout
    assert "new advice (no_door): 'Cell' has no door." in said
    run("check", "main.scene.json", "--proposal", "Cell", "--strict", exits=1)
    new = [p.name for p in editor.checks(proposal="Cell").problems if p.new]
    assert new == ["Cell"]
    assert "(1:50, " in run("export", "cell.svg", "--proposal", "Cell").stdout
    assert "Proposal: Cell" in (root / "cell.svg").read_text("utf-8")
