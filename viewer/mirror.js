// Keeps a copy of an editor-backend daemon's live scene, and reconnects by itself. No dependencies.

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {string | null} parentKey
 * @property {number | null} id
 * @property {string | null} guid
 * @property {string | null} name
 * @property {Record<string, unknown>} traits
 * @property {string} [prefab]
 * @property {string} [owner]
 * @property {string} [member]
 * @property {Record<string, string[]>} [overridden]
 * @property {boolean} [added]
 * @property {string[]} [removedTraits]
 * @property {string[]} [removedMembers]
 * @property {string} [baseScene]
 *
 * @typedef {{path: string, guid: string | null, assetType: string, data: unknown, stamp?: string | null}} Asset
 * @typedef {{type: string} & Record<string, any>} Message
 *
 * @typedef {object} Options
 * @property {boolean} [resolved] Get rows ready to draw: defaults, prefab members, base scenes.
 * @property {boolean} [capture] Offer to answer `capture` messages, with `send`.
 * @property {boolean} [review] Get a `review` message when proposals, checkpoints or history change.
 * @property {string} [path] Follow this open document instead of the active one.
 * @property {string} [proposal] Follow the document with this proposal's changes on top.
 * @property {string} [token] The daemon's `--token`, if it has one.
 * @property {(message: Message) => void} [onMessage] Called once the mirror has taken it in.
 * @property {() => void} [onDisconnect] Called when the connection, or an attempt at one, ends.
 * @property {(error: Error & {code: string}) => void} [onRefusal] Called when the daemon is there, but
 *   turns an attempt away: the token, the path or the proposal is wrong. Attempts go on until `close`.
 * @property {typeof WebSocket} [WebSocket] For a runtime without a global one.
 */

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

export class Mirror {
  /** Rows by key. @type {Map<string, Row>} */
  entities = new Map();
  /** Assets by path, unsaved edits included. @type {Map<string, Asset>} */
  assets = new Map();
  /** What `/api/editor-state` answers. @type {Record<string, any> | null} */
  state = null;
  /** @type {string | null} */
  scenePath = null;
  revision = 0;
  /** False until a snapshot arrives, and while the copy may be stale. */
  connected = false;

  #address;
  #options;
  #retryMs = FIRST_RETRY_MS;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;

  /**
   * @param {string} url The daemon's, such as `http://127.0.0.1:7420`.
   * @param {Options} [options]
   */
  constructor(url, options = {}) {
    const address = new URL("/ws/watch", url.replace(/^http/, "ws"));
    if (options.resolved || options.capture) address.searchParams.set("resolved", "1");
    if (options.capture) address.searchParams.set("capture", "1");
    if (options.token) address.searchParams.set("token", options.token);
    if (options.review) address.searchParams.set("review", "1");
    this.#address = address;
    this.#options = options;
    this.follow(options);
  }

  /**
   * Starts again from a snapshot of another subject; with none, of the active document.
   * @param {Pick<Options, "path" | "proposal">} [subject]
   */
  follow({ path, proposal } = {}) {
    this.close();
    for (const [name, value] of Object.entries({ path, proposal })) {
      if (value === undefined) this.#address.searchParams.delete(name);
      else this.#address.searchParams.set(name, value);
    }
    this.#connect();
  }

  /** Sends an answer to the daemon, if it is still there. @param {Message} message */
  send(message) {
    if (this.connected) this.#socket?.send(JSON.stringify(message));
  }

  /** Stops following. */
  close() {
    const socket = this.#socket;
    this.#socket = undefined;
    this.connected = false;
    clearTimeout(this.#retry);
    socket?.close();
  }

  #connect() {
    const socket = new (this.#options.WebSocket ?? WebSocket)(this.#address.href);
    this.#socket = socket;
    socket.onmessage = (event) => {
      if (this.#socket !== socket) return;
      const message = JSON.parse(event.data);
      this.#take(message);
      this.#options.onMessage?.(message);
    };
    // Runtimes differ on which of the two a failed attempt fires.
    socket.onclose = socket.onerror = () => {
      if (this.#socket !== socket) return;
      if (!this.connected && this.#options.onRefusal) void this.#askWhy();
      this.#socket = undefined;
      this.connected = false;
      this.#retry = setTimeout(() => this.#connect(), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
      this.#options.onDisconnect?.();
    };
  }

  /** A websocket doesn't tell why it was refused, but the same request over HTTP does. */
  async #askWhy() {
    const response = await fetch(this.#address.href.replace(/^ws/, "http")).catch(() => null);
    const { code, error } = (await response?.json().catch(() => null)) ?? {};
    // All that is wrong with a request that would have been let in is that it is no websocket.
    if (!code || code === "invalid_request" || (response?.status ?? 0) >= 500) return;
    this.#options.onRefusal?.(Object.assign(new Error(error), { code }));
  }

  /** @param {Message} message */
  #take(message) {
    switch (message.type) {
      case "snapshot":
        this.entities.clear();
        this.assets.clear();
        for (const row of message.entities) this.entities.set(row.key, row);
        for (const asset of message.assets) this.assets.set(asset.path, asset);
        this.revision = message.revision;
        this.scenePath = message.scenePath;
        // A renamed document is found under its new path after a break.
        if (this.#address.searchParams.has("path")) {
          this.#address.searchParams.set("path", message.scenePath ?? "");
        }
        this.state = message.state;
        this.connected = true;
        this.#retryMs = FIRST_RETRY_MS;
        break;
      case "change":
        for (const key of message.remove) this.entities.delete(key);
        for (const row of message.upsert) this.entities.set(row.key, row);
        this.revision = message.revision;
        break;
      case "asset": {
        const { path, guid, assetType, data, stamp } = message;
        if (data === null) this.assets.delete(path);
        else this.assets.set(path, { path, guid, assetType, data, stamp });
        break;
      }
      case "state":
        this.state = message.state;
        // `state` is about the active document, which may not be the one that is followed.
        if (!/[?&](path|proposal)=/.test(this.#address.search)) {
          this.scenePath = message.state.scenePath;
        }
        break;
    }
  }
}
