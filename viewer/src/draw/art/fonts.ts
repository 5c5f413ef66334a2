// Font files, for text in the scene and in the UI.
import type { Assets } from "../../scene/assets";
import { isGuid } from "../../scene/values";
import { type Found, fileOf } from "./files";

export interface Font {
  /** The name that CSS knows it by here. */
  family: string;
  /** In ems. */
  ascent: number;
  lineHeight: number;
  file?: Blob;
}

export const STAND_IN: Font = { family: "sans-serif", ascent: 0.95, lineHeight: 1.2 };
const FONT_SIDECAR = /([^/]+?)(?:[-_](regular|bold))?\.(?:ttf|otf|woff2?)\.meta\.json$/i;

let loaded = 0;

export function fontOf(assets: Assets, guid: unknown): Found<Font> {
  return fileOf(assets, "font", guid, async (file) => {
    const family = `project-font-${++loaded}`;
    const face = await new FontFace(family, file).load();
    document.fonts.add(face);
    const dispose = () => document.fonts.delete(face);
    return { ...STAND_IN, ...metricsOf(file), family, file: new Blob([file]), dispose };
  });
}

/** A UI names a font by its id or its family. With no file of that family, it is the system's. */
export function familyOf(assets: Assets, [name, isBold]: [string, boolean]): Found<Font> {
  if (assets.find(name) || isGuid(name)) return fontOf(assets, name);
  const files = [...assets.byPath.values()].flatMap(({ path, guid }) => {
    const [, family, weight] = FONT_SIDECAR.exec(path) ?? [];
    return family?.replace(/[-_]/g, " ") === name ? { guid, weight } : [];
  });
  const file =
    files.find(({ weight }) => (weight?.toLowerCase() === "bold") === isBold) ?? files[0];
  return file ? fontOf(assets, file.guid) : {};
}

/** From a TrueType or OpenType file's tables. A canvas doesn't tell the gap between lines. */
function metricsOf(file: ArrayBuffer): Partial<Font> {
  const view = new DataView(file);
  const tables = new Map<string, number>();
  const tagAt = (at: number) => String.fromCharCode(...new Uint8Array(file, at, 4));
  if (/^(wOF|ttcf)/.test(tagAt(0))) return {};
  for (let n = 0; n < view.getUint16(4); n++) {
    tables.set(tagAt(12 + 16 * n), view.getUint32(20 + 16 * n));
  }
  const em = view.getUint16((tables.get("head") ?? 0) + 18);
  const metric = (at: number) => view.getInt16((tables.get("hhea") ?? 0) + at) / em;
  return { ascent: metric(4), lineHeight: metric(4) - metric(6) + metric(8) };
}
