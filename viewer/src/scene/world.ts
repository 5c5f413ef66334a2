// The mirrored scene in the shape that drawing needs: a tree, and assets by GUID.
import { type Message, Mirror, type Row } from "../../mirror.js";
import { Tree } from "./tree";
import { type Fields, isFields } from "./values";

export class World {
  readonly mirror: Mirror;
  private builtTree: Tree | null = null;
  private builtAssets: Map<string, Fields> | null = null;

  constructor(onMessage: (message: Message) => void, onDisconnect?: () => void) {
    this.mirror = new Mirror(location.origin, {
      capture: true,
      onDisconnect,
      onMessage: (message) => {
        this.take(message);
        onMessage(message);
      },
    });
  }

  /** Built when asked for, so a burst of changes costs one rebuild. */
  get tree(): Tree {
    this.builtTree ??= new Tree(this.mirror.entities.values());
    return this.builtTree;
  }

  /** The live document of an asset, unsaved edits included. */
  asset(guid: unknown): Fields | undefined {
    if (!this.builtAssets) {
      this.builtAssets = new Map();
      for (const { guid, data } of this.mirror.assets.values()) {
        if (guid && isFields(data)) this.builtAssets.set(guid, data);
      }
    }
    return typeof guid === "string" ? this.builtAssets.get(guid) : undefined;
  }

  private take(message: Message): void {
    if (message.type === "snapshot" || message.type === "asset") this.builtAssets = null;
    if (message.type === "snapshot") this.builtTree = null;
    if (message.type === "change") {
      const sameShape =
        message.remove.length === 0 &&
        message.upsert.every((row: Row) => this.builtTree?.replace(row));
      if (!sameShape) this.builtTree = null;
    }
  }
}
