// A way through the scene, such as a walk's, as a bold line with a dot at each end.
import { Group, Points, PointsMaterial, Vector3 } from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { colorOf, PALETTE, UNLIT } from "./palette";
import { Vertices } from "./vertices";

const ON_TOP = { ...UNLIT, depthTest: false };

export class Route {
  readonly group = new Group();
  points: Vector3[] = [];
  private readonly ends = new Vertices();
  private readonly line = new Line2(
    new LineGeometry(),
    new LineMaterial({ ...ON_TOP, vertexColors: false, color: PALETTE.route, linewidth: 3 }),
  );

  constructor() {
    const material = new PointsMaterial({ ...ON_TOP, size: 9, sizeAttenuation: false });
    const dots = new Points(this.ends.geometry, material);
    this.line.visible = false;
    dots.renderOrder = 1;
    this.group.renderOrder = 2;
    this.group.add(this.line, dots);
  }

  show(path: number[][]): void {
    this.points = path.map((point) => new Vector3().fromArray(point));
    this.line.visible = path.length > 1;
    this.line.geometry.dispose();
    if (path.length > 1) this.line.geometry = new LineGeometry().setPositions(path.flat());
    const [start, end] = [this.points[0], this.points.at(-1)];
    this.ends.clear();
    if (start) this.ends.add(start, colorOf(PALETTE.added), 1);
    if (end) this.ends.add(end, colorOf(PALETTE.removed), 1);
    this.ends.finish();
  }
}
