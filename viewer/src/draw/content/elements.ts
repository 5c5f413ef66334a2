// Building elements, from the meshes that the daemon sends with their rows.
import { type BufferGeometry, type Material, Matrix4, MeshStandardMaterial } from "three";
import type { Placement } from "../../scene/layout";
import { partGeometry } from "../../scene/part-geometry";
import type { Part, Shape } from "../../scene/shape";
import type { Point } from "../../scene/values";
import type { Uses } from "../art/uses";
import { PALETTE } from "../palette";
import type { Pen } from "./pen";

/** Keeps a zone from flickering against the floor under it. */
const ZONE_LIFT = new Matrix4().makeTranslation(0, 0.01, 0);
/** The tops of the walls below a slab lie in its own top. */
const IN_FRONT = { polygonOffset: true, polygonOffsetFactor: -1, polygonOffsetUnits: -1 };

const geometries = new WeakMap<Part, BufferGeometry>();
const finishes = new Map<string, Material>();
const slabMaterials = new WeakMap<Material, Material>();
const matrix = new Matrix4();

export function drawElement(
  pen: Pen,
  uses: Uses,
  placed: Placement,
  shape: Shape,
  { plan, areas }: { plan: boolean; areas: boolean },
) {
  if (shape.fault && shape.parts.length === 0) pen.placeholder(placed, shape.fault);
  for (const part of shape.parts) {
    const { role, color } = part;
    if (!areas && (role === "zone" || role === "site")) continue;
    if (role === "zone") {
      matrix.multiplyMatrices(placed.matrix, ZONE_LIFT);
      pen.fill(placed, pen.flats, cornersOf(part), matrix, color, plan ? 0.18 : 0.4);
      pen.outline(shape.outline ?? [], matrix, color, 1);
    } else if (role === "site") {
      if (!plan) pen.fill(placed, pen.ground, cornersOf(part), placed.matrix, PALETTE.ground, 0.6);
      pen.outline(shape.outline ?? [], placed.matrix, PALETTE.outline, 0.4);
    } else if (!(plan && role === "leaf")) {
      const own = part.material ? uses.take(placed, "material", part.material).value : undefined;
      const material = own ?? finishOf(part.opacity);
      const shown = role === "slab" ? inFront(material) : material;
      pen.solid(placed, geometryOf(part), placed.matrix, shown, own ? undefined : color, role);
    }
  }
}

function finishOf(opacity: number): Material {
  const key = opacity.toFixed(2);
  const clear = { opacity, transparent: true, depthWrite: false, roughness: 0.1 };
  const finish =
    finishes.get(key) ?? new MeshStandardMaterial(opacity < 1 ? clear : { roughness: 0.8 });
  finishes.set(key, finish);
  return finish;
}

function inFront(material: Material): Material {
  const moved = slabMaterials.get(material) ?? Object.assign(material.clone(), IN_FRONT);
  slabMaterials.set(material, moved);
  return moved;
}

function cornersOf({ positions, indices }: Part): Point[] {
  return indices.map((index) => [positions[index * 3] ?? 0, positions[index * 3 + 2] ?? 0]);
}

function geometryOf(part: Part): BufferGeometry {
  const geometry = geometries.get(part) ?? partGeometry(part);
  geometry.userData.freeWhenUnused = true;
  geometries.set(part, geometry);
  return geometry;
}
