"""Scatters things over an area: apart from each other, and clear of what stands there."""

import math
from collections.abc import Container, Iterator

import numpy as np
import shapely

from editor_backend.contract import space as s
from editor_backend.errors import Refusal, coded
from editor_backend.geometry.assembly import Figure
from editor_backend.geometry.bounds import enclose
from editor_backend.geometry.footprints import footprint
from editor_backend.geometry.index import Space
from editor_backend.geometry.placing.patterns import Dice, Placements
from editor_backend.geometry.placing.sample import Sample
from editor_backend.geometry.placing.terrain import Terrain
from editor_backend.mesh import Array

_ROUNDS = 40
_LEAST_POINTS = 256
# What is no higher than this above the ground is part of it.
_FLUSH = 0.02
# Up to this size, an entity's box will do for its footprint.
_SMALL = 3
_STANDS_WITHIN = 0.15
_AROUND = [(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)]


def without_props(figures: list[Figure], within: Array) -> list[Figure]:
    """The ground among them. A tree that is a child of the lawn that it stands on is not ground."""
    boxed = [(figure, box) for figure in figures if (box := enclose(figure.boxes()))]
    boxes = np.array([box for _, box in boxed]).reshape(-1, 6)
    width, height, depth = (boxes[:, 3:] - boxes[:, :3]).T
    is_flat = height < np.minimum(width, depth) / 2
    flats = Terrain(
        [figure for (figure, _), flat in zip(boxed, is_flat, strict=True) if flat], within
    )
    ground, _ = flats.at((boxes[:, :3] + boxes[:, 3:])[:, ::2] / 2)
    stands = (boxes[:, 1] < ground + _STANDS_WITHIN) & (boxes[:, 1] + height / 2 > ground)
    is_ground = is_flat | ~stands
    return [figure for (figure, _), kept in zip(boxed, is_ground, strict=True) if kept]


class _Obstacles:
    """What stands in a box, apart from the ground."""

    def __init__(self, spaces: list[Space], box: Array, ground: Container[int]) -> None:
        areas, heights = list[shapely.Geometry](), list[tuple[float, ...]]()
        for space in spaces:
            for key, (x0, y0, z0, x1, y1, z1) in space.index.boxes_meeting(tuple(box)).items():
                if space is spaces[0] and key in ground:
                    continue
                if max(x1 - x0, z1 - z0) < _SMALL:
                    areas.append(shapely.box(x0, z0, x1, z1))
                    heights.append((y0, y1))
                    continue
                space.shapes.check_time()
                for body in space.figure(key).bodies():
                    areas.append(footprint(body, box[1], box[4]))
                    heights.append(body.box()[1::3])
        self._tree, self._heights = shapely.STRtree(areas), np.array(heights).reshape(-1, 2)

    def block(self, points: Array, radii: Array, bottoms: Array, tops: Array) -> Array:
        """Whether each upright cylinder meets one."""
        near, met = self._tree.query(shapely.points(points), "dwithin", radii)
        is_level = (self._heights[met, 1] > bottoms[near]) & (self._heights[met, 0] < tops[near])
        return np.isin(np.arange(len(points)), near[is_level])


class _Discs:
    """The discs that are placed so far, by the cell that their centre is in."""

    def __init__(self, largest_radius: float) -> None:
        self._cell = max(2 * largest_radius, 1e-3)
        self._discs: dict[tuple[int, int], list[tuple[float, float, float]]] = {}

    def try_add(self, x: float, z: float, radius: float) -> bool:
        """Adds the disc unless it overlaps another, and says whether it did."""
        column, row = int(x // self._cell), int(z // self._cell)
        for right, down in _AROUND:
            for other_x, other_z, other in self._discs.get((column + right, row + down), ()):
                if math.hypot(x - other_x, z - other_z) < radius + other:
                    return False
        self._discs.setdefault((column, row), []).append((x, z, radius))
        return True


def _random_points(polygon: list[list[float]], dice: Dice, count: int) -> Iterator[Array]:
    """Rounds of points, evenly spread over a polygon."""
    area = shapely.Polygon(polygon)
    if not area.is_valid or not area.area:
        message = coded("not_an_area", "scatter.polygon has no area, or crosses itself.")
        raise Refusal("invalid_request", message)
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    a, b, c = shapely.get_coordinates(triangles).reshape(-1, 4, 2).transpose(1, 0, 2)[:3]
    shares = shapely.area(triangles).cumsum() / area.area
    for _ in range(_ROUNDS):
        pick, u, v = dice.shares(3, count, 1)
        at = np.searchsorted(shares, pick[:, 0]).clip(max=len(shares) - 1)
        u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
        yield (a[at] + u * (b - a)[at] + v * (c - a)[at]).round(3)


def scattered(
    spaces: list[Space],
    params: s.Place,
    samples: list[Sample],
    terrain: Terrain,
    ground: Container[int],
) -> Placements:
    """`ground` has the keys of the entities that make the terrain. Fewer than asked may fit."""
    scatter, dice, largest = params.scatter, Dice(params), (params.randomSize or [1])[-1]
    assert scatter
    reaches = np.array([sample.reach for sample in samples])
    tops = np.array([max(sample.high[1], 2 * _FLUSH) for sample in samples])
    margin, (low, high) = reaches.max() * largest, terrain.heights
    (x0, z0), (x1, z1) = np.min(scatter.polygon, 0) - margin, np.max(scatter.polygon, 0) + margin
    box = np.array((x0, low + _FLUSH, z0, x1, high + tops.max() * largest, z1))
    obstacles = _Obstacles(spaces, box, ground)
    placed = _Discs(margin if scatter.spacing is None else scatter.spacing / 2)

    rounds, missing = [], scatter.count
    for points in _random_points(scatter.polygon, dice, count := max(scatter.count, _LEAST_POINTS)):
        spaces[0].shapes.check_time()
        which, headings, scales = dice.choices(count), dice.turns(count), dice.scales(count)
        heights, radii = terrain.at(points)[0], reaches[which] * scales[:, 0]
        blocked = obstacles.block(
            points, radii, heights + _FLUSH, heights + tops[which] * scales[:, 1]
        )
        apart = radii if scatter.spacing is None else np.full(count, scatter.spacing / 2)
        discs, kept = np.column_stack([points, apart]).tolist(), list[int]()
        for at in np.flatnonzero(~blocked & ~np.isnan(heights)).tolist():
            if len(kept) < missing and (scatter.spacing == 0 or placed.try_add(*discs[at])):
                kept.append(at)
        rounds.append([values[kept] for values in (which, points, headings, scales)])
        if not (missing := missing - len(kept)):
            break
    return Placements(*map(np.concatenate, zip(*rounds, strict=True)))
