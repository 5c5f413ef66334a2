import pytest

from tests.model.walk import MUTATING, Walk


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_calls_breaks_a_law(daemon, seed):
    Walk(daemon, seed).run(120)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4, 6))
def test_nor_does_one_with_a_renderer(daemon, seed):
    Walk(daemon.connect_renderer(), seed).run(120)


def test_the_walk_makes_every_call_that_can_change_something(daemon):
    assert Walk(daemon, 0).tour().called == MUTATING
