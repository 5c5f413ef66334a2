"""Areas as a builder counts them."""

from pytest import approx

from tests.building.support import Plot, box, change, make, room, wall

ELL = [[0, 0], [6, 0], [6, 3], [3, 3], [3, 6], [0, 6]]


def areas(plot, name):
    found = plot.measure(name)
    return found["area"], found["netArea"], found["wallArea"]


def test_the_net_area_is_inside_the_faces_and_the_wall_area_less_openings():
    plot = Plot(room("Hall", box(0, 0, 4, 3), thickness=0.2))
    assert areas(plot, "Hall") == (12, 10.64, 33)
    plot.do(make("door", "D", "Hall Wall 2"), make("window", "W", "Hall Wall 1"))
    plot.do(room("Den", box(4, 0, 7, 3), thickness=0.2))
    assert areas(plot, "Hall") == (12, 10.64, approx(33 - 1.89 - 2.25))
    assert areas(plot, "Den") == (9, 7.84, approx(28 - 1.89))
    assert areas(plot, "Level") == (21, 18.48, approx(54.97))
    assert plot.shape("Hall").label == ((2, 1.5), 10.64)


def test_an_inward_corner_and_a_free_wall_take_their_room():
    plot = Plot(room("L", ELL, thickness=0.2))
    assert areas(plot, "L") == (27, approx(5.8 * 5.8 - 9), approx(4 * 5.8 * 2.5))
    plot.do(wall("Screen", [1, 1], [2, 1], height=1))
    assert areas(plot, "L") == (27, approx(24.54), approx(58 + 2.2))
    plot.do(change("L", "Transform", x=3, ry=0.7), change("Screen", "Transform", x=3, ry=0.7))
    assert areas(plot, "L") == (27, approx(24.54), approx(60.2))


def test_a_closet_takes_its_floor_from_the_room_around_it():
    plot = Plot(room("Bedroom", box(0, 0, 6, 4)), room("Closet", box(0, 0, 2, 2)))
    assert [plot.measure(name)["area"] for name in ("Bedroom", "Closet", "Level")] == [20, 4, 24]


def test_an_outdoor_zone_is_listed_but_not_summed():
    garden = make("zone", "Garden", polygon=box(-3, -3, 7, 7), outdoor=True)
    level = Plot(room("Hall", box(0, 0, 4, 3)), garden).measure("Level")
    rows = [(row["name"], row["area"], row.get("outdoor")) for row in level["zones"]]
    assert level["area"] == 12 and rows == [("Hall", 12, None), ("Garden", 88, True)]
