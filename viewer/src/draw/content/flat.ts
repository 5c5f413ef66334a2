// Reads the traits that draw something flat: Renderable2D, Text2D and Text3D.
import type { Placement } from "../../scene/layout";
import { boxOf, CIRCLE, frameOf, outlineOf, SQUARE, stroked, TRIANGLE } from "../../scene/sprites";
import { clamp, type Fields, fields, number, packedColor, text } from "../../scene/values";
import { STAND_IN } from "../art/fonts";
import { writingOf } from "../art/text";
import type { Uses } from "../art/uses";
import { PALETTE } from "../palette";
import type { Sprite } from "./sprites";

const [BOX, ELLIPSE] = [[SQUARE], [CIRCLE]];
const SHAPES = new Map([
  ["square", BOX],
  ["triangle", [TRIANGLE]],
]);
const POLYLINE_PIXELS = 6;

export function spriteOf(placed: Placement, uses: Uses): Sprite | undefined {
  const { traits } = placed;
  const values = fields(traits.Renderable2D);
  const animator = fields(traits.SpriteAnimator);
  const clipSet = animator.clipSet ? uses.take(placed, "document", animator.clipSet).value : null;
  const name = text((clipSet && frameOf(animator, clipSet)) || values.sprite);
  const look = {
    color: packedColor(values.color),
    opacity: clamp(number(values.opacity, 1), 0, 1),
    blend: values.blendMode,
    order: number(values.orderInLayer, 0),
  };
  if (name === "collider") {
    const collider = fields(traits.Collider2D);
    const outline = traits.Collider2D ? outlineOf(collider) : [];
    const polygons = collider.shape === "polyline" ? stroked(outline, POLYLINE_PIXELS) : [outline];
    const [across, down] = [values.flipX === true ? -1 : 1, values.flipY === true ? -1 : 1];
    return outline.length > 1 ? { ...look, polygons, box: [0, 0, across, down] } : undefined;
  }
  const isImage = uses.take(placed, "isImage", name).value;
  if (!isImage) return { ...look, polygons: SHAPES.get(name) ?? ELLIPSE, box: boxOf(values) };
  const { value, problem } = uses.take(placed, "cutout", name);
  if (value)
    return { ...look, polygons: BOX, box: boxOf(values, value.canvas), image: value.canvas };
  const color = problem ? PALETTE.placeholder : PALETTE.outline;
  return { order: look.order, color, opacity: 0.35, polygons: BOX, box: boxOf(values) };
}

export function textOf(placed: Placement, uses: Uses, values: Fields, usualSize: number) {
  const em = number(values.fontSize, usualSize);
  if (!text(values.text).trim() || em <= 0) return undefined;
  const { value: font, problem } = values.font ? uses.take(placed, "font", values.font) : {};
  if (!values.font) placed.report("The game shows no text until it has a font.");
  if (problem || !values.font) placed.report("It is written here in a stand-in.");
  const { canvas, left, top, width, height } = writingOf(values, font ?? STAND_IN, em);
  return {
    polygons: BOX,
    box: [left * em, top * em, width * em, height * em],
    image: canvas,
    color: 0xffffff,
    opacity: 1,
    order: number(values.orderInLayer, 0),
  } satisfies Sprite;
}
