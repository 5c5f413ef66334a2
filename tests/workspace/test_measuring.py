"""What is kept between measures stays true, whichever scene or layer is measured next."""

import asyncio
import random
import threading
from contextlib import suppress

from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Bounds
from editor_backend.scene.view import View
from editor_backend.workspace.measuring import Measurer
from tests.building.support import Plot, box, change, make, room
from tests.building.test_following import random_op
from tests.geometry.support import Project


def whole_box(scenes):
    return Bounds(scenes[0]).of_scene()


def indexed(spaces):
    """Which entities each of many slices meets."""
    slices = [(at / 4, -99, -99, at / 4 + 0.01, 99, 99) for at in range(-4, 40)]
    slices += [(-99, at / 2, -99, 99, at / 2 + 0.01, 99) for at in range(24)]
    return [spaces[0].index.meeting(each) for each in slices]


async def test_a_kept_index_equals_a_new_one_through_edits_and_layers():
    measurer = Measurer(Project())
    for seed in range(4):
        dice, plot = random.Random(seed), Plot(room("R", box(0, 0, 4, 4)), make("level", "Up"))
        bottom = plot.scene
        for step in range(25):
            plot.scene = dice.choice((bottom, plot.scene, plot.scene.layered()))
            with suppress(Refusal):
                plot.do(random_op(dice, plot, f"N{step}"))
            ask, work = dice.choice([(measurer.search, indexed), (measurer.measure, whole_box)])
            fresh = View(plot.scene.copy(), plot.library)
            assert await ask([plot.view], work) == await ask([fresh], work), (seed, step)


async def test_an_edit_neither_waits_for_a_measure_nor_shows_in_it():
    measurer, plot, go = Measurer(Project()), Plot(room("R", box(0, 0, 4, 4))), threading.Event()
    before = await measurer.measure([plot.view], whole_box)
    held = asyncio.create_task(measurer.measure([plot.view], lambda s: go.wait() and whole_box(s)))
    await asyncio.sleep(0)
    plot.do(change("site", "Transform", x=10))
    go.set()
    assert await held == before
    assert (await measurer.measure([plot.view], whole_box))[0] == before[0] + 10
