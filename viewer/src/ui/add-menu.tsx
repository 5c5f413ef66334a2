// The menu of everything that can be added to a scene.
import {
  Box,
  Circle,
  CircleDashed,
  Component,
  Cone,
  Cylinder,
  Globe,
  House,
  type LucideIcon,
  Pill,
  Plus,
  Square,
  Torus,
  Triangle,
} from "lucide-preact";
import { get } from "../live/api";
import { create, instantiate } from "../live/edits";
import type { ListedAsset } from "../live/types";
import type { Fields } from "../scene/values";
import { Menu, type MenuItem, type MenuSection } from "./controls";
import { sentenceCase } from "./format";
import { TRAIT_ICONS as ICONS } from "./icons";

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
const polygon = [[-2, -2], [2, -2], [2, 2], [-2, 2]];

function item(name: string, icon: LucideIcon, spec: Fields): MenuItem {
  return { label: sentenceCase(name), icon, run: () => create(spec) };
}

async function sections(): Promise<MenuSection[]> {
  const { assets } = await get<{ assets: ListedAsset[] }>("scan-assets").catch(() => ({
    assets: [],
  }));
  const ofType = (wanted: string) => assets.filter(({ type }) => type === wanted);
  return [
    {
      heading: "Shapes",
      items: Object.entries(MESHES).map(([mesh, icon]) =>
        item(mesh, icon, { kind: "primitive", mesh }),
      ),
    },
    {
      heading: "Building",
      items: [
        item("room", House, { kind: "room", polygon }),
        item("wall", ICONS.Wall, { kind: "wall", start: [-2, 0], end: [2, 0] }),
        item("zone", ICONS.Zone, { kind: "zone", polygon }),
        item("level", ICONS.Level, { kind: "level" }),
      ],
    },
    {
      heading: "Lights",
      items: LIGHTS.map((light) => item(light, ICONS.Light, { kind: "light", light })),
    },
    {
      heading: "2D",
      items: Object.entries(SHAPES).map(([shape, icon]) =>
        item(shape, icon, { kind: "2d", shape }),
      ),
    },
    {
      heading: "Other",
      items: [
        item("empty", CircleDashed, { kind: "empty" }),
        item("camera", ICONS.Camera, { kind: "camera" }),
      ],
    },
    {
      heading: "Particle effects",
      items: ofType("particle").map(({ name, guid }) =>
        item(name, ICONS.ParticleEmitter, { kind: "particle", effect: guid ?? "" }),
      ),
    },
    {
      heading: "Prefabs",
      items: ofType("prefab").map(({ name, path }) => ({
        label: name,
        icon: Component,
        run: () => instantiate(path),
      })),
    },
  ];
}

export function AddMenu() {
  return (
    <Menu id="add-entity" label="Add entity" class="icon-button" sections={sections}>
      <Plus size={16} />
    </Menu>
  );
}
