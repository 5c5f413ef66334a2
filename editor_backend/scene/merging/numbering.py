"""The last step of a merge: each entity gets a numeric id of its own, and links follow it.

In a scene an id means nothing outside its file, so two sides that give out the same one don't
conflict. In a prefab it is the localId by which instances in other files name a part, so they do.
"""

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.jsontext.values import Pointer, dig, place
from editor_backend.scene.entity import PARENT, Entity, Link
from editor_backend.scene.ids import with_id
from editor_backend.scene.merging.fields import links_in
from editor_backend.scene.merging.mix import Mix
from editor_backend.scene.merging.sides import ROOT, Referent, Side, links_of
from editor_backend.scene.prefabs.identity import free_local_id, is_prefab, new_local_id

ID = ("id",)


def set_id(data: Json, number: int | None) -> Json:
    """A copy with this numeric id, or with none."""
    if number is not None:
        return with_id(data, number)
    return {name: value for name, value in data.items() if name != "id" or type(value) is not int}


def number_entities(mix: Mix) -> None:
    _separate_ids(mix)
    if not is_prefab(mix.scene.header):
        for entity in _lacking_ids(mix):
            mix.put(entity.key, entity.with_data(set_id(entity.data, mix.scene.free_stored_id())))
    for key in _linking_keys(mix):
        if linking := mix.get(key):
            _spell_links(mix, linking)


def _separate_ids(mix: Mix) -> None:
    """A file's scene keeps its ids, so that it changes least. Otherwise the live side does."""
    scene, prefab = mix.scene, is_prefab(mix.scene.header)
    keeper = mix.theirs if mix.whole and (mix.overwrite or not prefab) else mix.live
    for key in list(mix.touched):
        number = entity.stored_id if (entity := mix.get(key)) else None
        if number is None or len(scene.by_stored_id[number]) < 2:
            continue
        holders = scene.ordered(scene.by_stored_id[number])
        keeping = [one for one in holders if _has_id(keeper, one.key, number)] or holders[:1]
        if mix.overwrite and mix.whole:
            # Their side of a recorded conflict is read over the live scene, and so has both.
            keeping = [one for one in keeping if one.key == keeper.target(number)] or keeping
        for holder in (one for one in holders if one not in keeping):
            mix.put(holder.key, holder.with_data(set_id(holder.data, _free_id(mix, holder))))
            if prefab:
                mix.entangled = True
                mix.conflict(holder.key, ID, _given_out_twice(number, keeping[0]))


def _given_out_twice(number: int, keeper: Entity) -> str:
    return coded(
        "local_id_twice",
        f"Both sides gave out the localId {number}, and {keeper.title} keeps it. "
        f"An override of {number} that was meant for this part would land on that one.",
        name=keeper.name,
    )


def _has_id(side: Side, key: int, number: int) -> bool:
    entity = side.get(key)
    return bool(entity and entity.stored_id == number)


def _free_id(mix: Mix, entity: Entity) -> int | None:
    scene, live = mix.scene, mix.live.get(entity.key)
    if live and live.stored_id and not scene.by_stored_id[live.stored_id]:
        return live.stored_id
    if not is_prefab(scene.header):
        return scene.free_stored_id()
    number = new_local_id(free_local_id(scene), entity.guid)
    if type(counter := scene.header.get("nextLocalId")) is int and counter <= number:
        scene.set_header(scene.header | {"nextLocalId": number + 1})
    return number


def _lacking_ids(mix: Mix) -> list[Entity]:
    """What one side added without an id, while the other side gave the scene its ids."""
    live, candidates = mix.live.scene, list[int]()
    if mix.whole:
        numbered = [side for side in (live, mix.theirs.scene) if side.by_stored_id]
        if len(numbered) == 1 and not mix.base.scene.by_stored_id:
            candidates = [key for key in mix.scene.entities if key not in numbered[0].entities]
    elif live.by_stored_id:
        candidates = [key for key in mix.touched if key not in live.entities]
    elif any(_gained_id(mix, key) for key in mix.touched):
        candidates, mix.entangled = list(mix.scene.entities), True
    entities = filter(None, map(mix.get, candidates))
    return mix.scene.ordered(entity.key for entity in entities if entity.stored_id is None)


def _gained_id(mix: Mix, key: int) -> bool:
    old, new = mix.live.get(key), mix.get(key)
    return bool(old and new and old.stored_id is None and new.stored_id is not None)


def _linking_keys(mix: Mix) -> list[int]:
    """The entities whose links may name another entity now, or none."""
    live, keys, renumbered = mix.live.scene, dict(mix.touched), False
    for key in mix.touched:
        old, new = mix.live.get(key), mix.get(key)
        if old and new and links_of(old) - links_of(new):
            keys |= dict.fromkeys(live.child_keys(old))
            renumbered |= old.stored_id != new.stored_id
    for name, trait in mix.defaults.traits.items() if renumbered else ():
        if name != PARENT[1] and any(field.type == "parent" for field in trait.fields.values()):
            keys |= dict.fromkeys(live.with_trait(name))
    return list(keys)


def _spell_links(mix: Mix, entity: Entity) -> None:
    """Spells each link so that it names the entity that its own side meant."""
    spelt: dict[Pointer, Link] = {}
    parent = mix.parent(entity.key) if entity.parent else ROOT
    if link := _respelt(mix, entity.parent, parent):
        spelt[PARENT] = link
    data = entity.data
    for pointer, number in links_in(data, mix.defaults):
        if pointer != PARENT and type(number) is int:
            meant = _meant(mix, entity.key, pointer, number)
            if link := _respelt(mix, number, meant):
                spelt[pointer] = link
    for pointer, link in spelt.items():
        place(data, pointer, link)
    if spelt:
        mix.put(entity.key, entity.with_data(data))


def _meant(mix: Mix, key: int, pointer: Pointer, number: int) -> Referent | None:
    def meant_by(side: Side) -> Referent | None:
        entity = side.get(key)
        return side.target(number) if entity and dig(entity.data, pointer) == number else None

    was, mine, theirs = map(meant_by, (mix.base, mix.live, mix.theirs))
    return theirs if theirs is not None and mine in (None, was) else mine


def _respelt(mix: Mix, link: Link, meant: Referent | None) -> Link | None:
    """The link to write in place of one that doesn't name `meant` any more. It keeps its kind."""
    target = mix.get(meant) if isinstance(meant, int) else None
    if target is None or link in links_of(target):
        return None
    by_id = type(link) is int and target.stored_id
    return by_id or target.guid or target.stored_id
