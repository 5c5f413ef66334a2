// A three.js scene that shows the world. The viewport has one, and pictures have another.
import {
  Box3,
  type Camera,
  Color,
  DoubleSide,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  PlaneGeometry,
  Raycaster,
  Scene,
  ShadowMaterial,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { Layout, type Placement } from "../scene/layout";
import type { Overrides } from "../scene/overrides";
import { contains, type Node, type Tree } from "../scene/tree";
import type { World } from "../scene/world";
import { BEHIND_FLOORS, Grid } from "./grid";
import { Lights } from "./lights";
import { Painter } from "./painter";
import { PALETTE } from "./palette";
import { type Moment, Particles } from "./particles";
import { COARSE_SHAPES, FINE_SHAPES } from "./solids";

/** A scene with more entities gets coarser curves and no shadows. */
const MOST_IN_FULL_DETAIL = 2000;
const UNLIT = { vertexColors: true, transparent: true, depthWrite: false, toneMapped: false };

export class Stage {
  readonly scene = new Scene();
  readonly layout = new Layout();
  readonly grid = new Grid();
  readonly background = new Color(PALETTE.background);
  readonly renderer = new WebGLRenderer({ antialias: true });
  /** Of everything drawn, but for the ground. */
  bounds = new Box3();
  private shown: Tree | undefined;
  private readonly painter: Painter;
  private readonly lights = new Lights();
  private readonly particles = new Particles();
  private readonly flats: Mesh;
  private readonly shadows = new Mesh(
    new PlaneGeometry().rotateX(-Math.PI / 2),
    new ShadowMaterial({ ...BEHIND_FLOORS, opacity: 0.4 }),
  );

  /** Throws where the browser has no WebGL. */
  constructor(
    private readonly world: World,
    { guides }: { guides: boolean },
  ) {
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.autoUpdate = false;
    this.painter = new Painter(world);
    this.painter.guides = guides;

    const { solids, markers, ground, flats, lines } = this.painter;
    const flat = { ...UNLIT, side: DoubleSide, forceSinglePass: true };
    const site = new Mesh(ground.geometry, new MeshBasicMaterial({ ...flat, ...BEHIND_FLOORS }));
    const outlines = new LineSegments(lines.geometry, new LineBasicMaterial(UNLIT));
    this.flats = new Mesh(flats.geometry, new MeshBasicMaterial(flat));
    site.frustumCulled = outlines.frustumCulled = this.flats.frustumCulled = false;
    site.renderOrder = -4;
    this.flats.renderOrder = -1;
    this.shadows.renderOrder = -3;
    this.shadows.receiveShadow = true;
    this.scene.background = this.background;
    this.scene.add(site, this.grid.mesh, this.shadows, this.flats, outlines);
    this.scene.add(solids.group, markers.group, this.lights.group, this.particles.group);
  }

  get hasParticles(): boolean {
    return this.painter.emitters.length > 0;
  }

  shows(tree: Tree): boolean {
    return this.shown === tree;
  }

  /** Takes in the world as it is now. With `only`, the rest still sheds its light. */
  update(overrides: Overrides, only?: Node): void {
    const { tree } = this.world;
    const detailed = (only ? only.end - only.index : tree.order.length) <= MOST_IN_FULL_DETAIL;
    const lights: Placement[] = [];
    const levels: Placement[] = [];
    this.shown = tree;
    this.layout.update(tree, overrides);
    this.painter.clear();
    this.painter.shapes = detailed ? FINE_SHAPES : COARSE_SHAPES;
    for (const placed of this.layout.placements) {
      if (!placed.active) continue;
      if (placed.traits.Light) lights.push(placed);
      if (only && !contains(only, placed.node)) continue;
      if (placed.traits.Level) levels.push(placed);
      this.painter.paint(placed);
    }
    this.bounds = this.layout.gatherBounds();
    for (const level of levels) this.painter.paintLevel(level);
    this.painter.finish();

    this.lights.update(lights, this.bounds, detailed);
    this.renderer.shadowMap.needsUpdate = true;
    this.shadows.visible = detailed && !this.bounds.isEmpty();
    // Under everything, so that no shadow is laid across a shape that dips below the ground.
    this.bounds.getCenter(this.shadows.position).setY(Math.min(this.bounds.min.y, 0));
    this.shadows.scale.setScalar(4 * this.bounds.getSize(new Vector3()).length() || 1);
  }

  render(camera: Camera, moment: Moment): void {
    this.particles.update(this.painter.emitters, moment, this.renderer.domElement.height);
    this.renderer.render(this.scene, camera);
  }

  /** What to frame in order to see `nodes`, or with none the whole scene. Never empty. */
  boundsOf(nodes: Node[]): Box3 {
    const box = nodes.length > 0 ? new Box3() : this.bounds.clone();
    for (const node of nodes) {
      const placed = this.layout.of(node);
      if (placed && !placed.bounds.isEmpty()) box.union(placed.bounds);
      else if (placed) {
        const at = new Vector3().setFromMatrixPosition(placed.matrix).clampScalar(-1e9, 1e9);
        if (Number.isFinite(at.length())) box.union(new Box3(at, at.clone()).expandByScalar(1));
      }
    }
    return box.isEmpty() ? box.set(new Vector3(-5, 0, -5), new Vector3(5, 1, 5)) : box;
  }

  /** The node under `pointer`, which is in clip space. */
  pick(pointer: Vector2, camera: Camera): Node | null {
    const marked = this.painter.markers.pick(pointer, camera, this.renderer.getSize(new Vector2()));
    if (marked) return marked;
    const raycaster = new Raycaster();
    raycaster.setFromCamera(pointer, camera);
    const hits = this.painter.solids.hits(raycaster);
    for (const { face, distance } of raycaster.intersectObject(this.flats)) {
      const node = this.painter.flats.owners[face?.a ?? -1];
      // Of flat shapes in one plane, the last drawn is on top.
      if (node) hits.push({ node, distance: distance - (face?.a ?? 0) * 1e-8 });
    }
    return hits.sort((a, b) => a.distance - b.distance)[0]?.node ?? null;
  }
}
