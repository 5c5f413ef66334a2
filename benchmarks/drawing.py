"""What pictures and the page cost, in a headless Chromium that draws without a graphics card."""

import argparse
import contextlib
import random
import statistics
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.tools import HEADING, guid, report, scene_text, seconds, serving
from editor_backend.geometry.primitives import primitive
from editor_backend.store.browsers import find_browser
from tests.geometry.support import Maker, Project, instance, picture
from tests.page.conftest import FLAGS
from tests.support import (
    MAIN,
    add,
    cube,
    entity,
    project_files,
    remove,
    scene,
    set_trait,
)

RUNS = 9


def statue(number):
    """About 9,000 triangles and a texture."""
    m, mesh = Maker(), primitive("torus")
    arrays = {"POSITION": mesh.positions, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs}
    paint = {"baseColorTexture": m.texture(picture((30 * number, 120, 90), size=(512, 512)))}
    body = {
        "attributes": {name: m.accessor(array.astype("<f4")) for name, array in arrays.items()},
        "indices": m.accessor(mesh.triangles.astype("<u2").ravel()),
        "material": m.add("materials", name=f"Paint {number}", pbrMetallicRoughness=paint),
    }
    return m.glb(m.node(body, name=f"Statue {number}"))


def museum():
    project, entities = Project(), [cube("Floor", y=-0.05, sx=20, sy=0.1, sz=6)]
    for n in range(9):
        x = 2 * n - 8
        prefab = project.prefab(f"/statue-{n}.glb", statue(n))
        spot = {
            "lightType": "spot",
            "intensity": 40,
            "targetX": x,
            "targetY": 1,
            "castShadow": n < 5,  # as many as a picture draws
        }
        entities += [
            instance(f"Statue {n}", prefab, x=x, y=1.7),
            cube(f"Plinth {n}", x=x, y=0.5),
            entity(f"Spot {n}", Transform={"x": x, "y": 4, "z": 2}, Light=spot),
        ]
    return project.files | {MAIN: scene(*entities)}


def pictures(files):
    """An edit comes before each later picture, so that none can be a copy of the last."""
    with serving(files) as daemon:

        def take():
            assert daemon.act("capture-view").ok()["notDrawn"] == []

        first, later = seconds(take), []
        for n in range(3):
            daemon.mutate(add(f"Added {n}", Renderable3DPrimitive={}, Transform={"y": n})).ok()
            later.append(seconds(take))
        size = daemon.state()["entityCount"]
        report("Second picture of models", size, later[0], first, "the first", most=0.25)
        report("Later pictures", size, statistics.median(later[1:]), first, "the first")


class Watched:
    """A scene of `size` entities, all of them in view in the editor."""

    def __init__(self, running, context, size):
        self.size, self.random = size, random.Random(size)
        self.daemon = running.enter_context(serving({MAIN: scene_text(size)}))
        self.page = context.new_page()
        self.meter = context.new_cdp_session(self.page)
        self.meter.send("Performance.enable", {"timeDomain": "threadTicks"})

    def open(self):
        self.page.goto(self.daemon.url)
        self.page.get_by_role("treeitem").first.wait_for(timeout=300_000)
        for _ in range(3):
            self.show(self.move(0))

    def target(self):
        return guid(self.random.randrange(self.size) | 1)

    def move(self, _):
        return set_trait(self.target(), y=self.random.uniform(3, 5))

    def add(self, run):
        return add(f"New {run}", self.target(), Transform={"y": 3}, Renderable3DPrimitive={})

    def remove(self, run):
        return remove(f"New {run}")

    def busy(self):
        metrics = self.meter.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def show(self, op):
        """Seconds until it is on screen, and of the page's own thread until all is still."""
        self.page.evaluate("nextShown()")
        before = self.busy()
        # An agent's edit would go on glowing into the next run.
        self.daemon.mutate(op, source="human").ok()
        shown = self.page.evaluate("shown")
        time.sleep(0.5)
        return shown, self.busy() - before


def edits():
    with sync_playwright() as playwright, contextlib.ExitStack() as running:
        browser = playwright.chromium.launch(executable_path=find_browser(None), args=FLAGS)
        context = browser.new_context(viewport={"width": 1280, "height": 800})
        context.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        both = [Watched(running, context, size) for size in (1_000, 100_000)]
        for one in both:
            one.open()
        for edit in (Watched.move, Watched.add, Watched.remove):
            runs = [[one.show(edit(one, run)) for one in both] for run in range(RUNS)]
            for n, what in enumerate(("shown in the page", "in the page's thread")):
                few, many = (statistics.median(run[k][n] for run in runs) for k in (0, 1))
                report(f"One {edit.__name__}, {what}", 100_000, many, few, "at 1,000", most=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, help="only time pictures, of a copy of this")
    project = parser.parse_args().project
    print(HEADING)
    pictures(project_files(project) if project else museum())
    if not project:
        edits()


if __name__ == "__main__":
    main()
