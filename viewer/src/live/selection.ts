// The selection: entities, or one asset. A click shows at once, and then the daemon is told.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { MathUtils } from "three";
import { type Node, nameOf } from "../scene/tree";
import { post } from "./api";
import type { EditorState } from "./contract";
import { notify } from "./notices";
import { asShown } from "./proposal";
import { activePath, editTarget, highlight, liveTree, state, world } from "./store";
import { counted } from "./words";

/** Tells this tab's own selections from another tab's. */
const THIS_TAB = `page-${MathUtils.generateUUID().slice(0, 4)}`;

const keys = signal<string[]>([]);
/** The path of the asset that the inspector shows instead of the entities. */
export const inspectedAsset = signal<string | null>(null);
/** An agent made this selection. It is shown, but no key edits it until the person claims it. */
export const borrowed = signal(false);
/** Differs whenever something else is selected, but not when a selected entity changes or goes. */
export const selectionId = computed(() => keys.value.join());
/** The last one leads: the handles are on it, and the inspector lists its traits. */
export const selection = computed((): Node[] => nodesOf(keys.value, liveTree()));

function nodesOf(wanted: string[], tree = world.tree): Node[] {
  return wanted.flatMap((key) => tree.byKey.get(key) ?? []);
}

function keysOf(nodes: Node[]): string[] {
  return [...new Set(nodes.map(({ row }) => row.key))];
}

export function describe(nodes: Node[]): string {
  const [only] = nodes;
  return only && nodes.length === 1 ? nameOf(only) : counted(nodes.length, "entity", "entities");
}

/** What will be selected once the commands under way have ended. */
let coming: Promise<string[]> | null = null;
let lastCommand: Promise<unknown> = Promise.resolve();
let unanswered = 0;

function show(nodes: Node[], isBorrowed = false): void {
  coming = null;
  batch(() => {
    keys.value = keysOf(nodes);
    borrowed.value = isBorrowed && nodes.length > 0;
    inspectedAsset.value = null;
  });
}

export function select(nodes: Node[]): void {
  // Text that was marked earlier would go on taking Ctrl-C.
  if (!document.activeElement?.matches("input, textarea")) getSelection()?.removeAllRanges();
  show(nodes);
  // The daemon selects a member's instance, and has no id for a base scene's entity.
  const ids = [...new Set(nodes.flatMap((node) => world.tree.ownerOf(node).row.id ?? []))];
  const who = { source: "human", actor: THIS_TAB, expectedScene: activePath.peek() };
  unanswered++;
  void post("editor-action", { action: "set-selection", ids, ...who, ...asShown() })
    .catch(() => {}) // Looking around still works while the daemon is away.
    .then(() => unanswered--);
}

export function toggleSelected(node: Node): void {
  const others = selection.value.filter((other) => other !== node);
  select(others.length < selection.value.length ? others : [...others, node]);
}

/** A click in the viewport takes a whole instance first, and a further one the member. */
export function selectPicked(node: Node | null, adding: boolean): void {
  const owner = node && world.tree.ownerOf(node);
  const isInside = selection.value.some((other) => world.tree.ownerOf(other) === owner);
  if (!adding) select(node && owner ? [isInside ? node : owner] : []);
  else if (owner) toggleSelected(owner);
}

export function inspectAsset(path: string | null): void {
  inspectedAsset.value = path;
}

export function claimSelection(): void {
  borrowed.value = false;
}

/**
 * Runs commands one after another, each on what the person had selected on giving it. That
 * includes what an earlier command returns, so Delete right after Duplicate removes the copy.
 */
export function inTurn(command: (nodes: Node[]) => unknown): void {
  const target = editTarget.peek();
  const turn = Promise.all([coming ?? keys.peek(), lastCommand]).then(async ([given]) => {
    if (target !== editTarget.peek()) {
      const detail = "It was for a document or a proposal that is no longer shown.";
      notify({ tone: "error", title: "A waiting command was left out", detail });
      return given;
    }
    const made = await Promise.resolve(nodesOf(given)).then(command).catch(reportError);
    if (!Array.isArray(made)) return given;
    if (coming === turn) select(made);
    return keysOf(made);
  });
  lastCommand = coming = turn;
  void turn.then(() => {
    if (coming === turn) coming = null;
  });
}

/** Another tab's selection is the person's own. An agent's never replaces theirs. */
function hear({ selectionIds, selectedBy }: EditorState): void {
  const nodes = selectionIds.flatMap((id) => world.tree.byId.get(id) ?? []);
  const byAgent = selectedBy?.source === "agent";
  const isFree = !inspectedAsset.value && (borrowed.value || selection.value.length === 0);
  if (isFree || !byAgent) show(nodes, byAgent);
  else if (nodes.length > 0) {
    highlight(nodes.map(({ row }) => row));
    notify({
      tone: "info",
      title: `${selectedBy.actor ?? "An agent"} selected ${describe(nodes)}`,
      offers: [{ label: "Select it", run: () => select(nodes) }],
    });
  }
}

let lastHeard = { path: "", ids: "" };

effect(() => {
  const now = state.value;
  if (!now) return;
  const [before, heard] = [lastHeard, { path: activePath.value, ids: now.selectionIds.join() }];
  lastHeard = heard;
  const isTheirs = now.selectedBy?.actor !== THIS_TAB && unanswered === 0 && !coming;
  untracked(() => {
    if (heard.path !== before.path) show([]);
    if (heard.path !== before.path || (heard.ids !== before.ids && isTheirs)) hear(now);
  });
});
