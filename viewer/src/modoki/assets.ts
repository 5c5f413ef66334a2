// Gives the engine the daemon's version of each asset, in place of the saved file.
import * as engine from "@modoki/engine/runtime";
import type { Asset, Row } from "../../mirror.js";
import { isSame } from "./traits";

const FRAME_CALLBACK = "editor-backend materials";
const SIDECAR = ".meta.json";
const SETTERS: Record<string, (guid: string, data: unknown) => void> = {
  particle: engine.setParticleEffect,
  animation: engine.setAnimationClip,
  timeline: engine.setTimeline,
  spriteanim: engine.setSpriteAnim,
  animset: engine.setAnimSet,
};
const ACQUIRERS: Record<string, typeof engine.acquireMesh> = {
  mesh: engine.acquireMesh,
  material: engine.acquireMaterial,
  model: engine.acquireModel,
  riggedModel: engine.acquireRiggedModel,
  environment: engine.acquireEnvironment,
};
const BINARY_TYPES = { model: /\.glb$/i, texture: /\.(png|jpe?g|webp)$/i, environment: /\.hdr$/i };

/** An address from which the engine builds this material, as from a file. */
export function materialUrl(values: object, name = ""): string {
  return `data:application/json,${encodeURIComponent(JSON.stringify(values))}#${name}.mat.json`;
}

/** Loads the models and the like that these rows use, for as long as the scene lasts. */
export function acquireResources(scene: number, rows: Row[]): void {
  for (const { type, path, postprocessor } of engine.collectResourceRefsFromEntities(rows)) {
    ACQUIRERS[type]?.(scene, path, postprocessor).catch(console.warn);
  }
}

export class EngineAssets {
  private readonly shown = new Map<string, Asset>();
  /** The address of each material, by its GUID. */
  private readonly materials = new Map<string, string>();

  constructor() {
    // Vite has the engine read its manifest again whenever a file is added or saved.
    const keepAddresses = () => {
      for (const [guid, url] of this.materials) {
        if (engine.resolveGuidToPath(guid) !== url) engine.registerAsset(guid, url, "material");
      }
    };
    engine.registerFrameCallback(FRAME_CALLBACK, keepAddresses, engine.PRIORITY_ECS - 1);
  }

  /** An asset that is deleted stays as it last was, for whatever still uses it. */
  show(asset: Asset): void {
    const { guid, path, assetType, data } = asset;
    if (!guid || !engine.isGuid(guid) || !data) return;
    const earlier = this.shown.get(guid);
    this.shown.set(guid, asset);
    if (assetType === "meta") {
      showBinary(guid, asset, earlier);
    } else if (assetType === "material") {
      this.showMaterial(guid, data);
    } else if (path !== earlier?.path || !isSame(data, earlier.data)) {
      engine.registerAsset(guid, path, assetType);
      try {
        SETTERS[assetType]?.(guid, structuredClone(data));
      } catch (error) {
        console.warn(`[editor-backend] The engine can't use ${path}.`, error);
      }
    }
  }

  close(): void {
    engine.unregisterFrameCallback(FRAME_CALLBACK);
  }

  private showMaterial(guid: string, data: object): void {
    // With its id, an older version that is still loading would claim the GUID again.
    const [url, earlier] = [
      materialUrl({ ...data, id: undefined }, guid),
      this.materials.get(guid),
    ];
    if (url === earlier) return;
    this.materials.set(guid, url);
    engine.registerAsset(guid, url, "material");
    if (earlier) engine.invalidateMaterial(earlier);
  }
}

/** A model or an image, which the engine fetches from its own server. `sidecar` describes it. */
function showBinary(guid: string, sidecar: Asset, earlier: Asset | undefined): void {
  const path = sidecar.path.slice(0, -SIDECAR.length);
  const type = Object.entries(BINARY_TYPES).find(([, ending]) => ending.test(path))?.[0];
  if (type && !engine.resolveGuidToPath(guid)) engine.registerAsset(guid, path, type);
  if (type === "model" && earlier && earlier.stamp !== sidecar.stamp) engine.invalidateModel(path);
}
