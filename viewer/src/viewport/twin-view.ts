// Two proposals, each on a stage of its own, through one camera.
import { PerspectiveCamera, type Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { FIELD_OF_VIEW, fitDepth } from "../draw/framing";
import { Stage } from "../draw/stage";
import { Assets } from "../scene/assets";
import type { Changes } from "../scene/review";
import { Tree } from "../scene/tree";
import { clamp } from "../scene/values";
import { World } from "../scene/world";

/** A viewport of this aspect has room for two scenes as it shows one. */
const WIDE_ENOUGH = 2.8;
const NOTHING = { tree: new Tree([]), assets: new Assets(new Map()) };

/** One side. It follows its proposal on a socket of its own, so it has that one's materials too. */
class Half {
  readonly stage = new Stage(NOTHING, { guides: false });
  private world: World | undefined;

  constructor(private readonly redraw: () => void) {
    this.stage.onChange = redraw;
  }

  follow(proposal: string | null, path?: string): void {
    this.world?.mirror.close();
    const options = { capture: false, resolved: true, path };
    this.world =
      proposal === null ? undefined : new World(this.redraw, undefined, { ...options, proposal });
    this.stage.world = this.world ?? NOTHING;
    this.stage.review(null);
  }
}

export class TwinView {
  readonly element = Object.assign(document.createElement("div"), { className: "twin-view" });
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly halves = [0, 1].map(() => new Half(() => this.redraw()));
  private readonly orbit = new OrbitControls(this.camera);
  private frameRequested = false;

  /** Throws where the browser has no WebGL. */
  constructor() {
    this.element.append(...this.halves.map(({ stage }) => stage.renderer.domElement));
    this.orbit.addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.resize()).observe(this.element);
  }

  /** Starts from the viewport's camera, moved back since each half is narrower. */
  open(host: HTMLElement, { position, aspect }: PerspectiveCamera, target: Vector3): void {
    host.append(this.element);
    this.orbit.connect(this.element);
    this.orbit.target.copy(target);
    this.camera.position.copy(position).lerp(target, 1 - clamp(WIDE_ENOUGH / aspect, 1, 2));
    this.orbit.update();
  }

  follow(proposals: string[], path: string): void {
    for (const [at, half] of this.halves.entries())
      half.follow(proposals[at] ?? null, path || undefined);
  }

  /** Colours each side's changes, or with none leaves both as they would look. */
  mark(rows: Changes["rows"][]): void {
    for (const [at, { stage }] of this.halves.entries()) {
      stage.review(rows[at] ? { rows: rows[at], side: "after" } : null);
    }
  }

  close(): void {
    this.follow([], "");
    this.orbit.disconnect();
    this.element.remove();
  }

  private resize(): void {
    const [width, height] = [this.element.clientWidth / 2 || 1, this.element.clientHeight || 1];
    this.camera.aspect = width / height;
    for (const { stage } of this.halves) {
      stage.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    }
    this.redraw();
  }

  private redraw(): void {
    if (this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame(() => {
      this.frameRequested = false;
      if (this.element.isConnected) this.draw();
    });
  }

  private draw(): void {
    const { camera, orbit } = this;
    for (const { stage } of this.halves) {
      stage.update();
      fitDepth(camera, orbit.target, stage.bounds);
      stage.grid.follow(orbit.target, orbit.getDistance());
      stage.render(camera, { clock: 0 });
    }
  }
}
