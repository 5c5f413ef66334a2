// What a sprite's id stands for: a whole image, or a slice of one.

import type { Asset, Assets } from "../../scene/assets";
import { type Fields, fields, isGuid, list, number } from "../../scene/values";
import { blankCanvas } from "../bitmaps";
import type { Found } from "./files";
import { imageOf } from "./images";

export interface Cutout {
  canvas: HTMLCanvasElement;
  /** The edges that keep their size in a UI: top, right, bottom and left, in the canvas's pixels. */
  edges?: { inImage: number[]; onScreen: number[] };
}

const IMAGE_SIDECAR = /\.(png|jpe?g|webp|avif)\.meta\.json$/i;
const indexes = new WeakMap<Assets, Map<unknown, { sidecar: Asset; slice?: Fields }>>();
const cut = new WeakMap<ImageBitmap, Map<string, Cutout>>();

/** The game draws any other word as a shape. A GUID or a path means an image, even a missing one. */
export function namesAnImage(assets: Assets, name: unknown): boolean {
  return (
    isGuid(name) || /[/.]/.test(String(name)) || !!assets.find(name) || indexOf(assets).has(name)
  );
}

export function cutoutOf(assets: Assets, guid: unknown): Found<Cutout> {
  const { sidecar = assets.find(guid), slice } = indexOf(assets).get(guid) ?? {};
  const found = imageOf(assets, sidecar?.guid ?? guid);
  const bitmap = found.value?.bitmap;
  if (!bitmap) return { ...found, value: undefined };
  const image = fields(sidecar?.data);
  const { rect, border } = slice ?? { border: image.border };
  const sheetWidth = slice && fields(image.spriteSheet).width;
  const key = JSON.stringify([rect, border, sheetWidth]);
  const known = cut.get(bitmap) ?? new Map<string, Cutout>();
  const scale = bitmap.width / (number(sheetWidth, 0) || bitmap.width);
  const value = known.get(key) ?? cutOut(bitmap, fields(rect), fields(border), scale);
  cut.set(bitmap, known.set(key, value));
  return { ...found, value };
}

/** A slice is measured on the sheet as it was when it was cut. The image is now `scale` times that. */
function cutOut(bitmap: ImageBitmap, rect: Fields, border: Fields, scale: number): Cutout {
  const side = (value: unknown, whole: number) =>
    Math.min(Math.max(Math.round(number(value, Infinity) * scale), 1), whole);
  const [width, height] = [side(rect.w, bitmap.width), side(rect.h, bitmap.height)];
  const pen = blankCanvas(width, height);
  const { canvas } = pen;
  const [left, top] = [number(rect.x, 0) * scale, number(rect.y, 0) * scale];
  pen.drawImage(bitmap, -Math.round(left), -Math.round(top));
  const edges = [border.t, border.r, border.b, border.l].map((edge) => number(edge, 0));
  if (!edges.some((edge) => edge > 0)) return { canvas };
  const times = (factor: number) => edges.map((edge) => edge * factor);
  return {
    canvas,
    edges: { inImage: times(scale), onScreen: times(number(border.scale, 1) || 1) },
  };
}

/** The sprites that have no file of their own. */
function indexOf(assets: Assets) {
  let index = indexes.get(assets);
  if (index) return index;
  index = new Map();
  for (const sidecar of assets.byPath.values()) {
    if (!IMAGE_SIDECAR.test(sidecar.path)) continue;
    const slices = list(fields(sidecar.data).sprites).map(fields);
    for (const slice of slices) index.set(slice.guid, { sidecar, slice });
    if (slices.length === 0) index.set(derivedGuid(`sprite:${sidecar.guid}`), { sidecar });
  }
  indexes.set(assets, index);
  return index;
}

/** The engine's id for what has none stored: four FNV-1a hashes of the seed, spelled as a GUID. */
export function derivedGuid(seed: string): string {
  const hashes = [0, 1, 2, 3].map((n) => {
    const units = `${n}:${seed}`.split("").map((unit) => unit.charCodeAt(0));
    const hash = units.reduce((sum, unit) => Math.imul(sum ^ unit, 16777619), 2166136261);
    return (hash >>> 0).toString(16).padStart(8, "0");
  });
  return hashes.join("").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
