"""A project full of tracks and references, and an independent reading of what they point at."""

import json
import re

from editor_backend.formats.codecs import read_file
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.prefabs.identity import derived_guid
from editor_backend.scene.prefabs.instances import new_instance
from editor_backend.scene.view import MemberOf, View
from tests.scene.lamps import prefab, row
from tests.support import MAIN, OTHER, entity, project_files, scene, set_trait, write

WAVE, NOD, INTRO, ROBOT, CREW = (f"dddddddd-0000-4000-8000-00000000000{n}" for n in range(5))
WAVE_FILE, NOD_FILE, INTRO_FILE = "wave.anim.json", "nod.anim.json", "intro.timeline.json"
ROBOT_FILE, CREW_FILE = "robot.prefab.json", "crew.prefab.json"


def plays(guid):
    return {"clips": json.dumps([{"name": "it", "clip": guid}])}


def clip(guid, *paths):
    tracks = [{"path": path, "trait": "Transform", "field": "y", "keys": []} for path in paths]
    return {"id": guid, "tracks": tracks}


def rename(ref, name):
    return set_trait(ref, "EntityAttributes", name=name)


def move(ref, parent):
    return {"op": "reparentEntity", "entity": ref, "parent": parent}


def write_rigs(root):
    """The Puppet plays Wave, each Robot plays Nod, and the Stage plays Intro.

    A Robot's Eye is referred to from both scenes, from the timeline and from the prefab Crew.
    """
    robot = prefab(
        ROBOT,
        12,
        row(1, "Robot", 0, Animator=plays(NOD)),
        row(2, "Head", 1),
        row(3, "Eye", 2),
        row(4, "Body", 1),
    )
    nested = {"prefab": ROBOT, "overrides": {"4": {"Aim": {"at": "@member:2.3"}}}}
    crew = prefab(
        CREW, 12, row(1, "Crew", 0, Aim={"at": "@member:2.2.3"}), row(2, "Bot", 1) | nested
    )

    def instance(data, name, parent=""):
        made = new_instance(Prefab("", data), name, f"g-{name.lower()}", {"version": 12})
        made["traits"]["EntityAttributes"] = {"parentId": parent}
        return made

    def watcher(root_guid, steps):
        return entity(f"Watch{root_guid[2:]}", Aim={"at": derived_guid(root_guid, steps)})

    signal = {"t": 0, "action": "look", "params": {"at": derived_guid("g-rob", "2.3")}}
    tracks = [
        {"name": "Show", "type": "activation", "target": "Puppet/Arm", "spans": []},
        {"name": "Look", "type": "signal", "target": "Rob/Head", "markers": [signal]},
    ]
    main = scene(
        entity("Stage", Director={"timeline": INTRO}),
        entity("Puppet", "Stage", Animator=plays(WAVE)),
        entity("Arm", "Puppet"),
        entity("Hand", "Arm"),
        entity("Leg", "Puppet"),
        instance(robot, "Rob", "g-stage"),
        watcher("g-rob", "2.3"),
    )
    others = instance(robot, "Far"), watcher("g-far", "2.3")
    others += instance(crew, "Gang"), watcher("g-gang", "2.2.3")
    for path, data in {
        MAIN: main,
        OTHER: scene(*others, id="s-other"),
        ROBOT_FILE: robot,
        CREW_FILE: crew,
        WAVE_FILE: clip(WAVE, "Arm", "Arm/Hand", "Leg"),
        NOD_FILE: clip(NOD, "Head", "Head/Eye"),
        INTRO_FILE: {"id": INTRO, "tracks": tracks},
    }.items():
        write(root / path, data)
    return root


def paths_in(data):
    return [track.get("path", track.get("target")) for track in data["tracks"]]


def bindings(root):
    """What each track and each reference in the stored files finds, where it finds anything."""
    files = project_files(root)
    data = {path: json.loads(text) for path, text in files.items() if path.endswith(".json")}
    by_id = {each["id"]: each for each in data.values()}
    library = Library({d["id"]: Prefab(path, d) for path, d in data.items() if "rootLocalId" in d})
    found = {}
    for path in (path for path in files if path.endswith(".scene.json")):
        view = View(read_file("scene", files[path], path).scene(), library)
        found |= {(path, *key): to for key, to in _bindings_in(view, by_id) if to}
    return found


def _who(target):
    """It stays the same when an entity moves into an instance, as an added child."""
    if isinstance(target, MemberOf) and not target.member.pin:
        rows = re.search(r"(/\d+)*$", target.member.path)[0]
        return target.inside.seed_of(target.member)[0], rows
    return target and (target.guid, "")


def _bindings_in(view, assets):
    everyone = [t for entity in view.scene.ordered() for t in (entity, *view.members(entity))]
    by_guid = {target.guid: target for target in everyone}
    for holder in everyone:
        traits = view.traits(holder)
        yield (_who(holder), "aim"), _who(by_guid.get(traits.get("Aim", {}).get("at")))
        played = [r["clip"] for r in json.loads(traits.get("Animator", {}).get("clips", "[]"))]
        played += filter(None, [traits.get("Director", {}).get("timeline")])
        for guid in played:
            for number, path in enumerate(paths_in(assets[guid])):
                at = holder
                for name in path.split("/"):
                    at = at and {child.name: child for child in view.children(at)}.get(name)
                yield (_who(holder), guid, number), _who(at)
                for marker in assets[guid]["tracks"][number].get("markers", ()):
                    yield (_who(holder), guid, "signal"), _who(by_guid.get(marker["params"]["at"]))
