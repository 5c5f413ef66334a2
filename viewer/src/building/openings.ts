// Puts a door or a window into the wall that is clicked.
import { Line3, Vector3 } from "three";
import { traitSchemas } from "../live/catalog";
import { select } from "../live/selection";
import { sentenceCase } from "../live/words";
import type { Node } from "../scene/tree";
import { clamp, type Fields, number, rounded } from "../scene/values";
import { matrixOf } from "../space/places";
import type { View } from "../viewport/view-tool";
import { type Edge, edgesOf, outlineOf } from "./outlines";
import type { Sketch } from "./sketch";
import { build, type Tool } from "./tool";

const STEP_METRES = 0.05;

/** An opening with these fields, somewhere along a wall. */
export class Slot {
  private readonly width: number;

  private constructor(
    readonly wall: Node,
    /** In the wall's own space. */
    private readonly line: Line3,
    private readonly values: Fields,
  ) {
    this.width = number(values.width, 1);
  }

  static in(wall: Node | null | undefined, values: Fields): Slot | undefined {
    const outline = wall ? outlineOf(wall) : undefined;
    if (outline?.trait !== "Wall") return undefined;
    const ends = outline.stored.map(([x, z]) => new Vector3(x, 0, z));
    return new Slot(outline.node, new Line3(...ends), values);
  }

  get at(): number {
    return number(this.values.at, this.line.distance() / 2);
  }

  get centre(): Vector3 {
    const { sill, height } = this.values;
    return this.point(this.at, number(sill, 0) + number(height, 0) / 2);
  }

  get wallEnds(): Edge {
    return [this.point(0, 0), this.point(this.line.distance(), 0)];
  }

  /** As near to a point of the world as it fits. */
  movedTo(point: Vector3): Slot {
    const { wall, line, width } = this;
    const local = point.clone().applyMatrix4(matrixOf(wall).invert());
    const along = line.closestPointToPointParameter(local, true) * line.distance();
    const stepped = Math.round(along / STEP_METRES) * STEP_METRES;
    const at = rounded(clamp(stepped, width / 2, line.distance() - width / 2), 3);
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
        [b, this.point(this.line.distance(), bottom)],
      ],
    };
  }

  private point(along: number, up: number): Vector3 {
    const point = this.line.at(along / this.line.distance(), new Vector3());
    return point.setY(up).applyMatrix4(matrixOf(this.wall));
  }
}

export class Opening implements Tool {
  private slot: Slot | undefined;

  constructor(
    private readonly view: View,
    private readonly kind: "door" | "window",
  ) {}

  hint(): string {
    return `Click a wall to put in a ${this.kind}.`;
  }

  sketch(): Sketch | null {
    return this.slot?.sketch() ?? null;
  }

  move(event: MouseEvent): undefined {
    const hit = this.view.stage.hit(this.view.rayAt(event));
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

  key(): boolean {
    return false;
  }
}
