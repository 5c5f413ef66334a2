"""The samples' crate is what its script makes, and its files are what an import makes of it."""

import runpy
from pathlib import Path

from pytest import approx

from editor_backend.cli.init import sample_folder
from editor_backend.gltf.model import Model
from tests.exchange.support import validated
from tests.geometry.support import instance


def test_the_crate(project, tmp_path):
    for file in (sample_folder() / "models").rglob("*.*"):
        project.files[f"/{file.relative_to(sample_folder()).as_posix()}"] = file.read_bytes()
    imported = project.bring("/models/crate.glb")
    assert imported.writes == {} and any(path.endswith(".png") for path in imported.files)
    made = runpy.run_path(Path(__file__).parents[2] / "examples" / "make_crate.py")["crate"]()
    assert Model("/crate.glb", made, None).triangles == imported.triangles
    box = project.bounds(instance("Crate", imported.prefab_data["id"]))
    assert validated(tmp_path, made)[0] == approx(box) and box == approx(
        (-0.3, 0, -0.3, 0.3, 0.6, 0.3)
    )
