"""A folder is imported whole, and what its models have in common is stored once."""

import pytest

from editor_backend.errors import Refusal
from editor_backend.exchange.folder_import import import_folder
from tests.exchange.test_import_again import chair, guids
from tests.geometry.support import Maker, boxes_model, picture


def bring_folder(project, folder="/kit", colliders=None):
    plan, paths = project.plan(), sorted(p for p in project.files if p.startswith(f"{folder}/"))
    plan.colliders = colliders
    reply = import_folder(folder, paths, plan)
    project.carry_out(plan)
    return reply


def ending(project, suffix):
    return sorted(path for path in project.files if path.endswith(suffix))


def material_of(project, prefab):
    guid = project.json(prefab)["entities"][1]["traits"]["Renderable3D"]["material"]
    return project.library().assets[guid].data


def image_of(project, prefab):
    sidecar = project.library().assets[material_of(project, prefab)["texture"]].path
    return project.files[sidecar.removesuffix(".meta.json")]


@pytest.fixture
def kit(project):
    project.files |= {f"/kit/{name}.glb": chair(name) for name in "abc"}
    bring_folder(project)
    return project


def recolour(project):
    project.put(path := "/kit/materials/Wood.mat.json", project.json(path) | {"color": 7})


def test_a_folder_gives_a_short_list_and_one_material_and_image(project):
    project.files |= {"/kit/a.glb": chair("A"), "/kit/in/b.glb": chair("B", material="Oak")}
    project.files |= {"/kit/logo.png": picture("blue"), "/kit/a.fbx": b"", "/kit/z.fbx": b""}
    reply = bring_folder(project)
    assert reply["imported"] == [
        {"prefab": "/kit/a.prefab.json", "size": [1, 1, 1]},
        {"prefab": "/kit/in/b.prefab.json", "size": [1, 1, 1]},
        {"path": "/kit/logo.png", "guid": project.json("/kit/logo.png.meta.json")["id"]},
    ]
    assert reply["warnings"] == ["These must be converted to .glb first: /kit/z.fbx."]
    assert (len(ending(project, ".mat.json")), len(ending(project, ".png"))) == (1, 2)
    again = bring_folder(project)
    assert (again["writtenCount"], again["imported"]) == (0, reply["imported"])


def test_a_later_import_elsewhere_shares_them_but_does_not_list_them_as_its_own(kit):
    imported = kit.bring("/other/d.glb", chair("D"))
    assert material_of(kit, imported.prefab) == material_of(kit, "/kit/a.prefab.json")
    generated = kit.json("/other/d.glb.meta.json")["generated"]
    assert (generated["materials"], generated["textures"]) == ([], [])
    assert kit.bring("/other/d.glb").writes == {}


def test_what_the_user_has_edited_is_kept_for_its_models_and_given_to_no_new_one(kit):
    recolour(kit)
    assert bring_folder(kit)["writtenCount"] == 0
    assert material_of(kit, kit.bring("/d.glb", chair("D")).prefab)["color"] == 0xFFFFFF
    kit.files[ending(kit, ".png")[0]] = picture("green")
    assert image_of(kit, kit.bring("/e.glb", chair("E")).prefab) == picture("red")


def test_plain_materials_are_equal_only_under_one_name(project):
    for stem, name in (("a", "Seat"), ("b", "Legs"), ("c", "Seat")):
        m = Maker()
        project.bring(
            f"/{stem}.glb", m.glb(m.node(m.boxes(material=m.add("materials", name=name))))
        )
    assert ending(project, ".mat.json") == ["/materials/Legs.mat.json", "/materials/Seat.mat.json"]


@pytest.mark.parametrize("changed", "abc")
@pytest.mark.parametrize("whole", [True, False])
def test_a_change_of_one_model_leaves_the_others_as_they_are(kit, changed, whole):
    recolour(kit)
    kit.files[path := f"/kit/{changed}.glb"] = chair(changed, color="blue", roughness=0.9)
    bring_folder(kit) if whole else kit.bring(path)
    for name in "abc":
        prefab = f"/kit/{name}.prefab.json"
        color, roughness = ("blue", 0.9) if name == changed else ("red", 0.5)
        assert image_of(kit, prefab) == picture(color)
        assert material_of(kit, prefab).items() >= {"roughness": roughness, "color": 7}.items()
    assert len(ending(kit, ".mat.json")) == len(ending(kit, ".png")) == 2
    assert bring_folder(kit)["writtenCount"] == 0


def test_a_change_of_the_whole_kit_keeps_every_guid(kit):
    before = guids(kit)
    kit.files |= {f"/kit/{name}.glb": chair(name, color="blue", roughness=0.9) for name in "abc"}
    bring_folder(kit)
    assert guids(kit) == before and image_of(kit, "/kit/c.prefab.json") == picture("blue")


def test_one_bad_model_refuses_the_folder(project):
    project.files |= {"/kit/a.glb": chair("A"), "/kit/b.glb": b"glTF"}
    with pytest.raises(Refusal, match=r"/kit/b\.glb .*nothing in /kit was imported"):
        bring_folder(project)


def test_a_warning_that_many_models_have_is_given_once(project):
    project.files |= {f"/kit/{n}.glb": boxes_model(((0, 0, 0), (90, 1, 1))) for n in range(7)}
    (warning,) = bring_folder(project)["warnings"]
    assert warning.startswith("0.glb, 1.glb, 2.glb, 3.glb, 4.glb and 2 more: The model is 90 m")


def test_colliders_go_on_the_rows_with_meshes_and_stay_until_they_are_turned_off(kit):
    def colliders():
        return [r["traits"].get("Collider3D") for r in kit.json("/kit/b.prefab.json")["entities"]]

    bring_folder(kit, colliders=True)
    assert colliders() == [None, {"shape": "trimesh"}]
    assert bring_folder(kit)["writtenCount"] == 0
    bring_folder(kit, colliders=False)
    assert colliders() == [None, None]
