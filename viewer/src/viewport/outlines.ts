// Boxes around the selection, and fading ones around what someone else has just changed.
import { LineBasicMaterial, LineSegments, Matrix4, Vector3 } from "three";
import { colorOf, PALETTE, UNLIT } from "../draw/palette";
import { FINE_SHAPES } from "../draw/shapes";
import type { Stage } from "../draw/stage";
import { Vertices } from "../draw/vertices";
import { selection } from "../live/selection";
import { HIGHLIGHT_MS, highlights, world } from "../live/store";
import type { Placement } from "../scene/layout";
import type { Node } from "../scene/tree";
import { fields, number } from "../scene/values";

const MOST_OUTLINED = 2000;

export class Outlines {
  private readonly edges = new Vertices();

  constructor(private readonly stage: Stage) {
    const material = new LineBasicMaterial({ ...UNLIT, depthTest: false });
    const lines = new LineSegments(this.edges.geometry, material);
    lines.frustumCulled = false;
    lines.renderOrder = 4;
    stage.scene.add(lines);
  }

  update(now: number): void {
    this.edges.clear();
    for (const node of selection.value.slice(-MOST_OUTLINED)) this.add(node, PALETTE.selection, 1);
    for (const [key, since] of highlights.value) {
      const opacity = Math.min(2 * (1 - (now - since) / HIGHLIGHT_MS), 1);
      if (opacity > 0) this.add(world.tree.byKey.get(key), PALETTE.highlight, opacity);
    }
    this.edges.finish();
  }

  private add(node: Node | undefined, color: number, opacity: number): void {
    const placed = this.stage.layout.of(node);
    if (placed && !placed.bounds.isEmpty()) {
      this.edges.addBoxEdges(boxAround(placed), colorOf(color), opacity);
    }
  }
}

/** A lone primitive's box turns with it; anything else gets one along the world's axes. */
function boxAround({ node, traits, matrix, bounds }: Placement): Matrix4 {
  const primitive = fields(traits.Renderable3DPrimitive);
  const own = node.children.length === 0 && FINE_SHAPES.get(primitive.mesh)?.boundingBox;
  if (own) {
    return matrix
      .clone()
      .scale(own.getSize(new Vector3()).multiplyScalar(number(primitive.size, 1)));
  }
  return new Matrix4()
    .scale(bounds.getSize(new Vector3()))
    .setPosition(bounds.getCenter(new Vector3()));
}
