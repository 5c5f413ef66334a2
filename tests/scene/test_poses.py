"""For any parent and child: what was asked reads back, the rest stays, a repeat changes nothing."""

import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.scene.entity import make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.poses import PLACE, SCALE, TURN
from editor_backend.scene.refs import find
from editor_backend.scene.transforms import as_drawn, is_even, pose_of
from editor_backend.scene.view import View
from renderer_stub.edits import edit_scene
from tests.support import cube, set_trait

LIBRARY = Library()
places = st.integers(-5000, 5000).map(lambda n: n / 100)
angles = st.integers(-700, 700).map(lambda n: n / 100)
sizes = st.sampled_from([1, 3, 0.5, 4, 0.07, -1, -2.5])
FIELDS = dict.fromkeys(PLACE, places) | dict.fromkeys(TURN, angles) | dict.fromkeys(SCALE, sizes)
poses = st.fixed_dictionaries({}, optional=FIELDS)
square = st.sampled_from([0, math.pi / 2, -math.pi / 2, math.pi])
stored = poses | st.builds(dict.__or__, poses, st.fixed_dictionaries(dict.fromkeys(TURN, square)))
even = st.builds(lambda pose, size: pose | dict.fromkeys(SCALE, size), stored, sizes)


class Family:
    def __init__(self, grandparent, parent, child, under="P"):
        rows = cube("G", **grandparent), cube("P", "G", **parent), cube("C", under, **child)
        self.scene = Scene(None, (make_entity(n, n, row) for n, row in enumerate(rows, 1)))

    def run(self, op):
        return edit_scene(self.scene, LIBRARY, "apply-scene-ops", {"ops": [op]}).fields

    def move_to(self, parent):
        return self.run({"op": "reparentEntity", "entity": "C", "parent": parent})

    @property
    def local(self):
        return find(self.scene, "C").data["traits"]["Transform"]

    @property
    def placed(self):
        return View(self.scene, LIBRARY).placed(find(self.scene, "C"))


def is_locked(pose):
    return abs(math.cos(pose["ry"])) < 1e-6


@given(stored, stored, stored, poses)
@example(
    {"ry": 1.41, "rz": math.pi / 2, "sx": -2.5, "sz": -2.5},
    {"sy": 0.5, "sz": -2.5},
    {"rx": -1.31, "rz": math.pi / 2, "sz": 3},
    {"rx": 2.84, "ry": -0.6, "sx": -1},
)
@example({}, {"sz": -4}, {"rx": math.pi / 2, "sx": -2}, {"rx": math.pi / 2, "ry": -math.pi})
@example({}, {"rz": -math.pi}, {"rx": -math.pi / 2}, {"ry": 4})
def test_a_world_pose_reads_back_and_leaves_the_rest_as_it_was_spelt(top, parent, child, asked):
    family, op = Family(top, parent, child), set_trait("C", **asked) | {"space": "world"}
    before = family.placed.pose
    is_uneven = not is_even(View(family.scene, LIBRARY).world(find(family.scene, "P")))
    try:
        family.run(op)
    except Refusal as refusal:
        if "same axis" in str(refusal):
            assert is_locked(before | asked) and len(asked.keys() & {"rx", "rz"}) == 1
        else:
            assert is_uneven and asked.keys() & TURN and "uneven scale" in str(refusal)
        assert family.local == child
        return
    for group in (PLACE, TURN, SCALE):
        wanted = {name: (before | asked)[name] for name in group if name in asked or group != SCALE}
        # In gimbal lock only the sum of rx and rz is defined.
        locked = group == TURN and is_locked(wanted)
        # Under shear the engine draws a mirrored child at another turn.
        mirrored = any(asked[name] * before[name] < 0 for name in asked.keys() & SCALE)
        may_turn = group == TURN and is_uneven and mirrored and not asked.keys() & TURN
        if not (locked or may_turn):
            assert {name: family.placed.pose[name] for name in wanted} == pytest.approx(
                wanted, abs=1e-7
            )
        untouched = [
            n for n in group if n not in asked and (group == SCALE or not asked.keys() & group)
        ]
        assert [family.local.get(n) for n in untouched] == [child.get(n) for n in untouched]
    assert family.run(op)["changed"] == 0


def test_in_gimbal_lock_an_rx_that_would_not_read_back_needs_its_rz():
    family = Family({"rx": math.pi, "rz": math.pi}, {"ry": math.pi / 2}, {"rx": math.pi})
    with pytest.raises(Refusal, match="Give both"):
        family.run(set_trait("C", rx=0.28) | {"space": "world"})
    both = set_trait("C", rx=0.28, rz=0) | {"space": "world"}
    assert [family.run(both)["changed"] for _ in range(2)] == [1, 0]


@given(even, even, stored)
def test_a_move_keeps_the_world_matrix(top, parent, child):
    family = Family(top, parent, child)
    for to in (None, "G", "P"):
        matrix = family.placed.matrix
        assert family.move_to(to)["warnings"] == []
        assert family.placed.matrix == pytest.approx(matrix, abs=1e-7)


@given(stored, stored, stored)
def test_a_move_out_of_an_uneven_parent_keeps_what_is_drawn(top, parent, child):
    family = Family(top, parent, child)
    before = as_drawn(family.placed.matrix)
    family.move_to(None)
    assert family.placed.matrix == pytest.approx(before, abs=1e-7)


def test_a_move_into_an_uneven_parent_keeps_what_is_drawn():
    family = Family({}, {"sx": 3}, {"rx": 0.2, "ry": 0.6, "sy": 2}, under=None)
    before = family.placed.matrix
    family.move_to("P")
    assert as_drawn(family.placed.matrix) == pytest.approx(before, abs=1e-7)


@given(st.fixed_dictionaries(dict.fromkeys(PLACE, places)), angles, sizes.map(abs), poses)
def test_into_a_parent_and_out_again_gives_the_same_numbers(place, turn, size, child):
    child = {name: value for name, value in child.items() if name not in ("rx", "rz")}
    parent = place | {"ry": turn / 3} | dict.fromkeys(SCALE, size)
    family = Family({}, parent, child, under=None)
    family.move_to("P")
    family.move_to(None)
    assert pose_of({"Transform": family.local}) == pose_of({"Transform": child})
