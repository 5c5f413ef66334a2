// Takes pictures on a canvas of its own, one at a time, and without waiting for a frame.
import { type Box3, Plane, Vector3 } from "three";
import { poseAll } from "../../scene/clips";
import type { Placement } from "../../scene/layout";
import { shapeOf } from "../../scene/shape";
import type { Node } from "../../scene/tree";
import type { Subject } from "../../scene/world";
import { nextArrival } from "../art/files";
import { AS_STORED } from "../content/content";
import { withoutOutliers } from "../framing";
import { PALETTE } from "../palette";
import { Stage } from "../stage";
import { describe, type Shot, shotFor } from "./cameras";
import { writeLabels } from "./labels";
import { isPlan, type Request } from "./request";
import { Section } from "./section";
import { inTheWay, lid } from "./sight";

export interface Picture {
  /** A PNG, as a data: URL. */
  url: string;
  camera: ReturnType<typeof describe>;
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

  take(subject: Subject, request: Request): Promise<Picture> {
    const picture = this.queue.then(() => this.shoot(this.stageFor(subject), request));
    this.queue = picture.catch(() => {});
    return picture;
  }

  private stageFor(subject: Subject): Stage {
    // Browsers take the context away from a tab that has long been in the background.
    if (!this.built || this.built.renderer.getContext().isContextLost()) {
      this.built = new Stage(subject, { guides: false });
      this.built.scene.add(this.section.group);
    }
    this.built.world = subject;
    return this.built;
  }

  private async shoot(stage: Stage, request: Request): Promise<Picture> {
    const { time, width, height } = request;
    const cutHeight = request.cutHeight ?? Infinity;
    const plan = isPlan(request);
    stage.show({
      ...AS_STORED,
      overrides: time == null ? AS_STORED.overrides : poseAll(stage.world, time),
      hidden: new Set(request.hide),
      only: request.only ?? undefined,
      plan,
    });
    while (stage.content.uses.loading) {
      await nextArrival();
      stage.update();
    }
    const { shot, cutAway } = compose(stage, request, cutHeight);
    const { camera, target, clearColor } = shot;

    stage.content.measure();
    stage.background.set(clearColor ?? (plan ? PALETTE.paper : PALETTE.background));
    stage.light({
      own: request.view === "camera",
      shadows: cutHeight === Infinity,
      around: target,
    });
    const notDrawn = stage.problems();
    stage.grid.mesh.visible = this.ground && !plan && request.view !== "camera";
    stage.grid.follow(target, Math.max(camera.position.distanceTo(target), spanOf(shot)));
    this.section.update(stage.content, request.cutHeight, plan);
    const { renderer } = stage;
    const cut = new Plane(new Vector3(0, -1, 0), cutHeight + 1e-4);
    renderer.clippingPlanes = cutHeight === Infinity ? [] : [cut];
    renderer.setSize(width, height, false);
    stage.render(camera, time == null ? { clock: 0 } : { seconds: time });

    let canvas = renderer.domElement;
    let written: Pick<Picture, "labels" | "unlabelled"> = { labels: [], unlabelled: [] };
    if (request.labels) {
      canvas = Object.assign(document.createElement("canvas"), { width, height });
      const pen = canvas.getContext("2d", { willReadFrequently: true });
      pen?.drawImage(renderer.domElement, 0, 0);
      if (pen) written = await writeLabels(pen, stage.content, camera, { cutHeight, isPlan: plan });
    }
    return { url: canvas.toDataURL(), camera: describe(shot), notDrawn, cutAway, ...written };
  }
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
  box.max.y = Math.max(Math.min(box.max.y, cutHeight), box.min.y);
  const shot = shotFor(stage, request, box.clone(), subject);
  const isPlaced = request.position || request.view === "camera";
  let blocking: Placement[] = [];
  if (cutHeight === Infinity && !isPlaced) {
    blocking = subject ? inTheWay(pen, shot.camera, subject, box) : lid(pen, shot.camera, box);
    stage.show({ cutAway: keysOf(blocking) });
  }
  return { shot, cutAway: blocking.map(({ node }) => node) };
}

/** A plan is of the rooms and walls, not of the land around them. */
function overview(stage: Stage, request: Request): Box3 {
  const isBuilt = ({ node, ownBounds }: Placement) =>
    !ownBounds.isEmpty() && shapeOf(node.row)?.parts.some(({ role }) => ON_A_PLAN.includes(role));
  const built = isPlan(request) ? [...stage.layout.byKey.values()].filter(isBuilt) : [];
  if (built.length === 0) return stage.boundsOf([]);
  const box = withoutOutliers(built.map(({ ownBounds }) => ownBounds));
  box.max.y = request.cutHeight ?? box.max.y;
  return box.expandByVector(DOOR_SWING);
}

/** A plan's camera is close to the ground, however much of it is in view. */
function spanOf({ camera }: Shot): number {
  return "top" in camera ? 3.5 * camera.top : 0;
}
