// Lines that go around whole subtrees: a Level's floor, and a box for each reviewed change.
import { Box3, Group, LineBasicMaterial, LineSegments, Matrix4, Vector3 } from "three";
import type { Placement } from "../../scene/layout";
import { ghostKey, type Look, lookOf } from "../../scene/review";
import { colorOf, PALETTE, UNLIT } from "../palette";
import { Vertices } from "../vertices";
import type { Content } from "./content";

const MOST_BOXES = 2000;
const COLORS: Partial<Record<Look, number>> = {
  added: PALETTE.added,
  removed: PALETTE.removed,
  gone: PALETTE.removed,
  changed: PALETTE.changed,
};

export class SubtreeBoxes {
  readonly group = new Group();
  private readonly floors = new Vertices();
  private readonly boxes = new Vertices();

  constructor(private readonly showsFloors: boolean) {
    for (const vertices of [this.floors, this.boxes]) {
      const material = new LineBasicMaterial({ ...UNLIT, depthTest: vertices === this.floors });
      this.group.add(new LineSegments(vertices.geometry, material));
    }
  }

  update({ levels, marked, layout, detailed }: Content): void {
    this.floors.clear();
    this.boxes.clear();
    if (detailed && this.showsFloors) for (const level of levels) this.addFloor(level);
    for (const placed of [...marked].slice(0, MOST_BOXES)) {
      this.addChange(placed, layout.byKey.get(ghostKey(placed.node.row.key)));
    }
    this.floors.finish();
    this.boxes.finish();
  }

  private addFloor({ bounds, matrix }: Placement): void {
    const origin = new Vector3().setFromMatrixPosition(matrix);
    const box = bounds.isEmpty()
      ? new Box3(origin.clone(), origin.clone()).expandByScalar(4)
      : bounds.clone().expandByScalar(0.4);
    box.min.y = box.max.y = origin.y;
    this.floors.addBoxEdges(matrixOf(box), colorOf(PALETTE.outline), 0.33);
  }

  private addChange({ node, bounds }: Placement, ghost: Placement | undefined): void {
    const look = lookOf(node);
    const color = look && COLORS[look];
    const goesWithParent = look !== "changed" && node.parent && lookOf(node.parent) === look;
    if (!color || goesWithParent || bounds.isEmpty()) return;
    this.boxes.addBoxEdges(matrixOf(bounds), colorOf(color), 0.9);
    if (!ghost || lookOf(ghost.node) !== "left" || ghost.bounds.isEmpty()) return;
    this.boxes.add(ghost.bounds.getCenter(new Vector3()), colorOf(color), 0.25);
    this.boxes.add(bounds.getCenter(new Vector3()), colorOf(color), 1);
  }
}

function matrixOf(box: Box3): Matrix4 {
  return new Matrix4().scale(box.getSize(new Vector3())).setPosition(box.getCenter(new Vector3()));
}
