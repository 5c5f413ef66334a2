// Adds ready-made entities and prefab instances. The daemon finds each its place.
import type { Node } from "../../scene/tree";
import { floorPoint, keptInView, originOf, type Spot } from "../../space/places";
import type { Params } from "../api";
import { act, mutate } from "../calls";
import type { SpecParams } from "../contract";
import { nodesMade, refTo } from ".";
import { homeOf, levelOf } from "./landing";

type Thing = Pick<Params<"add-in-clear">, "prefab" | "spec">;

/** In a room or a group, or else at the middle of the view. */
function placeIn(home: Node | null) {
  const isOpen = !home || home.row.traits.Level;
  return {
    parent: home && refTo(home),
    at: isOpen ? floorPoint(originOf(home).y).toArray() : null,
  };
}

async function add(thing: Thing, name: string, home: Node | null, spot?: Spot) {
  const where = spot ? { at: spot.point.toArray() } : placeIn(home);
  const made = await act("add-in-clear", { ...thing, ...where, label: `Add ${name}` });
  return keptInView(nodesMade(made ? [made] : undefined));
}

export async function addThing(name: string, spec: SpecParams, near?: Node, spot?: Spot) {
  // A Level stacks itself, and 2D things have a space of their own.
  if (spec.kind !== "level" && spec.kind !== "2d") return add({ spec }, name, homeOf(near), spot);
  const reply = await mutate([{ op: "addEntity", spec }], `Add ${name}`);
  return keptInView(nodesMade(reply?.created));
}

/** A wall or a stair goes in the selected room, and anything else beside the rooms of a Level. */
export function addElement(name: string, spec: SpecParams, near?: Node) {
  const home = homeOf(near);
  return add({ spec }, name, home?.row.traits.Zone ? home : levelOf(near));
}

export function addInstance(prefab: { path: string; name: string }, near?: Node, spot?: Spot) {
  return add({ prefab: prefab.path }, prefab.name, homeOf(near), spot);
}
