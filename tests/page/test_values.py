"""What a person types into a field: it is understood, asked about or explained."""

import math

import pytest
from playwright.sync_api import expect

from editor_backend.scene.schema.traits import TRAITS
from tests.support import entity, eventually

pytestmark = pytest.mark.unpainted

EVERYTHING = {
    "Renderable3DPrimitive": {},
    "Wall": {"start": [0, 0], "end": [4, 0], "height": 2},
    "Light": {},
    "Camera": {},
    "Animator": {"clips": '[{"name":"Spin","clip":"a-spin"}]'},
}


@pytest.fixture
def thing(start):
    daemon, tab = start(entity("Thing", **EVERYTHING))
    tab.select("Thing")
    return daemon, tab


def test_what_people_type_is_understood(thing):
    daemon, tab = thing
    for trait, label, text, field, stored in [
        ("Transform", "Position X", "2.5m", "x", 2.5),
        ("Transform", "Position X", "1,5", "x", 1.5),
        ("Transform", "Position X", "-30 cm", "x", -0.3),
        ("Transform", "Position X", "1,234.5", "x", 1234.5),
        ("Transform", "Rotation Y", "90°", "ry", pytest.approx(1.5707963)),
        ("Transform", "Scale Z", "50%", "sz", 0.5),
        ("Light", "Color", "#f00", "color", 0xFF0000),
        ("Light", "Color", "Sky blue", "color", 0x87CEEB),
        ("Wall", "Height", "", "height", None),
    ]:
        box = tab.page.get_by_role("region", name=trait).get_by_role(
            "textbox", name=label, exact=True
        )
        box.fill(text)
        with tab.page.expect_response("**/api/scene-mutate"):
            box.press("Enter")
        assert daemon.rows()["Thing"]["traits"][trait].get(field) == stored, text

    tab.enter("Position Y", "1,000")
    expect(tab.page.get_by_role("alert")).to_contain_text("Which do you mean")
    assert "y" not in daemon.transform("Thing")
    tab.button("1000").click()
    eventually(lambda: daemon.transform("Thing").get("y") == 1000)

    tab.field("Position Z").fill("2.5m")
    tab.press("Control+s")
    eventually(lambda: daemon.stored()["entities"][0]["traits"]["Transform"].get("z") == 2.5)


def test_a_wrong_value_gets_words_and_is_not_stored(thing):
    daemon, tab = thing
    for label, text, words in [
        ("Size", "-2", "It must be"),
        ("Name", " ", "It needs a name"),
        ("Position X", "1e300", "It must be at most"),
        ("Position X", "abc", "isn't a number"),
        ("Position X", "3 kg", "isn't a unit"),
        ("Thickness", "-1", "It must be more than 0"),
        ("Intensity", "-5", "It must be at least 0"),
        ("Fov", "-400", "It must be"),
        ("Clear color", "reddish", "isn't a colour"),
    ]:
        tab.enter(label, text)
        expect(tab.page.get_by_role("alert")).to_contain_text(words)
        tab.press("Escape")
        expect(tab.page.get_by_role("alert")).to_have_count(0)
    tab.enter("Start X", "")
    expect(tab.page.get_by_role("alert")).to_have_text("It has no default, so it needs a number.")
    tab.press("Escape")
    clips = tab.page.get_by_role("combobox", name="Clip", exact=True).get_by_role("option")
    expect(clips).to_have_text(["None", "Spin"])

    tab.field("Size").fill("big")
    tab.press("Control+s")
    expect(tab.text("Correct Size first")).to_be_visible()
    expect(tab.page.get_by_text("Saved", exact=True)).to_have_count(0)
    assert not daemon.state()["undo"]["canUndo"]


def test_numbers_fit_their_inputs_and_a_polygon_is_a_list_of_corners(start):
    pose = {"x": -3.6634, "y": -123.4567, "z": -12.3456}
    daemon, tab = start(entity("Room", Transform=pose, Zone={"polygon": [[0, 0], [4, 0], [4, 3]]}))
    tab.page.set_viewport_size({"width": 1280, "height": 800})
    tab.select("Room")
    for axis, shown in zip("XYZ", ["-3.663", "-123.46", "-12.346"], strict=True):
        expect(tab.field(f"Position {axis}")).to_have_value(shown)
        assert tab.field(f"Position {axis}").evaluate("it => it.scrollWidth <= it.clientWidth")

    tab.button("Add after Polygon 3").click()
    tab.enter("Polygon 4 X", "0")
    corners = [[0, 0], [4, 0], [4, 3], [0, 1.5]]
    eventually(lambda: daemon.rows()["Room"]["traits"]["Zone"]["polygon"] == corners)


def test_a_room_shows_its_area(daemon, tab):
    tab.select("Kitchen")
    expect(tab.text("12 m²").first).to_be_visible()
    tab.enter("Scale X", "2")
    expect(tab.text("24 m²").first).to_be_visible()
    fits = "it => it.scrollHeight <= it.clientHeight && it.scrollWidth <= it.clientWidth"
    assert tab.page.locator(".measures").evaluate(fits)


def test_an_engine_trait_gets_its_fields_from_the_schema(start):
    daemon, tab = start(entity("Hinge", RigidBody3D={}), entity("Gate"))
    tab.select("Hinge")
    expect(tab.field("Linear damping")).to_have_value("0")
    expect(tab.field("Vx")).to_have_count(0)
    tab.page.get_by_role("combobox", name="Body type").select_option("static")
    tab.choose("Add trait", "Joint3D")
    tab.choose("Entity B", "Gate")
    expect(tab.button("Entity B")).to_have_text("Gate")
    traits = daemon.rows()["Hinge"]["traits"]
    assert (traits["RigidBody3D"]["bodyType"], traits["Joint3D"]["entityB"]) == ("static", "g-gate")


# Empties each text field of a trait in turn, as typing and then leaving it would.
EMPTY_ALL = """async (section) => {
  const labels = [...section.querySelectorAll("input[data-draft]")].map((it) => it.ariaLabel);
  for (const label of labels) {
    const input = section.querySelector(`input[aria-label="${label}"]`);
    if (!input) continue;
    input.value = "";
    for (const type of ["input", "blur"]) input.dispatchEvent(new Event(type));
    await new Promise((rendered) => setTimeout(rendered));
  }
}"""


# These are texts, but have no text field in their trait's section.
UNTYPED = {"EntityAttributes.name", "EntityAttributes.guid", "Animator.clip", "Animator.clips"}


def unusual(field):
    """A value other than its default, if it is a field that is typed in and has a default."""
    default = field.get("default")
    if field.get("runtime") or field.get("choices") or field.get("asset"):
        return None
    if field["type"] in ("number", "integer"):
        step = 1 if field["type"] == "integer" else 1 / 64
        base = field.get("min", 1) if default is None else default
        return base + step if base + step <= field.get("max", math.inf) else base - step
    return {"color": 0x123456, "string": "text"}.get(field["type"])


def test_every_emptied_field_of_every_trait_returns_to_its_default(start):
    entities, typed = [], {}
    for name, trait in TRAITS.items():
        described = trait.describe()
        values = {key: unusual(field) for key, field in described["fields"].items()}
        values = {k: v for k, v in values.items() if v is not None and f"{name}.{k}" not in UNTYPED}
        if values and name != "PrefabInstance":
            typed[name] = values.keys()
            example = {} if name == "EntityAttributes" else described["example"]
            entities.append(entity(f"A{name}", **{name: example | values}))
    daemon, tab = start(*entities)

    for name in typed:
        daemon.act("set-selection", guid=f"g-a{name.lower()}", source="human").ok()
        expect(tab.field("Name").first).to_have_value(f"A{name}")
        tab.page.get_by_role("region", name=name, exact=True).evaluate(EMPTY_ALL)
    tab.press("Control+s")
    expect(tab.page.get_by_text("Saved", exact=True)).to_be_visible(timeout=120_000)
    rows = daemon.rows()
    left = {f"{n}.{k}" for n in typed for k in typed[n] & rows[f"A{n}"]["traits"][n].keys()}
    assert sum(map(len, typed.values())) > 300
    assert left == {"Furnishing.width", "Furnishing.height", "Furnishing.depth", "Underlay.length"}

    daemon.act("set-selection", guid="g-afurnishing", source="human").ok()
    expect(tab.field("Name")).to_have_value("AFurnishing")
    tab.enter("Width", "")
    expect(tab.page.get_by_role("alert")).to_contain_text("Width has no default, so it needs a")
