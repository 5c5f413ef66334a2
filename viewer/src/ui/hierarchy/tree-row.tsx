// One row of the hierarchy, and dropping things on it.
import { signal } from "@preact/signals";
import { ChevronRight, Eye, EyeOff, Lock } from "lucide-preact";
import {
  canEdit,
  canRearrange,
  canReparent,
  isActive,
  rearrangeable,
  reparent,
  setActive,
} from "../../live/edits";
import { cutKeys } from "../../live/edits/clipboard";
import { isOverridden, openPrefab } from "../../live/edits/prefabs";
import { selection } from "../../live/selection";
import { highlights, liveTree } from "../../live/store";
import { type Node, nameOf } from "../../scene/tree";
import { frameSelection } from "../../viewport/tools";
import { applyAsset, draggedAsset } from "../assets/apply";
import { openEntityMenu } from "../commands/run";
import { iconOf } from "../kit/icons";
import { choose, cursorKey, isOpen, ROW_HEIGHT, search, setOpen } from "./rows";

const DEEPEST_INDENT = 10;
const EDGE_PIXELS = 6;

export const dragged = signal<Node[]>([]);
/** Where a drop would land: into `parent`, and with `next` just above that child of it. */
const landing = signal<{ parent: Node | null; next?: Node } | null>(null);

/** Handlers that make an element a place to drop entities or an asset: a row, or with null the root. */
export function dropTarget(node: Node | null) {
  const landingOf = ({ currentTarget, clientY }: DragEvent) => {
    const { top } = (currentTarget as Element).getBoundingClientRect();
    const isAbove =
      node && dragged.value.length > 0 && clientY - top < EDGE_PIXELS && !search.value;
    const at = isAbove ? { parent: node.parent, next: node } : { parent: node };
    return draggedAsset.value || canReparent(dragged.value, at.parent) ? at : null;
  };
  return {
    onDragOver(event: DragEvent) {
      landing.value = landingOf(event);
      if (landing.value) event.preventDefault();
      if (dragged.value.length > 0 || landing.value) event.stopPropagation();
    },
    onDragLeave() {
      landing.value = null;
    },
    onDrop(event: DragEvent) {
      const [asset, nodes, at] = [draggedAsset.value, dragged.value, landingOf(event)];
      if (!at) return;
      event.stopPropagation();
      event.preventDefault();
      // The dragged row may have scrolled out of existence, and then gets no dragend.
      dragged.value = [];
      landing.value = null;
      if (asset) applyAsset(asset, node ? [node] : []);
      else void reparent(nodes, at.parent, at.next);
    },
  };
}

export function TreeRow({ node, at, selected }: { node: Node; at: number; selected: boolean }) {
  // A node outlives a change of its row, so equal props don't mean that nothing changed.
  liveTree();
  const { row } = node;
  const Icon = iconOf(node);
  const folds = node.children.length > 0 && !search.value;
  const active = isActive(node);
  const indent = search.value ? 0 : Math.min(node.depth, DEEPEST_INDENT);
  const classes = {
    row: true,
    dim: !active || !canEdit(node) || cutKeys.value.has(row.key),
    overridden: isOverridden(node),
    member: row.owner,
    instance: row.prefab,
    cursor: cursorKey.value === row.key,
    drop: landing.value?.parent === node && !landing.value.next,
    below: landing.value?.next === node,
    changed: highlights.value.has(row.key),
  };
  const apartFromRow = (run: () => void) => (event: Event) => {
    event.stopPropagation();
    if (event.type === "click") run();
  };
  const fold = apartFromRow(() => setOpen([node], !isOpen(node)));
  const hide = apartFromRow(() => setActive([node], !active));

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the focus and the keys
    <div
      id={`row-${at}`}
      class={Object.entries(classes)
        .flatMap(([name, on]) => (on ? name : []))
        .join(" ")}
      role="treeitem"
      aria-label={nameOf(node)}
      aria-level={node.depth + 1}
      aria-selected={selected}
      aria-expanded={folds ? isOpen(node) : undefined}
      style={{ top: `${at * ROW_HEIGHT}px`, paddingLeft: `${4 + indent * 12}px` }}
      draggable={canRearrange(node)}
      onClick={(event) => choose(node, event)}
      onDblClick={() => openPrefab(node) || frameSelection()}
      onContextMenu={(event) => {
        event.preventDefault();
        openEntityMenu(node, event);
      }}
      onDragStart={({ dataTransfer }) => {
        dataTransfer?.setData("application/x-entity", row.key);
        dragged.value = selected ? rearrangeable(selection.value) : [node];
      }}
      onDragEnd={() => {
        dragged.value = [];
      }}
      {...dropTarget(node)}
    >
      <span class="fold" aria-hidden onClick={folds ? fold : undefined} onDblClick={fold}>
        {folds && <ChevronRight size={12} />}
      </span>
      <Icon size={14} class="kind" />
      <span class="grow" title={nameOf(node)}>
        {nameOf(node)}
      </span>
      {canEdit(node) ? (
        <span
          class="eye"
          aria-hidden
          title={active ? "Hide" : "Show"}
          onClick={hide}
          onDblClick={hide}
        >
          {active ? <Eye size={13} /> : <EyeOff size={13} />}
        </span>
      ) : (
        <Lock size={11} class="lock" />
      )}
    </div>
  );
}
