"""Reviewing proposals, edits and checkpoints, change by change."""

import math

import pytest
from playwright.sync_api import expect

from tests.page.support import GREEN, RED, share
from tests.support import add, cube, eventually, remove, set_trait

SHAPE = "Renderable3DPrimitive"


@pytest.fixture
def boxes(start):
    return start(cube("Box"), cube("Ball", x=3), cube("Cone", x=-3), cube("Far", x=9, z=-9))


def propose(daemon, name, *ops):
    daemon.act("propose", name=name, actor="bot", description=f"About {name}").ok()
    daemon.mutate(*ops, proposal=name, actor="bot").ok()


def ghosts(tab):
    """What is removed lets the background through."""
    return share(tab.picture(), RED, purity=1.4)


def choose(tab, name):
    tab.panel("Review").get_by_role("button", name=name).click()
    panel = tab.page.get_by_role("complementary", name="Inspector")
    expect(panel.get_by_role("heading")).to_contain_text(name)
    return panel


def test_a_proposal_is_shown_in_peoples_terms_and_accepted_in_parts(boxes):
    daemon, tab = boxes
    propose(
        daemon,
        "Tidy",
        add("Crate", Transform={"z": 2}, **{SHAPE: {}}),
        remove("Cone"),
        set_trait("Ball", ry=math.pi / 2),
        set_trait("Ball", SHAPE, material="a-oak", color="#0000ff"),
        {"op": "reparentEntity", "entity": "Ball", "parent": "Box"},
    )
    daemon.act("asset-patch", path="oak.mat.json", patch={"roughness": 0.5}, proposal="Tidy").ok()
    panel = choose(tab, "Tidy")
    ball = panel.get_by_role("listitem", name="Ball")
    for words in ("Rotation Y0°90°", "Materialnoneoak", "Color#ffffff#0000ff", "ParentnoneBox"):
        expect(ball).to_contain_text(words)
    expect(panel.get_by_role("listitem", name="oak")).to_contain_text("Roughness10.5")
    eventually(lambda: share(tab.picture(), GREEN) > 0.001 and ghosts(tab) > 0.001)
    from_afar = share(tab.picture(), GREEN)
    panel.get_by_role("button", name="Crate").click()
    eventually(lambda: share(tab.picture(), GREEN) > 1.3 * from_afar)
    tab.button("Before").click()
    eventually(lambda: share(tab.picture(), GREEN) == 0)

    panel.get_by_role("checkbox", name="Include Cone").uncheck()
    tab.button("Accept 3").click()
    expect(panel.get_by_role("listitem")).to_have_count(1)
    assert set(daemon.rows()) == {"Box", "Ball", "Cone", "Far", "Crate"}
    assert daemon.get("asset-def", path="oak.mat.json")["data"]["roughness"] == 0.5

    tab.button("Reject").click()
    eventually(lambda: daemon.get("proposals")["proposals"] == [])
    tab.button("Bring it back").click()
    choose(tab, "Tidy")
    tab.button("Accept").click()
    expect(tab.row("Cone")).to_have_count(0)


@pytest.mark.unpainted
def test_changes_to_members_and_to_their_prefab_are_told_as_they_show(daemon, tab):
    for name in ("Left", "Right"):
        daemon.act("prefab", prefabAction="instantiate", path="lamp.prefab.json", name=name).ok()
    left, right = ({"instance": name, "member": "Bulb"} for name in ("Left", "Right"))
    propose(daemon, "Dim", set_trait(left, y=3), remove(right))
    dim = set_trait("Bulb", "Light", intensity=0.5)
    daemon.mutate(dim, scenePath="lamp.prefab.json", proposal="Dim").ok()
    things = choose(tab, "Dim").get_by_role("listitem")
    told = ["Bulb: Position Y2 m3 m", "Bulbremoved", "Bulb: Intensity10.5"]
    expect(things).to_contain_text(told)


def test_two_proposals_are_seen_from_one_camera_and_a_conflict_is_asked_about(boxes):
    daemon, tab = boxes
    propose(daemon, "More", add("Crate", Transform={"z": 2}, **{SHAPE: {}}))
    propose(daemon, "Less", remove("Cone"), set_trait("Ball", x=4))
    choose(tab, "More")
    green = eventually(lambda: share(tab.picture(), GREEN))
    choose(tab, "Less")
    eventually(lambda: share(tab.picture(), GREEN) == 0 and ghosts(tab))
    choose(tab, "More")
    eventually(lambda: share(tab.picture(), GREEN) == green)

    daemon.mutate(set_trait("Ball", x=9)).ok()
    expect(choose(tab, "Less")).to_contain_text("Ball: Position X is now 9 m, and would become 4 m")
    tab.button("Accept").click()
    tab.answer("Keep them")
    expect(tab.row("Cone")).to_have_count(0)
    assert daemon.transform("Ball") == {"x": 9}


@pytest.mark.unpainted
def test_the_second_of_three_batches_is_reverted_from_history(boxes):
    daemon, tab = boxes
    for name in ("Box", "Ball", "Cone"):
        daemon.mutate(set_trait(name, y=1), add(f"{name}Lid"), actor="bot").ok()
    tab.panel("History").get_by_role("button", name="BallLid").click()
    tab.page.get_by_role("checkbox", name="Include BallLid").uncheck()
    tab.button("Revert 1").click()
    eventually(
        lambda: [daemon.transform(it).get("y", 0) for it in ("Box", "Ball", "Cone")] == [1, 0, 1]
    )
    assert "BallLid" in daemon.rows()


@pytest.mark.unpainted
def test_a_checkpoint_is_made_compared_restored_and_deleted(boxes):
    daemon, tab = boxes
    before = daemon.document()
    tab.panel("Review")
    tab.button("New checkpoint").click()
    tab.enter("Checkpoint name", "Monday")
    eventually(lambda: daemon.get("checkpoints")["checkpoints"])
    daemon.mutate(remove("Ball"), set_trait("Box", x=1)).ok()
    expect(choose(tab, "Monday").get_by_role("listitem")).to_contain_text(
        ["Ball, a cube, removed", "Box moved"]
    )
    tab.button("Restore").click()
    eventually(lambda: daemon.document() == before)

    tab.panel("Review").get_by_role("button", name="Monday", exact=True).last.click()
    tab.button("Delete checkpoint").click()
    tab.answer("Delete")
    eventually(lambda: daemon.get("checkpoints")["checkpoints"] == [])
