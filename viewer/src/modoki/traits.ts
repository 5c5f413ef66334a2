// Writes a row's traits into an entity of the engine's, field by field.
import * as engine from "@modoki/engine/runtime";
import type { Row } from "../../mirror.js";
import { shapeOf } from "../scene/shape";

type Fields = engine.Fields;
/** A tag has `true` in place of fields. */
export type Traits = Record<string, Fields | true>;

/** Too little to matter, but enough for the engine to see a change. */
const NUDGE = 1e-10;
const SCALES = ["sx", "sy", "sz"];

export function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Without PrefabInstance, since a row's members are rows too, and without the file's parent id. */
export function traitsOf(row: Row): Traits {
  const { PrefabInstance: _, EntityAttributes, ...others } = row.traits as Traits;
  const named = { name: row.name ?? "", guid: row.guid ?? "", parentId: 0 };
  return {
    // Without a Transform, its parts would not follow the Level above it.
    ...(shapeOf(row) && { Transform: {} }),
    ...others,
    EntityAttributes: { ...fieldsOf(EntityAttributes), ...named },
  };
}

/** Like a scene's loader, it skips the traits that the game doesn't know. */
export function spawn(world: engine.World, traits: Traits): engine.Entity {
  const entity = world.spawn();
  for (const [name, values] of Object.entries(traits)) addTrait(entity, name, values);
  engine.registerEntity(entity, world);
  return entity;
}

export function addTrait(entity: engine.Entity, name: string, values: Fields | true): void {
  const trait = engine.getTraitByName(name)?.trait;
  if (!trait) return;
  if (entity.has(trait)) setFields(entity, name, fieldsOf(values));
  else entity.add(values === true ? trait() : trait(structuredClone(values)));
}

export function removeTrait(entity: engine.Entity, name: string): void {
  const trait = engine.getTraitByName(name)?.trait;
  if (trait && entity.has(trait)) entity.remove(trait);
}

export function setFields(entity: engine.Entity, name: string, fields: Fields): void {
  const trait = engine.getTraitByName(name)?.trait;
  if (!trait || !entity.has(trait) || Object.keys(fields).length === 0) return;
  entity.set(trait, { ...entity.get(trait), ...structuredClone(fields) });
}

/** Writes only what differs between the two, so the rest stays as the game has made it. */
export function editTraits(entity: engine.Entity, before: Traits, after: Traits): void {
  const edited: Record<string, Fields> = {};
  for (const name of Object.keys({ ...before, ...after })) {
    const [old, now] = [before[name], after[name]];
    if (now === undefined) removeTrait(entity, name);
    else if (old === undefined) addTrait(entity, name, now);
    else if (!isSame(old, now)) {
      edited[name] = changedFields(name, fieldsOf(old), fieldsOf(now));
      setFields(entity, name, edited[name]);
    }
  }
  rebuildWhatIsCached(entity, edited);
}

function changedFields(name: string, old: Fields, now: Fields): Fields {
  const changed = Object.keys({ ...old, ...now }).filter((key) => !isSame(old[key], now[key]));
  return Object.fromEntries(
    changed.map((key) => [key, key in now ? now[key] : defaultOf(name, key)]),
  );
}

function defaultOf(name: string, field: string): unknown {
  const schema = engine.getTraitByName(name)?.trait.schema;
  const value = (typeof schema === "function" ? schema() : schema)?.[field];
  return typeof value === "function" ? value() : value;
}

/**
 * The engine reads some fields only when it builds a body or a mesh, and has no call to rebuild one.
 * It does so by itself when certain others change, so those get a nudge.
 */
function rebuildWhatIsCached(entity: engine.Entity, edited: Record<string, Fields>): void {
  const nudge = (name: string, field: string) => {
    const value = currentFields(entity, name)?.[field];
    if (typeof value === "number") setFields(entity, name, { [field]: value + NUDGE });
  };
  const isResized = SCALES.some((field) => edited.Transform?.[field] !== undefined);
  for (const body of ["RigidBody3D", "RigidBody2D"]) {
    const isDynamic = currentFields(entity, body)?.bodyType === "dynamic";
    if (isResized || (isDynamic && (edited.Transform || edited[body])))
      nudge(body, "linearDamping");
  }
  // A shape that loses its material would stay grey.
  if (edited.Renderable3DPrimitive?.material === "") nudge("Renderable3DPrimitive", "size");
}

function currentFields(entity: engine.Entity, name: string): Fields | undefined {
  const trait = engine.getTraitByName(name)?.trait;
  return trait && entity.has(trait) ? entity.get(trait) : undefined;
}

function fieldsOf(values: Fields | true | undefined): Fields {
  return typeof values === "object" && values ? values : {};
}
