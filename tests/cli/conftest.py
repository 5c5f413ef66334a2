import pytest
from click.testing import CliRunner

from editor_backend.cli import main
from editor_backend.client import connect
from tests.projects import small_project


@pytest.fixture
def root(tmp_path, monkeypatch):
    with small_project(tmp_path / "my project") as root:
        monkeypatch.chdir(root)
        yield root


@pytest.fixture
def editor(root, daemon):
    with connect(root, actor="robot") as client:
        yield client


@pytest.fixture
def run():
    """Runs a command and checks its exit code. A traceback fails the test."""

    def run(*arguments, exits=0, **options):
        result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, **options)
        assert result.exit_code == exits, result.output
        return result

    return run
