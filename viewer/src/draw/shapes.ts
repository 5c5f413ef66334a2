// The primitive shapes, at size 1.
import {
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  ConeGeometry,
  CylinderGeometry,
  PlaneGeometry,
  SphereGeometry,
  TorusGeometry,
} from "three";

export const PLANE = new PlaneGeometry();

function unitShapes(segments: number): Map<unknown, BufferGeometry> {
  const cube = new BoxGeometry();
  const shapes = new Map<unknown, BufferGeometry>([
    ["cube", cube],
    ["box", cube],
    ["plane", PLANE],
    ["sphere", new SphereGeometry(0.5, segments, segments / 2)],
    ["cylinder", new CylinderGeometry(0.5, 0.5, 1, segments)],
    ["cone", new ConeGeometry(0.5, 1, segments)],
    ["torus", new TorusGeometry(0.5, 1 / 6, segments / 2, segments)],
    ["capsule", new CapsuleGeometry(0.25, 0.5, Math.ceil(segments / 5), segments)],
  ]);
  for (const shape of shapes.values()) shape.computeBoundingBox();
  return shapes;
}

export const FINE_SHAPES = unitShapes(40);
export const COARSE_SHAPES = unitShapes(10);
