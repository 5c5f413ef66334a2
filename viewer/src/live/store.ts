// What the daemon says, as signals. The page keeps no scene and no history of its own.
import { batch, signal } from "@preact/signals";
import type { Message, Row } from "../../mirror.js";
import { answerCapture } from "../draw/pictures";
import type { Tree } from "../scene/tree";
import { World } from "../scene/world";
import { get } from "./api";
import type { EditorState, TraitSchema } from "./types";

export const HIGHLIGHT_MS = 1800;
const MOST_HIGHLIGHTED = 300;

export const connection = signal<"connecting" | "live" | "lost">("connecting");
export const state = signal<EditorState | null>(null);
export const traitSchemas = signal<ReadonlyMap<string, TraitSchema>>(new Map());
/** Rises with each snapshot. */
export const snapshots = signal(0);
/** Rises, at most once a frame, when entities or assets have changed. */
export const worldVersion = signal(0);
/** The rows that someone else has just changed, and when. */
export const highlights = signal<ReadonlyMap<string, number>>(new Map());

export const world = new World(onMessage, () => {
  connection.value = "lost";
});

/** The tree, for a reader that should run again when the world changes. */
export function liveTree(): Tree {
  void worldVersion.value;
  return world.tree;
}

function onMessage(message: Message): void {
  answerCapture(world, message);
  if (message.type === "snapshot") {
    batch(() => {
      connection.value = "live";
      state.value = message.state;
      worldVersion.value++;
      snapshots.value++;
    });
    void loadSchemas();
  }
  if (message.type === "state") state.value = message.state;
  if (message.type === "change" && message.source !== "human") highlight(message.upsert);
  if (message.type === "change" || message.type === "asset") announceChange();
}

let changeAnnounced = false;

function announceChange(): void {
  if (changeAnnounced) return;
  changeAnnounced = true;
  requestAnimationFrame(() => {
    changeAnnounced = false;
    worldVersion.value++;
  });
}

let highlightsEnd: number | undefined;

function highlight(rows: Row[]): void {
  const now = performance.now();
  const fresh = rows.slice(0, MOST_HIGHLIGHTED).map((row) => [row.key, now] as const);
  const recent = [...highlights.value].filter(([, since]) => now - since < HIGHLIGHT_MS);
  highlights.value = new Map([...recent, ...fresh].slice(-MOST_HIGHLIGHTED));
  clearTimeout(highlightsEnd);
  highlightsEnd = setTimeout(() => {
    highlights.value = new Map();
  }, HIGHLIGHT_MS);
}

async function loadSchemas(): Promise<void> {
  // A failure means that the daemon has gone, and its next snapshot comes back here.
  const reply = await get<{ traits: Record<string, TraitSchema> }>("trait-schema").catch(
    () => null,
  );
  if (reply) traitSchemas.value = new Map(Object.entries(reply.traits));
}
