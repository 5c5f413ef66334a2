"""Where an instance and its prefab have drifted apart, and which prefabs the engine refuses."""

from collections import Counter
from collections.abc import Iterator

from editor_backend.errors import brief
from editor_backend.jsontext.values import Pointer, as_list, as_object, dig
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.edits import chain_of, lists_at
from editor_backend.scene.prefabs.identity import join_steps
from editor_backend.scene.prefabs.instances import (
    added_nodes,
    prefab_guid,
    used_prefabs,
)
from editor_backend.scene.prefabs.members import Expansion, template
from editor_backend.scene.prefabs.nesting import nested_prefabs

_ROW_EDITS = ("traits", "traitRemovals", "removedTraits", "removed", "own", "added", "parent")


def stale_places(inside: Expansion) -> Iterator[tuple[Pointer, str]]:
    """Where the entry edits a member that its prefab lacks, and the words for that."""
    entry = inside.entry
    addresses = [m.address for m in inside.all if m.holder is None and m.among is None]
    places = {place for address in addresses for place in address.places}
    keys = {address.key for address in addresses}
    nested = as_object(entry.get("nestedOverrides"))
    for at in (("overrides",), *(("nestedOverrides", chain) for chain in nested)):
        for row, traits in as_object(dig(entry, at)).items():
            if (*at, row) not in places and as_object(traits):
                named = ".".join((*at[1:], row))
                yield (*at, row), f"its override of {', '.join(traits)} on row {named}"
    rows = {(chain_of(place), place[-1]) for place in places}
    chains = {chain for chain, _ in rows}
    for chain in dict.fromkeys(("", *as_object(entry.get("nestedStructure")))):
        at, lists = lists_at(chain), as_object(dig(entry, lists_at(chain)))
        if chain not in chains:
            yield at, f"its edits inside the nested prefab at row {chain}"
            continue
        for row, names in as_object(lists.get("removedTraits")).items():
            if (chain, row) not in rows and as_list(names):
                words = f"its removal of {brief(names)} from row {join_steps(chain, row)}"
                yield (*at, "removedTraits", row), words
        for row in map(str, as_list(lists.get("removed"))):
            if (chain, row) not in rows:
                yield (*at, "removed", row), f"its removal of row {join_steps(chain, row)}"
        for row in as_object(lists.get("moved")):
            if (chain, row) not in rows:
                yield (*at, "moved", row), f"its move of row {join_steps(chain, row)}"
    for key, row in as_object(entry.get("members")).items():
        if key not in keys and any(map(as_object(row).get, _ROW_EDITS)):
            what = [*as_object(row.get("traits")), *as_object(row.get("traitRemovals"))]
            children = (*as_list(row.get("added")), *as_list(row.get("own")))
            what += (f"the child {brief(as_object(node).get('name'))}" for node in children)
            label = brief(row.get("name") or key)
            yield ("members", key), f"its edit of {label} ({', '.join(what) or 'removed'})"


def misfits(inside: Expansion, library: Library) -> Iterator[str]:
    """The edits that no longer have their effect. They are kept in the file."""
    if prefab_guid(inside.entry) not in library.prefabs or inside.fault:
        return
    if inside.shares_tree and not inside.root.edit.removals:
        return  # it edits only the root's fields, and there is always a root
    for _, words in stale_places(inside):
        yield f"{words} fits nothing in the prefab"
    rows = {member.address.local_id for member in inside.all}
    for node in map(as_object, as_list(inside.entry.get("added"))):
        if str(row := node.get("parentLocalId")) not in rows:
            yield f"its child {brief(node.get('name'))} was added under row {row}, which is gone"
    for member in inside.all:
        had = member.inherited
        for trait, removes in member.edit.removals.items():
            if removes and trait not in had.traits | had.lost | member.edit.traits:
                yield f"it removes {trait} from {brief(member.name)}, which has none"
        if member.among is not None and member.prefab:
            yield from misfits(Expansion(member.row, library), library)


def lost_edits(inside: Expansion, *, hidden_too: bool = True) -> Iterator[str]:
    """What an entry holds beyond what shows, and so loses when it is rebuilt from that."""
    yield from (f"{words}, which fits nothing in the prefab" for _, words in stale_places(inside))
    for member in inside.all if hidden_too else ():
        shows = member.path in inside.present
        if not shows and (member.edit.traits or member.among is not None):
            yield f"what it held of {brief(inside.spellings[member.path])}, which is removed"


def prefab_faults(library: Library, guid: str) -> Iterator[str]:
    """Why the prefab can't be expanded, here or by the engine."""
    prefab = library.prefabs[guid]
    if guid in nested_prefabs(library, guid):
        yield "it contains itself"
    for missing in sorted(set().union(*map(used_prefabs, prefab.rows)) - library.prefabs.keys()):
        yield f"it holds an instance of the missing prefab {brief(missing)}"
    if not prefab.rows:
        yield "it has no rows"
    elif prefab_guid(prefab.root):
        yield "its root is an instance, which the newest engine refuses"
    for key in ("localId", "nodeGuid"):
        counts = Counter(str(row[key]) for row in prefab.rows if row.get(key))
        yield from (f"it repeats the {key} {value}" for value, n in counts.items() if n > 1)
    for row in prefab.rows:
        counts = Counter(str(node["key"]) for node in added_nodes(row) if node.get("key"))
        yield from (f"it repeats the key {value}" for value, n in counts.items() if n > 1)
    if (made := template(library, guid)) and made.fault:
        yield made.fault
    elif made and set(map(id, prefab.rows)) - {id(member.row) for member in made.members}:
        yield "some of its rows don't lead up to its root"


def missing_prefab_warnings(scene: Scene, patch: Patch, library: Library) -> list[str]:
    """For a patch that no op has checked, such as a redo. Ask before it is applied."""
    found: dict[str, str] = {}
    for key, new in patch.entities.items():
        if new and new.prefab and new.prefab not in library.prefabs:
            old = scene.entities.get(key)
            if not (old and old.prefab == new.prefab):
                found.setdefault(new.prefab, new.title)
    return [
        f"{title} is now an instance of the prefab {brief(guid)}, whose file is missing, "
        "so it shows nothing. Undo this, or bring the file back from .editor/trash."
        for guid, title in found.items()
    ]
