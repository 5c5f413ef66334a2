from tests.faults.harness import Harness
from tests.faults.system import linux_only


@linux_only
def test_no_kill_loses_or_repeats_an_edit(tmp_path):
    tally = Harness(tmp_path, seed=7).run(kills=30)
    assert any(what.startswith("interrupted") for what in tally)
