// Draws walls and rooms, a corner for each click.
import type { Vector3 } from "three";
import { levelOf } from "../live/edits/landing";
import { select, selection } from "../live/selection";
import { worldVersion } from "../live/store";
import type { Node } from "../scene/tree";
import { originOf } from "../space/places";
import type { View } from "../viewport/view-tool";
import { type Edge, outlinesOn, planPoint } from "./outlines";
import type { Sketch } from "./sketch";
import { type Snapped, Snapper } from "./snapping";
import { build, type Tool } from "./tool";

const SAME_METRES = 0.005;

export class Drawing implements Tool {
  private points: Vector3[] = [];
  private cursor: Snapped | null = null;
  /** A length, as far as it has been typed. */
  private typed = "";
  private level: Node | null = null;
  private snapping: { version: number; snapper: Snapper } | undefined;

  constructor(
    private readonly view: View,
    private readonly kind: "wall" | "room",
  ) {}

  hint(): string {
    if (this.typed) return `${this.typed} m. Enter places the corner.`;
    if (this.points.length === 0) return `Click the ${this.kind}'s first corner. Alt: no snapping.`;
    const end = this.kind === "room" ? "The first corner or Enter closes it." : "Enter ends.";
    return `Click the next corner, or type a length. ${end}`;
  }

  sketch(): Sketch {
    const { cursor, points } = this;
    const chain = cursor ? [...points, this.next(cursor)] : points;
    const [tip] = cursor ? chain.slice(-1) : [];
    return {
      measured: chain.slice(1).map((point, index) => [chain[index], point] as Edge),
      dots: [
        ...points.map((point) => ({ point, kind: "corner" as const })),
        ...(tip ? [{ point: tip, kind: cursor?.isHeld ? "held" : "free" } as const] : []),
      ],
    };
  }

  move(event: MouseEvent): undefined {
    const { points } = this;
    const level = points.length > 0 ? this.level : levelOf(selection.peek().at(-1));
    const version = worldVersion.peek();
    if (level !== this.level || version !== this.snapping?.version) {
      const snapper = new Snapper(this.view, level, outlinesOn(level), originOf(level).y);
      this.snapping = { version, snapper };
      this.level = level;
    }
    this.cursor = this.snapping.snapper.at(event, [...points.slice(-1), ...points.slice(0, 1)]);
  }

  click(event: MouseEvent): void {
    this.move(event);
    if (this.cursor) this.place(this.next(this.cursor));
  }

  key({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (this.points.length === 0) return false;
    if (ctrlKey || metaKey) {
      // Undo takes back the last wall, and so the chain has no end to go on from.
      if (key === "z" && this.kind === "wall") this.points = [];
      if (key !== "z" || this.kind === "wall") return false;
      this.points.pop();
    } else if (/^[\d.,]$/.test(key)) this.typed += key.replace(",", ".");
    else if (key === "Enter" && this.typed && this.cursor) this.place(this.next(this.cursor));
    else if (key === "Enter") this.finish();
    else if (key === "Escape") [this.points, this.typed] = [[], ""];
    else if (key !== "Backspace" && key !== "Delete") return false;
    else if (this.typed) this.typed = this.typed.slice(0, -1);
    else if (this.kind === "room") this.points.pop();
    return true;
  }

  /** Toward the pointer, and as far as a typed length says. */
  private next({ point }: Snapped): Vector3 {
    const [last, length] = [this.points.at(-1), Number(this.typed)];
    return last && length > 0 ? point.clone().sub(last).setLength(length).add(last) : point;
  }

  private place(point: Vector3): void {
    const { points, level } = this;
    const [first, last] = [points[0], points.at(-1)];
    const isAt = (other?: Vector3) => !!other && other.distanceTo(point) < SAME_METRES;
    this.typed = "";
    if (last && !isAt(last) && this.kind === "wall") {
      const [start, end] = [planPoint(level, last), planPoint(level, point)];
      void build({ kind: "wall", start, end }, level);
    }
    if (!isAt(first) && !isAt(last)) points.push(point);
    else if (points.length > (this.kind === "room" ? 2 : 1)) this.finish();
  }

  private finish(): void {
    const { points, level } = this;
    if (this.kind === "room" && points.length < 3) return;
    this.points = [];
    if (this.kind === "wall") return;
    const polygon = points.map((point) => planPoint(level, point));
    void build({ kind: "room", polygon, shareWalls: true }, level).then((made) => {
      if (made) select(made);
      // After a refusal the outline comes back, to be put right.
      else if (this.points.length === 0) this.points = points;
      this.view.redraw();
    });
  }
}
