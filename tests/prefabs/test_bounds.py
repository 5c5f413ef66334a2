"""Equal instances share their members, a page costs a page, and too much is refused."""

import random

import pytest

from editor_backend.errors import Refusal
from editor_backend.scene.library import Prefab
from editor_backend.scene.prefabs.members import expand
from editor_backend.scene.reading import listing
from editor_backend.scene.reading.query import Filters, matching_with_members
from editor_backend.scene.view import identity
from tests.prefabs.test_laws import VERSIONS, edited
from tests.prefabs.workshop import LAMP_FILE, SCENE, Workshop, member
from tests.scene.lamps import LAMP, NEW, OLD, prefab, row, street
from tests.support import add, remove, set_trait

START = (float("-inf"), 0)


def test_instances_that_edit_only_their_roots_share_their_members():
    shop = Workshop(NEW, references=False)
    shop.mutate({"op": "instantiatePrefab", "prefab": LAMP, "name": "C"})
    shop.mutate(set_trait("A", x=3), set_trait(member("Pole", "C"), x=3))
    view, found = shop.targets()
    a, b, c = (dict(found)[name] for name in "ABC")
    assert view.expansion(a).tree is view.expansion(b).tree is not view.expansion(c).tree
    assert view.likeness(a) == view.likeness(b) != view.likeness(c)
    assert view.expansion(a).present[""].traits["Transform"] == {"x": 3}


@pytest.mark.parametrize(
    ("twins", "levels", "fault"),
    [((2, 3), 40, "over 100,000 members"), ((2,), 100, "over 64 deep")],
)
def test_a_prefab_that_is_too_large_is_refused_and_named(twins, levels, fault):
    shop = Workshop(OLD)
    for level in range(levels):
        inner = ({"localId": n, "name": "Twin", "prefab": f"p{level - 1}"} for n in twins)
        data = prefab(f"p{level}", OLD, row(1, "Top", 0), *inner)
        shop.library = shop.library.with_prefab(Prefab(f"/{level}.prefab.json", data))
    entry = {"name": "Top", "prefab": f"p{levels - 1}", "guid": "g-top"}
    library = shop.library
    shop.open(SCENE, street(NEW, entry))
    shop.library = library
    for attempt in (
        lambda: expand(entry, shop.library),
        lambda: listing.page_of_all(shop.view(), [], START, 1),
        lambda: shop.prefab("detach", "Top"),
        lambda: shop.mutate(add("Tag", member("Twin", "Top"))),
        lambda: shop.mutate({"op": "instantiatePrefab", "prefab": entry["prefab"]}),
    ):
        with pytest.raises(Refusal, match=fault) as refusal:
            attempt()
        assert refusal.value.code == "too_large"
    assert any(one.startswith("'Top'") and fault in one for one in shop.faults())
    shop.mutate(set_trait("Top", x=1), remove("Top"))
    assert shop.world() == {}


@pytest.mark.parametrize("versions", VERSIONS)
def test_pages_add_up_to_the_whole_listing(versions):
    shop, _ = edited(versions, 3)
    scene = shop.scenes[SCENE]
    listing.ReshapedInstances.of(scene)
    shop.mutate(remove(member("Pole/Sign", "B")), {"op": "instantiatePrefab", "prefab": LAMP})
    view, limit = shop.view(), random.Random(str(versions)).randint(1, 4)
    for filters in (Filters(), Filters(name="o"), Filters(trait="Light"), Filters(parent="A")):
        whole, after, paged = list(matching_with_members(view, filters)), START, []
        while True:
            if filters == Filters():
                page = listing.page_of_all(view, listing.ReshapedInstances.of(scene), after, limit)
            else:
                page = listing.page_of_matches(view, filters, after, limit)
            paged += page.targets
            assert page.total == len(whole)
            if not page.has_more:
                break
            after = listing.place_of(paged[-1])
        assert whole and list(map(identity, paged)) == list(map(identity, whole))


def test_a_page_expands_only_the_instances_on_it():
    shop = Workshop(NEW)
    shop.mutate(*[{"op": "instantiatePrefab", "prefab": LAMP}] * 50)
    view, spent = shop.view(), []
    view.spend = spent.append
    page = listing.page_of_all(view, listing.ReshapedInstances.of(view.scene), START, 3)
    assert (page.total, len(spent)) == (2 + 52 * 7, 1)


@pytest.mark.parametrize("version", [OLD, NEW])
def test_two_branches_give_their_new_rows_different_local_ids(version):
    ids = []
    for name in ("Arm", "Leg"):
        shop = Workshop(version)
        shop.mutate(add(name), add(f"{name} 2"), path=LAMP_FILE)
        ids += (shop.stored(one, LAMP_FILE)["localId"] for one in (name, f"{name} 2"))
        assert shop.scenes[LAMP_FILE].header.get("nextLocalId", ids[-1] + 1) > ids[-1] > ids[-2] > 7
    assert len(set(ids)) == 4
