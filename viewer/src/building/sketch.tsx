// Lines, lengths and dots, laid over the viewport.
import { render } from "preact";
import { Vector3 } from "three";
import { rounded } from "../scene/values";
import type { View } from "../viewport/view-tool";
import type { Edge } from "./outlines";

export interface Sketch {
  lines?: Edge[];
  /** Lines that show their length. */
  measured?: Edge[];
  dots?: { point: Vector3; kind: "corner" | "held" | "free" }[];
}

/** In pixels from the canvas's corner, or nothing for a point behind the camera. */
export function onCanvas({ camera, canvas }: View, point: Vector3) {
  const { x, y, z } = point.clone().project(camera);
  if (Math.abs(z) > 1) return undefined;
  return { x: ((1 + x) * canvas.clientWidth) / 2, y: ((1 - y) * canvas.clientHeight) / 2 };
}

export function showSketch(view: View, host: Element, sketch: Sketch | null): void {
  view.camera.updateMatrixWorld();
  render(sketch && <Drawing view={view} {...sketch} />, host);
}

function Drawing({ view, lines = [], measured = [], dots = [] }: Sketch & { view: View }) {
  return (
    <svg class="sketch" role="img" aria-label="Sketch">
      {[...lines, ...measured].map((edge, index) => {
        const [a, b] = edge.map((end) => onCanvas(view, end));
        return a && b && <line key={index} x1={a.x} y1={a.y} x2={b.x} y2={b.y} />;
      })}
      {dots.map(({ point, kind }, index) => {
        const at = onCanvas(view, point);
        return at && <circle key={index} class={kind} cx={at.x} cy={at.y} r={5} />;
      })}
      {measured.map(([from, to], index) => {
        const at = onCanvas(view, new Vector3().lerpVectors(from, to, 0.5));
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
