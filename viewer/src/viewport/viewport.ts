// The person's view of the stage: camera, pointer and a loop that draws only when there is a reason.
import { effect, untracked } from "@preact/signals";
import { PerspectiveCamera, Vector2 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import {
  bestDirection,
  DIRECTIONS,
  FIELD_OF_VIEW,
  fitDepth,
  frame,
  frameTightly,
} from "../draw/framing";
import { Stage } from "../draw/stage";
import { overrides } from "../live/previews";
import { select, selection, toggleSelected } from "../live/selection";
import { highlights, snapshots, world, worldVersion } from "../live/store";
import { Gizmo } from "./gizmo";
import { Outlines } from "./outlines";
import { framing, hasParticles, particlesPlay } from "./tools";

const CLICK_SLOP_PIXELS = 4;
/** Between frames that only advance particles or fade a highlight. */
const IDLE_FRAME_MS = 25;

export class Viewport {
  private readonly stage = new Stage(world, { guides: true });
  private readonly canvas = this.stage.renderer.domElement;
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly gizmo = new Gizmo(this.stage, this.camera);
  private readonly outlines = new Outlines(this.stage);
  private readonly orbit: OrbitControls;
  private stageIsStale = true;
  private frameRequested = false;
  private idleFrame: number | undefined;
  private framedScene: string | null | undefined;
  private particleClock = 0;
  private lastDrawn: number | null = null;

  constructor(private readonly host: HTMLElement) {
    host.append(this.canvas);
    this.camera.position.copy(DIRECTIONS.orbit).multiplyScalar(20);
    this.orbit = new OrbitControls(this.camera, this.canvas);
    this.orbit.zoomToCursor = true;
    this.orbit.minDistance = 0.01;
    this.orbit.addEventListener("change", () => this.redraw());
    this.gizmo.controls.addEventListener("change", () => this.redraw());
    this.gizmo.controls.addEventListener("dragging-changed", ({ value }) => {
      this.orbit.enabled = !value;
    });
    this.canvas.addEventListener("webglcontextrestored", () => this.restage());
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      // At once, because resizing has blanked the canvas.
      this.draw();
    }).observe(host);
    this.listenForClicks();
    this.followSignals();
  }

  private followSignals(): void {
    effect(() => {
      void [worldVersion.value, overrides.value];
      this.restage();
    });
    effect(() => {
      void [selection.value, highlights.value, particlesPlay.value];
      this.redraw();
    });
    effect(() => {
      if (snapshots.value > 0) untracked(() => this.frameNewScene());
    });
    effect(() => {
      const request = framing.value;
      if (request) untracked(() => this.frameSelection(request.from));
    });
  }

  private listenForClicks(): void {
    let pressedAt: Vector2 | null = null;
    this.canvas.addEventListener("pointerdown", (event) => {
      pressedAt = event.button === 0 ? new Vector2(event.clientX, event.clientY) : null;
    });
    this.gizmo.controls.addEventListener("objectChange", () => {
      pressedAt = null;
    });
    this.canvas.addEventListener("click", (event) => {
      const releasedAt = new Vector2(event.clientX, event.clientY);
      if (!pressedAt || pressedAt.distanceTo(releasedAt) > CLICK_SLOP_PIXELS) return;
      this.refreshStage();
      const { clientWidth, clientHeight } = this.canvas;
      const pointer = new Vector2(event.offsetX / clientWidth, 1 - event.offsetY / clientHeight);
      const node = this.stage.pick(pointer.multiplyScalar(2).subScalar(1), this.camera);
      if (!(event.shiftKey || event.metaKey || event.ctrlKey)) select(node ? [node] : []);
      else if (node) toggleSelected(node);
    });
    this.canvas.addEventListener("dblclick", () => this.frameSelection());
    const cancelDrag = (event: KeyboardEvent) => {
      if (event.key === "Escape" && this.gizmo.cancel()) event.stopPropagation();
    };
    addEventListener("keydown", cancelDrag, { capture: true });
  }

  /** A resync of the same scene leaves the camera where the person put it. */
  private frameNewScene(): void {
    const { scenePath, state } = world.mirror;
    if (scenePath === this.framedScene || !state?.rendererConnected) return;
    this.framedScene = scenePath;
    this.stageIsStale = true;
    this.refreshStage();
    const box = this.stage.boundsOf([]);
    this.orbit.target.copy(frameTightly(this.camera, box, bestDirection(box)));
    this.orbit.update();
  }

  private frameSelection(from?: keyof typeof DIRECTIONS): void {
    this.refreshStage();
    const box = this.stage.boundsOf(selection.value);
    const current = this.camera.position.clone().sub(this.orbit.target).normalize();
    this.orbit.target.copy(frame(this.camera, box, from ? DIRECTIONS[from] : current));
    if (selection.value.length > 0) this.camera.position.lerp(this.orbit.target, -0.6);
    this.orbit.update();
  }

  private resize(): void {
    const [width, height] = [this.host.clientWidth || 1, this.host.clientHeight || 1];
    this.stage.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.aspect = width / height;
  }

  private restage(): void {
    this.stageIsStale = true;
    this.redraw();
  }

  private refreshStage(): void {
    if (!this.stageIsStale && this.stage.shows(world.tree)) return;
    this.stageIsStale = false;
    this.stage.update(overrides.value);
    hasParticles.value = this.stage.hasParticles;
  }

  private redraw(): void {
    if (this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame(() => {
      this.draw();
      this.frameRequested = false;
    });
  }

  private draw(): void {
    const now = performance.now();
    this.refreshStage();
    const playing = this.stage.hasParticles && particlesPlay.value;
    if (playing) this.particleClock += (now - (this.lastDrawn ?? now)) / 1000;
    this.lastDrawn = playing ? now : null;

    this.gizmo.follow();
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
