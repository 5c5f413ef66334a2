"""What docs/building-parts.md shows works in a new project."""

import json
import re
import shutil
from pathlib import Path

from pytest import approx

from tests.building.test_over_http import PLOT
from tests.support import MAIN, scene, write

PROJECT = Path(__file__).parents[2]
PAGE = (PROJECT / "docs/building-parts.md").read_text(encoding="utf-8")
WITH_TAPS = {"kitchen-sink": 0.25, "bathtub": 0.12, "washbasin": 0.14, "toilet": 0.005}


def test_the_examples_build_and_the_furniture_has_the_listed_sizes(root, serve):
    for folder in ("prefabs", "materials"):
        shutil.copytree(PROJECT / "scenes" / folder, root / folder, dirs_exist_ok=True)
    write(root / MAIN, scene(*PLOT))
    daemon = serve()
    for example in re.findall(r'```json\n(\{"ops".*?)```', PAGE, re.DOTALL):
        assert daemon.mutate(*json.loads(example)["ops"]).ok()["warnings"] == []
    assert daemon.get("overlaps").ok()["pairs"] == []

    listed = re.findall(r"`([a-z-]+)` ([\d.]+) . ([\d.]+) . ([\d.]+)", PAGE)
    assert len(listed) == 14
    bounds = {
        Path(a["path"]).name: a.get("bounds") for a in daemon.get("scan-assets").ok()["assets"]
    }
    for name, width, height, depth in listed:
        low, high = (bounds[f"{name}.prefab.json"][end] for end in ("min", "max"))
        sizes = float(width), float(height) + WITH_TAPS.get(name, 0), float(depth)
        assert [b - a for a, b in zip(low, high, strict=True)] == approx(sizes) and low[1] == 0, (
            name
        )
