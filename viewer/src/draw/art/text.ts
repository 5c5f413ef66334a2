// Writes a Text2D's or a Text3D's text onto an image, laid out as the game lays it out.

import { clamp, cssColor, type Fields, number, packedColor, text } from "../../scene/values";
import { blankCanvas } from "../bitmaps";
import type { Font } from "./fonts";

/** An image, and where its top left corner and its size are about the entity's origin, in ems. */
export interface Writing {
  canvas: HTMLCanvasElement;
  left: number;
  top: number;
  width: number;
  height: number;
}

const [EM_PIXELS, MOST_PIXELS] = [96, 2048];
/** How far, in ems, the game's outline, glow and weight reach at a value of 1. */
const [OUTLINE, GLOW, WEIGHT] = [0.025, 0.028, 0.0625];
/** Room around the block for accents, tails and effects. */
const MARGIN = 0.25;
const ALIGNS = new Map<unknown, number>([
  ["left", 0],
  ["right", 1],
]);

const written = new WeakMap<Fields, { font: Font; writing: Writing }>();

/** `em` is the font's size in the units of `maxWidth` and `letterSpacing`. */
export function writingOf(values: Fields, font: Font, em: number): Writing {
  const known = written.get(values);
  const writing = known?.font === font ? known.writing : write(values, font, em);
  written.set(values, { font, writing });
  return writing;
}

/** Breaks only between words, so a long word sticks out. */
export function wrapped(words: string, widest: number, widthOf: (line: string) => number) {
  return words.split("\n").flatMap((paragraph) => {
    const lines: string[] = [];
    for (const word of paragraph.split(" ")) {
      const longer = lines.length > 0 ? `${lines.at(-1)} ${word}` : undefined;
      if (longer !== undefined && widthOf(longer) <= widest) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  });
}

function write(values: Fields, font: Font, em: number): Writing {
  const pen = blankCanvas(1, 1);
  const { canvas } = pen;
  const chooseFont = () => {
    pen.font = `${EM_PIXELS}px ${font.family}`;
    pen.letterSpacing = `${(number(values.letterSpacing, 0) / em) * EM_PIXELS}px`;
  };
  chooseFont();
  const widthOf = (line: string) => pen.measureText(line).width / EM_PIXELS;
  const limit = Math.max(number(values.maxWidth, 0), 0) / em;
  const lines = wrapped(text(values.text), limit || Infinity, widthOf);
  const longest = lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);
  const step = font.lineHeight * Math.max(number(values.lineSpacing, 1), 0);
  const align = ALIGNS.get(values.align) ?? 0.5;
  const block = limit || longest;
  const shadow = ["X", "Y"].map((axis) => number(values[`shadowOffset${axis}`], 0.05));
  const margin = MARGIN + Math.min(Math.max(...shadow.map(Math.abs)), 2);
  const width = longest + 2 * margin;
  const height = (lines.length - 1) * step + font.lineHeight + 2 * margin;

  const pixels = Math.min(EM_PIXELS, MOST_PIXELS / Math.max(width, height));
  canvas.width = Math.ceil(width * pixels);
  canvas.height = Math.ceil(height * pixels);
  chooseFont();
  pen.scale(canvas.width / width / EM_PIXELS, canvas.height / height / EM_PIXELS);
  pen.lineJoin = "round";
  const weight = clamp(number(values.weight, 0), 0, 0.5) * WEIGHT;
  const coat = (
    color: unknown,
    opacity: number,
    spread: number,
    [right = 0, down = 0]: number[] = [],
  ) => {
    pen.fillStyle = pen.strokeStyle = cssColor(color, opacity, 0);
    pen.lineWidth = 2 * (weight + spread) * EM_PIXELS;
    for (const [row, line] of lines.entries()) {
      const x = (margin + right + (longest - widthOf(line)) * align) * EM_PIXELS;
      const y = (margin + down + font.ascent + row * step) * EM_PIXELS;
      if (weight + spread > 0) pen.strokeText(line, x, y);
      pen.fillText(line, x, y);
    }
  };
  const share = (name: string, fallback = 0) => clamp(number(values[name], fallback), 0, 1);
  const [glow, outline] = [share("glowSize") * GLOW, share("outlineWidth") * OUTLINE];
  coat(values.shadowColor, share("shadowOpacity"), 0, shadow);
  if (glow > 0) coat(values.glowColor, share("glowStrength") / 2, glow);
  if (outline > 0) coat(values.outlineColor, share("outlineOpacity", 1), outline);
  coat(packedColor(values.color), share("opacity", 1), 0);

  const left = (block - longest) * align - block * number(values.anchorX, 0.5) - margin;
  const top = -lines.length * step * number(values.anchorY, 0.5) - margin;
  return { canvas, left, top, width, height };
}
