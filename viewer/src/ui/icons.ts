// The icon that stands for an entity.
import {
  Box,
  BrickWall,
  Building2,
  CircleDashed,
  Component,
  Folder,
  LandPlot,
  Layers,
  Lightbulb,
  type LucideIcon,
  PanelTop,
  Shapes,
  Sparkles,
  SquareDashed,
  Video,
} from "lucide-preact";
import type { Node } from "../scene/tree";

export const TRAIT_ICONS = {
  Camera: Video,
  Light: Lightbulb,
  ParticleEmitter: Sparkles,
  Site: LandPlot,
  Building: Building2,
  Level: Layers,
  Wall: BrickWall,
  Zone: SquareDashed,
  Renderable3DPrimitive: Box,
  Renderable3D: Box,
  Renderable2D: Shapes,
  RenderableUI: PanelTop,
};

export function iconOf({ row, children }: Node): LucideIcon {
  if (row.prefab) return Component;
  const [, icon] = Object.entries(TRAIT_ICONS).find(([trait]) => row.traits[trait]) ?? [];
  return icon ?? (children.length > 0 ? Folder : CircleDashed);
}
