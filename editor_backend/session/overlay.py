"""A proposal's changes to one document, and that document as it looks with them on top."""

from collections.abc import Collection
from weakref import WeakSet

from editor_backend.contract.base import Json
from editor_backend.formats.defaults import defaults_for
from editor_backend.jsontext.values import clone, dig, place, same
from editor_backend.scene.building.index import is_indexed
from editor_backend.scene.building_rules.fitted import fitted_to
from editor_backend.scene.entity import PARENT, Entity, same_entity
from editor_backend.scene.merging.conflicts import HEADER, Conflict
from editor_backend.scene.merging.numbering import ID, set_id
from editor_backend.scene.merging.placement import copy_placement
from editor_backend.scene.merging.sides import links_of
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.laws_since import laws_since
from editor_backend.session.picking import Change, pick

# After this many changed entities, merging everything again is no dearer than catching up.
_MOST_FOLLOWED = 1000


class _Watchers:
    """Tells a scene's overlays which of its entities change. It keeps none of them alive."""

    def __init__(self) -> None:
        self.overlays: WeakSet[Overlay] = WeakSet()

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        for overlay in self.overlays:
            overlay.note_edit(key, old)


class Overlay:
    """A proposal's part in one document: what each key that it touched was, and should become."""

    def __init__(self, document: Document, since: int = 0) -> None:
        """`since` is the revision at which the proposal was begun."""
        self.document = document
        self._since = since
        self.change = Change(Patch(), Patch())
        self._layer: Scene | None = None
        # What the layer has changed, as the patch that takes it back to the document.
        self._beneath = Patch()
        self._conflicts: list[Conflict] = []
        # Whether some entity shows as it does because of other entities, so any edit may matter.
        self._entangled = False
        # What shows otherwise than proposed, to keep a building's laws. The next edit adopts it.
        self._brought = frozenset[int]()
        self._merges = 0
        # What the document had when the layer was last up to date: its header, and at each key
        # that has changed since.
        self._header: Json = {}
        self._edited: dict[int, Entity | None] = {}

    @property
    def scene(self) -> Scene:
        """The document as it now is, with the changes on top. It holds until either changes."""
        self._catch_up()
        if self._layer is None:
            self._layer = self._merge_all()
        self._layer.reserve(self.document.scene.next_key, self.document.scene.next_rank)
        return self._layer

    def stamp(self) -> object:
        """A value that stays equal while the document's edits have no bearing on these changes."""
        self._catch_up()
        return self._merges, self.document.revision if self._layer is None else None

    def _catch_up(self) -> None:
        """Brings the layer up to date if that costs only what the edits did, or else drops it."""
        scene, layer = self.document.scene, self._layer
        if layer is None or layer.beneath is not scene:
            self._layer = None
        elif self._edited or scene.header is not self._header:
            self._layer = self._merge_edited(layer)
        self._header = scene.header
        self._edited = {}

    def note_edit(self, key: int, old: Entity | None) -> None:
        """Notes that the document has changed an entity, for `_catch_up`."""
        if self._layer is not None:
            self._edited.setdefault(key, old)
            if len(self._edited) > _MOST_FOLLOWED + len(self._beneath.entities):
                self._layer = None
                self._edited = {}

    def _merge_all(self) -> Scene:
        """Merges all of the changes onto the document, and returns the new layer."""
        scene, defaults = self.document.scene, defaults_for(self.document.kind)
        watchers = scene.followers.setdefault(_Watchers, _Watchers())
        assert isinstance(watchers, _Watchers)
        watchers.overlays.add(self)
        laws = laws_since(self.document, self._since, insists=False)
        picked = pick(scene, self.change, overwrite=True, defaults=defaults, laws=laws)
        self._brought = picked.brought
        self._beneath = self._as_in_document(picked.patch)
        self._conflicts = picked.conflicts
        self._entangled = picked.entangled
        self._merges += 1
        return picked.layer

    def _merge_edited(self, layer: Scene) -> Scene | None:
        """Merges again only what the document's edits touched. None if that isn't enough."""
        scene, wanted, edited = self.document.scene, self.change.wanted, dict(self._edited)
        new_header = scene.header is not self._header
        if self._entangled or self.document.kind != "scene":
            return None
        if new_header and wanted.header is not None:
            return None
        if _has_elements([*edited.values(), *map(scene.entities.get, edited)]) and _has_elements(
            [*wanted.entities.values(), *self.change.base.entities.values()]
        ):
            return None
        layer = layer.caught_up(edited)
        if any(self._bears_on_others(layer, key, old) for key, old in edited.items()):
            return None
        # A proposed entity whose numeric id the document has given out now needs another.
        arrived = (scene.entities[key] for key in edited if key in scene.entities)
        ids = (entity.stored_id for entity in arrived if entity.stored_id is not None)
        rivals = {key for n in ids for key in layer.by_stored_id[n] if key in wanted.entities}
        rivals -= edited.keys()
        if any(layer.by_parent[layer.entities[key].id] for key in rivals):
            return None
        layer = layer.caught_up({key: scene.entities.get(key) for key in rivals})
        if new_header:
            layer.header = scene.header

        again = sorted(rivals.union(key for key in edited if key in wanted.entities))
        picked = pick(layer, self.change.only(again), overwrite=True)
        if picked.entangled:
            return None
        layer.apply(picked.patch)
        for key in (*edited, *rivals):
            self._beneath.entities.pop(key, None)
        self._beneath.absorb(self._as_in_document(picked.patch))
        if again:
            kept = [conflict for conflict in self._conflicts if conflict.key not in again]
            self._conflicts = kept + picked.conflicts
            self._merges += 1
        return layer

    def _bears_on_others(self, layer: Scene, key: int, old: Entity | None) -> bool:
        """Whether an edit changed the hierarchy where the proposal has changes of its own."""
        scene, proposed = self.document.scene, self.change.wanted.entities
        new = scene.entities.get(key)
        if old and new and _structure(old) == _structure(new):
            return False
        if key in proposed:
            return True
        links = links_of(old) ^ links_of(new)
        neighbours = [other for link in links for other in layer.by_parent[link]]
        if new:
            neighbours += layer.by_guid[new.guid]
            above = list(scene.ancestors(new))
            # Those that the proposal leaves in their place can't be in the way.
            neighbours += (e.key for e in above if not _stays(e, layer.entities.get(e.key)))
        return any(other in proposed for other in neighbours)

    def difference(self) -> Change:
        """The change that leads from the document as it now is to `scene`."""
        patch = self.scene.changes_since(self._beneath)
        return Change(self._as_in_document(patch), patch)

    def _as_in_document(self, patch: Patch) -> Patch:
        """What the document holds at each key of the patch."""
        scene = self.document.scene
        header = None if patch.header is None else scene.header
        return Patch({key: scene.entities.get(key) for key in patch.entities}, header)

    def edit(self, patch: Patch) -> Change:
        """Applies an edit to `scene`, and returns the pairs that now stand for its keys.

        The editor saw the document's later changes, so they join the base. A field in conflict
        that this edit leaves alone keeps its old base, and so is still in conflict.
        """
        shown = self.scene
        adopted = {key: shown.entities.get(key) for key in self._brought}
        patch = Patch(adopted | patch.entities, patch.header)
        self._brought = frozenset()
        before = shown.apply(patch)
        patch = Patch(patch.entities | self._fitted_to(shown, patch), patch.header)
        base = self._as_in_document(patch)
        self._beneath.absorb(base)
        conflicts = self._conflicts
        self._conflicts = []
        for conflict in conflicts:
            if not _answers(conflict, before, patch):
                self._conflicts.append(conflict)
                self._keep_base(conflict, base)
                if conflict.pointer == ID and (row := patch.entities.get(conflict.key)):
                    # The proposal's instances still name the row by the localId that it had.
                    row = row.with_data(set_id(row.data, conflict.disk))
                    patch = Patch(patch.entities | {row.key: row}, patch.header)
        return Change(base, patch)

    def _fitted_to(self, shown: Scene, patch: Patch) -> dict[int, Entity | None]:
        """What the patch's building elements are fitted to, as their editor saw it."""
        proposed, present = self.change.wanted.entities, self.document.scene.entities
        return {
            key: shown.entities[key]
            for key in sorted(fitted_to(shown, patch.entities.values()))
            if key in proposed or same_entity(shown.entities[key], present.get(key))
        }

    def _keep_base(self, conflict: Conflict, base: Patch) -> None:
        """Puts the old base back into `base` at the place of a conflict, so that it stays one."""
        key, pointer = conflict.key, conflict.pointer
        if not pointer and key in base.entities:
            base.entities[key] = self.change.base.entities[key]
        elif (data := _data(base, key)) is not None:
            earlier = _data(self.change.base, key) or {}
            if pointer == PARENT:
                copy_placement(earlier, data)
            else:
                place(data, pointer, dig(earlier, pointer))
            if entity := base.entities.get(key):
                base.entities[key] = entity.with_data(data)
            else:
                base.header = data

    def swap(self, pairs: Change, *, layered: bool = False) -> Change:
        """Sets the pairs of some keys, and returns those that they had.

        An equal pair is no change. That of a building element stays in the base, since a change
        may be fitted to it. `layered` says that `scene` shows the result already.
        """
        (base, wanted), former = self.change, Change(Patch(), Patch())
        for key, new in (pairs.base.entities | pairs.wanted.entities).items():
            was = former.base.entities[key] = base.entities.pop(key, None)
            former.wanted.entities[key] = wanted.entities.pop(key, was)
            if not same_entity(old := pairs.base.entities[key], new):
                base.entities[key], wanted.entities[key] = old and old.detached(), new
                self._reserve(new)
            elif old and is_indexed(old):
                base.entities[key] = old.detached()
        if pairs.wanted.header is not None:
            former.base.header = base.header or {}
            former.wanted.header = wanted.header or {}
            differs = not same(pairs.base.header, pairs.wanted.header)
            base.header = pairs.base.header if differs else None
            wanted.header = pairs.wanted.header if differs else None
        if not layered:
            self._layer = None
        return former

    def _reserve(self, entity: Entity | None) -> None:
        """Keeps the document's own new entities off the key and rank of a proposed one."""
        if entity:
            self.document.scene.reserve(entity.key + 1, entity.rank // 1 + 1)

    def forget(self, keys: Collection[int]) -> None:
        """Drops the changes of these keys."""
        gone = Patch(dict.fromkeys(set(keys) - {HEADER}), {} if HEADER in keys else None)
        self.swap(Change(gone, gone))


def _has_elements(entities: list[Entity | None]) -> bool:
    return any(entity and is_indexed(entity) for entity in entities)


def _structure(entity: Entity) -> object:
    return entity.guid, entity.stored_id, entity.parent, entity.prefab


def _stays(entity: Entity, shown: Entity | None) -> bool:
    """Whether the proposal leaves an entity in its place in the hierarchy."""
    return shown is not None and _structure(shown) == _structure(entity)


def _answers(conflict: Conflict, before: Patch, after: Patch) -> bool:
    """Whether an edit in the proposal says anew what should be at the place of a conflict."""
    old, new = _data(before, conflict.key), _data(after, conflict.key)
    if not conflict.pointer:
        return conflict.key in after.entities and (old is None or new is None)
    return not same(dig(old, conflict.pointer), dig(new, conflict.pointer))


def _data(patch: Patch, key: int) -> Json | None:
    """A private copy of the JSON that a patch has at a key, which may be `HEADER`."""
    if key == HEADER:
        return None if patch.header is None else clone(patch.header)
    entity = patch.entities.get(key)
    return entity.data if entity else None
