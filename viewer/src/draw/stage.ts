// A three.js scene that shows the world. The viewport has one, and pictures have another.
import {
  ACESFilmicToneMapping,
  AgXToneMapping,
  Box3,
  type Camera,
  Color,
  LinearToneMapping,
  Mesh,
  NeutralToneMapping,
  NoToneMapping,
  PlaneGeometry,
  type Ray,
  Raycaster,
  Scene,
  ShaderChunk,
  ShadowMaterial,
  type ToneMapping,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Overrides } from "../scene/overrides";
import { type Changes, Review, withGhosts } from "../scene/review";
import { contains, type Node } from "../scene/tree";
import { fields } from "../scene/values";
import { type SceneData, USUAL_RENDERING } from "../scene/world";
import { arrivals } from "./art/files";
import { AS_STORED, Content, type Settings } from "./content/content";
import { byDistance, flatHits, type Hit, solidHits, spriteHits } from "./content/rays";
import { SubtreeBoxes } from "./content/subtree-boxes";
import { setFog } from "./fog";
import { withoutOutliers } from "./framing";
import { BEHIND_FLOORS, Grid } from "./grid";
import { KeptImage } from "./kept-image";
import { type Lighting, Lights } from "./lights";
import { PALETTE } from "./palette";
import { type Moment, Particles } from "./particles";
import { Route } from "./route";
import { Screen } from "./screen/screen";

/** Where the camera is the editor's, fog may not hide the scene that it was moved back to see. */
export const THIN_FOG = 0.6;
const TONE_MAPPINGS: Record<string, ToneMapping> = {
  AgX: AgXToneMapping,
  Linear: LinearToneMapping,
  Neutral: NeutralToneMapping,
  None: NoToneMapping,
};

// In the game an ambient light gives no gloss. In this version of three.js it would.
ShaderChunk.lights_fragment_maps = `
  #ifdef RE_IndirectSpecular
    radiance = vec3(0.0);
  #endif
  ${ShaderChunk.lights_fragment_maps}`;

export class Stage {
  readonly scene = new Scene();
  readonly grid = new Grid();
  readonly background = new Color(PALETTE.background);
  readonly renderer = new WebGLRenderer({ antialias: true });
  readonly content: Content;
  readonly screen: Screen;
  readonly route = new Route();
  /** Called when the stage has something new to show, such as a model that has arrived. */
  onChange: (() => void) | undefined;
  private settings = AS_STORED;
  private lighting: Lighting = { own: false, shadows: true };
  private reviewed: Review | undefined;
  private readonly boxes: SubtreeBoxes;
  private readonly kept: KeptImage | undefined;
  private readonly lights = new Lights(this.scene);
  private readonly particles = new Particles();
  private readonly shadows = new Mesh(
    new PlaneGeometry().rotateX(-Math.PI / 2),
    new ShadowMaterial({ ...BEHIND_FLOORS, opacity: 0.4 }),
  );

  /** Throws where the browser has no WebGL. */
  constructor(
    public world: SceneData,
    { guides }: { guides: boolean },
  ) {
    const { renderer } = this;
    renderer.shadowMap.enabled = true;
    renderer.shadowMap.autoUpdate = false;
    renderer.domElement.addEventListener("webglcontextrestored", () => {
      renderer.shadowMap.needsUpdate = true;
      this.kept?.markDirty();
    });
    this.content = new Content({ guides, markDirty: (box) => this.kept?.markDirty(box) });
    this.screen = new Screen(this.content);
    const { group, solids, sprites, markers } = this.content.pen;
    this.shadows.renderOrder = -3;
    this.shadows.receiveShadow = true;
    this.scene.add(this.grid.mesh, this.shadows, group, markers.group, this.route.group);
    this.scene.add(
      solids.opaque,
      solids.clear,
      sprites.flat,
      sprites.spatial,
      this.particles.group,
    );
    this.boxes = new SubtreeBoxes(guides);
    this.scene.add(this.boxes.group);
    if (guides) {
      this.kept = new KeptImage(renderer, this.scene, solids);
      this.scene.add(this.kept.sheet);
    }
    arrivals.add(this.onArrival);
  }

  private readonly onArrival = () => {
    this.content.filesChanged = true;
    this.onChange?.();
  };

  /** Lets go of the world and of the files, so that the stage can be collected. */
  dispose(): void {
    arrivals.delete(this.onArrival);
    this.content.clear();
    this.renderer.dispose();
  }

  get layout() {
    return this.content.layout;
  }

  /** Holds everything drawn, but for the ground. */
  get bounds(): Box3 {
    return this.content.bounds;
  }

  get rendering() {
    return this.world.rendering ?? USUAL_RENDERING;
  }

  get hasInterface(): boolean {
    return this.content.widgets.byOwner.size > 0;
  }

  get hasParticles(): boolean {
    return this.content.painter.emitters.size > 0;
  }

  /** Takes in the world as it is now, and returns how many entities that made it draw again. */
  update(overrides: Overrides = this.settings.overrides): number {
    const { content, bounds } = this;
    this.settings = { ...this.settings, overrides };
    const drawn = content.update(this.reviewed ?? this.world, this.settings);
    content.pen.sprites.arrange((this.reviewed ?? this.world).tree.shape);
    if (drawn === 0) return 0;
    this.boxes.update(content);
    this.light(this.lighting);
    // Under everything, so that no shadow is laid across a shape that dips below the ground.
    bounds.getCenter(this.shadows.position).setY(Math.min(bounds.min.y, 0));
    this.shadows.scale.setScalar(4 * bounds.getSize(new Vector3()).length() || 1);
    return drawn;
  }

  show(settings: Partial<Settings>): void {
    this.settings = { ...this.settings, ...settings };
    this.update();
    this.onChange?.();
  }

  /** Hides these subtrees, and no others. */
  hide(keys: Iterable<string>): void {
    this.show({ hidden: new Set(withGhosts(keys)) });
  }

  /** Draws a line through these points, such as a walk's, or with null takes it away. */
  showPath(points: number[][] | null): void {
    this.route.show(points ?? []);
    this.onChange?.();
  }

  /** Lays a diff over the world, or with null takes it away. */
  review(changes: Changes | null): void {
    if (changes) {
      this.reviewed ??= new Review(this.world, changes);
      this.reviewed.changes = changes;
    } else {
      this.reviewed?.end();
      this.reviewed = undefined;
    }
    this.show({});
  }

  light(lighting: Lighting): void {
    const { content } = this;
    if (lighting.own !== this.lighting.own) this.kept?.markDirty();
    this.lighting = lighting;
    this.lights.update(content, lighting);
    this.lights.surround(this.scene, content, this.background, lighting.own);
    // A scene with no light has no look in the game yet, so its colors stay as they were picked.
    const isLit = lighting.own || content.lights.size + content.environments.size > 0;
    const { toneMapping, exposure } = isLit
      ? this.rendering
      : { toneMapping: "Neutral", exposure: 1 };
    this.renderer.toneMapping = TONE_MAPPINGS[toneMapping] ?? ACESFilmicToneMapping;
    this.renderer.toneMappingExposure = exposure;
    this.renderer.shadowMap.needsUpdate = true;
    this.shadows.visible = content.detailed && !lighting.own && !content.bounds.isEmpty();
  }

  render(camera: Camera, moment: Moment): void {
    const emitters = [...this.content.painter.emitters.values()];
    this.particles.update(emitters, moment);
    const { kept, content, lighting } = this;
    const [fog] = [...content.fogs].sort((a, b) => a.node.arrival - b.node.arrival);
    setFog(
      this.scene,
      fog && fields(fog.traits.Fog),
      lighting.fog ?? (lighting.own ? 1 : THIN_FOG),
    );
    if (kept) {
      // With shadows, an edit shows far from where it is made.
      if (content.detailed) kept.markDirty();
      else kept.refresh(camera);
      kept.sheet.visible = !content.detailed;
      content.pen.solids.opaque.visible = content.detailed;
    }
    this.renderer.render(this.scene, camera);
  }

  /** Whatever isn't drawn as it should be. */
  problems(): { node: Node; reason: string }[] {
    return this.content.problems(this.lights.limited);
  }

  /** What to frame in order to see `nodes`, or with none the whole scene. Never empty. */
  boundsOf(nodes: Node[]): Box3 {
    if (nodes.length > 0) return this.around(nodes.map(({ row }) => row.key));
    const all = [...this.layout.byKey.values()].map(({ ownBounds }) => ownBounds);
    return orNearOrigin(withoutOutliers(all.filter((box) => !box.isEmpty())));
  }

  /** What to frame in order to see these reviewed changes, or with none all of them. */
  boundsOfKeys(keys: string[]): Box3 {
    const { before = [], after = [] } = this.reviewed?.changes.rows ?? {};
    const all = keys.length > 0 ? keys : [...before, ...after].map(({ key }) => key);
    const shown = withGhosts(all).filter((key) => this.layout.byKey.has(key));
    return shown.length > 0 ? this.around(shown) : this.boundsOf([]);
  }

  /** The nearest surface along `ray`, leaving out the subtrees of `ignore`. */
  hit(ray: Ray, ignore: Node[] = []): Hit | null {
    const { pen } = this.content;
    const hits = [...solidHits(pen, ray), ...flatHits(pen, ray), ...spriteHits(pen, ray)];
    for (const hit of hits.sort(byDistance)) {
      const node = this.liveNode(hit.node);
      if (node && !ignore.some((top) => contains(top, node))) return { ...hit, node };
    }
    return null;
  }

  /** The node under `pointer`, which is in clip space. */
  pick(pointer: Vector2, camera: Camera): Node | null {
    const { markers } = this.content.pen;
    const marked = markers.pick(pointer, camera, this.renderer.getSize(new Vector2()));
    const raycaster = new Raycaster();
    raycaster.setFromCamera(pointer, camera);
    return (marked && this.liveNode(marked)) ?? this.hit(raycaster.ray)?.node ?? null;
  }

  /** A review draws from a tree of its own. */
  private liveNode(node: Node): Node | undefined {
    return this.world.tree.byKey.get(node.row.key);
  }

  private around(keys: string[]): Box3 {
    const box = new Box3();
    for (const key of keys) {
      const placed = this.layout.byKey.get(key);
      if (placed && !placed.bounds.isEmpty()) box.union(placed.bounds);
      else if (placed) {
        const at = new Vector3().setFromMatrixPosition(placed.matrix).clampScalar(-1e9, 1e9);
        if (Number.isFinite(at.length())) box.union(new Box3(at, at.clone()).expandByScalar(1));
      }
    }
    return orNearOrigin(box);
  }
}

function orNearOrigin(box: Box3): Box3 {
  return box.isEmpty() ? box.set(new Vector3(-5, 0, -5), new Vector3(5, 1, 5)) : box;
}
