"""A scene and its prefabs, edited in this process as the daemon edits them."""

import json

from editor_backend.contract.params import Prefab as PrefabCall
from editor_backend.formats.codecs import document_of, read_file
from editor_backend.jsontext.values import replace_strings
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.prefab_actions import apply_to_prefab
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.editing.upgrading import upgrade_scene
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.prefab_editing.lifecycle import prefab_document
from editor_backend.scene.refs import find
from editor_backend.scene.validation import all_faults
from editor_backend.scene.view import View
from renderer_stub.edits import edit_scene
from tests.scene.lamps import bulb, lamp, street
from tests.support import as_text, cube, entity

SCENE, LAMP_FILE, BULB_FILE = "/street.scene.json", "/lamp.prefab.json", "/bulb.prefab.json"


def member(path, instance="A"):
    return {"instance": instance, "member": path}


class Workshop:
    """Two lamps, A and B, on a street. Every edit goes through the files' bytes."""

    def __init__(self, version, scene_version=None, references=True):
        scene = street(scene_version or version, cube("Street", z=-2), entity("Panel"))
        self.files, self.scenes, self.history = {}, {}, []
        for path, data in {
            SCENE: scene,
            LAMP_FILE: lamp(version),
            BULB_FILE: bulb(version),
        }.items():
            for row in () if references else data["entities"]:
                row["traits"].pop("Switch", None), row["traits"].pop("Dimmer", None)
            self.open(path, data)
        for name in "AB":
            self.mutate({"op": "instantiatePrefab", "prefab": LAMP_FILE, "name": name})

    def open(self, path, data):
        self.files[path] = read_file(path.split(".")[1], as_text(data), path)
        self.scenes[path] = self.files[path].scene()
        self._read_library()

    def _read_library(self):
        files = {path: file for path, file in self.files.items() if path != SCENE}
        prefabs = [Prefab(path, json.loads(file.text())) for path, file in files.items()]
        self.library = Library({prefab.guid: prefab for prefab in prefabs})

    def view(self, path=SCENE):
        return View(self.scenes[path], self.library)

    def texts(self):
        return {path: file.text() for path, file in self.files.items()}

    def stored(self, name, path=SCENE):
        rows = document_of(self.files[path].kind, self.scenes[path])["entities"]
        return next(row for row in rows if row["name"] == name)

    def _store(self, patches):
        inverses = {path: self.scenes[path].apply(patch) for path, patch in patches.items()}
        for path, patch in patches.items():
            self.files[path] = self.files[path].patched(patch, inverses[path])
        if patches.keys() - {SCENE}:
            self._read_library()
        return inverses

    def act(self, action, path=SCENE, /, **params):
        performed = edit_scene(self.scenes[path].layered(), self.library, action, params)
        self.history.append(self._store({path: performed.patch}))
        return performed.fields

    def upgrade(self, path=SCENE):
        performed = transact(Draft(self.scenes[path].layered(), self.library), upgrade_scene)
        self.history.append(self._store({path: performed.patch}))
        return performed.fields

    def mutate(self, *ops, path=SCENE):
        return self.act("apply-scene-ops", path, ops=list(ops))

    def prefab(self, action, name="A", document=SCENE, **params):
        target = find(self.scenes[document], name)
        params |= {"prefabAction": action, "entityGuid": target.guid}
        if action == "create":
            guid = f"aaaaaaaa-0000-4000-8000-{100 + len(self.files):012}"
            self.open(params["path"], prefab_document(self.view(document), target, guid))
        if action != "apply":
            return self.act("prefab", document, **params)
        path = self.library.prefabs[target.prefab].path
        layers = self.scenes[document].layered(), self.scenes[path].layered()
        performed, patch = apply_to_prefab(*layers, self.library, PrefabCall(**params))
        self.history.append(self._store({document: performed.patch, path: patch}))
        return performed.fields

    def undo(self):
        self._store(self.history.pop())

    def faults(self, path=SCENE):
        return list(all_faults(self.view(path), self.library.prefabs))

    def targets(self, path=SCENE):
        """Every entity and member, by its names from the top."""
        view, found = self.view(path), []
        pending = [("", e) for e in view.scene.ordered() if not view.scene.parent_of(e)]
        for above, target in pending:
            found.append((above + target.name, target))
            pending += ((f"{above}{target.name}/", child) for child in view.children(target))
        return view, found

    def world(self, under=""):
        """What the scene expands to, with each GUID as the names of what has it."""
        view, found = self.targets()
        found = [(path, target) for path, target in found if f"{path}/".startswith(under)]
        names, world = {target.guid: path for path, target in found}, {}
        for path, target in found:
            traits = {k: v for k, v in view.traits(target).items() if k != "PrefabInstance"}
            attributes = traits["EntityAttributes"].items()
            traits["EntityAttributes"] = {
                k: v for k, v in attributes if k not in ("guid", "parentId")
            }
            traits.setdefault("Transform", {})
            assert path not in world
            world[path] = replace_strings(traits, names)
        return world

    def guids(self):
        return [target.guid for _, target in self.targets()[1]]
