// The edits that a person can make to entities. Each is one undo entry.
import { contains, isEditable, type Node, nameOf, topmost } from "../scene/tree";
import { type Fields, fields } from "../scene/values";
import { act, mutate } from "./calls";
import { drafts, type FieldEdit, showUntil } from "./previews";
import { selectIds, selection } from "./selection";
import { traitSchemas } from "./store";
import type { Reply } from "./types";

function refTo({ row }: Node): Fields {
  return row.guid === row.key ? { guid: row.guid } : { id: row.id };
}

export function describe(nodes: Node[]): string {
  return nodes.length === 1 && nodes[0] ? nameOf(nodes[0]) : `${nodes.length} entities`;
}

export function editableSelection(): Node[] {
  return topmost(selection.value.filter(isEditable));
}

export async function setFields(edits: FieldEdit[], label: string): Promise<void> {
  drafts.value = edits;
  const ops = edits.map(({ node, trait, fields }) => ({
    op: "setTrait",
    entity: refTo(node),
    trait,
    fields,
  }));
  showUntil(edits, (await mutate(ops, label))?.revision ?? 0);
}

export function setActive(node: Node, isActive: boolean): void {
  const label = `${isActive ? "Show" : "Hide"} ${nameOf(node)}`;
  void setFields([{ node, trait: "EntityAttributes", fields: { isActive } }], label);
}

export function addTrait(node: Node, trait: string): void {
  const schema = traitSchemas.value.get(trait);
  // Only what has no default, such as a Wall's ends, needs a value to start with.
  const needed = Object.entries(fields(schema?.example)).filter(
    ([field]) => schema?.fields[field]?.default === undefined,
  );
  const op = { op: "setTrait", entity: refTo(node), trait, fields: Object.fromEntries(needed) };
  void mutate([op], `Add ${trait} to ${nameOf(node)}`);
}

export function removeTrait(node: Node, trait: string): void {
  const op = { op: "removeTrait", entity: refTo(node), trait };
  void mutate([op], `Remove ${trait} from ${nameOf(node)}`);
}

function selectCreated(reply: Reply | null): void {
  const created = (reply?.created ?? [reply]).flatMap((made) => made?.id ?? []);
  if (created.length > 0) void selectIds(created);
}

export async function create(spec: Fields): Promise<void> {
  const buildsOnLevel = ["wall", "zone", "room"].includes(String(spec.kind));
  let level = buildsOnLevel ? selection.value.at(-1) : null;
  while (level && !(level.row.traits.Level && isEditable(level))) level = level.parent;
  selectCreated(await act("create-entity", { spec, parentId: level?.row.id }));
}

export async function instantiate(path: string): Promise<void> {
  selectCreated(await act("prefab", { prefabAction: "instantiate", path }));
}

export function detach(node: Node): void {
  void act("prefab", { prefabAction: "detach", entityId: node.row.id });
}

export async function duplicateSelection(): Promise<void> {
  const nodes = editableSelection();
  const ops = nodes.map((node) => ({ op: "duplicateEntity", entity: refTo(node) }));
  if (ops.length > 0) selectCreated(await mutate(ops, `Duplicate ${describe(nodes)}`));
}

export function deleteSelection(): void {
  const nodes = editableSelection();
  const ops = nodes.map((node) => ({ op: "removeEntity", entity: refTo(node) }));
  if (ops.length > 0) void mutate(ops, `Delete ${describe(nodes)}`);
}

export function canReparent(nodes: Node[], parent: Node | null): boolean {
  if (parent && (!isEditable(parent) || nodes.some((node) => contains(node, parent)))) return false;
  return nodes.some((node) => node.parent !== parent);
}

export function reparent(nodes: Node[], parent: Node | null): void {
  const ops = nodes.map((node) => ({
    op: "reparentEntity",
    entity: refTo(node),
    parent: parent && refTo(parent),
  }));
  void mutate(ops, `Move ${describe(nodes)} to ${parent ? nameOf(parent) : "the root"}`);
}
