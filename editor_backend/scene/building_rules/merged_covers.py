"""Merges the outline of a slab or a roof that has followed different rooms on the two sides."""

from editor_backend.jsontext.values import place
from editor_backend.scene.building.element import elements_in
from editor_backend.scene.building.plane import Polygon
from editor_backend.scene.building_rules.covers import COVERS
from editor_backend.scene.entity import Entity
from editor_backend.scene.merging.mix import Mix


def merge_cover_outlines(mix: Mix) -> None:
    """It gets what each side added and took away, unless those places overlap."""
    places = [at for at in mix.reasons if at[1] in {("traits", t, "polygon") for t in COVERS}]
    if not (places and any("Zone" in e.trait_names for e in map(mix.get, mix.touched) if e)):
        return
    for key, pointer in places:
        base, live, theirs = (
            _polygon(side.get(key), pointer[1]) for side in (mix.base, mix.live, mix.theirs)
        )
        entity = mix.get(key)
        if entity and base and live and theirs and (merged := _merged(base, live, theirs)):
            data = entity.data
            place(data, pointer, [[n if n % 1 else int(n) for n in point] for point in merged])
            mix.put(key, entity.with_data(data))
            del mix.reasons[key, pointer]
            mix.entangled = True


def _polygon(entity: Entity | None, trait: str) -> Polygon | None:
    found = elements_in(entity.data.get("traits", {})) if entity else ()
    return next((values.get("polygon") for kind, values in found if kind.name == trait), None)


def _merged(base: Polygon, live: Polygon, theirs: Polygon) -> Polygon | None:
    from editor_backend.scene.building import regions

    was, ours, other = map(regions.region, (base, live, theirs))
    gained, lost = regions.less(other, [was]), regions.less(was, [other])
    our_change = regions.union([regions.less(ours, [was]), regions.less(was, [ours])])
    if not regions.common(our_change, regions.union([gained, lost])).is_empty:
        return None
    return regions.outline(regions.union([regions.less(ours, [lost]), gained]), live)
