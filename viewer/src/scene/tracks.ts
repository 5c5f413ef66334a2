// Samples one track of a clip, as the game does.
import { clamp, type Fields, fields, isNumber, list, number, packedColor } from "./values";

export type Key = Fields & { t: number; v: number };

/** An enum's keys hold the index of a choice. These are the enums that change what is drawn. */
export const DRAWN_CHOICES: Record<string, string[]> = {
  "Camera.projection": ["perspective", "orthographic"],
  "EntityAttributes.layer": ["", "3d", "2d", "ui"],
  "Light.lightType": ["ambient", "directional", "point", "spot"],
  "Renderable3DPrimitive.mesh": "cube box sphere cylinder cone plane torus capsule".split(" "),
};

export function keysOf(track: Fields): Key[] {
  return list(track.keys)
    .map(fields)
    .filter((key): key is Key => isNumber(key.t) && isNumber(key.v))
    .sort((a, b) => a.t - b.t);
}

/** The field's value at `time`, or undefined if the track sets nothing. */
export function sample(track: Fields, time: number): number | boolean | string | undefined {
  const keys = keysOf(track);
  const before = keys.findLast((key) => key.t <= time) ?? keys[0];
  if (!before) return undefined;
  if (track.type === "boolean") return before.v !== 0;
  if (track.type === "enum") {
    const choices = DRAWN_CHOICES[`${track.trait}.${track.field}`];
    return choices?.[Math.round(before.v)] ?? choices?.[0];
  }
  const after = keys.find((key) => key.t > time);
  if (!after || after === before || before.tangentMode === "constant") return before.v;
  const share = (time - before.t) / (after.t - before.t);
  if (track.type === "color") return mixColors(packedColor(before.v), packedColor(after.v), share);
  return onCurve(before, after, share);
}

/**
 * Between two keys lies a cubic Bézier. Each key's handle follows its tangent for a share of the
 * interval, its weight. A key without tangents is flat, so the motion eases in and out.
 */
function onCurve(from: Key, to: Key, share: number): number {
  const span = to.t - from.t;
  const outWeight = clamp(number(from.outWeight, 1 / 3), 0, 0.999);
  const inWeight = clamp(number(to.inWeight, 1 / 3), 0, 0.999);
  const total = Math.max(outWeight + inWeight, 1);
  const [leaving, arriving] = [outWeight / total, inWeight / total];
  let [low, high] = [0, 1];
  for (let step = 0; step < 40; step++) {
    const middle = (low + high) / 2;
    if (bezier(0, leaving, 1 - arriving, 1, middle) <= share) low = middle;
    else high = middle;
  }
  const first = from.v + number(from.outTangent, 0) * leaving * span;
  const second = to.v - number(to.inTangent, 0) * arriving * span;
  return bezier(from.v, first, second, to.v, low);
}

function bezier(start: number, first: number, second: number, end: number, at: number): number {
  const rest = 1 - at;
  return rest ** 3 * start + 3 * rest * at * (rest * first + at * second) + at ** 3 * end;
}

function mixColors(from: number, to: number, share: number): number {
  let mixed = 0;
  for (const shift of [0, 8, 16]) {
    const [a, b] = [(from >> shift) & 255, (to >> shift) & 255];
    mixed |= Math.round(a + (b - a) * share) << shift;
  }
  return mixed;
}
