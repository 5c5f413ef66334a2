"""A plot as geometry sees it."""

from editor_backend.geometry.index import Space, SpatialIndex
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.model import Patch
from tests.geometry.support import Project


def spaces_of(plot):
    shapes, index = Shapes(plot.view, Project().models), SpatialIndex()
    index.follow(shapes, Patch())
    return [Space(shapes, index)]


def furniture(name, x, z, y=0, size=(1, 1, 1)):
    sizes = dict(zip(("width", "height", "depth"), size, strict=True))
    traits = {"Transform": {"x": x, "y": y, "z": z}, "Furnishing": sizes}
    return {"op": "addEntity", "name": name, "traits": traits}
