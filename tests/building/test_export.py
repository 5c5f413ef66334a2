"""Buildings take the way into a game, the samples' house among them."""

import json
from pathlib import Path

import numpy as np
from pytest import approx

from editor_backend.exchange.export import export_glb
from editor_backend.gltf.model import Model
from editor_backend.scene.building.elements import ELEMENT_NAMES
from tests.building.support import Plot, box, make, room, wall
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
    assert reply["skipped"] == [] and validated(tmp_path, content) == [approx(size, abs=1e-4)]
    again = project.bring("/house.glb", content)
    assert again.triangles == reply["triangles"]
    assert max(piece[4] for piece in again.piece_boxes.values()) == approx(size[4], abs=1e-4)


def test_no_two_floors_lie_in_one_plane_and_the_stair_comes_out_in_the_open():
    outline = box(0, 0, 6, 4)
    plot = Plot(room("Hall", outline), wall("Partition", [0, 3], [6, 3]), make("level", "Up"))
    plot.do(
        make("slab", "Floor", "Up", polygon=outline),
        make("zone", "Loft", "Up", polygon=box(0, 0, 8, 4)),
        make("stair", "Stair", start=[1, 1], end=[5, 1]),
    )
    content, _ = export_glb([Project().shapes(*plot.scene.document()["entities"])])
    model = Model("/house.glb", content, None)
    meshes = {piece.node.label: model.mesh(piece) for piece in model.pieces}

    def area(mesh):
        a, b, c = mesh.positions[mesh.triangles].swapaxes(0, 1)
        return np.cross(b - a, c - a)[:, 1].sum() / 2

    assert [area(meshes[name]) for name in ("Site", "Hall", "Loft")] == approx([876, 24, 8])
    tops = [meshes[name].positions[:, 1].max() for name in ("Partition", "Hall_Wall_1")]
    assert tops == approx([2.49, 2.5])
    assert area(plot.shape("Loft").parts[0].mesh) == approx(28)
