"""A lamp with a nested bulb, in the old format and in the new."""

from editor_backend.scene.library import Library, Prefab
from tests.support import scene

LAMP, BULB = (f"aaaaaaaa-0000-4000-8000-00000000000{n}" for n in (1, 2))
OLD, NEW = 12, 20


def node(number, prefab=LAMP):
    return f"{'bbbbbbbb' if prefab == LAMP else 'cccccccc'}-0000-4000-8000-{number:012}"


def row(local_id, name, parent, **traits):
    attributes = {"name": name, "parentId": parent, "guid": ""}
    traits = {"Transform": {}, **traits, "EntityAttributes": attributes}
    return {"localId": local_id, "name": name, "traits": traits}


def prefab(guid, version, *rows):
    header = {"id": guid, "version": 2, "name": rows[0]["name"], "rootLocalId": 1}
    if version == NEW:
        header |= {"version": 10, "nextLocalId": rows[-1]["localId"] + 1}
        rows = [{"localId": r["localId"], "nodeGuid": node(r["localId"], guid)} | r for r in rows]
    return header | {"entities": list(rows)}


def bulb(version):
    return prefab(
        BULB,
        version,
        row(1, "Bulb", 0, Renderable3DPrimitive={"mesh": "sphere"}, Dimmer={"of": "@member:2"}),
        row(2, "Glow", 1, Light={"intensity": 2}),
    )


def lamp(version):
    attributes = {"name": "Bulb", "parentId": 3, "guid": ""}
    nested = {"localId": 7, "name": "Bulb", "traits": {"EntityAttributes": attributes}}
    edits = {"Transform": {"y": -0.25}}
    nested |= {"prefab": BULB} | (
        {"members": {"/": {"traits": edits | {"EntityAttributes": {"name": "Bulb"}}}}}
        if version == NEW
        else {"overrides": {"1": edits}}
    )
    return prefab(
        LAMP,
        version,
        row(1, "Lamp", 0, Switch={"target": "@member:2.3"}),
        row(2, "Pole", 1, Transform={"y": 1}, Renderable3DPrimitive={"mesh": "cylinder"}),
        row(3, "Head", 2, Transform={"x": 0.5, "y": 1}, Loot={"gold": 1}),
        row(4, "Sign", 2, Renderable3DPrimitive={"mesh": "plane"}),
        row(5, "Bolt", 4),
        nested,
    )


def library(version):
    prefabs = {"/lamp.prefab.json": lamp(version), "/bulb.prefab.json": bulb(version)}
    return Library({data["id"]: Prefab(path, data) for path, data in prefabs.items()})


def street(version, *entities):
    return scene(version=version) | {"entities": list(entities)}
