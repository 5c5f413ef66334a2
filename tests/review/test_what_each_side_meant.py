"""Accepting, and an outside change, on values that only mean something together."""

import math

import pytest

from tests.model.engine_saves import spell_defaults
from tests.support import MAIN, add, by_guid, set_trait, write

SHELVING = {"op": "reparentEntity", "entity": "Vase", "parent": "Shelf"}


@pytest.fixture
def shop(manual):
    shelf = add("Shelf", Transform={"x": 10, "ry": math.pi / 2})
    manual.mutate(shelf, add("Box", Transform={"x": 2}), add("Vase", Transform={"x": 10})).ok()
    manual.act("save-all").ok()
    manual.act("propose", name="Idea").ok()
    return manual


def place_of_vase(daemon):
    world = daemon.rows(world=1, name="Vase")["Vase"]["world"]
    return pytest.approx([world[axis] for axis in "xyz"], abs=1e-9)


def test_a_proposed_move_keeps_its_meaning_under_a_new_parent(shop):
    shop.mutate(set_trait("Vase", z=3), proposal="Idea").ok()
    shop.mutate(SHELVING).ok()
    shop.act("accept-proposal", name="Idea").ok()
    assert place_of_vase(shop) == [10, 0, 3]
    assert shop.rows()["Vase"]["parentGuid"] == "g-shelf"


def test_a_move_in_the_file_goes_along_with_a_new_parent_that_has_moved_since(shop):
    shop.mutate(SHELVING, set_trait("Shelf", y=2)).ok()
    by_guid(document := shop.stored())["g-vase"]["Transform"]["z"] = 3
    write(shop.root / MAIN, document)
    assert place_of_vase(shop) == [10, 2, 3] and shop.state()["conflicts"] == []


def test_a_skipped_reparent_leaves_the_pose_alone_too(shop):
    shop.mutate(SHELVING, add("Rug"), proposal="Idea").ok()
    shop.mutate(SHELVING | {"parent": "Box"}).ok()
    reply = shop.act("accept-proposal", name="Idea", onConflict="skip").ok()
    assert [row["field"] for row in reply["skipped"]] == ["parentId"]
    assert place_of_vase(shop) == [10, 0, 0] and shop.transform("Vase") == {"x": 8}


def test_a_default_that_the_engine_spells_out_conflicts_with_nothing(shop):
    shop.mutate(set_trait("Vase", y=4.5)).ok()
    shop.mutate(set_trait("Box", y=4.5), proposal="Idea").ok()
    spell_defaults(document := shop.stored())
    assert by_guid(document)["g-vase"]["Transform"]["y"] == 0
    write(shop.root / MAIN, document)
    assert shop.state()["conflicts"] == [] and shop.proposals()["Idea"]["conflicts"] == 0
    shop.act("accept-proposal", name="Idea", save=True).ok()
    stored = by_guid(shop.stored())
    assert stored["g-vase"]["Transform"]["y"] == stored["g-box"]["Transform"]["y"] == 4.5
