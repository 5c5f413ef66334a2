// Where a ray meets what is drawn.
import { type Intersection, Matrix3, Mesh, type Ray, Raycaster, Vector3 } from "three";
import type { Placement } from "../../scene/layout";
import { isGhost } from "../../scene/review";
import type { Node } from "../../scene/tree";
import type { Pen } from "./pen";
import { UNDERLAY } from "./underlay";

export interface Hit {
  node: Node;
  point: Vector3;
  /** In the world, on the side that the ray comes from. */
  normal: Vector3;
  distance: number;
}

const probe = new Mesh();
const raycaster = new Raycaster();

/** Nearest first. `among` narrows the solids to try. */
export function solidHits(pen: Pen, ray: Ray, among?: Iterable<Placement>): Hit[] {
  const hits: Hit[] = [];
  raycaster.ray.copy(ray);
  for (const placed of among ?? pen.solids.byOwner.keys()) {
    if (isGhost(placed.node) || !ray.intersectsBox(placed.ownBounds)) continue;
    for (const { batch, slot, role } of pen.solids.byOwner.get(placed) ?? []) {
      if (role === UNDERLAY) continue;
      probe.geometry = batch.mesh.geometry;
      probe.material = batch.mesh.material;
      batch.matrixAt(slot, probe.matrixWorld);
      for (const met of raycaster.intersectObject(probe)) hits.push(hitFrom(met, placed.node, ray));
    }
  }
  return hits.sort(byDistance);
}

export function flatHits(pen: Pen, ray: Ray): Hit[] {
  raycaster.ray.copy(ray);
  return raycaster.intersectObject(pen.flatMesh).flatMap((met) => {
    const vertex = met.face?.a ?? -1;
    const node = pen.flats.owners[vertex];
    // Of flat shapes in one plane, the last drawn is on top.
    return node ? { ...hitFrom(met, node, ray), distance: met.distance - vertex * 1e-8 } : [];
  });
}

export function spriteHits(pen: Pen, ray: Ray): Hit[] {
  raycaster.ray.copy(ray);
  return [...pen.sprites.meshes].flatMap(([{ node, ownBounds }, meshes]) => {
    if (isGhost(node) || !ray.intersectsBox(ownBounds)) return [];
    // Of 2D things, which share one plane, the last drawn is on top.
    return raycaster.intersectObjects(meshes).map((met) => {
      return { ...hitFrom(met, node, ray), distance: met.distance - met.object.renderOrder * 1e-3 };
    });
  });
}

export function byDistance(a: Hit, b: Hit): number {
  return a.distance - b.distance;
}

function hitFrom({ face, object, point, distance }: Intersection, node: Node, ray: Ray): Hit {
  const normal = (face?.normal.clone() ?? new Vector3(0, 1, 0)).applyNormalMatrix(
    new Matrix3().getNormalMatrix(object.matrixWorld),
  );
  return {
    node,
    point,
    distance,
    normal: normal.dot(ray.direction) > 0 ? normal.negate() : normal,
  };
}
