// Edits that go by where things are: group, ungroup, align and drop.
import { MathUtils, Vector3 } from "three";
import { contains, type Node } from "../../scene/tree";
import { rounded } from "../../scene/values";
import { boundsOf, localPoint, originOf } from "../../space/places";
import { act, mutate, type Op } from "../calls";
import { describe } from "../selection";
import { canRearrange, nodesMade, refTo, sortOrderOf } from ".";

export type Axis = "x" | "y" | "z";
export type Side = "min" | "centre" | "max";

/** Has children, and is nothing itself. */
export function isGroup({ row, children }: Node): boolean {
  const isBare = Object.keys(row.traits).every((it) =>
    ["Transform", "EntityAttributes"].includes(it),
  );
  return isBare && children.length > 0 && !row.prefab;
}

function commonParent(nodes: Node[]): Node | null {
  let parent = nodes[0]?.parent ?? null;
  const holdsAll = (above: Node) => canRearrange(above) && nodes.every((it) => contains(above, it));
  while (parent && !holdsAll(parent)) parent = parent.parent;
  return parent;
}

export async function group(nodes: Node[]): Promise<Node[] | undefined> {
  const parent = commonParent(nodes);
  // The later ops need a name for what the first one makes.
  const guid = MathUtils.generateUUID();
  const sortOrder = nodes[0] && sortOrderOf(nodes[0]);
  const traits = {
    Transform: localPoint(parent, boundsOf(nodes).getCenter(new Vector3())),
    EntityAttributes: { guid, ...(sortOrder ? { sortOrder } : {}) },
  };
  const ops: Op[] = [
    { op: "addEntity", name: "Group", traits, parent: parent && refTo(parent) },
    ...nodes.map((node): Op => ({ op: "reparentEntity", entity: refTo(node), parent: { guid } })),
  ];
  return nodesMade((await mutate(ops, `Group ${describe(nodes)}`))?.created);
}

export async function ungroup(groups: Node[]): Promise<Node[] | undefined> {
  const freed = groups.flatMap(({ children }) => children);
  const ops = groups.flatMap((held): Op[] => {
    const parent = held.parent && refTo(held.parent);
    return [
      ...held.children.map((it): Op => ({ op: "reparentEntity", entity: refTo(it), parent })),
      { op: "removeEntity", entity: refTo(held) },
    ];
  });
  return (await mutate(ops, `Ungroup ${describe(groups)}`)) ? freed : undefined;
}

export function dropToSurface(nodes: Node[]) {
  const ids = nodes.flatMap(({ row }) => row.id ?? []);
  return act("drop-entities", { ids, label: `Drop ${describe(nodes)}` });
}

/** Lines up that side of each one's bounds with the same side of them all. */
export function align(nodes: Node[], axis: Axis, side: Side) {
  const sideOf = (some: Node[]) => {
    const box = boundsOf(some);
    return (side === "centre" ? box.getCenter(new Vector3()) : box[side])[axis];
  };
  const line = sideOf(nodes);
  const ops = nodes.map((node): Op => {
    const fields = { [axis]: rounded(originOf(node)[axis] + line - sideOf([node]), 4) };
    return { op: "setTrait", entity: refTo(node), trait: "Transform", fields, space: "world" };
  });
  return mutate(ops, `Align ${describe(nodes)}`);
}
