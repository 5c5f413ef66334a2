// The plain edits of entities and prefab members. Each is one undo entry.
import { contains, type Node, nameOf, sortOrderOf, topmost } from "../../scene/tree";
import { type Fields, fields, number, text } from "../../scene/values";
import { mutate, type Op } from "../calls";
import { traitSchemas } from "../catalog";
import type { Named } from "../contract";
import { drafts, type FieldEdit, sentEdits } from "../previews";
import { describe } from "../selection";
import { state, world } from "../store";

export function refTo(node: Node): Fields {
  const { owner, member, guid, key, id } = node.row;
  if (owner) return { instance: refTo(world.tree.ownerOf(node)), member };
  return guid === key ? { guid } : { id };
}

/** A base scene's entities are edited in their own document. */
export function canEdit({ row }: Node): boolean {
  return !row.baseScene;
}

/** A prefab's member keeps its place in the hierarchy, and can't be taken out of its instance. */
export function canRearrange(node: Node): boolean {
  return canEdit(node) && !node.row.owner;
}

export function isPrefabShown(): boolean {
  return !!state.value?.documents?.some(({ active, type }) => active && type === "prefab");
}

/** In a prefab's own tab. It has to stay, and each instance has its own place for it. */
export function isPrefabRoot(node: Node): boolean {
  return !node.parent && isPrefabShown();
}

/** Those that can be deleted or duplicated. */
export function removable(nodes: Node[]): Node[] {
  return editable(nodes.filter((node) => !isPrefabRoot(node)));
}

export function editable(nodes: Node[]): Node[] {
  return topmost(nodes.filter(canEdit));
}

/** A door or a window in a wall. The wall places it, and it takes no Transform. */
export function isInWall({ row, parent }: Node): boolean {
  return !!(row.traits.Door || row.traits.Window) && !!parent?.row.traits.Wall;
}

/** Those that can be moved, turned and scaled. */
export function posable(nodes: Node[]): Node[] {
  return removable(nodes).filter((node) => !isInWall(node));
}

export function rearrangeable(nodes: Node[]): Node[] {
  return topmost(nodes.filter((node) => canRearrange(node) && !isPrefabRoot(node)));
}

export function nodesMade(created: Named[] | undefined): Node[] | undefined {
  const { byId, byKey, order } = world.tree;
  const find = (made: Named) => {
    const { id, owner, member } = fields(made);
    const instance = byKey.get(text(owner));
    if (!instance) return byId.get(number(id, -1));
    return order.slice(instance.index, instance.end).find(({ row }) => row.member === member);
  };
  return created && topmost(created.flatMap((made) => find(made) ?? []));
}

export function setTrait(node: Node, trait: string, fields: Fields): Op {
  return { op: "setTrait", entity: refTo(node), trait, fields };
}

/** The values show at once, and stay until the daemon's own arrive. A null is the default. */
export async function setFields(edits: FieldEdit[], label: string): Promise<void> {
  sentEdits.value = [...sentEdits.peek(), ...edits];
  drafts.value = [];
  await mutate(
    edits.map(({ node, trait, fields }) => setTrait(node, trait, fields)),
    label,
  );
  const answered = new Set(edits);
  sentEdits.value = sentEdits.peek().filter((edit) => !answered.has(edit));
}

export function isActive({ row }: Node): boolean {
  return fields(row.traits.EntityAttributes).isActive !== false;
}

export function setActive(nodes: Node[], isActive: boolean): Promise<void> {
  const edits = nodes.map((node) => ({ node, trait: "EntityAttributes", fields: { isActive } }));
  return setFields(edits, `${isActive ? "Show" : "Hide"} ${describe(nodes)}`);
}

export function addTrait(nodes: Node[], trait: string): void {
  const schema = traitSchemas.value.get(trait);
  // Only what has no default, such as a Wall's ends, needs a value to start with.
  const needed = Object.entries(fields(schema?.example)).filter(
    ([field]) => schema?.fields[field]?.default === undefined,
  );
  const lacking = nodes.filter(({ row }) => !row.traits[trait]);
  const ops = lacking.map((node) => setTrait(node, trait, Object.fromEntries(needed)));
  void mutate(ops, `Add ${trait} to ${describe(lacking)}`);
}

export function removeTrait(nodes: Node[], trait: string): void {
  const ops = nodes.map((node): Op => ({ op: "removeTrait", entity: refTo(node), trait }));
  void mutate(ops, `Remove ${trait} from ${describe(nodes)}`);
}

export async function duplicate(nodes: Node[]): Promise<Node[] | undefined> {
  const ops = nodes.map((node): Op => ({ op: "duplicateEntity", entity: refTo(node) }));
  const reply = await mutate(ops, `Duplicate ${describe(nodes)}`);
  // After a refusal nothing is selected, or a hasty Delete would take the original.
  return nodesMade(reply?.created ?? []);
}

export async function remove(nodes: Node[]): Promise<Node[] | undefined> {
  const ops = nodes.map((node): Op => ({ op: "removeEntity", entity: refTo(node) }));
  return (await mutate(ops, `Delete ${describe(nodes)}`)) ? [] : undefined;
}

export function canReparent(nodes: Node[], parent: Node | null): boolean {
  if (nodes.length === 0) return false;
  return !parent || (canRearrange(parent) && !nodes.some((node) => contains(node, parent)));
}

/** They become its children: just before `next`, or else the last ones. */
export function reparent(nodes: Node[], parent: Node | null, next?: Node) {
  const siblings = (parent?.children ?? world.tree.order).filter(
    (node) => node.parent === parent && canRearrange(node) && !nodes.includes(node),
  );
  const earlier = siblings.filter(({ index }) => !next || index < next.index);
  const later = siblings.slice(earlier.length);
  const [last, following] = [earlier.at(-1), later[0]];
  const first = following ? sortOrderOf(following) - nodes.length : 0;
  let sortOrder = last ? sortOrderOf(last) + 1 : first;
  const ops = nodes.map(
    (node): Op => ({
      op: "reparentEntity",
      entity: refTo(node),
      parent: parent && refTo(parent),
      sortOrder: sortOrder++,
    }),
  );
  if (following && sortOrderOf(following) < sortOrder) {
    const shift = sortOrder - sortOrderOf(following);
    const shifted = (node: Node) => ({ sortOrder: sortOrderOf(node) + shift });
    ops.push(...later.map((node) => setTrait(node, "EntityAttributes", shifted(node))));
  }
  const place = next ? `above ${nameOf(next)}` : `to ${parent ? nameOf(parent) : "the top level"}`;
  return mutate(ops, `Move ${describe(nodes)} ${place}`);
}
