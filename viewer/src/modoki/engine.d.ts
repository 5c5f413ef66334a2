// What this module uses of the engine's public interface, as of Modoki 0.3.0.
declare module "@modoki/engine/runtime" {
  import type { BufferGeometry, Material } from "three";

  export type Fields = Record<string, unknown>;
  /** Calling it gives what `spawn` and `add` take. `schema` has the defaults, or makes them. */
  export type Trait = ((fields?: Fields) => unknown) & { schema: Fields | (() => Fields) };
  export interface Entity {
    id(): number;
    isAlive(): boolean;
    has(trait: Trait): boolean;
    get(trait: Trait): Fields | undefined;
    set(trait: Trait, fields: Fields): void;
    add(trait: unknown): void;
    remove(trait: Trait): void;
    destroy(): void;
  }
  export interface World {
    spawn(...traits: unknown[]): Entity;
  }
  export interface Resource {
    type: string;
    path: string;
    postprocessor?: string;
  }
  export interface SceneData {
    version: number;
    resources: Resource[];
    entities: { id: number; traits: Fields }[];
  }
  type Acquire = (scene: number, guid: string, postprocessor?: string) => Promise<void>;
  type SetAsset = (guid: string, data: unknown) => void;

  export const SCENE_FORMAT_VERSION: number;
  export const PRIORITY_ECS: number;
  export const sceneManager: {
    getCurrent(): { id: number; path: string } | null;
    getNext(): { id: number; path: string } | null;
    loadScene(path: string, options: { preloaded: SceneData }): Promise<void>;
  };
  export function registerManager(manager: {
    name: string;
    init(context: { scenePath: string }): void;
  }): void;
  export function unregisterManager(name: string): void;
  export function registerFrameCallback(key: string, run: () => void, priority: number): void;
  export function unregisterFrameCallback(key: string): void;

  export function getCurrentWorld(): World;
  export function getTraitByName(name: string): { trait: Trait } | undefined;
  export function findEntityByGuid(guid: string, world: World): Entity | undefined;
  export function registerEntity(entity: Entity, world: World): void;
  export function unregisterEntity(entity: Entity, world: World): void;
  export function markStructureDirty(): void;
  export function markUIDirty(): void;

  export function isGuid(text: string): boolean;
  export function assetUrl(path: string): string;
  export function registerAsset(guid: string, path: string, type: string): void;
  export function resolveGuidToPath(guid: string): string | undefined;
  export function collectResourceRefsFromEntities(rows: { traits: Fields }[]): Resource[];
  export function invalidateMaterial(path: string): void;
  export function invalidateModel(path: string): void;
  export function registerRuntimeMeshTemplate(key: string, of: BufferGeometry, in_: Material): void;
  export function unregisterRuntimeMeshTemplate(key: string): void;
  export const acquireMesh: Acquire;
  export const acquireMaterial: Acquire;
  export const acquireModel: Acquire;
  export const acquireRiggedModel: Acquire;
  export const acquireEnvironment: Acquire;
  export const setParticleEffect: SetAsset;
  export const setAnimationClip: SetAsset;
  export const setTimeline: SetAsset;
  export const setSpriteAnim: SetAsset;
  export const setAnimSet: SetAsset;
}
