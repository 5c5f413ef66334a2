"""Whatever a file holds, its papers and its advice come out, or are refused in words."""

import copy
from xml.etree import ElementTree

import pytest

from editor_backend.checks.advice import find_advice
from editor_backend.checks.inspection import Inspection
from editor_backend.errors import Refusal
from editor_backend.exchange.export_papers import export_paper
from editor_backend.plans.for_editing import plan_for_editing
from editor_backend.plans.schedule import schedule_rows
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.refs import locate
from tests.building.support import Plot, box, make, wall
from tests.geometry.support import instance
from tests.plans.support import spaces_of
from tests.support import entity

EDGES = list(zip(box(0, 0, 6, 4), [*box(0, 0, 6, 4)[1:], [0, 0]], strict=True))
HOUSE = [
    entity("House", Building={}),
    entity("Ground", "House", Level={}),
    entity("Hall", "Ground", Zone={"polygon": box(0, 0, 6, 4)}),
    *(entity(f"W{n}", "Hall", Wall={"start": a, "end": b}) for n, (a, b) in enumerate(EDGES)),
    entity("Door", "W0", Door={}),
    entity("Pane", "W1", Window={}),
    entity("Stair", "Ground", Stair={"start": [1, 3], "end": [5, 3]}),
    entity("Desk", "Hall", Transform={"x": 1, "z": 1}, Renderable3DPrimitive={}),
    entity("Upper", "House", Transform={"y": 2.5}, Level={}),
    entity("Floor", "Upper", Slab={"polygon": box(0, 0, 6, 4)}),
]
ODDITIES = [
    ("House", "Transform", {"sx": -1}),
    ("House", "Transform", {"sx": 2, "ry": 1}),
    ("House", "Transform", {"sy": 0}),
    ("House", "Transform", {"sz": 0}),
    ("House", "Transform", {"rx": 1.5708}),
    ("House", "Transform", {"rz": 0.3}),
    ("House", "Transform", {"x": 1e11}),
    ("House", "Transform", {"sx": 1e200, "sz": 1e200}),
    ("Ground", "Level", {"height": -1}),
    ("Ground", "Level", {"height": "tall"}),
    ("Hall", "Zone", {"polygon": [[0, 0], [6, 4], [6, 0], [0, 4]]}),
    ("Hall", "Zone", {"polygon": [[0, 0], [1, 1], [2, 2]]}),
    ("Hall", "Zone", {"polygon": box(0, 0, 0.01, 0.01)}),
    ("W0", "Wall", {"thickness": 0}),
    ("W0", "Wall", {"thickness": 30}),
    ("W0", "Wall", {"end": [9e8, 0]}),
    ("Door", "Door", {"width": 1e-7}),
    ("Door", "Door", {"at": 50, "height": 0.01}),
    ("Pane", "Window", {"width": 40, "sill": -3}),
    ("Stair", "Stair", {"steps": 1}),
    ("Stair", "Stair", {"width": 1e-7, "shape": "u"}),
    ("Desk", "Transform", {"sx": 0}),
]


def everything(plot):
    """The kinds of advice, and the words on the ground floor's plan."""
    spaces = spaces_of(plot)
    problems, _ = find_advice(Inspection(spaces))
    ground = locate(plot.view, "Ground" if len(plot.scene.entities) > 1 else GROUND_MEMBER)
    try:
        plan_for_editing(spaces[0], ground, 50)
        papers = [export_paper(kind, spaces, ground, None) for kind in (".svg", ".csv")]
    except Refusal as refusal:
        return [problem.kind for problem in problems], {refusal.code}
    assert b"nan" not in papers[0].content + papers[1].content
    return [p.kind for p in problems], set(ElementTree.fromstring(papers[0].content).itertext())


GROUND_MEMBER = {"instance": "Cabin", "member": "Ground"}


@pytest.mark.parametrize(("name", "trait", "fields"), ODDITIES, ids=str)
def test_an_odd_value_breaks_nothing(name, trait, fields):
    rows = copy.deepcopy(HOUSE)
    next(row for row in rows if row["name"] == name)["traits"][trait] |= fields
    _, words = everything(Plot(entities=rows))
    assert "Ground" in words or words in ({"invalid_request"}, {"too_large"})


def test_a_house_in_a_prefab_is_drawn_and_checked_like_any_other():
    ids = {row["traits"]["EntityAttributes"]["guid"]: n for n, row in enumerate(HOUSE, 1)}
    rows = [row | {"localId": n} for n, row in enumerate(copy.deepcopy(HOUSE), 1)]
    for row in rows:
        attributes = row["traits"]["EntityAttributes"]
        attributes |= {"guid": "", "parentId": ids.get(attributes.get("parentId"), 0)}
    rows[7]["traits"]["Door"] = {"height": 1.8}
    prefab = Prefab("/house.prefab.json", {"id": "p", "rootLocalId": 1, "entities": rows})
    plot = Plot(entities=[instance("Cabin", "p", x=20)], library=Library(prefabs={"p": prefab}))
    kinds, words = everything(plot)
    assert kinds == ["headroom"]
    assert {"Hall", "23.01 m²", "6.10", "D1", "W1", "UP"} <= words


def scheduled(plot):
    rows = schedule_rows(spaces_of(plot)[0].shapes, None)
    return [(row["kind"], row["name"]) for row in rows]


def test_a_door_that_fills_its_wall_is_on_the_plan_and_in_the_schedule():
    gate = make("door", "Gate", "Post", width=2, height=2)
    plot = Plot(wall("Post", [0, 0], [2, 0], height=2), gate, wall("Side", [2, 0], [6, 0]))
    assert scheduled(plot) == [("door", "Gate")]
    assert b">D1<" in export_paper(".svg", spaces_of(plot), None, None).content


def test_a_room_that_only_a_later_instance_adds_is_in_the_schedule():
    inner = entity("Inside", EntityAttributes={"parentId": 1})
    rows = [entity("Shell") | {"localId": 1}, inner | {"localId": 2}]
    prefab = Prefab("/shell.prefab.json", {"id": "p", "rootLocalId": 1, "entities": rows})
    shells = [instance("Empty", "p"), instance("Used", "p", x=20)]
    plot = Plot(entities=shells, library=Library(prefabs={"p": prefab}))
    inside = {"instance": "Used", "member": "Inside"}
    plot.do(make("zone", "Store", inside, polygon=box(0, 0, 2, 2)))
    assert scheduled(plot) == [("room", "Store")]
