// The dots on a selected element: its corners, or the middle of a door or window.
import { Plane, Vector3 } from "three";
import { mutate, type Op } from "../live/calls";
import { canRearrange, setTrait } from "../live/edits";
import { levelOf } from "../live/edits/landing";
import { borrowed, selection } from "../live/selection";
import { type Node, nameOf } from "../scene/tree";
import { fields } from "../scene/values";
import { placementOf } from "../space/places";
import type { View } from "../viewport/view-tool";
import { Slot } from "./openings";
import { edgesOf, type Outline, outlineOf, outlinesOn, withCorner } from "./outlines";
import { onCanvas, type Sketch } from "./sketch";
import { Snapper } from "./snapping";
import type { Tool } from "./tool";

const GRAB_PIXELS = 9;
const JOINED_METRES = 0.01;
const JOINING = ["Wall", "Zone", "Slab"];

interface Drag {
  label: string;
  /** What to show and what to send, if it were let go there. */
  to(event: MouseEvent): { sketch: Sketch; ops: Op[] } | null;
}

interface Handle {
  point: Vector3;
  grab(event: MouseEvent): Drag;
}

function dragCorner(view: View, own: Outline, from: Vector3, isAlone: boolean): Drag {
  const level = levelOf(own.node);
  const others = outlinesOn(level).filter(({ node }) => node !== own.node);
  const isHere = ({ x, z }: Vector3) => Math.hypot(x - from.x, z - from.z) < JOINED_METRES;
  const meeting = [own, ...others.filter(({ corners }) => corners.some(isHere))];
  const joined = isAlone || !JOINING.includes(own.trait) ? [own] : meeting;
  // A room moves its own walls. Others go first, or a room would wall up what they then cover.
  const rooms = joined.filter(({ trait }) => trait === "Zone");
  const follows = ({ trait, node }: Outline) =>
    trait === "Wall" && rooms.some((room) => room.node === node.parent);
  const edited = [...joined.filter((it) => !rooms.includes(it) && !follows(it)), ...rooms];
  const moving = joined.flatMap(({ corners }) => edgesOf(corners)).filter((e) => e.some(isHere));
  const anchors = moving
    .flat()
    .filter((end) => !isHere(end))
    .filter((end, index, all) => all.findIndex((it) => it.distanceTo(end) < 0.1) === index);
  const still = others.filter((outline) => !meeting.includes(outline));
  const snapper = new Snapper(view, level, still, from.y);
  return {
    label: `Move a corner of ${nameOf(own.node)}`,
    to(event) {
      const snapped = snapper.at(event, anchors);
      if (!snapped) return null;
      const { point, isHeld } = snapped;
      const ops = edited.map((it) =>
        setTrait(it.node, it.trait, withCorner(it, it.corners.findIndex(isHere), point)),
      );
      const dots = [{ point, kind: isHeld ? "held" : "free" } as const];
      return { sketch: { dots, measured: anchors.map((anchor) => [anchor, point]) }, ops };
    },
  };
}

function dragOpening(view: View, node: Node, trait: string, slot: Slot): Drag {
  const [start, end] = slot.wallEnds;
  const face = new Plane().setFromCoplanarPoints(start, end, slot.centre.setY(start.y + 1));
  const level = new Plane(new Vector3(0, 1, 0), -slot.centre.y);
  return {
    label: `Move ${nameOf(node)}`,
    to(event) {
      const ray = view.rayAt(event);
      // Seen from above, a wall's face is only an edge.
      const isFacing = Math.abs(ray.direction.dot(face.normal)) > Math.abs(ray.direction.y);
      const point = ray.intersectPlane(isFacing ? face : level, new Vector3());
      const moved = point && slot.movedTo(point);
      return moved && { sketch: moved.sketch(), ops: [setTrait(node, trait, { at: moved.at })] };
    },
  };
}

function selected(): Node | undefined {
  const [node, more] = borrowed.peek() ? [] : selection.peek();
  return node && !more && canRearrange(node) && placementOf(node)?.active ? node : undefined;
}

function openingOf(node: Node | undefined) {
  const trait = ["Door", "Window"].find((name) => node?.row.traits[name]);
  const slot = trait && Slot.in(node?.parent, fields(node?.row.traits[trait]));
  return node && trait && slot ? { node, trait, slot } : undefined;
}

export class Handles implements Tool {
  private drag: Drag | undefined;
  private moved: ReturnType<Drag["to"]> = null;

  constructor(private readonly view: View) {}

  /** An opening has no place of its own, so this also puts away the move handles. */
  hint(): string | null {
    return openingOf(selected()) ? "Drag the dot to slide it along its wall." : null;
  }

  sketch(): Sketch | null {
    const dots = this.handles().map(({ point }) => ({ point, kind: "corner" as const }));
    return this.moved?.sketch ?? (dots.length > 0 ? { dots } : null);
  }

  press(event: MouseEvent): boolean {
    const { left, top } = this.view.canvas.getBoundingClientRect();
    const grabbed = this.handles().find(({ point }) => {
      const at = onCanvas(this.view, point);
      return (
        at && Math.hypot(left + at.x - event.clientX, top + at.y - event.clientY) < GRAB_PIXELS
      );
    });
    this.drag = grabbed?.grab(event);
    return !!this.drag;
  }

  move(event: MouseEvent): boolean {
    if (this.drag) this.moved = this.drag.to(event) ?? this.moved;
    return !!this.drag;
  }

  release(): boolean {
    const { drag, moved } = this;
    this.drag = undefined;
    if (drag && moved) {
      void mutate(moved.ops, drag.label).then(() => {
        if (this.moved === moved) this.moved = null;
        this.view.redraw();
      });
    }
    return !!drag;
  }

  key({ key }: KeyboardEvent): boolean {
    if (key !== "Escape" || !this.drag) return false;
    [this.drag, this.moved] = [undefined, null];
    return true;
  }

  private handles(): Handle[] {
    const [{ view }, node] = [this, selected()];
    const opening = openingOf(node);
    if (opening) {
      const { node, trait, slot } = opening;
      return [{ point: slot.centre, grab: () => dragOpening(view, node, trait, slot) }];
    }
    const outline = node && outlineOf(node);
    if (!outline) return [];
    return outline.corners.map((point) => ({
      point,
      grab: ({ shiftKey }) => dragCorner(view, outline, point, shiftKey),
    }));
  }
}
