// Samples one track of a clip.
import { type Fields, fields, isNumber, list, number, packedColor } from "./values";

export type Key = Fields & { t: number; v: number };

export function keysOf(track: Fields): Key[] {
  return list(track.keys)
    .map(fields)
    .filter((key): key is Key => isNumber(key.t) && isNumber(key.v))
    .sort((a, b) => a.t - b.t);
}

export function sample(track: Fields, time: number): number | boolean | undefined {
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
