// Takes pictures on a canvas of its own, one at a time, and without waiting for a frame.

import { Box3, Plane, Vector3 } from "three";
import { poseAll } from "../../scene/clips";
import type { Placement } from "../../scene/layout";
import { withGhosts } from "../../scene/review";
import { shapeOf } from "../../scene/shape";
import type { Node } from "../../scene/tree";
import type { SceneData } from "../../scene/world";
import { nextArrival } from "../art/files";
import { blankCanvas } from "../bitmaps";
import { AS_STORED } from "../content/content";
import { gapsInPlayOf } from "../coverage";
import { withoutOutliers } from "../framing";
import { PALETTE } from "../palette";
import { Stage, THIN_FOG } from "../stage";
import { cameraReply, type Shot, shotFor } from "./cameras";
import { writeLabels } from "./labels";
import { isPlan, type Request } from "./request";
import { Section } from "./section";
import { covering, inTheWay, roomCover } from "./sight";

export interface Picture {
  /** A PNG, as a data: URL. */
  url: string;
  camera: ReturnType<typeof cameraReply>;
  notDrawn: { node: Node; reason: string }[];
  cutAway: Node[];
  labels: string[];
  unlabelled: Node[];
}

const ON_A_PLAN = ["wall", "zone"];
const DOOR_SWING = new Vector3(0.6, 0, 0.6);

export class Studio {
  private built: Stage | undefined;
  private readonly section = new Section();
  private queue: Promise<unknown> = Promise.resolve();

  /** Without `ground` there is no grid under the subject. */
  constructor(private readonly ground: boolean) {}

  take(subject: SceneData, request: Request): Promise<Picture> {
    const picture = this.queue.then(() => this.shoot(this.stageFor(subject), request));
    this.queue = picture.catch(() => {});
    return picture;
  }

  private stageFor(subject: SceneData): Stage {
    // Browsers take the context away from a tab that has long been in the background.
    if (!this.built || this.built.renderer.getContext().isContextLost()) {
      this.built?.dispose();
      this.built = new Stage(subject, { guides: false });
      this.built.scene.add(this.section.group);
    }
    this.built.world = subject;
    return this.built;
  }

  private async shoot(stage: Stage, asked: Request): Promise<Picture> {
    const { time, width, height } = asked;
    const cutHeight = asked.cutHeight ?? Infinity;
    const plan = isPlan(asked);
    const onScreen = showsScreen(stage.world, asked);
    stage.showPath(asked.path ?? null);
    stage.show({
      ...AS_STORED,
      overrides: time == null ? AS_STORED.overrides : poseAll(stage.world, time),
      hidden: new Set(withGhosts(asked.hide ?? [])),
      only: asked.only ?? undefined,
      plan,
      onScreen,
      colliders: !!asked.colliders,
    });
    while (stage.content.uses.loading) {
      await nextArrival();
      stage.update();
    }
    stage.content.measure();
    const hasScreen = onScreen && stage.hasInterface;
    // With nothing in 3D to walk around, the screen is all that there is to see.
    const request: Request =
      hasScreen && stage.bounds.isEmpty() ? { ...asked, view: "camera" } : asked;
    const own = request.view === "camera";
    stage.show({ areas: !own || !!request.labels });
    const { shot, cutAway } = compose(stage, request, cutHeight);
    const { camera, target, clearColor } = shot;

    stage.content.measure();
    stage.background.set(clearColor ?? (plan ? PALETTE.paper : PALETTE.background));
    const fog = own || request.position ? 1 : "top" in camera ? 0 : THIN_FOG;
    stage.light({ own, shadows: cutHeight === Infinity, around: target, fog });
    stage.content.pen.sprites.flat.visible = !own;
    stage.grid.mesh.visible = this.ground && !plan && !own;
    stage.grid.follow(target, Math.max(camera.position.distanceTo(target), spanOf(shot)));
    this.section.update(stage.content, request.cutHeight, plan);
    const { renderer } = stage;
    const cut = new Plane(new Vector3(0, -1, 0), cutHeight + 1e-4);
    renderer.clippingPlanes = cutHeight === Infinity ? [] : [cut];
    renderer.setSize(width, height, false);
    stage.render(camera, time == null ? { clock: 0 } : { seconds: time });

    const pen = blankCanvas(width, height, { willReadFrequently: true });
    pen.drawImage(renderer.domElement, 0, 0);
    const problems = stage.problems();
    if (hasScreen) problems.push(...(await stage.screen.paintOnto(pen, stage.rendering.oldEngine)));
    const written = request.labels
      ? await writeLabels(pen, stage.content, camera, { cutHeight, isPlan: plan })
      : { labels: [], unlabelled: [] };
    const notDrawn = time ? withGapsInPlay(stage, problems) : problems;
    const url = pen.canvas.toDataURL();
    return { url, camera: cameraReply(shot), notDrawn, cutAway, ...written };
  }
}

/** The UI lies over a view of the whole scene. It would only hide a detail, a plan or labels. */
function showsScreen({ tree }: SceneData, request: Request): boolean {
  const key = request.focus ?? request.only;
  if (request.view === "camera") return true;
  if (key) return !!tree.byKey.get(key)?.row.traits.UIElement;
  const isDiagram = request.labels || request.cutHeight != null || request.path;
  return !isDiagram && (request.view === "orbit" || !!request.position);
}

/** What would have moved by now, had the game run. One entity has one entry. */
function withGapsInPlay(stage: Stage, problems: Picture["notDrawn"]): Picture["notDrawn"] {
  const reasons = new Map<Node, string>();
  const add = (node: Node, reason: string) =>
    reasons.set(node, `${reasons.get(node) ?? ""} ${reason}`.trim());
  for (const { node, reason } of problems) add(node, reason);
  for (const { node, traits, active, included } of stage.layout.byKey.values()) {
    const [gap] = active && included ? gapsInPlayOf(traits, stage.world.assets) : [];
    if (gap) add(node, gap);
  }
  return [...reasons].map(([node, reason]) => ({ node, reason }));
}

/** Places the camera, and takes out of the stage what is above the cut or in the way. */
function compose(stage: Stage, request: Request, cutHeight: number) {
  const { pen } = stage.content;
  const key = request.focus ?? request.only;
  const subject = key ? stage.layout.byKey.get(key) : undefined;
  if (key && !subject) throw new Error("The entity to show is no longer in the scene.");
  const keysOf = (some: Placement[]) => new Set(some.map(({ node }) => node.row.key));
  const above = [...stage.layout.byKey.values()].filter(
    ({ ownBounds }) => !ownBounds.isEmpty() && ownBounds.min.y >= cutHeight,
  );
  stage.show({ cutAway: keysOf(above) });

  const box = subject ? stage.boundsOf([subject.node]) : overview(stage, request);
  for (const point of subject ? [] : stage.route.points) box.expandByPoint(point);
  box.max.y = Math.max(Math.min(box.max.y, cutHeight), box.min.y);
  const shot = shotFor(stage, request, box.clone(), subject);
  const isPlaced = request.position || request.view === "camera";
  let blocking: Placement[] = [];
  if (cutHeight === Infinity && !isPlaced) {
    const sights = request.region?.sights.map(boxOf) ?? [];
    if (subject) blocking = inTheWay(pen, shot.camera, subject, box);
    else if (sights.length > 0) blocking = covering(stage.content, shot.camera, sights);
    else blocking = roomCover(pen, shot.camera, box);
    stage.show({ cutAway: keysOf(blocking) });
  }
  return { shot, cutAway: blocking.map(({ node }) => node) };
}

function boxOf({ min, max }: Record<"min" | "max", number[]>): Box3 {
  return new Box3(new Vector3().fromArray(min), new Vector3().fromArray(max));
}

/** A plan is of the rooms and walls, not of the land around them. */
function overview(stage: Stage, request: Request): Box3 {
  const isBuilt = ({ node, ownBounds }: Placement) =>
    !ownBounds.isEmpty() && shapeOf(node.row)?.parts.some(({ role }) => ON_A_PLAN.includes(role));
  const built = isPlan(request) ? [...stage.layout.byKey.values()].filter(isBuilt) : [];
  if (built.length === 0) return request.region ? boxOf(request.region.frame) : stage.boundsOf([]);
  const box = withoutOutliers(built.map(({ ownBounds }) => ownBounds));
  box.max.y = request.cutHeight ?? box.max.y;
  return box.expandByVector(DOOR_SWING);
}

/** A plan's camera is close to the ground, however much of it is in view. */
function spanOf({ camera }: Shot): number {
  return "top" in camera ? 3.5 * camera.top : 0;
}
