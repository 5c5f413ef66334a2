// Edits that go by where things are: group, ungroup, align and drop.
import type { Node } from "../../scene/tree";
import type { Params } from "../api";
import { act } from "../calls";
import { describe } from "../selection";
import { nodesMade, refTo } from ".";

export type Axis = Params<"align-entities">["axis"];
export type Side = NonNullable<Params<"align-entities">["side"]>;

/** Has children, and is nothing itself. */
export function isGroup({ row, children }: Node): boolean {
  const isBare = Object.keys(row.traits).every((it) =>
    ["Transform", "EntityAttributes"].includes(it),
  );
  return isBare && children.length > 0 && !row.prefab;
}

export async function group(nodes: Node[]): Promise<Node[] | undefined> {
  const made = await act("group-entities", { guids: nodes.map(refTo) });
  return nodesMade(made ? [made] : undefined);
}

export async function ungroup(groups: Node[]): Promise<Node[] | undefined> {
  const freed = groups.flatMap(({ children }) => children);
  return (await act("ungroup-entities", { guids: groups.map(refTo) })) ? freed : undefined;
}

export function dropToSurface(nodes: Node[]) {
  const ids = nodes.flatMap(({ row }) => row.id ?? []);
  return act("drop-entities", { ids, label: `Drop ${describe(nodes)}` });
}

export function align(nodes: Node[], axis: Axis, side: Side) {
  return act("align-entities", { guids: nodes.map(refTo), axis, side });
}
