// The searchable tree of entities. Only the rows in view exist, so its size doesn't matter.
import { Plus } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { entityCount } from "../../live/proposal";
import { selection } from "../../live/selection";
import { activePath } from "../../live/store";
import { counted } from "../../live/words";
import { clamp } from "../../scene/values";
import { addMenu } from "../commands/add-menu";
import { openEntityMenu } from "../commands/run";
import { Menu } from "../kit/buttons";
import { SearchBox } from "../kit/search";
import { Splitter } from "../kit/splitter";
import {
  choose,
  cursorIndex,
  cursorKey,
  onTreeKey,
  ROW_HEIGHT,
  reveal,
  rows,
  search,
} from "./rows";
import { dragged, dropTarget, TreeRow } from "./tree-row";

const SPARE_ROWS = 8;

export function Hierarchy() {
  const list = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(innerHeight);
  const leader = selection.value.at(-1);
  const cursor = cursorIndex.value;

  useLayoutEffect(() => {
    const watcher = new ResizeObserver(() => setHeight(list.current?.clientHeight ?? 0));
    if (list.current) watcher.observe(list.current);
    return () => watcher.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (leader) reveal(leader);
  }, [leader?.row.key, leader?.row.parentKey]);
  useLayoutEffect(() => {
    list.current?.scrollTo(0, 0);
  }, [activePath.value, search.value]);
  useLayoutEffect(() => {
    if (!list.current || cursor < 0) return;
    const top = cursor * ROW_HEIGHT;
    const { scrollTop, clientHeight } = list.current;
    list.current.scrollTop = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
  }, [cursorKey.value, leader?.row.parentKey, search.value]);

  const top = Math.min(scrollTop, Math.max(rows.value.length * ROW_HEIGHT - height, 0));
  const first = Math.max(Math.floor(top / ROW_HEIGHT) - SPARE_ROWS, 0);
  const inView = rows.value.slice(first, first + height / ROW_HEIGHT + 2 * SPARE_ROWS);
  const selected = new Set(selection.value);

  return (
    <aside class="panel hierarchy" aria-label="Hierarchy">
      <header>
        <SearchBox
          id="search"
          label="Search entities"
          words={search}
          onLeave={(event) => {
            if (rows.value[0]) choose(rows.value[0], event);
            list.current?.focus();
          }}
        />
        <Menu id="add-entity" label="Add entity" class="icon-button" sections={addMenu}>
          <Plus size={16} />
        </Menu>
      </header>
      <div
        id="entities"
        ref={list}
        class="scroll"
        role="tree"
        aria-label="Entities"
        aria-multiselectable
        aria-activedescendant={cursor < 0 ? undefined : `row-${cursor}`}
        tabIndex={0}
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        onKeyDown={onTreeKey}
        onContextMenu={(event) => {
          if (event.defaultPrevented) return;
          event.preventDefault();
          openEntityMenu(null, event);
        }}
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
      <footer {...dropTarget(null)}>
        {dragged.value.length > 0 && <b class="drop-zone">Drop here for the top level</b>}
        {search.value
          ? counted(rows.value.length, "match", "matches")
          : counted(entityCount.value, "entity", "entities")}
        {selected.size > 0 && ` · ${selected.size.toLocaleString()} selected`}
      </footer>
      <Splitter name="hierarchy" edge="right" least={160} />
    </aside>
  );
}
