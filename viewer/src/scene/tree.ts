// The rows of a scene as a tree. Nothing here recurses, because chains can be as deep as a scene.
import type { Row } from "../../mirror.js";
import { fields, number, text } from "./values";

export interface Node {
  row: Row;
  parent: Node | null;
  children: Node[];
  depth: number;
  /** A node's subtree is `order.slice(index, end)`. */
  index: number;
  end: number;
}

export function nameOf(node: Node): string {
  return text(node.row.name) || "Unnamed";
}

export function isEditable(node: Node): boolean {
  return !node.row.owner && !node.row.baseScene;
}

export function contains(ancestor: Node, node: Node): boolean {
  return ancestor.index <= node.index && node.index < ancestor.end;
}

/** Those of `nodes` that aren't below another of them. */
export function topmost(nodes: Node[]): Node[] {
  const tops: Node[] = [];
  for (const node of nodes.toSorted((a, b) => a.index - b.index)) {
    if (node.index >= (tops.at(-1)?.end ?? 0)) tops.push(node);
  }
  return tops;
}

function sortOrder(row: Row): number {
  return number(fields(row.traits.EntityAttributes).sortOrder, 0);
}

function siblingOrder(a: Node, b: Node): number {
  return sortOrder(a.row) - sortOrder(b.row);
}

export class Tree {
  /** Depth first: a parent always comes before its children. */
  readonly order: Node[] = [];
  readonly byKey = new Map<string, Node>();
  readonly byId = new Map<number, Node>();

  constructor(rows: Iterable<Row>) {
    for (const row of rows) {
      const node: Node = { row, parent: null, children: [], depth: 0, index: -1, end: 0 };
      this.byKey.set(row.key, node);
      if (row.id !== null) this.byId.set(row.id, node);
    }
    const roots: Node[] = [];
    for (const node of this.byKey.values()) {
      const { parentKey } = node.row;
      node.parent = parentKey === null ? null : (this.byKey.get(parentKey) ?? null);
      (node.parent?.children ?? roots).push(node);
    }
    for (const root of roots.sort(siblingOrder)) this.append(root);
    for (const node of this.byKey.values()) {
      if (node.index < 0) this.append(cutCycleAbove(node));
    }
    for (const node of this.order.toReversed()) {
      node.end = node.children.at(-1)?.end ?? node.index + 1;
    }
  }

  /** Takes in a changed row if that leaves the tree's shape alone, and says whether it did. */
  replace(row: Row): boolean {
    const node = this.byKey.get(row.key);
    if (!node || node.row.parentKey !== row.parentKey || node.row.id !== row.id) return false;
    if (sortOrder(node.row) !== sortOrder(row)) return false;
    node.row = row;
    return true;
  }

  /** The instance that a prefab member belongs to, or the node itself. */
  ownerOf(node: Node): Node {
    return (node.row.owner && this.byKey.get(node.row.owner)) || node;
  }

  private append(root: Node): void {
    const stack = [root];
    for (let node = stack.pop(); node; node = stack.pop()) {
      node.index = this.order.push(node) - 1;
      node.depth = node.parent ? node.parent.depth + 1 : 0;
      for (const child of node.children.sort(siblingOrder).toReversed()) stack.push(child);
    }
  }
}

/** A node that no root reaches hangs from a cycle. One member of that cycle becomes a root. */
function cutCycleAbove(start: Node): Node {
  const seen = new Set<Node>();
  let node = start;
  while (node.parent && !seen.has(node)) {
    seen.add(node);
    node = node.parent;
  }
  node.parent?.children.splice(node.parent.children.indexOf(node), 1);
  node.parent = null;
  return node;
}
