"""Makes the collection's objects show the mirror's rows, at the cost of the rows that changed."""

from collections.abc import Iterable
from typing import Any

from ..mirror_state import Json
from .assets import Assets
from .blocks import Blocks, assign, is_alive
from .collection import Collection
from .looks import Look
from .materials import Materials
from .meshes import fill_mesh, is_intact
from .optics import light_type, set_camera, set_light
from .poses import place
from .shown import ObjectState, Shown
from .values import fields

_OPTICS = ("Camera", "Light")
# How many objects and meshes may fall out of use before they are freed together.
_MOST_UNUSED = 500


class Drawing:
    def __init__(self, scene: Any, assets: Assets) -> None:
        self.collection = Collection(scene)
        self.materials = Materials()
        self.by_key: dict[str, Shown] = {}
        self.by_uid: dict[int, Shown] = {}
        self._assets = assets
        self._blocks = {kind: Blocks(kind) for kind in ("meshes", "lights", "cameras")}
        # Those shown at the root because their parent is missing, or is their own descendant.
        self._orphans: set[Shown] = set()
        self._unused = 0

    def draw_all(self, rows: dict[str, Json]) -> None:
        entities = (key for key, shown in self.by_key.items() if not shown.is_attachment)
        self.collection.discard_unclaimed(spared=rows)  # First, to free their names.
        self.draw(rows, [*rows, *entities])
        self.collection.discard_unclaimed()
        self.free_unused()

    def draw(self, rows: dict[str, Json], keys: Iterable[str]) -> None:
        """A key that has no row is taken away."""
        keys = dict.fromkeys(keys)
        keys |= dict.fromkeys(self._skinned_parents(keys, rows))
        changed = [self._set_row(rows[key]) for key in keys if key in rows]
        for key in keys:
            if key not in rows:
                self._remove(key)
        moved = [*changed, *self._orphans]
        for shown in moved:
            self._unlink_from_parent(shown)
        for shown in moved:
            self._link_to_parent(shown)
        for shown in changed:
            self._update_object(shown)
        self._place(moved)
        if self._unused > _MOST_UNUSED:
            self.free_unused()

    def find_again(self) -> bool:
        """Takes hold of everything after Blender's undo. Says whether that moved any object."""
        self.collection.find_again()
        self.materials.find_again()
        for blocks in self._blocks.values():
            blocks.find_again()
        self.by_uid.clear()
        differs = False
        for shown in self.by_key.values():
            shown.obj, shown.named = self.collection.claim(shown.key), None
            before, shown.state = shown.state, shown.obj and ObjectState.of(shown.obj)
            differs |= before != shown.state
            if shown.obj:
                shown.uid = shown.obj.session_uid
                self.by_uid[shown.uid] = shown
        return differs

    def free_unused(self) -> None:
        self._unused = 0
        self.collection.free_unused()
        for blocks in self._blocks.values():
            blocks.free_unused()
        self.materials.free_unused()

    def _skinned_parents(self, keys: Iterable[str], rows: dict[str, Json]) -> list[str]:
        """The keys of the skinned models to draw again, since their children say how they look."""
        earlier = (self.by_key[key].row for key in keys if key in self.by_key)
        both = (*earlier, *(rows[key] for key in keys if key in rows))
        renderers = (row for row in both if "SkinnedMeshRenderer" in fields(row["traits"]))
        return [row["parentKey"] for row in renderers if row["parentKey"] in rows]

    def _set_row(self, row: Json) -> Shown:
        if not (shown := self.by_key.get(row["key"])):
            shown = self.by_key[row["key"]] = Shown(row["key"], row)
        shown.row = row
        return shown

    def _remove(self, key: str) -> None:
        if not (shown := self.by_key.pop(key, None)):
            return
        for child in list(shown.children.values()):
            child.parent = None
            if child.is_attachment:
                self._remove(child.key)
            else:
                self._orphans.add(child)
        self._unlink_from_parent(shown)
        self._orphans.discard(shown)
        self.by_uid.pop(shown.uid, None)
        self.collection.discard(shown.obj, key)
        self._unused += 1

    def _unlink_from_parent(self, shown: Shown) -> None:
        if shown.parent:
            del shown.parent.children[shown.key]
        shown.parent = None

    def _link_to_parent(self, shown: Shown) -> None:
        """Puts it below the parent that its row names."""
        wanted = shown.row["parentKey"]
        parent = self.by_key.get(wanted)
        if parent and (parent is shown or shown in parent.ancestors()):
            parent = None
        if parent:
            parent.children[shown.key] = shown
        shown.parent = parent
        if wanted is not None and parent is None:
            self._orphans.add(shown)
        else:
            self._orphans.discard(shown)

    def _update_object(self, shown: Shown) -> None:
        """Gives it an object with the right data.

        An object is one thing, so the light or camera of an entity with a mesh is a child of it.
        """
        look = Look(shown.row, (child.row for child in shown.children.values()), self._assets)
        traits = fields(shown.row["traits"])
        optics = [name for name in _OPTICS if name in traits]
        if "Light" in optics and not light_type(shown.trait("Light")):
            optics.remove("Light")
        shown.problem, shown.is_area = look.problem, look.is_area
        if look.slots:
            self._show_mesh(shown, look)
        elif optics:
            self._show_optic(shown, optics.pop(0))
        else:
            self._show(shown, "EMPTY", None)
            assign(shown.obj, empty_display_type="CUBE" if look.problem else "PLAIN_AXES")
        for name in _OPTICS:
            key = f"{shown.key}\n{name}"
            if name not in optics:
                self._remove(key)
                continue
            row = {"key": key, "parentKey": shown.key, "name": f"{shown.row['name']} {name}"}
            attachment = self._set_row(row | {"traits": {name: traits[name]}, "attachment": True})
            self._link_to_parent(attachment)
            self._show_optic(attachment, name)
            assign(attachment.obj, hide_select=True)

    def _show_mesh(self, shown: Shown, look: Look) -> None:
        meshes, key = self._blocks["meshes"], tuple(slot.key for slot in look.slots)
        mesh = meshes.get(key)
        if not mesh or not is_intact(mesh):
            mesh = meshes.new(key, look.mesh_name)
            fill_mesh(mesh, [slot.triangles() for slot in look.slots])
            if shown.obj:
                self._unused += 1
        self._show(shown, "MESH", mesh)
        obj = shown.obj
        for slot, holder in zip(look.slots, obj.material_slots, strict=True):
            material, problem = self.materials.get(slot.surface)
            shown.problem = shown.problem or problem
            assign(holder, link="OBJECT", material=material)
        obj.color = look.color
        assign(obj, display_type="WIRE" if look.is_area else "TEXTURED")

    def _show_optic(self, shown: Shown, trait: str) -> None:
        values, name = shown.trait(trait), str(shown.row["name"])
        if trait == "Camera":
            cameras, kind = self._blocks["cameras"], "CAMERA"
            set_camera(data := cameras.get(shown.key) or cameras.new(shown.key, name), values)
        else:
            lights, kind = self._blocks["lights"], str(light_type(values))
            key = shown.key, kind
            set_light(data := lights.get(key) or lights.new(key, name, kind), values)
        self._show(shown, kind, data)

    def _show(self, shown: Shown, kind: str, data: Any) -> None:
        name = str(shown.row["name"] or "Entity")
        obj = self.collection.obtain(shown.key, shown.obj, name, data)
        if shown.named != name or obj.session_uid != shown.uid:
            self.collection.rename(obj, name)
        self.by_uid.pop(shown.uid, None)
        shown.obj, shown.uid, shown.kind, shown.named = obj, obj.session_uid, kind, name
        self.by_uid[shown.uid] = shown

    def _place(self, changed: list[Shown]) -> None:
        """Poses them and all below them, each after its parent."""
        starts = set(changed)
        pending = [shown for shown in starts if starts.isdisjoint(shown.ancestors())]
        while pending:
            shown = pending.pop()
            if not is_alive(shown.obj):
                self._update_object(shown)
            place(shown)
            is_on = shown.trait("EntityAttributes").get("isActive") is not False
            shown.is_active = is_on and (shown.parent is None or shown.parent.is_active)
            is_hidden = not shown.is_active
            assign(shown.obj, hide_viewport=is_hidden, hide_render=is_hidden or shown.is_area)
            shown.state = ObjectState.of(shown.obj)
            pending += shown.children.values()
