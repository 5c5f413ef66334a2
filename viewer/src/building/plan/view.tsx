// Draws the Plan: a grid, scans to trace over, the storey below, and the daemon's drawing.
import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Vector3 } from "three";
import type { Reply } from "../../live/api";
import { nodesMade } from "../../live/edits";
import { selection } from "../../live/selection";
import { worldVersion } from "../../live/store";
import { nameOf } from "../../scene/tree";
import { planLevel } from "../state";
import type { PlanBoard } from "./board";
import { drawn, pixelsAMetre, whyNotDrawn } from "./drawn";
import { type Scan, scansOn } from "./scans";

type Plan = Reply<"plan">;

export function showPlan(board: PlanBoard): void {
  render(<PlanView board={board} />, board.element);
}

function pathOf(rings: number[][][]): string {
  return rings.map((ring) => `M${ring.join("L")}Z`).join("");
}

function PlanView({ board }: { board: PlanBoard }) {
  const level = planLevel.value;
  if (!level) return null;
  void worldVersion.value;
  const [plan, zoom] = [drawn.value, pixelsAMetre.value];
  const { x: width, y: height } = board.size.value.clone().divideScalar(zoom);
  const [x, y] = [board.centre.value.x - width / 2, board.centre.value.y - height / 2];
  const square = 10 ** Math.ceil(Math.log10(12 / zoom));
  return (
    <>
      <svg
        viewBox={`${x} ${y} ${width} ${height}`}
        role="img"
        aria-label={`Plan of ${nameOf(level)}`}
        aria-busy={!plan}
      >
        <pattern id="plan-grid" width={square} height={square} patternUnits="userSpaceOnUse">
          <path class="plan-grid" d={`M0 ${square}V0H${square}`} stroke-width={2 / zoom} />
        </pattern>
        <rect x={x} y={y} width={width} height={height} fill="url(#plan-grid)" />
        {scansOn(level).map((scan) => (
          <ScanImage key={scan.node.row.key} board={board} scan={scan} />
        ))}
        {plan && <path class="plan-below" d={pathOf(plan.below)} />}
        {plan && <PlanDrawing svg={plan.svg} scale={plan.scale} />}
        {plan && <Outlines outlines={plan.outlines} />}
      </svg>
      {whyNotDrawn.value && <p class="empty">{whyNotDrawn.value}</p>}
    </>
  );
}

/** The very drawing that is exported. Its unit is a millimetre of paper. */
function PlanDrawing({ svg, scale }: Pick<Plan, "svg" | "scale">) {
  const group = useRef<SVGGElement>(null);
  useLayoutEffect(() => {
    const { children } = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    group.current?.replaceChildren(...children);
  }, [svg]);
  return <g ref={group} class="plan-drawing" transform={`scale(${scale / 1000})`} />;
}

/** Clear shapes that take clicks, and show what is selected. */
function Outlines({ outlines }: Pick<Plan, "outlines">) {
  void worldVersion.value;
  return (
    <g class="plan-outlines">
      {outlines.map((outline, index) => {
        const [node] = nodesMade([outline]) ?? [];
        const mark = node && selection.value.includes(node) ? "is-selected" : "";
        return (
          <path
            key={index}
            class={`is-${outline.kind} ${mark}`}
            data-plan-key={node?.row.key}
            d={pathOf(outline.rings)}
          />
        );
      })}
    </g>
  );
}

/** It takes clicks only while it is selected, so that it can then be dragged into place. */
function ScanImage({ board, scan }: { board: PlanBoard; scan: Scan }) {
  const [size, setSize] = useState<{ width: number; height: number }>();
  useEffect(() => {
    const image = Object.assign(new Image(), { src: scan.url });
    image.onload = () => setSize({ width: image.naturalWidth, height: image.naturalHeight });
  }, [scan.url]);
  const at = (right: number, down: number) =>
    board.toPlan(new Vector3(right, 0, down).applyMatrix4(scan.matrix));
  const origin = at(0, 0);
  const axes = [at(1, 0).sub(origin), at(0, 1).sub(origin), origin];
  return (
    size && (
      <image
        href={scan.url}
        {...size}
        opacity={scan.opacity}
        transform={`matrix(${axes.flatMap((it) => it.toArray()).join(" ")})`}
        data-plan-key={selection.value.includes(scan.node) ? scan.node.row.key : undefined}
      />
    )
  );
}
