// Reads what people type into a field, and writes values the way they would.
import { Color } from "three";
import type { FieldSchema } from "../../live/catalog";
import { LENGTHS } from "../../scene/lengths";
import { rounded } from "../../scene/values";

/** Why a text isn't taken. If it is ambiguous, `readings` are the texts that it could mean. */
export class Fault {
  constructor(
    readonly message: string,
    readonly readings: string[] = [],
  ) {}
}

/** Beyond this, nothing can be drawn or told apart from its neighbour. */
export const LARGEST = 1e9;
const DEGREES = 180 / Math.PI;
const ANGLES = { "°": 1, º: 1, deg: 1, degrees: 1, rad: DEGREES };

/** By stored unit: its sign on the page, how many of those it is, and what else may be typed. */
const UNITS: Record<string, { sign: string; factor: number; typed: Record<string, number> }> = {
  m: { sign: " m", factor: 1, typed: LENGTHS },
  rad: { sign: "°", factor: DEGREES, typed: ANGLES },
  deg: { sign: "°", factor: 1, typed: ANGLES },
  s: { sign: " s", factor: 1, typed: { s: 1, ms: 0.001, min: 60 } },
};
const NO_UNIT = { sign: "", factor: 1, typed: { "%": 0.01 } as Record<string, number> };

export function unitOf(schema: FieldSchema | undefined) {
  return UNITS[schema?.unit ?? ""] ?? NO_UNIT;
}

/** About six digits, which fit an input. Without the unit's sign. */
export function numberText(stored: number, schema?: FieldSchema): string {
  const shown = stored * unitOf(schema).factor;
  const size = Math.abs(shown);
  if (size < 0.01) return String(rounded(shown, 5));
  return String(rounded(shown, size < 100 ? 3 : size < 1000 ? 2 : 1));
}

export function quantity(stored: number, schema?: FieldSchema): string {
  return numberText(stored, schema) + unitOf(schema).sign;
}

/** A comma is a decimal sign or groups thousands, and `1,000` alone doesn't say which. */
function plainDigits(digits: string, unit: string): string | Fault {
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(digits)) {
    const readings = ["", "."].map((sign) => Number(digits.replace(",", sign)) + unit);
    return new Fault(`Which do you mean by ${digits}?`, readings);
  }
  if (/^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits)) return digits.replaceAll(",", "");
  if (/^[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+$/.test(digits)) {
    return digits.replaceAll(".", "").replace(",", ".");
  }
  return digits.replace(",", ".");
}

export function parseNumber(text: string, schema: FieldSchema): number | Fault {
  const { factor, typed } = unitOf(schema);
  const tidy = text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[−–]/g, "-")
    .replace(/(\d)\s(?=\d{3}\b)/g, "$1");
  const [, digits = "", unit = ""] =
    /^([-+]?[\d.,]+(?:e[-+]?\d+)?)\s*(\D*)$/.exec(tidy.trim()) ?? [];
  const plain = plainDigits(digits, unit);
  if (plain instanceof Fault) return plain;
  if (!plain || Number.isNaN(Number(plain))) return new Fault(`“${text}” isn't a number.`);
  if (unit && !Object.hasOwn(typed, unit)) {
    const known = Object.keys(typed).slice(0, 4).join(", ");
    return new Fault(`“${unit}” isn't a unit of this field. It takes ${known} or none.`);
  }
  const stored = Number(((Number(plain) * (typed[unit] ?? 1)) / factor).toPrecision(15));
  return faultOfNumber(stored, schema) ?? stored;
}

function faultOfNumber(stored: number, schema: FieldSchema): Fault | null {
  const { min = -LARGEST, max = LARGEST, above, type } = schema;
  const must = (words: string, limit: number) =>
    new Fault(`It must be ${words} ${quantity(limit, schema)}.`);
  if (above !== undefined && stored <= above) return must("more than", above);
  if (stored < min) return must("at least", min);
  if (stored > max) return must("at most", max);
  return type === "integer" && !Number.isInteger(stored)
    ? new Fault("It must be a whole number.")
    : null;
}

export function parseColor(text: string): number | Fault {
  const word = text.toLowerCase().replaceAll(" ", "");
  const [, hex] = /^(?:#|0x)?([\da-f]{6}|[\da-f]{3})$/.exec(word) ?? [];
  const channels = /^(?:rgb\()?(\d+),(\d+),(\d+)\)?$/.exec(word)?.slice(1).map(Number);
  if (hex) return Number.parseInt(hex.length === 3 ? hex.replace(/./g, "$&$&") : hex, 16);
  if (channels?.every((it) => it <= 255)) return channels.reduce((sum, it) => sum * 256 + it);
  if (Object.hasOwn(Color.NAMES, word)) return Color.NAMES[word as keyof typeof Color.NAMES];
  return new Fault(`“${text}” isn't a colour. Try #ff8800, #f80 or orange.`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return new Fault("That isn't valid JSON.");
  }
}
