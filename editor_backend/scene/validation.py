"""Lists a scene's faults. None of them blocks an edit."""

from collections.abc import Collection, Iterator
from itertools import islice

from editor_backend.contract.base import Json
from editor_backend.errors import brief, coded
from editor_backend.jsontext.values import UUID, as_object, collect_strings
from editor_backend.scene.building.checks import faults
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.editing.upgrading import engine_faults
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.faults import Fault, FaultKind
from editor_backend.scene.merging.recorded import RECORD_KEY
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.faults import misfits, prefab_faults
from editor_backend.scene.prefabs.identity import is_prefab, names_members
from editor_backend.scene.prefabs.instances import MARKER, MEMBERS_VERSION, held_guids, used_prefabs
from editor_backend.scene.prefabs.nesting import nested_prefabs
from editor_backend.scene.reading.sprites import all_sprite_guids
from editor_backend.scene.reading.tracks import dead_tracks
from editor_backend.scene.reading.unusable import unusable_traits
from editor_backend.scene.schema.values import UUID_RULE, faults_of, misspelling_of, names_asset
from editor_backend.scene.view import MemberOf, Target, View

# Past this many entities, the faults that a patch brings are left to validation.
_MAX_RECHECKED = 1000
# A fault before it is said of an entity.
_Finding = tuple[FaultKind, str]


def version_warnings(header: Json) -> list[str]:
    version = header.get("version")
    if type(version) is int and version > MEMBERS_VERSION:
        return [f"Scene version {version} is newer than {MEMBERS_VERSION}. Unknown keys are kept."]
    return []


def structure_faults(scene: Scene) -> Iterator[Fault]:
    for guid in scene.by_guid.shared():
        duplicates = scene.ordered(scene.by_guid[guid])
        message = f"{len(duplicates)} entities have the duplicate GUID {brief(guid)}."
        yield Fault("duplicate_id", message, duplicates[-1])
    for number in scene.by_stored_id.shared():
        duplicates = scene.ordered(scene.by_stored_id[number])
        message = f"{len(duplicates)} entities have the duplicate id {number}."
        yield Fault("duplicate_id", message, duplicates[-1])
    for link in scene.by_parent:
        if link and not scene.linked(link):
            for orphan in scene.ordered(scene.by_parent[link]):
                message = f"{orphan.title} has the missing parent {brief(link)}."
                yield Fault("bad_parent", message, orphan)
    for cycle in scene.cycles():
        titles = ", ".join(entity.title for entity in cycle[:5])
        yield Fault("bad_parent", f"A parent cycle joins {titles}.", cycle[0])


def _file_faults(view: View) -> Iterator[Fault]:
    header = view.scene.header
    yield from (Fault("bad_file", warning) for warning in version_warnings(header))
    if RECORD_KEY in header:
        message = f"A git merge left conflicts under {RECORD_KEY}. resolve-conflicts settles them."
        yield Fault("merge_conflict", coded("git_conflicts", message, path=None))
    if is_prefab(header) and not UUID.fullmatch(own := str(header.get("id"))):
        yield Fault("bad_file", f"Its id is {brief(own)}: {UUID_RULE}.")


def _faults_of_used_prefabs(view: View) -> Iterator[Fault]:
    scene, library = view.scene, view.library
    used = {
        guid for guid in library.prefabs if scene.by_mention[guid] or guid == scene.header.get("id")
    }
    nested = used.union(*(nested_prefabs(library, guid) for guid in used))
    for guid in sorted(nested & library.prefabs.keys()):
        for fault in prefab_faults(library, guid):
            path = library.prefabs[guid].path
            yield Fault("bad_prefab", f"The prefab {path} can't be expanded in full: {fault}.")


def find_faults(
    view: View, asset_guids: Collection[str], keys: Collection[int] | None = None
) -> Iterator[Fault]:
    """Those of the scene as a whole, then those of each entity, or only of the ones in `keys`."""
    yield from _file_faults(view)
    yield from structure_faults(view.scene)
    yield from engine_faults(view, keys)
    yield from _faults_of_used_prefabs(view)
    checker = _Checker(view, asset_guids)
    for entity in view.scene.ordered(keys):
        yield from checker.faults(entity)


def all_faults(view: View, asset_guids: Collection[str]) -> Iterator[str]:
    """The message of each."""
    return (fault.message for fault in find_faults(view, asset_guids))


def new_faults(then: View, now: View, patch: Patch, asset_guids: Collection[str]) -> Iterator[str]:
    """Those that a patch brings to its entities, their children and whatever refers to them."""

    def affected() -> Iterator[int]:
        yield from patch.entities
        for key in patch.entities:
            if old := then.scene.entities.get(key):
                yield from then.scene.child_keys(old)
                yield from then.scene.by_mention[old.guid]

    earlier, later = _Checker(then, asset_guids), _Checker(now, asset_guids)
    for key in dict.fromkeys(islice(affected(), _MAX_RECHECKED)):
        old, new = then.scene.entities.get(key), now.scene.entities.get(key)
        if new and (found := list(later.faults(new))):
            known = {fault.words for fault in earlier.faults(old)} if old else set()
            yield from (fault.message for fault in found if fault.words not in known)


class _Checker:
    def __init__(self, view: View, asset_guids: Collection[str]) -> None:
        self._view, self._around = view, Neighbourhood(view)
        self._assets = {*asset_guids, *all_sprite_guids(view.library)}
        self._holders: dict[str, Entity] = {}
        # A member that no instance edits is reported once, not for each instance.
        self._checked: set[tuple[str, str]] = set()

    def faults(self, entity: Entity) -> Iterator[Fault]:
        yield from (Fault.of(entity, *finding) for finding in self._entity_faults(entity))
        yield from (Fault.of(entity, "building", w) for w in faults(self._around, entity.key))

    def _entity_faults(self, entity: Entity) -> Iterator[_Finding]:
        view = self._view
        references = (
            {entity.prefab} if entity.prefab else {*filter(UUID.fullmatch, entity.mentions)}
        )
        yield from self._trait_faults(entity, view.traits(entity), references)
        if entity.prefab:
            yield from self._instance_faults(entity, references)
        for guid in sorted(references):
            is_file = guid in self._assets or view.library.has(guid)
            if guid and not (is_file or view.scene.by_guid[guid] or view.member_with(guid)):
                yield "dangling_reference", f"it has a dangling reference to {brief(guid)}"

    def _trait_faults(
        self, target: Target, traits: Json, references: set[str]
    ) -> Iterator[_Finding]:
        """Adds the assets that they name to `references`."""
        schemas = self._view.library.traits
        for name, value in traits.items():
            fields = as_object(value)
            if value is not True and type(value) is not dict:
                yield "bad_value", f"{name} should be an object or true, not {brief(value)}"
            elif trait := schemas.get(name):
                yield from (("bad_value", words) for words in faults_of(name, trait, fields))
                for key, named in fields.items():
                    kind = field.asset if (field := trait.fields.get(key)) else ""
                    if names_asset(kind, named):
                        references.add(named)
            elif meant := misspelling_of(name, schemas):
                yield "bad_value", f"it has the trait {brief(name)}, perhaps meaning '{meant}'"
        for words in unusable_traits(traits, self._view.library).values():
            yield "bad_value", words
        if isinstance(target, MemberOf) or target.prefab:
            held = set[str]()
            collect_strings(
                [v for name, v in traits.items() if name not in (ATTRIBUTES, MARKER)], held
            )
            references.update(filter(UUID.fullmatch, held))
            if names_members(traits):
                yield "dangling_reference", "it refers to a member that its prefab no longer has"
        yield from (("dangling_reference", w) for w in dead_tracks(self._view, target, traits))

    def _instance_faults(self, instance: Entity, references: set[str]) -> Iterator[_Finding]:
        view = self._view
        inside = view.partial_expansion(instance)
        if inside.fault:
            yield "bad_prefab", f"it can't be expanded: {inside.fault}"
        yield from (("bad_prefab", words) for words in misfits(inside, view.library))
        for guid in held_guids(inside.entry):
            if other := view.scene.linked(guid) or self._holders.get(guid):
                words = f"a member has the duplicate GUID {brief(guid)}, as in {other.title}"
                yield "duplicate_id", words
            self._holders[guid] = instance
        references |= used_prefabs(inside.entry)
        for target in view.members(instance):
            member = target.member
            is_own = member.edit or member.via or member.refers_to_members
            if is_own or (instance.prefab, member.path) not in self._checked:
                if not is_own:
                    self._checked.add((instance.prefab, member.path))
                for kind, words in self._trait_faults(target, member.traits, references):
                    yield kind, f"in its member {brief(target.spelling, 200)}, " + words
