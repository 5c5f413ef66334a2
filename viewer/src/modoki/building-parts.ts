// The engine has no walls. So each part of a building element becomes a child with a mesh.

import * as engine from "@modoki/engine/runtime";
import { MeshStandardMaterial } from "three";
import type { Row } from "../../mirror.js";
import { partGeometry } from "../scene/part-geometry";
import type { Part } from "../scene/shape";
import { materialUrl } from "./assets";
import { addTrait, isSame, removeTrait, spawn } from "./traits";

/** Metres up, for what would flicker in one plane: the ground, rooms, a floor and the walls below. */
const LIFTS: Record<string, number> = { site: -0.008, zone: -0.004, slab: 0.001 };
/** The ground that every new scene has. A bake leaves it out too. */
const UNPLANNED_SITE = [-15, -15, 15, -15, 15, 15, -15, 15];
/** What a part has until its own material is built. */
const PLAIN = new MeshStandardMaterial();
let meshCount = 0;

export class BuildingParts {
  private readonly children: { entity: engine.Entity; mesh: string; role: string }[];

  constructor(
    private readonly world: engine.World,
    parent: engine.Entity,
    row: Row,
    parts: Part[],
  ) {
    const plot = (row.traits.Site as { polygon?: number[][] } | undefined)?.polygon?.flat();
    const shown = parts.filter(({ role }) => role !== "site" || !isSame(plot, UNPLANNED_SITE));
    this.children = shown.map((part) => {
      // The engine takes up new geometry only under a new name.
      const mesh = `editor-backend::${++meshCount}`;
      engine.registerRuntimeMeshTemplate(mesh, partGeometry(part), PLAIN);
      const entity = spawn(world, {
        Transform: { y: LIFTS[part.role] ?? 0 },
        EntityAttributes: { name: `${row.name} ${part.role}`, parentId: parent.id(), layer: "3d" },
        Renderable3D: { mesh, material: materialOf(part) },
      });
      return { entity, mesh, role: part.role };
    });
  }

  /** In the engine an inactive entity still collides, so a hidden wall has to lose its collider. */
  setColliding(collides: boolean): void {
    for (const { entity, role } of this.children) {
      // A shut door would keep the player out.
      if (role === "leaf" || !entity.isAlive()) continue;
      if (collides) addTrait(entity, "Collider3D", { shape: "trimesh" });
      else removeTrait(entity, "Collider3D");
    }
  }

  destroy(): void {
    for (const { entity } of this.children) {
      if (!entity.isAlive()) continue;
      engine.unregisterEntity(entity, this.world);
      entity.destroy();
    }
    this.release();
  }

  /** Frees the meshes, which outlive their world. */
  release(): void {
    for (const { mesh } of this.children) engine.unregisterRuntimeMeshTemplate(mesh);
  }
}

/** As a bake has it. */
function materialOf({ material, color, opacity, role }: Part): string {
  if (material && engine.resolveGuidToPath(material)) return material;
  const clear = opacity < 1 && { transparent: true, opacity, roughness: 0.1 };
  const flat = (role === "zone" || role === "site") && { side: "double" };
  return materialUrl({ color, roughness: 0.8, ...clear, ...flat });
}
