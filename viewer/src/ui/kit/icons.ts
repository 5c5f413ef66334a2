// The icon that stands for an entity or an asset.
import {
  Box,
  BrickWall,
  Building2,
  CircleDashed,
  Clapperboard,
  Component,
  DoorOpen,
  Fence,
  File,
  Film,
  Folder,
  Footprints,
  Grid2x2,
  House,
  Image,
  LandPlot,
  Layers,
  Layers2,
  Lightbulb,
  type LucideIcon,
  Palette,
  PanelTop,
  Shapes,
  Sparkles,
  SquareDashed,
  VectorSquare,
  Video,
} from "lucide-preact";
import type { Node } from "../../scene/tree";

export const TRAIT_ICONS = {
  Camera: Video,
  Light: Lightbulb,
  ParticleEmitter: Sparkles,
  Site: LandPlot,
  Building: Building2,
  Level: Layers,
  Wall: BrickWall,
  Zone: SquareDashed,
  Door: DoorOpen,
  Window: Grid2x2,
  Slab: Layers2,
  Ceiling: Layers2,
  Stair: Footprints,
  Roof: House,
  Fence,
  Underlay: Image,
  Furnishing: Box,
  Renderable3DPrimitive: Box,
  Renderable3D: Box,
  Renderable2D: Shapes,
  RenderableUI: PanelTop,
};

export const ROOM_ICON = VectorSquare;

export function iconOf({ row, children }: Node): LucideIcon {
  if (row.prefab) return Component;
  const [, icon] = Object.entries(TRAIT_ICONS).find(([trait]) => row.traits[trait]) ?? [];
  return icon ?? (children.length > 0 ? Folder : CircleDashed);
}

const ASSET_ICONS: Record<string, LucideIcon> = {
  scene: Layers,
  prefab: Component,
  model: Box,
  mesh: Box,
  material: Palette,
  particle: Sparkles,
  animation: Film,
  timeline: Clapperboard,
  image: Image,
  environment: Image,
};

export function iconOfAsset(type: string): LucideIcon {
  return ASSET_ICONS[type] ?? File;
}
