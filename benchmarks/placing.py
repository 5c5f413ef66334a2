"""How the cost of scattering grows with the count."""

import statistics

from benchmarks.tools import HEADING, report, seconds, serving, upload_crate
from tests.support import MAIN, cube, scene

FIELD = [[-200, -200], [200, -200], [200, 200], [-200, 200]]


def scattering(runs=3):
    with serving({MAIN: scene(cube("Ground", y=-0.5, sx=400, sz=400))}) as daemon:
        call = {"prefabs": [upload_crate(daemon)], "on": "Ground", "randomTurn": True}

        def scatter(count):
            reply = daemon.act("place", scatter={"polygon": FIELD, "count": count}, **call)
            assert reply.ok()["count"] == count

        def timed(count):
            taken = seconds(scatter, count)
            daemon.act("undo").ok()
            return taken

        timed(10)
        turns = [(timed(1000), timed(10_000)) for _ in range(runs)]
    few, many = map(statistics.median, zip(*turns, strict=True))
    report("Scatter instances", 10_000, many, few, "1,000 of them", most=12)


if __name__ == "__main__":
    print(HEADING)
    scattering()
