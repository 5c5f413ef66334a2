// What only an editor shows of lights, cameras and 2D canvases.
import { Matrix4, Vector3 } from "three";
import { PIXELS_TO_METRES, type Placement } from "../../scene/layout";
import { SQUARE } from "../../scene/sprites";
import { clamp, fields, number } from "../../scene/values";
import { aimOf } from "../lights";
import { colorOf, PALETTE } from "../palette";
import { UPRIGHT } from "./outlines";
import type { Pen } from "./pen";

const matrix = new Matrix4();
const point = new Vector3();

export function drawLight(pen: Pen, placed: Placement): void {
  pen.marker(placed, "light", PALETTE.activeAxis);
  const { lightType } = fields(placed.traits.Light);
  if (lightType === "ambient" || lightType === "point") return;
  pen.lines.add(point.setFromMatrixPosition(placed.matrix), colorOf(PALETTE.activeAxis), 0.8);
  pen.lines.add(point.addScaledVector(aimOf(placed), 1.5), colorOf(PALETTE.activeAxis), 0.1);
}

export function drawCanvas(pen: Pen, { traits }: Placement): void {
  const { referenceWidth, referenceHeight } = fields(traits.Canvas2D);
  matrix.makeScale(number(referenceWidth, 1080), number(referenceHeight, 1920), 1);
  pen.outline(SQUARE, matrix.multiply(UPRIGHT).premultiply(PIXELS_TO_METRES), PALETTE.outline, 0.9);
}

export function drawCamera(pen: Pen, placed: Placement): void {
  pen.marker(placed, "camera", 0xffffff);
  const fov = clamp(number(fields(placed.traits.Camera).fov, 30), 1, 120);
  const height = 1.6 * Math.tan((fov * Math.PI) / 360);
  const width = height * 1.6;
  matrix
    .makeScale(width, height, 1)
    .setPosition(-width / 2, -height / 2, -0.8)
    .multiply(UPRIGHT)
    .premultiply(placed.matrix);
  pen.outline(SQUARE, matrix, PALETTE.outline, 0.9);
  for (const [x, z] of SQUARE) {
    pen.lines.add(point.setFromMatrixPosition(placed.matrix), colorOf(PALETTE.outline), 0.9);
    pen.lines.add(point.set(x, 0, z).applyMatrix4(matrix), colorOf(PALETTE.outline), 0.9);
  }
}
