// Remembers who draws with which asset, so that a change to one redraws only its users.
import type { Material, Texture } from "three";
import { Assets } from "../../scene/assets";
import type { Placement } from "../../scene/layout";
import type { Fields } from "../../scene/values";
import { type Cutout, cutoutOf, namesAnImage } from "./cutouts";
import { type Found, missing } from "./files";
import { type Font, familyOf, fontOf } from "./fonts";
import { environmentOf, textureOf } from "./images";
import { materialOf } from "./materials";
import { type Model, modelOf, type Piece, pieceOf } from "./models";

interface Kinds {
  piece: Piece;
  model: Model;
  material: Material;
  environment: Texture;
  /** An image for a plane, the right way up. */
  upright: Texture;
  cutout: Cutout;
  font: Font;
  family: Font;
  effect: Fields;
  document: Fields;
  /** Whether a sprite's name stands for an image, and not for a shape. */
  isImage: boolean;
}

const FINDERS: { [K in keyof Kinds]: (assets: Assets, guid: unknown) => Found<Kinds[K]> } = {
  piece: pieceOf,
  model: modelOf,
  material: materialOf,
  environment: environmentOf,
  upright: (assets, guid) => textureOf(assets, guid, { repeat: [1, 1], flipY: true }),
  cutout: cutoutOf,
  font: fontOf,
  family: (assets, wanted) => familyOf(assets, wanted as [string, boolean]),
  effect: (assets, guid) => documentOf(assets, "effect", guid),
  document: (assets, guid) => documentOf(assets, "asset", guid),
  isImage: (assets, name) => ({ value: namesAnImage(assets, name) }),
};

function documentOf(assets: Assets, kind: string, guid: unknown): Found<Fields> {
  const value = assets.data(guid);
  return value ? { value } : missing(kind, guid);
}

interface Use {
  key: string;
  find(): Found<unknown>;
  found: Found<unknown>;
  users: Set<Placement>;
}

export class Uses {
  assets = new Assets(new Map());
  private readonly byKey = new Map<string, Use>();
  private readonly byUser = new Map<Placement, Use[]>();

  get loading(): boolean {
    return [...this.byKey.values()].some(({ found }) => found.loading);
  }

  /** Also notes on `user` what is wrong with the asset. */
  take<K extends keyof Kinds>(user: Placement, kind: K, guid: unknown): Found<Kinds[K]> {
    const key = `${kind} ${JSON.stringify(guid)}`;
    let use = this.byKey.get(key);
    if (!use) {
      const find = () => FINDERS[kind](this.assets, guid);
      use = { key, find, found: find(), users: new Set() };
      this.byKey.set(key, use);
    }
    use.users.add(user);
    this.byUser.set(user, [...(this.byUser.get(user) ?? []), use]);
    user.report(use.found.problem);
    return use.found as Found<Kinds[K]>;
  }

  release(user: Placement): void {
    for (const { key, users } of this.byUser.get(user) ?? []) {
      users.delete(user);
      if (users.size === 0) this.byKey.delete(key);
    }
    this.byUser.delete(user);
  }

  /** Looks at every asset in use again, and yields the users of those that have changed. */
  *outdated(assets: Assets): Generator<Placement> {
    this.assets = assets;
    for (const use of this.byKey.values()) {
      const [was, is] = [use.found, use.find()];
      use.found = is;
      if (was.value !== is.value || was.problem !== is.problem) yield* use.users;
    }
  }
}
