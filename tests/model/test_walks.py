import pytest

from tests.model.walk import MUTATING, Walk, daemon_to_walk_on


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "performer"), [(0, "daemon"), (1, "daemon"), (2, "renderer"), (3, "renderer")]
)
def test_no_sequence_of_calls_breaks_a_law(tmp_path, seed, performer):
    with daemon_to_walk_on(tmp_path, renderer=performer == "renderer") as daemon:
        Walk(daemon, seed).run(120)


@pytest.mark.slow
def test_the_walk_makes_every_call_that_can_change_something(tmp_path):
    with daemon_to_walk_on(tmp_path) as daemon:
        assert Walk(daemon, 0).tour().called == MUTATING
