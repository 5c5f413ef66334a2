// Draws the 2D things of one Canvas2D, in the box that its UI element has.

import type { Placement } from "../../scene/layout";
import { type Fields, hexColor, number } from "../../scene/values";
import { blankCanvas } from "../bitmaps";
import type { Sprite } from "../content/sprites";

const BLENDS = new Map<unknown, GlobalCompositeOperation>([
  ["add", "lighter"],
  ["multiply", "multiply"],
  ["screen", "screen"],
]);

/** How reference pixels become those of a box: a scale on each axis, and then a shift. */
export function fitOf(values: Fields, width: number, height: number) {
  const leastWide = number(values.referenceWidth, 1080) || 1080;
  const leastHigh = number(values.referenceHeight, 1920) || 1920;
  const grown = (least: number, most: unknown, wanted: number) =>
    Math.max(least, Math.min(number(most, 0), wanted));
  const wide = grown(leastWide, values.maxReferenceWidth, (leastHigh * width) / height);
  const high = grown(leastHigh, values.maxReferenceHeight, (leastWide * height) / width);
  const [across, down] = [width / wide, height / high];
  const even = new Map<unknown, number>([
    ["fitW", across],
    ["fitH", down],
    ["contain", Math.min(across, down)],
    ["cover", Math.max(across, down)],
  ]).get(values.scaleMode ?? "fitH");
  const [scaleX, scaleY] = values.scaleMode === "fill" ? [across, down] : [even ?? 1, even ?? 1];
  return { scaleX, scaleY, left: (width - wide * scaleX) / 2, top: (height - high * scaleY) / 2 };
}

/** `sprites` come from the back to the front. */
export function paintCanvas(
  values: Fields,
  sprites: { owner: Placement; sprite: Sprite }[],
  width: number,
  height: number,
): HTMLCanvasElement {
  const pen = blankCanvas(width, height);
  const { scaleX, scaleY, left, top } = fitOf(values, width, height);
  // Where the axes differ, only positions stretch.
  const scale = Math.min(scaleX, scaleY);
  for (const { owner, sprite } of sprites) {
    const { x, y, turn, sx, sy } = owner.onCanvas;
    const [boxLeft, boxTop, boxWidth, boxHeight] = sprite.box;
    pen.setTransform(scaleX, 0, 0, scaleY, left, top);
    pen.translate(x, y);
    pen.rotate(turn);
    pen.scale((sx * scale) / scaleX, (sy * scale) / scaleY);
    pen.transform(boxWidth, 0, 0, boxHeight, boxLeft, boxTop);
    pen.globalAlpha = sprite.opacity;
    pen.globalCompositeOperation = BLENDS.get(sprite.blend) ?? "source-over";
    if (sprite.image) pen.drawImage(tinted(sprite.image, sprite.color), 0, 0, 1, 1);
    else fill(pen, sprite);
  }
  return pen.canvas;
}

function fill(pen: CanvasRenderingContext2D, { polygons, color }: Sprite): void {
  pen.beginPath();
  for (const polygon of polygons) {
    for (const [index, [x, y]] of polygon.entries()) pen[index === 0 ? "moveTo" : "lineTo"](x, y);
  }
  pen.fillStyle = hexColor(color);
  pen.fill();
}

function tinted(image: HTMLCanvasElement, color: number): HTMLCanvasElement {
  if (color === 0xffffff) return image;
  const { width, height } = image;
  const pen = blankCanvas(width, height, { willReadFrequently: true });
  pen.drawImage(image, 0, 0);
  const pixels = pen.getImageData(0, 0, width, height);
  const factors = [color >> 16, (color >> 8) & 255, color & 255, 255];
  pixels.data.set(pixels.data.map((value, at) => (value * (factors[at % 4] ?? 0)) / 255));
  pen.putImageData(pixels, 0, 0);
  return pen.canvas;
}
