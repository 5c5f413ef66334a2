"""Buildings take the way into a game, the samples' house among them."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from pytest import approx

from editor_backend.exchange.export import export_glb
from editor_backend.gltf.model import Model
from editor_backend.scene.building.elements import ELEMENT_NAMES
from tests.building.support import Plot, box, change, make, room, wall
from tests.exchange.support import validated
from tests.geometry.support import Project

SAMPLE = Path(__file__).parents[2] / "scenes/main.scene.json"


def test_the_house_has_no_fault_and_comes_back_from_a_glb_at_its_size(tmp_path):
    entities = [e for e in json.loads(SAMPLE.read_bytes())["entities"] if "prefab" not in e]
    built = [e for e in entities if e["traits"].keys() & ELEMENT_NAMES or "Walls" in e["name"]]
    plot, project = Plot(entities=built), Project()
    assert plot.faults() == [] and plot.measure("House")["area"] == 2 * 11 * 8
    assert all(plot.scene.with_trait(trait) for trait in ("Door", "Window", "Stair", "Roof"))
    content, reply = export_glb([project.shapes(*built)])
    size = [*reply["bounds"]["min"], *reply["bounds"]["max"]]
    assert all("30 m" in row["reason"] or "same plane" in row["reason"] for row in reply["skipped"])
    assert validated(tmp_path, content) == [approx(size, abs=1e-4)]
    again = project.bring("/house.glb", content)
    assert again.triangles == reply["triangles"]
    assert max(piece[4] for piece in again.piece_boxes.values()) == approx(size[4], abs=1e-4)


def exported_floors(plot):
    """The area that faces up, by piece and by height in its own space."""
    plot.do(change("site", "Site", polygon=box(-10, -10, 20, 20)))
    content, _ = export_glb([Project().shapes(*plot.scene.document()["entities"])])
    model, areas = Model("/house.glb", content, None), defaultdict(Counter)
    for piece in model.pieces:
        mesh = model.mesh(piece)
        for a, b, c in mesh.positions[mesh.triangles].tolist():
            if (area := np.cross(np.subtract(b, a), np.subtract(c, a))[1] / 2) > 1e-9:
                areas[piece.node.label][round(a[1], 3)] += area
    return areas


def test_no_two_floors_lie_in_one_plane_and_the_stair_comes_out_in_the_open():
    outline = box(0, 0, 6, 4)
    plot = Plot(room("Hall", outline), wall("Partition", [0, 3], [6, 3]), make("level", "Up"))
    plot.do(
        make("slab", "Floor", "Up", polygon=outline),
        make("zone", "Loft", "Up", polygon=box(0, 0, 8, 4)),
        make("stair", "Stair", start=[1, 1], end=[5, 1]),
    )
    floors = exported_floors(plot)
    assert [floors[name][0] for name in ("Site", "Hall", "Loft")] == approx([876, 24, 8])
    assert list(floors["Partition"]) == [2.49]
    # The slab ends on this wall's centre line.
    assert floors["Hall_Wall_1"] == approx({2.49: 0.3, 2.5: 0.3}, abs=0.01)
    loft = plot.shape("Loft").parts[0].mesh
    a, b, c = loft.positions[loft.triangles].swapaxes(0, 1)
    assert np.cross(b - a, c - a)[:, 1].sum() / 2 == approx(28)


def test_a_slabs_hole_stays_open_but_keeps_a_zone_that_lies_within_it():
    outline, yard = box(0, 0, 6, 6), box(2, 2, 4, 4)
    plot = Plot(make("slab", "Floor", polygon=outline, holes=[yard]))
    plot.do(make("zone", "Flat", polygon=outline), make("zone", "Yard", polygon=yard))
    areas = {name: heights[0] for name, heights in exported_floors(plot).items()}
    assert areas == approx({"Site": 864, "Floor": 32, "Yard": 4})
