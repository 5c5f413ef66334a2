// Over the viewport: two proposals side by side, and the numbers in which they differ.
import { Columns2, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { compared, rival, rivals } from "../../live/comparing";
import type { Figure } from "../../live/contract";
import { reviewed } from "../../live/review";
import { viewport } from "../../space/places";
import { TwinView } from "../../viewport/twin-view";
import { IconButton, Menu } from "../kit/buttons";

/** Kept for the page's life, because a browser gives out few WebGL contexts. */
let twinView: TwinView | undefined;

export function CompareMenu() {
  if (!viewport.value || rivals.value.length === 0) return null;
  const items = rivals.value.map((label) => ({
    label,
    run: () => {
      rival.value = label;
    },
  }));
  return (
    <Menu label="Compare with" class="button" sections={() => [{ items }]}>
      <Columns2 size={13} /> Compare with
    </Menu>
  );
}

export function SideBySide() {
  const [subject, against] = [reviewed.value, rival.value];
  if (!subject || against === null) return null;
  return <Both proposal={String(subject.id)} against={against} path={subject.scenePath} />;
}

function Both({ proposal, against, path }: Record<"proposal" | "against" | "path", string>) {
  const host = useRef<HTMLDivElement>(null);
  const [isMarked, setMarked] = useState(true);
  const last = compared.value;
  const read = last?.proposal === proposal && last.against === against ? last : undefined;

  useLayoutEffect(() => {
    const view = viewport.peek();
    if (!view || !host.current) return;
    twinView ??= new TwinView();
    twinView.open(host.current, view.camera, view.target);
    return () => twinView?.close();
  }, []);
  useLayoutEffect(() => twinView?.follow([proposal, against], path), [proposal, against, path]);
  useLayoutEffect(
    () => twinView?.mark(read && isMarked ? [read.left.rows, read.right.rows] : []),
    [read, isMarked],
  );

  const close = () => {
    rival.value = null;
  };
  return (
    <section class="side-by-side" aria-label="Side by side">
      <header>
        <CompareMenu />
        <label class="grow">
          <input type="checkbox" checked={isMarked} onChange={() => setMarked(!isMarked)} />
          Colour the changes
        </label>
        <IconButton icon={X} label="Stop comparing" onClick={close} />
      </header>
      <div ref={host} class="halves">
        <h3>{proposal}</h3>
        <h3>{against}</h3>
      </div>
      <footer>{read && <Figures {...read} />}</footer>
    </section>
  );
}

function amount(value: number | null, { unit }: Figure): string {
  if (value === null) return "none";
  return `${value.toLocaleString(undefined, { minimumFractionDigits: unit ? 2 : 0 })} ${unit}`.trim();
}

interface FiguresProps {
  proposal: string;
  against: string;
  /** Or why there are none. */
  figures: Figure[] | string;
}

function Figures({ proposal, against, figures }: FiguresProps) {
  if (typeof figures === "string") return <p>{figures}</p>;
  if (figures.length === 0) return <p>They have the same room areas, and as many triangles.</p>;
  return (
    <table>
      <thead>
        <tr>
          <td />
          <th>{proposal}</th>
          <th>{against}</th>
        </tr>
      </thead>
      <tbody>
        {figures.map((figure, index) => (
          <tr key={index}>
            <th scope="row">{figure.label}</th>
            <td>{amount(figure.after, figure)}</td>
            <td>{amount(figure.before, figure)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
