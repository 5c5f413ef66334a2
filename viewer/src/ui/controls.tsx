// Buttons and menus.
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** Added to the tooltip: a key, or what the button would act on. */
  hint?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, label, hint, pressed, ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-pressed={pressed}
      title={hint ? `${label} (${hint})` : label}
      {...rest}
    >
      <Icon size={15} />
    </button>
  );
}

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  note?: string;
  run: () => void;
}

export interface MenuSection {
  heading?: string;
  items: MenuItem[];
}

interface MenuProps {
  label: string;
  id?: string;
  class: string;
  /** Asked each time that the menu opens. */
  sections: () => MenuSection[] | Promise<MenuSection[]>;
  children: ComponentChildren;
}

export function Menu({ label, sections, children, ...button }: MenuProps) {
  const id = useId();
  const opener = useRef<HTMLButtonElement>(null);
  const popover = useRef<HTMLDivElement>(null);
  const [shown, setShown] = useState<MenuSection[]>([]);
  const items = () => [...(popover.current?.querySelectorAll("button") ?? [])];

  useLayoutEffect(() => {
    if (!opener.current || !popover.current || shown.length === 0) return;
    const { left, top, bottom } = opener.current.getBoundingClientRect();
    const { style, offsetWidth, offsetHeight } = popover.current;
    const fitsBelow = bottom + offsetHeight + 12 < innerHeight;
    style.left = `${Math.min(left, innerWidth - offsetWidth - 8)}px`;
    style.top = `${fitsBelow ? bottom + 4 : Math.max(top - offsetHeight - 4, 8)}px`;
    items()[0]?.focus();
  }, [shown]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Tab") popover.current?.hidePopover();
    if (!step) return;
    event.preventDefault();
    const all = items();
    all.at((all.indexOf(event.target as HTMLButtonElement) + step) % all.length)?.focus();
  };

  return (
    <>
      <button
        type="button"
        ref={opener}
        aria-label={label}
        aria-haspopup="menu"
        popovertarget={id}
        {...button}
      >
        {children}
      </button>
      <div
        id={id}
        ref={popover}
        class="menu"
        role="menu"
        aria-label={label}
        popover="auto"
        onKeyDown={onKeyDown}
        onToggle={async (event) => setShown(event.newState === "open" ? await sections() : [])}
      >
        {shown
          .filter((section) => section.items.length > 0)
          .map(({ heading, items }, index) => (
            <section key={index}>
              {heading && <h3>{heading}</h3>}
              {items.map(({ label, icon: Icon, note, run }, index) => (
                <button
                  key={index}
                  type="button"
                  role="menuitem"
                  onClick={() => {
                    popover.current?.hidePopover();
                    run();
                  }}
                >
                  {Icon && <Icon size={14} />}
                  <span class="grow">{label}</span>
                  {note && <small>{note}</small>}
                </button>
              ))}
            </section>
          ))}
      </div>
    </>
  );
}
