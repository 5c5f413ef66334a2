// What the daemon says, as signals. The page keeps no scene and no history of its own.
import { batch, computed, signal } from "@preact/signals";
import type { Message, Row } from "../../mirror.js";
import { answerCapture } from "../draw/pictures";
import type { Node, Tree } from "../scene/tree";
import { World } from "../scene/world";
import { get } from "./api";
import type { EditorState } from "./contract";

export const HIGHLIGHT_MS = 1800;
const MOST_HIGHLIGHTED = 300;
const PULSE_MS = 1500;
const SILENT_AFTER_MS = 60_000;
const LONGEST_LAG_MS = 5000;

export const connection = signal<"connecting" | "live" | "busy" | "silent" | "lost">("connecting");
export const state = signal<EditorState | null>(null);
/** Of the document that is shown; "" is the untitled one. */
export const activePath = computed(() => state.value?.scenePath ?? "");
/** Rises with each snapshot. */
export const snapshots = signal(0);
/** Rises, at most once a frame, when entities or assets have changed. */
export const worldVersion = signal(0);
/** Rises when an asset has changed, come or gone. */
export const assetVersion = signal(0);
/** Rises when proposals, checkpoints or the journal have changed. */
export const reviewVersion = signal(0);
/** The proposal that is shown on top of the document, and that edits go to. */
export const shownProposal = signal<string | null>(null);
/** Differs when an edit would go to another document or proposal. */
export const editTarget = computed(() => JSON.stringify([activePath.value, shownProposal.value]));
/** A new value whenever the shown proposal turns out to be accepted or rejected. */
export const endedProposal = signal<{ name: string } | null>(null);
/** The rows that someone else has just changed, and when. */
export const highlights = signal<ReadonlyMap<string, number>>(new Map());

export const world = new World(onMessage, onDisconnect, { review: true });

function onDisconnect(): void {
  connection.value = "lost";
}

/** The tree, for a reader that should run again when the world changes. */
export function liveTree(): Tree {
  void worldVersion.value;
  return world.tree;
}

/** Differs when an entity has come, gone or changed its place in the tree. */
export const treeShape = computed(() => `${snapshots.value} ${liveTree().shape}`);

/** The entity that a field names, by GUID or by id. A member goes by the GUID pinned on it. */
export function nodeLinked(link: unknown): Node | undefined {
  const tree = liveTree();
  return typeof link === "number" ? tree.byId.get(link) : tree.withGuid(link);
}

function onMessage(message: Message): void {
  answerCapture(world, message);
  if (message.type === "snapshot") {
    batch(() => {
      connection.value = "live";
      state.value = message.state;
      worldVersion.value++;
      reviewVersion.value++;
      snapshots.value++;
    });
  }
  if (message.type === "state") state.value = message.state;
  const isSettled = world.unansweredSwitches === 0;
  if (message.type === "change" && message.source !== "human" && isSettled) {
    highlight(message.upsert);
  }
  const hasEnded = message.type === "closed" || (message.type === "switched" && !message.proposal);
  if (hasEnded && isSettled && shownProposal.value) {
    endedProposal.value = { name: shownProposal.value };
  }
  if (message.type === "review") reviewVersion.value++;
  if (message.type === "asset") assetVersion.value++;
  if (message.type === "change" || message.type === "asset") announceChange();
}

let changeAnnounced = false;

function announceChange(): void {
  if (changeAnnounced) return;
  changeAnnounced = true;
  requestAnimationFrame(flushChange);
}

function flushChange(): void {
  if (!changeAnnounced) return;
  changeAnnounced = false;
  worldVersion.value++;
}

let highlightsEnd: number | undefined;

export function highlight(rows: Row[]): void {
  const now = performance.now();
  const fresh = rows.slice(0, MOST_HIGHLIGHTED).map((row) => [row.key, now] as const);
  const recent = [...highlights.value].filter(([, since]) => now - since < HIGHLIGHT_MS);
  highlights.value = new Map([...recent, ...fresh].slice(-MOST_HIGHLIGHTED));
  clearTimeout(highlightsEnd);
  highlightsEnd = setTimeout(() => {
    highlights.value = new Map();
  }, HIGHLIGHT_MS);
}

/** Resolves once `isShown`, or the stream is plainly not going to get there. */
export async function caughtUp(isShown: () => boolean): Promise<void> {
  const giveUpAt = performance.now() + LONGEST_LAG_MS;
  while (!isShown() && world.mirror.connected && performance.now() < giveUpAt) {
    await new Promise((resolve) => setTimeout(resolve, 4));
  }
  flushChange();
}

let silentSince: number | null = null;

/** A daemon that is suspended keeps its sockets open. Only time tells it from one that is busy. */
async function takePulse(): Promise<void> {
  const ping = () => get("identity", {}, AbortSignal.timeout(PULSE_MS)).catch(() => null);
  // The first may have timed out only because this page was busy.
  const answers = (await ping()) ?? (await ping());
  silentSince = answers ? null : (silentSince ?? performance.now());
  const isLong = silentSince !== null && performance.now() - silentSince > SILENT_AFTER_MS;
  if (world.mirror.connected) connection.value = answers ? "live" : isLong ? "silent" : "busy";
  setTimeout(takePulse, PULSE_MS);
}

setTimeout(takePulse, PULSE_MS);
