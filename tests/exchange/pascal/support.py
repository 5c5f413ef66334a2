"""A Pascal house with one node of each type, and a project in memory to import it into."""

import math

from editor_backend.exchange.pascal.exporting import export_pascal
from editor_backend.exchange.pascal.importing import import_pascal
from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.values import clone
from editor_backend.scene.refs import find
from tests.building.support import Plot, box
from tests.geometry.support import Maker, Project


def node(name, /, *children, kind=None, **fields):
    """The node and its descendants, linked both ways."""
    made = {"object": "node", "id": name, "type": kind or name.partition("_")[0], "parentId": None}
    made |= {"visible": True, "metadata": {}, **fields}
    if children:
        made["children"] = [child[0]["id"] for child in children]
    for child in children:
        child[0]["parentId"] = name
    return [made, *(below for child in children for below in child)]


def document(*trees):
    nodes = {made["id"]: made for tree in trees for made in tree}
    return {"nodes": nodes, "rootNodeIds": [tree[0]["id"] for tree in trees]}


def item(name, /, *children, src="/items/none.glb", asset=(), **fields):
    described = {"id": "thing", "src": src, "dimensions": [1, 0.5, 2], **dict(asset)}
    return node(name, *children, asset=described, **fields)


def house():
    window = {"attachTo": "wall", "offset": [0, 0.5, 0], "scale": [2, 1, 1]}
    flight = {"kind": "stair-segment", "length": 2, "height": 1.5, "stepCount": 8}
    ground = node(
        "level_0",
        node(
            "wall_a",
            node("door_a", position=[1, 1.05, 0], handle="brass"),
            node("window_a", position=[3, 1.5, 0], width=1, height=1),
            item("item_pane", src="/items/pane/model.glb", asset=window, position=[5, 1, 0]),
            item("item_shelf", asset={"attachTo": "wall-side"}, side="back", position=[2, 2.2, 0]),
            start=[2, 1], end=[2, 8], thickness=0.2,
        ),
        node("slab_a", polygon=box(0, 0, 6, 8), elevation=0, thickness=0.05),
        node("ceiling_a", item("item_lamp", position=[1, -0.5, 1]), polygon=box(0, 0, 6, 8)),
        node("zone_a", name="Küche", polygon=box(0, 0, 2, 8), color="#FF0000"),
        item(
            "item_table", item("item_vase", position=[1, 1, 0]),
            position=[4, 0, 4], rotation=[0, math.pi / 2, 0], scale=[2, 2, 2],
        ),
        node(
            "stair_a",
            node("sseg_a", **flight),
            node("sseg_b", kind="stair-segment", segmentType="landing", length=1, height=0),
            node("sseg_c", attachmentSide="left", **flight),
            position=[10, 0, 0], totalRise=3,
        ),
        node("fence_a", start=[0, -3], end=[4, -3]),
        node("guide_a", url="asset://1e66ba17-99d2-4c5c-ad2b-00dff438b6a7"),
        level=0, height=3,
    )  # fmt: skip
    segment = {"roofType": "shed", "width": 4, "depth": 6, "pitch": 45, "overhang": 0}
    upper = node(
        "level_1",
        node("roof_a", node("rseg_a", kind="roof-segment", **segment), position=[3, 0, 4]),
        node("roof_old", position=[20, 0, 0], length=5, height=2, leftWidth=3, rightWidth=1),
        level=1, baseElevation=0.25,
    )  # fmt: skip
    site = node("site_a", node("building_a", upper, ground, position=[100, 0, 0]))
    return document(site) | {"collections": {"c": {"nodeIds": ["wall_a"]}}}


def pane_model():
    maker = Maker()
    glass = maker.node(maker.boxes(((-0.25, -0.5, -0.01), (0.5, 1, 0.02))), name="Glass")
    hole = maker.node(maker.boxes(((-0.2, -0.4, -1), (0.4, 0.8, 2))), name="cutout")
    return maker.glb(glass, hole)


class Imported(Plot):
    def __init__(self, source, project=None):
        self.project = project = project or Project()
        project.files.setdefault("/plans/items/pane/model.glb", pane_model())
        project.put("/plans/house.json", source)
        plan = project.plan()
        self.reply = import_pascal("/plans/house.json", plan)
        project.files |= plan.writes
        stored = project.json(self.reply["scene"])
        super().__init__(entities=stored["entities"], library=project.library())
        self.scene.header = stored | {"entities": []}

    def box(self, name):
        return Bounds(Shapes(self.view, self.project.models)).of(find(self.scene, name))

    def exported(self):
        return clone(export_pascal(self.view).document)
