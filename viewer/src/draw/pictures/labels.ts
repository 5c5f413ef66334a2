// Chooses what to write on a picture: the names of what can be seen, and each room's area.
import { Box2, type Box3, Vector2, Vector3 } from "three";
import type { Placement } from "../../scene/layout";
import { shapeOf } from "../../scene/shape";
import { type Node, nameOf } from "../../scene/tree";
import type { Content } from "../content/content";
import { byDistance, flatHits, solidHits } from "../content/rays";
import { corners } from "../framing";
import type { Lens } from "./cameras";
import { letter } from "./lettering";
import { rayTo } from "./sight";

interface Label {
  placed: Placement;
  at: Vector3;
  lines: string[];
  isRoom: boolean;
  /** How large the thing looks. */
  size: number;
}

const MOST_TRIED = 200;
const LONGEST_NAME = 40;

/** Rooms first, then the larger before the smaller. A label that finds no room is left out. */
export async function writeLabels(
  pen: CanvasRenderingContext2D,
  content: Content,
  camera: Lens,
  { cutHeight, isPlan }: { cutHeight: number; isPlan: boolean },
) {
  const labels = candidates(content, camera, cutHeight, isPlan)
    .sort((a, b) => Number(b.isRoom) - Number(a.isRoom) || b.size - a.size)
    .slice(0, MOST_TRIED)
    .filter((label) => isSeen(content, camera, label, cutHeight));
  const extentOf = (placed: Placement) => {
    const box = boxOf(placed).clone();
    box.max.y = Math.min(box.max.y, cutHeight);
    return new Box2().setFromPoints(corners(box).map((one) => onCanvas(one, camera, pen.canvas)));
  };
  const notes = labels.map(({ placed, at, lines, isRoom }) => {
    return {
      placed,
      lines,
      isRoom,
      extent: extentOf(placed),
      at: onCanvas(at, camera, pen.canvas),
    };
  });
  const walls = [...content.pen.solids.byOwner]
    .filter(([, solids]) => isPlan && solids.some(({ role }) => role === "wall"))
    .filter(([{ ownBounds }]) => ownBounds.max.y >= cutHeight)
    .map(([wall]) => extentOf(wall));
  const written = await letter(pen, notes, { isPlan, walls });
  return {
    labels: [...written.keys()].map(({ lines }) => lines.join(", ")),
    unlabelled: notes.filter((note) => !written.has(note)).map(({ placed }) => placed.node),
  };
}

/** A prefab instance gets one label. On a plan, walls and the like speak for themselves. */
function candidates({ layout }: Content, camera: Lens, cutHeight: number, isPlan: boolean) {
  const labels = new Map<Placement, Label>();
  for (const drawn of layout.byKey.values()) {
    if (drawn.ownBounds.isEmpty()) continue;
    const { row } = drawn.node;
    const shape = shapeOf(row);
    const room = shape?.label;
    if (isPlan && shape && !room && !shape.parts.some(({ role }) => role === "item")) continue;
    const placed = (!room && layout.byKey.get(row.owner ?? "")) || drawn;
    if (labels.has(placed)) continue;
    const box = boxOf(placed);
    const at = room ? new Vector3(...room.at).applyMatrix4(placed.matrix) : middle(box, cutHeight);
    const seenAt = at.clone().project(camera);
    if (Math.max(...seenAt.toArray().map(Math.abs)) > 1) continue;
    const name = [...nameOf(placed.node)];
    const lines = [name.slice(0, LONGEST_NAME).join("") + (name.length > LONGEST_NAME ? "…" : "")];
    if (room) lines.push(`${(room.area * floorScale(placed)).toFixed(1)} m²`);
    const size = box.getSize(new Vector3()).length() / at.distanceTo(camera.position);
    labels.set(placed, { placed, at, lines, size, isRoom: !!room });
  }
  return [...labels.values()];
}

function boxOf(placed: Placement): Box3 {
  return placed.node.row.prefab ? placed.bounds : placed.ownBounds;
}

function onCanvas(point: Vector3, camera: Lens, { width, height }: HTMLCanvasElement): Vector2 {
  const { x, y } = point.clone().project(camera);
  return new Vector2(((1 + x) * width) / 2, ((1 - y) * height) / 2);
}

function middle(box: Box3, cutHeight: number): Vector3 {
  return box.getCenter(new Vector3()).setY((box.min.y + Math.min(box.max.y, cutHeight)) / 2);
}

function floorScale({ matrix }: Placement): number {
  const axis = (column: number) => new Vector3().setFromMatrixColumn(matrix, column);
  return axis(0).cross(axis(2)).length();
}

/** Furniture doesn't hide a room: only the building does, or the room above. */
function isSeen({ pen }: Content, camera: Lens, label: Label, cutHeight: number): boolean {
  const { placed, at, isRoom } = label;
  const ray = rayTo(camera, at);
  // A room's own floor may lie a little above its Level, as Pascal's do.
  const isAbove = (role: string, height: number) => role !== "slab" || height > at.y + 0.5;
  const hides = (node: Node, height: number) =>
    !isRoom ||
    !!shapeOf(node.row)?.parts.some(
      ({ role }) => role !== "item" && role !== "stair" && isAbove(role, height),
    );
  const [first] = [...solidHits(pen, ray), ...(isRoom ? flatHits(pen, ray) : [])]
    .filter(({ node, point }) => point.y <= cutHeight && hides(node, point.y))
    .sort(byDistance);
  if (!first || [first.node.row.key, first.node.row.owner].includes(placed.node.row.key))
    return true;
  const entry = ray.intersectBox(boxOf(placed), new Vector3()) ?? at;
  return first.distance > entry.distanceTo(ray.origin) - 0.02;
}
