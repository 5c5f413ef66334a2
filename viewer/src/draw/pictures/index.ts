// Answers the daemon's `capture` messages.
import type { Message } from "../../../mirror.js";
import { Assets } from "../../scene/assets";
import { Review } from "../../scene/review";
import { type Node, Tree } from "../../scene/tree";
import type { SceneData, World } from "../../scene/world";
import type { Request } from "./request";
import { Studio } from "./studio";

const MOST_LISTED = 50;
const studio = new Studio(true);

export function answerCapture(world: World, message: Message): void {
  if (message.type !== "capture") return;
  picture(world, message as Message & Request)
    .catch((failure) => ({ error: failure instanceof Error ? failure.message : String(failure) }))
    .then((answer) => world.mirror.send({ type: "captured", id: message.id, ...answer }));
}

/** The tab's scene or the one that the request holds, with its changes laid over it. */
function sceneFor(world: World, { scene, changes }: Request): SceneData {
  let { tree, assets } = world;
  if (scene) {
    // Those of the commit come first, so they win where a GUID has another path now.
    const files = scene.assets.map((asset) => [asset.path, asset] as const);
    tree = new Tree(scene.entities);
    assets = new Assets(new Map([...files, ...assets.byPath, ...files]), assets.daemon);
  }
  if (!changes) return { tree, assets };
  const review = new Review({ tree, assets }, changes);
  const laid = { tree: review.tree, assets: review.assets };
  review.end();
  return laid;
}

async function picture(world: World, request: Request) {
  // Fixed now: while models load, the tab may go on to another scene.
  const subject = { ...sceneFor(world, request), rendering: world.rendering };
  const { tree } = subject;
  const { url, notDrawn, cutAway, unlabelled, ...rest } = await studio.take(subject, request);
  const named = (node: Node) => {
    const { name, member = null } = node.row;
    return { name, guid: tree.ownerOf(node).row.guid, member };
  };
  const listed = notDrawn.sort((a, b) => a.node.index - b.node.index).slice(0, MOST_LISTED);
  return {
    ...rest,
    image: url.replace(/^[^,]*,/, ""),
    notDrawn: listed.map(({ node, reason }) => ({ ...named(node), reason })),
    notDrawnCount: notDrawn.length,
    cutAway: cutAway.slice(0, MOST_LISTED).map(named),
    unlabelled: unlabelled.slice(0, MOST_LISTED).map(named),
  };
}
