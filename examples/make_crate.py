"""Generates the samples' textured crate: python examples/make_crate.py scenes/models/crate.glb

Then `editor-backend import` makes its prefab, mesh, material and texture files.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from editor_backend.geometry.primitives import primitive
from editor_backend.gltf.builder import Builder
from editor_backend.gltf.images import png_of
from editor_backend.mesh import Mesh

SIDE, BATTEN, PIXELS, PLANKS = 0.6, 0.07, 128, 4


def planks() -> bytes:
    y, x = np.mgrid[:PIXELS, :PIXELS] / PIXELS
    plank = np.floor(y * PLANKS)
    grain = np.sin(y * 190 + 2.2 * np.sin(2 * np.pi * (x + plank * 0.37)) + plank * 5)
    light = 0.9 + 0.07 * np.sin(plank * 2.4) + 0.05 * grain.round(1)
    light[(y * PLANKS) % 1 < 0.06] = 0.45
    return png_of(Image.fromarray((light[..., None] * (200, 152, 98)).astype(np.uint8)))


def boxes(places: list[tuple[np.ndarray, np.ndarray]]) -> Mesh:
    """One mesh of boxes, each given as its centre and size, standing on the origin."""
    cube, count = primitive("cube"), len(places)
    positions = [cube.positions * size + centre + (0, SIDE / 2, 0) for centre, size in places]
    triangles = [cube.triangles + n * len(cube.positions) for n in range(count)]
    repeated = (np.tile(values, (count, 1)) for values in (cube.normals, cube.uvs))
    return Mesh(np.concatenate(positions), np.concatenate(triangles), *repeated)


def battens() -> Mesh:
    """One along each edge. The upright ones run the whole height, and the others fit between."""
    out = (SIDE - BATTEN) / 2
    return boxes(
        [
            (np.insert((a, b), axis, 0), np.insert((BATTEN, BATTEN), axis, length))
            for axis, length in enumerate((SIDE - 2 * BATTEN, SIDE, SIDE - 2 * BATTEN))
            for a in (-out, out)
            for b in (-out, out)
        ]
    )


def crate() -> bytes:
    glb = Builder()
    image = {"name": "planks", "mimeType": "image/png", "bufferView": glb.view(planks())}
    wood = {
        "baseColorTexture": {"index": glb.add("textures", {"source": glb.add("images", image)})}
    }
    pieces = (
        ("Boards", boxes([(np.zeros(3), np.full(3, SIDE - 0.04))]), wood),
        ("Battens", battens(), {"baseColorFactor": [0.25, 0.12, 0.045, 1]}),
    )
    for name, mesh, look in pieces:
        pbr = look | {"metallicFactor": 0, "roughnessFactor": 0.85}
        material = glb.add("materials", {"name": name.lower(), "pbrMetallicRoughness": pbr})
        primitives = [glb.geometry(mesh) | {"material": material}]
        glb.add("nodes", {"name": name, "mesh": glb.add("meshes", {"primitives": primitives})})
    glb.json["scene"] = glb.add("scenes", {"nodes": [0, 1]})
    return glb.glb()


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(crate())
