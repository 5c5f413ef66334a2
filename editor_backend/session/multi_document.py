"""Cherry-picks from several documents at once, since an instance depends on its prefab."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.formats.defaults import defaults_for
from editor_backend.jsontext.values import ABSENT, differences, dig, same
from editor_backend.scene.library import Asset, Library, Prefab
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.faults import misfits
from editor_backend.scene.prefabs.instances import used_prefabs
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.prefabs.nesting import nested_prefabs
from editor_backend.scene.prefabs.rows import prefab_data
from editor_backend.session.document import Document
from editor_backend.session.laws_since import laws_since
from editor_backend.session.needs import Chosen, with_new_files
from editor_backend.session.picking import Change, Picked, pick

Picks = dict[Document, Picked]


def library_after(library: Library, picks: Picks) -> Library:
    """The project's prefabs and assets as they would be with these picks."""
    for document, picked in picks.items():
        header = picked.layer.header
        if document.kind == "prefab":
            library = library.with_prefab(Prefab(document.name, prefab_data(picked.layer)))
        elif document.is_asset and type(guid := header.get("id")) is str:
            assets = library.assets | {guid: Asset(document.name, document.kind, header)}
            library = Library(library.prefabs, library.traits, assets)
    return library


@dataclass(frozen=True)
class CherryPick:
    """Merges changes into several documents at once.

    `scenes` is what each document holds now, and `library` the project's prefabs and assets.
    """

    changes: Mapping[Document, Change]
    scenes: Mapping[Document, Scene]
    library: Library
    overwrite: bool = False
    guard_references: bool = False
    # The revision at which the changes were made, or begun.
    since: int = 0

    def take(self, chosen: Chosen) -> Picks:
        """Picks the chosen keys, with what they need from each other's documents.

        It commits nothing.
        """
        chosen = with_new_files(self.changes, chosen)
        picks = {document: self._pick(document, keys) for document, keys in chosen.items()}
        if not self._prefabs:
            return picks
        while needed := self._needed_rows(picks):
            for document, keys in with_new_files(self.changes, needed).items():
                more = None if keys is None else keys | _keys(picks, document)
                picks[document] = self._pick(document, more)
        after = library_after(self.library, picks)
        barred = {document: dict(_self_nesting(picks[document], after)) for document in picks}
        waiting: dict[Document, set[int]] = {}
        for prefab in self._prefabs:
            rows = self._rows_with_taken_ids(prefab)
            for document, key in self._instances_editing(prefab, rows, picks, after):
                barred.setdefault(document, {})[key] = coded(
                    "part_renumbered",
                    f"It edits a new part of {prefab.name} whose number another part has now, "
                    "so that one would get the edit.",
                    path=prefab.name,
                )
                # They stay proposed too, or the next accept wouldn't know whom the edit was for.
                waiting[prefab] = set(rows)
        for document, picked in picks.items():
            if barred[document]:
                picked = self._pick(document, picked.keys, barred[document])
            left_out = picked.left_out | (picked.keys & waiting.get(document, set()))
            picks[document] = replace(picked, left_out=left_out)
        return {document: picks[document] for document in self.changes if document in picks}

    @property
    def _prefabs(self) -> list[Document]:
        return [document for document in self.changes if document.kind == "prefab"]

    def _pick(
        self,
        document: Document,
        keys: set[int] | None,
        barred: dict[int, str] | None = None,
    ) -> Picked:
        return pick(
            self.scenes[document],
            self.changes[document],
            keys,
            overwrite=self.overwrite,
            guard_references=self.guard_references,
            barred=barred,
            defaults=defaults_for(document.kind, self.library.traits),
            laws=laws_since(document, self.since, self.library),
        )

    def _instances(self, chosen: Chosen) -> Iterator[tuple[Document, int, Json, Json]]:
        """Each chosen instance, as it was and as it is wanted. A new one was its bare prefab."""
        for document, keys in chosen.items():
            base, wanted = self.changes[document]
            for key, new in wanted.entities.items():
                if new and new.prefab and (keys is None or key in keys):
                    old, bare = base.entities[key], {"prefab": new.prefab, "guid": new.guid}
                    was = old.data if old and old.prefab == new.prefab else bare
                    yield document, key, was, new.data

    def _needed_rows(self, picks: Picks) -> dict[Document, set[int]]:
        """The rows without which an instance would read otherwise just where it is changed.

        After `apply`, its override is gone and only the prefab's row has the value.
        """
        left = [(d, k) for d in self._prefabs for k in {*self.changes[d].keys} - _keys(picks, d)]
        if not left:
            return {}
        part = library_after(self.library, picks)
        whole = library_after(part, {d: self._pick(d, None) for d in self._prefabs})
        lacking = []
        for _, _, old, new in self._instances({d: one.keys for d, one in picks.items()}):
            shown = {id(library): _shown(new, library) for library in (part, whole)}
            places = [
                place
                for library in (part, whole)
                for place, _, _ in differences(_shown(old, library), shown[id(library)])
            ]
            if not same(values := _at(shown[id(part)], places), _at(shown[id(whole)], places)):
                lacking.append((new, places, values))
        needed: dict[Document, set[int]] = {}
        for document, key in left if lacking else ():
            more = self._pick(document, {key} | _keys(picks, document))
            trial = library_after(part, {document: more})
            if any(not same(_at(_shown(new, trial), at), had) for new, at, had in lacking):
                needed.setdefault(document, set()).add(key)
        return needed

    def _rows_with_taken_ids(self, prefab: Document) -> dict[int, int]:
        """By key, the localIds of the change's new rows that other rows have by now."""
        scene, (base, wanted) = self.scenes[prefab], self.changes[prefab]
        new_rows = (new for key, new in wanted.entities.items() if new and not base.entities[key])
        return {new.key: new.id for new in new_rows if set(scene.by_stored_id[new.id]) - {new.key}}

    def _instances_editing(
        self, prefab: Document, rows: dict[int, int], picks: Picks, after: Library
    ) -> Iterator[tuple[Document, int]]:
        """The changed instances, picked or not, with a new edit that names one of these rows."""
        if not rows:
            return
        data = prefab_data(picks[prefab].layer if prefab in picks else self.scenes[prefab])
        others = [row for row in data["entities"] if row.get("localId") not in rows.values()]
        without = after.with_prefab(Prefab(prefab.name, data | {"entities": others}))
        for document, key, old, new in self._instances(dict.fromkeys(self.changes)):
            if _misfits(new, without) - _misfits(new, after) - _misfits(old, without):
                yield document, key


def _keys(picks: Picks, document: Document) -> set[int]:
    return picks[document].keys if document in picks else set()


def _shown(entry: Json, library: Library) -> Json:
    """The traits and names of an instance's members.

    An added child that is applied becomes another member, which only the names show.
    """
    inside = Expansion(entry, library)
    return {
        "traits": {path: member.traits for path, member in inside.present.items()},
        "names": {inside.spellings[path]: True for path in inside.present},
    }


def _at(shown: Json, places: list[tuple[str, ...]]) -> list[list[Any]]:
    """The value at each place, as a list of one, or an empty list where there is none."""
    return [[] if (value := dig(shown, place)) is ABSENT else [value] for place in places]


def _misfits(entry: Json, library: Library) -> set[str]:
    return set(misfits(Expansion(entry, library), library))


def _self_nesting(picked: Picked, after: Library) -> Iterator[tuple[int, str]]:
    """The picked rows that would make a prefab contain itself, each with the reason."""
    own, before = picked.layer.header.get("id"), picked.layer.beneath
    if before is None or own not in after.prefabs:
        return
    for key, new in picked.patch.entities.items():
        old = before.entities.get(key)
        used = used_prefabs(new.data) if new else set()
        for guid in used - (used_prefabs(old.data) if old else set()):
            if own in nested_prefabs(after, guid):
                path = after.prefabs[guid].path
                yield key, coded("nests_itself", f"{path} contains this prefab now.", path=path)
