// An Object3D for each entity that an app has asked for, and for those below it.
// Their shapes leave the instanced meshes that all others share, and become plain meshes.
import {
  Color,
  Group,
  type Intersection,
  type Material,
  Matrix4,
  Mesh,
  type Object3D,
} from "three";
import type { Content } from "../draw/content/content";
import type { Solid } from "../draw/content/solids";
import type { Placement } from "../scene/layout";
import { type Node, nameOf } from "../scene/tree";

interface Held {
  object: Group;
  /** Undoes what `follow` last put on the object. What the app put there stays. */
  cleanups: (() => void)[];
}

const WHITE = new Color();

export class Objects {
  readonly group = new Group();
  /** One that is removed is kept, so that an undo brings back the same object. */
  private readonly byKey = new Map<string, Held>();
  private readonly entities = new WeakMap<Object3D, Node>();

  constructor(private readonly content: Content) {}

  /** It is filled by the content's next update. */
  of(node: Node): Group {
    const known = this.byKey.get(node.row.key);
    if (!known) this.content.invalidate(node);
    return (known ?? this.hold(node)).object;
  }

  /** Call it when an entity has been drawn or erased. */
  follow(placed: Placement): void {
    const { node, parent } = placed;
    const { pen, layout } = this.content;
    const above = parent && this.byKey.get(parent.node.row.key);
    const held = this.byKey.get(node.row.key) ?? (above && this.hold(node));
    if (!held) return;
    const { object, cleanups } = held;
    for (const cleanup of cleanups.splice(0)) cleanup();
    if (layout.of(node) !== placed) {
      object.removeFromParent();
      return;
    }
    object.name = nameOf(node);
    Object.assign(object.userData, { guid: node.row.guid, traits: node.row.traits });
    this.entities.set(object, node);
    put(object, placed.matrix, above?.object ?? this.group, above ? parent.matrix : undefined);
    for (const sprite of pen.sprites.meshes.get(placed) ?? []) {
      put(sprite, sprite.matrix, object, placed.matrix);
    }
    for (const solid of pen.solids.byOwner.get(placed) ?? []) {
      const mesh = meshOf(solid, cleanups);
      put(mesh, solid.batch.matrixAt(solid.slot, new Matrix4()), object, placed.matrix);
    }
    pen.solids.erase(placed);
  }

  entityAt({ object, instanceId }: Intersection): Node | undefined {
    const { solids, sprites } = this.content.pen;
    const isHit = ({ batch, slot }: Solid) => batch.mesh === object && slot === instanceId;
    const [placed] =
      [...solids.byOwner].find(([, all]) => all.some(isHit)) ??
      [...sprites.meshes].find(([, all]) => all.some((mesh) => mesh === object)) ??
      [];
    return placed?.node ?? this.entities.get(object.parent ?? object);
  }

  private hold(node: Node): Held {
    const held = { object: new Group(), cleanups: [] };
    this.byKey.set(node.row.key, held);
    for (const child of node.below) this.content.invalidate(child);
    return held;
  }
}

/** Puts `object` under `parent`. Both matrices are in the space of the whole scene. */
function put(object: Object3D, matrix: Matrix4, parent: Object3D, parentMatrix = new Matrix4()) {
  object.matrixAutoUpdate = false;
  object.matrix.multiplyMatrices(parentMatrix.clone().invert(), matrix);
  object.matrix.decompose(object.position, object.quaternion, object.scale);
  if (object.parent !== parent) parent.add(object);
  object.matrixWorld.multiplyMatrices(parent.matrixWorld, object.matrix);
  object.matrixWorldNeedsUpdate = true;
}

function meshOf({ batch, slot }: Solid, cleanups: Held["cleanups"]): Mesh {
  const { geometry, material, castShadow, receiveShadow } = batch.mesh;
  const mesh = Object.assign(new Mesh(geometry, material), { castShadow, receiveShadow });
  const color = new Color();
  batch.mesh.getColorAt(slot, color);
  if (!color.equals(WHITE)) {
    const own: Material & { color?: Color } = material.clone();
    own.color?.multiply(color);
    mesh.material = own;
  }
  cleanups.push(() => {
    mesh.removeFromParent();
    if (geometry.userData.freeWhenUnused) geometry.dispose();
  });
  return mesh;
}
