// An instance's relation to its prefab: opening it, and applying or reverting overrides.
import type { Node } from "../../scene/tree";
import type { Params } from "../api";
import { act } from "../calls";
import { assetWithGuid } from "../catalog";
import { openDocument } from "../documents";
import { world } from "../store";

type PrefabParams = Params<"prefab">;
export type Scope = Pick<PrefabParams, "member" | "trait" | "field">;

/** Every instance has these of its own, and they never go into the prefab. */
const OWN_TO_THE_ROOT: Record<string, string[]> = {
  Transform: ["x", "y", "z", "rx", "ry", "rz"],
  EntityAttributes: ["name", "guid", "parentId", "sortOrder"],
};

export function prefabOf(node: Node) {
  return assetWithGuid(world.tree.ownerOf(node).row.prefab);
}

export function openPrefab(node: Node): boolean {
  const prefab = prefabOf(node);
  if (prefab) void openDocument(prefab.path);
  return !!prefab;
}

export function overriddenFields({ row }: Node, trait: string): string[] {
  const own = (!row.owner && OWN_TO_THE_ROOT[trait]) || [];
  return row.overridden?.[trait]?.filter((field) => !own.includes(field)) ?? [];
}

export function isOverridden(node: Node): boolean {
  const { overridden = {}, added, removedTraits, removedMembers } = node.row;
  const differs = (trait: string) =>
    !overridden[trait]?.length || overriddenFields(node, trait).length;
  return !!(
    added ||
    removedTraits?.length ||
    removedMembers?.length ||
    Object.keys(overridden).some(differs)
  );
}

export function actOnInstance(
  node: Node,
  prefabAction: PrefabParams["prefabAction"],
  more: Partial<PrefabParams> = {},
) {
  const entityId = world.tree.ownerOf(node).row.id;
  return act("prefab", { prefabAction, entityId, ...more });
}
