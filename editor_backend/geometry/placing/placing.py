"""Adds many instances in a pattern, standing on a surface."""

import numpy as np

from editor_backend.contract import space as s
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.geometry.bounds import Box, enclose, spell_box
from editor_backend.geometry.index import Space
from editor_backend.geometry.measured_edit import MeasuredEdit, parent_or_root, ref_of
from editor_backend.geometry.placing.patterns import Dice, Placements, along_line, in_grid
from editor_backend.geometry.placing.sample import AT_ORIGIN, Sample, instance_op, sample_of
from editor_backend.geometry.placing.scattering import scattered, without_props
from editor_backend.geometry.placing.terrain import LevelPlane, Terrain
from editor_backend.geometry.surface import cross
from editor_backend.mesh import Array, unit
from editor_backend.scene.model import Scene
from editor_backend.scene.refs import locate_parent

# Bounds the memory that measuring takes: points of a hull, times instances.
_POINTS_AT_ONCE = 1_000_000


def place(spaces: list[Space], params: s.Place, prefabs: list[str]) -> MeasuredEdit:
    """`prefabs` are the GUIDs of those that `params` names."""
    shapes, view = spaces[0].shapes, spaces[0].shapes.view
    known = {guid: sample_of(shapes, instance_op(guid, AT_ORIGIN)) for guid in set(prefabs)}
    samples, parent = [known[guid] for guid in prefabs], locate_parent(view, params.parent)
    frame = view.world(parent_or_root(view, parent))
    placements, terrain = _laid_out(spaces, params, samples, LevelPlane(frame[7]))
    wanted = params.scatter.count if params.scatter else len(placements.which)

    heights, normals = terrain.at(placements.points)
    is_held = ~np.isnan(heights)
    if not is_held.any():
        raise _no_place(params)
    matrices = _matrices(placements, heights, normals if params.followSlope else None)[is_held]
    which, headings = placements.which[is_held], placements.headings[is_held]
    names = _Names(view.scene)
    ops = [
        instance_op(prefabs[at], samples[at].transform(frame, tuple(matrix), heading))
        | {"name": names.next(params.name or samples[at].name), "parent": ref_of(parent)}
        for at, matrix, heading in zip(
            which.tolist(), matrices.reshape(-1, 12).tolist(), headings.tolist(), strict=True
        )
    ]
    box = enclose(_box(sample, matrices[which == at]) for at, sample in enumerate(samples))
    fields: Json = {"count": len(ops), "bounds": spell_box(box and tuple(round(v, 4) for v in box))}
    fields |= {"first": ops[0]["name"], "last": ops[-1]["name"]}
    edit = MeasuredEdit(ops, f"Place {len(ops):,} of {params.name or samples[0].name}", fields)
    if len(ops) < wanted:
        why = "there is no room for more" if params.scatter else "the rest have no surface below"
        edit.warnings.append(f"Only {len(ops):,} of {wanted:,} were placed: {why}.")
    return edit


def _no_place(params: s.Place) -> Refusal:
    if not params.scatter:
        return Refusal("no_room", "No point of that is over the surface that they should stand on.")
    message = "That area has no clear surface for even one."
    if not params.on:
        message += coded("name_the_surface", " To stand them on what is there, name it in `on`.")
    return Refusal("no_room", message)


def _column_around(points: Array) -> Array:
    (x0, z0), (x1, z1) = points.min(0) - 1e-3, points.max(0) + 1e-3
    return np.array((x0, -np.inf, z0, x1, np.inf, z1))


def _laid_out(
    spaces: list[Space], params: s.Place, samples: list[Sample], plane: Terrain
) -> tuple[Placements, Terrain]:
    on = locate_parent(spaces[0].shapes.view, params.on)
    figures = spaces[0].shapes.figures(on) if on else []
    if params.scatter:
        column = _column_around(np.array(params.scatter.polygon, float))
        ground = without_props(figures, column)
        terrain = Terrain(ground, column) if on else plane
        keys = {figure.entity.key for figure in ground}
        return scattered(spaces, params, samples, terrain, keys), terrain
    if params.grid:
        placements = in_grid(params.grid, samples, Dice(params))
    else:
        assert params.along
        placements = along_line(params.along, samples, Dice(params))
    return placements, Terrain(figures, _column_around(placements.points)) if on else plane


def _matrices(placements: Placements, heights: Array, normals: Array | None) -> Array:
    """Three rows of four for each. With `normals`, each leans so that its Y is that."""
    zeros = np.zeros(len(heights))
    right = np.stack([np.cos(placements.headings), zeros, -np.sin(placements.headings)], 1)
    up = np.stack([zeros, zeros + 1, zeros], 1) if normals is None else normals
    front = unit(cross(right, up))
    axes = np.stack([cross(up, front), up, front], 2) * placements.scales[:, None]
    origins = np.insert(placements.points.round(6), 1, heights, axis=1)
    return np.concatenate([axes, origins[..., None]], 2)


def _box(sample: Sample, matrices: Array) -> Box | None:
    boxes, step = [], max(_POINTS_AT_ONCE // len(sample.hull), 1)
    for start in range(0, len(matrices), step):
        some = matrices[start : start + step]
        offsets = (some[..., :3].reshape(-1, 3) @ sample.hull.T).reshape(len(some), 3, -1)
        lows, highs = offsets.min(2) + some[..., 3], offsets.max(2) + some[..., 3]
        boxes.append((*lows.min(0).tolist(), *highs.max(0).tolist()))
    return enclose(boxes)


class _Names:
    """Gives each instance a numbered name that no other entity has, so that it can be named."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._numbers = scene, dict[str, int]()

    def next(self, stem: str) -> str:
        number = self._numbers.get(stem, 0) + 1
        while self._scene.by_name[f"{stem} {number}"]:
            number += 1
        self._numbers[stem] = number
        return f"{stem} {number}"
