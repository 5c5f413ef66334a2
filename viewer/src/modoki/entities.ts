// Keeps the engine's entities in step with the daemon's rows.
import * as engine from "@modoki/engine/runtime";
import type { Row } from "../../mirror.js";
import { shapeOf } from "../scene/shape";
import { acquireResources } from "./assets";
import { BuildingParts } from "./building-parts";
import { editTraits, isSame, setFields, spawn, type Traits, traitsOf } from "./traits";

/** An entity, and the row that it was last given. The game may have changed it since. */
interface Followed {
  row: Row;
  entity: engine.Entity;
  parts?: BuildingParts;
}

/** The rows as a scene for the engine to load. `Entities` adds those that it couldn't find again. */
export function sceneEntries(rows: Row[]): engine.SceneData["entities"] {
  const loaded = findable(rows);
  const ids = new Map(loaded.map((row, at) => [row.key, at + 1]));
  return loaded.map((row, at) => {
    const traits = structuredClone(traitsOf(row));
    const parentId = ids.get(row.parentKey ?? "") ?? 0;
    const EntityAttributes = { ...(traits.EntityAttributes as engine.Fields), parentId };
    return { id: at + 1, traits: { ...traits, EntityAttributes } };
  });
}

/** One row for each GUID. */
function findable(rows: Row[]): Row[] {
  return [...new Map(rows.flatMap((row) => (row.guid ? [[row.guid, row] as const] : []))).values()];
}

export class Entities {
  private readonly world = engine.getCurrentWorld();
  private readonly followed = new Map<string, Followed>();
  private readonly children = new Map<string | null, Set<Followed>>();
  /** Those whose parent and building parts have yet to be seen to. */
  private readonly unsettled = new Set<Followed>();
  /** Those with new building parts, and those that may have become active or inactive. */
  private readonly built = new Set<Followed>();
  private readonly toggled = new Set<Followed>();

  /** Takes over the current world, which is `scene`, and was loaded from these rows' entries. */
  constructor(
    private readonly scene: number,
    rows: Row[],
  ) {
    for (const row of findable(rows)) {
      const entity = engine.findEntityByGuid(row.guid ?? "", this.world);
      if (entity) this.add(row, entity);
    }
  }

  /** Applies whatever differs from these rows, which are the whole scene. */
  match(rows: Map<string, Row>): void {
    const changed = [...rows.values()].filter((r) => !isSame(r, this.followed.get(r.key)?.row));
    const gone = [...this.followed.keys()].filter((key) => !rows.has(key));
    this.apply(changed, gone);
  }

  apply(upsert: Row[], remove: string[]): void {
    acquireResources(this.scene, upsert);
    for (const row of upsert) {
      const known = this.followed.get(row.key);
      if (known) this.edit(known, row);
      else this.add(row, spawn(this.world, traitsOf(row)));
    }
    this.settle();
    // Last, or a new entity would get the id of an old one, and be drawn with its leftovers.
    for (const key of remove) this.remove(key);
    engine.markStructureDirty();
    engine.markUIDirty();
  }

  /** Frees the meshes, once the game has left this world. */
  release(): void {
    for (const { parts } of this.followed.values()) parts?.release();
  }

  private add(row: Row, entity: engine.Entity): void {
    const one = { row, entity };
    this.followed.set(row.key, one);
    this.childrenOf(row.parentKey).add(one);
    this.unsettled.add(one);
  }

  private edit(one: Followed, row: Row): void {
    const before = one.row;
    one.row = row;
    if (row.parentKey !== before.parentKey) {
      this.childrenOf(before.parentKey).delete(one);
      this.childrenOf(row.parentKey).add(one);
      this.unsettled.add(one);
    }
    // What the game has destroyed, such as a coin that was picked up, stays away.
    if (!one.entity.isAlive()) return;
    editTraits(one.entity, traitsOf(before), traitsOf(row));
    if (!isSame(shapeOf(before)?.parts, shapeOf(row)?.parts)) this.build(one);
    if (row.parentKey !== before.parentKey || isOn(row) !== isOn(before)) this.toggled.add(one);
  }

  private settle(): void {
    for (const one of this.unsettled) {
      const parent = this.followed.get(one.row.parentKey ?? "")?.entity;
      if (!one.entity.isAlive()) continue;
      setFields(one.entity, "EntityAttributes", { parentId: parent?.isAlive() ? parent.id() : 0 });
      if (!one.parts) this.build(one);
    }
    // It grows as we go, and being a set it ends the walk through a faulty file's parent cycle.
    for (const one of this.toggled) {
      for (const child of this.children.get(one.row.key) ?? []) this.toggled.add(child);
    }
    for (const one of [...this.built, ...this.toggled]) one.parts?.setColliding(this.isActive(one));
    this.unsettled.clear();
    this.built.clear();
    this.toggled.clear();
  }

  private build(one: Followed): void {
    const { row, entity, parts: earlier } = one;
    const shape = shapeOf(row);
    one.parts = shape && new BuildingParts(this.world, entity, row, shape.parts);
    if (one.parts) this.built.add(one);
    earlier?.destroy();
  }

  private remove(key: string): void {
    const one = this.followed.get(key);
    if (!one) return;
    this.followed.delete(key);
    this.children.get(one.row.parentKey)?.delete(one);
    this.children.delete(key);
    one.parts?.destroy();
    if (!one.entity.isAlive()) return;
    engine.unregisterEntity(one.entity, this.world);
    one.entity.destroy();
  }

  private childrenOf(key: string | null): Set<Followed> {
    const children = this.children.get(key) ?? new Set();
    this.children.set(key, children);
    return children;
  }

  private isActive(one: Followed): boolean {
    const lineage = new Set([one]);
    for (const { row } of lineage) {
      if (!isOn(row)) return false;
      const parent = this.followed.get(row.parentKey ?? "");
      if (parent) lineage.add(parent);
    }
    return true;
  }
}

function isOn(row: Row): boolean {
  return ((row.traits as Traits).EntityAttributes as engine.Fields | undefined)?.isActive !== false;
}
