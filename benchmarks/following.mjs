// Times edits from their request until /page/three.js has applied them. following.py runs it.
import { follow } from "./three.js";

const RUNS = 60;
const PAUSE_MS = 25;
const scenes = JSON.parse(process.argv[2]);

async function watched({ url, guids }) {
  let changed = () => {};
  const live = follow(url, { onChange: () => changed() });
  await live.ready;
  async function time(op) {
    const applied = new Promise((resolve) => {
      changed = () => resolve(performance.now());
    });
    const started = performance.now();
    const headers = { "Content-Type": "application/json" };
    const body = JSON.stringify({ ops: [op] });
    const reply = await fetch(`${url}/api/scene-mutate`, { method: "POST", headers, body });
    if (!(await reply.json()).ok) throw new Error(`The daemon refused ${body}`);
    const seconds = ((await applied) - started) / 1000;
    // The stream paces a burst, which would be timed in place of the edit.
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    return seconds;
  }
  return { live, time, guids, times: { move: [], add: [], remove: [] } };
}

const all = await Promise.all(scenes.map(watched));
for (let run = 0; run < RUNS; run++) {
  for (const { time, guids, times } of all) {
    const [entity, name] = [guids[run % guids.length], `New ${run}`];
    times.move.push(await time({ op: "setTrait", entity, trait: "Transform", fields: { y: run + 2 } }));
    times.add.push(await time({ op: "addEntity", name, traits: { Renderable3DPrimitive: {} } }));
    times.remove.push(await time({ op: "removeEntity", entity: { name } }));
  }
}
for (const { live } of all) live.close();
console.log(JSON.stringify(all.map(({ times }) => times)));
