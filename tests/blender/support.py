import pytest

IN_BLENDER = [pytest.mark.slow, pytest.mark.xdist_group("blender")]


def near(*values):
    return pytest.approx(values, abs=1e-4)


def shown(blender, reply):
    """Waits until Blender has drawn the edit that gave this reply."""
    blender("until(lambda: session.link.mirror.revision >= n)", n=reply.ok()["revision"])


def assert_equal_boxes(blender, daemon, hidden=()):
    """Returns how many there are. Round shapes have facets, hence the two millimetres."""
    rows = daemon.get("scene-state", bounds=1, members=1, limit=10_000).ok()["entities"]
    wanted = {row["guid"]: row for row in rows if row.get("bounds") and row["name"] not in hidden}
    boxes = blender("boxes()")
    assert boxes.keys() == wanted.keys(), boxes.keys() ^ wanted.keys()
    for guid, row in wanted.items():
        box = [*row["bounds"]["min"], *row["bounds"]["max"]]
        assert boxes[guid] == pytest.approx(box, abs=2e-3), (row["name"], boxes[guid], box)
    return len(boxes)
