// A diff as things, each with what changed in it.
import type { Row } from "../../../mirror.js";
import { assets } from "../../live/catalog";
import type { Diff, Named } from "../../live/contract";
import { thingKey, type WholeDiff } from "../../live/diffs";
import { fileName, pathParts } from "../../live/words";
import { fields, list, text } from "../../scene/values";
import { same } from "../fields/field";
import { type Line, linesOf, linesOfTraits } from "./values";

export interface Fold {
  sentence: string;
}

export interface Thing {
  /** An entity's key, a file's path, or what names the document's own settings. */
  key: string;
  isSettings?: boolean;
  name: string;
  kind: "added" | "removed" | "changed";
  /** Of an asset or a prefab. */
  type?: string;
  lines: Line[];
  note?: string;
  /** What happened to it, as the daemon says it. */
  sentence?: string;
  /** Many like changes share one, and show as that one line until it is unfolded. */
  fold?: Fold;
}

export function thingsOf(page: WholeDiff): Thing[] {
  const [before, after] = [byEntity(page.rows.before), byEntity(page.rows.after)];
  const entities = entitiesOf(page).map((thing): Thing => {
    const [was, is] = [before.get(thing.key), after.get(thing.key)];
    if (!(was && is && (was[0]?.prefab || is[0]?.prefab))) return thing;
    const lines = instanceLines(was, is);
    return { ...thing, lines, note: lines.length ? undefined : "Only what it overrides differs" };
  });
  return [...entities, ...page.diff.assets.map(assetThing), ...documentsOf(page)];
}

/** Each entity's row, followed by those of its members. */
export function byEntity(rows: Row[]): Map<string, Row[]> {
  return Map.groupBy(rows, ({ key, owner }) => owner ?? key);
}

function entitiesOf({ diff, scenePath, lines = [] }: Pick<Diff, "diff" | "scenePath" | "lines">) {
  const keyOf = (row: Pick<Named, "guid" | "id">) => thingKey(row, scenePath);
  const said = new Map<string, Pick<Thing, "sentence" | "fold">>();
  for (const line of lines) {
    const fold = line.items ? { sentence: line.text } : undefined;
    for (const item of line.items ?? [line]) said.set(keyOf(item), { sentence: item.text, fold });
  }
  const things = new Map<string, Thing>();
  const thingOf = (row: Named, kind: Thing["kind"]): Thing => {
    const key = keyOf(row);
    const isSettings = !row.guid && row.id === null;
    const name = row.name || (isSettings ? "Settings" : "Unnamed");
    const thing = things.get(key) ?? { key, kind, isSettings, name, lines: [], ...said.get(key) };
    things.set(key, thing);
    return thing;
  };
  for (const row of diff.added) thingOf(row, "added");
  for (const row of diff.removed) thingOf(row, "removed");
  for (const row of diff.changed) {
    const lines = linesOf(row, row.before, row.after);
    thingOf(row, "changed").lines.push(...within(text(fields(row).member), lines));
  }
  return [...things.values()];
}

function within(part: string | undefined, lines: Line[]): Line[] {
  return part ? lines.map((line) => ({ ...line, label: `${part}: ${line.label}` })) : lines;
}

/** An instance stores overrides, whose absence says nothing. So it is compared as it is drawn. */
function instanceLines(was: Row[], is: Row[]): Line[] {
  const [before, after] = [was[0]?.prefab, is[0]?.prefab];
  const isSwapped = before !== after;
  const sides = [was, is].map((rows) => new Map(rows.map((row) => [row.key, row])));
  const keys = new Set([...was, ...is].map(({ key }) => key));
  const lines = [...keys].slice(0, isSwapped ? 1 : undefined).flatMap((key): Line[] => {
    const [old, now] = sides.map((side) => side.get(key));
    if (!old || !now) {
      const { member = "", parentKey } = old ?? now ?? {};
      const wentWithParent = sides.some((side) => !side.has(parentKey ?? ""));
      return wentWithParent ? [] : [{ label: member, fate: now ? "added" : "removed" }];
    }
    return within(now.owner && (now.name ?? ""), linesOfTraits(old.traits, now.traits));
  });
  return isSwapped ? [{ label: "Prefab", before, after }, ...lines] : lines;
}

function assetThing(row: Record<string, unknown>): Thing {
  const [key, type] = [text(row.path), text(row.type)];
  const name = assets.value.find(({ path }) => path === key)?.name ?? pathParts(key).stem;
  const lines = list(row.changes)
    .map(fields)
    .flatMap(({ pointer, before, after }) =>
      linesOf({ pointer: text(pointer), type }, before, after),
    );
  if (!row.added) return { key, name, type, kind: "changed", lines };
  const set = lines.filter(
    (line) => line.label !== "Id" && !same(line.after, line.schema?.default),
  );
  return { key, name, type, kind: "added", lines: set, note: `New file: ${key}` };
}

/** Another document is taken or left whole. */
function documentsOf({ documents = [], others }: WholeDiff): Thing[] {
  return documents.map(({ path, type, added }) => {
    const own = others.find(({ scenePath }) => scenePath === path);
    const things = (own ? entitiesOf(own) : []).filter(({ isSettings }) => !(added && isSettings));
    const lines = things.flatMap(({ name, kind, lines }) =>
      kind === "changed" ? within(name, lines) : [{ label: name, fate: kind }],
    );
    const [kind, note] = added ? (["added", `New file: ${path}`] as const) : (["changed"] as const);
    return { key: path ?? "", name: fileName(path), type, kind, lines, note };
  });
}
