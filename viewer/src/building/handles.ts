// The dots on a selected element: its corners, or the middle of a door or window. In the Plan a
// wall has an arrow too, and a press on anything but a room drags it.
import type { Vector3 } from "three";
import { mutate } from "../live/calls";
import { canRearrange } from "../live/edits";
import { borrowed, selection, selectPicked } from "../live/selection";
import { world } from "../live/store";
import type { Node } from "../scene/tree";
import { fields } from "../scene/values";
import { placementOf } from "../space/places";
import type { Board } from "./board";
import { type Drag, dragCorner, dragOpening, dragThing, dragWall } from "./drags";
import { Slot } from "./openings";
import { acrossOf, type Edge, middleOf, outlineOf } from "./outlines";
import type { Sketch } from "./sketch";
import type { Tool } from "./tool";
import { TypedLength } from "./typed-length";

const GRAB_PIXELS = 9;

interface Handle {
  point: Vector3;
  /** It is an arrow that points both ways along this, rather than a dot. */
  along?: Vector3;
  grab(event: MouseEvent): Drag;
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

export class HandlesTool implements Tool {
  private drag: Drag | undefined;
  /** What was pressed on, if that wasn't a handle. */
  private pressed: Node | undefined;
  private pointer: MouseEvent | undefined;
  private moved: ReturnType<Drag["to"]> = null;
  private readonly typed = new TypedLength();

  constructor(private readonly board: Board) {}

  /** An opening has no place of its own, so this also puts away the move handles. */
  hint(): string | null {
    if (this.typed.text) return this.typed.hint("moves it");
    if (this.drag?.takesLength && this.moved) return "Let go, or type how far it moves.";
    return openingOf(selected()) ? "Drag the dot to slide it along its wall." : null;
  }

  sketch(): Sketch | null {
    if (this.moved) return this.moved.sketch;
    const handles = this.handles();
    const dots = handles.flatMap(({ point, along }) =>
      along ? [] : { point, kind: "corner" as const },
    );
    const arrows = handles.flatMap(({ point, along }) => (along ? { point, along } : []));
    return handles.length > 0 ? { dots, arrows } : null;
  }

  press(event: MouseEvent): boolean {
    const { left, top } = this.board.element.getBoundingClientRect();
    const grabbed = this.handles().find(({ point, along }) => {
      const at = this.board.onScreen(point);
      const away = at && Math.hypot(left + at.x - event.clientX, top + at.y - event.clientY);
      return away !== undefined && away < GRAB_PIXELS * (along ? 2 : 1);
    });
    const hit = !grabbed && this.board.dragsThings ? this.board.hit(event)?.node : undefined;
    this.pressed = hit ?? undefined;
    this.drag = grabbed ? grabbed.grab(event) : this.grabBody(event);
    return !!this.drag;
  }

  move(event: MouseEvent): boolean {
    this.pointer = event;
    if (this.drag) this.moved = this.drag.to(event, this.typed.metres) ?? this.moved;
    return !!this.drag;
  }

  release(event?: MouseEvent): boolean {
    const { drag, moved, pressed, typed } = this;
    const isMistyped = !!typed.text && !typed.metres;
    [this.drag, typed.text] = [undefined, ""];
    if (!drag) return false;
    const isAdding = !!event && !moved && (event.shiftKey || event.metaKey || event.ctrlKey);
    if (pressed) selectPicked(pressed, isAdding);
    if (!moved?.ops.length || isMistyped) this.moved = null;
    else {
      void mutate(moved.ops, drag.label).then(() => {
        if (this.moved === moved) this.moved = null;
        this.board.redraw();
      });
    }
    return true;
  }

  key(event: KeyboardEvent): boolean {
    if (!this.drag) return false;
    if (event.key === "Escape") [this.drag, this.moved, this.typed.text] = [undefined, null, ""];
    else if (event.key === "Enter") this.release();
    else if (!(this.drag.takesLength && this.moved && this.typed.take(event))) return false;
    else if (this.pointer) this.move(this.pointer);
    return true;
  }

  private grabBody(event: MouseEvent): Drag | undefined {
    const node = this.pressed && world.tree.ownerOf(this.pressed);
    if (!node || node !== this.pressed || !canRearrange(node)) return undefined;
    const [opening, outline] = [openingOf(node), outlineOf(node)];
    if (opening) return dragOpening(this.board, node, opening.trait, opening.slot);
    if (outline?.trait === "Wall") return dragWall(this.board, outline, event);
    return node.row.traits.Zone ? undefined : dragThing(this.board, node, event);
  }

  private handles(): Handle[] {
    const [{ board }, node] = [this, selected()];
    const opening = openingOf(node);
    if (opening) {
      const { node, trait, slot } = opening;
      return [{ point: slot.centre, grab: () => dragOpening(board, node, trait, slot) }];
    }
    const outline = node && outlineOf(node);
    if (!outline) return [];
    const corners = outline.corners.map(
      (point): Handle => ({
        point,
        grab: ({ shiftKey }) => dragCorner(board, outline, point, shiftKey),
      }),
    );
    if (outline.trait !== "Wall" || !board.dragsThings) return corners;
    const ends = outline.corners as Edge;
    const [point, along] = [middleOf(ends), acrossOf(ends)];
    return [...corners, { point, along, grab: (event) => dragWall(board, outline, event) }];
  }
}
