// Lines, lengths and dots, laid over the viewport.
import { render } from "preact";
import type { Vector3 } from "three";
import { rounded } from "../scene/values";
import type { Board } from "./board";
import { type Edge, middleOf } from "./outlines";

export interface Sketch {
  lines?: Edge[];
  /** Lines that show their length. */
  measured?: Edge[];
  dots?: { point: Vector3; kind: "corner" | "held" | "free" }[];
  arrows?: { point: Vector3; along: Vector3 }[];
}

/** A double arrow along x, in pixels. */
const ARROW = "M-18 0l8-7v4.5H10V-7l8 7-8 7V2.5H-10V7Z";

export function showSketch(board: Board, host: Element, sketch: Sketch | null): void {
  render(sketch && <SketchView board={board} {...sketch} />, host);
}

function SketchView(props: Sketch & { board: Board }) {
  const { board, lines = [], measured = [], dots = [], arrows = [] } = props;
  return (
    <svg class="sketch" role="img" aria-label="Sketch">
      {[...lines, ...measured].map((edge, index) => {
        const [a, b] = edge.map((end) => board.onScreen(end));
        return a && b && <line key={index} x1={a.x} y1={a.y} x2={b.x} y2={b.y} />;
      })}
      {dots.map(({ point, kind }, index) => {
        const at = board.onScreen(point);
        return at && <circle key={index} class={kind} cx={at.x} cy={at.y} r={5} />;
      })}
      {arrows.map(({ point, along }, index) => {
        const [at, ahead] = [point, point.clone().add(along)].map((it) => board.onScreen(it));
        if (!at || !ahead) return null;
        const degrees = (Math.atan2(ahead.y - at.y, ahead.x - at.x) * 180) / Math.PI;
        const transform = `translate(${at.x} ${at.y}) rotate(${degrees})`;
        return <path key={index} d={ARROW} transform={transform} />;
      })}
      {measured.map(([from, to], index) => {
        const at = board.onScreen(middleOf([from, to]));
        const length = rounded(from.distanceTo(to), 2);
        return (
          at &&
          length > 0 && (
            <text key={index} x={at.x} y={at.y - 7}>
              {`${length} m`}
            </text>
          )
        );
      })}
    </svg>
  );
}
