// Prints each change of the live scene: node examples/follow.mjs [URL]
// Node 20 needs --experimental-websocket.
import { Mirror } from "../viewer/mirror.js";

let following = false;

const mirror = new Mirror(process.argv[2] ?? "http://127.0.0.1:7420", {
  resolved: true,
  onMessage(message) {
    following = true;
    if (message.type === "snapshot") {
      console.log(`${mirror.scenePath}: ${mirror.entities.size} entities`);
    } else if (message.type === "change") {
      for (const { name, traits } of message.upsert) {
        const at = traits.Transform;
        const place = at ? ` at ${at.x}, ${at.y}, ${at.z}` : "";
        console.log(`${message.source} set ${name}${place}`);
      }
      if (message.remove.length > 0) console.log(`${mirror.entities.size} entities are left`);
    } else if (message.type === "asset") {
      console.log(`${message.path} changed`);
    }
  },
  onDisconnect() {
    if (following) console.log("waiting for the daemon");
    following = false;
  },
});
