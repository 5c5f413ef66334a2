// Adds ready-made entities and prefab instances.
import { Box3, Vector3 } from "three";
import type { Node } from "../../scene/tree";
import { fields, list, number, type Point } from "../../scene/values";
import { keptInView, localPoint, type Spot } from "../../space/places";
import { mutate, type Op } from "../calls";
import type { SpecParams } from "../contract";
import { nodesMade, refTo } from ".";
import { footprint, homeOf, landingIn, levelOf } from "./landing";

/** How far above the floor an origin goes, by kind or mesh. */
const HEIGHTS: Record<string, number> = {
  plane: 0.01,
  torus: 0.667,
  primitive: 0.5,
  light: 2,
  camera: 1.6,
};

async function add(op: Op, name: string): Promise<Node[] | undefined> {
  return keptInView(nodesMade((await mutate([op], `Add ${name}`))?.created));
}

function place(shape: Box3, near: Node | undefined, spot?: Spot) {
  const home = homeOf(spot ? spot.node : near);
  const point = spot?.point.clone().setY(spot.point.y - shape.min.y) ?? landingIn(home, shape);
  return { parent: home && refTo(home), transform: localPoint(home, point) };
}

export function addThing(name: string, spec: SpecParams, near?: Node, spot?: Spot) {
  // A Level stacks itself, and 2D things have a space of their own.
  if (spec.kind === "level" || spec.kind === "2d") return add({ op: "addEntity", spec }, name);
  const height = HEIGHTS[spec.mesh ?? ""] ?? HEIGHTS[spec.kind ?? ""];
  const { parent, transform } = place(footprint(1, 1, height), near, spot);
  return add({ op: "addEntity", spec, parent, traits: { Transform: transform } }, name);
}

/** A building element is placed by its points, which `spec` has about [0,0]. */
export function addElement(name: string, spec: SpecParams, near?: Node) {
  const level = levelOf(near);
  const { x, z } = localPoint(level, landingIn(level, footprint(4.5, 4.5), true));
  const shifted = (point: number[]): Point => [x + (point[0] ?? 0), z + (point[1] ?? 0)];
  const { start, end, polygon } = spec;
  const points = {
    start: start && shifted(start),
    end: end && shifted(end),
    polygon: polygon?.map(shifted),
  };
  return add(
    { op: "addEntity", spec: { ...spec, ...points }, parent: level ? refTo(level) : undefined },
    name,
  );
}

interface Prefab {
  path: string;
  name: string;
  bounds?: unknown;
}

export function addInstance(prefab: Prefab, near?: Node, spot?: Spot) {
  const { min, max } = fields(prefab.bounds);
  const corner = (at: unknown) => new Vector3(...list(at).map((it) => number(it, 0)));
  const where = place(new Box3(corner(min), corner(max)), near, spot);
  return add({ op: "instantiatePrefab", prefab: prefab.path, ...where }, prefab.name);
}
