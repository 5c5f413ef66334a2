// All that is drawn of one tree, kept up at the cost of what changes.
import { Box3, type Texture } from "three";
import { isPlayer } from "../../scene/clips";
import { Layout, type Placement, type Showing } from "../../scene/layout";
import { isGhost, lookOf } from "../../scene/review";
import { type Node, Tree } from "../../scene/tree";
import { fields } from "../../scene/values";
import type { SceneData } from "../../scene/world";
import { forgetFailures } from "../art/files";
import { Uses } from "../art/uses";
import { hasLightMask } from "../coverage";
import { Widgets } from "../screen/widgets";
import { COARSE_SHAPES, FINE_SHAPES } from "../shapes";
import { Painter, type PaintOptions } from "./painter";
import { Pen } from "./pen";
import { Rigs } from "./rigs";

/** A scene with more entities gets coarser curves and no shadows. */
const MOST_IN_FULL_DETAIL = 2000;

export interface Settings extends Showing, PaintOptions {
  /** Keys of entities that are left out to show what is behind them. Their children stay. */
  cutAway: ReadonlySet<string>;
}

export interface Options {
  /** Whether to show what only an editor would: lights, cameras and empty entities. */
  guides: boolean;
  /** Draws a scene of any size alike, and lets `bounds` only grow, so that no edit costs more. */
  steady?: boolean;
  /** Called with each box whose inside has changed, and with no box when the light has changed. */
  markDirty?: (box?: Box3) => void;
  /** Called for each entity once it has been drawn or erased. */
  onDrawn?: (placed: Placement) => void;
}

export const AS_STORED: Settings = {
  overrides: new Map(),
  hidden: new Set(),
  cutAway: new Set(),
  only: undefined,
  plan: false,
  colliders: false,
  areas: true,
  onScreen: false,
};

export class Content {
  readonly layout = new Layout();
  readonly pen = new Pen();
  readonly uses = new Uses();
  readonly painter: Painter;
  readonly lights = new Set<Placement>();
  readonly environments = new Map<Placement, Texture>();
  readonly fogs = new Set<Placement>();
  readonly widgets = new Widgets();
  /** Those that change as time passes. */
  readonly players = new Set<Node>();
  readonly levels = new Set<Placement>();
  /** Those that a review has something to say about. */
  readonly marked = new Set<Placement>();
  private readonly masked = new Set<Placement>();
  private readonly troubled = new Set<Placement>();
  /** Holds everything but the ground. In a large scene it only grows, which costs nothing. */
  readonly bounds = new Box3();
  detailed = true;
  /** Set it when a file has arrived. */
  filesChanged = false;
  private readonly rigs = new Rigs(this.layout, this.uses);
  private tree = new Tree([]);
  private settings = AS_STORED;
  private readonly stale = new Set<Node>();

  constructor(private readonly options: Options) {
    this.painter = new Painter(this.pen, this.uses, this.rigs, options.guides);
  }

  /** Returns how many entities it drew or erased. */
  update({ tree, assets }: SceneData, settings: Settings): number {
    const { layout, stale } = this;
    const isNew = tree !== this.tree;
    let drawn = isNew ? this.follow(tree) : 0;
    this.adopt(tree, settings, isNew);
    if (this.filesChanged || assets !== this.uses.assets) {
      this.filesChanged = false;
      for (const { node } of this.uses.outdated(assets)) stale.add(node);
    }
    const models = this.rigs.widen(stale);
    for (const node of stale) {
      if (tree.has(node)) continue;
      stale.delete(node);
      const gone = layout.remove(node);
      if (gone) this.draw(gone, false);
      drawn++;
    }
    for (const placed of layout.update(stale, settings)) {
      this.draw(placed, isOn(placed));
      drawn++;
    }
    // Last, because what rides on a bone may come before its model in the tree.
    const guids = new Set<unknown>([...models].map(({ row }) => row.guid));
    for (const rider of models.size > 0 ? [...this.rigs.riders] : []) {
      if (guids.has(fields(rider.traits.BoneAttachment).target)) this.draw(rider, true);
    }
    if (drawn === 0) return 0;
    this.pen.finish();
    if (!this.options.steady && tree.byKey.size <= MOST_IN_FULL_DETAIL) this.measure();
    return drawn;
  }

  /** Whatever isn't drawn as it should be. `more` adds the reasons that others know of. */
  problems(more: Iterable<[Placement, string]> = []): { node: Node; reason: string }[] {
    const own = [...this.troubled].map((placed) => [placed, placed.problem ?? ""] as const);
    // Said once, since a scene that uses masks has them on nearly everything.
    const { size } = this.masked;
    const masks = `Only the game keeps lights to a renderingLayerMask. Entities with one: ${size}.`;
    const first = [...this.masked].slice(0, 1).map((placed) => [placed, masks] as const);
    return [...own, ...first, ...more].map(([{ node }, reason]) => ({ node, reason }));
  }

  /** Has the next update draw this entity again. */
  invalidate(node: Node): void {
    this.stale.add(node);
  }

  /** Erases everything, and stops following the tree. */
  clear(): void {
    this.follow(new Tree([]));
  }

  /** Makes `bounds` exact. */
  measure(): void {
    this.bounds.makeEmpty();
    for (const { ownBounds } of this.layout.byKey.values()) this.bounds.union(ownBounds);
  }

  private follow(tree: Tree): number {
    const { size } = this.layout.byKey;
    this.tree.followers.delete(this.stale);
    tree.followers.add(this.stale);
    this.tree = tree;
    this.stale.clear();
    const former = [...this.layout.byKey.values()];
    this.layout.byKey.clear();
    for (const placed of former) this.draw(placed, false);
    // At once, so that no empty slots of a larger scene are left to be drawn.
    this.pen.finish();
    this.bounds.makeEmpty();
    forgetFailures();
    return size + 1;
  }

  /** Marks whatever the new settings show differently. */
  private adopt(tree: Tree, settings: Settings, isNew: boolean): void {
    const was = this.settings;
    const only = settings.only === undefined ? undefined : tree.byKey.get(settings.only);
    const size = only ? only.end - only.index : tree.byKey.size;
    const detailed = !!this.options.steady || size <= MOST_IN_FULL_DETAIL;
    const restyled =
      detailed !== this.detailed ||
      settings.plan !== was.plan ||
      settings.colliders !== was.colliders;
    this.settings = settings;
    this.detailed = detailed;
    this.painter.shapes = detailed ? FINE_SHAPES : COARSE_SHAPES;
    this.painter.options = settings;
    if (isNew || restyled || settings.only !== was.only) {
      for (const node of tree.byKey.values()) this.stale.add(node);
    }
    if (settings.onScreen !== was.onScreen || settings.areas !== was.areas) {
      for (const { node, canvas, traits } of this.layout.byKey.values()) {
        if (canvas || traits.Site || traits.Zone) this.stale.add(node);
      }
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
    const { markDirty, onDrawn } = this.options;
    const exists = this.layout.of(node) === placed;
    const isInView = exists && placed.included && !this.settings.cutAway.has(node.row.key);
    const isShown = isOn && isInView;
    const isReal = isOn && !isGhost(node);
    const wasLighting = [this.lights, this.environments, this.fogs].some((all) => all.has(placed));
    if (wasLighting || traits.Light || traits.Fog || traits.Environment) markDirty?.();
    markDirty?.(placed.ownBounds);
    placed.problem = undefined;
    this.uses.release(placed);
    this.painter.emitters.delete(placed);
    this.environments.delete(placed);
    this.rigs.update(placed, isOn, this.settings.overrides);
    this.widgets.update(placed, isReal, this.uses);
    this.pen.redraw(placed, () => {
      if (isShown) this.painter.paint(placed, this.tree);
      if (isInView && !isGhost(node)) this.painter.paintCollider(placed);
    });
    this.bounds.union(placed.ownBounds);
    markDirty?.(placed.ownBounds);
    const { hdrPath } = fields(traits.Environment);
    const hdr = isReal && hdrPath ? this.uses.take(placed, "environment", hdrPath).value : null;
    if (hdr) this.environments.set(placed, hdr);
    setMember(this.fogs, placed, isReal && fields(traits.Fog).enabled === true);
    setMember(this.players, node, exists && isPlayer(traits));
    setMember(this.lights, placed, isReal && traits.Light);
    setMember(this.levels, placed, isReal && isShown && traits.Level);
    setMember(this.marked, placed, isShown && lookOf(node));
    setMember(this.masked, placed, isReal && hasLightMask(traits));
    setMember(this.troubled, placed, isReal && placed.problem);
    onDrawn?.(placed);
  }
}

function isOn({ active, node }: Placement): boolean {
  return active && lookOf(node) !== "unseen";
}

function setMember<T>(set: Set<T>, item: T, belongs: unknown): void {
  if (belongs) set.add(item);
  else set.delete(item);
}
