// Icons of a fixed size on screen, for entities that have no shape to draw.

import {
  type Camera,
  CanvasTexture,
  type Color,
  Group,
  Points,
  PointsMaterial,
  SRGBColorSpace,
  type Vector2,
  Vector3,
} from "three";
import type { Node } from "../../scene/tree";
import { blankCanvas } from "../bitmaps";
import { Layer } from "./layer";

/** Strokes in a 24 by 24 box. */
const GLYPHS = {
  light:
    "M14.5 12a2.5 2.5 0 1 0-5 0a2.5 2.5 0 1 0 5 0M12 5v1.5M12 17.5V19M5 12h1.5M17.5 12H19M7 7l1 1M16 16l1 1M7 17l1-1M16 8l1-1",
  camera: "M6 8.5h8v7H6zM14 11l4-2v6l-4-2",
  emitter: "M12 6l1.6 4.4L18 12l-4.4 1.6L12 18l-1.6-4.4L6 12l4.4-1.6z",
  unknown: "M9.3 9.7a2.7 2.7 0 1 1 4 2.4c-.9.5-1.3 1-1.3 1.9M12 17v.1",
  empty: "M12 7v10M7 12h10",
};
export type Glyph = keyof typeof GLYPHS;

const TEXTURE_PIXELS = 64;
const PICK_PIXELS = 13;

function textureOf(path: string): CanvasTexture {
  const pen = blankCanvas(TEXTURE_PIXELS, TEXTURE_PIXELS);
  pen.scale(TEXTURE_PIXELS / 24, TEXTURE_PIXELS / 24);
  pen.fillStyle = "#16181cd0";
  pen.arc(12, 12, 11.5, 0, 2 * Math.PI);
  pen.fill();
  pen.strokeStyle = "#fff";
  pen.lineWidth = 1.5;
  pen.lineCap = pen.lineJoin = "round";
  pen.stroke(new Path2D(path));
  const texture = new CanvasTexture(pen.canvas);
  texture.colorSpace = SRGBColorSpace;
  return texture;
}

export class Markers {
  readonly byGlyph = new Map(Object.keys(GLYPHS).map((glyph) => [glyph as Glyph, new Layer()]));
  private built: Group | undefined;

  /** Built when first asked for, since only an editor shows it. */
  get group(): Group {
    if (this.built) return this.built;
    this.built = new Group();
    for (const [glyph, vertices] of this.byGlyph) {
      const material = new PointsMaterial({
        map: textureOf(GLYPHS[glyph]),
        size: glyph === "empty" ? 14 : 24,
        sizeAttenuation: false,
        vertexColors: true,
        transparent: true,
        depthTest: false,
        toneMapped: false,
        fog: false,
      });
      const points = new Points(vertices.geometry, material);
      points.renderOrder = 5;
      this.built.add(points);
    }
    return this.built;
  }

  add(glyph: Glyph, at: Vector3, color: Color, owner: Node | null): void {
    this.byGlyph.get(glyph)?.add(at, color, 1, owner);
  }

  /** The marker under `pointer`, which is in clip space, on a canvas of `size` pixels. */
  pick(pointer: Vector2, camera: Camera, size: Vector2): Node | null {
    const at = new Vector3();
    let [nearest, found]: [number, Node | null] = [PICK_PIXELS, null];
    for (const { geometry, owners } of this.byGlyph.values()) {
      for (const [index, owner] of owners.entries()) {
        if (!owner) continue;
        at.fromBufferAttribute(geometry.getAttribute("position"), index).project(camera);
        const pixels = Math.hypot((at.x - pointer.x) * size.x, (at.y - pointer.y) * size.y) / 2;
        if (Math.abs(at.z) <= 1 && pixels < nearest) [nearest, found] = [pixels, owner];
      }
    }
    return found;
  }
}
