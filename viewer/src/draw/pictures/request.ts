// What the daemon's `capture` message asks for. Entities are named by their keys.
import type { DIRECTIONS } from "../framing";

type Triple = [x: number, y: number, z: number];

export interface Request {
  view: keyof typeof DIRECTIONS | "camera";
  width: number;
  height: number;
  focus?: string | null;
  only?: string | null;
  hide?: string[] | null;
  time?: number | null;
  position?: Triple | null;
  target?: Triple | null;
  fov?: number | null;
  cutHeight?: number | null;
  labels?: boolean;
  colliders?: boolean;
  path?: Triple[] | null;
}

export function isPlan({ view, cutHeight, position }: Request): boolean {
  return view === "top" && cutHeight != null && !position;
}
