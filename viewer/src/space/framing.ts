// Asks the viewport to move its camera.
import { signal } from "@preact/signals";
import type { Box3 } from "three";
import type { DIRECTIONS } from "../draw/framing";

export interface Framing {
  /** `camera` is the place of the scene's own. */
  from?: keyof typeof DIRECTIONS | "camera";
  /** Default: the selection, or the scene if there is none. */
  box?: Box3;
}

/** Each new value is a request to the viewport. */
export const framing = signal<Framing | null>(null);
