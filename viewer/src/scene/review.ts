// The live scene with one side of a diff laid over it, and ghosts of the other.
import type { Row } from "../../mirror.js";
import { Assets } from "./assets";
import { shapeOf } from "./shape";
import { type Node, Tree } from "./tree";
import { type Fields, fields } from "./values";
import type { SceneData } from "./world";

type Side = "before" | "after";

export interface Changes {
  /** Resolved rows of just the changed entities. */
  rows: Record<Side, Row[]>;
  assets?: { path: string; changes?: ({ pointer: string } & Partial<Record<Side, unknown>>)[] }[];
  side: Side;
  /** Whether the world shows the changes already. Its rows are then the newer ones. */
  isApplied?: boolean;
  /** Further changes that the world shows, and that are to be drawn as if they weren't there. */
  leftOut?: Record<Side, Row[]>;
}

/** `gone` and `left` are ghosts: of what was removed, and at the place that something has left. */
export type Look = "added" | "removed" | "changed" | "gone" | "left" | "unseen";
type Marked = Row & { look?: Look };

const MOST_GHOSTS = 5000;
const GHOST = "ghost:";

export function lookOf(node: Node): Look | undefined {
  return (node.row as Marked).look;
}

export function isGhost(node: Node): boolean {
  const look = lookOf(node);
  return look === "gone" || look === "left" || look === "unseen";
}

export function ghostKey(key: string): string {
  return GHOST + key;
}

/** These keys, and those that their ghosts would have. */
export function withGhosts(keys: Iterable<string>): string[] {
  return [...keys].flatMap((key) => [key, ghostKey(key)]);
}

export class Review implements SceneData {
  private live: Tree | undefined;
  private own = new Tree([]);
  private readonly touched = new Set<Node>();
  /** What stands in place of the live rows; null for an entity that this side lacks. */
  private laid = new Map<string, Marked | null>();
  private laidFor: Changes | undefined;
  private patched: { from: Assets; by: Changes; assets: Assets } | undefined;

  constructor(
    private readonly world: SceneData,
    public changes: Changes,
  ) {}

  get tree(): Tree {
    const live = this.world.tree;
    if (live !== this.live) {
      this.end();
      this.live = live;
      live.followers.add(this.touched);
      this.own = new Tree([...live.byKey.values()].map(({ row }) => row));
    } else if (this.laidFor === this.changes && this.touched.size === 0) return this.own;
    const stale = new Set([...this.laid.keys(), ...[...this.touched].map(({ row }) => row.key)]);
    this.touched.clear();
    this.laid = lay(this.changes, live);
    this.laidFor = this.changes;
    const [upsert, remove]: [Row[], string[]] = [[], []];
    for (const key of new Set([...stale, ...this.laid.keys()])) {
      const row = this.laid.has(key) ? this.laid.get(key) : live.byKey.get(key)?.row;
      if (row) upsert.push(row);
      else remove.push(key);
    }
    this.own.change(upsert, remove);
    return this.own;
  }

  get assets(): Assets {
    const from = this.world.assets;
    if (this.patched?.from !== from || this.patched.by !== this.changes) {
      this.patched = { from, by: this.changes, assets: patch(from, this.changes) };
    }
    return this.patched.assets;
  }

  end(): void {
    this.live?.followers.delete(this.touched);
  }
}

function lay({ rows, side, isApplied, leftOut }: Changes, live: Tree): Map<string, Marked | null> {
  const before = new Map(rows.before.map((row) => [row.key, row]));
  const after = new Map(rows.after.map((row) => [row.key, row]));
  const laid = new Map<string, Marked | null>();
  const ghosts = new Map<string, Look>();
  for (const { key } of leftOut?.after ?? []) laid.set(key, null);
  for (const row of leftOut?.before ?? []) laid.set(row.key, row);
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(key), after.get(key)];
    // A wall that only its neighbour has reshaped is shown, but is no change of its own.
    const differs = JSON.stringify({ ...was, shape: 0 }) !== JSON.stringify({ ...is, shape: 0 });
    const look = !was ? "added" : !is ? "removed" : differs ? "changed" : undefined;
    const row = side === "before" ? was : isApplied ? live.byKey.get(key)?.row : is;
    laid.set(key, row ? { ...row, look } : null);
    if (was && !is) ghosts.set(key, "gone");
    if (was && is && differs && placeOf(was) !== placeOf(is)) ghosts.set(key, "left");
  }
  if (side === "before") return laid;

  const earlier = (key: string) =>
    before.get(key) ??
    (after.has(key) ? undefined : laid.has(key) ? laid.get(key) : live.byKey.get(key)?.row);
  const earlierChildren = Map.groupBy(rows.before, (row) => row.parentKey);
  for (const [key, look] of ghosts) {
    if (look !== "left" || ghosts.size > MOST_GHOSTS) continue;
    const now = [...(live.byKey.get(key)?.below ?? [])].map(({ row }) => row);
    for (const { key: child } of [...now, ...(earlierChildren.get(key) ?? [])]) {
      if (!ghosts.has(child) && earlier(child)?.parentKey === key) ghosts.set(child, "left");
    }
  }
  // A ghost stands where its ancestors stood, so they come too.
  for (const [key, look] of ghosts) {
    const row = earlier(key);
    if (!row) continue;
    const { parentKey } = row;
    if (parentKey !== null && !ghosts.has(parentKey)) ghosts.set(parentKey, "unseen");
    const keys = { key: ghostKey(key), parentKey: parentKey && ghostKey(parentKey) };
    laid.set(keys.key, { ...row, ...keys, id: null, look });
  }
  return laid;
}

/** Whatever decides the room that an entity takes. */
function placeOf(row: Row): string {
  const { Transform, Renderable3DPrimitive } = row.traits;
  const corners = shapeOf(row)?.parts.map(({ positions }) => positions);
  return JSON.stringify([row.parentKey, Transform, fields(Renderable3DPrimitive).size, corners]);
}

function patch(live: Assets, { assets = [], side }: Changes): Assets {
  const byPath = new Map(live.byPath);
  for (const { path, changes = [] } of assets) {
    const asset = byPath.get(path);
    if (!asset) continue;
    const holder: Fields = { data: structuredClone(asset.data) };
    for (const change of changes) {
      const steps = `data${change.pointer}`
        .split("/")
        .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
      const last = steps.pop() ?? "";
      const inner = steps.reduce<unknown>(ownValue, holder);
      if (inner instanceof Object) Reflect.set(inner, last, change[side] ?? undefined);
    }
    byPath.set(path, { ...asset, data: holder.data });
  }
  return new Assets(byPath, live.daemon);
}

function ownValue(holder: unknown, key: string): unknown {
  return holder instanceof Object && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : null;
}
