"""Content outlives its originals, lands in its new parent, and a cut is one undo entry."""

import pytest

from tests.support import MAIN, OTHER, add, cube, entity, remove, scene, set_trait, write

LIVING, BEDROOM = [[0, 0], [4, 0], [4, 4], [0, 4]], [[6, 0], [10, 0], [10, 4], [6, 4]]


@pytest.fixture
def flat(root, serve):
    entities = [
        entity("Level", Level={}),
        entity("Living", "Level", Zone={"polygon": LIVING}),
        entity("Bedroom", "Level", Zone={"polygon": BEDROOM}),
        cube("Sofa", "Living", x=2, y=0.5, z=2),
        cube("Bed", "Bedroom", x=8, y=0.5, z=2),
        cube("Hall", x=40, sx=9, sz=9),
        entity("Bulb", "Living", Transform={"x": 1, "y": 2.2, "z": 1}, Light={}),
        entity("Long", "Level", Wall={"start": [0, -2], "end": [9, -2]}),
        entity("Short", "Level", Wall={"start": [-2, 0], "end": [-2, 3]}),
        entity("Pane", "Long", Window={"at": 7, "width": 1}),
        entity("Hook", "Long", Transform={"x": 2, "y": 1, "z": -1.9}, WallMount={}),
    ]
    write(root / MAIN, scene(*entities))
    return serve("--mode", "manual")


def copy(daemon, *names):
    return daemon.post("copy-content", entities=list(names)).ok()["content"]


def paste(daemon, content, **params):
    """The row of the first entity that it makes."""
    made = daemon.act("paste-entities", content=content, **params).ok()["created"][0]
    return daemon.get("scene-state", guid=made["guid"], full=1).ok()["entities"][0]


def place(row):
    return [row["traits"]["Transform"].get(axis, 0) for axis in "xyz"]


def test_content_is_pasted_after_its_originals_are_gone(flat):
    content = copy(flat, "Sofa", "Bed")
    flat.mutate(remove("Sofa"), remove("Bed")).ok()
    first, second = paste(flat, content), paste(flat, content, cut=True)
    assert (first["parentGuid"], place(first)) == ("g-living", [2, 0.5, 2])
    assert flat.rows()["Bed"]["parentGuid"] == "g-bedroom"
    assert first["guid"] != second["guid"]


def test_things_land_in_the_room_or_wall_that_they_are_pasted_on(flat):
    for cut in (False, True):
        sofa = paste(flat, copy(flat, "g-sofa"), parent="Bedroom", cut=cut)
        x, y, z = place(sofa)
        assert 6.5 <= x <= 9.5 and 0.5 <= z <= 3.5 and y == pytest.approx(0.5, abs=0.03)
        assert max(abs(x - 8), abs(z - 2)) >= 1, "it is clear of the bed"
        assert (sofa["guid"] == "g-sofa") == cut
        assert place(paste(flat, copy(flat, "g-bulb"), parent="Bedroom", cut=cut)) == [8, 2.2, 2]

        pane = paste(flat, copy(flat, "g-pane"), parent="Short", cut=cut)
        assert pane["parentGuid"] == "g-short" and 0.5 <= pane["traits"]["Window"]["at"] <= 2.5
        hook = paste(flat, copy(flat, "g-hook"), parent="Short", cut=cut)
        assert place(hook) == pytest.approx([-2.1, 1, 2])

    assert paste(flat, copy(flat, "g-pane"), parent="g-pane")["parentGuid"] == "g-short"
    before = flat.document()
    for name, code in (("g-pane", "invalid_op"), ("Hall", "no_room")):
        flat.act("paste-entities", content=copy(flat, name), parent="Living").refused(code)
    assert flat.document() == before


def extent(daemon, row):
    """Its middle on the floor, its size there, and the heights of its foot and top."""
    (row,) = daemon.rows(guid=row["guid"], bounds=1).values()
    (x0, y0, z0), (x1, y1, z1) = row["bounds"]["min"], row["bounds"]["max"]
    return [(x0 + x1) / 2, (z0 + z1) / 2], [x1 - x0, z1 - z0], [y0, y1]


@pytest.mark.parametrize("cut", [False, True])
def test_a_buildings_parts_go_to_the_room_or_level_that_they_are_pasted_on(flat, cut):
    flat.mutate(
        add("Upper", Level={"level": 1}, Transform={"y": 3}),
        add("Screen", "Living", Wall={"start": [1, 0.5], "end": [3, 0.5]}),
        add("Steps", "Living", Stair={"start": [1, 3.3], "end": [3, 3.3], "width": 0.8}),
        add("Deck", "Living", Slab={"polygon": LIVING}),
        add("Tight", "Level", Wall={"start": [0, 9], "end": [3.9, 9]}),
        add("Annex", "Level", Transform={"x": 20}),
        add("Shed Wall", "Annex", Wall={"start": [0, 0], "end": [2, 0]}),
    ).ok()
    for name in ("Screen", "Steps"):
        _, size, heights = extent(flat, flat.rows()[name])
        row = paste(flat, copy(flat, name), parent="Bedroom", cut=cut)
        (x, z), *rest = extent(flat, row)
        assert rest == [pytest.approx(size), pytest.approx(heights)]
        assert abs(x - 8) + size[0] / 2 <= 2 and abs(z - 2) + size[1] / 2 <= 2
        assert flat.get("overlaps", guid=row["guid"])["pairs"] == []
        assert [value % 0.25 for value in place(row)] == [0, 0, 0]
    middle, size, (_, top) = extent(
        flat, paste(flat, copy(flat, "Deck"), parent="Bedroom", cut=cut)
    )
    assert (middle, size, top) == ([8, 2], [4, 4], 0)

    row = paste(flat, copy(flat, "Shed Wall"), parent="Upper", cut=cut)
    middle, _, (foot, _) = extent(flat, row)
    assert (middle, foot) == ([21, 0], 3)
    (x, _), *_ = extent(flat, paste(flat, copy(flat, "Tight"), parent="Living", cut=cut))
    assert x == pytest.approx(2, abs=0.05)
    flat.act("paste-entities", content=copy(flat, "Long"), parent="Bedroom").refused("no_room")


def test_a_lawn_that_runs_under_the_rooms_takes_things_only_outside_them(flat):
    def floor(name, parent, **pose):
        return add(name, parent, Transform={"sy": 0.02, **pose}, Renderable3DPrimitive={})

    flat.mutate(
        add("Garden"),
        floor("Lawn", "Garden", x=2, y=-0.02, z=3, sx=8, sz=9),
        add("Nook", "Bedroom"),
        floor("Rug", "Nook", x=8, y=0.01, z=2, sx=3.8, sz=3.8),
    ).ok()
    x, _, z = place(paste(flat, copy(flat, "g-sofa"), parent="Garden"))
    assert max(abs(x - 2), abs(z - 2)) >= 2.5, "it has left the living room"
    x, _, z = place(paste(flat, copy(flat, "g-sofa"), parent="Nook"))
    assert 6 < x < 10 and 0 < z < 4, "a group's own room is not avoided"


def test_a_cut_between_documents_is_one_entry_and_takes_later_edits_along(flat):
    content = copy(flat, "Sofa")
    flat.mutate(set_trait("Sofa", sx=2)).ok()
    flat.act("open-document", path=OTHER, activate=True).ok()
    assert paste(flat, content, cut=True)["traits"]["Transform"]["sx"] == 2

    def homes():
        return [path for path in (MAIN, OTHER) if "Sofa" in flat.rows(scenePath=path)]

    assert homes() == [OTHER]
    flat.act("undo").ok()
    assert homes() == [MAIN]
    flat.act("redo").ok()
    assert homes() == [OTHER]


def test_content_that_was_tampered_with_is_refused_or_stays_sound(flat):
    content, before = copy(flat, "Sofa"), flat.document()
    for entities in ([], [{}], [{"traits": 5}], content["entities"] * 2):
        assert not flat.act("paste-entities", content=content | {"entities": entities})["ok"]
    assert flat.document() == before


def test_a_wall_is_copied_out_of_a_ring_of_parents(root, serve):
    wall = entity("Side", "Hen", Wall={"start": [0, 0], "end": [4, 0]})
    write(root / MAIN, scene(entity("Hen", "Egg"), entity("Egg", "Hen"), wall))
    daemon = serve("--mode", "manual")
    assert paste(daemon, copy(daemon, "Side"))["traits"]["Wall"]["end"] == [4, 0]
