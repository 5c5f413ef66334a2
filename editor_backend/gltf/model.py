"""A model that has been read: the mesh and the material of each piece."""

from collections.abc import Callable, Iterator

import numpy as np

from editor_backend.gltf.document import Gltf, Json, interpreting
from editor_backend.gltf.limits import MAX_PIECES, MAX_TRIANGLES, too_large
from editor_backend.gltf.materials import Materials
from editor_backend.gltf.nodes import FAN, STRIP, Piece, morph_weights, nodes_of, placements
from editor_backend.mesh import Array, Mesh


class Model:
    """Reads and checks a whole model. `read` gives the other files that it refers to."""

    def __init__(self, path: str, content: bytes, read: Callable[[str], bytes]) -> None:
        self.path = path
        self._meshes: dict[int, Mesh] = {}
        self._vertices: dict[int, Array] = {}
        self._skinning: dict[int, tuple[Array, Array]] = {}
        self._posed: dict[Piece, list[Mesh]] = {}
        with interpreting(path):
            self.gltf = Gltf(path, content, read)
            self.nodes = nodes_of(self.gltf)
            self.pieces = [piece for node in self.nodes for piece in node.pieces]
            self._by_name = {piece.name: piece for piece in reversed(self.pieces)}
            self.is_skinned = any("skin" in piece.node.json for piece in self.pieces)
            self.placements: dict[Piece, list[Array]] = {}
            self.triangles = drawn = 0
            for piece in self.pieces:
                places = self.placements[piece] = placements(self.gltf, piece.node)
                if (drawn := drawn + len(places)) > MAX_PIECES:
                    raise too_large(path, f"has over {MAX_PIECES:,} pieces")
                self.triangles += self._count(piece.primitive) * len(places)
                if self.triangles > MAX_TRIANGLES:
                    raise too_large(path, f"has over {MAX_TRIANGLES:,} triangles")
            materials = Materials(self.gltf)
            self.materials = {piece: materials.of(piece.primitive) for piece in self.pieces}
            for piece in self.pieces:
                if id(piece.primitive) not in self._meshes:
                    self._meshes[id(piece.primitive)] = self._decode(piece.primitive)

    def piece(self, name: str) -> Piece | None:
        """As in the engine, any name finds a model's only piece."""
        return self._by_name.get(name) or (self.pieces[0] if len(self.pieces) == 1 else None)

    def mesh(self, piece: Piece) -> Mesh:
        """Its raw vertices, with no node's transform."""
        return self._meshes[id(piece.primitive)]

    def vertices(self, piece: Piece) -> Array:
        """For each vertex of `mesh(piece)`, its row in the file's accessors."""
        return self._vertices[id(piece.primitive)]

    def skinning(self, piece: Piece) -> tuple[Array, Array] | None:
        """If it is skinned, each vertex's four joints, and their weights, which add up to 1."""
        return self._skinning.get(id(piece.primitive)) if "skin" in piece.node.json else None

    def weights(self, piece: Piece) -> list[float]:
        """The weights of its morph targets before any animation plays."""
        return morph_weights(self.gltf, piece.node.json)

    def posed(self, piece: Piece) -> list[Mesh]:
        """Its meshes in the model's space, as a viewer shows them before any animation plays."""
        if piece not in self._posed:
            with interpreting(self.path):
                mesh = self._morphed(piece)
                self._posed[piece] = [mesh.moved(matrix) for matrix in self._matrices(piece)]
        return self._posed[piece]

    def _morphed(self, piece: Piece) -> Mesh:
        mesh = self.mesh(piece)
        shift = morph_shift(self.gltf, piece.primitive, self.weights(piece), "POSITION")
        if shift is None:
            return mesh
        positions = mesh.positions + shift[self.vertices(piece)]
        return Mesh(positions, mesh.triangles, mesh.normals, mesh.uvs, mesh.colors)

    def _count(self, primitive: Json) -> int:
        accessor = primitive.get("indices", primitive["attributes"]["POSITION"])
        count: int = self.gltf.item("accessors", accessor)["count"]
        return max(count - 2, 0) if primitive.get("mode") in (STRIP, FAN) else count // 3

    def _decode(self, primitive: Json) -> Mesh:
        gltf, attributes = self.gltf, primitive["attributes"]
        unpacked = gltf.unpack_draco(primitive)
        arrays = {name: gltf.values(at, unpacked.get(name)) for name, at in attributes.items()}
        if "indices" in unpacked:
            triangles = unpacked["indices"].reshape(-1, 3)
        elif "indices" in primitive:
            triangles = _triangles(gltf.raw(primitive["indices"])[:, 0], primitive)
        else:
            triangles = _triangles(np.arange(len(arrays["POSITION"])), primitive)

        # Vertices that no triangle uses would swell the bounds.
        used, renumbered = np.unique(triangles.astype(np.int64), return_inverse=True)
        self._vertices[id(primitive)] = used

        def column(name: str, *widths: int) -> Array | None:
            values = arrays[name][used].astype(np.float32) if name in arrays else None
            if values is not None and values.shape[1] not in widths:
                raise ValueError(f"{name} has the wrong type")
            return values

        positions = column("POSITION", 3)
        if positions is None or not np.isfinite(positions).all():
            raise ValueError("a vertex isn't a number")
        joints, weights = column("JOINTS_0", 4), column("WEIGHTS_0", 4)
        if joints is not None and weights is not None:
            totals = weights.sum(1, keepdims=True)
            shares = np.where(totals > 0, weights / totals, (1, 0, 0, 0))
            self._skinning[id(primitive)] = np.where(shares > 0, joints, 0).astype(int), shares
        rest = column("NORMAL", 3), column("TEXCOORD_0", 2), column("COLOR_0", 3, 4)
        return Mesh(positions, renumbered.reshape(-1, 3).astype(np.int32), *rest)

    def _matrices(self, piece: Piece) -> Iterator[Array]:
        """One matrix for the whole mesh, or one for each vertex."""
        if not (skinning := self.skinning(piece)):
            yield from self.placements[piece]
            return
        skin = self.gltf.item("skins", piece.node.json["skin"])
        worlds = {node.index: node.world for node in self.nodes}
        bones = np.array([worlds.get(joint, np.eye(4)) for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            binds = self.gltf.values(skin["inverseBindMatrices"])[: len(bones)]
            bones = bones @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
        if not np.isfinite(bones).all():
            raise ValueError("a skin's matrices aren't numbers")
        joints, shares = skinning
        yield np.einsum("vj,vjab->vab", shares, bones[joints])


def morph_shift(gltf: Gltf, primitive: Json, weights: list[float], attribute: str) -> Array | None:
    """What the morph targets add to an attribute at these weights, or None if nothing."""
    shifts = [
        float(weight) * gltf.values(target[attribute])
        for weight, target in zip(weights, primitive.get("targets", ()), strict=False)
        if weight and attribute in target
    ]
    if not all(np.isfinite(shift).all() for shift in shifts):
        raise ValueError("a morph target holds something that isn't a number")
    return np.sum(shifts, axis=0) if shifts else None


def _triangles(indices: Array, primitive: Json) -> Array:
    steps = np.arange(max(len(indices) - 2, 0))
    if primitive.get("mode") == STRIP:
        return indices[np.stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2], -1)]
    if primitive.get("mode") == FAN:
        return indices[np.stack([np.zeros_like(steps), steps + 1, steps + 2], -1)]
    return indices[: len(indices) // 3 * 3].reshape(-1, 3)
