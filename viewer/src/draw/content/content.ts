// All that is drawn of one tree, kept up at the cost of what changes.
import { Box3, type Texture } from "three";
import { Layout, type Placement, type Showing } from "../../scene/layout";
import { isGhost, lookOf } from "../../scene/review";
import type { Node, Tree } from "../../scene/tree";
import { fields } from "../../scene/values";
import type { Subject } from "../../scene/world";
import { forgetFailures } from "../art/files";
import { Uses } from "../art/uses";
import { COARSE_SHAPES, FINE_SHAPES } from "../shapes";
import { Painter } from "./painter";
import { Pen } from "./pen";

/** A scene with more entities gets coarser curves and no shadows. */
const MOST_IN_FULL_DETAIL = 2000;

export interface Settings extends Showing {
  /** Keys of entities that are left out to show what is behind them. Their children stay. */
  cutAway: ReadonlySet<string>;
  plan: boolean;
}

export const AS_STORED: Settings = {
  overrides: new Map(),
  hidden: new Set(),
  cutAway: new Set(),
  only: undefined,
  plan: false,
};

export class Content {
  readonly layout = new Layout();
  readonly pen = new Pen();
  readonly uses = new Uses();
  readonly painter: Painter;
  readonly lights = new Set<Placement>();
  readonly environments = new Map<Placement, Texture>();
  readonly levels = new Set<Placement>();
  /** Those that a review has something to say about. */
  readonly marked = new Set<Placement>();
  readonly troubled = new Set<Placement>();
  /** Holds everything but the ground. In a large scene it only grows, which costs nothing. */
  readonly bounds = new Box3();
  detailed = true;
  /** Set it when a file has arrived. */
  filesChanged = false;
  private tree: Tree | undefined;
  private settings = AS_STORED;
  /** The tree's shape when the sprites were last put in its order. */
  private sortedAt = 0;
  private readonly stale = new Set<Node>();

  /** `spoil` hears of each box whose inside has changed, and with none that the light has. */
  constructor(
    guides: boolean,
    private readonly spoil: (box?: Box3) => void,
  ) {
    this.painter = new Painter(this.pen, this.uses, guides);
  }

  /** Returns how many entities it drew or erased. */
  update({ tree, assets }: Subject, settings: Settings): number {
    const { layout, stale } = this;
    const isNew = tree !== this.tree;
    let drawn = isNew ? this.follow(tree) : 0;
    this.adopt(tree, settings, isNew);
    if (this.filesChanged || assets !== this.uses.assets) {
      this.filesChanged = false;
      for (const { node } of this.uses.outdated(assets)) stale.add(node);
    }
    for (const node of stale) {
      if (node.row.traits.SkinnedMeshRenderer && node.parent) stale.add(node.parent);
      if (tree.has(node)) continue;
      stale.delete(node);
      const gone = layout.remove(node);
      if (gone) this.draw(gone, false);
      drawn++;
    }
    let needsSorting = false;
    for (const placed of layout.update(stale, settings)) {
      const wasUnseen = placed.ownBounds.isEmpty();
      this.draw(placed, placed.active && lookOf(placed.node) !== "unseen");
      needsSorting ||=
        placed.inPixels &&
        !placed.ownBounds.isEmpty() &&
        (wasUnseen || tree.shape !== this.sortedAt);
      drawn++;
    }
    if (drawn === 0) return 0;
    if (needsSorting) this.pen.flats.sort();
    this.sortedAt = tree.shape;
    this.pen.finish();
    if (tree.byKey.size <= MOST_IN_FULL_DETAIL) this.measure();
    return drawn;
  }

  /** Makes `bounds` exact. */
  measure(): void {
    this.bounds.makeEmpty();
    for (const { ownBounds } of this.layout.byKey.values()) this.bounds.union(ownBounds);
  }

  private follow(tree: Tree): number {
    const { size } = this.layout.byKey;
    this.tree?.followers.delete(this.stale);
    tree.followers.add(this.stale);
    this.tree = tree;
    this.stale.clear();
    for (const placed of this.layout.byKey.values()) this.draw(placed, false);
    // At once, so that no empty slots of a larger scene are left to be drawn.
    this.pen.finish();
    this.layout.byKey.clear();
    this.bounds.makeEmpty();
    forgetFailures();
    return size + 1;
  }

  /** Marks whatever the new settings show differently. */
  private adopt(tree: Tree, settings: Settings, isNew: boolean): void {
    const was = this.settings;
    const only = settings.only === undefined ? undefined : tree.byKey.get(settings.only);
    const detailed = (only ? only.end - only.index : tree.byKey.size) <= MOST_IN_FULL_DETAIL;
    const restyled = detailed !== this.detailed || settings.plan !== was.plan;
    this.settings = settings;
    this.detailed = detailed;
    this.painter.shapes = detailed ? FINE_SHAPES : COARSE_SHAPES;
    this.painter.plan = settings.plan;
    if (isNew || restyled || settings.only !== was.only) {
      for (const node of tree.byKey.values()) this.stale.add(node);
    }
    for (const name of ["overrides", "hidden", "cutAway"] as const) {
      if (settings[name] === was[name]) continue;
      for (const key of [...was[name].keys(), ...settings[name].keys()]) {
        const node = tree.byKey.get(key);
        if (node) this.stale.add(node);
      }
    }
  }

  private draw(placed: Placement, isOn: boolean): void {
    const { traits, node } = placed;
    const isShown = isOn && placed.included && !this.settings.cutAway.has(node.row.key);
    const isReal = isOn && !isGhost(node);
    if (traits.Light || this.lights.has(placed) || this.environments.has(placed)) this.spoil();
    this.spoil(placed.ownBounds);
    placed.problem = undefined;
    this.uses.release(placed);
    this.painter.emitters.delete(placed);
    this.environments.delete(placed);
    this.pen.redraw(placed, isShown ? () => this.painter.paint(placed) : undefined);
    this.bounds.union(placed.ownBounds);
    this.spoil(placed.ownBounds);
    const { hdrPath } = fields(traits.Environment);
    const hdr = isReal && hdrPath ? this.uses.take(placed, "environment", hdrPath).value : null;
    if (hdr) {
      this.environments.set(placed, hdr);
      this.spoil();
    }
    keep(this.lights, placed, isReal && traits.Light);
    keep(this.levels, placed, isReal && isShown && traits.Level);
    keep(this.marked, placed, isShown && lookOf(node));
    keep(this.troubled, placed, isReal && placed.problem);
  }
}

function keep(set: Set<Placement>, placed: Placement, belongs: unknown): void {
  if (belongs) set.add(placed);
  else set.delete(placed);
}
