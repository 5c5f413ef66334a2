// A game that runs each line of its input as an expression, and prints the value as JSON.
import { createInterface } from "node:readline";
import * as engine from "@modoki/engine/runtime";
import { follow } from "./live.mjs";

const entities = () => [...engine.getCurrentWorld().entities];
const named = (name) => entities().find(({ held }) => held.EntityAttributes.name === name);
const warnings = [];
console.warn = (text) => warnings.push(text);
Object.assign(globalThis, {
  engine,
  seen: engine.seen,
  follow,
  warnings,
  named,
  names: () => entities().map(({ held }) => held.EntityAttributes.name),
  location: new URL("http://localhost:5173/"),
  addEventListener() {},
  removeEventListener() {},
});
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify((await new Function(`return ${line}`)()) ?? null));
}
process.exit();
