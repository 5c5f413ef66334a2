"""A sprite has no file: its GUID is a slice's, or derived from its image's."""

from tests.support import MAIN, entity, scene, write

HERO, SHEET, SLICE, RIG = (f"aaaaaaaa-0000-4000-8000-00000000020{n}" for n in range(4))
ALL_OF_HERO = "16e423fa-0ab5-0e69-36c3-f874dbf7651b"


def test_the_images_of_sprites_are_in_use_and_only_a_missing_one_dangles(root, serve):
    write(root / "hero.png.meta.json", {"id": HERO, "type": "2d"})
    write(root / "sheet.png.meta.json", {"id": SHEET, "sprites": [{"guid": SLICE}]})
    write(root / "guy.rig2d.json", {"id": RIG})
    for image in ("hero.png", "sheet.png"):
        write(root / image, b"pixels")
    sprites = scene(
        entity("Whole", Renderable2D={"sprite": ALL_OF_HERO}),
        entity("Slice", Renderable2D={"sprite": SLICE}),
        entity("Rig", SkinnedSprite2D={"rig": RIG}),
    )
    write(root / MAIN, sprites)
    daemon = serve("--headless")
    assert daemon.get("validate-scene")["warnings"] == []
    for image in ("hero.png", "sheet.png"):
        assert daemon.post("delete-asset", path=image).refused("in_use")["usedBy"] == [f"/{MAIN}"]

    daemon.post("delete-asset", path="hero.png", force=True).ok()
    (fault,) = daemon.get("validate-scene")["warnings"]
    assert "'Whole'" in fault and "dangling" in fault
