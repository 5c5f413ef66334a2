// A scanned plan, lying on its Level with its top left corner at the entity's origin.
import { Matrix4, MeshBasicMaterial, type Texture } from "three";
import type { Placement } from "../../scene/layout";
import { clamp, type Fields, isPoint, number } from "../../scene/values";
import type { Uses } from "../art/uses";
import { PLANE } from "../shapes";
import type { Pen } from "./pen";

/** The role by which rays know to pass through it. */
export const UNDERLAY = "underlay";
/** Lays the plane down, so that its image's right is +X and its bottom +Z, just over the floor. */
const LYING = new Matrix4().makeRotationX(-Math.PI / 2).setPosition(0.5, 0.004, 0.5);

const materials = new WeakMap<Texture, Map<number, MeshBasicMaterial>>();

export function drawUnderlay(pen: Pen, uses: Uses, placed: Placement, values: Fields): void {
  const { start, end, length, image, opacity } = values;
  const pixels = isPoint(start) && isPoint(end) && Math.hypot(end[0] - start[0], end[1] - start[1]);
  if (!pixels || number(length, 0) <= 0) {
    pen.placeholder(placed, "It needs a start and an end that differ, and a length.");
    return;
  }
  const { value: texture, problem } = uses.take(placed, "upright", image);
  if (!texture) {
    pen.placeholder(placed, problem);
    return;
  }
  const metres = number(length, 0) / pixels;
  const matrix = new Matrix4()
    .makeScale(texture.width * metres, 1, texture.height * metres)
    .multiply(LYING)
    .premultiply(placed.matrix);
  const material = materialOf(texture, clamp(number(opacity, 0.6), 0, 1));
  pen.solid(placed, PLANE, matrix, material, undefined, UNDERLAY);
}

function materialOf(map: Texture, opacity: number): MeshBasicMaterial {
  const known = materials.get(map) ?? new Map<number, MeshBasicMaterial>();
  const seeThrough = { opacity, transparent: true, depthWrite: false, toneMapped: false };
  const overFloors = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -2 };
  const material =
    known.get(opacity) ?? new MeshBasicMaterial({ map, ...seeThrough, ...overFloors });
  materials.set(map, known.set(opacity, material));
  return material;
}
