"""How the cost of scattering grows with the count."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.geometry import CRATE
from benchmarks.tools import HEADING, report, seconds
from tests.support import MAIN, Daemon, cube, scene, write

FIELD = [[-200, -200], [200, -200], [200, 200], [-200, 200]]


def scattering(runs=3):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, MAIN), scene(cube("Ground", y=-0.5, sx=400, sz=400)))
        daemon = Daemon(folder, "--mode", "manual").start()
        try:
            made = daemon.request("POST", "/api/upload-asset?name=crate.glb", CRATE.read_bytes())
            call = {"prefabs": [made.ok()["prefab"]], "on": "Ground", "randomTurn": True}

            def scatter(count):
                reply = daemon.act("place", scatter={"polygon": FIELD, "count": count}, **call)
                assert reply.ok()["count"] == count

            def timed(count):
                taken = seconds(scatter, count)
                daemon.act("undo").ok()
                return taken

            timed(10)
            turns = [(timed(1000), timed(10_000)) for _ in range(runs)]
        finally:
            daemon.stop()
    few, many = map(statistics.median, zip(*turns, strict=True))
    report("Scatter instances", 10_000, many, few, "1,000 of them", most=12)


if __name__ == "__main__":
    print(HEADING)
    scattering()
