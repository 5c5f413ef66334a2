// What becomes of each trait in a picture: it is drawn, it can't be seen, or it is named as not drawn.
import type { Assets } from "../scene/assets";
import { type Fields, fields, list, number } from "../scene/values";

const names = (all: string) => new Set(all.trim().split(/\s+/));

export const DRAWN = names(`
  Transform EntityAttributes Camera Light Environment Fog Tint Renderable3D Renderable3DPrimitive
  SkinnedModel SkinnedMeshRenderer SkeletalAnimator AnimationLibrary Bone BoneAttachment
  Animator Director Rotate3D Paused ParticleEmitter Text3D
  Canvas2D Renderable2D SpriteAnimator Text2D RenderableUI UIElement UIAnchor
  Site Building Level Wall Slab Ceiling Roof Stair Door Window Zone Furnishing WallMount Fence
  Underlay`);

/** They make sounds, hold data, or act only through an entity that has another trait. */
export const INVISIBLE = names(`
  PrefabInstance Baked Persistent Time AudioListener AudioSource UIAction Bone2D
  Physics2D Physics3D Collider2D Collider3D Joint2D Joint3D Zone2D Zone3D ZoneOccupant
  OnCollision2D OnCollision3D OnSequence OnZone2D OnZone3D`);

type Gap = (values: Fields, assets: Assets) => unknown;

const isEnabled: Gap = ({ enabled }) => enabled === true;
const isVisible: Gap = (values) => values.isVisible !== false;
const isMoving = (values: Fields) => (values.bodyType ?? "dynamic") === "dynamic";
const PHYSICS = "Physics moves it in the game. Here it is where it starts.";

/** What only the game shows: the trait, when it shows, and what to say. */
const GAPS: [trait: string, applies: Gap, reason: string][] = [
  ["AmbientOcclusionPostFX", isEnabled, "Only the game adds ambient occlusion."],
  ["BloomPostFX", isEnabled, "Only the game adds bloom."],
  ["DepthOfFieldPostFX", isEnabled, "Only the game blurs by depth of field."],
  ["NPRPostFX", isEnabled, "Only the game draws the outlines and fill of NPRPostFX."],
  ["VignettePostFX", isEnabled, "Only the game adds a vignette."],
  ["FlameMesh", isVisible, "Only the game draws a FlameMesh."],
  ["SkinnedSprite2D", isVisible, "Only the game draws a SkinnedSprite2D."],
  ["Billboard3D", isVisible, "Only the game stands a SkinnedSprite2D up in 3D."],
  ["FlatSprite3D", isVisible, "Only the game lays a SkinnedSprite2D down in 3D."],
  ["VideoPlayer", isVisible, "Only the game plays video."],
  ["GroupAlpha", ({ alpha }) => number(alpha, 1) < 1, "Only the game fades by a GroupAlpha."],
  ["CharacterAnimator2D", isVisible, "The game chooses its clip by how it moves."],
  ["CameraFrame", ({ active }) => active !== false, "Only the game fits the camera to this box."],
  ["Renderable2D", ({ material }) => material, "Drawn plainly: only the game runs its shader."],
  ["UIFocusable", ({ autoFocus }) => autoFocus === true, "Only the game rings what has the focus."],
  [
    "MaterialInstance",
    ({ overrides }) => list(overrides).length > 0,
    "Drawn without its MaterialInstance, which only the game applies.",
  ],
  [
    "ModelSource",
    ({ postprocessor = "none" }) => postprocessor && postprocessor !== "none",
    "Only the game runs its model's postprocessor.",
  ],
  [
    "TextAnimation",
    ({ effect = "none" }) => effect !== "none",
    "Its text stands still: only the game plays a TextAnimation.",
  ],
  [
    "UIBinding",
    (values) =>
      ["text", "input", "visible"].some((kind) => values[`${kind}Binding`]) ||
      values.highlightTarget,
    "Drawn as stored: the running game decides what its UIBinding shows.",
  ],
  [
    "Director",
    ({ timeline }, assets) => list(assets.data(timeline)?.tracks).map(fields).some(actsInGame),
    "Only the game acts on its timeline's signals, videos, spawned prefabs and particle bursts.",
  ],
  [
    "ParticleEmitter",
    (values, assets) => isVisible(values, assets) && isElaborate(assets.data(values.effect)),
    "Its particles are plain dots here: only the game draws all of this effect.",
  ],
];

/** The same for what comes about only as the game runs. */
const GAPS_IN_PLAY: typeof GAPS = [
  ["RigidBody2D", isMoving, PHYSICS],
  ["RigidBody3D", isMoving, PHYSICS],
  ["CharacterController2D", isVisible, PHYSICS],
  ["CharacterController3D", isVisible, PHYSICS],
];

export const NAMED = new Set([...GAPS, ...GAPS_IN_PLAY].map(([trait]) => trait));

export function gapsOf(traits: Fields, assets: Assets, gaps = GAPS): string[] {
  const found = gaps.filter(
    ([name, applies]) => traits[name] && applies(fields(traits[name]), assets),
  );
  return found.map(([, , reason]) => reason);
}

export function gapsInPlayOf(traits: Fields, assets: Assets): string[] {
  return gapsOf(traits, assets, GAPS_IN_PLAY);
}

export function hasLightMask({ Light, Renderable3D, Renderable3DPrimitive }: Fields): boolean {
  const all = [Light, Renderable3D, Renderable3DPrimitive];
  return all.some((values) => number(fields(values).renderingLayerMask, 1) !== 1);
}

/** A game's own trait may draw something. One whose name says so is taken at its word. */
export function seemsToDraw(trait: string): boolean {
  const isKnown = DRAWN.has(trait) || INVISIBLE.has(trait) || NAMED.has(trait);
  return !isKnown && /Render|Mesh|Model|Sprite|Text|Terrain/.test(trait) && !/Animat/.test(trait);
}

function actsInGame({ type, muted, clips, markers }: Fields): boolean {
  if (muted === true) return false;
  if (type === "control") return list(clips).some((item) => fields(item).subdirector !== true);
  return type === "video" || (type === "signal" && list(markers).length > 0);
}

function isElaborate(effect: Fields = {}): boolean {
  const { render, emission, trail, noise, collision } = effect;
  const lists = [fields(emission).bursts, effect.subEmitters, effect.forces];
  return !!(
    fields(render).texture ||
    fields(render).mode === "mesh" ||
    effect.colorOverLife ||
    effect.drag ||
    fields(noise).strength ||
    fields(trail).enabled ||
    (collision && fields(collision).mode !== "none") ||
    lists.some((items) => list(items).length > 0)
  );
}
