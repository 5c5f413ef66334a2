import pytest

from tests.references.project import write_rigs


@pytest.fixture
def root(tmp_path):
    return write_rigs(tmp_path / "project")
