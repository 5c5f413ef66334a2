// The person's view of the stage: camera, pointer and a loop that draws only when there is a reason.
import { effect, untracked } from "@preact/signals";
import { PerspectiveCamera, type Ray, Raycaster, Vector2, type Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { DIRECTIONS, FIELD_OF_VIEW, fitDepth, frame } from "../draw/framing";
import { firstView, shotFor } from "../draw/pictures/cameras";
import { Stage } from "../draw/stage";
import { overrides } from "../live/previews";
import { selection } from "../live/selection";
import { highlights, snapshots, world, worldVersion } from "../live/store";
import type { Node } from "../scene/tree";
import { type Framing, framing } from "../space/framing";
import { planView } from "../space/places";
import { andSteeper, isSeenFrom } from "../space/sight";
import { Gizmo } from "./gizmo";
import { offerToTools, selectOnClick } from "./input";
import { Outlines } from "./outlines";
import { showReviews } from "./review";
import {
  hasInterface,
  hasParticles,
  ownLights,
  particlesPlay,
  showColliders,
  showInterface,
  toolHint,
  walkPath,
} from "./tools";
import type { View, ViewTool } from "./view-tool";

/** Between frames that only advance particles or fade a highlight. */
const IDLE_FRAME_MS = 25;

export class Viewport implements View {
  readonly stage = new Stage(world, { guides: true });
  readonly canvas = this.stage.renderer.domElement;
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly overlay = Object.assign(document.createElement("div"), { className: "overlay" });
  private readonly gizmo = new Gizmo(this.stage, this.camera);
  private readonly outlines = new Outlines(this.stage);
  private readonly orbit: OrbitControls;
  private readonly tools: ViewTool[];
  private readonly cameras = new Map<unknown, [position: Vector3, target: Vector3]>();
  private frameRequested = false;
  private idleFrame: number | undefined;
  private framedScene: string | null | undefined;
  /** Where the camera was put while models, and so the scene's size, were still to come. */
  private provisionalPosition: Vector3 | undefined;
  private particleClock = 0;
  private lastDrawn: number | null = null;

  /** `makeTools` gives the tools that get the pointer and the keys before the viewport does. */
  constructor(
    private readonly host: HTMLElement,
    makeTools: (view: View) => ViewTool[],
  ) {
    host.append(this.canvas, this.stage.screen.element, this.overlay);
    this.camera.position.copy(DIRECTIONS.orbit).multiplyScalar(20);
    this.orbit = new OrbitControls(this.camera, this.canvas);
    this.orbit.zoomToCursor = true;
    this.orbit.minDistance = 0.01;
    this.stage.onChange = () => this.redraw();
    this.orbit.addEventListener("change", () => this.redraw());
    this.gizmo.controls.addEventListener("change", () => this.redraw());
    this.gizmo.controls.addEventListener("dragging-changed", ({ value }) => {
      this.orbit.enabled = !value;
    });
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      // At once, because resizing has blanked the canvas.
      this.draw();
    }).observe(host);
    // The handles come last, so that they give way in the very frame in which a tool takes over.
    this.tools = [...makeTools(this), this.gizmo];
    offerToTools(host, this.tools);
    selectOnClick(this, this.gizmo);
    showReviews(this.stage);
    this.followSignals();
  }

  private followSignals(): void {
    effect(() => {
      void [worldVersion.value, overrides.value, selection.value, highlights.value];
      void [particlesPlay.value, toolHint.value, showInterface.value];
      this.redraw();
    });
    effect(() => {
      if (snapshots.value > 0) untracked(() => this.frameNewScene());
    });
    effect(() => {
      this.stage.light({ own: ownLights.value, shadows: true });
      this.redraw();
    });
    effect(() => {
      const colliders = showColliders.value;
      untracked(() => this.stage.show({ colliders }));
    });
    effect(() => this.stage.showPath(walkPath.value));
    effect(() => {
      const request = framing.value;
      // Outside the effect, so that what a tool hides for it takes effect at once.
      if (request) queueMicrotask(() => this.frame(request));
    });
  }

  /** Each document keeps its camera, also through a resync. */
  private frameNewScene(): void {
    const { scenePath, state } = world.mirror;
    if (scenePath === this.framedScene || !state?.rendererConnected) return;
    const { camera, orbit } = this;
    this.cameras.set(this.framedScene, [camera.position.clone(), orbit.target.clone()]);
    this.framedScene = scenePath;
    const [position, target] = this.cameras.get(scenePath) ?? [];
    if (position) camera.position.copy(position);
    orbit.target.copy(target ?? firstView(this.current(), camera));
    orbit.update();
    this.provisionalPosition =
      !position && this.stage.content.uses.loading ? camera.position.clone() : undefined;
  }

  /** Unless the person has moved the camera meanwhile. */
  private frameOnceLoaded(): void {
    const { camera, provisionalPosition, stage } = this;
    if (!provisionalPosition || stage.content.uses.loading) return;
    this.provisionalPosition = undefined;
    if (camera.position.distanceTo(provisionalPosition) > 1e-6) return;
    this.orbit.target.copy(firstView(stage, camera));
    this.orbit.update();
  }

  private frame({ from, box }: Framing): void {
    const { camera, orbit } = this;
    const stage = this.current();
    const subject = box ?? stage.boundsOf(selection.value);
    const isPart = !!box || selection.value.length > 0;
    const lookFrom = (direction: Vector3) => {
      orbit.target.copy(frame(camera, subject.clone().expandByScalar(box ? 0.5 : 0), direction));
      if (isPart) camera.position.lerp(orbit.target, box ? -0.25 : -0.6);
      return !isPart || isSeenFrom(stage, subject, camera.position);
    };
    const current = camera.position.clone().sub(orbit.target).normalize();
    if (from === "camera") {
      const shot = shotFor(stage, { view: from, width: 1, height: 1 }, subject);
      camera.position.copy(shot.camera.position);
      orbit.target.copy(shot.target);
    } else {
      if (isPart) for (const tool of this.tools) tool.uncover?.(subject);
      if (from) lookFrom(DIRECTIONS[from]);
      else if (!andSteeper(current).some(lookFrom)) lookFrom(current);
    }
    orbit.update();
  }

  /** The point that the camera turns about. */
  get target(): Vector3 {
    return this.orbit.target;
  }

  /** The stage, brought up to date. */
  current(): Stage {
    this.stage.update(overrides.peek());
    return this.stage;
  }

  /** Through the pointer, or with none through the middle of the view. */
  rayAt(event?: MouseEvent): Ray {
    const raycaster = new Raycaster();
    this.camera.updateMatrixWorld();
    raycaster.setFromCamera(event ? this.clipSpace(event) : new Vector2(), this.camera);
    return raycaster.ray;
  }

  pick(event: MouseEvent): Node | null {
    return this.current().pick(this.clipSpace(event), this.camera);
  }

  private clipSpace({ clientX, clientY }: MouseEvent): Vector2 {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const across = new Vector2((clientX - left) / width, 1 - (clientY - top) / height);
    return across.multiplyScalar(2).subScalar(1);
  }

  private resize(): void {
    const [width, height] = [this.host.clientWidth || 1, this.host.clientHeight || 1];
    this.stage.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.aspect = width / height;
  }

  redraw(): void {
    if (this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame(() => {
      this.draw();
      this.frameRequested = false;
    });
  }

  private draw(): void {
    const now = performance.now();
    hasParticles.value = this.current().hasParticles;
    hasInterface.value = this.stage.hasInterface;
    this.stage.screen.element.hidden = !showInterface.value;
    if (showInterface.value) this.stage.screen.update(this.stage.rendering.oldEngine);
    this.frameOnceLoaded();
    const playing = this.stage.hasParticles && particlesPlay.value && !planView.peek();
    if (playing) this.particleClock += (now - (this.lastDrawn ?? now)) / 1000;
    this.lastDrawn = playing ? now : null;

    for (const tool of this.tools) tool.beforeDraw?.();
    this.outlines.update(now);
    fitDepth(this.camera, this.orbit.target, this.stage.bounds);
    this.stage.grid.follow(this.orbit.target, this.orbit.getDistance());
    this.stage.render(this.camera, { clock: this.particleClock });

    clearTimeout(this.idleFrame);
    if (playing || highlights.value.size > 0) {
      this.idleFrame = setTimeout(() => this.redraw(), IDLE_FRAME_MS);
    }
  }
}
