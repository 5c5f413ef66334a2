// /page/three.js: the page's own drawing, as a group for any three.js app. types.d.ts says how to use it.
import { Box3, Group, type Intersection } from "three";
import type { Message } from "../../mirror.js";
import { arrivals } from "../draw/art/files";
import { AS_STORED, Content } from "../draw/content/content";
import { Lights, surroundingsOf } from "../draw/lights";
import { Particles } from "../draw/particles";
import { poseAll } from "../scene/clips";
import { Tree } from "../scene/tree";
import { World } from "../scene/world";
import { Objects } from "./objects";
import type { follow as declared, FollowOptions, Live } from "./types";

export const follow: typeof declared = (url, options = {}) => new Follower(url, options);

class Follower implements Live {
  readonly group = new Group();
  readonly ready: Promise<void>;
  private readonly world: World;
  private readonly content: Content = new Content({
    guides: false,
    steady: true,
    markDirty: (box) => {
      this.lightsChanged ||= !box;
    },
    onDrawn: (placed) => this.objects.follow(placed),
  });
  private readonly objects = new Objects(this.content);
  private readonly particles = new Particles();
  private readonly lights: Lights | undefined;
  private settings = { ...AS_STORED, areas: false };
  private lightsChanged = true;
  /** What the sun's shadow covers. */
  private readonly lit = new Box3();
  private seconds = 0;
  private isGone = false;
  /** Settles `ready`, until that is done. */
  private waiting: { resolve(): void; reject(error: Error): void } | undefined;

  constructor(
    url: string,
    private readonly options: FollowOptions,
  ) {
    const { solids, sprites } = this.content.pen;
    this.group.add(solids.opaque, solids.clear, sprites.flat, sprites.spatial);
    this.group.add(this.objects.group, this.particles.group);
    if (options.lights !== false) this.lights = new Lights(this.group);
    this.ready = new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
    });
    const { path, proposal, token } = options;
    const onRefusal = (error: Error) => {
      this.waiting?.reject(error);
      if (this.waiting) this.close();
    };
    const asked = { url, path, proposal, token, onRefusal, resolved: true, capture: false };
    this.world = new World((message) => this.take(message), undefined, asked);
    arrivals.add(this.onArrival);
  }

  get connected(): boolean {
    return this.world.mirror.connected && !this.isGone;
  }

  get environment() {
    return surroundingsOf(this.content.environments)?.[1] ?? null;
  }

  object(guid: string) {
    const node = this.world.tree.withGuid(guid);
    if (!node) return undefined;
    const object = this.objects.of(node);
    this.draw();
    return object;
  }

  guidAt(hit: Intersection) {
    return this.objects.entityAt(hit)?.row.guid ?? undefined;
  }

  update(dt: number): void {
    const { players, painter } = this.content;
    if (Number.isFinite(dt)) this.seconds += dt;
    const overrides = poseAll(this.world, this.seconds, [...players]);
    this.settings = { ...this.settings, overrides };
    this.draw();
    this.particles.update([...painter.emitters.values()], { clock: this.seconds });
  }

  notDrawn() {
    return this.content.problems(this.lights?.limited).map(({ node, reason }) => {
      return { guid: node.row.guid, name: node.row.name, reason };
    });
  }

  close(): void {
    this.world.mirror.close();
    arrivals.delete(this.onArrival);
    this.world.tree = new Tree([]);
    this.content.clear();
    this.particles.dispose();
    this.lights?.dispose();
    this.group.removeFromParent().clear();
    this.waiting?.resolve();
  }

  private readonly onArrival = () => {
    this.content.filesChanged = true;
    this.show();
  };

  private take({ type }: Message): void {
    if (type === "snapshot" || type === "closed") this.isGone = type === "closed";
    if (type === "snapshot" || type === "change" || type === "asset") this.show();
  }

  private show(): void {
    if (this.draw()) this.options.onChange?.();
    if (this.waiting && this.world.mirror.connected && !this.content.uses.loading) {
      this.waiting.resolve();
      this.waiting = undefined;
    }
  }

  /** Brings `group` up to date, and says whether that changed it. */
  private draw(): boolean {
    const { content, world } = this;
    let hasChanged = false;
    // An entity that gets an object of its own has its children drawn again.
    while (content.update(world, this.settings) > 0) hasChanged = true;
    content.pen.sprites.arrange(world.tree.shape);
    if (this.lightsChanged || !this.lit.equals(content.bounds)) {
      const { lights, bounds } = content;
      // An HDR lights only a scene, and that is the app's.
      const lit = { lights, bounds, environments: new Map(), detailed: true };
      this.lights?.update(lit, { own: true, shadows: true });
      this.lightsChanged = false;
      this.lit.copy(bounds);
    }
    return hasChanged;
  }
}
