"""Changes in pictures, two proposals side by side, and many like changes as one line."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.cli.test_git import commit, git
from tests.page.support import GREEN, RED, capture, middle, share
from tests.page.test_review import SHAPE, choose, propose
from tests.support import MAIN, add, cube, eventually, remove, set_trait


def crate(name, **pose):
    return add(name, Transform=pose, **{SHAPE: {}})


def colours(picture):
    """Whether it has something added, and the ghost of something removed."""
    return share(picture, GREEN) > 0.01, share(picture, RED, purity=1.2) > 0.01


def test_a_picture_colours_a_proposal_an_entry_and_a_git_range(start, root):
    daemon, _ = start(cube("Box"), cube("Cone", x=-2))
    git(root, "init")
    commit(root)
    propose(daemon, "Swap", crate("Crate", x=2), remove("Cone"))
    assert colours(capture(daemon, proposal="Swap")) == (False, False)
    assert colours(capture(daemon, proposal="Swap", changes=True)) == (True, True)
    entry = daemon.mutate(remove("Cone")).ok()["entry"]
    assert colours(capture(daemon, entry=entry, changes=True)) == (False, True)
    commit(root)
    daemon.mutate(crate("Later", x=2)).ok()
    assert colours(capture(daemon, git="HEAD", changes=True)) == (True, False)

    side = {"position": [2, 0, 3], "target": [2, 0, 0], "fov": 10}
    assert colours(capture(daemon, git="HEAD~1..HEAD", changes=True)) == (False, True)
    assert max(capture(daemon, git="HEAD~1..HEAD", **side).getpixel((80, 40))) < 80
    assert max(capture(daemon, **side).getpixel((80, 40))) > 80
    assert colours(capture(daemon, scenePath=MAIN)) == (False, False)


def test_two_proposals_stand_side_by_side_under_one_camera(start):
    daemon, tab = start(cube("Box"), cube("Cone", x=-2))
    propose(daemon, "More", crate("Crate", x=2))
    propose(daemon, "Less", remove("Cone"))
    choose(tab, "More")
    tab.choose("Compare with", "Less")
    both = tab.page.get_by_role("region", name="Side by side")
    expect(both.get_by_role("row").last).to_have_text("Triangles3612")

    def halves():
        shot = tab.page.screenshot(clip=both.locator(".twin-view").bounding_box(), timeout=120_000)
        whole = Image.open(io.BytesIO(shot)).convert("RGB")
        width, height = whole.size
        return [whole.crop((x, 0, x + width // 2, height)) for x in (0, width // 2)]

    def marks():
        return [(share(h, GREEN) > 0, share(h, RED, purity=1.2) > 0) for h in halves()]

    eventually(lambda: marks() == [(True, False), (False, True)])
    before = halves()
    tab.drag(middle(both.locator("canvas").first), 60, 20)
    eventually(lambda: all(now != was for now, was in zip(halves(), before, strict=True)))
    daemon.act("reject-proposal", name="Less").ok()
    expect(both).to_have_count(0)


@pytest.mark.unpainted
def test_many_like_changes_are_one_line_that_unfolds(start):
    daemon, tab = start(cube("Box"))
    propose(daemon, "Wood", set_trait("Box", x=1), *(crate(f"Tree {n}", z=n) for n in range(20)))
    panel = choose(tab, "Wood")
    expect(panel.get_by_role("listitem")).to_have_count(2)
    expect(panel).to_contain_text("Box moved from (0, 0, 0) to (1, 0, 0)")
    panel.get_by_role("button", name="20 trees added").click()
    expect(panel).to_contain_text("Tree 19, a cube, added at (0, 0, 19)")
