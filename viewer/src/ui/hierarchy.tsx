// The searchable tree of entities. Only the rows in view exist, so its size doesn't matter.
import { computed, signal } from "@preact/signals";
import { ChevronRight, Eye, EyeOff, Lock, Search } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { canReparent, editableSelection, reparent, setActive } from "../live/edits";
import { select, selection, toggleSelected } from "../live/selection";
import { highlights, liveTree, state } from "../live/store";
import { isEditable, type Node, nameOf } from "../scene/tree";
import { clamp, fields } from "../scene/values";
import { frameSelection } from "../viewport/tools";
import { AddMenu } from "./add-menu";
import { counted } from "./format";
import { iconOf } from "./icons";

const ROW_HEIGHT = 24;
const SPARE_ROWS = 8;
const DEEPEST_INDENT = 10;

const search = signal("");
/** Where the person has overruled the default, which is open for all but prefab instances. */
const opened = signal<ReadonlyMap<string, boolean>>(new Map());
/** The row that the arrow keys move from. It differs from the selection on a prefab member. */
const cursorKey = signal<string | null>(null);
const dropKey = signal<string | null>(null);
let dragged: Node[] = [];

function isOpen({ row }: Node): boolean {
  return opened.value.get(row.key) ?? !row.prefab;
}

function setOpen(nodes: Node[], open: boolean): void {
  opened.value = new Map([...opened.value, ...nodes.map(({ row }) => [row.key, open] as const)]);
}

function matches(node: Node, words: string): boolean {
  return (
    nameOf(node).toLowerCase().includes(words) ||
    node.row.guid?.toLowerCase() === words ||
    Object.keys(node.row.traits).some((trait) => trait.toLowerCase() === words)
  );
}

const rows = computed((): Node[] => {
  const { order } = liveTree();
  const words = search.value.trim().toLowerCase();
  if (words) return order.filter((node) => matches(node, words));
  const shown: Node[] = [];
  for (let node = order[0]; node; node = order[isOpen(node) ? node.index + 1 : node.end]) {
    shown.push(node);
  }
  return shown;
});

function cursorIndex(): number {
  return rows.value.findIndex(({ row }) => row.key === cursorKey.value);
}

function choose(node: Node, event: MouseEvent | KeyboardEvent): void {
  const [from, to] = [cursorIndex(), rows.value.indexOf(node)];
  if (event.shiftKey && from >= 0) {
    const range = rows.value.slice(Math.min(from, to), Math.max(from, to) + 1);
    const added = new Set(to < from ? range.reverse() : range);
    select([...selection.value.filter((other) => !added.has(other)), ...added]);
  } else if (event instanceof MouseEvent && (event.metaKey || event.ctrlKey)) toggleSelected(node);
  else select([node]);
  cursorKey.value = node.row.key;
}

function onTreeKey(event: KeyboardEvent): void {
  const at = cursorIndex();
  const node = rows.value[at];
  const goTo = (index: number) => {
    const next = rows.value[clamp(index, 0, rows.value.length - 1)];
    if (next) choose(next, event);
  };
  const canFold = node && node.children.length > 0 && !search.value;
  const moves: Record<string, () => void> = {
    ArrowDown: () => goTo(at + 1),
    ArrowUp: () => goTo(at - 1),
    PageDown: () => goTo(at + 20),
    PageUp: () => goTo(at - 20),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    Enter: () => frameSelection(),
    ArrowRight: () => canFold && (isOpen(node) ? goTo(at + 1) : setOpen([node], true)),
    ArrowLeft: () => {
      if (canFold && isOpen(node)) setOpen([node], false);
      else if (node?.parent && !search.value) choose(node.parent, event);
    },
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  moves[event.key]?.();
}

/** Handlers that make an element a place to drop entities: a row, or with null the root. */
function dropTarget(parent: Node | null) {
  return {
    onDragOver(event: DragEvent) {
      event.stopPropagation();
      const allowed = canReparent(dragged, parent);
      dropKey.value = allowed ? (parent?.row.key ?? null) : null;
      if (allowed) event.preventDefault();
    },
    onDrop(event: DragEvent) {
      event.stopPropagation();
      event.preventDefault();
      reparent(dragged, parent);
    },
  };
}

/** Opens the way to a newly selected entity and moves the cursor there. */
function reveal(node: Node): void {
  const cursor = liveTree().byKey.get(cursorKey.value ?? "");
  if (cursor && liveTree().ownerOf(cursor) === node) return;
  const closed: Node[] = [];
  for (let above = node.parent; above; above = above.parent) if (!isOpen(above)) closed.push(above);
  if (closed.length > 0) setOpen(closed, true);
  cursorKey.value = node.row.key;
}

export function Hierarchy() {
  const list = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const leader = selection.value.at(-1);
  const cursor = cursorIndex();

  useEffect(() => {
    if (leader) reveal(leader);
  }, [leader?.row.key]);
  useLayoutEffect(() => {
    list.current?.scrollTo(0, 0);
  }, [state.value?.scenePath, search.value]);
  useLayoutEffect(() => {
    if (!list.current || cursor < 0) return;
    const top = cursor * ROW_HEIGHT;
    const { scrollTop, clientHeight } = list.current;
    list.current.scrollTop = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
  }, [cursorKey.value, search.value]);

  const top = Math.min(scrollTop, Math.max(rows.value.length * ROW_HEIGHT - innerHeight, 0));
  const first = Math.max(Math.floor(top / ROW_HEIGHT) - SPARE_ROWS, 0);
  const inView = rows.value.slice(first, first + screen.height / ROW_HEIGHT + 2 * SPARE_ROWS);
  const selected = new Set(selection.value);

  return (
    <aside class="panel hierarchy" aria-label="Hierarchy">
      <header>
        <label class="search grow">
          <Search size={13} />
          <input
            id="search"
            type="search"
            placeholder="Search"
            aria-label="Search entities"
            autocomplete="off"
            data-draft={search.value !== ""}
            value={search.value}
            onInput={(event) => {
              search.value = event.currentTarget.value;
            }}
            onKeyDown={(event) => {
              if (event.key !== "Enter" && event.key !== "ArrowDown") return;
              event.preventDefault();
              if (rows.value[0]) choose(rows.value[0], event);
              list.current?.focus();
            }}
          />
        </label>
        <AddMenu />
      </header>
      <div
        ref={list}
        class="scroll"
        role="tree"
        aria-label="Entities"
        aria-multiselectable
        aria-activedescendant={cursor < 0 ? undefined : `row-${cursor}`}
        tabIndex={0}
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        onKeyDown={onTreeKey}
        {...dropTarget(null)}
      >
        <div class="rows" style={{ height: `${rows.value.length * ROW_HEIGHT}px` }}>
          {inView.map((node, offset) => (
            <TreeRow
              key={node.row.key}
              node={node}
              at={first + offset}
              selected={selected.has(node)}
            />
          ))}
        </div>
        {rows.value.length === 0 && (
          <p class="empty">{search.value ? "No name, trait or GUID matches." : "No entities."}</p>
        )}
      </div>
      <footer>
        {search.value
          ? counted(rows.value.length, "match", "matches")
          : counted(state.value?.entityCount ?? 0, "entity", "entities")}
        {selected.size > 0 && ` · ${selected.size.toLocaleString()} selected`}
      </footer>
    </aside>
  );
}

function TreeRow({ node, at, selected }: { node: Node; at: number; selected: boolean }) {
  // A node outlives a change of its row, so equal props don't mean that nothing changed.
  liveTree();
  const { row } = node;
  const Icon = iconOf(node);
  const folds = node.children.length > 0 && !search.value;
  const active = fields(row.traits.EntityAttributes).isActive !== false;
  const indent = search.value ? 0 : Math.min(node.depth, DEEPEST_INDENT);
  const classes = {
    row: true,
    dim: !active || !isEditable(node),
    instance: row.prefab,
    cursor: cursorKey.value === row.key,
    drop: dropKey.value === row.key,
    changed: highlights.value.has(row.key),
  };
  const only = (run: () => void) => (event: Event) => {
    event.stopPropagation();
    if (event.type === "click") run();
  };
  const fold = only(() => setOpen([node], !isOpen(node)));
  const hide = only(() => setActive(node, !active));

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
      draggable={isEditable(node)}
      onClick={(event) => choose(node, event)}
      onDblClick={() => frameSelection()}
      onDragStart={() => {
        dragged = selected ? editableSelection() : [node];
      }}
      onDragEnd={() => {
        dragged = [];
        dropKey.value = null;
      }}
      {...dropTarget(node)}
    >
      <span class="fold" aria-hidden onClick={folds ? fold : undefined} onDblClick={fold}>
        {folds && <ChevronRight size={12} />}
      </span>
      <Icon size={14} class="kind" />
      <span class="grow">{nameOf(node)}</span>
      {isEditable(node) ? (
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
