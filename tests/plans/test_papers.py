"""Plans and schedules, read back as another program would read them."""

import csv
import io
import math
import re
from xml.etree import ElementTree

import ezdxf
import pytest
import shapely
from pytest import approx

from editor_backend.errors import Refusal
from editor_backend.exchange.export_papers import export_paper
from editor_backend.scene.refs import locate
from tests.building.support import Plot, box, change, make, room
from tests.plans.support import furniture, spaces_of


def flat(*ops):
    """Hall and Den, with walls of 0.2 m, a door between them and a window to the north."""
    return Plot(
        room("Hall", box(0, 0, 4, 3), thickness=0.2),
        room("Den", box(4, 0, 7, 3), thickness=0.2),
        make("door", "Inner", "Hall Wall 2", at=1),
        make("window", "Pane", "Hall Wall 1", at=2, width=1.2, sill=1.5, height=0.6),
        *ops,
    )


def paper(plot, suffix, only=None):
    return export_paper(suffix, spaces_of(plot), only and locate(plot.view, only), None)


def svg(plot, only=None):
    return ElementTree.fromstring(paper(plot, ".svg", only).content)


def texts(root, layer):
    return [text.text for text in root.iterfind(f".//*[@class='{layer}']/{{*}}text")]


def dxf(plot):
    document = ezdxf.read(io.StringIO(paper(plot, ".dxf").content.decode()))
    assert not document.audit().has_errors and document.units == ezdxf.units.M
    return document.modelspace()


def outlines(space, layer):
    return [list(line.get_points("xy")) for line in space.query(f'LWPOLYLINE[layer=="{layer}"]')]


def schedule(plot, only=None):
    text = paper(plot, ".csv", only).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_an_svg_is_to_scale_and_gives_net_areas_and_dimensions():
    root = svg(flat())
    assert (root.get("width"), root.get("height")) == ("297mm", "210mm")
    assert root.get("viewBox").split()[2:] == ["297", "210"]
    assert "1:50 on A4 · lengths in metres" in texts(root, "sheet")
    paths = " ".join(path.get("d") for path in root.iterfind(".//*[@class='walls']/*"))
    xs = [float(x) for x in re.findall(r"[ML](\S+) ", paths)]
    assert max(xs) - min(xs) == approx(7200 / 50)
    assert texts(root, "names") == ["Den", "7.84 m²", "Hall", "10.64 m²"]
    north = ["1.50", "1.20", "4.50", "0.20", "3.80", "0.20", "2.80", "0.20", "7.20"]
    assert texts(root, "dimensions")[:9] == north


def test_a_larger_building_gets_a_smaller_scale():
    assert paper(Plot(room("Barn", box(0, 0, 60, 20))), ".svg").reply["scale"] == 200


def test_a_dxf_is_full_size_with_north_up_and_the_door_on_its_side():
    space = dxf(flat(furniture("Desk", 5.5, 1, size=(1.2, 0.7, 0.6))))
    walls = shapely.build_area(
        shapely.MultiLineString([[*r, r[0]] for r in outlines(space, "Walls")])
    )
    assert walls.bounds == approx((-0.1, -3.1, 7.1, 0.1))
    assert walls.area == approx(7.2 * 3.2 - 10.64 - 7.84 - 0.2 * (0.9 + 1.2))
    (arc,) = space.query("ARC")
    assert (*arc.dxf.center.vec2, arc.dxf.radius) == approx((3.9, -0.6, 0.8))
    assert (arc.dxf.start_angle % 360, arc.dxf.end_angle % 360) == approx((180, 270))
    (desk,) = outlines(space, "Furniture")
    assert shapely.Polygon(desk).bounds == approx((4.9, -1.3, 6.1, -0.7))
    lengths = {round(dimension.get_measurement(), 3) for dimension in space.query("DIMENSION")}
    assert lengths == {0.2, 1.2, 1.5, 2.8, 3.2, 3.8, 4.5, 7.2}


def test_a_turned_building_is_drawn_square():
    plot = flat(furniture("Desk", 5.5, 1) | {"parent": "Den"})
    before = texts(svg(plot), "dimensions")
    plot.do(change("Building", "Transform", ry=math.radians(30), x=40))
    assert texts(svg(plot), "dimensions") == before
    assert len(outlines(dxf(plot), "Furniture")) == 1


def test_each_level_has_its_own_plan_and_a_stair_shows_on_both():
    plot = flat(
        make("stair", "Stair", start=[0.3, 2.4], end=[3.7, 2.4]),
        make("level", "Upper"),
        make("slab", "Floor", "Upper", polygon=box(0, 0, 7, 3)),
        make("room", "Loft", "Upper", polygon=box(0, 0, 7, 3)),
    )
    lower, upper = svg(plot, {"guid": "level"}), svg(plot, "Upper")
    assert (texts(lower, "stairs"), texts(upper, "stairs")) == (["UP"], ["DN"])
    assert texts(upper, "names")[::2] == ["Loft"]
    for only in (None, "Building", "Hall"):
        with pytest.raises(Refusal, match=r"one active Level.*'Upper'"):
            svg(plot, only)


def test_a_schedule_has_a_row_for_each_room_door_and_window():
    columns = ("kind", "name", "tag", "netArea", "area", "width", "height", "sill", "rooms")
    assert [",".join(row[name] for name in columns) for row in schedule(flat())] == [
        "room,Hall,,10.64,12,,,,",
        "room,Den,,7.84,9,,,,",
        "door,Inner,D1,,,0.9,2.1,0,Den / Hall",
        "window,Pane,W1,,,1.2,0.6,1.5,Hall",
    ]
    assert [row["name"] for row in schedule(flat(), "Den")] == ["Den"]


@pytest.mark.parametrize(
    ("name", "in_dxf", "in_csv"),
    [
        ('<script>&"Küche", 台所</script>', None, None),
        ("=HYPERLINK(A1)", None, "'=HYPERLINK(A1)"),
        ("1/2", None, "'1/2"),
        ("101", None, None),
        (r"%%d^J\U+00B0", r"%%%%%%d^ J\U+005CU+00B0", None),
    ],
)
def test_names_stay_text(name, in_dxf, in_csv):
    plot = Plot(room(name, box(0, 0, 6, 3)))
    assert texts(svg(plot), "names")[0] == name
    assert dxf(plot).query('TEXT[layer=="Names"]')[0].dxf.text == (in_dxf or name)
    assert schedule(plot)[0]["name"] == (in_csv or name)


def test_a_name_cannot_break_a_file():
    plot = Plot(room("A\n0\nEOF\x00", box(0, 0, 6, 3)))
    assert texts(svg(plot), "names")[0] == schedule(plot)[0]["name"] == "A 0 EOF "
    assert dxf(plot).query('TEXT[layer=="Names"]')[0].dxf.text.strip() == "A 0 EOF"


def test_a_paper_shows_a_proposal_and_a_model_does_not(root, manual):
    manual.act("propose", name="Larder").ok()
    manual.mutate(room("Larder", box(4, 0, 6, 3)), proposal="Larder").ok()
    for suffix in (".svg", ".dxf", ".csv"):
        manual.post("export-scene", to=f"now{suffix}", only="Level").ok()
        manual.post("export-scene", to=f"then{suffix}", only="Level", proposal="Larder").ok()
        now, then = manual.read(f"now{suffix}"), manual.read(f"then{suffix}")
        assert b"Kitchen" in now and b"Larder" not in now and b"Larder" in then
    manual.post("export-scene", to="then.glb", proposal="Larder").refused("no_live_world")
