// The one open menu, under a button or at the pointer. A long one can be searched.
import { signal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ranked, rankOf } from "../../live/words";
import { clamp } from "../../scene/values";

const MOST_UNSEARCHED = 22;
const MOST_SHOWN = 100;

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  note?: string;
  disabled?: boolean;
  run: () => unknown;
}

export interface MenuSection {
  heading?: string;
  columns?: 2 | 3;
  items: MenuItem[];
}

interface Opened {
  label: string;
  sections: () => MenuSection[];
  at: DOMRect;
}

const opened = signal<Opened | null>(null);
let lastPlace = new DOMRect();

/** With no place, it opens where the last one was, as a submenu does. */
export function openMenu(
  label: string,
  sections: Opened["sections"],
  place?: Element | { clientX: number; clientY: number },
): void {
  if (place instanceof Element) lastPlace = place.getBoundingClientRect();
  else if (place) lastPlace = new DOMRect(place.clientX, place.clientY);
  opened.value = { label, sections, at: lastPlace };
}

export function OpenMenu() {
  return opened.value && <Popover key={opened.value} opened={opened.value} />;
}

function Popover({ opened: shown }: { opened: Opened }) {
  const popover = useRef<HTMLDivElement>(null);
  const [search, setSearch] = useState("");
  const all = shown.sections();
  const rank = (item?: MenuItem) => (!item ? -1 : search ? rankOf(item.label, search) : 0);
  const sections = ranked(
    all.map((section) => ({ ...section, items: ranked(section.items, rank) })),
    ({ items }) => rank(items[0]),
  );
  const stops = () => [...(popover.current?.querySelectorAll<HTMLElement>(":enabled") ?? [])];
  const choose = (item?: MenuItem) => {
    popover.current?.hidePopover();
    opened.value = null;
    item?.run();
  };

  useLayoutEffect(() => {
    popover.current?.showPopover();
    stops()[0]?.focus();
  }, []);
  useLayoutEffect(() => {
    if (!popover.current || search) return;
    const { style, offsetWidth, offsetHeight } = popover.current;
    style.left = `${clamp(shown.at.left, 8, innerWidth - offsetWidth - 8)}px`;
    style.top = `${clamp(shown.at.bottom + 4, 8, innerHeight - offsetHeight - 8)}px`;
  });

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const all = stops();
    const at = all.indexOf(event.target as HTMLElement);
    if (step) all.at((at + step) % all.length)?.focus();
    else if (event.key === "Tab" || event.key === "Escape") choose();
    else if (event.key === "Enter" && event.target instanceof HTMLInputElement) all[1]?.click();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <div
      ref={popover}
      class="menu"
      role="menu"
      aria-label={shown.label}
      popover="auto"
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.preventDefault()}
      onToggle={({ newState }) => newState === "closed" && opened.value === shown && choose()}
    >
      {all.flatMap(({ items }) => items).length > MOST_UNSEARCHED && (
        <input
          aria-label="Search the menu"
          placeholder="Search"
          onInput={(event) => setSearch(event.currentTarget.value.trim().toLowerCase())}
        />
      )}
      {sections.map(({ heading, columns = 1, items }, index) => (
        <section key={index} class={`columns-${columns}`}>
          {heading && <h3>{heading}</h3>}
          {items.slice(0, MOST_SHOWN).map((item, index) => (
            <button
              key={index}
              type="button"
              role="menuitem"
              aria-label={item.label}
              disabled={item.disabled}
              onClick={() => choose(item)}
            >
              {item.icon && <item.icon size={14} />}
              <span class="grow">{item.label}</span>
              {item.note && <small>{item.note}</small>}
            </button>
          ))}
          {items.length > MOST_SHOWN && <h3>Search to see the rest</h3>}
        </section>
      ))}
      {sections.length === 0 && <p class="empty">Nothing here.</p>}
    </div>
  );
}
