import pytest

from tests.geometry.support import Project


@pytest.fixture
def project():
    return Project()
