// Which rows the hierarchy shows, and the cursor that the keys move through them.
import { computed, signal } from "@preact/signals";
import { borrowed, select, selection, toggleSelected } from "../../live/selection";
import { liveTree, snapshots, treeShape, world } from "../../live/store";
import { ranked, rankOf } from "../../live/words";
import { type Node, nameOf } from "../../scene/tree";
import { clamp } from "../../scene/values";
import { frameSelection } from "../../viewport/tools";

export const ROW_HEIGHT = 24;
const MOST_UNFOLDED = 80;
const OUTLINE_DEPTH = 3;

export const search = signal("");
/** Where the person has overruled the default. */
const opened = signal<ReadonlyMap<string, boolean>>(new Map());
export const cursorKey = signal<string | null>(null);
/** Where the cursor was last seen, for when its row has been deleted. */
let lastIndex = 0;

/** A document that came with many entities starts as an outline. */
const openDepth = computed(() => {
  void snapshots.value;
  return world.tree.byKey.size > MOST_UNFOLDED ? OUTLINE_DEPTH : Infinity;
});

export function isOpen({ row, depth }: Node): boolean {
  return opened.value.get(row.key) ?? (!row.prefab && depth < openDepth.value);
}

export function setOpen(nodes: Node[], open: boolean): void {
  opened.value = new Map([...opened.value, ...nodes.map(({ row }) => [row.key, open] as const)]);
}

/** A match of a whole trait name or GUID comes after those of names. */
function rankOfNode(node: Node, words: string): number {
  const rank = rankOf(nameOf(node), words);
  if (rank >= 0) return rank;
  const others = [node.row.guid, ...Object.keys(node.row.traits)];
  return others.some((it) => it?.toLowerCase() === words) ? 9 : -1;
}

export const rows = computed((): Node[] => {
  const words = search.value.trim().toLowerCase();
  if (words) return ranked(liveTree().order, (node) => rankOfNode(node, words));
  // An edit of a field leaves the rows as they are, however many there are.
  void treeShape.value;
  return world.tree.unfolded(isOpen);
});

export const cursorIndex = computed((): number => {
  const node = world.tree.byKey.get(cursorKey.value ?? "");
  const index = rows.value.indexOf(node as Node);
  if (index >= 0) lastIndex = index;
  return index;
});

export function choose(node: Node, event: MouseEvent | KeyboardEvent): void {
  const [from, to] = [cursorIndex.value, rows.value.indexOf(node)];
  if (event.shiftKey && from >= 0) {
    const range = rows.value.slice(Math.min(from, to), Math.max(from, to) + 1);
    const added = new Set(to < from ? range.reverse() : range);
    select([...selection.value.filter((other) => !added.has(other)), ...added]);
  } else if (event instanceof MouseEvent && (event.metaKey || event.ctrlKey)) toggleSelected(node);
  else select([node]);
  cursorKey.value = node.row.key;
}

export function onTreeKey(event: KeyboardEvent): void {
  const at = cursorIndex.value;
  const node = rows.value[at];
  const goTo = (index: number) => {
    const next = rows.value[clamp(index, 0, rows.value.length - 1)];
    if (next) choose(next, event);
  };
  const canFold = node && node.children.length > 0 && !search.value;
  const moves: Record<string, () => void> = {
    ArrowDown: () => goTo(node ? at + 1 : lastIndex),
    ArrowUp: () => goTo((node ? at : lastIndex) - 1),
    PageDown: () => goTo(at + 20),
    PageUp: () => goTo(at - 20),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    Enter: () => frameSelection(),
    ArrowRight: () => canFold && (isOpen(node) ? goTo(at + 1) : setOpen([node], true)),
    ArrowLeft: () => {
      if (canFold && isOpen(node)) setOpen([node], false);
      else if (node?.parent && !search.value) choose(node.parent, event);
    },
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  moves[event.key]?.();
}

/** Makes a newly selected entity's row show, and moves the cursor there. */
export function reveal(node: Node): void {
  const closed: Node[] = [];
  for (let above = node.parent; above; above = above.parent) if (!isOpen(above)) closed.push(above);
  if (closed.length > 0) setOpen(closed, true);
  if (!borrowed.value && !rows.value.includes(node)) search.value = "";
  cursorKey.value = node.row.key;
}
