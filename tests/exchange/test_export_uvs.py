"""A shape with no UVs of its own, such as a wall, gets those that the page draws it with."""

import numpy as np
import pytest

from editor_backend.exchange.export_meshes import faceted
from editor_backend.mesh import Mesh


@pytest.mark.parametrize(
    ("corners", "uvs"),
    [
        ([(0, 0, 0), (3, 0, 4), (0, 2, 0)], [(0, 0), (5, 0), (0, -2)]),
        ([(0, 0, 0), (-3, 0, 0), (0, 2, 0)], [(0, 0), (3, 0), (0, -2)]),
        ([(0, 0, 0), (0, 0, 2), (3, 0, 0)], [(0, 0), (0, 2), (3, 0)]),
    ],
    ids=["a slanting wall", "the back of a wall", "a floor"],
)
def test_a_texture_is_upright_and_neither_stretched_nor_mirrored(corners, uvs):
    mesh = Mesh.of_corners(np.array([corners], float))
    assert faceted(mesh, flat=True).uvs == pytest.approx(np.array(uvs))
