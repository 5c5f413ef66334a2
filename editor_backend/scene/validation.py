"""Lists a scene's faults. None of them blocks an edit."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import UUID, as_object, collect_strings
from editor_backend.scene.building.checks import faults
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.editing.upgrading import engine_faults
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.library import sub_asset_guids
from editor_backend.scene.merging.recorded import RECORD_KEY
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.faults import misfits, prefab_faults
from editor_backend.scene.prefabs.identity import is_prefab, may_be_derived, names_members
from editor_backend.scene.prefabs.instances import MARKER, MEMBERS_VERSION, held_guids, used_prefabs
from editor_backend.scene.prefabs.nesting import nested_prefabs
from editor_backend.scene.reading.tracks import dead_tracks
from editor_backend.scene.schema.values import UUID_RULE, faults_of, misspelling_of, names_asset
from editor_backend.scene.view import MemberOf, Target, View

# Past this many entities, the faults that a patch brings are left to validation.
_MAX_RECHECKED = 1000


def version_warnings(header: Json) -> list[str]:
    version = header.get("version")
    if type(version) is int and version > MEMBERS_VERSION:
        return [f"Scene version {version} is newer than {MEMBERS_VERSION}. Unknown keys are kept."]
    return []


def merge_faults(header: Json) -> list[str]:
    if RECORD_KEY not in header:
        return []
    return [f"A git merge left conflicts under {RECORD_KEY}. resolve-conflicts settles them."]


def structure_faults(scene: Scene) -> Iterator[str]:
    for guid in scene.by_guid.shared():
        yield f"{len(scene.by_guid[guid])} entities have the duplicate GUID {brief(guid)}."
    for number in scene.by_stored_id.shared():
        yield f"{len(scene.by_stored_id[number])} entities have the duplicate id {number}."
    for link in scene.by_parent:
        if link and not scene.linked(link):
            for orphan in scene.ordered(scene.by_parent[link]):
                yield f"{orphan.title} has the missing parent {brief(link)}."
    for cycle in scene.cycles():
        yield f"A parent cycle joins {', '.join(entity.title for entity in cycle[:5])}."


def all_faults(view: View, asset_guids: Collection[str]) -> Iterator[str]:
    scene, library = view.scene, view.library
    yield from version_warnings(scene.header)
    yield from merge_faults(scene.header)
    yield from structure_faults(scene)
    yield from engine_faults(view)
    if is_prefab(scene.header) and not UUID.fullmatch(own := str(scene.header.get("id"))):
        yield f"Its id is {brief(own)}: {UUID_RULE}."
    used = {
        guid for guid in library.prefabs if scene.by_mention[guid] or guid == scene.header.get("id")
    }
    for guid in sorted(
        used.union(*(nested_prefabs(library, guid) for guid in used)) & library.prefabs.keys()
    ):
        for fault in prefab_faults(library, guid):
            yield f"The prefab {library.prefabs[guid].path} can't be expanded in full: {fault}."
    checker, around = _Checker(view, asset_guids), Neighbourhood(view)
    for entity in scene.ordered():
        for fault in chain(checker.entity_faults(entity), faults(around, entity.key)):
            yield f"{entity.title}: {fault}."


def new_faults(then: View, now: View, patch: Patch, asset_guids: Collection[str]) -> Iterator[str]:
    """Those that a patch brings to its entities, their children and whatever refers to them."""

    def affected() -> Iterator[int]:
        yield from patch.entities
        for key in patch.entities:
            if old := then.scene.entities.get(key):
                yield from then.scene.child_keys(old)
                yield from then.scene.by_mention[old.guid]

    def faults_in(view: View, key: int) -> list[str]:
        checker, around = checkers[view is now]
        entity = view.scene.entities.get(key)
        return [*checker.entity_faults(entity), *faults(around, key)] if entity else []

    checkers = [(_Checker(view, asset_guids), Neighbourhood(view)) for view in (then, now)]
    for key in dict.fromkeys(islice(affected(), _MAX_RECHECKED)):
        if found := faults_in(now, key):
            known, title = faults_in(then, key), now.scene.entities[key].title
            yield from (f"{title}: {fault}." for fault in found if fault not in known)


class _Checker:
    def __init__(self, view: View, asset_guids: Collection[str]) -> None:
        self._view = view
        self._assets = {*asset_guids, *sub_asset_guids(view.library)}
        self._holders: dict[str, Entity] = {}
        # A member that no instance edits is reported once, not for each instance.
        self._checked: set[tuple[str, str]] = set()

    def entity_faults(self, entity: Entity) -> Iterator[str]:
        view = self._view
        references = (
            {entity.prefab} if entity.prefab else {*filter(UUID.fullmatch, entity.mentions)}
        )
        yield from self._trait_faults(entity, view.traits(entity), references)
        if entity.prefab:
            yield from self._instance_faults(entity, references)
        for guid in sorted(references):
            is_known = not guid or guid in self._assets or view.scene.by_guid[guid]
            if not (is_known or view.member_with(guid)):
                yield f"it has a dangling reference to {brief(guid)}"

    def _trait_faults(self, target: Target, traits: Json, references: set[str]) -> Iterator[str]:
        """Adds the assets that they name to `references`."""
        schemas = self._view.library.traits
        for name, value in traits.items():
            fields = as_object(value)
            if value is not True and type(value) is not dict:
                yield f"{name} should be an object or true, not {brief(value)}"
            elif trait := schemas.get(name):
                yield from faults_of(name, trait, fields)
                for key, named in fields.items():
                    kind = field.asset if (field := trait.fields.get(key)) else ""
                    if names_asset(kind, named):
                        references.add(named)
                        if kind == "sprite" and may_be_derived(named):
                            self._assets.add(named)  # the engine derived it, and no file lists it
            elif meant := misspelling_of(name, schemas):
                yield f"it has the trait {brief(name)}, perhaps meaning '{meant}'"
        if isinstance(target, MemberOf) or target.prefab:
            held = set[str]()
            collect_strings(
                [v for name, v in traits.items() if name not in (ATTRIBUTES, MARKER)], held
            )
            references.update(filter(UUID.fullmatch, held))
            if names_members(traits):
                yield "it refers to a member that its prefab no longer has"
        yield from dead_tracks(self._view, target, traits)

    def _instance_faults(self, instance: Entity, references: set[str]) -> Iterator[str]:
        view = self._view
        inside = view.partial_expansion(instance)
        if inside.fault:
            yield f"it can't be expanded: {inside.fault}"
        yield from misfits(inside, view.library)
        for guid in held_guids(inside.entry):
            if other := view.scene.linked(guid) or self._holders.get(guid):
                yield f"a member has the duplicate GUID {brief(guid)}, as in {other.title}"
            self._holders[guid] = instance
        references |= used_prefabs(inside.entry)
        for target in view.members(instance):
            member = target.member
            is_own = member.edit or member.via or member.refers_to_members
            if is_own or (instance.prefab, member.path) not in self._checked:
                self._checked.update([(instance.prefab, member.path)] * (not is_own))
                for fault in self._trait_faults(target, member.traits, references):
                    yield f"in its member {brief(target.spelling, 200)}, {fault}"
