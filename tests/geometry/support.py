"""A project held in memory, and small models to put in it."""

import io
import json
import struct

import numpy as np
from PIL import Image

from editor_backend.errors import Refusal
from editor_backend.exchange.asset_import import import_asset
from editor_backend.exchange.plan import ImportPlan
from editor_backend.exchange.records import MadeFiles
from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.index import Space, SpatialIndex
from editor_backend.geometry.models import Models
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.entity import make_entity
from editor_backend.scene.library import Asset, Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.view import View
from tests.support import entity

KINDS = {"mat": "material", "mesh": "mesh", "meta": "meta", "anim": "animation"}
CUBE_POINTS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], "<f4")
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_FACES = np.array([t for a, b, c, d in QUADS for t in ((a, b, c), (a, c, d))], "<u2")


def shape(name, mesh="cube", parent=None, size=1, **pose):
    return entity(name, parent, Transform=pose, Renderable3DPrimitive={"mesh": mesh, "size": size})


def instance(name, prefab, **pose):
    overrides = {"1": {"Transform": pose}}
    guid = f"g-{name.lower()}"
    return {"name": name, "prefab": prefab, "guid": guid, "traits": {}, "overrides": overrides}


def picture(color, kind="PNG", size=(4, 4)):
    Image.new("RGB", size, color).save(written := io.BytesIO(), kind)
    return written.getvalue()


def glb(document, binary=b""):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, len(body) + 12) + body


def json_of(content):
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


class Maker:
    """Writes glTF by hand, so that no test reads only what our own writer makes."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0}
        self.binary = b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        at = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=at, byteLength=len(data), **fields)

    def accessor(self, values, **fields):
        values = values.reshape(len(values), -1)
        codes = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
        kind = {1: "SCALAR", 16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}")
        fields |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        fields |= {"componentType": codes[values.dtype.name], "count": len(values), "type": kind}
        return self.add("accessors", bufferView=self.view(values.tobytes()), **fields)

    def boxes(self, *boxes, faces=CUBE_FACES, **fields):
        """One primitive of boxes, each given as its lowest corner and its size."""
        boxes = boxes or [((0, 0, 0), (1, 1, 1))]
        points = np.concatenate([CUBE_POINTS * size + low for low, size in boxes]).astype("<f4")
        indices = np.concatenate([faces + 8 * n for n in range(len(boxes))]).astype("<u2")
        attributes = {"POSITION": self.accessor(points)}
        attributes["TEXCOORD_0"] = self.accessor(points[:, :2].copy())
        return {"attributes": attributes, "indices": self.accessor(indices.ravel()), **fields}

    def texture(self, content, name="wood", **fields):
        kind = "image/png" if content.startswith(b"\x89") else "image/jpeg"
        image = self.add("images", name=name, mimeType=kind, bufferView=self.view(content))
        return {"index": self.add("textures", source=image, **fields)}

    def node(self, *primitives, **fields):
        if primitives:
            fields["mesh"] = self.add("meshes", primitives=list(primitives))
        return self.add("nodes", **fields)

    def document(self, *roots):
        buffers = [{"byteLength": len(self.binary)}]
        return self.json | {"scenes": [{"nodes": list(roots)}], "buffers": buffers}

    def glb(self, *roots):
        return glb(self.document(*roots), self.binary)


def boxes_model(*boxes, **fields):
    maker = Maker()
    return maker.glb(maker.node(maker.boxes(*boxes, **fields), name="Body"))


def table_model():
    """One mesh: a top of 2 by 1 m at a height of 0.75, on four legs."""
    legs = [((x, 0, z), (0.1, 0.7, 0.1)) for x in (-1, 0.9) for z in (-0.5, 0.4)]
    return boxes_model(((-1, 0.7, -0.5), (2, 0.05, 1)), *legs)


class Project:
    def __init__(self):
        self.files = {}
        self.models = Models(self)

    def read(self, path):
        if path not in self.files:
            raise Refusal("not_found", f"There is no {path}.")
        return self.files[path]

    def stamp(self, path):
        return self.files.get(path)

    def names_in(self, folder):
        inside = (path for path in self.files if path.startswith(folder + "/"))
        return sorted({path.removeprefix(folder + "/").partition("/")[0] for path in inside})

    def changed_at(self, path):
        return 0

    def json(self, path):
        return json.loads(self.files[path])

    def put(self, path, data):
        self.files[path] = json.dumps(data).encode()

    def library(self):
        prefabs, assets = {}, {}
        for path in self.files:
            kind = path.removesuffix(".json").rpartition(".")[2]
            if kind == "prefab":
                prefabs[self.json(path)["id"]] = Prefab(path, self.json(path))
            elif kind in KINDS:
                assets[self.json(path)["id"]] = Asset(path, KINDS[kind], self.json(path))
        return Library(prefabs=prefabs, assets=assets)

    def bring(self, path, content=None):
        if content is not None:
            self.files[path] = content
        imported = import_asset(path, plan := self.plan())
        self.carry_out(plan)
        return imported

    def plan(self):
        made = MadeFiles()
        for path in self.files:
            if path.endswith(".meta.json"):
                made.note(path, self.json(path))
        return ImportPlan(self.library, self, made)

    def carry_out(self, plan):
        for new, old in plan.renamed_from.items():
            self.files[new] = self.files.pop(old)
        self.files |= plan.writes

    def prefab(self, path, content=None):
        return self.bring(path, content).prefab_data["id"]

    def shapes(self, *rows):
        scene = Scene(None, [make_entity(n, n, row) for n, row in enumerate(rows, 1)])
        return Shapes(View(scene, self.library()), self.models)

    def indexed(self, *rows):
        shapes, index = self.shapes(*rows), SpatialIndex()
        index.follow(shapes, Patch())
        return [Space(shapes, index)]

    def bounds(self, *rows):
        return Bounds(self.shapes(*rows)).of_scene()
