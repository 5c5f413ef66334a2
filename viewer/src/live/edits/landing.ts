// Where a new thing lands: in the room or group that the person works in, on its floor, in the clear.
import { Box3, Vector3 } from "three";
import type { Node } from "../../scene/tree";
import { fields, isPolygon, type Point } from "../../scene/values";
import { boundsOf, floorPoint, matrixOf, originOf, placementOf } from "../../space/places";
import { shownLevel } from "../shown-level";
import { world } from "../store";
import { canRearrange } from ".";
import { isGroup } from "./arrange";

const STEP_METRES = 0.25;
const STEPS_EACH_WAY = 24;
/** Anything lower is a floor or a rug, and can be stood on. */
const LOWEST_OBSTACLE = 0.2;
const MOST_OBSTACLES = 500;

export function nearest(start: Node | null | undefined, wanted: (node: Node) => unknown) {
  let node = start ?? null;
  while (node && !(canRearrange(node) && wanted(node))) node = node.parent;
  return node;
}

export function homeOf(node: Node | null | undefined): Node | null {
  return nearest(node, (it) => it.row.traits.Zone || it.row.traits.Level || isGroup(it));
}

export function levelOf(node: Node | undefined): Node | null {
  const isLevel = (it: Node) => canRearrange(it) && it.row.traits.Level;
  return shownLevel.peek() ?? nearest(node, isLevel) ?? world.tree.order.find(isLevel) ?? null;
}

function encloses(polygon: Point[], { x, z }: Vector3): boolean {
  const crossings = polygon.filter(([x1, z1], index) => {
    const [x2, z2] = polygon.at(index - 1) as Point;
    return z1 > z !== z2 > z && x < x1 + ((z - z1) * (x2 - x1)) / (z2 - z1);
  });
  return crossings.length % 2 === 1;
}

/** What stands on the floor around `centre`. With `rooms`, a room's floor is taken too. */
function obstaclesNear(centre: Vector3, rooms: boolean): Box3[] {
  const distance = (box: Box3) => box.distanceToPoint(centre);
  return world.tree.order
    .flatMap((node) => {
      const isRoom = rooms && node.row.traits.Zone;
      const box =
        (isRoom || node.row.traits.Wall || !node.children.length) && placementOf(node)?.bounds;
      if (!box || box.isEmpty() || box.min.y > centre.y + 1) return [];
      return box.max.y > centre.y + (isRoom ? -0.01 : LOWEST_OBSTACLE) ? box : [];
    })
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_OBSTACLES);
}

/** The world point for the origin of a thing that takes the room `shape` about that origin. */
export function landingIn(home: Node | null, shape: Box3, isBuilding = false): Vector3 {
  const { Zone, Level } = home?.row.traits ?? {};
  const held = home && !Level ? boundsOf([home]) : null;
  const floor = held && !Zone ? held.min.y : originOf(home).y;
  const centre = held?.getCenter(new Vector3()) ?? floorPoint(floor);
  centre.divideScalar(STEP_METRES).round().multiplyScalar(STEP_METRES).setY(floor);

  const { polygon } = fields(Zone);
  const intoHome = matrixOf(home).invert();
  const step = STEP_METRES * (isBuilding ? 4 : 1);
  const steps = Array.from(
    { length: 2 * STEPS_EACH_WAY + 1 },
    (_, n) => (n - STEPS_EACH_WAY) * step,
  );
  const isInside = (x: number, z: number) =>
    !isPolygon(polygon) || encloses(polygon, new Vector3(x, floor, z).applyMatrix4(intoHome));
  const spots = steps
    .flatMap((x) => steps.map((z) => new Vector3(x, 0, z).add(centre)))
    .filter(({ x, z }) => isInside(x, z))
    .sort((a, b) => a.distanceToSquared(centre) - b.distanceToSquared(centre));

  const obstacles = obstaclesNear(centre, isBuilding);
  const isClear = (spot: Vector3) => {
    const { min, max } = shape.clone().translate(spot);
    const hits = (it: Box3) =>
      it.min.x < max.x && it.max.x > min.x && it.min.z < max.z && it.max.z > min.z;
    return isInside(min.x, min.z) && isInside(max.x, max.z) && !obstacles.some(hits);
  };
  return (spots.find(isClear) ?? spots[0] ?? centre).clone().setY(floor - shape.min.y);
}

/** About its origin: `width` and `depth` across, and reaching `below` under it. */
export function footprint(width: number, depth: number, below = 0): Box3 {
  return new Box3(
    new Vector3(-width / 2, -below, -depth / 2),
    new Vector3(width / 2, 0, depth / 2),
  );
}
