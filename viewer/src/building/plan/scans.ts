// Scanned plans to trace over: bringing one in, and scaling it by two points and a length.

import { type Matrix4, Vector3 } from "three";
import { fileRoute } from "../../draw/art/files";
import { mutate } from "../../live/calls";
import { assetWithGuid, listAssetsAgain } from "../../live/catalog";
import { nodesMade, setTrait } from "../../live/edits";
import { importFile } from "../../live/exchange";
import { ask } from "../../live/notices";
import { select, selection } from "../../live/selection";
import { world } from "../../live/store";
import { parseLength } from "../../scene/lengths";
import { type Node, nameOf } from "../../scene/tree";
import { fields, isPoint, number, rounded } from "../../scene/values";
import { localPoint, matrixOf, originOf, placementOf, planView } from "../../space/places";
import { type Board, pointOnFloor } from "../board";
import type { Edge } from "../outlines";
import type { Sketch } from "../sketch";
import { buildTool, planLevel } from "../state";
import { adding, type Tool } from "../tool";

/** A new scan is this long or wide, until it is scaled. */
const FIRST_METRES = 10;

export interface Scan {
  node: Node;
  url: string;
  opacity: number;
  /** From its pixels, as [right, 0, down], to the world. */
  matrix: Matrix4;
}

export function scansOn(level: Node): Scan[] {
  return world.tree.order.slice(level.index, level.end).flatMap((node) => {
    if (!node.row.traits.Underlay || !placementOf(node)?.active) return [];
    const { image, start, end, length, opacity } = fields(node.row.traits.Underlay);
    const path = assetWithGuid(image)?.path;
    if (!path || !isPoint(start) || !isPoint(end)) return [];
    const pixel = number(length, 0) / Math.hypot(end[0] - start[0], end[1] - start[1]);
    if (!(pixel > 0 && pixel < Infinity)) return [];
    const url = fileRoute(path);
    const matrix = matrixOf(node).scale(new Vector3(pixel, 1, pixel));
    return { node, url, opacity: number(opacity, 0.6), matrix };
  });
}

/** Lays the image in the middle of the Plan, and asks for its scale. */
export async function addScan(file: File): Promise<void> {
  const level = planLevel.value;
  const made = level && (await importFile(file));
  if (!made?.guid) return;
  listAssetsAgain();
  const { width, height } = await createImageBitmap(file);
  const pixels = Math.max(width, height);
  const toCorner = new Vector3(width, 0, height).multiplyScalar(-FIRST_METRES / pixels / 2);
  const { x, z } = localPoint(level, planView.value?.rayAt().origin ?? new Vector3());
  const scale = { start: [0, 0], end: [pixels, 0], length: FIRST_METRES };
  const op = adding({ kind: "underlay", image: made.guid, ...scale }, level);
  const traits = { Transform: { x: rounded(x + toCorner.x, 3), z: rounded(z + toCorner.z, 3) } };
  const added = nodesMade((await mutate([{ ...op, traits }], `Add ${op.name}`))?.created);
  if (!added) return;
  select(added);
  buildTool.value = "scale";
}

/** Scales the selected scan, or else the Level's last one. */
export class ScaleTool implements Tool {
  private first: Vector3 | null = null;
  private cursor: Vector3 | null = null;

  constructor(private readonly board: Board) {}

  hint(): string {
    return `Click the ${this.first ? "other" : "first"} end of a length that you know on the scan.`;
  }

  sketch(): Sketch {
    const ends = [this.first, this.cursor].filter((point) => !!point);
    const dots = ends.map((point) => ({ point, kind: "free" as const }));
    return { dots, lines: ends.length === 2 ? [ends as Edge] : [] };
  }

  move(event: MouseEvent): undefined {
    this.cursor = pointOnFloor(this.board, event, originOf(planLevel.peek()).y);
  }

  click(event: MouseEvent): void {
    this.move(event);
    const [{ first, cursor }, level] = [this, planLevel.peek()];
    const scans = level ? scansOn(level) : [];
    const scan = scans.find(({ node }) => selection.peek().includes(node)) ?? scans.at(-1);
    if (!first) this.first = cursor;
    else if (scan && cursor && !cursor.equals(first)) {
      buildTool.value = null;
      askForLength(scan, [first, cursor]);
    }
  }
}

/** Asks how far apart two points are, and scales the scan about the first. */
function askForLength({ node, matrix }: Scan, ends: Edge): void {
  const [start, end] = ends.map((point) => {
    const { x, z } = point.clone().applyMatrix4(matrix.clone().invert());
    return [rounded(x, 2), rounded(z, 2)];
  });
  const run = async (text: string) => {
    const length = parseLength(text);
    if (!length) return "That isn't a length. Try 4.2, or 420 cm.";
    const origin = ends[0].clone().lerp(originOf(node), length / ends[0].distanceTo(ends[1]));
    const { x, z } = localPoint(node.parent, origin);
    const ops = [
      setTrait(node, "Underlay", { start, end, length }),
      setTrait(node, "Transform", { x, z }),
    ];
    return mutate(ops, `Scale ${nameOf(node)}`);
  };
  ask({
    title: "How long is that?",
    detail: "The scan is scaled to match. Give metres, or a unit such as cm or ft.",
    input: { label: "Length", value: "" },
    answers: [{ label: "Scale", run }],
  });
}
