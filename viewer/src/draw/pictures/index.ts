// Answers the daemon's `capture` messages.
import type { Message } from "../../../mirror.js";
import type { Node } from "../../scene/tree";
import type { World } from "../../scene/world";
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

async function picture(world: World, request: Request) {
  // Fixed now: while models load, the tab may go on to another scene.
  const { tree, assets, rendering } = world;
  const { url, notDrawn, cutAway, unlabelled, ...rest } = await studio.take(
    { tree, assets, rendering },
    request,
  );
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
