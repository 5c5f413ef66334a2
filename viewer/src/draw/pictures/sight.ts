// Finds what stands between a camera and the things that it is meant to show.
import { type Box3, Ray, Raycaster, Vector2, Vector3 } from "three";
import type { Placement } from "../../scene/layout";
import { isGhost } from "../../scene/review";
import { contains } from "../../scene/tree";
import type { Content } from "../content/content";
import type { Pen } from "../content/pen";
import { solidHits } from "../content/rays";
import type { Lens } from "./cameras";

const STEPS_ACROSS = 5;
const MOST_SAMPLED = 60;
/** A scene counts as shut in when its large shapes surround this share of its small ones. */
const SHUT_IN = 0.7;
/** What is narrower is a cupboard or a car, whose outside is what there is to see. */
const SMALLEST_ROOM = 2;
const COVERS = ["wall", "slab", "ceiling", "roof"];
// biome-ignore format: one list
const OUTWARDS = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, 1, 0]].map((way) => new Vector3(...way));

export function rayTo(camera: Lens, point: Vector3): Ray {
  const { x, y } = point.clone().project(camera);
  const raycaster = new Raycaster();
  raycaster.setFromCamera(new Vector2(x, y), camera);
  return raycaster.ray;
}

/** Those of `among` that `ray` meets before it gets to `box`. */
function before(pen: Pen, ray: Ray, box: Box3, among: Placement[]): Placement[] {
  const entry = box.containsPoint(ray.origin) ? null : ray.intersectBox(box, new Vector3());
  const reach = (entry?.distanceTo(ray.origin) ?? 0) - 1e-3;
  return among.filter((placed) => (solidHits(pen, ray, [placed])[0]?.distance ?? reach) < reach);
}

function sizeOf(box: Box3): number {
  return box.getSize(new Vector3()).length();
}

/** What hides some of `subject`. Small things that stand on it, as in a room, belong to the view. */
export function inTheWay(
  pen: Pen,
  camera: Lens,
  subject: Placement | null,
  box: Box3,
): Placement[] {
  const footprint = box.clone().expandByVector(new Vector3(0, Infinity, 0));
  const between = box.clone().expandByPoint(camera.position);
  const others = [...pen.solids.byOwner.keys()].filter(({ node, ownBounds }) => {
    if (!between.intersectsBox(ownBounds) || (subject && contains(subject.node, node)))
      return false;
    return !(footprint.containsBox(ownBounds) && sizeOf(ownBounds) < sizeOf(box));
  });
  const found = new Set<Placement>();
  const size = box.getSize(new Vector3());
  for (let n = 0; n < STEPS_ACROSS ** 3; n++) {
    const steps = [0, 1, 2].map((axis) => Math.floor(n / STEPS_ACROSS ** axis) % STEPS_ACROSS);
    const point = new Vector3(...steps).addScalar(0.5).divideScalar(STEPS_ACROSS);
    const ray = rayTo(camera, point.multiply(size).add(box.min));
    const untried = others.filter((one) => !found.has(one) && ray.intersectsBox(one.ownBounds));
    for (const placed of before(pen, ray, box, untried)) found.add(placed);
  }
  return [...found];
}

/** The walls, roofs, upper floors and other large things that hide one of these places. */
export function covering({ pen, layout }: Content, camera: Lens, sights: Box3[]): Placement[] {
  const roleOf = (placed: Placement) => pen.solids.byOwner.get(placed)?.[0]?.role;
  const found = new Set<Placement>();
  let ceiling = Infinity;
  for (const box of sights) {
    for (const placed of inTheWay(pen, camera, null, box)) {
      const [role, { node, ownBounds }] = [roleOf(placed), placed];
      const isItsWall = role === "wall" && ownBounds.containsPoint(box.getCenter(new Vector3()));
      const isCover = role
        ? COVERS.includes(role)
        : isThin(ownBounds) && sizeOf(ownBounds) > sizeOf(box);
      if (!isCover || isItsWall || isGhost(node)) continue;
      found.add(placed);
      if (role === "slab") ceiling = Math.min(ceiling, ownBounds.min.y);
    }
  }
  // What stood on a floor that is taken away would hang in the air.
  const isWanted = (box: Box3) => sights.some((sight) => sight.intersectsBox(box));
  for (const placed of ceiling < Infinity ? layout.byKey.values() : []) {
    const { ownBounds: box } = placed;
    if (!box.isEmpty() && box.min.y >= ceiling && !isWanted(box)) found.add(placed);
  }
  return [...found];
}

/** The near walls and ceiling of a scene that is one closed room. A building keeps its outside. */
export function roomCover(pen: Pen, camera: Lens, scene: Box3): Placement[] {
  if (Math.min(...scene.getSize(new Vector3())) < SMALLEST_ROOM) return [];
  const [large, small]: [Placement[], Placement[]] = [[], []];
  const least = sizeOf(scene) / 4;
  for (const [placed, [solid]] of pen.solids.byOwner) {
    if (sizeOf(placed.ownBounds) < least) small.push(placed);
    else if (!solid?.role) large.push(placed);
  }
  const stride = Math.ceil(small.length / MOST_SAMPLED);
  const sampled = small
    .filter((_, index) => index % stride === 0)
    .map(({ ownBounds }) => ownBounds);
  const middle = (box: Box3) => box.getCenter(new Vector3());
  const wallsOf = (box: Box3, way: Vector3) => solidHits(pen, new Ray(middle(box), way), large);
  const shutIn = sampled.filter((box) => OUTWARDS.every((way) => wallsOf(box, way).length > 0));
  if (shutIn.length < SHUT_IN * sampled.length) return [];
  const forward = camera.getWorldDirection(new Vector3());
  const toCamera = OUTWARDS.filter((way) => way.dot(forward) < -0.1);
  const near = new Set(
    shutIn.flatMap((box) => toCamera.flatMap((way) => wallsOf(box, way))).map(({ node }) => node),
  );
  return large.filter(({ node, ownBounds }) => near.has(node) && isThin(ownBounds));
}

function isThin(box: Box3): boolean {
  return Math.min(...box.getSize(new Vector3()).toArray()) < sizeOf(box) / 10;
}
