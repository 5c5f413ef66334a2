// Keeps skinned models in their poses, with the entities that stand for their bones or ride on them.
import { type AnimationClip, Matrix4, Quaternion, Vector3 } from "three";
import type { Assets } from "../../scene/assets";
import { type Clip, clipsOf, playhead } from "../../scene/clips";
import { type Layout, localMatrix, type Placement } from "../../scene/layout";
import { type Overrides, override } from "../../scene/overrides";
import type { Node, Tree } from "../../scene/tree";
import { type Fields, fields, isNumber, list, number, text } from "../../scene/values";
import type { SceneData } from "../../scene/world";
import { type Model, modelOf } from "../art/models";
import type { Pose } from "../art/rig";
import type { Uses } from "../art/uses";

/** A clip that a model can play, and the id of the `.animset.json` that lends it, if one does. */
interface Playable {
  clip: AnimationClip;
  lender?: unknown;
}

export class Rigs {
  /** Entities with a BoneAttachment. */
  readonly riders = new Set<Placement>();
  private readonly poses = new Map<Node, Pose>();

  constructor(
    private readonly layout: Layout,
    private readonly uses: Uses,
  ) {}

  /** Adds to `stale` the models that depend on it, and their bones. Returns those models. */
  widen(stale: Set<Node>): Set<Node> {
    const models = new Set<Node>();
    for (const node of stale) {
      const { Bone, SkinnedMeshRenderer, SkinnedModel } = node.row.traits;
      this.layout.driven.delete(node);
      const above = Bone || SkinnedMeshRenderer ? modelAbove(node) : undefined;
      if (above) stale.add(above);
      if (!SkinnedModel && !this.poses.has(node)) continue;
      models.add(node);
      for (const bone of bonesBelow(node)) stale.add(bone);
    }
    return models;
  }

  poseOf({ node }: Placement): Pose | undefined {
    return this.poses.get(node);
  }

  /** Call it for a model before its bones are placed. */
  update(placed: Placement, isOn: boolean, overrides: Overrides): void {
    const { node, traits } = placed;
    this.poses.delete(node);
    if (isOn && traits.BoneAttachment) this.riders.add(placed);
    else this.riders.delete(placed);
    if (!isOn || !traits.SkinnedModel) return;
    const model = this.uses.take(placed, "model", fields(traits.SkinnedModel).model).value;
    if (!model) return;
    const { clip, time = 0 } = traits.SkeletalAnimator ? this.playing(placed, model) : {};
    const bones = bonesBelow(node);
    // A clip moves every bone, and then only an Animator's track or a drag can have a say.
    const transforms = bones.flatMap(({ row }) => {
      const changed = overrides.get(row.key)?.Transform;
      const transform = clip ? changed : { ...fields(row.traits.Transform), ...changed };
      return transform ? [[text(fields(row.traits.Bone).name), transform] as const] : [];
    });
    const pose = model.rig.pose(clip, time, new Map(transforms));
    this.poses.set(node, pose);
    for (const bone of clip ? bones : []) {
      const posed = pose.bones.get(text(fields(bone.row.traits.Bone).name));
      if (posed) this.layout.driven.set(bone, posed.local);
    }
  }

  /** Where the game draws the entity's shape. One on a bone doesn't take the model's scale. */
  seatOf(placed: Placement, tree: Tree): Matrix4 {
    const { target, bone } = fields(placed.traits.BoneAttachment);
    const model = target && bone ? this.layout.of(tree.withGuid(target)) : undefined;
    const pose = model && this.poseOf(model);
    const posed = pose?.bones.get(text(bone));
    if (pose && !posed) placed.report(`Not attached: the model has no bone "${text(bone)}".`);
    if (!model || !posed) return placed.drawn;
    const [at, turn, size] = [new Vector3(), new Quaternion(), new Vector3()];
    model.drawn.clone().multiply(posed.inModel).decompose(at, turn, size);
    const socket = new Matrix4().compose(at, turn, size.setScalar(1));
    return socket.multiply(localMatrix(fields(placed.traits.Transform), new Matrix4()));
  }

  private playing(placed: Placement, model: Model): { clip?: AnimationClip; time?: number } {
    const { traits } = placed;
    const animator = fields(traits.SkeletalAnimator);
    const take = (guid: unknown) => this.uses.take(placed, "document", guid).value;
    const all = playable(traits, model, take, (id) => this.uses.take(placed, "model", id).value);
    const asked = all.find(({ clip }) => clip.name === animator.clip);
    const { clip, lender } = asked ?? all[0] ?? {};
    if (!clip) return {};
    if (animator.clip && !asked) {
      placed.report(`It has no clip "${text(animator.clip)}", so "${clip.name}" plays.`);
    }
    const { retarget, boneMaps } = fields(traits.AnimationLibrary);
    if (lender && (retarget === true || fields(boneMaps)[text(lender)])) {
      placed.report("Only the game retargets a clip. Here its bones are matched by name.");
    }
    if (isNumber(animator.playhead)) return { clip, time: animator.playhead };
    const set = lender ?? animator.animSet;
    const rows = set ? list(take(set)?.clips).map(fields) : [];
    const preset = rows.find(({ name }) => name === clip.name) ?? {};
    const own = number(animator.speed, 1);
    const speed = own === 1 ? number(preset.speed, 1) : own;
    const loops = animator.loop !== false && preset.loop !== false;
    const timing = { speed, loops, duration: Math.max(clip.duration, 1e-3) };
    const time = playhead(timing, { playing: animator.playing }, number(animator.elapsed, 0));
    return { clip, time };
  }
}

/** The model's own clips, then those that its sets lend it. */
function playable(
  traits: Fields,
  model: Model,
  setOf: (guid: unknown) => Fields | undefined,
  sourceOf: (guid: unknown) => Model | undefined,
): Playable[] {
  const sets = list(fields(traits.AnimationLibrary).animSets);
  const lent = [...sets, fields(traits.SkeletalAnimator).animSet].flatMap((lender) => {
    const source = lender && setOf(lender)?.source;
    const clips = source ? sourceOf(source)?.rig.clips : undefined;
    return clips?.map((clip) => ({ clip, lender })) ?? [];
  });
  return [...model.rig.clips.map((clip) => ({ clip })), ...lent];
}

/** All that a person can preview on a node. A skeleton's clips come once its model has arrived. */
export function previewsOf(node: Node, world: SceneData): Clip[] {
  return [...clipsOf(node, world), ...skeletalClips(node.row.traits, world.assets)];
}

function skeletalClips(traits: Fields, assets: Assets): Clip[] {
  const load = (guid: unknown) => modelOf(assets, guid).value;
  const model = traits.SkeletalAnimator ? load(fields(traits.SkinnedModel).model) : undefined;
  const all = model ? playable(traits, model, (guid) => assets.data(guid), load) : [];
  const isCurrent = ({ name }: Clip) => Number(name === fields(traits.SkeletalAnimator).clip);
  const clips = all.map(
    ({ clip: { name, duration } }): Clip => ({
      name,
      duration: Math.max(duration, 1e-3),
      keyTimes: [],
      loops: true,
      speed: 1,
      pose: ({ row }, playhead, into) =>
        override(into, row.key, "SkeletalAnimator", { clip: name, playhead }),
    }),
  );
  return clips.sort((a, b) => isCurrent(b) - isCurrent(a));
}

function modelAbove(node: Node): Node | null {
  let above = node.parent;
  while (above && !above.row.traits.SkinnedModel) above = above.parent;
  return above;
}

/** Another model's bones are its own. */
function bonesBelow(model: Node): Node[] {
  const found = [model];
  for (const node of found) {
    for (const child of node.below) if (!child.row.traits.SkinnedModel) found.push(child);
  }
  return found.filter((node) => node !== model && node.row.traits.Bone);
}
