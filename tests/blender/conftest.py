"""One Blender for all the tests here, which starts each with a new file."""

import pytest

from tests.blender.process import MISSING, PYTHON, Blender
from tests.projects import REQUIRE_ALL


@pytest.fixture(scope="session")
def running_blender(tmp_path_factory):
    if not PYTHON.exists():
        (pytest.fail if REQUIRE_ALL else pytest.skip)(MISSING)
    blender = Blender(tmp_path_factory.mktemp("blender"))
    yield blender
    blender.stop()


@pytest.fixture
def blender(running_blender):
    running_blender("start_over()")
    yield running_blender
    running_blender("session.disconnect()")


@pytest.fixture
def linked(blender, daemon):
    """Blender, connected to `daemon`."""
    blender("connect(project)", project=str(daemon.root))
    return blender
