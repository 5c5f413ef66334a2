// The rows of a scene as a tree. Nothing here recurses, because chains can be as deep as a scene.
import type { Row } from "../../mirror.js";
import { fields, number, text } from "./values";

export class Node {
  parent: Node | null = null;
  /** The children in no order, which costs nothing to keep up. */
  readonly below = new Set<Node>();
  sorted: Node[] | undefined;
  readonly place = { index: -1, end: -1 };
  /** Holds for as long as the tree has that `shape`. */
  private readonly counted = { depth: 0, shape: -1 };

  constructor(
    public row: Row,
    private readonly tree: Tree,
    readonly arrival: number,
  ) {}

  get children(): Node[] {
    this.sorted ??= [...this.below].sort(siblingOrder);
    return this.sorted;
  }

  /** A node's subtree is `order.slice(index, end)`. After a change, asking numbers every node. */
  get index(): number {
    return this.tree.placeOf(this).index;
  }

  get end(): number {
    return this.tree.placeOf(this).end;
  }

  get depth(): number {
    const { shape } = this.tree;
    const chain: Node[] = [];
    let above: Node | null = this;
    for (; above && above.counted.shape !== shape; above = above.parent) chain.push(above);
    let depth = above?.counted.depth ?? -1;
    for (const { counted } of chain.reverse()) [counted.depth, counted.shape] = [++depth, shape];
    return depth;
  }
}

export function nameOf(node: Node): string {
  return text(node.row.name) || "Unnamed";
}

export function contains(ancestor: Node, node: Node): boolean {
  return ancestor.index <= node.index && node.index < ancestor.end;
}

/** Those of `nodes` that aren't below another of them. */
export function topmost(nodes: Node[]): Node[] {
  if (nodes.length < 2) return nodes;
  const tops: Node[] = [];
  for (const node of nodes.toSorted((a, b) => a.index - b.index)) {
    if (node.index >= (tops.at(-1)?.end ?? 0)) tops.push(node);
  }
  return tops;
}

export function sortOrderOf({ row }: { row: Row }): number {
  return number(fields(row.traits.EntityAttributes).sortOrder, 0);
}

/** An entity keeps its id through an undo, and so comes back to its place. */
function siblingOrder(a: Node, b: Node): number {
  const byId = (a.row.id ?? -1) - (b.row.id ?? -1);
  return sortOrderOf(a) - sortOrderOf(b) || byId || a.arrival - b.arrival;
}

export class Tree {
  readonly byKey = new Map<string, Node>();
  readonly byId = new Map<number, Node>();
  readonly roots = new Set<Node>();
  /** Rises when a node comes, goes or changes its place. */
  shape = 0;
  /** Each of these sets is given every node that changes, and is emptied by its reader. */
  readonly followers = new Set<Set<Node>>();
  /** Roots only because their parent is missing, or is below them. */
  private readonly loose = new Set<Node>();
  /** Those whose key isn't their GUID, such as prefab members. */
  private readonly byOtherGuid = new Map<unknown, Node>();
  private ordered: Node[] | undefined;
  private sortedRoots: Node[] | undefined;
  private arrivals = 0;

  constructor(rows: Iterable<Row>) {
    this.change(rows, []);
  }

  /** Depth first: a parent always comes before its children. */
  get order(): Node[] {
    this.ordered ??= this.numbered();
    return this.ordered;
  }

  /** In `order`, without what is below a node that isn't open. */
  unfolded(isOpen: (parent: Node) => boolean): Node[] {
    this.sortedRoots ??= [...this.roots].sort(siblingOrder);
    const [found, stack]: [Node[], Node[]] = [[], this.sortedRoots.toReversed()];
    for (let node = stack.pop(); node; node = stack.pop()) {
      found.push(node);
      if (node.below.size === 0 || !isOpen(node)) continue;
      for (const child of node.children.toReversed()) stack.push(child);
    }
    return found;
  }

  placeOf(node: Node): Node["place"] {
    void this.order;
    return node.place;
  }

  /** Costs what changed, whatever the size of the tree. */
  change(upsert: Iterable<Row>, remove: Iterable<string>): void {
    const moving = new Set<Node>();
    for (const key of remove) {
      const node = this.byKey.get(key);
      if (!node) continue;
      this.byKey.delete(key);
      this.forgetIds(node);
      node.place.index = node.place.end = -1;
      for (const orphan of [node, ...node.below]) moving.add(orphan);
    }
    for (const row of upsert) {
      const known = this.byKey.get(row.key);
      const node = known ?? new Node(row, this, this.arrivals++);
      const was = node.row;
      const stays = was.parentKey === row.parentKey && sortOrderOf(node) === sortOrderOf({ row });
      if (!known || !stays || was.id !== row.id) moving.add(node);
      if (known) this.forgetIds(node);
      node.row = row;
      this.byKey.set(row.key, node);
      if (row.id !== null) this.byId.set(row.id, node);
      if (row.guid && row.guid !== row.key) this.byOtherGuid.set(row.guid, node);
      this.touch(node);
    }
    if (moving.size === 0) return;
    for (const node of this.loose) moving.add(node);
    for (const node of moving) this.unlink(node);
    for (const node of moving) if (this.has(node)) this.link(node);
    this.ordered = undefined;
    this.shape++;
  }

  has(node: Node): boolean {
    return this.byKey.get(node.row.key) === node;
  }

  withGuid(guid: unknown): Node | undefined {
    return this.byKey.get(text(guid)) ?? this.byOtherGuid.get(guid);
  }

  /** The instance that a prefab member belongs to, or the node itself. */
  ownerOf(node: Node): Node {
    return (node.row.owner && this.byKey.get(node.row.owner)) || node;
  }

  private touch(node: Node): void {
    for (const follower of this.followers) follower.add(node);
  }

  private forgetIds(node: Node): void {
    const { id, guid } = node.row;
    if (this.byOtherGuid.get(guid) === node) this.byOtherGuid.delete(guid);
    if (id !== null && this.byId.get(id) === node) this.byId.delete(id);
  }

  private unlink(node: Node): void {
    if ((node.parent?.below ?? this.roots).delete(node)) this.childrenChanged(node.parent);
    this.loose.delete(node);
    this.touch(node);
    node.parent = null;
  }

  private link(node: Node): void {
    const { parentKey } = node.row;
    const parent = parentKey === null ? undefined : this.byKey.get(parentKey);
    node.parent = parent && !wouldLoop(node, parent) ? parent : null;
    if (parentKey !== null && !node.parent) this.loose.add(node);
    (node.parent?.below ?? this.roots).add(node);
    this.childrenChanged(node.parent);
  }

  private childrenChanged(parent: Node | null): void {
    if (parent) {
      parent.sorted = undefined;
      this.touch(parent);
    } else this.sortedRoots = undefined;
  }

  private numbered(): Node[] {
    const order = this.unfolded(() => true);
    for (const [index, { place }] of order.entries()) place.index = index;
    for (const { place, children } of order.toReversed()) {
      place.end = children.at(-1)?.place.end ?? place.index + 1;
    }
    return order;
  }
}

function wouldLoop(node: Node, parent: Node): boolean {
  if (node.below.size === 0) return parent === node;
  let above: Node | null = parent;
  while (above && above !== node) above = above.parent;
  return above === node;
}
