import pytest

from tests.model.walk import Walk


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_calls_breaks_a_law(daemon, seed):
    Walk(daemon, seed).run(150)
