// The module that `setup modoki` adds to a game. It shows the daemon's version of the game's scene.
import * as engine from "@modoki/engine/runtime";
import { type Asset, type Message, Mirror, type Row } from "../../mirror.js";
import { EngineAssets } from "./assets";
import { Entities, sceneEntries } from "./entities";

const NAME = "editor-backend";
/**
 * The engine doesn't reload a scene whose path starts so when its file is saved, which would reset
 * the player. As a URL the path still leads to the file, so the game can load it again.
 */
const NOT_RELOADED = "/__prefab-edit__/..";

export interface Options {
  /** Shows this scene of the project, whichever the game loads. */
  path?: string;
  /** Shows this proposal on top. Default: the `?proposal=` of the game's address. */
  proposal?: string;
  /** The daemon's `--token`, if it has one. */
  token?: string;
}

/** Follows the daemon from now on. In the engine's own editor it does nothing. */
export function follow(url = "http://127.0.0.1:7420", options: Options = {}) {
  // That editor saves the world that it has, and would write our walls into the scene's file.
  if (location.hash.startsWith("#/editor")) return undefined;
  const proposal = new URLSearchParams(location.search).get("proposal") ?? undefined;
  return new Follower(url, { proposal, ...options });
}

class Follower {
  private mirror: Mirror | undefined;
  private readonly assets = new EngineAssets();
  /** The entities of the world that we loaded, while the game has that world. */
  private entities: Entities | undefined;
  /** The engine's number for the last load that we began. */
  private ownLoad: number | undefined;
  /** The mirror whose snapshot is being loaded. */
  private loading: Mirror | undefined;
  private isOpening = false;
  private lastWarning = "";

  constructor(
    private readonly url: string,
    private readonly options: Options,
  ) {
    engine.registerManager({ name: NAME, init: ({ scenePath }) => this.sceneLoaded(scenePath) });
    addEventListener("hashchange", this.leaveEditorAlone);
  }

  /** Whether the game shows the daemon's scene as it is now. */
  get connected(): boolean {
    return Boolean(this.entities && this.mirror?.connected);
  }

  /** Stops following. The game keeps what it has. */
  close(): void {
    removeEventListener("hashchange", this.leaveEditorAlone);
    engine.unregisterManager(NAME);
    this.mirror?.close();
    this.mirror = undefined;
    this.assets.close();
  }

  private readonly leaveEditorAlone = () => {
    if (!location.hash.startsWith("#/editor")) return;
    this.close();
    location.reload();
  };

  private sceneLoaded(scenePath: string): void {
    if (engine.sceneManager.getCurrent()?.id === this.ownLoad) return;
    this.entities?.release();
    this.entities = undefined;
    this.mirror?.close();
    this.mirror = new Mirror(this.url, {
      ...this.options,
      path: this.options.path ?? inProject(scenePath),
      resolved: true,
      onMessage: (message) => this.take(message),
      onRefusal: (error) => this.refused(error),
      onDisconnect: () => {
        if (this.lastWarning) return;
        this.warn(`No answer from ${this.url}. Is it running, and is ${location.origin} allowed?`);
      },
    });
  }

  private take(message: Message): void {
    const { mirror, entities } = this;
    if (!mirror) return;
    if (message.type === "snapshot") {
      this.lastWarning = "";
      this.keepOpen(mirror);
      for (const asset of mirror.assets.values()) this.assets.show(asset);
      if (entities) entities.match(mirror.entities);
      else if (this.loading !== mirror) void this.load(mirror);
    } else if (message.type === "change") {
      entities?.apply(message.upsert, message.remove);
    } else if (message.type === "asset") {
      this.assets.show(message as Message & Asset);
    } else if (message.type === "closed" && !this.isOpening) {
      this.leaveProposal();
    }
  }

  /** Puts the daemon's scene in place of the saved one. Later changes go into that same world. */
  private async load(mirror: Mirror): Promise<void> {
    this.loading = mirror;
    try {
      const path = mirror.scenePath ?? "";
      const listed = await listedResources(path);
      // The game's own loads come first. We hear of each when it is done.
      if (mirror !== this.mirror || engine.sceneManager.getNext()) return;
      const rows = [...mirror.entities.values()];
      const preloaded = {
        version: engine.SCENE_FORMAT_VERSION,
        resources: [...listed, ...prefabsOf(rows)],
        entities: sceneEntries(rows),
      };
      const loaded = engine.sceneManager.loadScene(NOT_RELOADED + path, { preloaded });
      const scene = engine.sceneManager.getNext()?.id ?? 0;
      this.ownLoad = scene;
      await loaded;
      if (mirror !== this.mirror) return;
      this.entities = new Entities(scene, rows);
      this.entities.match(mirror.entities);
    } catch (error) {
      if ((error as Error).name !== "AbortError") this.warn(`The scene didn't load. ${error}`);
    } finally {
      if (this.loading === mirror) this.loading = undefined;
    }
  }

  /** The daemon streams the edits of open documents only. */
  private keepOpen({ state, scenePath: path }: Mirror): void {
    this.isOpening = !state?.documents.some((open: { path: string }) => open.path === path);
    if (!this.isOpening) return;
    const { token } = this.options;
    fetch(new URL("/api/editor-action", this.url), {
      method: "POST",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: JSON.stringify({ action: "open-document", path, source: "human" }),
    })
      .then((response) => response.json())
      .then(({ error }) => error && this.warn(error))
      .catch((error) => this.warn(`${path} can't be opened. ${error}`));
  }

  private refused({ code, message }: Error & { code: string }): void {
    this.warn(message);
    if (code === "not_found") this.leaveProposal();
  }

  /** Goes on with the scene itself, once the proposal has been accepted or rejected. */
  private leaveProposal(): void {
    const { mirror, options } = this;
    if (options.proposal === undefined || !mirror?.scenePath) return;
    options.proposal = undefined;
    mirror.follow({ path: mirror.scenePath });
  }

  private warn(text: string): void {
    if (text !== this.lastWarning) console.warn(`[${NAME}] ${text}`);
    this.lastWarning = text;
  }
}

/** The daemon serves the game's `runtime/`. Vite's URL for a file may have all its folders. */
function inProject(scenePath: string): string {
  if (scenePath.startsWith(NOT_RELOADED)) return scenePath.slice(NOT_RELOADED.length);
  const path = scenePath.replace(/\?.*/, "").replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
  return path.replace(/^.*\/runtime(?=\/assets\/)|^.*?(?=\/assets\/)/, "");
}

/** What the scene's file preloads, such as the prefabs that the game's code spawns. */
async function listedResources(path: string): Promise<engine.Resource[]> {
  const saved = await fetch(engine.assetUrl(path), { cache: "no-store" })
    .then((response) => response.json())
    .catch(() => null);
  return saved?.resources ?? [];
}

function prefabsOf(rows: Row[]): engine.Resource[] {
  const guids = new Set(rows.flatMap((row) => row.prefab ?? []));
  return [...guids].map((path) => ({ type: "prefab", path }));
}
