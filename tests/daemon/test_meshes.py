"""`/meshes/`: triangles for a watcher that reads no glTF."""

import shutil
from base64 import b64decode
from pathlib import Path

import numpy as np


def box_of(part):
    positions = np.frombuffer(b64decode(part["positions"]), "<f4").reshape(-1, 3)
    assert np.frombuffer(b64decode(part["indices"]), "<u4").max() == len(positions) - 1
    return [*positions.min(0), *positions.max(0)]


def test_primitives_pieces_and_whole_models(daemon):
    (plane,) = daemon.request("GET", "/meshes/plane").ok()["parts"]
    assert box_of(plane) == [-0.5, -0.5, 0, 0.5, 0.5, 0]

    shutil.copy(Path(__file__).parents[2] / "scenes/models/crate.glb", daemon.root)
    imported = daemon.post("import-asset", path="crate.glb").ok()
    guid = daemon.stored("crate.glb.meta.json")["id"]
    boxes = np.array([*map(box_of, daemon.request("GET", f"/meshes/{guid}").ok()["parts"])])
    assert np.allclose(boxes[:, :3].min(0), imported["bounds"]["min"])
    assert np.allclose(boxes[:, 3:].max(0), imported["bounds"]["max"])

    name = daemon.stored(next(f for f in imported["files"] if f.endswith(".mesh.json")))["mesh"]
    assert len(daemon.request("GET", f"/meshes/{guid}?piece={name}").ok()["parts"]) == 1
    for unknown in ("blob", "a-oak", f"{guid}?piece=Wing"):
        daemon.request("GET", f"/meshes/{unknown}").refused("not_found")
