// What each building tool answers to, and how it adds an element.
import { mutate } from "../live/calls";
import type { SpecParams } from "../live/contract";
import { nodesMade, refTo } from "../live/edits";
import { world } from "../live/store";
import { sentenceCase } from "../live/words";
import type { Node } from "../scene/tree";
import type { Sketch } from "./sketch";

/** A method that returns true has used the event. */
export interface Tool {
  hint(): string | null;
  sketch(): Sketch | null;
  move(event: MouseEvent): boolean | undefined;
  /** A press and a release in one place. A drag is the camera's. */
  click?(event: MouseEvent): void;
  press?(event: MouseEvent): boolean;
  release?(): boolean;
  key(event: KeyboardEvent): boolean;
}

let lastAdded: Promise<unknown> = Promise.resolve();

/** One after another, each under a name of its own, so that an agent can be told of it. */
export function build(spec: SpecParams, parent: Node | null): Promise<Node[] | undefined> {
  const added = lastAdded.then(async () => {
    const taken = new Set(world.tree.order.map(({ row }) => row.name));
    let number = 1;
    const named = () => `${sentenceCase(String(spec.kind))} ${number}`;
    while (taken.has(named())) number++;
    const op = { op: "addEntity", name: named(), spec, parent: parent && refTo(parent) } as const;
    return nodesMade((await mutate([op], `Add ${op.name}`))?.created);
  });
  lastAdded = added.catch(reportError);
  return added;
}
