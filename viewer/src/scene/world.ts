// The mirrored scene in the shape that drawing needs: a tree, and assets by GUID.
import { type Message, Mirror, type Options } from "../../mirror.js";
import { type Asset, Assets } from "./assets";
import { Tree } from "./tree";
import type { Fields } from "./values";

/** What a stage can show. Either part is a new object once it has been replaced. */
export interface Subject {
  readonly tree: Tree;
  readonly assets: Assets;
}

export class World implements Subject {
  readonly mirror: Mirror;
  /** Resolves with the first snapshot. */
  readonly loaded: Promise<void>;
  tree = new Tree([]);
  private assetsByPath = new Map<string, Asset>();
  private builtAssets: Assets | null = null;

  constructor(onMessage: (message: Message) => void, onDisconnect?: () => void, options?: Options) {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.loaded = promise;
    this.mirror = new Mirror(location.origin, {
      capture: true,
      ...options,
      onDisconnect,
      onMessage: (message) => {
        this.take(message);
        if (message.type === "snapshot") resolve();
        onMessage(message);
      },
    });
  }

  /** Built when asked for, so a burst of changes costs one rebuild. */
  get assets(): Assets {
    this.builtAssets ??= new Assets(new Map(this.assetsByPath));
    return this.builtAssets;
  }

  asset(guid: unknown): Fields | undefined {
    return this.assets.data(guid);
  }

  private take(message: Message): void {
    if (message.type === "change") this.tree.change(message.upsert, message.remove);
    if (message.type === "snapshot") {
      this.tree = new Tree(message.entities);
      this.assetsByPath = new Map(message.assets.map((asset: Asset) => [asset.path, asset]));
      this.builtAssets = null;
    }
    if (message.type === "asset") {
      if (message.data === null) this.assetsByPath.delete(message.path);
      else this.assetsByPath.set(message.path, message as Message & Asset);
      this.builtAssets = null;
    }
  }
}
