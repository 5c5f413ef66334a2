// Poses a glTF model by a clip and by its bones' entities, and bends its skins to match.
// Skins are bent here and not on the GPU, so that boxes, picks and cuts follow the pose.
import {
  type AnimationClip,
  Bone,
  BufferAttribute,
  type BufferGeometry,
  type Interpolant,
  type KeyframeTrack,
  Matrix4,
  Mesh,
  type Object3D,
  PropertyBinding,
  SkinnedMesh,
  Vector3,
} from "three";
import { localMatrix, transformOf } from "../../scene/layout";
import type { Fields } from "../../scene/values";

export interface Pose {
  /** For each mesh of the model: its shape, and where that is in the model. */
  shapes: Map<Mesh, { geometry: BufferGeometry; matrix: Matrix4 }>;
  /** By name. `local` is what the bone's entity has for a Transform. */
  bones: Map<string, { local: Matrix4; inModel: Matrix4 }>;
}

type Sampled = KeyframeTrack & { createInterpolant(): Interpolant };

/** Entities in the same pose share it, and so are drawn together. */
const POSES_KEPT = 16;

export class Rig {
  private readonly bones = new Map<string, Bone>();
  private readonly resets: (() => void)[] = [];
  private readonly poses = new Map<string, Pose>();

  /** `plain` has each mesh's shape for when nothing bends it. */
  constructor(
    private readonly root: Object3D,
    private readonly plain: Map<Mesh, BufferGeometry>,
    readonly clips: AnimationClip[],
  ) {
    root.traverse((object) => {
      if (object instanceof Bone) this.bones.set(object.name, object);
      const { position, quaternion, scale } = object;
      const rest = [position.clone(), quaternion.clone(), scale.clone()] as const;
      const weights = object instanceof Mesh ? object.morphTargetInfluences?.slice() : undefined;
      this.resets.push(() => {
        position.copy(rest[0]);
        quaternion.copy(rest[1]);
        scale.copy(rest[2]);
        if (weights) (object as Mesh).morphTargetInfluences = weights.slice();
      });
    });
  }

  /** `transforms` has fields of a Transform by bone name. They beat the clip. */
  pose(clip: AnimationClip | undefined, time: number, transforms: Map<string, Fields>): Pose {
    const key = JSON.stringify([clip?.uuid, time, ...transforms]);
    const pose = this.poses.get(key) ?? this.buildPose(clip, time, transforms);
    this.poses.delete(key);
    this.poses.set(key, pose);
    for (const old of [...this.poses.keys()].slice(0, -POSES_KEPT)) this.poses.delete(old);
    return pose;
  }

  private buildPose(
    clip: AnimationClip | undefined,
    time: number,
    transforms: Map<string, Fields>,
  ) {
    for (const reset of this.resets) reset();
    for (const track of clip?.tracks ?? []) this.play(track as Sampled, time);
    this.root.updateMatrixWorld(true);
    for (const [name, transform] of transforms) {
      const bone = this.bones.get(name);
      if (bone) place(bone, transform);
    }
    this.root.updateMatrixWorld(true);
    const pose: Pose = { shapes: new Map(), bones: new Map() };
    for (const [name, bone] of this.bones) {
      pose.bones.set(name, { local: localOf(bone).clone(), inModel: bone.matrixWorld.clone() });
    }
    for (const [mesh, plain] of this.plain) {
      const geometry = isBent(mesh) ? bent(mesh) : plain;
      pose.shapes.set(mesh, { geometry, matrix: mesh.matrixWorld.clone() });
    }
    return pose;
  }

  /** A clip from another model may name a node that this one lacks. */
  private play(track: Sampled, time: number): void {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
    const target = PropertyBinding.findNode(this.root, nodeName) as Mesh | null;
    const values = Array.from(track.createInterpolant().evaluate(time));
    if (!target) return;
    if (propertyName === "morphTargetInfluences") target.morphTargetInfluences = values;
    else target[propertyName as "position" | "quaternion" | "scale"].fromArray(values);
  }
}

/** A topmost bone's entity is a child of the model's, so it takes in the nodes between them. */
function localOf(bone: Bone): Matrix4 {
  return bone.parent instanceof Bone ? bone.matrix : bone.matrixWorld;
}

function place(bone: Bone, transform: Fields): void {
  const local = localMatrix({ ...transformOf(localOf(bone)), ...transform }, new Matrix4());
  if (bone.parent && !(bone.parent instanceof Bone)) {
    local.premultiply(bone.parent.matrixWorld.clone().invert());
  }
  local.decompose(bone.position, bone.quaternion, bone.scale);
}

function isBent(mesh: Mesh): boolean {
  return isSkinned(mesh) || !!mesh.morphTargetInfluences?.some((weight) => weight !== 0);
}

export function isSkinned(mesh: Mesh): mesh is SkinnedMesh {
  return mesh instanceof SkinnedMesh && mesh.geometry.hasAttribute("skinIndex");
}

/** The mesh as its bones and morph targets now have it, in its own space. */
export function bent(mesh: Mesh): BufferGeometry {
  const { position, normal } = mesh.geometry.attributes;
  const count = position?.count ?? 0;
  const [positions, normals] = [new Float32Array(count * 3), new Float32Array(count * 3)];
  const skinAt = isSkinned(mesh) ? skinOf(mesh) : undefined;
  const isMorphed = !!mesh.morphTargetInfluences;
  const [at, facing] = [new Vector3(), new Vector3()];
  for (let n = 0; n < count; n++) {
    const skin = skinAt?.(n);
    // three.js would mix the bones over again, which is most of the cost.
    if (skin && position && !isMorphed) at.fromBufferAttribute(position, n).applyMatrix4(skin);
    else mesh.getVertexPosition(n, at);
    if (normal) facing.fromBufferAttribute(normal, n);
    if (skin) facing.transformDirection(skin);
    at.toArray(positions, n * 3);
    facing.toArray(normals, n * 3);
  }
  const geometry = mesh.geometry.clone();
  geometry.setAttribute("position", new BufferAttribute(positions, 3));
  if (normal) geometry.setAttribute("normal", new BufferAttribute(normals, 3));
  geometry.deleteAttribute("skinIndex").deleteAttribute("skinWeight");
  const made = drawable(geometry);
  made.userData = { freeWhenUnused: true };
  return made;
}

/** Gives the matrix that moves a vertex: its bones', mixed by their weights. */
function skinOf({ skeleton, geometry, bindMatrix, bindMatrixInverse }: SkinnedMesh) {
  const moves = skeleton.bones.map(({ matrixWorld }, index) => {
    const move = bindMatrixInverse.clone().multiply(matrixWorld);
    return move.multiply(skeleton.boneInverses[index] ?? new Matrix4()).multiply(bindMatrix);
  });
  const [bones, weights] = [
    geometry.getAttribute("skinIndex"),
    geometry.getAttribute("skinWeight"),
  ];
  const mixed = new Matrix4();
  return (vertex: number) => {
    const sum = mixed.elements.fill(0);
    for (let k = 0; k < 4; k++) {
      const weight = weights.getComponent(vertex, k);
      const move = weight === 0 ? undefined : moves[bones.getComponent(vertex, k)]?.elements;
      for (let e = 0; move && e < 16; e++) sum[e] = (sum[e] ?? 0) + weight * (move[e] ?? 0);
    }
    return mixed;
  };
}

/** Ready for any material, and for instancing, which knows no morph targets. */
export function drawable(source: BufferGeometry): BufferGeometry {
  let geometry = source;
  if (Object.keys(geometry.morphAttributes).length > 0) {
    geometry = geometry.clone();
    geometry.morphAttributes = {};
  }
  if (!geometry.hasAttribute("normal")) {
    geometry = geometry.index ? geometry.toNonIndexed() : geometry.clone();
    geometry.computeVertexNormals();
  }
  geometry.computeBoundingBox();
  geometry.boundingSphere = null;
  return geometry;
}
