// Readers for values that come straight from users' files, and so can be anything.
export type Fields = Record<string, unknown>;
export type Point = [x: number, z: number];

const NO_FIELDS: Fields = Object.freeze({});

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : NO_FIELDS;
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The engine keeps some lists as JSON in a string. */
export function storedList(value: unknown): unknown[] {
  try {
    return list(typeof value === "string" ? JSON.parse(value) : value);
  } catch {
    return [];
  }
}

export function isNumber(value: unknown): value is number {
  return Number.isFinite(value);
}

export function number(value: unknown, fallback: number): number {
  return isNumber(value) ? value : fallback;
}

export function text(value: unknown, fallback = ""): string {
  return typeof value === "string" ? value : fallback;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function packedColor(value: unknown, fallback = 0xffffff): number {
  return isNumber(value) && value >= 0 && value <= 0xffffff ? Math.round(value) : fallback;
}

export function hexColor(packed: number): string {
  return `#${packed.toString(16).padStart(6, "0")}`;
}

export function cssColor(value: unknown, opacity: number, fallback = 0xffffff): string {
  const packed = packedColor(value, fallback);
  return `rgba(${packed >> 16}, ${(packed >> 8) & 255}, ${packed & 255}, ${opacity})`;
}

export function isGuid(value: unknown): boolean {
  return /^[\da-f]{8}(-[\da-f]+){4}$/i.test(text(value));
}

export function isPoint(value: unknown): value is Point {
  return Array.isArray(value) && isNumber(value[0]) && isNumber(value[1]);
}

export function isPolygon(value: unknown): value is Point[] {
  return Array.isArray(value) && value.length >= 3 && value.every(isPoint);
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals)) || 0;
}
