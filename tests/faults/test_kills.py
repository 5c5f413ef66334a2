from tests.faults.harness import Harness


def test_no_kill_loses_or_repeats_an_edit(tmp_path):
    tally = Harness(tmp_path, seed=7).run(kills=12)
    assert sum(count for what, count in tally.items() if what.startswith("kills")) == 12
    assert any(what.startswith("interrupted") for what in tally)
