// Makes calls as a person, and reports what was refused.
import { MathUtils } from "three";
import { type Code, type Params, post, Refusal, type Reply } from "./api";
import { type Calls, type Changed, WORK_IN_PROPOSAL } from "./contract";
import { explain, explainInline, forPeople } from "./messages";
import { ask, dismiss, isSeenError, notify } from "./notices";
import { asShown, nextStep, ownEdits } from "./proposal";
import { activePath, caughtUp, connection, state, world } from "./store";
import { counted } from "./words";

export type Op = Params<"scene-mutate">["ops"][number];
/** By code, or `other`: what to do about a refusal instead of reporting it. */
export type Handlers = Partial<Record<Code | "other", (refusal: Refusal) => unknown>> & {
  /** The caller shows the reply's warnings itself. */
  ownWarnings?: boolean;
};

export function report(refusal: Refusal): void {
  const wasAway = connection.peek() !== "live" && refusal.code === "unreachable";
  notify({
    tone: "error",
    ...explain(refusal),
    holds: () => !wasAway || connection.value !== "live",
  });
}

/** The person chose not to go on, so there is nothing to report. */
class Declined extends Error {}

function postOnce<T>(route: string, body: object): Promise<T> {
  return post<T>(route, { ...body, requestId: MathUtils.generateUUID() });
}

/** Sends an edit. If that would break tracks or references, the person may insist on it. */
async function postEdit<T>(route: string, body: object): Promise<T> {
  try {
    return await postOnce<T>(route, body);
  } catch (refusal) {
    const breaks = refusal instanceof Refusal && refusal.reply.breaks;
    if (!Array.isArray(breaks)) throw refusal;
    await new Promise((resolve, reject) =>
      ask({
        title: "This breaks what points at it",
        detail: "These can't follow the change. Undo brings them back.",
        items: breaks.map(forPeople),
        answers: [{ label: "Change anyway", danger: true, run: () => resolve(true) }],
        onClose: () => reject(new Declined()),
      }),
    );
    return postOnce<T>(route, { ...body, force: true });
  }
}

/** Resolves once the page shows the outcome, or to null if the call was refused. */
export async function outcome<T>(sent: Promise<T>, on: Handlers = {}): Promise<T | null> {
  try {
    const reply = await sent;
    const { warnings = [], revision, scenePath } = reply as Partial<Changed>;
    // The last call's complaint is over once another has gone through.
    dismiss((notice) => isSeenError(notice) && !notice.offers);
    if (warnings.length > 0 && !on.ownWarnings) {
      const some = warnings.length > 1 ? counted(warnings.length, "warning") : "a warning";
      notify({ tone: "warning", title: `Done, with ${some}`, items: warnings.map(forPeople) });
    }
    await caughtUp(() => {
      const shown = state.peek();
      const isElsewhere = (scenePath ?? "") !== activePath.peek();
      return !revision || isElsewhere || Math.max(world.revision, shown?.revision ?? 0) >= revision;
    });
    return reply;
  } catch (refusal) {
    if (refusal instanceof Declined) return null;
    if (!(refusal instanceof Refusal)) throw refusal;
    (on[refusal.code] ?? on.other ?? report)(refusal);
    return null;
  }
}

/** While a proposal is shown, it takes every call that it can. */
function whereTo(name: string): { proposal?: string } {
  return WORK_IN_PROPOSAL.includes(name) ? asShown() : {};
}

/** What the person changes in a proposal themselves is no news to them. */
async function noted<T>(name: string, sent: Promise<T>): Promise<T> {
  const isInProposal = !!whereTo(name).proposal;
  const reply = await sent;
  if (isInProposal) ownEdits.value++;
  return reply;
}

/** A route that changes files or settings. */
export function call<Name extends keyof Calls>(name: Name, params: Params<Name>, on?: Handlers) {
  const send = name === "persistence" ? post : postOnce;
  return outcome(noted(name, send<Reply<Name>>(name, { ...whereTo(name), ...params })), on);
}

/** Refused if the daemon has moved on to another document than the one shown. */
function asPerson() {
  return { source: "human", expectedScene: activePath.peek() } as const;
}

export function act<Name extends keyof Calls>(action: Name, params?: Params<Name>, on?: Handlers) {
  const body = { action, ...asPerson(), ...whereTo(action), ...params };
  return outcome(noted(action, postEdit<Reply<Name>>("editor-action", body)), on);
}

/** Applies `ops` as one undo entry. */
export function mutate(ops: Op[], label: string) {
  const body = { ops, label: label.slice(0, 200), ...asPerson(), ...asShown() };
  return outcome(noted("scene-mutate", postEdit<Reply<"scene-mutate">>("scene-mutate", body)));
}

/** Undoes or redoes: in the proposal that is shown, unless its last step was being accepted. */
export function step(kind: "undo" | "redo") {
  const next = nextStep(kind);
  return act(kind, next && !next.proposal ? { proposal: undefined } : {});
}

/** For an answer to a question: a refusal comes back as words, to be shown in the dialog. */
export async function faultOf(send: (on: Handlers) => Promise<unknown>): Promise<string | null> {
  let fault: string | null = null;
  await send({
    other(refusal) {
      fault = explainInline(refusal);
    },
  });
  return fault;
}
