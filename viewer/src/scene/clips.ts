// Finds an Animator's clips and samples them.
import { type Overrides, override } from "./overrides";
import type { Node } from "./tree";
import { type Fields, fields, isNumber, list, number, packedColor, text } from "./values";
import type { World } from "./world";

export interface Clip {
  name: string;
  data: Fields;
  duration: number;
}

export type Key = Fields & { t: number; v: number };

/** The clips of a node's Animator that exist, the current one first. */
export function clipsOf(node: Node, world: World): Clip[] {
  const animator = fields(node.row.traits.Animator);
  const clips = clipRows(animator.clips).flatMap((row) => {
    const data = world.asset(row.clip);
    if (!data) return [];
    return { name: text(row.name), data, duration: Math.max(number(data.duration, 1), 1e-3) };
  });
  return clips.sort((a, b) => Number(b.name === animator.clip) - Number(a.name === animator.clip));
}

function clipRows(stored: unknown): Fields[] {
  try {
    return list(typeof stored === "string" ? JSON.parse(stored) : stored).map(fields);
  } catch {
    return [];
  }
}

export function keysOf(track: Fields): Key[] {
  return list(track.keys)
    .map(fields)
    .filter((key): key is Key => isNumber(key.t) && isNumber(key.v))
    .sort((a, b) => a.t - b.t);
}

/** Adds the pose that `clip` gives `node` and its descendants at `time`. */
export function pose(node: Node, clip: Clip, time: number, into: Overrides): void {
  for (const track of list(clip.data.tracks).map(fields)) {
    const target = below(node, text(track.path));
    const value = sample(track, time);
    if (target && value !== undefined) {
      override(into, target.row.key, text(track.trait), { [text(track.field)]: value });
    }
  }
}

/** Every Animator's current clip, `seconds` after the start. */
export function poseAll(world: World, seconds: number): Overrides {
  const overrides: Overrides = new Map();
  for (const node of world.tree.order) {
    const clip = node.row.traits.Animator ? clipsOf(node, world)[0] : undefined;
    if (!clip) continue;
    const animator = fields(node.row.traits.Animator);
    const time = seconds * number(animator.speed, 1);
    const loops = animator.loop !== false && clip.data.loop !== false;
    // The very end shows the last key, which is what someone who asks for it wants to see.
    const wraps = loops && time !== clip.duration;
    const passed = wraps ? Math.floor(time / clip.duration) * clip.duration : 0;
    pose(node, clip, time - passed, overrides);
  }
  return overrides;
}

function below(start: Node, path: string): Node | undefined {
  let node: Node | undefined = start;
  for (const name of path.split("/").filter(Boolean)) {
    node = node?.children.find((child) => child.row.name === name);
  }
  return node;
}

function sample(track: Fields, time: number): number | boolean | undefined {
  const keys = keysOf(track);
  const before = keys.findLast((key) => key.t <= time) ?? keys[0];
  if (!before) return undefined;
  if (track.type === "boolean") return before.v !== 0;
  const after = keys.find((key) => key.t > time);
  if (!after || after === before || track.type === "enum" || before.outTangent === null) {
    return before.v;
  }
  const span = after.t - before.t;
  const s = (time - before.t) / span;
  if (track.type === "color") return mixColors(packedColor(before.v), packedColor(after.v), s);
  const slope = (after.v - before.v) / span;
  return (
    before.v +
    (after.v - before.v) * s * s * (3 - 2 * s) +
    number(before.outTangent, slope) * span * s * (1 - s) ** 2 +
    number(after.inTangent, slope) * span * s * s * (s - 1)
  );
}

function mixColors(from: number, to: number, share: number): number {
  let mixed = 0;
  for (const shift of [0, 8, 16]) {
    const [a, b] = [(from >> shift) & 255, (to >> shift) & 255];
    mixed |= Math.round(a + (b - a) * share) << shift;
  }
  return mixed;
}
