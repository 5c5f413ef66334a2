// The page's stage without the page around it, for tests to drive.
import { Box3, Matrix4, OrthographicCamera, Ray, Vector3 } from "three";
import { nextArrival } from "../../viewer/src/draw/art/files";
import { DRAWN, INVISIBLE, NAMED } from "../../viewer/src/draw/coverage";
import { aimOf } from "../../viewer/src/draw/lights";
import { Stage } from "../../viewer/src/draw/stage";
import { thumbnail } from "../../viewer/src/draw/thumbnails";
import { poseAll } from "../../viewer/src/scene/clips";
import { DRAWN_CHOICES, sample } from "../../viewer/src/scene/tracks";
import { Tree } from "../../viewer/src/scene/tree";
import { World } from "../../viewer/src/scene/world";

let arrived = () => {};
let reached = 0;
function onMessage({ revision = reached }) {
  reached = revision;
  arrived();
}
const world = new World(onMessage, undefined, { capture: false, resolved: true });
const stage = new Stage(world, { guides: true });
const anew = new Stage(world, { guides: true });
/** From the front, it sees x from -4 to 4 and y from -2 to 2. */
const camera = new OrthographicCamera(-4, 4, 2, -2, 0, 100);
camera.position.z = 50;

function picture(of = stage) {
  of.update();
  of.renderer.setSize(160, 80, false);
  of.render(camera, { clock: 0 });
  return of.renderer.domElement.toDataURL();
}

/** Icons that overlap come in any order, so they are compared as a list and not as pixels. */
function withoutIcons(one) {
  const { group, byGlyph } = one.content.pen.markers;
  group.visible = false;
  const image = picture(one);
  const icons = [...byGlyph].flatMap(([glyph, { owners, geometry }]) =>
    owners.map((owner, n) => owner && `${glyph} ${owner.row.key} ${geometry.attributes.position.getX(n)}`),
  );
  return { image, icons: icons.filter(Boolean).sort() };
}

const outline = (tree) => tree.order.map(({ row, depth, end }) => [row.key, depth, end]);
const corners = ({ min, max }) => [...min, ...max].map((value) => Number(value.toFixed(3)));

Object.assign(window, {
  stage,
  world,
  picture,
  corners,
  thumbnail,
  aimOf,
  poseAll,
  sample,
  DRAWN_CHOICES,
  coverage: { drawn: [...DRAWN], invisible: [...INVISIBLE], named: [...NAMED] },
  async reach(revision) {
    while (!world.mirror.connected || reached < revision) {
      await new Promise((resolve) => {
        arrived = resolve;
      });
    }
  },
  /** For each root, the box around every vertex that is drawn of it and below it. */
  async vertexBoxes() {
    stage.update();
    while (stage.content.uses.loading) {
      await nextArrival();
      stage.update();
    }
    const boxes = {};
    for (let [{ node }, solids] of stage.content.pen.solids.byOwner) {
      while (node.parent) node = node.parent;
      boxes[node.row.name] ??= new Box3();
      for (const { batch, slot } of solids) {
        const positions = batch.mesh.geometry.getAttribute("position");
        const matrix = batch.matrixAt(slot, new Matrix4());
        for (let n = 0; n < positions.count; n++) {
          const vertex = new Vector3().fromBufferAttribute(positions, n).applyMatrix4(matrix);
          boxes[node.row.name].expandByPoint(vertex);
        }
      }
    }
    return Object.fromEntries(Object.entries(boxes).map(([name, box]) => [name, corners(box)]));
  },
  /** How many triangles the next picture takes. */
  triangles() {
    const { info } = stage.renderer;
    info.autoReset = false;
    info.reset();
    picture();
    return info.render.triangles;
  },
  hit: (x, y) => stage.hit(new Ray(new Vector3(x, y, 50), new Vector3(0, 0, -1))),
  /** What the stage has kept up, and the same made from nothing. */
  keptAndFresh() {
    anew.world = { tree: new Tree(world.mirror.entities.values()), assets: world.assets };
    return [stage, anew].map((one) => ({
      ...withoutIcons(one),
      tree: outline(one.world.tree),
      bounds: one.world.tree.order.map((node) => corners(one.boundsOf([node]))),
    }));
  },
});
