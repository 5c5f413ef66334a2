// Writes on a picture the names of what can be seen in it, and each room's area.
import { Box2, type Box3, Vector2, Vector3 } from "three";
import type { Placement } from "../../scene/layout";
import { shapeOf } from "../../scene/shape";
import { type Node, nameOf } from "../../scene/tree";
import type { Content } from "../content/content";
import { byDistance, flatHits, solidHits } from "../content/rays";
import type { Lens } from "./cameras";
import { rayTo } from "./sight";

interface Label {
  placed: Placement;
  at: Vector3;
  lines: string[];
  isRoom: boolean;
  /** How large the thing looks. */
  size: number;
}

const FONT = "Inter, sans-serif";
const MOST_TRIED = 200;
const LONGEST_NAME = 40;

/** Rooms first, then the larger before the smaller. A label that finds no room is left out. */
export async function writeLabels(
  pen: CanvasRenderingContext2D,
  content: Content,
  camera: Lens,
  { cutHeight, isPlan }: { cutHeight: number; isPlan: boolean },
): Promise<string[]> {
  const { width, height } = pen.canvas;
  const labels = candidates(content, camera, cutHeight, isPlan)
    .sort((a, b) => Number(b.isRoom) - Number(a.isRoom) || b.size - a.size)
    .slice(0, MOST_TRIED)
    .filter((label) => isSeen(content, camera, label, cutHeight));
  const pixels = Math.max(11, Math.round(Math.min(width, height * 1.6) / 80));
  await document.fonts.load(
    `600 ${pixels}px ${FONT}`,
    labels.flatMap(({ lines }) => lines).join(""),
  );
  const [taken, written]: [Box2[], string[]] = [[], []];
  const amongRooms = isPlan && labels.some(({ isRoom }) => isRoom);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const { placed, at, lines, isRoom } of labels) {
    pen.font = isRoom ? `600 ${pixels + 2}px ${FONT}` : `500 ${pixels}px ${FONT}`;
    const step = pixels * 1.4;
    const wide = Math.max(...lines.map((line) => pen.measureText(line).width));
    const size = new Vector2(wide + pixels * 0.8, step * lines.length + 2);
    const seen = onCanvas(placed.bounds, camera, pen.canvas);
    const { x, y } = at.clone().project(camera);
    const half = size.clone().divideScalar(2);
    const centre = new Vector2(((1 + x) * width) / 2, ((1 - y) * height) / 2);
    const room = seen.getSize(new Vector2());
    // Among rooms, a label that sticks out of its thing would cover walls and openings.
    if (amongRooms && !isRoom && (room.x < size.x || room.y < size.y)) continue;
    // Over a small thing a label would be all that there is to see.
    if (!isRoom && room.length() < size.x) centre.y = seen.min.y - half.y - 1;
    centre.clamp(half, new Vector2(width, height).sub(half));
    const box = (amongRooms && !isRoom ? [0] : [0, -1, 1])
      .map((up) => centre.clone().setY(centre.y + up * (size.y + 1)))
      .map((place) => new Box2().setFromCenterAndSize(place, size))
      .find((place) => !taken.some((other) => other.intersectsBox(place)));
    if (!box) continue;
    taken.push(box);
    written.push(lines.join(", "));
    pen.fillStyle = isPlan || isRoom ? "#ffffffd9" : "#16181cd9";
    pen.beginPath();
    pen.roundRect(box.min.x, box.min.y, size.x, size.y, 3);
    pen.fill();
    pen.fillStyle = isPlan || isRoom ? "#16181c" : "#ffffff";
    for (const [row, line] of lines.entries()) {
      pen.fillText(line, centre.x, box.min.y + 1.5 + step * (row + 0.5));
    }
  }
  return written;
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
    const box = placed.node.row.prefab ? placed.bounds : placed.ownBounds;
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

function onCanvas({ min, max }: Box3, camera: Lens, { width, height }: HTMLCanvasElement): Box2 {
  const corners = Array.from({ length: 8 }, (_, bits) => {
    const corner = new Vector3(bits & 1, (bits >> 1) & 1, bits >> 2);
    const { x, y } = corner.multiply(max.clone().sub(min)).add(min).project(camera);
    return new Vector2(((1 + x) * width) / 2, ((1 - y) * height) / 2);
  });
  return new Box2().setFromPoints(corners);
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
  const hides = (node: Node) =>
    !isRoom || !!shapeOf(node.row)?.parts.some(({ role }) => role !== "item" && role !== "stair");
  const [first] = [...solidHits(pen, ray), ...(isRoom ? flatHits(pen, ray) : [])]
    .filter(({ node, point }) => point.y <= cutHeight && hides(node))
    .sort(byDistance);
  if (!first || [first.node.row.key, first.node.row.owner].includes(placed.node.row.key))
    return true;
  const entry = ray.intersectBox(placed.bounds, new Vector3()) ?? at;
  return first.distance > entry.distanceTo(ray.origin) - 0.02;
}
