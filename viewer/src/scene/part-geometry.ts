// The three.js geometry of a building part, for the page and for a game alike.
import { BufferAttribute, BufferGeometry, Vector3 } from "three";
import type { Part } from "./shape";

/** Shaded flat, with textures that stand upright and repeat every metre along each face. */
export function partGeometry(part: Part): BufferGeometry {
  const positions = new BufferAttribute(new Float32Array(part.positions), 3);
  const indexed = new BufferGeometry().setAttribute("position", positions).setIndex(part.indices);
  const geometry = indexed.toNonIndexed();
  geometry.computeVertexNormals();
  geometry.computeBoundingBox();
  const uvs = new BufferAttribute(new Float32Array(part.indices.length * 2), 2);
  const [at, normal, across] = [new Vector3(), new Vector3(), new Vector3()];
  for (let n = 0; n < uvs.count; n++) {
    at.fromBufferAttribute(geometry.getAttribute("position"), n);
    normal.fromBufferAttribute(geometry.getAttribute("normal"), n);
    if (across.set(normal.z, 0, -normal.x).lengthSq() < 1e-6) across.set(1, 0, 0);
    uvs.setXY(n, at.dot(across.normalize()), -at.dot(normal.cross(across)));
  }
  return geometry.setAttribute("uv", uvs);
}
