// What an asset does when it is dropped on the scene, or used from the keyboard.
import { signal } from "@preact/signals";
import { call } from "../../live/calls";
import type { ListedAsset } from "../../live/contract";
import { addInstance, addThing } from "../../live/edits/add";
import { assign, withParts } from "../../live/edits/assets";
import { inTurn } from "../../live/selection";
import type { Node } from "../../scene/tree";
import type { Spot } from "../../space/places";

export const draggedAsset = signal<ListedAsset | null>(null);

/** Whether it becomes an entity, rather than being given to one. */
export function isPlaced({ type }: ListedAsset): boolean {
  return ["prefab", "model", "particle"].includes(type);
}

export function applyAsset(asset: ListedAsset, nodes: Node[], spot?: Spot): void {
  const effect = { kind: "particle", effect: asset.guid ?? "" } as const;
  draggedAsset.value = null;
  inTurn(async () => {
    if (!isPlaced(asset)) return assign(asset, spot ? nodes : withParts(nodes));
    if (asset.type === "prefab") return addInstance(asset, nodes.at(-1), spot);
    if (asset.type === "particle") return addThing(asset.name, effect, nodes.at(-1), spot);
    // Importing again makes only what is missing, and names the model's prefab.
    const made = await call("import-asset", { path: asset.path, source: "human" });
    if (!made?.prefab) return;
    return addInstance({ path: made.prefab, name: asset.name }, nodes.at(-1), spot);
  });
}
