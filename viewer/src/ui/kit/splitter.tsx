// An edge that resizes a panel, by pointer or keys. The browser remembers the size.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../../scene/values";

const KEY_STEP = 24;

interface Props {
  /** The panel. Its size is the CSS variable of this name. */
  name: string;
  /** The panel's edge that this is. */
  edge: "top" | "left" | "right";
  least: number;
}

export function Splitter({ name, edge, least }: Props) {
  const [size, setSize] = useState(() => Number(localStorage.getItem(name)));
  const drag = useRef<{ at: number; size: number } | null>(null);
  const isRow = edge === "top";
  const most = isRow ? innerHeight - 200 : innerWidth * 0.4;
  const outwards = edge === "right" ? 1 : -1;
  const measure = ({ parentElement }: HTMLElement) =>
    (isRow ? parentElement?.offsetHeight : parentElement?.offsetWidth) ?? 0;
  const resize = (from: number, by: number) => setSize(clamp(from + outwards * by, least, most));

  useLayoutEffect(() => {
    if (!size) return;
    document.body.style.setProperty(`--${name}`, `${size}px`);
    localStorage.setItem(name, String(size));
  }, [size]);

  return (
    <hr
      class={`splitter ${edge}`}
      aria-label={`Resize the ${name}`}
      aria-orientation={isRow ? "horizontal" : "vertical"}
      aria-valuenow={size}
      tabIndex={0}
      onPointerDown={({ currentTarget, pointerId, clientX, clientY }) => {
        currentTarget.setPointerCapture(pointerId);
        drag.current = { at: isRow ? clientY : clientX, size: measure(currentTarget) };
      }}
      onPointerMove={({ clientX, clientY }) => {
        if (drag.current) resize(drag.current.size, (isRow ? clientY : clientX) - drag.current.at);
      }}
      onLostPointerCapture={() => {
        drag.current = null;
      }}
      onKeyDown={({ key, currentTarget }) => {
        const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[key];
        if (step) resize(measure(currentTarget), step * KEY_STEP);
      }}
    />
  );
}
