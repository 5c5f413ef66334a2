"""What a small upload costs in a project of many models, against one in an empty project."""

import argparse
from statistics import median

from benchmarks.tools import HEADING, report, seconds, serving
from tests.exchange.test_over_http import painted, upload
from tests.support import MAIN, scene

TIMED = 15


def uploads(count):
    with serving({MAIN: scene()}, mode="auto") as daemon:

        def one(number):
            model = painted(number / (count + TIMED))
            return seconds(lambda: upload(daemon, f"model{number}.glb", model).ok())

        times = [one(number) for number in range(count + TIMED)]
    first, last = median(times[1 : TIMED + 1]), median(times[-TIMED:])
    report("A small upload", count, last, first, "an empty project", most=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="of the models before it")
    print(HEADING)
    uploads(parser.parse_args().count)
