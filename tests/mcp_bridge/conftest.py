import pytest

from tests.projects import small_project


@pytest.fixture
def root(tmp_path):
    with small_project(tmp_path / "my project") as root:
        yield root


@pytest.fixture
def url(daemon):
    """An agent that connects here starts no process, so its test is much quicker."""
    return f"{daemon.url}/mcp"
