from tests.geometry.conftest import project

__all__ = ["project"]
