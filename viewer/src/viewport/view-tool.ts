// How a part of the product adds its own tools to the viewport.
import type { Box3, PerspectiveCamera, Ray } from "three";
import type { Stage } from "../draw/stage";
import type { Node } from "../scene/tree";

/** A pointer that moves farther between press and release is dragging, not clicking. */
export const CLICK_SLOP_PIXELS = 4;

export interface View {
  readonly stage: Stage;
  readonly camera: PerspectiveCamera;
  readonly canvas: HTMLCanvasElement;
  /** Covers the canvas and lets the pointer through. For labels. */
  readonly overlay: HTMLElement;
  redraw(): void;
  rayAt(event: MouseEvent): Ray;
  pick(event: MouseEvent): Node | null;
}

/** A handler that returns true keeps the event from the camera, the handles and the commands. */
export interface ViewTool {
  /** Gets pointerdown, pointermove, pointerup, click and dblclick. */
  onPointer?(event: MouseEvent): boolean;
  /** Gets the keys that aren't typed into a field, a menu or a dialog. */
  onKey?(event: KeyboardEvent): boolean;
  beforeDraw?(): void;
  /** `box` is about to be framed: a chance to hide what covers it. */
  uncover?(box: Box3): void;
}
