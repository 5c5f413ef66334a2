// The Plan as a board to work on: where it is panned and zoomed to, and what is under the pointer.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { Box2, type Box3, Ray, Vector2, Vector3 } from "three";
import { selection, selectPicked } from "../../live/selection";
import { activePath, world } from "../../live/store";
import { clamp } from "../../scene/values";
import { framing } from "../../space/framing";
import { boundsOf, originOf, planView, type Spot } from "../../space/places";
import { CLICK_SLOP_PIXELS } from "../../viewport/view-tool";
import type { Board } from "../board";
import { planLevel, wantsPlan } from "../state";
import { drawn, PIXELS_A_MILLIMETRE, pixelsAMetre } from "./drawn";

/** The chains of dimensions take this much around a plan. */
const MARGIN_PIXELS = 32 * PIXELS_A_MILLIMETRE;
const EMPTY_PLAN = [-7, -5, 7, 5];
const ORIGIN = new Vector2();

export class PlanBoard implements Board {
  readonly element = Object.assign(document.createElement("div"), { className: "plan" });
  readonly dragsThings = true;
  /** The point of the plan that is in the middle, and the element's size in pixels. */
  readonly centre = signal(new Vector2());
  readonly size = signal(new Vector2(1, 1));
  /** Kept while the next Level's drawing is on its way. */
  private turn = 0;
  private fittedScene: string | undefined;

  constructor(readonly redraw: () => void) {
    new ResizeObserver(() => this.measure()).observe(this.element);
    this.followPointer();
    const isShown = computed(() => !!planLevel.value);
    effect(() => {
      this.element.hidden = !isShown.value;
      planView.value = isShown.value ? this : null;
    });
    effect(() => {
      const plan = drawn.value;
      this.turn = plan?.turn ?? this.turn;
      if (plan && this.fittedScene !== activePath.peek()) untracked(() => this.fitAll());
    });
    effect(() => {
      void [this.centre.value, this.size.value, pixelsAMetre.value, drawn.value, selection.value];
      untracked(redraw);
    });
    effect(() => {
      const request = framing.value;
      if (request && isShown.peek()) untracked(() => this.frame(request.from, request.box));
    });
  }

  /** A point of the world, in the plan's axes. */
  toPlan({ x, z }: Vector3): Vector2 {
    return new Vector2(x, z).rotateAround(ORIGIN, -this.turn);
  }

  onScreen(point: Vector3): Vector2 {
    const offset = this.toPlan(point).sub(this.centre.peek()).multiplyScalar(pixelsAMetre.peek());
    return offset.addScaledVector(this.size.peek(), 0.5);
  }

  metresPerPixel(): number {
    return 1 / pixelsAMetre.peek();
  }

  /** Straight down through the pointer, or with none through the middle. */
  rayAt(event?: MouseEvent): Ray {
    return new Ray(this.floorAt(event).add(new Vector3(0, 100, 0)), new Vector3(0, -1, 0));
  }

  hit(event: MouseEvent): Spot | null {
    const under = document.elementsFromPoint(event.clientX, event.clientY);
    const key = under.map((it) => it.getAttribute("data-plan-key")).find(Boolean);
    const node = key && world.tree.byKey.get(key);
    return node ? { node, point: this.floorAt(event) } : null;
  }

  shows(box: Box3): boolean {
    const screen = new Box2(ORIGIN, this.size.peek());
    return screen.containsPoint(this.onScreen(box.getCenter(new Vector3())));
  }

  private planAt(event?: MouseEvent): Vector2 {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const offset = new Vector2();
    if (event) offset.set(event.clientX - left - width / 2, event.clientY - top - height / 2);
    return offset.divideScalar(pixelsAMetre.peek()).add(this.centre.peek());
  }

  private floorAt(event?: MouseEvent): Vector3 {
    const { x, y } = this.planAt(event).rotateAround(ORIGIN, this.turn);
    return new Vector3(x, originOf(planLevel.peek()).y, y);
  }

  private measure(): void {
    const { clientWidth, clientHeight } = this.element;
    if (clientWidth && clientHeight) this.size.value = new Vector2(clientWidth, clientHeight);
  }

  /** Fits a box or the selection. A request to look `from` a side goes back to the 3D view. */
  private frame(from: string | undefined, box: Box3 | undefined): void {
    const parts = selection.value.filter(({ row }) => !row.traits.Level);
    const subject = box ?? (parts.length > 0 ? boundsOf(parts) : undefined);
    if (from) wantsPlan.value = false;
    else if (!subject) this.fitAll();
    else {
      const ends = [subject.min, subject.max].map((corner) => this.toPlan(corner));
      this.fit(new Box2().setFromPoints(ends).expandByScalar(1));
    }
  }

  private fitAll(): void {
    const [x0, z0, x1, z1] = drawn.value?.box ?? EMPTY_PLAN;
    this.fittedScene = activePath.value;
    this.fit(new Box2(new Vector2(x0, z0), new Vector2(x1, z1)));
  }

  private fit(box: Box2): void {
    this.measure();
    const { x: width, y: height } = this.size.value;
    const room = (pixels: number) => Math.max(pixels - 2 * MARGIN_PIXELS, 0.6 * pixels);
    const { x, y } = box.getSize(new Vector2());
    this.moveTo(box.getCenter(new Vector2()), Math.min(room(width) / x, room(height) / y, 150));
  }

  private moveTo(centre: Vector2, zoom: number): void {
    batch(() => {
      this.centre.value = centre;
      pixelsAMetre.value = zoom;
    });
  }

  /** It gets what no tool has used: a drag pans, the wheel zooms and a click selects. */
  private followPointer(): void {
    const { element } = this;
    let press: { pixel: Vector2; held: Vector2; hasMoved: boolean } | undefined;
    const pixelOf = ({ clientX, clientY }: MouseEvent) => new Vector2(clientX, clientY);
    element.addEventListener("pointerdown", (event) => {
      press = { pixel: pixelOf(event), held: this.planAt(event), hasMoved: false };
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      if (!press) return;
      press.hasMoved ||= press.pixel.distanceTo(pixelOf(event)) > CLICK_SLOP_PIXELS;
      const slip = press.held.clone().sub(this.planAt(event));
      if (press.hasMoved) this.centre.value = slip.add(this.centre.value);
    });
    let wasClick = false;
    element.addEventListener("lostpointercapture", () => {
      press = undefined;
    });
    element.addEventListener("pointerup", (event) => {
      wasClick = !!press && !press.hasMoved;
      if (!wasClick || event.button !== 2) return;
      const detail = {
        node: this.hit(event)?.node,
        clientX: event.clientX,
        clientY: event.clientY,
      };
      element.dispatchEvent(new CustomEvent("askmenu", { bubbles: true, detail }));
    });
    element.addEventListener("click", (event) => {
      const isAdding = event.shiftKey || event.metaKey || event.ctrlKey;
      if (wasClick) selectPicked(this.hit(event)?.node ?? null, isAdding);
    });
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    const zoom = (event: WheelEvent) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      const [before, held] = [pixelsAMetre.value, this.planAt(event)];
      const after = clamp(before * 2 ** (-pixels / 400), 0.5, 1000);
      this.moveTo(held.clone().lerp(this.centre.value, before / after), after);
    };
    element.addEventListener("wheel", zoom, { passive: false });
  }
}
