// Small pictures of assets, for lists.

import { Mirror, type Row } from "../../mirror.js";
import type { Assets } from "../scene/assets";
import { Tree } from "../scene/tree";
import { type Fields, fields } from "../scene/values";
import type { World } from "../scene/world";
import { nextArrival } from "./art/files";
import { imageOf } from "./art/images";
import { blankCanvas } from "./bitmaps";
import { Studio } from "./pictures/studio";

export interface Listed {
  path: string;
  type: string;
  guid: string | null;
}

const PIXELS = 128;
const studio = new Studio(false);
const made = new Map<string, { from: string; url: Promise<string | null> }>();

/** An image's URL, or null for an asset with nothing to show. Drawn again only once it has changed. */
export async function thumbnail(world: World, asset: Listed): Promise<string | null> {
  // The list of assets can arrive before their contents do.
  await world.loaded;
  const [{ assets }, { path, type }] = [world, asset];
  const guid = asset.guid ?? assets.byPath.get(`${path}.meta.json`)?.guid;
  const isImage = /\.(png|jpe?g|webp)$/i.test(path);
  const rows = type === "prefab" ? await rowsOf(path) : standIn(assets, { path, type, guid });
  if (!isImage && rows.length === 0) return null;
  const from = withWhatItUses(assets, [guid, rows]);
  let known = made.get(path);
  if (known?.from !== from) {
    const url = isImage ? shrink(assets, guid) : draw(assets, rows);
    known = { from, url: url.catch(() => null) };
    made.set(path, known);
  }
  return known.url;
}

/** An entity that shows the asset. */
function standIn(assets: Assets, { path, type, guid }: Omit<Listed, "guid"> & Fields): Row[] {
  const byType: Record<string, Fields> = {
    material: { Renderable3DPrimitive: { mesh: "sphere", material: guid } },
    mesh: { Renderable3D: { mesh: guid, material: fields(assets.data(guid)).material } },
    particle: { ParticleEmitter: { effect: guid } },
  };
  const traits = /\.gl(b|tf)$/i.test(path) ? { SkinnedModel: { model: guid } } : byType[type];
  return traits ? [{ key: path, parentKey: null, id: null, guid: null, name: null, traits }] : [];
}

/** The daemon expands a prefab, with its unsaved edits, whether it is open or not. */
function rowsOf(path: string): Promise<Row[]> {
  return new Promise((resolve) => {
    const end = () => {
      mirror.close();
      resolve([...mirror.entities.values()]);
    };
    const mirror = new Mirror(location.origin, {
      resolved: true,
      path,
      onMessage: end,
      onDisconnect: end,
    });
  });
}

/** A text that changes when `value` does, or any asset that it leads to. */
function withWhatItUses(assets: Assets, value: unknown): string {
  const [used, texts] = [new Set([value]), [] as string[]];
  const follow = (_: string, inner: unknown) => {
    const asset = assets.find(inner);
    if (asset) used.add(asset);
    return inner;
  };
  for (const one of used) texts.push(JSON.stringify(one, follow));
  return texts.join();
}

async function draw(assets: Assets, rows: Row[]): Promise<string> {
  const subject = { tree: new Tree(rows), assets };
  return (await studio.take(subject, { view: "orbit", width: PIXELS, height: PIXELS })).url;
}

async function shrink(assets: Assets, guid: unknown): Promise<string | null> {
  while (imageOf(assets, guid).loading) await nextArrival();
  const bitmap = imageOf(assets, guid).value?.bitmap;
  if (!bitmap) return null;
  const scale = PIXELS / Math.max(bitmap.width, bitmap.height);
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  const pen = blankCanvas(width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  return pen.canvas.toDataURL();
}
