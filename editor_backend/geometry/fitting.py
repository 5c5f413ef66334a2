"""Gives meshes colliders that fit them, where the engine will find them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from editor_backend.contract import space as s
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.geometry.colliders import (
    COLLIDER,
    ROUND_SHAPES,
    body_type,
    convex_hull,
    radius_scale,
)
from editor_backend.geometry.elements import MEASURED_BY_SHAPE
from editor_backend.geometry.measured_edit import (
    MeasuredEdit,
    described,
    outermost,
    ref_of,
    rounded,
    set_trait,
)
from editor_backend.geometry.nodes import ShapeNode, box_under, sized
from editor_backend.geometry.parts import MESH, PRIMITIVE, SKINNED
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.values import as_object
from editor_backend.mesh import Mesh
from editor_backend.scene.reading.unusable import MESH_SHAPES, collider_mesh, unusable_traits
from editor_backend.scene.transforms import (
    IDENTITY,
    Vector,
    decompose,
    multiply,
    relative_to,
    scales_of,
    tidy,
    translation,
)
from editor_backend.scene.view import Target, View, identity

# A flat mesh gets a box this thick on each side, in metres.
_LEAST_HALF = 0.005
# A round shape that is stretched more than this is better served by a box.
_MOST_STRETCH = 1.25
_SIZE_FIELDS = ("shape", "mesh", "radius", "halfHeight", "halfW", "halfH", "halfD")


class Fit(NamedTuple):
    """A Collider3D's fields. It has no offset, so a `centre` off the origin needs a child."""

    fields: Json
    centre: Vector = (0, 0, 0)


def fit_collider(mesh: Mesh, shape: str = "trimesh", scale: Vector = (1, 1, 1)) -> Fit:
    """For a mesh that is drawn at a world scale. A flat one can't be convex, and gets a box."""
    if shape == "trimesh" or (shape == "convex" and convex_hull(mesh)):
        return Fit({"shape": shape})
    return _fit_box(box_under(mesh.span, IDENTITY), "box" if shape == "convex" else shape, scale)


def _trunk(box: Box) -> Box:
    """A character stands on its pivot. What reaches further to one side is an arm or a sword."""
    half = min(-box[0], -box[2], box[3], box[5])
    return (-half, box[1], -half, half, box[4], half) if half > 0 else box


def _fit_box(box: Box, shape: str, scale: Vector) -> Fit:
    low, high = np.reshape(box, (2, 3))
    x, y, z = (tidy(round(value, 5)) for value in ((low + high) / 2).tolist())
    halves = np.maximum((high - low) / 2 * scale, _LEAST_HALF)
    if shape == "box":
        sizes = dict(zip(("halfW", "halfH", "halfD"), (halves / scale).tolist(), strict=True))
    else:
        across = halves[::2].max()
        radius = {"sphere": halves.max(), "capsule": min(across, halves[1])}.get(shape, across)
        sizes = {"radius": float(radius / radius_scale(shape, scale))}
        if shape != "sphere":
            straight = halves[1] - radius if shape == "capsule" else halves[1]
            sizes["halfHeight"] = float(straight / scale[1])
    fields = {name: tidy(float(f"{value:.6g}")) for name, value in sizes.items()}
    return Fit({"shape": shape, **fields}, (x, y, z))


def fit_colliders(params: s.FitColliders, shapes: Shapes) -> MeasuredEdit:
    view = shapes.view
    if params.guids:
        roots = outermost(view, params.guids)
    else:
        roots = list(view.scene.ordered(view.scene.by_parent[""]))
    fitter = _Fitter(shapes, params.shape)
    ops = [op for target in _below(view, roots) for op in fitter.ops_for(target)]
    warnings = fitter.warnings
    if fitter.building_parts:
        warnings.append(
            f"{fitter.building_parts:,} parts of a building got none: the engine has no mesh for "
            "them. A bake has them: export the scene to a .prefab.json."
        )
    if not fitter.fitted:
        raise Refusal("invalid_op", " ".join(["Nothing there has a mesh to fit.", *warnings[:3]]))
    fields = {"fitted": fitter.fitted.total(), "shapes": dict(fitter.fitted)}
    return MeasuredEdit(ops, f"Fit colliders to {described(roots)}", fields, warnings)


def _below(view: View, roots: list[Target]) -> list[Target]:
    targets = list(roots)
    for target in targets:
        targets += view.children(target)
    return targets


class _Fitter:
    def __init__(self, shapes: Shapes, shape: str | None) -> None:
        self._shapes, self._view, self._shape = shapes, shapes.view, shape
        self.fitted, self.warnings, self.building_parts = Counter[str](), list[str](), 0
        self._names = Counter[object]()

    def ops_for(self, target: Target) -> Iterator[Json]:
        view, traits = self._view, self._view.traits(target)
        self._shapes.check_time()
        is_built = not MEASURED_BY_SHAPE.isdisjoint(traits) or "Furnishing" in traits
        if is_built and "Zone" not in traits:
            self.building_parts += 1
        body = self._moving_body(target)
        if not (fit := self._fit(target, body)):
            if "collider" in unusable_traits(traits, view.library):
                yield {"op": "removeTrait", "entity": ref_of(target), "trait": COLLIDER}
            return
        self.fitted[fit.fields["shape"]] += 1
        # The engine gives a body only its own collider and those of its direct children.
        holder, parent = body or target, view.parent(target)
        is_held = identity(holder) in (identity(target), parent and identity(parent))
        name = self._child_name(holder, target)
        child = next((one for one in view.children(holder) if self._is_made(one, name)), None)
        if is_held and not any(fit.centre):
            yield from self._refit(target, fit.fields, child)
            if child:
                yield {"op": "removeEntity", "entity": ref_of(child)}
            return
        world = multiply(view.world(target), translation(fit.centre))
        pose = rounded(decompose(relative_to(view.world(holder), world)))
        fields = fit.fields
        if fields["shape"] in MESH_SHAPES:
            fields = fields | {"mesh": as_object(traits[MESH])["mesh"]}
        if child:
            yield set_trait(child, "Transform", pose)
            yield from self._refit(child, fields, target)
        else:
            made = {"Transform": pose, COLLIDER: self._settings(target) | fields}
            yield {"op": "addEntity", "name": name, "traits": made, "parent": ref_of(holder)}
        if COLLIDER in traits:
            yield {"op": "removeTrait", "entity": ref_of(target), "trait": COLLIDER}

    def _settings(self, target: Target | None) -> Json:
        """Friction and the like, which a collider keeps when it moves to another entity."""
        values = as_object(self._view.traits(target).get(COLLIDER)) if target else {}
        return {name: value for name, value in values.items() if name not in _SIZE_FIELDS}

    def _refit(self, target: Target, fields: Json, replaced: Target | None) -> Iterator[Json]:
        now = as_object(self._view.traits(target).get(COLLIDER))
        wanted = self._settings(replaced) | ({"mesh": ""} if now.get("mesh") else {}) | fields
        if any(now.get(name) != value for name, value in wanted.items()):
            yield set_trait(target, COLLIDER, wanted)

    def _child_name(self, holder: Target, target: Target) -> str:
        self._names[key := (identity(holder), target.name)] += 1
        number = f" {self._names[key]}" if self._names[key] > 1 else ""
        return f"{target.name} Collider{number}"

    def _is_made(self, target: Target, name: str) -> bool:
        """Whether it is the child that an earlier fit made."""
        if target.name != name:
            return False
        traits = self._view.traits(target)
        return COLLIDER in traits and traits.keys().isdisjoint((MESH, PRIMITIVE, SKINNED))

    def _moving_body(self, target: Target) -> Target | None:
        for one in self._view.lineage(target):
            if kind := body_type(self._view.traits(one)):
                return None if kind == "static" else one
        return None

    def _fit(self, target: Target, body: Target | None) -> Fit | None:
        view = self._view
        node = ShapeNode(target.name, view.traits(target), None, view.world(target), True)
        self._shapes.reader.fill(node, (view.traits(child) for child in _children(view, target)))
        parts, scale = node.parts + node.invisible, scales_of(node.matrix)
        if node.fault:
            self.warnings.append(f"{target.title}: " + node.fault)
        box = enclose(box_under(part.mesh.span, sized(IDENTITY, part.scale)) for part in parts)
        if not box or not min(scale) > 0:
            return None
        shape = self._shape
        if collider_mesh({MESH: node.traits.get(MESH)}) and len(parts) == 1:
            is_dynamic = body is not None and body_type(view.traits(body)) == "dynamic"
            if shape == "trimesh" and is_dynamic:
                raise Refusal(
                    "invalid_op",
                    f"{target.title} is part of a dynamic body, and a trimesh has no inside to "
                    "give it weight. Use convex.",
                )
            return fit_collider(
                parts[0].mesh, shape or ("convex" if is_dynamic else "trimesh"), scale
            )
        if shape is None or shape in MESH_SHAPES:
            shape = self._natural_shape(node, scale)
        return _fit_box(_trunk(box) if SKINNED in node.traits else box, shape, scale)

    def _natural_shape(self, node: ShapeNode, scale: Vector) -> str:
        """For what has no mesh file, which a convex or trimesh collider needs."""
        if PRIMITIVE not in node.traits:
            return "capsule"
        name: str = self._shapes.reader.value(node, PRIMITIVE, "mesh")
        across = scale if name == "sphere" else scale[::2]
        return name if name in ROUND_SHAPES and max(across) < _MOST_STRETCH * min(across) else "box"


def _children(view: View, target: Target) -> Iterator[Target]:
    """They are looked up only if they are asked for."""
    yield from view.children(target)
