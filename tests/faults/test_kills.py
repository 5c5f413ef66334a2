import pytest

from tests.faults.harness import Harness
from tests.faults.system import linux_only


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize("renderer", [False, True], ids=["daemon", "renderer"])
def test_no_kill_loses_or_repeats_an_edit(tmp_path, renderer):
    tally = Harness(tmp_path, seed=7, renderer=renderer).run(kills=20)
    assert any(what.startswith("interrupted") for what in tally)
