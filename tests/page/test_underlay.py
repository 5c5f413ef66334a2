"""A scanned plan lies on its Level as it reads, at its scale, and only pictures show it."""

import io

from PIL import Image

from tests.building.support import change, make
from tests.building.test_over_http import PLOT
from tests.geometry.support import json_of
from tests.page.support import capture
from tests.page.test_pictures import studio  # noqa: F401
from tests.support import write

CORNERS = {(0, 0): (255, 0, 0), (1, 0): (0, 255, 0), (0, 1): (0, 0, 255), (1, 1): (255, 255, 0)}


def test_a_scan_lies_the_right_way_round_and_is_only_seen(studio, root):  # noqa: F811
    scan = Image.new("RGB", (200, 100))
    for (right, down), color in CORNERS.items():
        scan.paste(color, (right * 100, down * 50, right * 100 + 100, down * 50 + 50))
    scan.save(content := io.BytesIO(), "PNG")
    write(root / "scan.png", content.getvalue())
    daemon = studio(*PLOT)
    image = daemon.post("import-asset", path="scan.png").ok()["guid"]
    daemon.mutate(
        make("underlay", "Scan", image=image, start=[0, 0], end=[30, 40], length=2),
        change("Scan", "Underlay", opacity=1),
        make("furnishing", "Box", width=0.1, height=0.1, depth=0.1),
    ).ok()

    # It is 8 by 4 m. The picture shows 10 m each way about its middle, with -Z at the top.
    camera = {"position": [4, 100, 2.01], "target": [4, 0, 2], "fov": 5.725}
    picture = capture(daemon, width=100, height=100, **camera)
    for (right, down), color in CORNERS.items():
        x, y, outward = 12 + 76 * right, 33 + 34 * down, 8 * right - 4
        seen, beside = picture.getpixel((x, y)), picture.getpixel((x + outward, y))
        assert max(abs(a - b) for a, b in zip(seen, color, strict=True)) < 40 and max(beside) < 200

    assert daemon.get("overlaps").ok()["pairs"] == []
    ray = daemon.get("raycast", origin="2,5,1", direction="0,-1,0").ok()
    assert "Scan" not in str(ray)
    daemon.post("export-scene", to="house.glb").ok()
    written = json_of((root / "house.glb").read_bytes())
    assert "images" not in written and "Scan" not in str(written)
