"""What a person adds or drops in the sample project stands on real floor, and goes into nothing."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect
from pytest import approx

from editor_backend.cli.init import sample_folder
from tests.geometry.support import Maker
from tests.support import cube, eventually, set_trait

pytestmark = pytest.mark.unpainted

ISLANDS = "levels/sky-islands.scene.json"
# The faces of the house's east wall, and the heights of its floors.
INNER_FACE, OUTER_FACE = 4.42, 4.58
LAWN, GROUND_FLOOR, UPPER_FLOOR = 0.03, 0.2, 3


class Visitor:
    """A person in the sample project. The daemon measures what they have added."""

    def __init__(self, daemon, tab):
        self.daemon, self.tab = daemon, tab
        tab.button("Pause particles").click()
        self.assets = tab.panel("Assets")

    def tile(self, name):
        self.tab.page.get_by_role("searchbox", name="Search assets").fill(name)
        return self.assets.get_by_role("button", name=name, exact=True)

    def select(self, name):
        self.tab.page.get_by_role("searchbox", name="Search entities").fill(name)
        self.tab.select(name)

    def look(self, eye, at):
        """Puts the point `at` in the middle of the view, by way of the scene's camera."""
        self.daemon.mutate(set_trait("Camera", **dict(zip("xyz", eye, strict=True)))).ok()
        self.daemon.act("look-at", guid="Camera", target=at, label=f"Look at {at}").ok()
        expect(self.tab.button("Undo")).to_have_attribute("title", f"Undo (Look at {at})")
        self.tab.choose("Look from", "The scene's camera")
        return self.tab.centre()

    def add(self, name):
        return self.made_by(lambda: self.tile(name).press("Enter"))[0]

    def drop(self, name, at):
        return self.made_by(lambda: self.tab.drag_onto(self.tile(name), at))[0]

    def made_by(self, deed, count=1):
        """The new entities' boxes, each with the name of its parent."""
        before = self.entities()
        deed()
        eventually(lambda: self.tab.centre() and len(self.entities()) == len(before) + count)
        after = self.entities(bounds=1)
        made = [row for guid, row in after.items() if guid not in before]
        expect(self.tab.field("Name")).to_have_value(made[-1]["name"])
        for row in made:
            assert self.daemon.get("overlaps", guid=row["guid"], tolerance=0.001)["pairs"] == []
        return [Box(row["bounds"], after[row["parentGuid"]]["name"]) for row in made]

    def entities(self, **query):
        rows = self.daemon.get("scene-state", limit=1000, **query).ok()["entities"]
        return {row["guid"]: row for row in rows}


class Box:
    def __init__(self, bounds, parent):
        self.left, self.foot, self.back = bounds["min"]
        self.right, _, self.front = bounds["max"]
        self.x, self.z = (self.left + self.right) / 2, (self.back + self.front) / 2
        self.parent = parent

    def is_within(self, left, back, right, front):
        return (
            left <= self.left and self.right <= right and back <= self.back and self.front <= front
        )

    def is_clear_of(self, left, back, right, front):
        return self.right <= left or right <= self.left or self.front <= back or front <= self.back

    def __repr__(self):
        return repr(vars(self))


@pytest.fixture
def visitor(tmp_path, serve, open_tab):
    daemon = serve("--mode", "manual", root=shutil.copytree(sample_folder(), tmp_path / "sample"))
    return Visitor(daemon, open_tab(daemon))


def test_furniture_stays_off_the_stairwell_and_a_tree_out_of_the_house(visitor):
    visitor.select("Landing")
    for name in ("Sofa", "Chair", "Lamp"):
        box = visitor.add(name)
        assert (box.parent, box.foot) == ("Landing", approx(UPPER_FLOOR))
        assert box.is_within(-6.42, 0.05, 0.32, 2.92), "it is between the Landing's walls"
        assert box.is_clear_of(-4.3, 2, -0.7, 3), "it is clear of the stairwell"

    visitor.select("Garden")
    tree = visitor.add("Tree")
    assert (tree.parent, tree.foot) == ("Garden", approx(LAWN, abs=0.01))
    assert tree.is_clear_of(-6.58, -5.08, 4.58, 3.08), "it is outside the house"
    assert -10 < tree.x < 10 and -7 < tree.z < 9


def test_an_island_takes_a_tree_and_says_that_a_bed_has_no_room(visitor):
    tab = visitor.tab
    tab.choose("Scene", ISLANDS)
    visitor.select("Bonus Island")
    tree = visitor.add("Tree")
    assert (tree.parent, tree.foot) == ("Bonus Island", approx(1.6))
    assert (tree.x - 3) ** 2 + (tree.z - 5.5) ** 2 < 1.7**2, "it stands on the turf"

    before = visitor.daemon.document()
    visitor.tile("Bed").press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("There is no room for that")
    expect(tab.page.get_by_role("alert")).to_contain_text(
        "no clear floor in 'Bonus Island' for Bed"
    )
    tab.drag_onto(visitor.tile("Bed"), visitor.look([30, 9, 36], [30, 0, 30]))
    expect(tab.page.get_by_role("alert")).to_contain_text("There is no floor there for Bed")
    assert len(visitor.daemon.document()["entities"]) == len(before["entities"])


def test_what_is_dropped_on_a_wall_or_near_one_stands_on_that_side_of_it(visitor):
    inside = visitor.drop("Lamp", visitor.look([1, 1.9, -1.5], [INNER_FACE, 1.5, -1.6]))
    assert (inside.parent, inside.foot) == ("Kitchen", approx(GROUND_FLOOR))
    assert INNER_FACE - 0.05 < inside.right <= INNER_FACE and inside.z == approx(-1.6, abs=0.1)

    outside = visitor.drop("Lamp", visitor.look([9, 2.5, -2], [OUTER_FACE, 1.5, -1.6]))
    assert (outside.parent, outside.foot) == ("Garden", approx(LAWN))
    assert OUTER_FACE <= outside.left < 4.8 and outside.z == approx(-1.6, abs=0.3)

    sofa = visitor.drop("Sofa", visitor.look([-5.5, 5, -2.5], [-3.2, UPPER_FLOOR, -0.2]))
    assert (sofa.parent, sofa.foot) == ("Guest Room", approx(UPPER_FLOOR))
    assert sofa.is_within(-6.42, -4.92, -3.05, -0.05)
    assert sofa.right > -3.3 and sofa.front > -0.3, "it is in the corner that was pointed at"


def test_models_that_are_dropped_together_stand_side_by_side(visitor):
    crate = (sample_folder() / "models/crate.glb").read_bytes()
    files = dict.fromkeys(["one.glb", "two.glb", "three.glb"], crate)
    at = visitor.look([7, 9, 5], [2.5, UPPER_FLOOR, -1])
    boxes = visitor.made_by(lambda: visitor.tab.drop_files(files, at), count=3)
    assert [(box.parent, box.foot) for box in boxes] == [("Sun Deck", approx(UPPER_FLOOR))] * 3
    assert (boxes[0].x, boxes[0].z) == approx((2.5, -1), abs=0.1)
    for one, other in combinations(boxes, 2):
        assert one.is_clear_of(other.left, other.back, other.right, other.front)


def test_a_kit_s_tiles_go_beside_each_other_but_a_crate_needs_floor(start):
    daemon, tab = start(cube("First", y=0.25, sx=6, sy=0.5, sz=6))

    def model(width, height):
        maker = Maker()
        return maker.glb(maker.node(maker.boxes(((0, 0, 0), (width, height, width)))))

    def box_of(name):
        expect(tab.field("Name")).to_have_value(name)
        return Box(daemon.rows(bounds=1)[name]["bounds"], None)

    tab.press("7")
    tab.drop_files({"wide.glb": model(7, 0.5)}, tab.centre())
    wide = box_of("wide")
    assert wide.foot == approx(0) and wide.is_clear_of(-3, -3, 3, 3)
    assert max(abs(wide.x), abs(wide.z)) == approx(6.5, abs=0.01), "it touches the first"

    in_the_void = {"at": [40, 0, 40], "prefab": "models/wide.prefab.json"}
    assert daemon.act("add-in-clear", **in_the_void).ok()["on"] is None
    tab.drop_files({"crate.glb": model(7, 7)})
    tab.button("Add to the scene").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("There is no room for that")
