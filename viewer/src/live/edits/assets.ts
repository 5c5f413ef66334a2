// Making, renaming, deleting and assigning assets.
import type { Node } from "../../scene/tree";
import { list } from "../../scene/values";
import type { Params } from "../api";
import { act, call, faultOf } from "../calls";
import { assets, listAssetsAgain, takes, traitSchemas } from "../catalog";
import type { ListedAsset } from "../contract";
import { faultOfName, folderForNew, withSuffix } from "../names";
import { ask, notify } from "../notices";
import { describe, inspectAsset, inspectedAsset } from "../selection";
import { shownProposal, world } from "../store";
import { fileName, pathParts } from "../words";
import { canEdit, setFields } from ".";
import { isGroup } from "./arrange";

export const ASSET_KINDS = {
  material: { word: "material", folder: "materials/", suffix: ".mat.json" },
  particle: { word: "effect", folder: "effects/", suffix: ".particle.json" },
  animation: { word: "clip", folder: "animations/", suffix: ".anim.json" },
  timeline: { word: "timeline", folder: "timelines/", suffix: ".timeline.json" },
  prefab: { word: "prefab", folder: "prefabs/", suffix: ".prefab.json" },
};
const HUMAN = { source: "human" } as const;

/** Asks for the name of a new file, which goes beside the others of its type. */
function askForNew(type: keyof typeof ASSET_KINDS, value: string, make: (path: string) => unknown) {
  const { word, suffix, folder: usual } = ASSET_KINDS[type];
  const folder = folderForNew(type, usual, assets.value);
  const run = (name: string) =>
    faultOfName(name, suffix) ??
    make(withSuffix(name.includes("/") ? name : folder + name, suffix));
  ask({
    title: `New ${word}`,
    detail: `Its file is written ${shownProposal.value ? "once this is accepted" : "at once"}, in ${folder || "the project's folder"}.`,
    input: { label: "File name", value },
    answers: [{ label: "Create", run }],
  });
}

export function createAsset(type: Params<"create-asset">["type"] & keyof typeof ASSET_KINDS): void {
  askForNew(type, "", (path) =>
    faultOf(async (on) => {
      const reply = await call("create-asset", { type, path, ...HUMAN }, on);
      if (reply) inspectAsset(reply.path);
    }),
  );
}

export function createPrefab({ row }: Node): void {
  const params = { prefabAction: "create", entityId: row.id } as const;
  askForNew("prefab", row.name?.toLowerCase() ?? "", (path) =>
    faultOf((on) => act("prefab", { ...params, path }, on).then(listAssetsAgain)),
  );
}

export function renameAsset({ path: from }: ListedAsset): void {
  const { folder, stem, suffix } = pathParts(from);
  const move = (name: string) =>
    faultOf(async (on) => {
      const to = withSuffix(name.includes("/") ? name : folder + name, suffix);
      const reply = await call("move-file", { from, to, name: pathParts(to).stem, ...HUMAN }, on);
      if (reply && inspectedAsset.value === from) inspectAsset(reply.path);
      listAssetsAgain();
    });
  ask({
    title: `Rename ${fileName(from)}`,
    detail: "Whatever uses it goes on using it. A name with a / moves it to that folder.",
    input: { label: "File name", value: stem },
    answers: [{ label: "Rename", run: (name) => faultOfName(name, suffix) ?? move(name) }],
  });
}

export function deleteAsset({ path, name, type }: ListedAsset): void {
  const confirm = (detail: string, more: object, items?: string[]) => {
    const run = async () => {
      await call(
        "delete-asset",
        { path, ...more, ...HUMAN },
        {
          in_use: ({ reply }) =>
            confirm(
              "These still use it, and would be left without it:",
              { ...more, force: true },
              list(reply.usedBy).map((it) => fileName(String(it))),
            ),
          unsaved_changes: () =>
            confirm("Its unsaved edits would be lost.", { ...more, discardUnsaved: true }),
        },
      );
      listAssetsAgain();
    };
    const label = Object.keys(more).length > 0 ? "Delete anyway" : "Delete";
    ask({ title: `Delete ${name}?`, detail, items, answers: [{ label, danger: true, run }] });
  };
  const whole = ["model", "prefab"].includes(type) ? " An imported model's files go together." : "";
  confirm(`${fileName(path)} moves to .editor/trash.${whole} Undo doesn't bring it back.`, {});
}

export function discardAsset(path: string): void {
  ask({
    title: `Discard the edits to ${fileName(path)}?`,
    detail: "This can't be undone.",
    answers: [
      { label: "Discard", danger: true, run: () => act("discard-asset-edits", { paths: [path] }) },
    ],
  });
}

/** An instance or a group stands for all that is in it. */
export function withParts(nodes: Node[]): Node[] {
  const whole = (node: Node) =>
    node.row.prefab || isGroup(node) ? world.tree.order.slice(node.index, node.end) : node;
  return [...new Set(nodes.flatMap(whole))];
}

/** Puts the asset in each entity's first field that takes its type. */
export function assign({ type, guid, name }: ListedAsset, nodes: Node[]): void {
  const edits = nodes.filter(canEdit).flatMap((node) => {
    const slots = Object.keys(node.row.traits).flatMap((trait) =>
      Object.entries(traitSchemas.value.get(trait)?.fields ?? {})
        .filter(([, schema]) => takes(schema, type))
        .map(([field]) => ({ node, trait, fields: { [field]: guid } })),
    );
    return slots.slice(0, 1);
  });
  if (edits.length > 0)
    void setFields(edits, `Give ${name} to ${describe(edits.map(({ node }) => node))}`);
  else
    notify({
      tone: "warning",
      title: `Nothing there takes ${name}`,
      detail: "Give it to a shape, a model or a wall.",
    });
}
