"""Clips play as in the game. The curves' numbers are those that Modoki 0.3.0 gave."""

import json
import math

import pytest

from editor_backend.scene.schema.traits import TRAITS
from tests.support import cube, entity, write


def track(first=None, last=None, **options):
    keys = [{"t": 0, "v": 0, **(first or {})}, {"t": 1, "v": 1, **(last or {})}]
    return {"path": "", "trait": "Transform", "field": "x", "keys": keys} | options


STEADY = track({"outTangent": 1}, {"inTangent": 1})


def player(name, parent=None, row=None, **animator):
    clips = json.dumps([{"name": "go", "clip": "a-go", **(row or {})}])
    return entity(name, parent, Animator={"clips": clips, **animator})


@pytest.fixture(autouse=True)
def clip(root):
    write(root / "go.anim.json", {"id": "a-go", "duration": 1, "loop": False, "tracks": [STEADY]})


def xs_at(probe, seconds):
    posed = probe.run("Object.fromEntries(poseAll(world, it))", seconds)
    return {key[2:]: round(traits["Transform"]["x"], 6) for key, traits in posed.items()}


def test_a_track_a_quarter_of_the_way(probe_of):
    probe = probe_of()
    for sampled, expected in [
        (track(), 0.15625),
        (track({"outTangent": None}), 0.15625),
        (STEADY, 0.25),
        (track({"outTangent": 2, "outWeight": 0.1}, {"inWeight": 0.6}), 0.48282),
        (track({"outWeight": 0.9}, {"inWeight": 0.6}), 0.07110),
        (track({"tangentMode": "constant"}), 0),
        (track({"v": 2}, type="enum", trait="Light", field="lightType"), "point"),
    ]:
        assert probe.run("sample(it, 0.25)", sampled) == pytest.approx(expected, abs=1e-4), sampled
    for name, choices in probe.run("DRAWN_CHOICES").items():
        trait, field = name.split(".")
        assert sorted(choices) == sorted(TRAITS[trait].fields[field].choices)


def test_the_animator_and_its_row_decide_how_a_clip_runs(probe_of):
    probe = probe_of(
        player("loops"),
        player("once", loop=False),
        player("row", row={"loop": True, "speed": 2}, loop=False, speed=9),
        player("late", time=0.5),
        player("held", time=0.4, playing=False),
        player("unknown", clip="other"),
    )
    assert xs_at(probe, 1.25) == {"loops": 0.25, "once": 1, "row": 0.5, "late": 0.75, "held": 0.4}


def test_a_timeline_plays_its_items_once_and_runs_other_directors(root, probe_of):
    def timeline(name, *tracks):
        write(root / f"{name}.timeline.json", {"id": name, "duration": 9, "tracks": list(tracks)})

    def plays(target, **item):
        return {"type": "animation", "target": target, "clips": [{"clip": "go", **item}]}

    runs = {"type": "control", "target": "Inner", "clips": [{"start": 2, "subdirector": True}]}
    cut, unscrubbed = plays("cut", start=0, duration=0.3), plays("own", start=0, scrub=False)
    timeline("outer", plays("long", start=1), cut, unscrubbed, runs)
    timeline("inner", plays("deep", start=0))
    probe = probe_of(
        entity("Outer", Director={"timeline": "outer"}),
        entity("Inner", "Outer", Director={"timeline": "inner"}),
        *(player(name, "Outer") for name in ("long", "cut", "own")),
        player("deep", "Inner"),
    )
    assert xs_at(probe, 2.25) == {"long": 1, "cut": 0.3, "own": 0.25, "deep": 0.25}


def test_shapes_and_lights_are_placed_as_the_engine_places_them(probe_of):
    probe = probe_of(
        entity("Parent", Transform={"x": 1, "sx": 3}),
        cube("Child", "Parent", y=1, ry=math.pi / 4),
        entity("Sun", Transform={"rx": -1, "ry": 0.5}, Light={}),
    )
    assert probe.run("vertexBoxes()")["Parent"] == [-0.573, 0.5, -1.573, 2.573, 1.5, 1.573]
    aim = probe.run("aimOf(stage.layout.byKey.get('g-sun')).toArray()")
    assert aim == pytest.approx([-0.2590, -0.8415, -0.4742], abs=1e-4)
