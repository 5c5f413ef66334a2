"""Fixtures: a small project, and daemons on it that end with the test."""

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

pytest.register_assert_rewrite("tests.model", "tests.support", "tests.faults")

from tests.support import Daemon, write_project  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=3000
)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever of our modules are loaded. A seeded test would
# then depend on the tests that ran before it. No setting turns that off, so a private function is
# replaced. `setattr` fails loudly if a later Hypothesis has no such function.
pytest.MonkeyPatch().setattr(providers, "_get_local_constants", Constants)


# `make test` leaves these to `make test-all`, as it does any test that is marked slow.
SLOW = (
    "page/",
    "faults/test_kills",
    "faults/test_bad_disks",
    "faults/test_git_conflicts",
    "exchange/test_all_or_nothing",
    "mcp_bridge/test_lifecycle",
    "mcp_bridge/test_long_calls",
    "mcp_bridge/test_every_tool.py::test_every_tool[typescript",
    "test_openapi",
    "test_install",
)
# It keeps these, so that it covers the page too.
QUICK = ("page/test_truth.py::test_a_deleted_file", "page/test_truth.py::test_a_change_of_mode")


def pytest_collection_modifyitems(items):
    for item in items:
        name = item.nodeid.removeprefix("tests/")
        if name.startswith(SLOW) and not name.startswith(QUICK):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def root(tmp_path):
    """A project with a house, another scene, a prefab and one asset of most types."""
    return write_project(tmp_path / "project")


@pytest.fixture
def serve(root):
    """`serve(*flags)` starts a daemon on `root`, or with `root=` on another folder."""
    daemons = []

    def start(*flags, root=root, forked=True, **options):
        daemons.append(Daemon(root, *flags, forked=forked, **options))
        return daemons[-1].start()

    yield start
    for daemon in daemons:
        daemon.stop()


@pytest.fixture
def daemon(serve):
    return serve()


@pytest.fixture
def manual(serve):
    return serve("--mode", "manual")
