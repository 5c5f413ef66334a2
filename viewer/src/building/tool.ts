// What each building tool answers to, and how it adds an element.

import { post } from "../live/api";
import { mutate, type Op } from "../live/calls";
import type { SpecParams } from "../live/contract";
import { nodesMade, refTo } from "../live/edits";
import { asShown } from "../live/proposal";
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
  release?(event: MouseEvent): boolean;
  key?(event: KeyboardEvent): boolean;
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** Runs edits one after another, so that each sees the walls and the names of the one before. */
export function inOrder<T>(edit: () => Promise<T>): Promise<T> {
  const done = lastEdit.then(edit);
  lastEdit = done.catch(reportError);
  return done;
}

/** Such as "Room 3". A name of its own lets an agent be told of it. */
export function freeName(kind: string): string {
  const taken = new Set(world.tree.order.map(({ row }) => row.name));
  let number = 1;
  while (taken.has(`${sentenceCase(kind)} ${number}`)) number++;
  return `${sentenceCase(kind)} ${number}`;
}

export function adding(spec: SpecParams, parent: Node | null) {
  const name = freeName(String(spec.kind));
  return { op: "addEntity", name, spec, parent: parent && refTo(parent) } as const;
}

export function build(spec: SpecParams, parent: Node | null): Promise<Node[] | undefined> {
  return inOrder(async () => {
    const op = adding(spec, parent);
    return nodesMade((await mutate([op], `Add ${op.name}`))?.created);
  });
}

/** Whether the daemon would take these ops. It changes nothing. */
export function wouldWork(ops: Op[]): Promise<boolean> {
  return post("scene-mutate", { ops, dryRun: true, source: "human", ...asShown() }).then(
    () => true,
    () => false,
  );
}
