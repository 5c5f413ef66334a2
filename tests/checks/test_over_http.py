"""Problems through a real daemon: errors, advice, and what a proposal brings."""

import shutil
from pathlib import Path

from tests.building.support import box, change, make, remove, room
from tests.plans.support import furniture
from tests.support import MAIN, OTHER, cube, entity, scene, write

SAMPLES = Path(__file__).parents[2] / "scenes"


def found(daemon, **query):
    problems = daemon.get("checks", **query).ok()["problems"]
    return [(p["kind"], p["name"], p.get("new")) for p in problems if p["severity"] == "advice"]


def test_the_sample_house_has_no_problems(serve, tmp_path):
    root = shutil.copytree(SAMPLES, tmp_path / "samples", ignore=shutil.ignore_patterns(".editor"))
    reply = serve(root=root).get("checks", scenePath=MAIN).ok()
    assert (reply["problems"], reply["warnings"], reply["truncated"]) == ([], [], False)


def test_errors_are_what_validation_finds_with_a_kind_and_a_place(root, daemon):
    lamp = entity("Lamp", Transform={"x": 3}, Light={"intensity": "bright"})
    write(root / OTHER, scene(lamp, cube("Stray", "Nobody"), id="s-other"))
    reply = daemon.get("checks", scenePath=OTHER).ok()
    faults = daemon.get("validate-scene", scenePath=OTHER).ok()["warnings"]
    assert [problem["message"] for problem in reply["problems"]] == faults
    assert {p["severity"] for p in reply["problems"]} == {"error"}
    rows = {p["kind"]: (p["guid"], p["point"]) for p in reply["problems"]}
    assert (rows["bad_parent"], rows["bad_value"]) == (
        ("g-stray", [0, 0, 0]),
        ("g-lamp", [3, 0, 0]),
    )
    assert daemon.get("checks", scenePath=OTHER, limit=1)["truncated"]


def test_a_proposal_is_charged_only_with_what_it_brings(manual):
    manual.mutate(
        remove("Kitchen"),
        room("Hall", box(0, 0, 4, 3)),
        room("Den", box(4, 0, 7, 3)),
        make("door", "Front", "Hall Wall 1", at=1),
    ).ok()
    manual.act("propose", name="Furnish").ok()
    assert manual.proposals()["Furnish"]["newProblems"] == 0
    rename = change("Den", "EntityAttributes", name="Study")
    manual.mutate(furniture("Wardrobe", 1, 0.7), rename, proposal="Furnish").ok()
    assert found(manual) == [("no_door", "Den", None)]
    assert found(manual, proposal="Furnish") == [
        ("door_blocked", "Front", True),
        ("no_door", "Study", False),
    ]
    assert manual.proposals()["Furnish"]["newProblems"] == 1
    manual.mutate(change("Front", "Door", at=3)).ok()
    assert manual.proposals()["Furnish"]["newProblems"] == 0
    manual.mutate(remove("Front"), proposal="Furnish").ok()
    assert found(manual, proposal="Furnish")[0] == ("no_door", "Hall", True)
    assert manual.proposals()["Furnish"]["newProblems"] == 1
