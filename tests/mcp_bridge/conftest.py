import pytest

from tests.projects import small_project


@pytest.fixture
def root(tmp_path):
    with small_project(tmp_path / "my project") as root:
        yield root
