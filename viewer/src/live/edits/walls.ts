// Moves a wall, with all that meets it.
import type { Vector3 } from "three";
import type { Node } from "../../scene/tree";
import { rounded } from "../../scene/values";
import { matrixOf } from "../../space/places";
import type { Op } from "../calls";
import { refTo } from ".";
import { nearest } from "./landing";

/** `shift` is in the world. */
export function movingWall(wall: Node, shift: Vector3): Op {
  const level = nearest(wall, ({ row }) => row.traits.Level);
  const { x, z } = shift.clone().applyMatrix4(matrixOf(level).setPosition(0, 0, 0).invert());
  return { op: "moveWall", entity: refTo(wall), by: [rounded(x, 4), rounded(z, 4)] };
}
