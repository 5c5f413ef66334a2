// Comments in the viewport: a pin for each open thread, and a click that starts the next one.
import { effect } from "@preact/signals";
import { render } from "preact";
import { Vector2, Vector3 } from "three";
import { buildTool, planLevel } from "../../building/state";
import { replyTo, type Thread, threads, topic } from "../../live/comments";
import { adjusting, shownDiff } from "../../live/review";
import { select } from "../../live/selection";
import { shownProposal, world } from "../../live/store";
import { ghostKey, lookOf } from "../../scene/review";
import { nameOf } from "../../scene/tree";
import { rounded } from "../../scene/values";
import { CLICK_SLOP_PIXELS, type View, type ViewTool } from "../../viewport/view-tool";
import { focusComposer } from "./threads";

/** A point this near to its entity still counts as being on it. */
const ON_SURFACE_METRES = 0.05;
const PIN_PIXELS = 24;

/** At the comment's point, or on top of its entity if that has moved away from there. */
function pointOf({ stage }: View, { first: { entity, point } }: Thread): Vector3 | undefined {
  const at = point ? new Vector3().fromArray(point) : undefined;
  const { byKey } = stage.layout;
  const placed = entity ? (byKey.get(entity) ?? byKey.get(ghostKey(entity))) : undefined;
  if (!placed) return at;
  const { bounds, matrix } = placed;
  if (bounds.isEmpty()) return new Vector3().setFromMatrixPosition(matrix);
  if (at && bounds.distanceToPoint(at) <= ON_SURFACE_METRES) return at;
  return bounds.getCenter(new Vector3()).setY(bounds.max.y);
}

function answer(thread: Thread): void {
  adjusting.value = false;
  replyTo(thread);
  requestAnimationFrame(focusComposer);
}

function Pins({ view }: { view: View }) {
  const { clientWidth, clientHeight } = view.canvas;
  const taken = new Map<string, number>();
  const hasPins = shownProposal.peek() && !planLevel.peek();
  const open = hasPins ? threads.peek().filter(({ first }) => !first.resolved) : [];
  view.camera.updateMatrixWorld();
  return open.map((thread) => {
    const at = pointOf(view, thread)?.project(view.camera);
    if (!at || Math.abs(at.z) > 1) return null;
    const [left, top] = [((at.x + 1) / 2) * clientWidth, ((1 - at.y) / 2) * clientHeight];
    // Pins of one place stand side by side.
    const spot = `${Math.round(left)} ${Math.round(top)}`;
    const before = taken.get(spot) ?? 0;
    taken.set(spot, before + 1);
    return (
      <button
        key={thread.first.id}
        type="button"
        class="pin"
        aria-label={`Pin ${thread.number}`}
        title={thread.first.text.slice(0, 300)}
        style={{ left: `${left + before * PIN_PIXELS}px`, top: `${top}px` }}
        onClick={() => answer(thread)}
      >
        {thread.number}
      </button>
    );
  });
}

/** The ghost of a removed thing under the pointer, unless it is behind what `distance` is to. */
function removedAt(view: View, event: MouseEvent, distance: number) {
  const ray = view.rayAt(event);
  const met = (shownDiff.peek()?.rows.before ?? []).flatMap(({ key, owner }) => {
    const ghost = view.stage.layout.byKey.get(ghostKey(key));
    const isGone = ghost && lookOf(ghost.node) === "gone";
    const point = isGone && ray.intersectBox(ghost.ownBounds, new Vector3());
    const top = view.stage.layout.byKey.get(ghostKey(owner ?? key))?.node;
    return point && top ? { entity: owner ?? key, name: nameOf(top), point } : [];
  });
  const away = ({ point }: { point: Vector3 }) => point.distanceTo(ray.origin);
  return met.filter((it) => away(it) < distance).sort((a, b) => away(a) - away(b))[0];
}

/** Returns whether the click is used up. Otherwise it goes on to select. */
function startComment(view: View, event: MouseEvent): boolean {
  const [picked, hit] = [view.pick(event), view.stage.hit(view.rayAt(event))];
  const drawn = view.stage.layout.of(picked);
  const isProposed = drawn && lookOf(drawn.node);
  const removed = isProposed ? undefined : removedAt(view, event, hit?.distance ?? Infinity);
  const spell = (point: Vector3) => point.toArray().map((it) => rounded(it, 3));
  if (removed) {
    select([]);
    topic.value = { ...removed, point: spell(removed.point) };
  } else if (picked && !picked.row.baseScene) {
    const owner = world.tree.ownerOf(picked);
    const point = hit?.node === picked ? spell(hit.point) : undefined;
    topic.value = { name: nameOf(owner), entity: owner.row.key, point };
  }
  // At once, or the first letters of the comment would be taken for commands.
  if (removed || picked) focusComposer();
  return !!removed;
}

export function commentPins(view: View): ViewTool {
  const host = view.overlay.appendChild(document.createElement("div"));
  const pressedAt = new Vector2();
  effect(() => {
    void [threads.value, shownProposal.value, planLevel.value];
    view.redraw();
  });
  effect(() => {
    if (buildTool.value && shownProposal.peek()) adjusting.value = true;
  });
  return {
    beforeDraw: () => render(<Pins view={view} />, host),
    onPointer(event) {
      const at = new Vector2(event.clientX, event.clientY);
      if (event.type === "pointerdown") pressedAt.copy(at);
      const isClick = event.type === "click" && at.distanceTo(pressedAt) <= CLICK_SLOP_PIXELS;
      const isForComment =
        shownProposal.peek() && !adjusting.peek() && event.target === view.canvas;
      return !!(isClick && isForComment) && startComment(view, event);
    },
  };
}
