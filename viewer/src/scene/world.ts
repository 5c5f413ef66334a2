// The mirrored scene in the shape that drawing needs: a tree, and assets by GUID.
import { type Message, Mirror, type Options } from "../../mirror.js";
import { Assets, type Daemon } from "./assets";
import { Tree } from "./tree";
import type { Fields } from "./values";

/** How the game that the scene is for draws it. */
export interface Rendering {
  toneMapping: string;
  exposure: number;
  /** Whether the scene is in the format of Modoki 0.3.0. */
  oldEngine: boolean;
}

export const USUAL_RENDERING = { toneMapping: "ACESFilmic", exposure: 1.2, oldEngine: true };

/** What a stage can show. Either part is a new object once it has been replaced. */
export interface SceneData {
  readonly tree: Tree;
  readonly assets: Assets;
  readonly rendering?: Rendering;
}

export class World implements SceneData {
  readonly mirror: Mirror;
  /** Resolves with the first snapshot. */
  readonly loaded: Promise<void>;
  tree = new Tree([]);
  /** The highest that any message has given. */
  revision = 0;
  /** Until the daemon has answered every `switchTo`, a change is only another view. */
  unansweredSwitches = 0;
  rendering: Rendering = USUAL_RENDERING;
  private readonly daemon: Daemon;
  private builtAssets: Assets | null = null;

  constructor(
    onMessage: (message: Message) => void,
    onDisconnect?: () => void,
    { url = location.origin, ...options }: Options & { url?: string } = {},
  ) {
    let resolve = () => {};
    this.loaded = new Promise((whenLoaded) => {
      resolve = whenLoaded;
    });
    this.daemon = { url, token: options.token };
    this.mirror = new Mirror(url, {
      capture: true,
      ...options,
      onDisconnect: () => {
        this.unansweredSwitches = 0;
        onDisconnect?.();
      },
      onMessage: (message) => {
        this.take(message);
        if (message.type === "snapshot") resolve();
        onMessage(message);
      },
    });
  }

  /** Built when asked for, so a burst of changes costs one rebuild. */
  get assets(): Assets {
    this.builtAssets ??= new Assets(new Map(this.mirror.assets), this.daemon);
    return this.builtAssets;
  }

  asset(guid: unknown): Fields | undefined {
    return this.assets.data(guid);
  }

  /** Asks to see a proposal on top of the document, or none. Only what differs is sent. */
  switchTo(proposal: string | null): void {
    this.unansweredSwitches++;
    this.mirror.send({ type: "switch", proposal });
  }

  private take(message: Message): void {
    this.revision = Math.max(
      message.type === "snapshot" ? 0 : this.revision,
      message.revision ?? 0,
    );
    if (message.type === "switched") this.unansweredSwitches--;
    if (message.type === "change") this.tree.change(message.upsert, message.remove);
    if (message.type === "snapshot") {
      this.tree = new Tree(message.entities);
      this.rendering = message.rendering;
    }
    if (message.type === "snapshot" || message.type === "asset") this.builtAssets = null;
  }
}
