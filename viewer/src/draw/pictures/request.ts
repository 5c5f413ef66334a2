// What the daemon's `capture` message asks for. Entities are named by their keys.
import type { Row } from "../../../mirror.js";
import type { Asset } from "../../scene/assets";
import type { Changes } from "../../scene/review";
import type { DIRECTIONS } from "../framing";

type Triple = [x: number, y: number, z: number];

type Corners = Record<"min" | "max", Triple>;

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
  /** A diff to draw in colour, with ghosts. */
  changes?: Changes;
  /** What to frame in place of the whole scene, and the places that no wall or roof may hide. */
  region?: { frame: Corners; sights: Corners[] } | null;
  /** A commit's scene, to draw in place of the tab's own. */
  scene?: { entities: Row[]; assets: Asset[] };
}

export function isPlan({ view, cutHeight, position }: Request): boolean {
  return view === "top" && cutHeight != null && !position;
}
