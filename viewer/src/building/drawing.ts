// Draws walls, rooms, stairs and the line that splits a room, a point for each click.
import type { Vector3 } from "three";
import { levelOf } from "../live/edits/landing";
import { select, selection } from "../live/selection";
import { worldVersion } from "../live/store";
import type { Node } from "../scene/tree";
import { originOf } from "../space/places";
import type { Board } from "./board";
import { type Edge, planPoint } from "./outlines";
import { addWall, splitRoom } from "./rooms";
import type { Sketch } from "./sketch";
import { type Snapped, Snapper, snapTargets } from "./snapping";
import { chosenThickness, stairShape } from "./state";
import { build, type Tool } from "./tool";
import { TypedLength } from "./typed-length";

const SAME_METRES = 0.005;

/** What to do first, and then. */
const HINTS = {
  wall: ["Click the wall's first corner.", "Click the next corner, or type a length. Enter ends."],
  room: [
    "Click the room's first corner.",
    "Click the next corner, or type a length. The first corner or Enter closes it.",
  ],
  stair: ["Click the middle of the first step.", "Click where it ends or turns, or type a length."],
  split: ["Click where the new wall starts.", "Click where it ends. The new room is on its right."],
};

export class DrawingTool implements Tool {
  private points: Vector3[] = [];
  private cursor: Snapped | null = null;
  private readonly typed = new TypedLength();
  private level: Node | null = null;
  private snapping: { version: number; snapper: Snapper } | undefined;

  constructor(
    private readonly board: Board,
    private readonly kind: keyof typeof HINTS,
  ) {}

  hint(): string {
    if (this.typed.text) return this.typed.hint("places the point");
    const [first, then = ""] = HINTS[this.kind];
    return this.points.length > 0 ? then : `${first} Alt: no snapping.`;
  }

  sketch(): Sketch {
    const { cursor, points } = this;
    const chain = cursor ? [...points, this.next(cursor)] : points;
    const [tip] = cursor ? chain.slice(-1) : [];
    return {
      measured: chain.slice(1).map((point, index) => [chain[index], point] as Edge),
      dots: [
        ...points.map((point) => ({ point, kind: "corner" as const })),
        ...(tip ? [{ point: tip, kind: cursor?.isOnTarget ? "held" : "free" } as const] : []),
      ],
    };
  }

  move(event: MouseEvent): undefined {
    const { points } = this;
    const level = points.length > 0 ? this.level : levelOf(selection.peek().at(-1));
    const version = worldVersion.peek();
    if (level !== this.level || version !== this.snapping?.version) {
      // A stair stands beside a wall, not on its line.
      const targets = this.kind === "stair" ? [] : snapTargets(level);
      const snapper = new Snapper(this.board, level, targets, originOf(level).y);
      this.snapping = { version, snapper };
      this.level = level;
    }
    this.cursor = this.snapping.snapper.at(event, [...points.slice(-1), ...points.slice(0, 1)]);
  }

  click(event: MouseEvent): void {
    this.move(event);
    this.placeAtCursor();
  }

  key(event: KeyboardEvent): boolean {
    const { key, ctrlKey, metaKey } = event;
    if (this.points.length === 0) return false;
    if (this.typed.take(event)) return true;
    if (ctrlKey || metaKey) {
      // Undo takes back the last wall, and so the chain has no end to go on from.
      if (key === "z" && this.kind === "wall") this.points = [];
      if (key !== "z" || this.kind === "wall") return false;
      this.points.pop();
    } else if (key === "Enter" && this.typed.text) this.placeAtCursor();
    else if (key === "Enter") this.finish();
    else if (key === "Escape") [this.points, this.typed.text] = [[], ""];
    else if (key !== "Backspace" && key !== "Delete") return false;
    else if (this.kind !== "wall") this.points.pop();
    return true;
  }

  /** Toward the pointer, and as far as a typed length says. */
  private next({ point }: Snapped): Vector3 {
    const [last, length] = [this.points.at(-1), this.typed.metres];
    return last && length ? point.clone().sub(last).setLength(length).add(last) : point;
  }

  private placeAtCursor(): void {
    const { cursor, kind, level, points, typed } = this;
    if (!cursor || (typed.text && !typed.metres)) return;
    const [point, first, last] = [this.next(cursor), points[0], points.at(-1)];
    const isAt = (other?: Vector3) => !!other && other.distanceTo(point) < SAME_METRES;
    const mayClose = cursor.isOnTarget || !!typed.text;
    typed.text = "";
    if (last && !isAt(last) && kind !== "room") {
      const edge: Edge = [last, point];
      if (kind === "wall") void addWall(level, edge, mayClose);
      else {
        this.points = [];
        return void (kind === "split" ? splitRoom(level, edge) : addStair(level, edge));
      }
    }
    if (!isAt(first) && !isAt(last)) points.push(point);
    else if (points.length > (kind === "room" ? 2 : 1)) this.finish();
  }

  private finish(): void {
    const { points, level } = this;
    if (this.kind === "room" && points.length < 3) return;
    this.points = [];
    if (this.kind !== "room") return;
    const polygon = points.map((point) => planPoint(level, point));
    void build({ kind: "room", polygon, thickness: chosenThickness() }, level).then((made) => {
      if (made) select(made);
      // After a refusal the outline comes back, to be put right.
      else if (this.points.length === 0) this.points = points;
      this.board.redraw();
    });
  }
}

async function addStair(level: Node | null, edge: Edge): Promise<void> {
  const [start, end] = edge.map((point) => planPoint(level, point));
  const made = await build({ kind: "stair", start, end, shape: stairShape.peek() }, level);
  if (made) select(made);
}
