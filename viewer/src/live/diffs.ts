// Reads a diff whole: with the rows that it draws, and the diffs of the other documents in it.
import type { Row } from "../../mirror.js";
import { get, type Params } from "./api";
import type { Diff, Named } from "./contract";

const MOST_OTHERS = 12;

export type WholeDiff = Omit<Diff, "rows"> & {
  /** The changed entities and their members, as they are drawn on each side. */
  rows: Record<"before" | "after", Row[]>;
  others: Diff[];
};

/** How a call that takes some of the changes names an entity, or the document's own settings. */
export function thingKey({ guid, id }: Pick<Named, "guid" | "id">, scenePath: string | null) {
  return guid ?? (id === null ? `${scenePath ?? "(untitled)"}#settings` : `#${id}`);
}

export async function readDiff(params: Params<"diff">): Promise<WholeDiff> {
  const page = await get("diff", { ...params, rows: true });
  const others = (page.documents ?? [])
    .slice(0, MOST_OTHERS)
    .map(({ path }) => get("diff", { ...params, scenePath: path ?? "" }));
  return { ...page, rows: page.rows as WholeDiff["rows"], others: await Promise.all(others) };
}
