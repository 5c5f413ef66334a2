"""The samples' house is sound, and takes the way into a game."""

import json
from pathlib import Path

from pytest import approx

from editor_backend.exchange.export import export_glb
from editor_backend.scene.building.elements import ELEMENT_NAMES
from tests.building.support import Plot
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
    box = [*reply["bounds"]["min"], *reply["bounds"]["max"]]
    assert reply["skipped"] == [] and validated(tmp_path, content) == [approx(box, abs=1e-4)]
    again = project.bring("/house.glb", content)
    assert again.triangles == reply["triangles"]
    assert max(piece[4] for piece in again.piece_boxes.values()) == approx(box[4], abs=1e-4)
