"""Edits of scenes, prefabs and assets."""

from tests.model.laws import ASSETS, PREFAB
from tests.model.moves import example, move
from tests.support import add, by_guid, remove, set_trait

SMOKE, SPIN, INTRO, OAK = ASSETS
_SQUARE = [[0, 0], [3, 0], [3, 3], [0, 3]]
_MAY_NOT_FIT = ("invalid_op", "entity_not_found")


@example
def create(walk, path):
    spec = {"kind": walk.pick(["primitive", "light"])}
    return "create-entity", {"spec": spec, "parentGuid": walk.pick([walk.entity(path), None])}


@example
def create_a_room(walk, path):
    return "create-entity", {"spec": {"kind": "room", "polygon": _SQUARE}}


@example
def duplicate(walk, path):
    return "duplicate-entity", {"guid": walk.entity(path)}


@example
def reparent(walk, path):
    parent = walk.pick([walk.entity(path), ""])
    return "reparent-entity", {"guid": walk.entity(path), "parentGuid": parent}


@example
def instantiate(walk, path):
    return "prefab", {"prefabAction": "instantiate", "path": PREFAB}


@example
def drop(walk, path):
    return "drop-entities", {"guids": [walk.entity(path)]}


@example
def upgrade(walk, path):
    return "upgrade-scene", {}


@move(1)
def delete(walk):
    path, where = walk.scene()
    guid = walk.entity(path)
    if walk.edit("delete-entities", path, _MAY_NOT_FIT, guids=[guid], **where)["ok"]:
        assert guid not in by_guid(walk.now.live[path])


@move(5)
def set_a_field(walk):
    (path, where), x, axis = walk.scene(), walk.random.randrange(3), walk.pick("xxz")
    guid = walk.entity(path)
    if walk.edit("scene-mutate", path, ops=[set_trait(guid, **{axis: x})], **where)["ok"]:
        assert by_guid(walk.now.live[path])[guid]["Transform"].get(axis, 0) == x


@move(1)
def set_a_value_past_its_limits(walk):
    path, _ = walk.scene()
    trait, fields = walk.pick(
        [
            ("Light", {"intensity": -5}),
            ("Camera", {"near": -1}),
            ("Camera", {"near": 9, "far": 2}),
            ("EntityAttributes", {"name": ""}),
        ]
    )
    op = set_trait(walk.entity(path), trait, **fields)
    assert not walk.mutate(path, op, refusals=_MAY_NOT_FIT)["ok"]
    asset, patch = walk.pick(
        [
            (OAK, {"opacity": -7}),
            (SMOKE, {"maxParticles": 2.5}),
            (SMOKE, {"startSize": {"min": 2, "max": 1}}),
        ]
    )
    assert not walk.edit("asset-patch", asset, ["invalid_op"], path=asset, patch=patch)["ok"]


@move(1)
def reset_a_field(walk):
    path, _ = walk.scene()
    guid = walk.entity(path)
    trait, field = walk.pick([("Transform", "x"), ("Light", "intensity"), ("Loot", "gold")])
    for value in (2, None):
        if walk.mutate(path, set_trait(guid, trait, **{field: value}))["ok"]:
            fields = by_guid(walk.now.live[path])[guid].get(trait, {})
            assert fields.get(field, "the default") == (value or "the default")


@move(0.5)
def select(walk):
    path, where = walk.scene()
    guid = walk.entity(path)
    walk.call("set-selection", None, ["entity_not_found"], guid=guid, writes=False, **where)
    assert not walk.laws.changed()


@move(1)
def copy(walk):
    (source, where), (to, _) = walk.scene(), walk.scene()
    if walk.has_room(to):
        walk.edit("copy-entities", to, guids=[walk.entity(source)], to=to, **where)


@move(1)
def cut_and_paste(walk):
    (source, where), (to, there) = walk.scene(), walk.scene()
    copied = walk.daemon.post("copy-content", entities=[walk.entity(source)], **where)
    if copied["ok"] and walk.has_room(to):
        refusals = ("invalid_op", "in_use", "scene_wipe_blocked")
        params = {"content": copied["content"], "cut": True, **there}
        walk.edit("paste-entities", to, refusals, also=[source], **params)


@move(2)
def remove_everything(walk):
    path, where = walk.scene()
    rows = by_guid(walk.now.live[path]).items()
    roots = [guid for guid, traits in rows if not traits["EntityAttributes"].get("parentId")]
    walk.edit("scene-mutate", path, ops=[*map(remove, roots)], **where)
    if walk.chance():
        save_all(walk)


@move(3)
def save_all(walk):
    reply = walk.call("save-all", None, ["invalid_request"], writes=True)
    if reply["ok"] and reply["saved"]:
        assert not walk.now.state["unsavedChanges"]
        assert not walk.laws.changed()
    put_back = {path: walk.daemon.history(scenePath=path)[0] for path in walk.laws.changed()}
    for path in sorted(put_back, key=lambda path: put_back[path]["entry"]):
        assert not walk.now.unsaved(path)  # a refused wipe puts the stored scene back
        after = {path: walk.now.live[path]}
        walk.laws.histories.note_edit(put_back[path]["entry"], path, walk.laws.before.live, after)


@move(3)
def work_on_an_instance(walk):
    path, where = walk.scene()
    rows = walk.now.live[path]["entities"]
    if not (instances := [row["guid"] for row in rows if "PrefabInstance" in row["traits"]]):
        walk.edit("prefab", path, prefabAction="instantiate", path=PREFAB, **where)
        return
    guid = walk.pick(instances)
    bulb = {"instance": guid, "member": "Bulb"}
    op = walk.pick([set_trait(bulb, z=walk.step), add(f"m{walk.step}", bulb), remove(bulb)])
    walk.mutate(path, op, refusals=_MAY_NOT_FIT)
    action = walk.pick(["apply", "apply", "revert", "detach", "replace"])
    params = {"prefabAction": action, "entityGuid": guid, **where}
    params |= {"path": PREFAB} if action == "replace" else {}
    source = next(row["prefab"] for row in rows if row.get("guid") == guid)
    if action != "apply" or source == "p-lamp":  # the laws follow no other prefab
        walk.edit("prefab", path, _MAY_NOT_FIT, also=[PREFAB], **params)


@move(1)
def edit_the_prefab(walk):
    always = {} if walk.now.is_open(PREFAB) else {"writes": True}
    op = set_trait("Bulb", **{walk.pick("yz"): walk.step})
    walk.mutate(PREFAB, op, refusals=("entity_not_found", "ambiguous_entity"), **always)


@move(0.5)
def make_a_prefab(walk):
    (path, where), file = walk.scene(), f"made/{walk.step}.prefab.json"
    making = {"prefabAction": "create", "entityGuid": walk.entity(path), "path": file}
    # It always writes the prefab, so the scene is saved too.
    walk.edit("prefab", path, _MAY_NOT_FIT, save=True, **making, **where)


@move(3)
def edit_an_asset(walk):
    n = walk.random.randrange(1, 4)
    key = {"trait": "Transform", "field": "x", "time": n, "value": walk.step}
    signal = {"trackType": "signal", "item": {"t": n, "action": "go"}}
    calls = [
        ("particle-set", SMOKE, {"path": SMOKE, "def": {"duration": n}}),
        ("anim-set-clip", SPIN, {"clipPath": SPIN, "clip": {"duration": n}}),
        ("asset-patch", OAK, {"path": OAK, "patch": {walk.pick(["color", "name"]): None}}),
        ("asset-patch", OAK, {"path": OAK, "patch": {"color": n, "roughness": n / 4}}),
        ("anim-add-key", SPIN, {"clipPath": SPIN, **key}),
        ("timeline-set", INTRO, {"timelinePath": INTRO, "timeline": {"duration": n}}),
        ("timeline-add-clip", INTRO, {"timelinePath": INTRO, **signal}),
    ]
    for name, path, params in [c for c in calls if c[0] not in walk.called] or [walk.pick(calls)]:
        walk.edit(name, path, **params)
