// Puts a door or a window into the wall that is clicked.
import type { Vector3 } from "three";
import { traitSchemas } from "../live/catalog";
import { levelOf } from "../live/edits/landing";
import { select } from "../live/selection";
import { sentenceCase } from "../live/words";
import type { Node } from "../scene/tree";
import { clamp, type Fields, fields, number, type Point, rounded } from "../scene/values";
import { matrixOf } from "../space/places";
import type { Board } from "./board";
import { CentreLine } from "./centre-line";
import { type Edge, edgesOf, footOn, outlineOf, outlinesOn, thicknessOf } from "./outlines";
import type { Sketch } from "./sketch";
import { STEP_METRES } from "./snapping";
import { build, type Tool } from "./tool";

/** How much of a wall's end is behind the walls that meet it there. */
function takenAt(wall: Node, end: Vector3): number {
  const halves = outlinesOn(levelOf(wall)).map(({ node, trait, corners }) => {
    if (trait !== "Wall" || node === wall) return 0;
    return footOn(corners as Edge, end).distanceTo(end) < 0.01 ? thicknessOf(node) / 2 : 0;
  });
  return halves.reduce((most, half) => Math.max(most, half), 0);
}

/** An opening with these fields, somewhere along a wall. */
export class Slot {
  private readonly width: number;

  private constructor(
    readonly wall: Node,
    private readonly line: CentreLine,
    private readonly values: Fields,
  ) {
    this.width = number(values.width, 1);
  }

  static in(wall: Node | null | undefined, values: Fields): Slot | undefined {
    const outline = wall ? outlineOf(wall) : undefined;
    if (outline?.trait !== "Wall") return undefined;
    const [start, end] = outline.stored as [Point, Point];
    const curve = number(fields(outline.node.row.traits.Wall).curve, 0);
    return new Slot(outline.node, new CentreLine(start, end, curve), values);
  }

  get at(): number {
    return number(this.values.at, this.line.length / 2);
  }

  get centre(): Vector3 {
    const { sill, height } = this.values;
    return this.point(this.at, number(sill, 0) + number(height, 0) / 2);
  }

  get wallEnds(): Edge {
    return [this.point(0, 0), this.point(this.line.length, 0)];
  }

  /** The same opening, as near to a point of the world as it fits. */
  movedTo(point: Vector3): Slot {
    const { wall, line, width } = this;
    const local = point.clone().applyMatrix4(matrixOf(wall).invert());
    const stepped = Math.round(line.nearest(local) / STEP_METRES) * STEP_METRES;
    const [first = 0, last = 0] = this.wallEnds.map((end) => width / 2 + takenAt(wall, end));
    const at = rounded(clamp(stepped, first, line.length - last), 3);
    return new Slot(wall, line, { ...this.values, at });
  }

  /** Its frame, and the wall that is left on either side. */
  sketch(): Sketch {
    const [left, right] = [this.at - this.width / 2, this.at + this.width / 2];
    const bottom = number(this.values.sill, 0);
    const top = bottom + number(this.values.height, 0);
    const [a, b] = [this.point(left, bottom), this.point(right, bottom)];
    return {
      lines: edgesOf([a, b, this.point(right, top), this.point(left, top)]),
      measured: [
        [this.point(0, bottom), a],
        [b, this.point(this.line.length, bottom)],
      ],
    };
  }

  private point(along: number, up: number): Vector3 {
    return this.line.point(along).setY(up).applyMatrix4(matrixOf(this.wall));
  }
}

export class OpeningTool implements Tool {
  private slot: Slot | undefined;

  constructor(
    private readonly board: Board,
    private readonly kind: "door" | "window",
  ) {}

  hint(): string {
    return `Click a wall to put in a ${this.kind}.`;
  }

  sketch(): Sketch | null {
    return this.slot?.sketch() ?? null;
  }

  move(event: MouseEvent): undefined {
    const hit = this.board.hit(event);
    const schemas = Object.entries(traitSchemas.peek().get(sentenceCase(this.kind))?.fields ?? {});
    const defaults = Object.fromEntries(schemas.map(([name, field]) => [name, field.default]));
    this.slot = hit ? Slot.in(hit.node, defaults)?.movedTo(hit.point) : undefined;
  }

  click(event: MouseEvent): void {
    this.move(event);
    if (!this.slot || event.detail > 1) return;
    const { at, wall } = this.slot;
    this.slot = undefined;
    void build({ kind: this.kind, at }, wall).then((made) => made && select(made));
  }
}
