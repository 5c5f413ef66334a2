// Makes rooms from walls, splits them and merges them.
import type { Vector3 } from "three";
import { mutate, type Op } from "../live/calls";
import { nodesMade, refTo } from "../live/edits";
import { levelOf } from "../live/edits/landing";
import { notify } from "../live/notices";
import { select, selection } from "../live/selection";
import { type Node, nameOf } from "../scene/tree";
import { originOf } from "../space/places";
import { type Board, pointOnFloor } from "./board";
import {
  acrossOf,
  areaOf,
  type Edge,
  edgesOf,
  encloses,
  footOn,
  middleOf,
  type Outline,
  outlinesOn,
  planPoint,
} from "./outlines";
import type { Sketch } from "./sketch";
import { chosenThickness, partitionThickness } from "./state";
import { adding, freeName, inOrder, type Tool, wouldWork } from "./tool";

/** How far to either side of a line its rooms are looked for. */
const BESIDE_METRES = 0.03;
const REACH_PIXELS = 14;

/** The largest first. */
function roomsOn(level: Node | null): Outline[] {
  const rooms = outlinesOn(level).filter(({ trait }) => trait === "Zone");
  return rooms.sort((a, b) => areaOf(b.corners) - areaOf(a.corners));
}

function roomAt(rooms: Outline[], point: Vector3): Outline | undefined {
  return rooms.findLast(({ corners }) => encloses(corners, point));
}

/** A point on each side of an edge, near `at`. */
function beside(edge: Edge, at: Vector3): Vector3[] {
  const across = acrossOf(edge).multiplyScalar(BESIDE_METRES);
  return [at.clone().add(across), at.clone().sub(across)];
}

/** If the wall `mayClose` a loop, and does, the same edit makes a room of that. */
export function addWall(level: Node | null, edge: Edge, mayClose: boolean): Promise<unknown> {
  const [start, end] = edge.map((point) => planPoint(level, point));
  const spec = { kind: "wall", start, end, thickness: chosenThickness() } as const;
  return inOrder(async () => {
    const [wall, rooms] = [adding(spec, level), roomsOn(level)];
    const free = mayClose ? beside(edge, middleOf(edge)).filter((it) => !roomAt(rooms, it)) : [];
    for (const point of free) {
      const room = adding({ kind: "room", inside: planPoint(level, point) }, level);
      if (!(await wouldWork([wall, room]))) continue;
      const made = nodesMade((await mutate([wall, room], `Add ${room.name}`))?.created);
      return made && select(made.filter(({ row }) => row.traits.Zone));
    }
    return mutate([wall], `Add ${wall.name}`);
  });
}

export async function splitRoom(level: Node | null, edge: Edge): Promise<void> {
  const node = roomAt(roomsOn(level), middleOf(edge))?.node;
  if (!node) {
    const detail = "Draw the line across a room, from one wall to another.";
    return notify({ tone: "warning", title: "Nothing was split", detail });
  }
  const op: Op = {
    op: "splitRoom",
    entity: refTo(node),
    start: planPoint(node, edge[0]),
    end: planPoint(node, edge[1]),
    name: freeName("room"),
    thickness: partitionThickness.peek(),
  };
  const made = nodesMade((await mutate([op], `Split ${nameOf(node)}`))?.created);
  if (made) select(made.filter(({ row }) => row.traits.Zone));
}

/** A click on what divides two rooms makes them one. The selected one stays, or else the larger. */
export class MergeTool implements Tool {
  private pair: Outline[] = [];

  constructor(private readonly board: Board) {}

  hint(): string {
    const [kept, taken] = this.pair.map(({ node }) => nameOf(node));
    return taken ? `Click to merge ${taken} into ${kept}.` : "Click the wall between two rooms.";
  }

  sketch(): Sketch {
    return { lines: this.pair.flatMap(({ corners }) => edgesOf(corners)) };
  }

  move(event: MouseEvent): undefined {
    const level = levelOf(selection.peek().at(-1));
    const [hit, floor, rooms] = [this.board.hit(event), originOf(level).y, roomsOn(level)];
    const isOnWall = hit?.node?.row.traits.Wall;
    const point = isOnWall ? hit.point.clone().setY(floor) : pointOnFloor(this.board, event, floor);
    this.pair = [];
    if (!point) return;
    let reach = REACH_PIXELS * this.board.metresPerPixel(point) + (isOnWall ? 0.3 : 0);
    for (const edge of rooms.flatMap(({ corners }) => edgesOf(corners))) {
      const foot = footOn(edge, point);
      if (foot.distanceTo(point) >= reach) continue;
      const sides = beside(edge, foot).map((side) => roomAt(rooms, side));
      const pair = rooms.filter((room) => sides.includes(room));
      if (pair.length === 2) [this.pair, reach] = [pair, foot.distanceTo(point)];
    }
    if (this.pair[1] && selection.peek().includes(this.pair[1].node)) this.pair.reverse();
  }

  click(event: MouseEvent): void {
    this.move(event);
    const nodes = this.pair.map(({ node }) => node);
    if (nodes.length < 2 || event.detail > 1) return;
    this.pair = [];
    const label = `Merge ${nodes.map(nameOf).join(" and ")}`;
    void mutate([{ op: "mergeRooms", entities: nodes.map(refTo) }], label).then(
      (done) => done && select(nodes.slice(0, 1)),
    );
  }
}
