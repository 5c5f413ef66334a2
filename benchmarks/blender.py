"""How long an edit takes, from its request until Blender's objects have it, at two sizes of scene.

The add-on's step waits for the message here, where a window's timer would look 60 times a second.
Blender's own update of its dependency graph comes after that, and is given beside it.
"""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.tools import HEADING, Caller, guid, report, scene_text, serving
from tests.blender.process import MISSING, PYTHON, Blender
from tests.support import MAIN, add, remove, set_trait

SIZES = 1_000, 10_000
ROUNDS, STREAK = 3, 10
SHAPE = "Renderable3DPrimitive"
EDITS = {
    "move": lambda n: set_trait(guid(n), x=-1),
    "new colour": lambda n: set_trait(guid(n), SHAPE, color=n),
    "addition": lambda n: add(f"Box {n}", **{SHAPE: {"mesh": "cube"}}),
    "removal": lambda n: remove(guid(n)),
}
# The clock is the system's, so the two processes agree on it.
AWAIT_EDIT = """
    revision = session.link.mirror.revision
    print(json.dumps(["waiting", None]), file=answers, flush=True)
    while session.link.mirror.revision == revision:
        session.step(1)
    applied = time.time()
    if updates:
        bpy.context.view_layer.update()
    applied, time.time()
"""


def timed(blender, caller, op, updates):
    """The seconds until it is applied, and until Blender has updated too."""
    time.sleep(0.05)  # The stream holds back a message that follows another closely.
    blender(AWAIT_EDIT, updates=updates)
    start = time.time()
    caller.post("scene-mutate", ops=[op])
    return [end - start for end in blender.answer()]


def main():
    if not PYTHON.exists():
        print(MISSING)
        return
    print(HEADING)
    times = {(edit, size): [] for edit in EDITS for size in SIZES}
    with contextlib.ExitStack() as running:
        pairs, loads = {}, []
        for size in SIZES:
            daemon = running.enter_context(serving({MAIN: scene_text(size)}))
            blender = Blender(Path(running.enter_context(tempfile.TemporaryDirectory())))
            running.callback(blender.stop)
            connect = "start = time.time(); connect(url); time.time() - start"
            loads.append(blender(connect, url=daemon.url))
            pairs[size] = blender, Caller(daemon.port)
        # The sizes take turns, so that a busy moment hits them alike.
        for turn in range(ROUNDS):
            for (edit, size), taken in times.items():
                first = turn * (size // ROUNDS) + 1
                for n in range(STREAK):
                    # Blender's update is slow, so only the last of a streak has one.
                    taken.append(timed(*pairs[size], EDITS[edit](first + n), n == STREAK - 1))
    for edit in EDITS:
        few, many = (statistics.median(first for first, _ in times[edit, size]) for size in SIZES)
        report(f"One {edit}, until its object has it", SIZES[1], many, few, "at 1,000", most=1.5)
    for edit in EDITS:
        updated = (times[edit, size][STREAK - 1 :: STREAK] for size in SIZES)
        few, many = (statistics.median(last for _, last in taken) for taken in updated)
        report(f"One {edit}, until Blender has updated", SIZES[1], many, few, "at 1,000")
    report("Connecting", SIZES[1], loads[1], loads[0], "at 1,000")


if __name__ == "__main__":
    main()
