// The menu of everything that can be added to a scene.
import {
  Box,
  Circle,
  CircleDashed,
  Component,
  Cone,
  Cylinder,
  Globe,
  type LucideIcon,
  Pill,
  Square,
  Torus,
  Triangle,
} from "lucide-preact";
import { addFitted, addMounted, addUnderlay } from "../../building/add";
import { buildTool } from "../../building/state";
import { assets } from "../../live/catalog";
import type { SpecParams } from "../../live/contract";
import { addElement, addInstance, addThing } from "../../live/edits/add";
import { inTurn } from "../../live/selection";
import { sentenceCase } from "../../live/words";
import type { Node } from "../../scene/tree";
import type { Point } from "../../scene/values";
import { TRAIT_ICONS as ICONS, ROOM_ICON } from "../kit/icons";
import type { MenuItem, MenuSection } from "../kit/menu";

const MESHES = {
  cube: Box,
  sphere: Globe,
  cylinder: Cylinder,
  cone: Cone,
  plane: Square,
  torus: Torus,
  capsule: Pill,
};
const LIGHTS = ["directional", "point", "spot", "ambient"];
const SHAPES = { square: Square, circle: Circle, triangle: Triangle };
// biome-ignore format: one outline a line
const polygon: Point[] = [[-2, -2], [2, -2], [2, 2], [-2, 2]];
const LINE = { start: [-2, 0], end: [2, 0] };
const TURNING = { start: [-1.5, 0], end: [1.5, 0] };
const WINDING = { start: [-0.8, 0], end: [0, 0] };
const CUPBOARD = { width: 0.8, height: 0.7, depth: 0.4 };

function item(label: string, icon: LucideIcon, add: (near?: Node) => unknown): MenuItem {
  return { label: sentenceCase(label), icon, run: () => inTurn((nodes) => add(nodes.at(-1))) };
}

function thing(name: string, icon: LucideIcon, spec: SpecParams): MenuItem {
  return item(name, icon, (near) => addThing(name, spec, near));
}

function element(icon: LucideIcon, spec: SpecParams, name = String(spec.kind)): MenuItem {
  return item(name, icon, (near) => addElement(name, spec, near));
}

function fitted(icon: LucideIcon, spec: SpecParams): MenuItem {
  return item(String(spec.kind), icon, (near) => addFitted(spec, near));
}

/** It needs a wall, which the person then clicks. */
function opening(kind: "door" | "window", icon: LucideIcon): MenuItem {
  return item(kind, icon, () => {
    buildTool.value = kind;
  });
}

export function addMenu(): MenuSection[] {
  const ofType = (wanted: string) => assets.value.filter(({ type }) => type === wanted);
  const sections = {
    Shapes: Object.entries(MESHES).map(([mesh, icon]) =>
      thing(mesh, icon, { kind: "primitive", mesh }),
    ),
    Building: [
      element(ROOM_ICON, { kind: "room", polygon, shareWalls: true }),
      element(ICONS.Wall, { kind: "wall", ...LINE }),
      element(ICONS.Zone, { kind: "zone", polygon }),
      fitted(ICONS.Slab, { kind: "slab", polygon }),
      fitted(ICONS.Stair, { kind: "stair", start: [-1.8, 0], end: [1.8, 0] }),
      fitted(ICONS.Roof, { kind: "roof", polygon }),
      element(ICONS.Stair, { kind: "stair", shape: "l", ...TURNING }, "L stair"),
      element(ICONS.Stair, { kind: "stair", shape: "u", ...TURNING }, "U stair"),
      element(ICONS.Stair, { kind: "stair", shape: "spiral", ...WINDING }, "spiral stair"),
      element(ICONS.Wall, { kind: "wall", ...LINE, curve: 1 }, "curved wall"),
      element(ICONS.Fence, { kind: "fence", ...LINE }),
      element(ICONS.Fence, { kind: "railing", ...LINE }),
      fitted(ICONS.Ceiling, { kind: "ceiling", polygon }),
      thing("furnishing", ICONS.Furnishing, { kind: "furnishing", ...CUPBOARD }),
      item("wall mount", ICONS.Furnishing, (near) => addMounted(CUPBOARD, near)),
      opening("door", ICONS.Door),
      opening("window", ICONS.Window),
      thing("level", ICONS.Level, { kind: "level" }),
    ],
    Lights: LIGHTS.map((light) => thing(light, ICONS.Light, { kind: "light", light })),
    "2D": Object.entries(SHAPES).map(([shape, icon]) => thing(shape, icon, { kind: "2d", shape })),
    Other: [
      thing("empty", CircleDashed, { kind: "empty" }),
      thing("camera", ICONS.Camera, { kind: "camera" }),
    ],
    Effects: ofType("particle").map(({ name, guid }) =>
      thing(name, ICONS.ParticleEmitter, { kind: "particle", effect: guid ?? "" }),
    ),
    "Images to trace": ofType("image").flatMap(({ name, guid }) =>
      guid ? item(name, ICONS.Underlay, (near) => addUnderlay(guid, near)) : [],
    ),
    Prefabs: ofType("prefab").map((prefab) =>
      item(prefab.name, Component, (near) => addInstance(prefab, near)),
    ),
  };
  return Object.entries(sections).map(([heading, items]) => ({ heading, items, columns: 3 }));
}
